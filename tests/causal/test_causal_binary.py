import itertools
import json

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

import nbsurr as ns

SCENARIOS = ["none", "true", "surrogate", "both"]
CASES = ["schizophrenia", "schizophrenia_plausible", "no_treatment_effect", "empty_cells", "harmful_treatment"]
KINDS = list(itertools.product((0, 1), repeat=4))  # T0, T1, S0, S1
CELLS = ["pi_" + "".join(map(str, kind)) for kind in KINDS]
T0, T1, S0, S1 = np.array(KINDS).T
MARGINS = np.array([(s == S) & (t == T) for S, T in ((S0, T0), (S1, T1)) for s in (0, 1) for t in (0, 1)], float)


def shares(counts):
    return (counts.tables / counts.tables.sum(axis=(1, 2), keepdims=True)).ravel()


def random_counts(rng):
    tables = rng.integers(1, 60, (2, 2, 2)) * (rng.random((2, 2, 2)) > 0.15)
    tables += np.eye(2, dtype=int) * np.array([[[30], [1]], [[1], [30]]])  # no outcome is constant
    return ns.BinaryCounts(*tables)


@pytest.fixture(scope="module")
def result():
    return ns.causal_binary(ns.examples.schizophrenia())


@pytest.mark.parametrize("monotonicity", SCENARIOS)
@pytest.mark.parametrize("name", CASES)
def test_matches_exact_rejection_sampling_and_linear_programs(reference, name, monotonicity):
    cases = reference("causal_binary")["cases"]
    assert list(cases) == CASES
    case, expected = cases[name], cases[name]["monotonicity"][monotonicity]
    counts = ns.BinaryCounts(case["control"], case["treated"])
    if expected == "incompatible":
        with pytest.raises(ns.IncompatibleAssumptions, match="contradict monotonicity"):
            ns.causal_binary(counts, monotonicity=monotonicity)
        return
    result = ns.causal_binary(counts, monotonicity=monotonicity, restrictions=case["restrictions"])
    for measure, values in expected.items():
        row = result.summary().loc[measure]
        if values is None:
            assert row.isna().all()
            assert any("undefined" in note for note in result.notes)
            continue
        for statistic, value in values.items():
            tolerance = 1e-6 if "bound" in statistic else 0.015 if statistic == "median" else 0.01
            assert row[statistic] == pytest.approx(value, abs=tolerance), (measure, statistic)


