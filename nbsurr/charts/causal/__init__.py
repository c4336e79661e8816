"""Charts of individual causal effects."""

from .diagram import causal_diagram
from .histograms import association_histograms, ica_histograms, measure_histogram, spf_histograms
from .sensitivity import sensitivity_curve
from .spf import spf_boxplot, spf_heatmap, spf_lines

__all__ = [
    "association_histograms",
    "causal_diagram",
    "ica_histograms",
    "measure_histogram",
    "sensitivity_curve",
    "spf_boxplot",
    "spf_heatmap",
    "spf_histograms",
    "spf_lines",
]
