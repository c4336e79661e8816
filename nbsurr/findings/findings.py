"""The shape of every conclusion."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape


@dataclass(frozen=True)
class Findings:
    """Plain text, never markup."""

    question: str
    answer: str
    """One or two sentences that can stand alone."""
    details: tuple[str, ...] = ()
    figures: Mapping[str, str] = field(default_factory=dict)
    """A few named figures, by which several results can be compared."""

    def __str__(self) -> str:
        return "\n".join([self.question, self.answer, *(f"- {detail}" for detail in self.details)])

    def _repr_html_(self) -> str:
        details = "".join(f"<li>{escape(detail)}</li>" for detail in self.details)
        return (
            f'<div class="nbsurr-findings mathjax_ignore"><p class="nbsurr-question">{escape(self.question)}</p>'
            f'<p class="nbsurr-answer"><strong>{escape(self.answer)}</strong></p><ul>{details}</ul></div>'
        )
