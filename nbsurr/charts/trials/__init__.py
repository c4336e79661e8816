from .endpoints import kaplan_meier
from .hypothetical import hypothetical_setting
from .single import adjusted_effects, grouped_outcomes, ratio_intervals

__all__ = ["adjusted_effects", "grouped_outcomes", "hypothetical_setting", "kaplan_meier", "ratio_intervals"]
