"""Controls and views of individual causal effects."""

from .controls import CountsEditor, ScenarioPicker
from .sliders import RestrictionSliders
from .views import CausalDiagram, SensitivityCurve, SPFHeatmap

__all__ = ["CausalDiagram", "CountsEditor", "RestrictionSliders", "SPFHeatmap", "ScenarioPicker", "SensitivityCurve"]
