"""Many reports, made by warm workers here or on a Dask cluster."""

from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from ..core.errors import InputError, check_number
from ..core.parallel import on_cluster, stream_tasks, watch
from .batch_file import Entry, file_stems, read_plan
from .errors import ReportError
from .index import Line, index_page
from .outputs import check_outputs, write_files
from .processes import Made, Workers
from .request import Request, prepare
from .results import load_results
from .runner import TIMEOUT, Location

Failure = InputError | ReportError
_HEAD_BYTES = 2_000


def batch(
    jobs: Location, output: Location, *, n_jobs: int = -1, timeout: float = TIMEOUT, scheduler: str | None = None
) -> pd.DataFrame:
    """Make the reports of a file of jobs in the folder `output`, with an `index.html` that compares them.

    Returns each job's `status` ("made", "unchanged" or "failed"), `report` and `error`. `timeout` is for each report.
    """
    timeout = check_number("timeout", timeout, 0, 1e9, closed=False)
    plan, folder = read_plan(Path(jobs).expanduser()), Path(output).expanduser()
    inputs = {*plan.sources, *(path for entry in plan.entries for path in entry.job.inputs())}
    pages = [folder / f"{stem}.html" for stem in file_stems([entry.name for entry in plan.entries])]
    check_outputs([folder / "index.html", *pages, *map(_results_path, pages)], inputs)
    tasks = map(_task, plan.entries, pages)
    with (
        on_cluster(scheduler),
        closing(Workers()) as workers,
        closing(
            stream_tasks(partial(_make, workers, timeout), tasks, len(pages), label="Reports", n_jobs=n_jobs)
        ) as made,
    ):
        lines = [_keep(*parts) for parts in zip(plan.entries, pages, made, strict=True)]
    write_files({folder / "index.html": index_page(plan, lines)})
    rows = [(line.status, None if line.error else line.page, line.error) for line in lines]
    names = pd.Index([entry.name for entry in plan.entries], name="job")
    return pd.DataFrame(rows, index=names, columns=["status", "report", "error"])


def _results_path(page: Path) -> Path:
    return page.with_suffix(".results.json")


def _task(entry: Entry, page: Path) -> Request | Failure | None:
    """None if the job's files are up to date."""
    try:
        job = entry.job.checked(text=True)
        request = entry.error or prepare(replace(job, subtitle=job.subtitle or entry.name))
    except InputError as error:
        return error
    with suppress(OSError, InputError):
        if isinstance(request, Request) and load_results(_results_path(page))["fingerprint"] == request.fingerprint:
            with page.open("rb") as file:
                if request.fingerprint.encode() in file.read(_HEAD_BYTES):
                    return None
    return request


def _make(workers: Workers, timeout: float, task: Request | Failure | None) -> Made | Failure | None:
    if not isinstance(task, Request):
        return task
    try:
        with workers.borrow() as worker, watch(lambda *_: None):
            return worker.make(task, timeout)._replace(notebook="")
    except (InputError, ReportError) as error:
        return error.with_traceback(None)  # its frames would keep the data in memory


def _keep(entry: Entry, page: Path, outcome: Made | Failure | None) -> Line:
    if isinstance(outcome, Exception):
        return Line(entry, page, "failed", error=str(outcome))
    if outcome:
        write_files({page: outcome.page, _results_path(page): outcome.results})
    findings = load_results(_results_path(page))["findings"]
    return Line(entry, page, "made" if outcome else "unchanged", findings[0] if findings else {})
