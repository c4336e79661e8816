"""What the surrogate predictive function says, in plain words."""

import math
from collections.abc import Iterator

from ..causal.binary_region import MONOTONICITY
from ..causal.binary_result import CausalBinary
from ..core.formats import number, percent
from .findings import Findings
from .sweeps import caveats, question

# Means further apart than this lead to different readings.
_MATERIAL_SPREAD = 0.1
_VERBS = {-1: "worsens", 0: "does not change", 1: "improves"}


def describe(result: CausalBinary) -> Findings:
    scenarios = {name: one for name, one in result.scenarios().items() if isinstance(one, CausalBinary)}
    helped = result.describe("r(1,1)")
    figures = {
        "True benefit, given surrogate benefit: bounds": _span([helped["lower_bound"], helped["upper_bound"]]),
        "Its average": percent(helped["mean"]),
        "Average causal association": number(result.describe("ica")["mean"], 2),
    }
    details = (*_details(result, scenarios), *caveats(result))
    return Findings(question(result), _answer(result, scenarios), details, figures)


def _answer(result: CausalBinary, scenarios: dict[str, CausalBinary]) -> str:
    helped = result.describe("r(1,1)")
    if math.isnan(helped["mean"]):
        return (
            f"The trial cannot say: under these assumptions treatment improves {result.surrogate} in no patient, so "
            "there is no benefit to predict from."
        )
    means = _means(scenarios, "r(1,1)")
    who = f"Where treatment improves {result.surrogate}, the share of patients in whom it also improves {result.true}"
    if math.isnan(helped["lower_bound"]):
        lead = f"{who} has no sharp bounds, because the observed table contradicts the assumptions."
    else:
        assumed = "" if result.monotonicity == "none" else f" with {MONOTONICITY[result.monotonicity]}"
        lead = f"{who} is {_bounds(helped)}{assumed}."
    if len(means) == 1:
        return f"{lead} Its average over the worlds that fit the data is {percent(means[0])}."
    if max(means) - min(means) > _MATERIAL_SPREAD:
        return (
            f"{lead} Its average runs {_span(means)} across the scenarios of who can be harmed, so the answer depends "
            "on an assumption that the trial cannot settle."
        )
    return f"{lead} Its average is much the same in every scenario of who can be harmed: {_span(means)}."


def _details(result: CausalBinary, scenarios: dict[str, CausalBinary]) -> Iterator[str]:
    for true, surrogate, name in ((-1, 1, "False hope"), (1, -1, "Missed benefit"), (0, 0, "No effect")):
        measure = f"r({true},{surrogate})"
        row = result.describe(measure)
        if not math.isnan(row["mean"] + row["lower_bound"]):
            yield (
                f"{name}: where treatment {_VERBS[surrogate]} {result.surrogate}, the share in whom it {_VERBS[true]} "
                f"{result.true} is {_bounds(row)}; on average {percent(row['mean'])}."
            )
    ica = result.describe("ica")["mean"]
    if not math.isnan(ica):
        means = _means(scenarios, "ica")
        across = f", and {min(means):.2f} to {max(means):.2f} across the scenarios" if len(means) > 1 else ""
        yield (
            "The individual causal association runs from 0 (the surrogate tells nothing) to 1 (one effect gives the "
            f"other). It averages {ica:.2f} with {MONOTONICITY[result.monotonicity]}{across}."
        )
    if refused := [words for name, words in MONOTONICITY.items() if name not in scenarios]:
        cause = "The data and the restrictions" if result.restrictions else "The data"
        yield f"{cause} rule out {' and '.join(refused)}. Monotonicity means that treatment harms no patient."
    if result.uncertainty == "none":
        yield f"These figures take the table of {result.rows.used:,} patients as exact, with no sampling variability."
    else:
        yield "The averages allow for sampling variability. The bounds refer to the observed table."


def _means(scenarios: dict[str, CausalBinary], measure: str) -> list[float]:
    return [mean for one in scenarios.values() if not math.isnan(mean := one.describe(measure)["mean"])]


def _span(shares: list[float]) -> str:
    low, high = percent(round(min(shares), 9)), percent(round(max(shares), 9))
    return low if low == high else f"from {low} to {high}"


def _bounds(row: dict[str, float]) -> str:
    span = _span([row["lower_bound"], row["upper_bound"]])
    return f"anywhere {span}" if span.startswith("from") else span
