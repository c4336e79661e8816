"""One report, from a template and data to files."""

from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any

from ..core.errors import check_number
from .jobs import Job
from .outputs import check_outputs, write_files
from .processes import Worker

TIMEOUT = 3600
Location = str | PathLike[str]


def report(
    template: Location,
    output: Location,
    /,
    data: Any = None,
    *,
    results: Location | None = None,
    notebook: Location | None = None,
    title: str | None = None,
    subtitle: str | None = None,
    author: str | None = None,
    logo: Location | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    where: dict[str, Any] | None = None,
    timeout: float = TIMEOUT,
    scheduler: str | None = None,
    **parameters: Any,
) -> Path:
    """Run a template, and write its report as one HTML file.

    `template` is the name of an analysis or the path of a notebook, and `parameters` are those of its analysis.
    `data` is a file or a DataFrame; without it the built-in example is used. `where={"Region": "EU"}` keeps some rows.
    `results` also writes every number as JSON, and `notebook` the executed notebook. `timeout` is in seconds.
    """
    job = Job(str(template), data, parameters, sheet, decimal, where or {}, title, author, logo, subtitle).checked()
    return run(job, output, results=results, notebook=notebook, timeout=timeout, scheduler=scheduler)


def run(
    job: Job,
    output: Location,
    *,
    results: Location | None = None,
    notebook: Location | None = None,
    timeout: float = TIMEOUT,
    scheduler: str | None = None,
) -> Path:
    """Write the report of a job whose parameters are checked."""
    timeout = check_number("timeout", timeout, 0, 1e9, closed=False)
    wanted = {"page": output, "results": results, "notebook": notebook}
    paths = {part: Path(path).expanduser() for part, path in wanted.items() if path is not None}
    check_outputs(paths.values(), job.inputs())
    with closing(Worker()) as worker:
        from .request import prepare  # pandas loads while the worker starts

        made = worker.make(prepare(job, scheduler), timeout)
    write_files({path: getattr(made, part) for part, path in paths.items()})
    return paths["page"]
