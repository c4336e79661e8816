"""Controls and views of individual causal effects."""
