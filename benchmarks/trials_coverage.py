"""Coverage and false verdicts of `multi_trial` and `trial_level`, in simulations with known truth.

python -m benchmarks.trials_coverage [patients | published] [REPLICATES]
"""

import itertools
import math
import sys

import nbsurr as ns
from benchmarks.coverage_table import print_coverage

CORRELATIONS = (0.0, 0.7, 0.95, None)  # None: the effects are the same in every trial
WITHIN = 0.9  # the correlation within patients or trials, which a regression mistakes for surrogacy
ENDPOINTS = {name: ns.Continuous(name, better="higher") for name in ("surrogate", "true")}
RATIOS = {
    argument: ns.Ratio(f"{name}_hr", lower=f"{name}_lower", upper=f"{name}_upper", better="lower")
    for argument, name in (("surrogate", "pfs"), ("true", "os"))
}


def covers(interval, truth):
    return math.nan if truth is None else interval.lower <= truth <= interval.upper


def heterogeneity(correlation):
    return {"effect_sd": 0} if correlation is None else {"effect_correlation": correlation}


def from_patients(trials, patients, correlation, seed):
    """The last trial is held out: its surrogate data predict its true effect."""
    df = ns.simulate.many_trials(
        trials + 1, patients, individual_correlation=WITHIN, seed=seed, **heterogeneity(correlation)
    )
    truth, r2 = df.attrs.pop("truth"), correlation and correlation**2
    mixed = ns.multi_trial(df[:-patients], trial="trial", treatment="treatment", **ENDPOINTS)
    plain = mixed.update(method="two_stage")
    new = df[-patients:]
    control, treated = (new["surrogate"].to_numpy()[new["treatment"].to_numpy() == arm] for arm in (0, 1))
    effect, se, target = treated.mean() - control.mean(), 2 / math.sqrt(patients), truth["true"][-1]
    return {
        "correlation": covers(mixed.correlation, correlation),
        "R2 trial": covers(mixed.r2, r2),
        "R2 indiv": covers(mixed.individual["r2_indiv"], WITHIN**2),
        "prediction": covers(mixed.predict(effect, se), target),
        "from exact effect": covers(mixed.predict(truth["surrogate"][-1]), target),
        "with control mean": covers(mixed.predict(effect, se, control_mean=control.mean()), target),
        "valid": mixed.verdict == "valid",
        "two-stage R2": covers(plain.r2, r2),
        "two-stage valid": plain.correlation.lower >= 0.85,
    }


def from_published(trials, events, correlation, seed):
    df = ns.simulate.published_trials(
        trials + 1, events, within_correlation=WITHIN, seed=seed, **heterogeneity(correlation)
    )
    target, new = math.exp(df.attrs.pop("truth")["true"][-1]), df.iloc[-1]
    given = {"surrogate_ratio": new["pfs_hr"], "lower": new["pfs_lower"], "upper": new["pfs_upper"]}
    known, unknown = (ns.trial_level(df[:-1], correlation=within, **RATIOS) for within in (WITHIN, None))
    return {
        "correlation": covers(known.correlation, correlation),
        "prediction": covers(known.predict(**given), target),
        "valid": known.verdict == "valid",
        "unknown: correlation": covers(unknown.correlation, correlation),
        "unknown: prediction": covers(unknown.predict(**given), target),
        "unknown: valid": unknown.verdict == "valid",
        "regression R2": covers(known.regression.r2, correlation and correlation**2),
        "regression valid": known.regression.correlation.lower >= 0.85,
    }


STUDIES = {
    "patients": (from_patients, (5, 10, 20, 50), (10, 100, 500)),
    "published": (from_published, (5, 15, 40), ((30, 150), (150, 900))),
}


def main(study="patients", replicates=500):
    """A fit that fails stops the run."""
    replicate, trials, sizes = STUDIES[study]
    cells = (
        (setting, [replicate(*setting, seed=100_000 * cell + run) for run in range(int(replicates))])
        for cell, setting in enumerate(itertools.product(trials, sizes, CORRELATIONS))
    )
    print_coverage(["trials", "size", "true correlation"], cells)


if __name__ == "__main__":
    main(*sys.argv[1:])
