"""What every layer shares: errors, the result type, JSON forms, compiled kernels and parallel work."""
