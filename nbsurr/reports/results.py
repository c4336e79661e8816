"""The results file: every number of a report, as strict JSON."""

from os import PathLike
from pathlib import Path

from ..core.jsonform import to_json
from .forms import Form, compact, leaves
from .jobs import parse_format, read_input

RESULTS_FORMAT = {"format": "nbsurr-results", "format_version": 1}


def results_text(provenance: Form, forms: list[Form]) -> str:
    found: dict[str, list[Form]] = {"findings": [], "results": [], "tables": [], "figures": []}
    for form, options, _ in leaves(forms):
        about = {"caption": form.get("caption"), "choices": options}
        if "findings" in form:
            found["findings"].append({"title": form["title"], **form["findings"]})
        if "result" in form:
            found["results"].append(form["result"])
        if form["kind"] == "table":
            found["tables"].append({**about, "columns": form["columns"], "values": form["values"]})
        if form["kind"] == "figure":
            found["figures"].append({**about, "description": form["description"], "data": form["data"]})
    return compact({**RESULTS_FORMAT, **to_json(provenance), **found}) + "\n"


def load_results(path: str | PathLike[str]) -> Form:
    """The contents of a results file, after a check of its format."""
    path = Path(path)
    return parse_format(read_input(path), path.name, RESULTS_FORMAT, "a results file")
