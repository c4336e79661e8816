"""The last step: the explorer of a result, and the ways to take it away."""

import tempfile
from html import escape
from importlib import import_module
from pathlib import Path
from typing import Any

import ipywidgets

from ...core.result import Result
from ...reports.jobs import Job, analysis_text
from ...reports.runner import report
from ..dispatch import explore
from ..text import markup, paragraph
from .parts import Notice, reveal, row
from .sources import Source
from .task import Task, explain
from .transfer import CopyButton, Download


def run_analysis(name: str, source: Source, arguments: dict[str, Any]) -> Result:
    function = getattr(import_module("nbsurr"), name)
    return function(**arguments) if "counts" in arguments else function(source.frame, **arguments)


class Outcome(ipywidgets.VBox):
    def __init__(self, source: Source, result: Result) -> None:
        self.source, self.explorer = source, explore(result)
        self.report = ipywidgets.Button(description="Download the report", button_style="primary", icon="download")
        self.save = ipywidgets.Button(description="Save the analysis")
        self.table = ipywidgets.Button(description="Download the table")
        self.copy, self.download = CopyButton(self._show_code), Download()
        self.task, self.notice, self._message = Task(self.report), Notice(), markup()
        self._buttons = row(self.report, self.save, self.table, self.copy, self.task)
        super().__init__([self._buttons, self.notice, self._message, self.explorer, self.download])
        self.report.on_click(lambda _: self.make_report())
        self.save.on_click(lambda _: self._save())
        self.table.on_click(lambda _: self._give_table())
        self.explorer.observe(lambda change: self._follow(change.new), "result")
        self.explorer.observe(lambda _: self.notice.show(), "error")
        reveal(self.table, False)
        self._follow(result)

    def _follow(self, result: Result) -> None:
        call = result.call()
        lines = [call] if "result = " in call else [f"df = {self.source.code}", f"result = {call}"]
        self.copy.text = "\n".join(["import nbsurr as ns", "", *lines, "ns.explore(result)"])
        self._message.value = ""

    def _show_code(self) -> None:
        advice = paragraph("The browser kept the clipboard closed. Click the code, and copy it.", "nbsurr-hint")
        self._message.value = f"{advice}<pre>{escape(self.copy.text)}</pre>"

    def _on_screen(self) -> Result | None:
        result = self.explorer.result
        self.notice.show(self.explorer.error and "The settings below give no result. Change them first.")
        return None if self.explorer.error else result

    def _file_name(self, result: Result, ending: str) -> str:
        return f"{Path(self.source.name).stem}_{result.analysis}{ending}"

    def _parameters(self, result: Result) -> dict[str, Any]:
        return {**result.arguments, **self.explorer.report_parameters()}

    def make_report(self) -> None:
        if result := self._on_screen():
            self.task.start(
                "Writing the report",
                lambda: self._report_bytes(result),
                lambda page: self.download.give(self._file_name(result, ".html"), page),
                lambda error: self.notice.show(explain(error)),
            )

    def _report_bytes(self, result: Result) -> bytes:
        source = self.source
        data = {} if "counts" in result.arguments else {"data": source.file or source.frame, **source.reading}
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "report.html"
            report(result.analysis, path, **data, **self._parameters(result))
            return path.read_bytes()

    def _save(self) -> None:
        if not (result := self._on_screen()):
            return
        source, counted = self.source, "counts" in result.arguments
        data = {} if counted else {"data": source.path or source.name, **source.reading}
        name = self._file_name(result, ".json")
        self.download.give(
            name, analysis_text(Job(result.analysis, parameters=self._parameters(result), **data)).encode()
        )
        needs = "" if counted else f" It holds no patient rows, and reads {source.path or f'{source.name} beside it'}."
        self._message.value = paragraph(f"To reopen {name}, upload it in step 1.{needs}", "nbsurr-hint")
        reveal(self.table, not counted and not source.file)

    def _give_table(self) -> None:
        self.download.give(self.source.name, self.source.frame.to_csv(index=False).encode("utf-8-sig"))

    def close(self) -> None:
        self.task.cancel()
        super().close()
