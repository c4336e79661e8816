"""Charts of the causal ranking of biomarkers."""

from .effects import effect_ranges, selected_effects
from .graph import cpdag
from .grids import biomarker_heatmap, missing_pattern
from .missingness import missingness_graph
from .ranking import ranked_biomarkers, ranking_comparison

__all__ = [
    "biomarker_heatmap",
    "cpdag",
    "effect_ranges",
    "missing_pattern",
    "missingness_graph",
    "ranked_biomarkers",
    "ranking_comparison",
    "selected_effects",
]
