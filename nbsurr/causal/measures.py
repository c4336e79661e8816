"""Every measure of a world of 16 cells."""

from collections.abc import Mapping

import numpy as np

from .association import associations
from .cells import BOTH, CELL_NAMES, DELTA_S, DELTA_T, FIRST, LEVELS, SECOND
from .restrictions import PAIRS, measure_name
from .simplex import ZERO

ASSOCIATION_SCALES = ("r2_h", "odds_ratio")
SPF = {f"r({i},{j})": (i, j) for j in LEVELS for i in LEVELS}
BEST = [f"best({j})" for j in LEVELS]
PROPORTIONS = ("associative_proportion", "dissociative_proportion")

_ALL = np.ones(16, dtype=bool)
_JOINT = np.array([[(i == DELTA_T) & (j == DELTA_S) for j in LEVELS] for i in LEVELS], dtype=float)

# The measures that are ratios of linear forms, and so have sharp bounds.
RATIOS: dict[str, tuple[np.ndarray, np.ndarray]] = {
    **{name: (_JOINT[i + 1, j + 1], np.equal(DELTA_S, j)) for name, (i, j) in SPF.items()},
    **{f"p_delta_s({j})": (j == DELTA_S, _ALL) for j in LEVELS},
    "associative_effect": (DELTA_T * (DELTA_S != 0), _ALL),
    "dissociative_effect": (DELTA_T * (DELTA_S == 0), _ALL),
}


def proportions(effects: Mapping[str, np.ndarray], total: np.ndarray) -> dict[str, np.ndarray]:
    """The associative and dissociative effects as shares of the `total` effect on the true endpoint."""
    divisor = np.where(np.abs(total) > 1e-10, total, np.nan)
    return {name: effects[name.replace("proportion", "effect")] / divisor for name in PROPORTIONS}


def measure(worlds: np.ndarray) -> dict[str, np.ndarray]:
    """A column for each cell and each measure, from one row of 16 cells per world."""
    cells = np.ascontiguousarray(worlds.T)

    def total(form: np.ndarray) -> np.ndarray:
        # Not a matrix product, whose threads cost more than they save at this size.
        return sum((form[cell] * cells[cell] for cell in np.flatnonzero(form)), np.zeros(len(worlds)))

    joint = np.array([[total(form) for form in row] for row in _JOINT])
    by_true, by_surrogate = joint.sum(axis=1), joint.sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = {
            name: total(above) / (1 if below is _ALL else total(below)) for name, (above, below) in RATIOS.items()
        }
    true_entropy, surrogate_entropy = _entropy(by_true), _entropy(by_surrogate)
    information = true_entropy + surrogate_entropy - _entropy(joint.reshape(9, -1))
    smaller = np.minimum(true_entropy, surrogate_entropy)
    ica = np.clip(information / np.where(smaller > 10 * ZERO, smaller, np.nan), 0, 1)
    margins = [
        (total(first), total(second), total(both)) for first, second, both in zip(FIRST, SECOND, BOTH, strict=True)
    ]
    return {
        **dict(zip(CELL_NAMES, cells, strict=True)),
        "ica": ica,
        **ratios,
        **proportions(ratios, by_true[2] - by_true[0]),
        "accuracy": joint.max(axis=0).sum(axis=0),
        **{
            measure_name(scale, pair): associations(*margin, scale)
            for scale in ASSOCIATION_SCALES
            for pair, margin in zip(PAIRS, margins, strict=True)
        },
        **dict(zip(BEST, np.where(by_surrogate > 0, joint.argmax(axis=0) - 1, np.nan), strict=True)),
    }


def _entropy(probabilities: np.ndarray) -> np.ndarray:
    return -(probabilities * np.log(np.maximum(probabilities, 1e-300))).sum(axis=0)
