"""The association of two binary variables, from their margins and the probability that both are 1."""

import math

import numpy as np

from ..core.jit import kernel
from .simplex import ZERO


@kernel
def entropy_term(probability: float) -> float:
    return -probability * math.log(probability) if probability > 0 else 0.0


@kernel
def association(first: float, second: float, both: float, odds_ratio: bool) -> float:
    """The odds ratio or the signed r2_h. Both rise with `both`, and both are NaN if a variable is constant."""
    if min(first, second, 1 - first, 1 - second) < ZERO:
        return np.nan
    only_first, only_second, neither = first - both, second - both, 1 - first - second + both
    if odds_ratio:
        if min(only_first, only_second) < ZERO:
            return np.inf
        return 0.0 if min(both, neither) < ZERO else both * neither / (only_first * only_second)
    first_entropy = entropy_term(first) + entropy_term(1 - first)
    second_entropy = entropy_term(second) + entropy_term(1 - second)
    joint = entropy_term(both) + entropy_term(only_first) + entropy_term(only_second) + entropy_term(neither)
    size = min(max(first_entropy + second_entropy - joint, 0.0) / min(first_entropy, second_entropy), 1.0)
    return size if both >= first * second or size == 0 else -size


@kernel
def joint_probability(first: float, second: float, target: float, odds_ratio: bool) -> float:
    """The inverse of `association`: -1 or 2 if the target is below or above what the margins allow."""
    low, high = max(0.0, first + second - 1), min(first, second)
    weakest, strongest = association(first, second, low, odds_ratio), association(first, second, high, odds_ratio)
    if target <= weakest + 1e-12:
        return low if target >= weakest - 1e-12 else -1.0
    if target >= strongest - 1e-12:
        return high if target <= strongest + 1e-12 else 2.0
    if target == (1.0 if odds_ratio else 0.0):
        return first * second  # r2_h is too flat here for a search
    while high - low > 1e-14:
        middle = (low + high) / 2
        if association(first, second, middle, odds_ratio) < target:
            low = middle
        else:
            high = middle
    return (low + high) / 2


@kernel
def _fill_associations(
    first: np.ndarray, second: np.ndarray, both: np.ndarray, odds_ratio: bool, out: np.ndarray
) -> None:
    for place in range(len(out)):
        out[place] = association(first[place], second[place], both[place], odds_ratio)


def associations(first: np.ndarray, second: np.ndarray, both: np.ndarray, scale: str) -> np.ndarray:
    """`association` over arrays that broadcast together."""
    shape = np.broadcast_shapes(np.shape(first), np.shape(second), np.shape(both))
    out = np.empty(math.prod(shape))
    flat = [np.broadcast_to(values, shape).astype(float).ravel() for values in (first, second, both)]
    _fill_associations(flat[0], flat[1], flat[2], scale == "odds_ratio", out)
    return out.reshape(shape)
