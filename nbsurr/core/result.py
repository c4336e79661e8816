"""What every analysis returns, and the one printer that shows it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape
from typing import Any, ClassVar

import pandas as pd

from .formats import count, rounded, table_html
from .jsonform import to_json

_ROWS_SHOWN = 40


@dataclass(frozen=True)
class RowCount:
    """How many rows were analysed, and how many were left out for each reason."""

    used: int
    left_out: Mapping[str, int] = field(default_factory=dict)
    noun: str = "patient"

    @property
    def total(self) -> int:
        return self.used + sum(self.left_out.values())

    def without(self, size: int, reason: str) -> "RowCount":
        """The count after `size` more rows are left out."""
        if not size:
            return self
        reasons = {**self.left_out, reason: self.left_out.get(reason, 0) + int(size)}
        return RowCount(self.used - int(size), reasons, self.noun)

    def notes(self) -> tuple[str, ...]:
        return tuple(f"{count(size, self.noun)} left out: {reason}." for reason, size in self.left_out.items())

    def __str__(self) -> str:
        return (f"{self.used:,} of " if self.left_out else "") + f"{count(self.total, self.noun)} analysed"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result(ABC):
    """A frozen result. Subclasses are dataclasses with the same decorator arguments."""

    analysis: ClassVar[str]
    """The name shared by its function, its template, and its modules in `findings` and `widgets`."""
    title: ClassVar[str]

    arguments: Mapping[str, Any]
    """Keyword arguments in JSON form. With the data, they remake this result and its report."""
    rows: RowCount
    coding: tuple[str, ...] = ()
    """How the arms and endpoints were read. These lines come first wherever the result is shown."""
    notes: tuple[str, ...] = ()
    """What was dropped, recoded or cannot be identified."""

    @abstractmethod
    def summary(self) -> pd.DataFrame:
        """The main figures, one row per quantity."""

    def details(self) -> Mapping[str, Any]:
        """Further figures for a results file. They hold no patient row and no label of a small unit."""
        return {}

    def shareable_notes(self) -> tuple[str, ...]:
        """The notes as reports show them; a result whose notes name small units overrides this."""
        return self.notes

    def to_json(self) -> dict[str, Any]:
        """Everything that may be shared, as strict JSON."""
        shared = {"analysis": self.analysis, "arguments": self.arguments, "rows": self.rows}
        text = {"coding": self.coding, "notes": self.shareable_notes()}
        return to_json({**shared, **text, "summary": self.summary(), **self.details()})

    def call(self) -> str:
        """Python that reproduces this result from the table `df`."""
        options = [f"{name}={value!r}" for name, value in self.arguments.items() if value not in (None, [], {})]
        return format_call(f"ns.{self.analysis}", ["df", *options])

    def heading(self) -> tuple[str, ...]:
        """The lines between the title and the table."""
        return (*self.coding, f"{self.rows}.")

    def _shown(self) -> tuple[pd.DataFrame, tuple[str, ...]]:
        table = self.summary()
        more = len(table) - _ROWS_SHOWN
        return table.head(_ROWS_SHOWN), (f"summary() has {count(more, 'more row')}.",) * (more > 0) + self.notes

    def __repr__(self) -> str:
        table, notes = self._shown()
        body = rounded(table).to_string(index_names=False)
        return "\n".join([self.title, *self.heading(), "", body, "", *(f"- {note}" for note in notes)]).rstrip()

    def _repr_html_(self) -> str:
        table, notes = self._shown()
        lines = "<br>".join(map(escape, self.heading()))
        items = "".join(f"<li>{escape(note)}</li>" for note in notes)
        return (
            f'<div class="mathjax_ignore"><p><strong>{escape(self.title)}</strong><br>{lines}</p>'
            f"{table_html(table)}<ul>{items}</ul></div>"
        )


def format_call(function: str, arguments: list[str]) -> str:
    """A call on one line if it fits, otherwise with one argument per line."""
    line = f"{function}({', '.join(arguments)})"
    return line if len(line) <= 88 else f"{function}(\n" + "".join(f"    {item},\n" for item in arguments) + ")"
