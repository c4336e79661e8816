"""The page that lists a batch's reports and compares their answers."""

import datetime
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

import pandas as pd
from jinja2 import Environment

from .batch_file import Entry, Plan
from .forms import Form
from .layout import LOADER, Layout, configured
from .tables import MAX_ROWS, table_form

_QUOTED = re.compile(r"""(?<!\w)(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")""")


@dataclass(frozen=True, eq=False)
class Line:
    entry: Entry
    page: Path
    status: str
    findings: Form = field(default_factory=dict)
    error: str | None = None


def index_page(plan: Plan, lines: list[Line]) -> str:
    layout = Layout()
    groups: dict[str, list[Line]] = {}
    for line in lines:
        if not line.error:
            groups.setdefault(line.findings.get("title", "Reports"), []).append(line)
    tables = [
        layout.place(_comparison(title, group[start : start + MAX_ROWS]))
        for title, group in groups.items()
        for start in range(0, len(group), MAX_ROWS)
    ]
    failures = [(line.entry.name, _shareable(line)) for line in lines if line.error]
    page = {"title": plan.title, "date": datetime.date.today().isoformat()}
    template = configured(Environment(loader=LOADER)).get_template("index.html.j2")
    return template.render(
        page=page, layout=layout, tables=tables, failures=failures, notes=plan.notes, jobs=len(lines)
    )


def _comparison(title: str, lines: list[Line]) -> Form:
    rows = [{**line.findings.get("figures", {}), "Answer": line.findings.get("answer", "")} for line in lines]
    frame = pd.DataFrame(rows, index=pd.Index([line.entry.name for line in lines], name="Report"))
    links = [quote(line.page.name) for line in lines]
    return {"kind": "table", "caption": title, **table_form(frame.fillna(""), 3), "links": links}


def _shareable(line: Line) -> str:
    """The error without paths, and without what it quotes from the data, which may be a patient's."""
    job, text = line.entry.job, str(line.error)
    if "failed in code cell" in text:
        return ": ".join(text.split(": ")[:2]) + "."
    for path in job.inputs():
        text = text.replace(str(path), path.name)
    own = repr([[path.name for path in job.inputs()], job.parameters, job.where, job.sheet, job.template])
    text = _QUOTED.sub(lambda found: found[0] if found[0] in own else "'…'", text)
    return re.sub(r"has (the value )?-?[\d.]\S*(?= in data row|, which)", "has a value", text)
