"""A still copy beside a live widget, which keeps a reopened notebook readable."""

from html import escape
from typing import Any

from IPython.display import DisplayHandle

from ..charts.drawing import Drawing, notebook_output
from ..core.result import Result
from ..findings import describe


class StillCopy:
    """Two ordinary outputs, text and chart. The style sheet hides them while the widget lives."""

    def __init__(self, result: Result, call: str, drawing: Drawing | None) -> None:
        outputs = _outputs(result, call, drawing)
        self._handles = [DisplayHandle() for _ in outputs]
        for handle, output in zip(self._handles, outputs, strict=True):
            handle.display(output, raw=True)

    def update(self, result: Result, call: str, drawing: Drawing | None) -> None:
        for handle, output in zip(self._handles, _outputs(result, call, drawing), strict=False):
            handle.update(output, raw=True)


def _outputs(result: Result, call: str, drawing: Drawing | None) -> list[dict[str, Any]]:
    findings = describe(result)
    html = (
        f'<div class="nbsurr-still {"nbsurr-still-with-chart" if drawing else ""}">'
        "<p><em>A still copy. Run the cell to bring the controls back.</em></p>"
        f"{findings._repr_html_()}<details><summary>All figures and notes</summary>{result._repr_html_()}</details>"
        f"<pre>{escape(call)}</pre></div>"
    )
    text = {"text/html": html, "text/plain": str(findings)}
    return [text, notebook_output(drawing.whole_spec())] if drawing else [text]
