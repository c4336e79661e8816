"""Views of the causal ranking of biomarkers."""

from .viewer import CPDAGViewer

__all__ = ["CPDAGViewer"]
