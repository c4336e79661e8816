"""A result as plain sentences. Each analysis has a module of its name with a `describe` function."""

from importlib import import_module

from ..core.result import Result
from .findings import Findings

__all__ = ["Findings", "describe"]


def describe(result: Result) -> Findings:
    """The question that `result` answers, and its answer, for a reader who never sees code."""
    return import_module(f"{__name__}.{result.analysis}").describe(result)
