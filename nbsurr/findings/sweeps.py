"""Sentences that both causal analyses use."""

from collections.abc import Iterator

from ..causal.sweep import Sweep
from ..core.formats import percent


def question(result: Sweep) -> str:
    return f"Does a patient's own treatment effect on {result.surrogate} predict their effect on {result.true}?"


def caveats(result: Sweep) -> Iterator[str]:
    if result.restrictions:
        yield f"All of this holds only under the assumptions: {result.assumptions()}."
    if share := result.negative_share():
        yield (
            f"In {percent(share)} of the worlds, patients who would do well under control tend to do badly under "
            "treatment. Few clinicians believe that, and ruling it out can change the averages."
        )
    yield (
        "No patient is seen under both treatments, so many worlds agree equally with the trial. Averages describe a "
        "uniform sweep of those worlds. They are not estimates, and a larger trial would not make the worlds agree."
    )
