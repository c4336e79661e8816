"""Blocks in their places on a page: numbered, with their data pooled for the page's script."""

import hashlib
import re
from base64 import b64encode
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from ..core.spreadsheet import safe_csv
from .forms import Form, compact, still_mark
from .tables import column_layout

LOADER = PackageLoader(__package__, "static")


def configured(environment: Environment) -> Environment:
    environment.autoescape = environment.trim_blocks = environment.lstrip_blocks = True
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment


class Layout:
    def __init__(self, vega: str = "") -> None:
        static = files(__package__) / "static"
        self.style = Markup((static / "page.css").read_text(encoding="utf-8"))
        self.scripts = [Markup(text) for text in (vega, (static / "page.js").read_text(encoding="utf-8")) if text]
        self.headings: list[Form] = []
        self.pool: list[Any] = []
        """Specifications, rows and files. Variants that share one refer to the same place."""
        self._places: dict[str, int] = {}
        self._numbers = {"figure": 0, "table": 0}

    @property
    def policy(self) -> str:
        """The browser runs our scripts alone, and makes no request."""
        hashes = (b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in self.scripts)
        scripts = " ".join(f"'sha256-{digest}'" for digest in hashes)
        return (
            f"default-src 'none'; script-src {scripts}; style-src 'unsafe-inline'; img-src data: blob:; "
            "base-uri 'none'; form-action 'none'"
        )

    def heading(self, text: str, level: int) -> Markup:
        """`text` is markup."""
        words = Markup(text).striptags()
        anchor = f"{re.sub(r'[^a-z0-9]+', '-', words.lower()).strip('-')[:40]}-{len(self.headings) + 1}"
        self.headings.append({"level": level, "anchor": anchor, "text": words})
        return Markup('<h{0} id="{1}">{2}</h{0}>\n').format(level, anchor, Markup(text))

    def place(self, form: Form, shown: bool = True) -> Form:
        """`form` with what the page needs to show it. Only a figure that is `shown` at first gets a still."""
        kind = form["kind"]
        if kind == "choice":
            return {**form, "variants": self._variants(form["variants"], shown)}
        if kind == "download":
            return {**form, "file": self._pooled(form["text"])}
        if kind not in self._numbers:
            return form
        self._numbers[kind] += 1
        placed = {**form, "number": self._numbers[kind]}
        if kind == "table":
            columns = [column_layout(form, place) for place in range(len(form["columns"]))]
            return {**placed, "layout": columns, "file": self._pooled(safe_csv([form["columns"], *form["values"]]))}
        data = {name: self._pooled(columns) for name, columns in form["data"].items()}
        parts = {"spec": self._pooled(form["spec"]), "data": data, "signals": form["signals"]}
        return {**placed, "parts": self._pooled(parts), "still": Markup(still_mark(form) if shown else "")}

    def _variants(self, variants: list[Form], shown: bool) -> list[Form]:
        """Variants take each other's place, so they share their numbers."""
        start, ends, placed = self._numbers, [], []
        for variant in variants:
            self._numbers = dict(start)
            blocks = [self.place(block, shown and variant["selected"]) for block in variant["blocks"]]
            placed.append({**variant, "blocks": blocks})
            ends.append(self._numbers)
        self._numbers = {kind: max(end[kind] for end in ends) for kind in start}
        return placed

    def _pooled(self, value: Any) -> int:
        place = self._places.setdefault(compact(value), len(self.pool))
        if place == len(self.pool):
            self.pool.append(value)
        return place
