"""Views of the causal ranking of biomarkers."""
