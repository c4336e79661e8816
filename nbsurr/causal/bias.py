"""What taking the observed table as exact costs: the simulation of section 5 of the paper."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import InputError, check_seed, check_whole
from ..core.parallel import map_tasks, task_rng
from .binary_region import BinaryRegion
from .measures import SPF, measure
from .sweep import MAX_DRAWS, MIN_DRAWS

PAPER_SCENARIOS = {
    "odds ratio 2.25": [[[0.30, 0.20], [0.20, 0.30]]] * 2,
    "odds ratio 81": [[[0.45, 0.05], [0.05, 0.45]]] * 2,
}
_MEASURES = ("ica", *SPF)
_TRUTH_DRAWS = 200_000


def bias_simulation(
    scenarios: Mapping[str, Any] | None = None,
    *,
    sizes: Sequence[int] = (50, 100, 300, 600, 1000),
    datasets: int = 250,
    draws: int = 1000,
    seed: int = 0,
    n_jobs: int = -1,
) -> pd.DataFrame:
    """The relative bias of the mean ICA and r(i,j), without monotonicity, when a sampled table replaces the true one.

    `scenarios` maps a name to true probabilities indexed [arm][S][T], control first; the default is the paper's two.
    Each size is a trial's number of patients, split equally. The result has a row per scenario, size and quantity,
    with the `true` value, the `relative_bias`, its Monte Carlo `se`, and how many `datasets` defined the quantity.
    """
    tables = {name: _probabilities(name, given) for name, given in (scenarios or PAPER_SCENARIOS).items()}
    sizes = [check_whole("sizes", size, 2, 10**8) for size in sizes]
    datasets, seed = check_whole("datasets", datasets, 2, 10**5), check_seed(seed)
    draws = check_whole("draws", draws, MIN_DRAWS, MAX_DRAWS)
    tasks = [(place, table, size) for place, table in enumerate(tables.values()) for size in sizes]
    means = iter(map_tasks(partial(_replicate, datasets, draws, seed), tasks, label="Simulating", n_jobs=n_jobs))
    parts = {}
    for place, (name, table) in enumerate(tables.items()):
        true = _mean_measures(table, _TRUTH_DRAWS, task_rng(seed, place))
        for size in sizes:
            errors = pd.DataFrame(next(means)) / true.where(true > 0) - 1
            columns = {"true": true, "relative_bias": errors.mean(), "se": errors.sem(), "datasets": errors.count()}
            parts[name, size] = pd.DataFrame(columns)
    return pd.concat(parts, names=["scenario", "patients", "quantity"])


def _probabilities(name: str, given: Any) -> np.ndarray:
    table = np.array(given, dtype=float)
    if table.shape != (2, 2, 2) or not (table >= 0).all() or not np.allclose(table.sum(axis=(1, 2)), 1):
        raise InputError(
            f"Scenario {name!r} must be two 2 x 2 tables of probabilities that each sum to 1.", "scenarios"
        )
    return (table / table.sum(axis=(1, 2), keepdims=True)).reshape(2, 4)


def _replicate(datasets: int, draws: int, seed: int, task: tuple[int, np.ndarray, int]) -> list[pd.Series]:
    place, table, size = task
    rng = task_rng(seed, place, size)
    arms = np.array([size // 2, size - size // 2])
    return [_mean_measures(rng.multinomial(arms, table) / arms[:, None], draws, rng) for _ in range(datasets)]


def _mean_measures(table: np.ndarray, draws: int, rng: np.random.Generator) -> pd.Series:
    region = BinaryRegion(table=table, monotonicity="none", restrictions={}, scale="r2_h")
    values = measure(region.sample(table[None], draws, rng)[0][0])
    return pd.Series({name: values[name].mean() for name in _MEASURES})
