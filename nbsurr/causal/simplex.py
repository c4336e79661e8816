"""The simplex method for z >= 0 with a few equations.

A result solves some fifty programs of 16 unknowns, and sampling variability solves 10,000 more. At that size
a general solver spends a thousand times longer on setting up than on pivoting.

A tableau has one row per equation, whose last column is the right-hand side. `basis[row]` is the unknown that
the row solves for, or -1 if the row is redundant.
"""

import numpy as np

from ..core.jit import kernel

ZERO = 1e-13  # a probability below this is rounding error
_PIVOT = 1e-9


@kernel
def _pivot(tableau: np.ndarray, basis: np.ndarray, row: int, column: int) -> None:
    scale = 1 / tableau[row, column]
    for place in range(tableau.shape[1]):
        tableau[row, place] *= scale
    for other in range(tableau.shape[0]):
        factor = tableau[other, column]
        if other != row and factor != 0:
            for place in range(tableau.shape[1]):
                tableau[other, place] -= factor * tableau[row, place]
    basis[row] = column


@kernel
def _climb(tableau: np.ndarray, basis: np.ndarray, gains: np.ndarray, unsolved_gain: float) -> None:
    """Pivot to the optimum by Bland's rule, which cannot cycle on these very degenerate problems."""
    rows, last = tableau.shape[0], tableau.shape[1] - 1
    column = 0
    while column < last:
        gain = gains[column]
        for row in range(rows):
            gain -= (gains[basis[row]] if basis[row] >= 0 else unsolved_gain) * tableau[row, column]
        leaving, shortest = -1, np.inf
        if gain > 1e-11:
            for row in range(rows):
                if tableau[row, column] > _PIVOT:
                    step = tableau[row, last] / tableau[row, column] if tableau[row, last] > 1e-16 else 0.0
                    if step < shortest or (step == shortest and basis[row] < basis[leaving]):
                        leaving, shortest = row, step
        if leaving < 0:
            column += 1
        else:
            _pivot(tableau, basis, leaving, column)
            column = 0


@kernel
def find_vertex(tableau: np.ndarray, basis: np.ndarray) -> bool:
    """Bring equations with non-negative right-hand sides to a vertex, or say that they have no solution."""
    last = tableau.shape[1] - 1
    for row in range(len(basis)):
        basis[row] = -1
    _climb(tableau, basis, np.zeros(last), -1.0)
    for row in range(len(basis)):
        if basis[row] < 0:
            if tableau[row, last] > ZERO:
                return False
            tableau[row, last] = 0.0
            for column in range(last):
                if abs(tableau[row, column]) > _PIVOT:
                    _pivot(tableau, basis, row, column)
                    break
    return True


@kernel
def maximise(tableau: np.ndarray, basis: np.ndarray, gains: np.ndarray, vertex: np.ndarray) -> None:
    """Move to the vertex where `gains @ z` is largest, and write it to `vertex`."""
    _climb(tableau, basis, gains, 0.0)
    for place in range(len(vertex)):
        vertex[place] = 0.0
    for row in range(len(basis)):
        if basis[row] >= 0 and tableau[row, -1] > ZERO:
            vertex[basis[row]] = tableau[row, -1]
