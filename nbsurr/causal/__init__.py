"""Individual causal effects in one trial, by potential outcomes."""
