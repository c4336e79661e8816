import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp

import nbsurr as ns

COLUMNS = {"treatment": "treatment", "surrogate": "marker", "true": "outcome"}
PAIRS = ["T0,T1", "S0,S1", "S0,T1", "S1,T0"]
NAMES = [f"correlation({pair})" for pair in PAIRS]


@pytest.fixture(scope="module")
def df():
    frame = ns.examples.continuous_outcomes()
    return frame.assign(outcome=frame["outcome"] * (3 + 2 * frame["treatment"]))


def matrices(worlds, observed):
    """Correlation matrices in the order T0, T1, S0, S1."""
    full = np.tile(np.eye(4), (len(worlds), 1, 1))
    for (row, column), values in zip(
        ((0, 1), (2, 3), (2, 1), (3, 0), (2, 0), (3, 1)), (*worlds.T, *observed), strict=True
    ):
        full[:, row, column] = full[:, column, row] = values
    return full


@pytest.mark.parametrize("restrictions", [{}, {"T0,T1": (0.3, 0.9), "S1,T0": (0, 0.5)}, {"S0,S1": (0.6, 0.6)}])
def test_matches_rejection_sampling(df, restrictions):
    arms = [arm for _, arm in df.groupby("treatment")]
    limits = np.array([restrictions.get(pair, (-1, 1)) for pair in PAIRS])
    worlds = np.random.default_rng(0).uniform(*limits.T, (150_000, 4))
    full = matrices(worlds, [arm["marker"].corr(arm["outcome"]) for arm in arms])
    kept = np.linalg.eigvalsh(full)[:, 0] > 0
    spreads = np.array([arm[column].std() for column in ("outcome", "marker") for arm in arms])
    contrasts = np.array([[-1, 1, 0, 0], [0, 0, -1, 1]]) * spreads
    effects = contrasts @ full[kept] @ contrasts.T
    exact = effects[:, 0, 1] / np.sqrt(effects[:, 0, 0] * effects[:, 1, 1])

    result = ns.causal_continuous(df, **COLUMNS, restrictions=restrictions)
    assert result.describe("ica")["mean"] == pytest.approx(exact.mean(), abs=0.01)
    assert result.describe("sd_delta_t")["mean"] == pytest.approx(np.sqrt(effects[:, 0, 0]).mean(), rel=0.01)
    for name, values in (("ica", exact), *zip(NAMES, worlds[kept].T, strict=True)):
        assert ks_2samp(result.draws[name], values).statistic < 0.03, name


@pytest.mark.parametrize("seed", range(12))
def test_slivers_mix_and_their_bounds_match_the_cycle_inequalities(seed):
    rng = np.random.default_rng(seed)
    rho = rng.choice([-0.99, -0.5, 0.2, 0.9, 0.999], 2)
    covariance = np.eye(4)
    covariance[[0, 2, 1, 3], [2, 0, 3, 1]] = np.repeat(rho, 2)
    frame = ns.simulate.potential_outcomes(covariance=covariance, seed=seed)
    free = ns.causal_continuous(frame, **COLUMNS, draws=2000)
    edge = free.describe(NAMES[0])["upper_bound"]
    result = free.update(restrictions={"T0,T1": (edge - 0.02, 1)})
    observed = result.observed()["correlation"]
    worlds = result.draws[NAMES].to_numpy()
    assert (np.linalg.eigvalsh(matrices(worlds, observed))[:, 0] > -1e-12).all()
    assert (worlds[:, 0] >= edge - 0.02).all()
    assert result.effective_sample_size > 600
    # T0, T1, S1 and S0 form a cycle, whose angles obey the inequalities of Barrett, Johnson and Tarazaga.
    a, b, c = *np.arccos(observed), np.arccos(np.linspace(edge - 0.02, edge, 100_001))
    total = a + b + c
    widest = np.min([total, *(2 * np.pi - total + 2 * angle for angle in (a, b, c))], axis=0).max()
    assert result.describe(NAMES[1])["lower_bound"] == pytest.approx(np.cos(min(widest, np.pi)), abs=1e-6)


def test_the_true_correlations_give_the_true_ica():
    frame = ns.simulate.potential_outcomes(patients=200_000)
    known = dict(zip(PAIRS, [(0.6, 0.6), (0.6, 0.6), (0.5, 0.5), (0.5, 0.5)], strict=True))
    row = ns.causal_continuous(frame, **COLUMNS, restrictions=known, draws=100).describe("ica")
    assert row["mean"] == pytest.approx(frame.attrs["truth"]["ica"], abs=0.01)
    assert row["sd"] == 0


def test_units_change_nothing_and_the_arguments_remake_the_result(df):
    result = ns.causal_continuous(df, **COLUMNS, restrictions={("T0", "T1"): (0, 1)}, draws=4000)
    pd.testing.assert_frame_equal(ns.causal_continuous(df, **result.arguments).draws, result.draws)
    scaled = ns.causal_continuous(df.assign(marker=df["marker"] * 1e6), **result.arguments)
    assert scaled.describe("ica")["mean"] == pytest.approx(result.describe("ica")["mean"], abs=0.01)


def test_a_surrogate_that_runs_the_other_way_reads_the_same(df):
    results = [ns.causal_continuous(df.assign(marker=df["marker"] * sign), **COLUMNS) for sign in (1, -1)]
    assert results[0].share_beyond(0.6) == pytest.approx(results[1].share_beyond(0.6), abs=0.03)
    assert "would have -1" in str(ns.findings.describe(results[1]))


def test_contradictory_restrictions_name_the_attainable_range(df):
    with pytest.raises(ns.IncompatibleAssumptions, match=r"S0-S1 .* With T0-T1 .* correlation only from"):
        ns.causal_continuous(df, **COLUMNS, restrictions={"T0,T1": (0.95, 1), "S0,S1": (-1, -0.8)})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda df: df.assign(marker=df["marker"] > 0), "needs continuous endpoints"),
        (lambda df: df.assign(marker=df["marker"] * df["treatment"]), "constant in the control arm"),
        (lambda df: df.assign(marker=2 * df["outcome"]), "exact linear function"),
        (lambda df: df.head(6), "at least 4"),
    ],
)
def test_bad_data(df, change, message):
    with pytest.raises(ns.InputError, match=message):
        ns.causal_continuous(change(df), **COLUMNS)
