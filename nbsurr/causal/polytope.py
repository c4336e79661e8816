"""The region of worlds that two observed arms allow: uniform points in it, and exact extremes over it.

The unknowns are the 16 cells, and a slack for each limit that binds. A `table` is indexed [arm][2 * S + T].
`limits` has a row for each unobservable pair, with the lowest and highest association allowed.
"""

import math

import numpy as np

from ..core.jit import kernel
from .association import association, joint_probability
from .cells import BOTH, FIRST, SECOND
from .simplex import ZERO, find_vertex, maximise

_BURN_IN_SWEEPS = 30
_SWEEPS_PER_DRAW = 6


@kernel
def _equations(table: np.ndarray, allowed: np.ndarray, limits: np.ndarray, odds_ratio: bool) -> np.ndarray:
    """Seven margins, then each limit as a linear equation with its own slack."""
    rows = np.zeros((15, 24))
    totals = np.zeros(15)
    for level in range(4):
        totals[level] = table[0, level]
        for other in range(4):
            rows[level, 4 * level + other] = 1.0
            if level < 3:
                totals[4 + level] = table[1, level]
                rows[4 + level, 4 * other + level] = 1.0
    used = 7
    for pair in range(4):
        first = second = 0.0
        for cell in range(16):
            independent = table[0, cell // 4] * table[1, cell % 4]
            first += FIRST[pair, cell] * independent
            second += SECOND[pair, cell] * independent
        if math.isnan(association(first, second, first * second, odds_ratio)):
            continue
        for side in range(2):
            limit = joint_probability(first, second, limits[pair, side], odds_ratio)
            if limit > max(0.0, first + second - 1) if side == 0 else limit < min(first, second):
                sign = -1.0 if limit < 0 else 1.0
                for cell in range(16):
                    rows[used, cell] = sign * BOTH[pair, cell]
                rows[used, 9 + used] = sign * (2.0 * side - 1)
                totals[used] = sign * limit
                used += 1
    tableau = np.zeros((used, used + 10))
    for row in range(used):
        tableau[row, -1] = totals[row]
        for column in range(used + 9):
            if column >= 16 or allowed[column]:
                tableau[row, column] = rows[row, column]
    return tableau


@kernel
def _inner_point(tableau: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """A mean of vertices. It is zero only in the unknowns that are zero all over the region."""
    size = tableau.shape[1] - 1
    point, vertex, gains = np.zeros(size), np.zeros(size), np.zeros(size)
    vertices = 0
    for unknown in range(size):
        if point[unknown] == 0:
            gains[unknown] = 1.0
            maximise(tableau, basis, gains, vertex)
            gains[unknown] = 0.0
            vertices += 1
            for place in range(size):
                point[place] += vertex[place]
    for place in range(size):
        point[place] /= vertices
    return point


@kernel
def _free_directions(tableau: np.ndarray, basis: np.ndarray, point: np.ndarray) -> np.ndarray:
    """A basis of the moves that keep every equation and leave the fixed zeros alone."""
    size = len(point)
    free = np.zeros(size)
    for column in range(size):
        free[column] = point[column]
    for row in range(len(basis)):
        tableau[row, -1] = max(tableau[row, -1], 0.0)
        for column in range(size):
            if point[column] == 0:
                tableau[row, column] = 0.0
        if basis[row] >= 0 and point[basis[row]] == 0:
            tableau[row, -1] = 0.0
    find_vertex(tableau, basis)
    for row in range(len(basis)):
        if basis[row] >= 0:
            free[basis[row]] = 0.0
    directions = np.zeros((9, size))
    dimension = 0
    for column in range(size):
        if free[column] > 0:
            directions[dimension, column] = 1.0
            for row in range(len(basis)):
                if basis[row] >= 0:
                    directions[dimension, basis[row]] = -tableau[row, column]
            dimension += 1
    return directions[:dimension]


@kernel
def _round(point: np.ndarray, directions: np.ndarray) -> None:
    """Move to the analytic centre, and turn the directions into axes of Dikin's ellipsoid there.

    In those axes even a sliver of a region is nearly round, so a tight restriction mixes as fast as none.
    """
    dimension, size = directions.shape
    weights, move = np.zeros(size), np.zeros(size)
    for _ in range(200):
        for place in range(size):
            weights[place] = 1 / point[place] if point[place] > 0 else 0.0
            move[place] = 0.0
        decrement = 0.0
        for axis in range(dimension):
            for earlier in range(axis + 1):
                overlap = 0.0
                for place in range(size):
                    overlap += directions[axis, place] * directions[earlier, place] * weights[place] ** 2
                factor = overlap if earlier < axis else 0.0
                scale = 1.0 if earlier < axis else 1 / math.sqrt(overlap)
                for place in range(size):
                    directions[axis, place] = (directions[axis, place] - factor * directions[earlier, place]) * scale
            slope = 0.0
            for place in range(size):
                slope += directions[axis, place] * weights[place]
            for place in range(size):
                move[place] += slope * directions[axis, place]
            decrement += slope * slope
        if decrement < 0.1:
            return
        # Newton's step, shortened so that no unknown falls by more than half.
        steepest = 0.5
        for place in range(size):
            steepest = max(steepest, -move[place] * weights[place])
        for place in range(size):
            point[place] += move[place] * 0.5 / steepest


@kernel
def _walk(point: np.ndarray, directions: np.ndarray, rng: np.random.Generator, out: np.ndarray) -> None:
    """Coordinate hit-and-run: along each direction in turn, jump to a uniform point of the chord."""
    dimension, size = directions.shape
    # The step to a wall is point * reach + far, where `far` takes the walls on the other side out of the race.
    reach, far = np.zeros((2, dimension, size)), np.zeros((2, dimension, size))
    for axis in range(dimension):
        for place in range(size):
            for side in range(2):
                speed = directions[axis, place] * (1 - 2 * side)
                if speed > 0:
                    reach[side, axis, place] = 1 / speed
                else:
                    far[side, axis, place] = 1e300
    for draw in range(len(out)):
        for _ in range(_SWEEPS_PER_DRAW if draw else _BURN_IN_SWEEPS):
            for axis in range(dimension):
                back = ahead = 1e300
                for place in range(size):
                    back = min(back, point[place] * reach[0, axis, place] + far[0, axis, place])
                    ahead = min(ahead, point[place] * reach[1, axis, place] + far[1, axis, place])
                step = rng.random() * (back + ahead) - back
                for place in range(size):
                    point[place] += step * directions[axis, place]
        for cell in range(16):
            out[draw, cell] = max(point[cell], 0.0)


@kernel
def sample_regions(
    tables: np.ndarray, allowed: np.ndarray, limits: np.ndarray, odds_ratio: bool, each: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """`each` uniform points in the region of every table, and whether that region exists."""
    points = np.zeros((len(tables), each, 16))
    exists = np.zeros(len(tables), dtype=np.bool_)
    for place in range(len(tables)):
        tableau = _equations(tables[place], allowed, limits, odds_ratio)
        basis = np.zeros(len(tableau), dtype=np.int64)
        if find_vertex(tableau, basis):
            exists[place] = True
            point = _inner_point(tableau, basis)
            directions = _free_directions(tableau, basis, point)
            _round(point, directions)
            _walk(point, directions, rng, points[place])
    return points, exists


@kernel
def _ratio(numerator: np.ndarray, denominator: np.ndarray, point: np.ndarray) -> float:
    above = below = 0.0
    for cell in range(16):
        above += numerator[cell] * point[cell]
        below += denominator[cell] * point[cell]
    return above / below if below > ZERO / 100 else np.nan


@kernel
def ratio_ranges(
    table: np.ndarray,
    allowed: np.ndarray,
    limits: np.ndarray,
    odds_ratio: bool,
    numerators: np.ndarray,
    denominators: np.ndarray,
) -> np.ndarray:
    """The least and greatest value of each ratio of linear forms; NaN if it or the region does not exist.

    Dinkelbach's iteration reaches the same vertex as the Charnes-Cooper program, and reuses one tableau.
    """
    ranges = np.zeros((len(numerators), 2))
    tableau = _equations(table, allowed, limits, odds_ratio)
    basis = np.zeros(len(tableau), dtype=np.int64)
    exists = find_vertex(tableau, basis)
    inside = _inner_point(tableau, basis) if exists else np.zeros(16)
    gains, vertex = np.zeros(len(inside)), np.zeros(len(inside))
    for form in range(len(numerators)):
        for side in range(2):
            sign = 2.0 * side - 1
            best = _ratio(numerators[form], denominators[form], inside)
            while not math.isnan(best):
                for cell in range(16):
                    gains[cell] = sign * (numerators[form, cell] - best * denominators[form, cell])
                maximise(tableau, basis, gains, vertex)
                value = _ratio(numerators[form], denominators[form], vertex)
                if not sign * (value - best) > 0:
                    break
                best = value
            ranges[form, side] = best
    return ranges
