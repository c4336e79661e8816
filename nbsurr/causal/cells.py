"""The 16 kinds of patient, as a 4 x 4 table of (S0, T0) by (S1, T1) laid out in one row."""

import numpy as np

from .restrictions import PAIRS

LEVELS = (-1, 0, 1)
_S0, _T0, _S1, _T1 = np.indices((2, 2, 2, 2)).reshape(4, 16)
OUTCOME = {"T0": _T0, "T1": _T1, "S0": _S0, "S1": _S1}
DELTA_T, DELTA_S = _T1 - _T0, _S1 - _S0
CELL_NAMES = [f"pi_{t0}{t1}{s0}{s1}" for t0, t1, s0, s1 in zip(_T0, _T1, _S0, _S1, strict=True)]

# For each of the unobservable pairs, the cells in which its first, its second and both outcomes are 1.
FIRST = np.array([OUTCOME[first] for first, _ in PAIRS], dtype=float)
SECOND = np.array([OUTCOME[second] for _, second in PAIRS], dtype=float)
BOTH = FIRST * SECOND

# The cells that each monotonicity assumption leaves possible.
ALLOWED = {
    "none": np.ones(16, dtype=bool),
    "true": DELTA_T >= 0,
    "surrogate": DELTA_S >= 0,
    "both": (DELTA_T >= 0) & (DELTA_S >= 0),
}
