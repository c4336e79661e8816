"""The columns of our tables, in words for a reader who never sees code."""

_PHRASES = {
    "q025": "2.5%",
    "q975": "97.5%",
    "sd": "SD",
    "surrogate_mean": "Surrogate mean",
    "surrogate_sd": "Surrogate SD",
    "true_mean": "True endpoint mean",
    "true_sd": "True endpoint SD",
    "aic": "AIC",
    "loglik": "Log-likelihood",
    "p_value": "p-value",
    "kendall_tau": "Kendall's tau",
    "r2_trial": "Trial-level R²",
    "r2_lower": "R² lower",
    "r2_upper": "R² upper",
    "r2_indiv": "Individual-level R²",
    "r2_information": "Information-theoretic R²",
    "r2_information_scaled": "The same, scaled",
    "effect_correlation": "Correlation of effects",
    "covered": "Inside limits",
    "effect_q10": "10%",
    "effect_q90": "90%",
    "pcer": "PCER",
    "path_frequency": "Path",
    "non_chronological": "Non-chronological",
}
_PLAIN = """accuracy ambiguity analysis arm biomarker chosen control copula correlation criterion directed estimate
frequency lower lower_bound max mean median median_effect method min mode monotonicity observed odds_ratio outcome
patients predicted quantity rank reading selected share surrogate_effect theta total treated trial undirected unit units
upper upper_bound verdict"""
HEADINGS = {name: name.replace("_", " ").capitalize() for name in _PLAIN.split()} | _PHRASES
