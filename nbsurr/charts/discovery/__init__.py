"""Charts of the causal ranking of biomarkers."""
