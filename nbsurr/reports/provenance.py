"""Where a report came from: its input, parameters and versions, and the command that remakes it."""

import platform
import shlex
from typing import Any

from ..core.result import format_call
from .forms import Form
from .jobs import PAGE_OPTIONS, READING_OPTIONS
from .request import Request, sha256


def provenance(request: Request) -> Form:
    """Call it after the template has run. It holds no path, user name or time."""
    job, template, data = request.job, request.template, request.data
    defaults = {one.name: one.default for one in template.parameters if one.name != "data"}
    reading = {"sheet": job.sheet, "decimal": job.decimal, "where": job.where}
    return {
        "template": {"name": template.name, "sha256": sha256(template.source.encode())},
        "input": data and {"name": repr(data), "sha256": request.data_hash, **reading, **data.account},
        "parameters": defaults | dict(job.parameters),
        "versions": {**request.versions, "python": platform.python_version()},
        "command": _python(request) if data and job.data is None else _command(request),
        "fingerprint": request.fingerprint,
    }


def _options(request: Request) -> dict[str, Any]:
    chosen = {name: getattr(request.job, name) for name in (*READING_OPTIONS, *PAGE_OPTIONS)}
    return {name: value for name, value in chosen.items() if value is not None}


def _changed(request: Request) -> dict[str, Any]:
    given = request.job.parameters.items()
    return {name: value for name, value in given if value != request.template.parameter(name).default}


def _command(request: Request) -> str:
    job = request.job
    words = ["nbsurr", "report", job.template, *([f"--data={job.data}"] if job.data else [])]
    words += [f"--{name}={value}" for name, value in _options(request).items()]
    words += [f"--where={column}={value}" for column, value in job.where.items()]
    for name, value in _changed(request).items():
        words += ["-p", name, request.template.parameter(name).word(value)]
    return shlex.join([*words, "-o", "report.html"])


def _python(request: Request) -> str:
    where = {"where": request.job.where} if request.job.where else {}
    named = [f"{name}={value!r}" for name, value in (_options(request) | where | _changed(request)).items()]
    return format_call("ns.report", [repr(request.job.template), "'report.html'", "data=df", *named])
