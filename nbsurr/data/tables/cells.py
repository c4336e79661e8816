"""Columns of text as numbers or as clean labels.

A column that is neither stays text, with its odd cells as they were written. It blocks only an analysis that uses it.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...core.errors import InputError

MISSING = ("", ".", "NA", "na", "Na", "N/A", "n/a", "NaN", "nan", "NAN", "NULL", "null", "<NA>")
Texts = pa.Array | pa.ChunkedArray

_SPACES = "[ \u00a0\u202f\u2009'’]"
_PATTERNS = {
    mark: (
        rf"^[+-]?((\d+|[1-9]\d{{0,2}}([{other}]\d{{3}})+|[1-9]\d{{0,2}}({_SPACES}\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)"
        r"([eE][+-]?\d+)?$"
    )
    for mark, other in (".,", ",.")
}
_ZERO_PADDED = r"^0\d+$"
_PLACE_NAME = re.compile(r"region|countr|continent|geo", re.IGNORECASE)
_UNIT_NAME = re.compile(r"site|cent(er|re)|trial|study", re.IGNORECASE)
_EXACT_INTEGERS = 2**53


def clean_text(text: str) -> str:
    """Without stray spaces and padding, and with each accent stored one way."""
    return unicodedata.normalize("NFC", text.replace("\0", "")).strip()


def is_number(text: str) -> bool:
    return any(re.match(pattern, text.replace("−", "-")) for pattern in _PATTERNS.values())


def labels(name: str, cells: Texts) -> Texts:
    """Cleaned text, null where it is missing."""
    coded = pc.dictionary_encode(cells)
    coded = coded.combine_chunks() if isinstance(coded, pa.ChunkedArray) else coded
    values = pc.ascii_trim(coded.dictionary, " \t\r\n\0")
    if not pc.all(pc.string_is_ascii(values), min_count=0).as_py():
        values = pa.array([clean_text(value) for value in values.to_pylist()], values.type)
    return pc.if_else(pc.is_in(values, pa.array(missing_marks(name))), None, values).take(coded.indices)


def missing_marks(name: str) -> list[str]:
    """In a column of regions or countries, NA is North America or Namibia."""
    return [mark for mark in MISSING if mark != "NA" or not _PLACE_NAME.search(name)]


def compact(values: np.ndarray) -> np.ndarray:
    """Floats as integers if all are whole, so that every format gives a column the same type."""
    exact = values.size and np.abs(values).max() < _EXACT_INTEGERS
    return values.astype(np.int64) if exact and (values == np.rint(values)).all() else values


def as_series(cells: Texts) -> pd.Series:
    return pd.Series(pd.array(cells, dtype=pd.StringDtype("pyarrow", np.nan)))


@dataclass(eq=False)
class _Column:
    """A column of text, and which of its distinct values are numbers under each decimal mark."""

    name: str
    cells: Texts
    floats: np.ndarray | None = None
    """Set where every cell is a plain number with a decimal point."""

    def __post_init__(self) -> None:
        self.floats = _plain_floats(self.cells)
        if self.floats is None:
            self.cells = labels(self.name, self.cells)
            self.floats = _plain_floats(self.cells)
        # A plain column is settled by its first values, unless all of those could be thousands.
        self._survey(self.cells if self.floats is None else self.cells[:200])
        if self.floats is not None and not self.mark and not _is_whole(self.floats):
            self._survey(self.cells)

    def _survey(self, cells: Texts) -> None:
        self.values = pc.unique(cells).drop_null()
        self.signed = pc.replace_substring(self.values, "−", "-")
        self.fits = {mark: _matches(self.signed, pattern) for mark, pattern in _PATTERNS.items()}
        point, comma = self.fits["."], self.fits[","]
        self.numeric = self.floats is not None or 2 * (point | comma).sum() >= len(self.values) > 0
        votes = {".": (point & ~comma).sum(), ",": (comma & ~point).sum()}
        self.mark = max(votes, key=votes.__getitem__) if self.numeric and any(votes.values()) else None
        self.doubtful = self.values.filter(point & comma & _matches(self.values, "[.,]")) if self.numeric else []

    def shows_its_mark(self) -> bool:
        """Whether the mark itself is in a value; an identifier such as 101.002.003 says nothing of decimals."""
        return self.mark is not None and bool((self.fits[self.mark] & _matches(self.values, f"[{self.mark}]")).any())

    def read(self, mark: str | None) -> pd.Series:
        """With no `mark`, values such as 1,234 stay text."""
        if not self.numeric:
            return as_series(self.cells) if len(self.values) else pd.Series(np.full(len(self.cells), np.nan))
        cells, floats = self.cells, self.floats
        if floats is None or (mark == "," and len(self.doubtful)):
            readable = self.fits[mark] if mark else self.fits["."] & ~_matches(self.values, ",")
            plain = pc.replace_substring_regex(self.signed, f"{_SPACES}|[{'.' if mark == ',' else ','}]", "")
            plain = pc.if_else(readable, pc.replace_substring(plain, ",", "."), self.values)
            cells = plain.take(pc.index_in(cells, self.values))
            floats = _plain_floats(cells)
        if floats is None or _are_identifiers(self.name, cells, floats):
            return as_series(cells)
        return pd.Series(compact(floats))


def typed_columns(
    names: Sequence[str], columns: Sequence[Texts], decimal: str | None, separator: str | None = None
) -> list[pd.Series]:
    """Each column as numbers if all its cells are, and otherwise as text.

    Whether 1,234 and 1.234 are thousands is settled by the column's other values, or else by `decimal`, or else
    by the other columns.
    """
    surveyed = [_Column(name, cells) for name, cells in zip(names, columns, strict=True)]
    shown = {column.mark for column in surveyed if column.shows_its_mark()}
    usual = next(iter(shown)) if len(shown) == 1 else None
    typed = []
    for column in surveyed:
        mark = column.mark or decimal or usual
        dotted = [] if decimal or column.mark else [text for text in map(str, column.doubtful) if "." in text]
        if dotted and (("," in shown or separator == ";") if mark is None else mark == separator):
            # As text, 1.234 would pass for a number later, so this cannot wait until the column is used.
            row = pc.index(column.cells, dotted[0]).as_py() + 1
            raise InputError(
                f"Column {column.name!r} has {dotted[0]!r} in data row {row:,}, and nothing in the file says whether "
                "the point marks decimals or thousands. Give the decimal mark, as decimal='.' or decimal=','.",
                "decimal",
            )
        typed.append(column.read(mark))
    return typed


def _matches(values: Texts, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(values, pattern).to_numpy(zero_copy_only=False)


def _plain_floats(cells: Texts) -> np.ndarray | None:
    try:
        # Arrow goes on past a bad cell, so a column of labels is turned away on its first few.
        pc.cast(cells[:50], pa.float64())
        return pc.cast(cells, pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def _is_whole(floats: np.ndarray) -> bool:
    return bool(((floats == np.rint(floats)) | np.isnan(floats)).all())


def _are_identifiers(name: str, cells: Texts, floats: np.ndarray) -> bool:
    """Whether reading the cells as numbers could merge two labels: 007 and 7, or sites 1.1 and 1.10."""
    if not _is_whole(floats):
        return bool(_UNIT_NAME.search(name)) and pc.count_distinct(cells).as_py() > pd.Series(floats).nunique()
    if pc.max(pc.binary_length(cells)).as_py() in (None, 1):
        return False
    if (np.abs(floats) >= _EXACT_INTEGERS).any():
        return True
    return bool(_matches(pc.unique(cells.filter(pc.starts_with(cells, "0"))), _ZERO_PADDED).any())
