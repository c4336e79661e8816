"""The process in which a template runs. It reads a request from its input, and writes messages to its output."""

import logging
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from importlib import import_module
from typing import Any

Send = Callable[..., None]


def main(many: bool) -> None:
    """With `many`, each request gets a fork of this process, which never sees one itself."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    _import_libraries(many)
    while many and (child := os.fork()):
        if status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
            os._exit(status if status > 0 else 128 - status)
    lock = threading.Lock()

    def send(*message: Any) -> None:
        with lock:
            replies.write(pickle.dumps(message))
            replies.flush()

    try:
        send("ready")
        request, vega = pickle.load(requests)
        threading.Thread(target=_end_with_caller, args=(requests.fileno(),), daemon=True).start()
        _answer(request, vega, send)
    except (EOFError, BrokenPipeError):
        os._exit(1)
    sys.stderr.flush()
    os._exit(0)


def _import_libraries(many: bool) -> None:
    # jsonschema would spend a second on a grammar for addresses that no notebook uses.
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    os.environ.setdefault("MPLBACKEND", "module://matplotlib_inline.backend_inline")
    logging.getLogger("papermill").setLevel(logging.ERROR)
    from ..charts.drawing import show_altair_offline
    from .engine import shell
    from .page import exporter

    show_altair_offline()
    shell()
    exporter()
    if many:
        from ..core.jit import warm_up

        for name in ("nbsurr.charts", "nbsurr.reports"):
            package = import_module(name)
            for public in package.__all__:
                getattr(package, public)
        warm_up()
    sys.path.append("")  # a template may import the user's modules, which must not hide ours


def _end_with_caller(requests: int) -> None:
    """The caller sends nothing during a report, so this read returns only if the caller has died."""
    os.read(requests, 1)
    if hasattr(os, "killpg"):
        os.killpg(0, signal.SIGKILL)
    os._exit(1)


def _answer(request: Any, vega: str, send: Send) -> None:
    import nbformat

    from ..core.errors import InputError
    from ..core.parallel import on_cluster, watch
    from .engine import execute
    from .errors import ReportError
    from .forms import leaves
    from .page import output_form, render
    from .provenance import provenance
    from .results import results_text

    def paint_meanwhile(output: Any) -> None:
        for form, _, shown in leaves(list(filter(None, [output_form(output)]))):
            if shown and form["kind"] == "figure":
                send("figure", form)

    try:
        with on_cluster(request.scheduler), watch(lambda *step: send("progress", *step)):
            notebook = execute(request, paint_meanwhile)
        forms = [form for cell in notebook.cells for output in cell.get("outputs", ()) if (form := output_form(output))]
        origin = provenance(request)
        page = render(notebook, request, origin, forms, vega)
        send("done", page, results_text(origin, forms), nbformat.v4.writes(notebook) + "\n")
    except InputError as error:
        send("failed", error)
    except Exception as error:  # whatever a user's template or its Markdown brings about
        known = isinstance(error, ReportError)
        send("failed", error if known else ReportError(f"The page could not be made: {type(error).__name__}: {error}"))