@pytest.mark.parametrize("seed", range(40))
def test_draws_reproduce_the_margins_and_lie_inside_the_bounds_and_limits(seed):
    rng = np.random.default_rng(seed)
    counts = random_counts(rng)
    start = ns.causal_binary(counts, draws=100).attempt(monotonicity=SCENARIOS[seed % 4], draws=300, seed=seed)
    if isinstance(start, ns.IncompatibleAssumptions):
        harmed = ((T1 < T0) & (seed % 4 in (1, 3))) | ((S1 < S0) & (seed % 4 in (2, 3)))
        assert linprog(harmed.astype(float), A_eq=MARGINS, b_eq=shares(counts)).fun > 1e-9
        return
    scale = ("r2_h", "odds_ratio")[seed // 4 % 2]
    limits = tuple(start.quantiles(f"{scale}(S0,T1)", (0.6, 0.9)))
    restricted = start.update(restriction_scale=scale, restrictions={"S0,T1": limits})
    assert restricted.draws[f"{scale}(S0,T1)"].between(limits[0] - 1e-6, limits[1] + 1e-6).all()
    for result in (start, restricted):
        worlds = result.draws[CELLS].to_numpy()
        assert (worlds >= 0).all()
        np.testing.assert_allclose(worlds @ MARGINS.T, np.tile(shares(counts), (300, 1)), atol=1e-9)
        table = result.summary().dropna(subset=["lower_bound", "min"])
        assert (table["min"] >= table["lower_bound"] - 1e-7).all()
        assert (table["max"] <= table["upper_bound"] + 1e-7).all()


@pytest.mark.parametrize("seed", range(8))
def test_bounds_match_charnes_cooper_in_scipy(seed):
    counts = random_counts(np.random.default_rng(seed))
    summary = ns.causal_binary(counts, draws=100).summary()
    for i, j in itertools.product((-1, 0, 1), repeat=2):
        above, below = (i == T1 - T0) & (j == S1 - S0), j == S1 - S0
        equations = np.vstack([np.column_stack([MARGINS, -shares(counts)]), np.append(below, 0)])
        for sign, end in ((1, "lower_bound"), (-1, "upper_bound")):
            best = linprog(sign * np.append(above, 0), A_eq=equations, b_eq=np.eye(9)[8])
            expected = sign * best.fun if best.success else np.nan
            assert summary.loc[f"r({i},{j})", end] == pytest.approx(expected, abs=1e-7, nan_ok=True)


def test_measures_follow_their_definitions(result):
    def information(table):
        table = table.to_numpy()
        entropies = [-(p * np.log(p)).sum() for p in (table.sum(0), table.sum(1), table)]
        return (entropies[0] + entropies[1] - entropies[2]) / min(entropies[:2])

    world = result.draws.iloc[17]
    weights = world[CELLS].to_numpy()
    joint, paired = (pd.crosstab(a, b, weights, aggfunc="sum") for a, b in ((T1 - T0, S1 - S0), (T0, T1)))
    odds_ratio = paired[0][0] * paired[1][1] / (paired[0][1] * paired[1][0])
    associative = joint.loc[1, [-1, 1]].sum() - joint.loc[-1, [-1, 1]].sum()
    expected = {
        "ica": information(joint),
        "r(1,-1)": joint.loc[1, -1] / joint[-1].sum(),
        "accuracy": joint.max().sum(),
        "odds_ratio(T0,T1)": odds_ratio,
        "r2_h(T0,T1)": np.sign(np.log(odds_ratio)) * information(paired),
        "associative_effect": associative,
        "dissociative_effect": joint.loc[1, 0] - joint.loc[-1, 0],
        "associative_proportion": associative / (weights @ (T1 - T0)),
    }
    assert world[list(expected)].to_dict() == pytest.approx(expected)


def test_observed_associations_and_best_rule_match_the_paper(result):
    assert result.observed()["r2_h"].tolist() == pytest.approx([0.507, 0.603], abs=5e-4)
    assert result.observed()["odds_ratio"].tolist() == pytest.approx([105 * 94 / 144, 94 * 116 / 77])
    rules = result.prediction_functions()
    assert rules.iloc[0, :3].tolist() == [-1, 0, 1]
    assert rules["share"].sum() == pytest.approx(1)
    assert rules["accuracy"].max() <= result.describe("accuracy")["mean"]


def test_a_seed_fixes_the_result_and_the_call_reproduces_it(result):
    tuned = result.update(restrictions={"T1-T0": (2, np.inf)}, restriction_scale="odds_ratio", draws=500, seed=3)
    scope = {"ns": ns}
    exec(tuned.call(), scope)
    pd.testing.assert_frame_equal(scope["result"].draws, tuned.draws)
    stored = json.loads(json.dumps(tuned.to_json(), allow_nan=False))
    pd.testing.assert_frame_equal(ns.causal_binary(**stored["arguments"]).draws, tuned.draws)
    assert not tuned.update(seed=4).draws.equals(tuned.draws)


def test_a_region_of_one_point():
    summary = ns.causal_binary(ns.BinaryCounts([[10, 0], [0, 0]], [[4, 1], [2, 3]])).summary()
    assert summary.loc["r(1,1)", ["mean", "lower_bound", "upper_bound"]].tolist() == pytest.approx([0.6] * 3)


def test_contradictory_restrictions_name_the_attainable_range(result):
    with pytest.raises(ns.IncompatibleAssumptions, match=r"T0-T1 from 0.900.* only from -0.904 to 0.718"):
        result.update(restrictions={"T0,T1": (0.9, 1)})
    with pytest.raises(ns.IncompatibleAssumptions, match=r"S0-S1 .* With T0-T1"):
        result.update(restrictions={"T0,T1": (0.6, 1), "S0,S1": (-1, -0.5)})


def test_sensitivity_narrows_the_bounds(result):
    curve = result.sensitivity("T0,T1", "r(0,0)")
    assert (np.diff(curve["lower_bound"]) >= -1e-9).all()
    assert curve["lower_bound"].iloc[-1] > 0.8
    assert curve["mean"].iloc[0] == pytest.approx(result.describe("r(0,0)")["mean"], abs=0.02)


def test_every_resampled_table_counts_equally(result):
    resampled = result.update(monotonicity="surrogate", uncertainty="dirichlet", draws=4000)
    # Under the Jeffreys posterior each arm's response on the surrogate has a beta distribution.
    rng = np.random.default_rng(0)
    effect = rng.beta(127 + 1, 101 + 1, 10**6) - rng.beta(106 + 1, 117 + 1, 10**6)
    assert resampled.incompatible_share == pytest.approx(np.mean(effect < 0), abs=0.01)
    assert resampled.describe("p_delta_s(1)")["mean"] == pytest.approx(effect[effect > 0].mean(), abs=0.003)
    for uncertainty, mean in (("dirichlet", 0.52), ("intervals", 0.53)):
        assert resampled.update(uncertainty=uncertainty).describe("r(1,1)")["mean"] == pytest.approx(mean, abs=0.02)


def test_sampling_variability_refuses_only_a_clear_contradiction():
    options = {"monotonicity": "true", "uncertainty": "dirichlet", "draws": 200}
    close = ns.causal_binary(ns.BinaryCounts([[40, 10], [10, 40]], [[42, 10], [10, 38]]), **options)
    assert 0.5 < close.incompatible_share < 0.75
    assert close.summary()["lower_bound"].isna().all()
    with pytest.raises(ns.IncompatibleAssumptions, match=r"2\.5%"):
        ns.causal_binary(ns.BinaryCounts([[20, 10], [10, 60]], [[60, 10], [10, 20]]), **options)


def test_imputation_removes_the_bias_of_outcomes_missing_at_random():
    rng = np.random.default_rng(1)
    arm = np.arange(6000) % 2
    early = rng.random(6000) < 0.4 + 0.2 * arm
    late = (rng.random(6000) < 0.15 + 0.7 * early).astype(float)
    truth = [late[arm == side].mean() for side in (0, 1)]
    late[early & (rng.random(6000) < 0.6)] = np.nan
    df = pd.DataFrame({"z": arm, "s": early, "t": late})
    dropped = ns.causal_binary(df, treatment="z", surrogate="s", true="t", draws=200)
    imputed = dropped.update(missing="impute")
    assert (dropped.rows.total, dropped.rows.used, imputed.rows.used) == (6000, df["t"].count(), 6000)
    assert imputed.observed()["p(T=1)"].tolist() == pytest.approx(truth, abs=0.015)
    assert dropped.observed()["p(T=1)"].iloc[0] < truth[0] - 0.1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"monotonicity": "surogate"}, "Did you mean 'surrogate'"),
        ({"restrictions": {"S0,T0": (0, 1)}}, "is observed"),
        ({"restrictions": {"T0,T1": (0.8, 0.2)}}, "a lower and then an upper"),
        ({"restrictions": {"T0,T1": (0, 5)}}, "from -1 to 1"),
        ({"draws": 10**9}, "1,000,000"),
        ({"treatment": "arm"}, "table of patients"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ns.InputError, match=message):
        ns.causal_binary(ns.examples.schizophrenia(), **options)


def test_bias_fades_with_size_and_is_the_same_on_any_number_of_workers():
    options = {"sizes": (50, 100_000), "datasets": 30, "draws": 400}
    scenario = {"strong": [[[0.45, 0.05], [0.05, 0.45]]] * 2}
    table = ns.causal.bias_simulation(scenario, **options, n_jobs=1)
    pd.testing.assert_frame_equal(table, ns.causal.bias_simulation(scenario, **options, n_jobs=2))
    large = table.loc["strong"].loc[100_000]
    assert (large["relative_bias"].abs() < 4 * large["se"] + 0.005).all()
    assert (table.loc["strong"].loc[50, "se"] > large["se"]).all()
