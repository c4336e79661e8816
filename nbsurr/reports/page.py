"""An executed notebook as one HTML page, through nbconvert."""

import datetime
import json
from functools import cache
from typing import Any

from latex2mathml.converter import convert
from markupsafe import Markup
from nbconvert.exporters.templateexporter import TemplateExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

from ..core.jsonform import to_json
from .forms import BLOCKS_MIME, PREVIEW, Form, compact
from .layout import LOADER, Layout, configured
from .request import Request

_PICTURES = ("image/png", "image/jpeg", "image/gif")


class _Prose(IPythonRenderer):
    """Markdown whose formulas need no script, and whose headings join the contents."""

    def __init__(self, layout: Layout, attachments: Any) -> None:
        super().__init__(escape=False, attachments=attachments)
        self._layout = layout

    def heading(self, text: str, level: int, **_: Any) -> str:
        return "" if level == 1 else str(self._layout.heading(text, level))  # the title is already on top

    def block_math(self, body: str) -> str:
        return f'<span class="formula" tabindex="0">{convert(body, display="block")}</span>'

    def inline_math(self, body: str) -> str:
        return convert(body)


def output_form(output: Any) -> Form | None:
    """The block that an output is, or that comes nearest to it."""
    if output.output_type == "stream":
        return {"kind": "printed", "text": output.text}
    data = output.data
    if output.metadata.get(PREVIEW) or "application/vnd.jupyter.widget-view+json" in data:
        return None
    if BLOCKS_MIME in data:
        return json.loads(data[BLOCKS_MIME])
    for kind, spec in data.items():
        if kind.startswith("application/vnd.vegalite."):
            drawn = {name: to_json(value) for name, value in spec.items() if name not in ("$schema", "usermeta")}
            description = drawn.get("description", "A chart")
            return {
                "kind": "figure",
                "caption": "",
                "description": description,
                "spec": drawn,
                "data": {},
                "signals": {},
            }
    for kind in ("text/html", "image/svg+xml"):
        if kind in data:
            return {"kind": "markup", "html": data[kind]}
    for kind in _PICTURES:
        if kind in data:
            return {"kind": "picture", "source": f"data:{kind};base64,{data[kind]}"}
    if prose := data.get("text/markdown") or data.get("text/latex"):
        return {"kind": "markdown", "text": prose}
    return {"kind": "printed", "text": data.get("text/plain", "")}


@cache
def exporter() -> TemplateExporter:
    # The stock HTML exporter parses its whole output again, which takes longer than the rest of a report.
    made = TemplateExporter(template_file="report.html.j2", extra_loaders=[LOADER], template_paths=[])
    made.default_preprocessors = []
    environment = configured(made.environment)
    for name in LOADER.list_templates():
        if name.endswith(".j2"):
            environment.get_template(name)
    return made


def render(notebook: Any, request: Request, provenance: Form, forms: list[Form], vega: str) -> str:
    """The page, with a mark in place of each still."""
    layout = Layout(vega)
    lead = next((form for form in forms if form["kind"] == "answer"), None)

    def prose(text: str, attachments: Any = None) -> Markup:
        return Markup(MarkdownWithMath(renderer=_Prose(layout, attachments)).render(text))

    def block_of(output: Any) -> Form | None:
        form = output_form(output)
        return None if form is None or form == lead else layout.place(form)

    # nbconvert copies its resources deeply, but leaves functions as they are.
    page = {
        "layout": lambda: layout,
        "prose": prose,
        "as_json": compact,
        "block_of": block_of,
        "title": request.job.title or request.template.title or request.template.name,
        "subtitle": request.job.subtitle,
        "author": request.job.author,
        "logo": request.logo,
        "date": datetime.date.today().isoformat(),
        "lead": lead and {"title": lead["title"], "findings": lead["findings"]},
        "provenance": provenance,
    }
    return exporter().from_notebook_node(notebook, {"page": page})[0]
