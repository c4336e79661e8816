"""The labelled region of two normal endpoints."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .completions import minimise, walk
from .region import Region

_ROUNDINGS, _DRAWS_PER_ROUNDING = 12, 150
# Where each of the four pairs stands in the block of (T0, S0) by (T1, S1).
_PLACES = ((0, 0), (1, 1), (1, 0), (0, 1))


@dataclass(frozen=True, kw_only=True, eq=False)
class NormalRegion(Region):
    observed: tuple[float, float]
    """The correlation of the two endpoints under control and under treatment."""

    def exists(self) -> bool:
        return self._inner_point is not None

    def association_ranges(self) -> np.ndarray:
        if not self.exists():
            return np.full((4, 2), np.nan)
        limits, scratch = self.limits, np.zeros(4)
        ends = [
            [sign * minimise(self._forms, limits, pair, sign, scratch) for sign in (1.0, -1.0)] for pair in range(4)
        ]
        return np.round(ends, 10)

    def sample(self, draws: int, rng: np.random.Generator) -> np.ndarray:
        """Uniform completions, a row each. Short runs first learn the region's shape, so that a sliver mixes too."""
        if self._inner_point is None:
            raise self.contradiction()
        point, limits = self._inner_point.copy(), self.limits
        free = np.eye(4)[limits[:, 1] - limits[:, 0] > 1e-12]
        directions = free
        for _ in range(_ROUNDINGS if len(free) else 0):
            pilot = np.empty((_DRAWS_PER_ROUNDING, 4))
            walk(self._forms, limits, point, directions, rng, pilot)
            directions = np.linalg.svd((pilot - pilot.mean(axis=0)) @ free.T, full_matrices=False)[2] @ free
        worlds = np.empty((draws, 4))
        walk(self._forms, limits, point, directions, rng, worlds)
        return worlds

    @cached_property
    def _inner_point(self) -> np.ndarray | None:
        point = np.zeros(4)
        return point if minimise(self._forms, self.limits, -1, 1.0, point) < 1 - 1e-7 else None

    @cached_property
    def _forms(self) -> np.ndarray:
        control, treated = (
            np.array([[1, -rho / np.sqrt(1 - rho**2)], [0, 1 / np.sqrt(1 - rho**2)]]) for rho in self.observed
        )
        (a, b), (c, d) = np.stack([np.outer(control[row], treated[column]) for row, column in _PLACES], axis=-1)
        return np.array([a + d, b - c, a - d, b + c])
