"""Long jobs in pieces: through joblib, in order, with progress, and open to interruption."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from numbers import Integral
from typing import Literal, TypeVar

import numpy as np

from .errors import InputError

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
Watcher = Callable[[str, int, int], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watch(watcher: Watcher) -> Iterator[None]:
    """Send progress to `watcher(label, done, total)` instead of a bar. It may raise to cancel the work."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def task_rng(seed: int, *key: int) -> np.random.Generator:
    """The random stream of one task. It depends on the task alone, never on the worker that runs it."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))


def map_tasks(
    function: Callable[[Task], Outcome],
    tasks: Sequence[Task],
    *,
    label: str,
    n_jobs: int = -1,
    prefer: Literal["threads", "processes"] = "threads",
) -> list[Outcome]:
    """`function` of each task. `joblib.parallel_config` can move the work elsewhere, such as to Dask."""
    from joblib import Parallel, delayed
    from tqdm import tqdm

    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"n_jobs={n_jobs!r} must be a number of workers, or -1 for all cores.", "n_jobs")
    watcher = _watcher.get()
    pool = Parallel(n_jobs=n_jobs, prefer=prefer, return_as="generator")
    outcomes: list[Outcome] = []
    with (
        tqdm(total=len(tasks), desc=label, delay=2, leave=False, disable=watcher is not None) as bar,
        closing(pool(delayed(function)(task) for task in tasks)) as finished,
    ):
        for outcome in finished:
            outcomes.append(outcome)
            bar.update()
            if watcher:
                watcher(label, len(outcomes), len(tasks))
    return outcomes
