"""How closely the two endpoints go together in patients of the same unit and arm."""

import math

import numpy as np
from scipy import special

from ..data.patients import Patients
from .regression import Z95, grouped_fit
from .scales import Interval


def shared_information(patients: Patients, groups: np.ndarray) -> dict[str, Interval]:
    """The measures for any pair but two times. `groups` numbers the arms of the units from 0."""
    r2 = r2_information(*information_gain(patients, groups), groups.max() + 1)
    measures = {"r2_information": r2}
    early, late = patients.surrogate, patients.true
    if late.kind == "binary" and early.events is None:
        share = late.values.mean()
        ceiling = -math.expm1(-2 * (special.entr(share) + special.entr(1 - share)))
        measures["r2_information_scaled"] = Interval(*(min(value / ceiling, 1.0) for value in r2))
        if early.kind == "binary":
            measures["odds_ratio"] = odds_ratio(patients, groups)
    return measures


def information_gain(patients: Patients, groups: np.ndarray) -> tuple[float, float]:
    """The drop in deviance when one endpoint joins the model of the other, and the size that it refers to.

    The true endpoint is modelled, unless the surrogate is a time: a censored time cannot be a regressor,
    and mutual information is symmetric. The size of a time to event is its number of events.
    """
    modelled, regressor = patients.true, patients.surrogate
    if regressor.events is not None:
        modelled, regressor = regressor, modelled
    without = grouped_fit(modelled, groups, patients.covariates)
    joined = grouped_fit(modelled, groups, np.column_stack([patients.covariates, regressor.values]))
    size = len(groups) if modelled.events is None else modelled.events.sum()
    return max(without.deviance - joined.deviance, 0.0), float(size)


def r2_information(gain: float, size: float, groups: int) -> Interval:
    """Alonso and Molenberghs's 1 - exp(-G2 / n), with Kent's limits from the noncentral chi-squared."""
    # Each group's level uses up one observation, which widens the limits as it does a partial correlation's.
    share = max(1 - groups / size, 0.25)
    statistic = gain * share
    if statistic > 400:
        limits = [(math.sqrt(statistic) + sign * Z95) ** 2 for sign in (-1, 1)]
    else:
        central = special.chdtr(1, statistic)
        limits = [special.chndtrinc(statistic, 1, level) if central > level else 0.0 for level in (0.975, 0.025)]
    lower, upper = (-math.expm1(-limit / (size * share)) for limit in limits)
    estimate = -math.expm1(-gain / size)
    return Interval(estimate, lower, max(upper, estimate))


def odds_ratio(patients: Patients, groups: np.ndarray) -> Interval:
    """Mantel and Haenszel's common odds ratio, with the limits of Robins, Breslow and Greenland."""
    cells = (4 * groups + 2 * patients.surrogate.values + patients.true.values).astype(int)
    neither, only_true, only_surrogate, both = np.bincount(cells, minlength=4 * groups.max() + 4).reshape(-1, 4).T
    sizes = np.bincount(groups)
    agreeing, differing = neither * both / sizes, only_true * only_surrogate / sizes
    top, bottom, share = agreeing.sum(), differing.sum(), (neither + both) / sizes
    if not top or not bottom:
        return Interval(math.inf if top else 0.0 if bottom else math.nan, math.nan, math.nan)
    mixed = (share @ differing + (1 - share) @ agreeing) / (top * bottom)
    reach = math.exp(Z95 * math.sqrt((share @ agreeing / top**2 + mixed + (1 - share) @ differing / bottom**2) / 2))
    return Interval(top / bottom, top / bottom / reach, top / bottom * reach)
