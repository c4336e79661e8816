"""Charts of individual causal effects."""
