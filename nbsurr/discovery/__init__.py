"""Causal ranking of repeated biomarkers."""
