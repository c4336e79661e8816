"""The JSON forms in which blocks travel from a kernel to the page, as notebook outputs."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from typing import Any

# The forms are held as one string, which nbformat and nbconvert copy and validate at no cost.
BLOCKS_MIME = "application/vnd.nbsurr.blocks"
# Marks an output that stands in for a block in JupyterLab, and that the page leaves out.
PREVIEW = "nbsurr_preview"

Form = dict[str, Any]


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def still_mark(figure: Form) -> str:
    """What stands in a page for a figure's still picture, until that is painted."""
    return f"<!--{hashlib.sha256(compact(figure).encode()).hexdigest()}-->"


def pack_rows(rows: list[dict[str, Any]]) -> Form:
    """A chart's rows as columns, which take a third of the space."""
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}


def unpack_rows(columns: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def leaves(forms: list[Form]) -> Iterator[tuple[Form, dict[str, str], bool]]:
    """Each block other than a choice, with the options that show it, and whether it is shown at first."""
    for form in forms:
        if form["kind"] != "choice":
            yield form, {}, True
            continue
        for variant in form["variants"]:
            chosen = zip(form["controls"], variant["key"], strict=True)
            options = {control["label"]: control["options"][place] for control, place in chosen}
            for leaf, inner, shown in leaves(variant["blocks"]):
                yield leaf, options | inner, shown and variant["selected"]
