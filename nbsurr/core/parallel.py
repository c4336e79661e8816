"""Long jobs in pieces: through joblib, in order, with progress, and open to interruption."""

import sys
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, TypeVar

from .errors import InputError

if TYPE_CHECKING:
    from numpy.random import Generator as Random

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
Watcher = Callable[[str, int, int], None]

_CONNECT_SECONDS = 10
_BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watch(watcher: Watcher) -> Iterator[None]:
    """Send progress to `watcher(label, done, total)` instead of a bar. It may raise to cancel the work."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], object]]:
    """A function to call with the number of steps done. It tells the watcher, or else moves a bar."""
    if watcher := _watcher.get():
        yield lambda done: watcher(label, done, total)
        return
    from tqdm import tqdm

    watched = "ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty())
    with tqdm(desc=label, total=total, delay=2, leave=False, disable=not watched, bar_format=_BAR) as bar:
        yield lambda done: bar.update(done - bar.n)


def task_rng(seed: int, *key: int) -> "Random":
    """The random stream of one task. It depends on the task alone, never on the worker that runs it."""
    from numpy.random import SeedSequence, default_rng

    return default_rng(SeedSequence(seed, spawn_key=key))


def map_tasks(
    function: Callable[[Task], Outcome], tasks: Sequence[Task], *, label: str, n_jobs: int = -1
) -> list[Outcome]:
    """`function` of each task, in threads. `joblib.parallel_config` can move the work elsewhere, such as to Dask."""
    return list(stream_tasks(function, tasks, len(tasks), label=label, n_jobs=n_jobs))


def stream_tasks(
    function: Callable[[Task], Outcome], tasks: Iterable[Task], total: int, *, label: str, n_jobs: int
) -> Generator[Outcome, None, None]:
    """As `map_tasks`, with only a few tasks and outcomes in memory at a time."""
    from joblib import Parallel, delayed

    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"n_jobs={n_jobs!r} must be a number of workers, or -1 for all cores.", "n_jobs")
    pool = Parallel(n_jobs=n_jobs, prefer="threads", return_as="generator")
    # joblib would scatter a large argument to one Dask worker, and lose it with that worker. It leaves a partial alone.
    calls = (delayed(partial(function, task))() for task in tasks)
    warnings.filterwarnings("ignore", r"\d+ tasks .*(not used|cancelled)", module="joblib")  # after an interruption
    with progress(label, total) as advance, closing(pool(calls)) as finished:
        for done, outcome in enumerate(finished, 1):
            advance(done)
            yield outcome


@contextmanager
def on_cluster(scheduler: str | None) -> Iterator[None]:
    """Send tasks to the Dask scheduler at this address, if there is one."""
    if scheduler is None:
        yield
        return
    from joblib import parallel_config

    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A scheduler needs Dask. Install nbsurr with its extra: 'nbsurr[dask]'.", "scheduler"
        ) from None
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler!r} ({error}). Check it.", "scheduler") from None
    with client, parallel_config(backend="dask"):
        yield
