"""What the individual causal association of normal endpoints says, in plain words."""

from ..causal.continuous import CausalContinuous
from ..core.formats import number, percent
from .findings import Findings
from .sweeps import caveats, question

_STRONG = 0.8


def describe(result: CausalContinuous) -> Findings:
    ica = result.describe("ica")
    strong = result.share_beyond(_STRONG)
    if strong >= 0.95:
        reading = "The two effects go closely together in nearly all of them"
    elif strong <= 0.05:
        reading = "The two effects go closely together in hardly any of them"
    else:
        reading = "So the answer depends on associations that the trial cannot observe"
    answer = (
        f"The correlation of a patient's own two effects lies from {ica['q025']:.2f} to {ica['q975']:.2f} in 95% of "
        f"the worlds that fit the data, and averages {ica['mean']:.2f}. {reading}."
    )
    sign = result.moments.expected_sign
    control, treated = result.observed()["correlation"]
    details = (
        f"That correlation is the individual causal association; a perfect surrogate would have {sign}. It is "
        f"{'above' if sign > 0 else 'below'} {sign * _STRONG} in {percent(strong)} of the worlds, and has the opposite "
        f"sign in {percent(1 - result.share_beyond(0))}. Single worlds reach {ica['min']:.2f} and {ica['max']:.2f}.",
        f"Patients' own effects on {result.true} have a standard deviation of "
        f"{number(result.describe('sd_delta_t')['mean'], 2)} on average. Knowing the effect on {result.surrogate} "
        f"leaves {number(result.describe('prediction_sd')['mean'], 2)}.",
        f"The endpoints themselves correlate at {control:.2f} under control and {treated:.2f} under treatment. These "
        f"figures from {result.rows.used:,} patients are taken as exact, and the endpoints as normal.",
    )
    figures = {
        "Average causal association": f"{ica['mean']:.2f}",
        "In 95% of the worlds": f"{ica['q025']:.2f} to {ica['q975']:.2f}",
    }
    return Findings(question(result), answer, (*details, *caveats(result)), figures)
