"""The positive definite completions of a correlation matrix: extremes over them, and uniform points among them.

A point is the four unobservable correlations. The matrix is positive definite exactly when their 2 x 2 block,
whitened by the two observed arms, has a largest singular value below 1. That value is half the sum of the lengths
of two vectors, whose components are `forms` times the point.
"""

import math

import numpy as np

from ..core.jit import kernel

_CUTS = 1500
_SWEEPS_PER_DRAW = 3


@kernel
def _norm(forms: np.ndarray, point: np.ndarray, slope: np.ndarray) -> float:
    """The largest singular value at `point`; its gradient goes to `slope`."""
    total = 0.0
    for place in range(4):
        slope[place] = 0.0
    for row in (0, 2):
        across = along = 0.0
        for place in range(4):
            across += forms[row, place] * point[place]
            along += forms[row + 1, place] * point[place]
        length = math.sqrt(across * across + along * along)
        total += length / 2
        if length > 0:
            for place in range(4):
                slope[place] += (across * forms[row, place] + along * forms[row + 1, place]) / (2 * length)
    return total


@kernel
def minimise(forms: np.ndarray, limits: np.ndarray, axis: int, sign: float, best: np.ndarray) -> float:
    """The least `sign * point[axis]` among the completions inside `limits`, by the ellipsoid method.

    With a negative `axis` it minimises the singular value instead. The point that does so goes to `best`.
    """
    centre, slope, unit, move = np.zeros(4), np.zeros(4), np.zeros(4), np.zeros(4)
    axes = np.zeros((4, 4))
    for place in range(4):
        centre[place] = (limits[place, 0] + limits[place, 1]) / 2
        axes[place, place] = limits[place, 1] - limits[place, 0]
    least = np.inf
    for _ in range(_CUTS):
        norm = _norm(forms, centre, slope)
        wall, outward = -1, 0.0
        for place in range(4):
            if not limits[place, 0] <= centre[place] <= limits[place, 1]:
                wall, outward = place, centre[place] - limits[place, 0]
        if wall < 0 and (axis < 0 or norm <= 1):
            value = norm if axis < 0 else sign * centre[axis]
            if value < least:
                least = value
                for place in range(4):
                    best[place] = centre[place]
            wall, outward = axis, sign
        if wall >= 0:
            for place in range(4):
                slope[place] = math.copysign(1.0, outward) if place == wall else 0.0
        width = 0.0
        for column in range(4):
            unit[column] = 0.0
            for place in range(4):
                unit[column] += axes[place, column] * slope[place]
            width += unit[column] ** 2
        width = math.sqrt(width)
        if width < 1e-13:
            break
        for place in range(4):
            move[place] = 0.0
            for column in range(4):
                move[place] += axes[place, column] * unit[column] / width
            centre[place] -= move[place] / 5
            for column in range(4):
                shrunk = axes[place, column] - (1 - math.sqrt(3 / 5)) * move[place] * unit[column] / width
                axes[place, column] = shrunk * 4 / math.sqrt(15)
    return least


@kernel
def walk(
    forms: np.ndarray,
    limits: np.ndarray,
    point: np.ndarray,
    directions: np.ndarray,
    rng: np.random.Generator,
    out: np.ndarray,
) -> None:
    """Hit-and-run along each direction in turn. The chord of the box shrinks until a point is a completion."""
    trial, slope = np.zeros(4), np.zeros(4)
    for draw in range(len(out)):
        for turn in range(_SWEEPS_PER_DRAW * len(directions)):
            direction = directions[turn % len(directions)]
            back, ahead = -np.inf, np.inf
            for place in range(4):
                if direction[place] != 0:
                    one = (limits[place, 0] - point[place]) / direction[place]
                    other = (limits[place, 1] - point[place]) / direction[place]
                    back, ahead = max(back, min(one, other)), min(ahead, max(one, other))
            while ahead - back > 1e-14:
                step = back + rng.random() * (ahead - back)
                for place in range(4):
                    trial[place] = min(max(point[place] + step * direction[place], limits[place, 0]), limits[place, 1])
                if _norm(forms, trial, slope) < 1:
                    for place in range(4):
                        point[place] = trial[place]
                    break
                back, ahead = (step, ahead) if step < 0 else (back, step)
        for place in range(4):
            out[draw, place] = point[place]
