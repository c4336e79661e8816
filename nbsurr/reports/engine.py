"""A papermill engine that runs the cells in this process, which saves starting a Jupyter kernel and importing twice."""

import io
import json
from base64 import b64encode
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from functools import cache
from typing import Any

import nbformat
import papermill
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from papermill.engines import Engine, papermill_engines
from traitlets.config import Config

from ..core.errors import InputError
from .errors import ReportError
from .request import Request

Output = nbformat.NotebookNode


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, metadata: Any = None, *_: Any, update: bool = False, **__: Any) -> None:
        if not update:
            shell().show(data, metadata)

    def clear_output(self, wait: bool = False) -> None:
        shell().outputs.clear()


class _LastValue(DisplayHook):
    def write_output_prompt(self) -> None:
        """A report has no prompts."""

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        shell().show(format_dict, md_dict)


class _Printed(io.TextIOBase):
    def write(self, text: str) -> int:
        outputs = shell().outputs
        if outputs and outputs[-1].output_type == "stream":
            outputs[-1].text += text
        elif text.strip():
            outputs.append(Output(output_type="stream", name="stdout", text=text))
        return len(text)


class _Shell(InteractiveShell):
    outputs: list[Output]
    shown: Callable[[Output], None]

    def show(self, data: Mapping[str, Any], metadata: Any) -> None:
        bundle = {kind: b64encode(item).decode() if isinstance(item, bytes) else item for kind, item in data.items()}
        self.outputs.append(
            nbformat.from_dict({"output_type": "display_data", "data": bundle, "metadata": metadata or {}})
        )
        self.shown(self.outputs[-1])

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """The engine raises the error instead."""

    showsyntaxerror = showtraceback

    def enable_gui(self, gui: Any = None) -> None:
        """matplotlib asks for an event loop, which its inline pictures do not need."""


@cache
def shell() -> _Shell:
    # IPython's history would copy the parameters to the user's home folder.
    config = Config({"HistoryManager": {"enabled": False}})
    return _Shell.instance(config=config, display_pub_class=_Publisher, displayhook_class=_LastValue)


class _InProcess(Engine):
    @classmethod
    def execute_managed_notebook(cls, nb_man: Any, kernel_name: str, **options: Any) -> None:
        request: Request = options["request"]
        cells = [cell for cell in nb_man.nb.cells if cell.cell_type == "code"]
        number = 0
        for done, cell in enumerate(cells, 1):
            injected = "injected-parameters" in cell.metadata.get("tags", ())
            number += not injected
            shell().outputs, cell.execution_count = cell.outputs, done
            with redirect_stdout(_Printed()):
                outcome = shell().run_cell(cell.source)
            error = outcome.error_before_exec or outcome.error_in_exec
            if isinstance(error, InputError):
                raise error
            if error:
                raise ReportError(
                    f"Template {request.template.name} failed in code cell {number}: {type(error).__name__}: {error}"
                )
            if injected and request.data:
                shell().user_ns["data"] = request.data


papermill_engines.register("nbsurr", _InProcess)


def execute(request: Request, shown: Callable[[Output], None]) -> nbformat.NotebookNode:
    """The executed notebook. `shown` is called with each rich output as it appears."""
    notebook = nbformat.convert(nbformat.reads(request.template.source, nbformat.NO_CONVERT), 4)
    parameters = {**({"data": repr(request.data)} if request.data else {}), **request.job.parameters}
    shell().shown = shown
    notebook = papermill.execute_notebook(
        notebook,
        None,
        json.loads(json.dumps(parameters)),
        engine_name="nbsurr",
        kernel_name="python3",
        language="python",
        progress_bar=False,
        request=request,
    )
    for part in (notebook, *notebook.cells):
        part.metadata.pop("papermill", None)  # paths and times
    notebook.metadata.pop("widgets", None)  # what a template's author last had on screen
    return notebook
