"""Tables for spreadsheets, in which a user's text stays text."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

NUMBER = re.compile(r"[-+]?(\d[\d,]*\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?inf\b", re.IGNORECASE)


def safe_csv(rows: Iterable[Iterable[Any]]) -> str:
    """CSV in which a spreadsheet takes no text for a formula. The byte order mark tells Excel that it is UTF-8."""
    out = io.StringIO()
    csv.writer(out).writerows([_defused(value) for value in row] for row in rows)
    return "\ufeff" + out.getvalue()


def _defused(value: Any) -> Any:
    formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if formula and not NUMBER.fullmatch(value) else value
