"""What a stability ranking says."""

import math
from collections.abc import Iterable

from ..core.formats import count, number, percent
from ..discovery.ranking_result import Ranking
from .findings import Findings

CAVEAT = (
    "This is a list of candidates for further study. It assumes no hidden confounders and roughly Gaussian markers, "
    "and the data cannot confirm the first."
)
NO_CAUSE = "These data cannot single out a cause"
_MOST_NAMED = 5


def listed(names: Iterable[str]) -> str:
    names = list(names)
    if len(names) > _MOST_NAMED:
        names = [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def describe(result: Ranking) -> Findings:
    question = f"Which biomarkers may be causes of the outcome ({result.cohort.meaning})?"
    if result.too_dense:
        answer = (
            f"{NO_CAUSE}: the biomarkers are so tightly linked that the search reached its limit of work, at depth "
            f"{result.runs.depth.min()}, before it could tell their effects apart."
        )
        advice = "An unmeasured shared cause, such as a batch, does this. Add it as a covariate, or use fewer markers."
        return Findings(question, answer, (advice, "The order of the table is little more than that of correlation."))
    leader, frequency = result.table.index[0], result.table["frequency"].iloc[0]
    figures = {
        "Selected": f"{len(result.selected):,} of {len(result.table):,}",
        "Leader, and its frequency": f"{leader} ({percent(frequency)})" if frequency else "none",
    }
    return Findings(question, _answer(result), (*_leaders(result), *_error_control(result), CAVEAT), figures)


def _answer(result: Ranking) -> str:
    table, chosen = result.table, result.selected
    if chosen:
        verb = "stands out as a possible cause" if len(chosen) == 1 else "stand out as possible causes"
        return f"{listed(chosen)} {verb}, among {count(len(table), 'biomarker')}."
    leaders = table.index[table["frequency"] > 0][:3]
    if not len(leaders):
        return f"{NO_CAUSE}: no biomarker had an effect along a path to the outcome. That does not show that none has."
    lead = f"{listed(leaders)} rank{'s' * (len(leaders) == 1)} highest"
    if math.isnan(result.selection.threshold):
        return f"{lead}, but with these settings the error rate cannot be controlled, so none is selected."
    return f"{NO_CAUSE} with confidence, which does not show that there is none. {lead}, but not steadily enough."


def _leaders(result: Ranking) -> list[str]:
    table, lines = result.ranked, []
    for name, row in table[table["frequency"] > 0].head(min(max(len(result.selected), 1), 3)).iterrows():
        odds = [number(math.exp(min(row[key], 700)), 2) for key in ("median_effect", "effect_q10", "effect_q90")]
        lines.append(
            f"{name} is among the top {result.selection.top} in {percent(row['frequency'])} of "
            f"{count(result.arguments['subsamples'], 'subsample')}. One standard deviation more multiplies the odds "
            f"of the outcome by about {odds[0]} (from {odds[1]} to {odds[2]} in the middle 80% of the estimates)."
        )
    return lines


def _error_control(result: Ranking) -> list[str]:
    if math.isnan(result.selection.threshold):
        return []
    return [
        f"Selection needs a frequency of {percent(result.selection.threshold)}. That keeps the chance of selecting any "
        f"one non-cause (the PCER) below {100 * result.arguments['pcer']:g}%, or "
        f"{result.expected_false_selections:.2g} false selections on average."
    ]
