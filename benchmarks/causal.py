"""The causal analyses beside the R package Surrogate and the C++ sampler hopsy."""

import os
import tempfile
import time
import warnings

import numpy as np

import nbsurr as ns
from nbsurr.causal.cells import CELL_NAMES
from nbsurr.causal.distribution import effective_size

from .timing import in_new_process, print_table, run_r, seconds

DRAWS = 10_000
COUNTS = ns.examples.schizophrenia()
PLAUSIBLE = {"T0,T1": (0.5, 1), "S0,S1": (0.5, 1), "S0,T1": (0.4, 1), "S1,T0": (0.4, 1)}
FIRST_ANALYSIS = "import nbsurr as ns; ns.causal_binary(ns.examples.schizophrenia()).summary()"


def cpu(work):
    return seconds(work, 9, time.process_time)


def r_rate(call, kept):
    """Valid draws per CPU second."""
    code = f"cpu <- system.time(capture.output(fit <- {call}))[[1]]\ncat('\\n', {kept} / cpu, '\\n')"
    printed = run_r(code, "Surrogate")
    return printed[0] if printed else np.nan


def r_binary_rate():
    (_, c01, c10, c11), (_, t01, t10, t11) = (arm.ravel() / arm.sum() for arm in COUNTS.tables)
    margins = f"pi1_1_={c11}, pi0_1_={c10}, pi1_0_={c01}, pi_1_1={t11}, pi_1_0={t01}, pi_0_1={t10}"
    return r_rate(f"ICA.BinBin.Grid.Sample({margins}, Seed=1, Monotonicity='No', M=30000)", "nrow(fit$Pi.Vectors)")


def hopsy_rate():
    """Effective draws per CPU second, rounding included, at the best of several thinnings."""
    try:
        with warnings.catch_warnings(action="ignore"):
            import hopsy
    except ImportError:
        return np.nan
    control, treated = (arm.ravel() / arm.sum() for arm in COUNTS.tables)
    # Nine free cells, and the seven that the margins then fix.
    rows, columns = np.kron(np.eye(3), np.ones(3)), np.kron(np.ones(3), np.eye(3))
    walls = np.vstack([-np.eye(9), rows, columns, -np.ones((1, 9))])
    limits = np.concatenate([np.zeros(9), control[:3], treated[:3], [control[3] - treated[:3].sum()]])

    def sample(thinning):
        problem = hopsy.round(hopsy.Problem(walls, limits))
        start = hopsy.compute_chebyshev_center(problem)
        chain = hopsy.MarkovChain(problem, hopsy.UniformCoordinateHitAndRunProposal, starting_point=start)
        return hopsy.sample(chain, hopsy.RandomNumberGenerator(1), DRAWS, thinning=thinning)[1][0]

    return max(
        min(map(effective_size, sample(thinning).T)) / seconds(lambda n=thinning: sample(n), 3, time.process_time)
        for thinning in (9, 27, 54, 108)
    )


def main():
    result = ns.causal_binary(COUNTS)
    free = cpu(lambda: ns.causal_binary(COUNTS))
    effective = min(effective_size(result.values[name]) for name in CELL_NAMES)
    columns = {"treatment": "treatment", "surrogate": "marker", "true": "outcome"}
    df = ns.examples.continuous_outcomes()
    normal = cpu(lambda: ns.causal_continuous(df, **columns))
    control, treated = ns.causal_continuous(df, **columns).observed()["correlation"]
    rates = [
        ("binary, valid draws", DRAWS / free, "Surrogate", r_binary_rate()),
        ("binary, effective draws", effective / free, "hopsy", hopsy_rate()),
        (
            "continuous, valid draws",
            DRAWS / normal,
            "Surrogate",
            r_rate(f"ICA.Sample.ContCont(T0S0={control}, T1S1={treated}, M=10000)", "length(fit$ICA)"),
        ),
    ]
    print_table(
        ["per CPU second", "nbsurr", "peer", "peer's rate", "ratio"],
        [(job, f"{ours:,.0f}", peer, f"{theirs:,.0f}", f"{ours / theirs:,.1f}") for job, ours, peer, theirs in rates],
    )
    with tempfile.TemporaryDirectory() as cache:
        uncompiled = in_new_process(FIRST_ANALYSIS, {**os.environ, "NUMBA_CACHE_DIR": cache})[0]
    print_table(
        ["job", "seconds"],
        [
            ("10,000 draws", free),
            ("with tight restrictions", cpu(lambda: ns.causal_binary(COUNTS, restrictions=PLAUSIBLE))),
            ("with sampling variability", cpu(lambda: ns.causal_binary(COUNTS, uncertainty="dirichlet"))),
            ("new process: import nbsurr", in_new_process("import nbsurr")[0]),
            ("new process: first analysis", in_new_process(FIRST_ANALYSIS)[0]),
            ("the same before compiling", uncompiled),
        ],
    )


if __name__ == "__main__":
    main()
