import pytest

import nbsurr as ns


def findings(control, treated, **options):
    return ns.findings.describe(ns.causal_binary(ns.BinaryCounts(control, treated), draws=2000, **options))


def test_the_answer_leads_with_bounds_and_says_when_the_assumption_decides():
    answer = findings([[105, 12], [12, 94]], [[94, 7], [11, 116]]).answer
    assert answer.index("from 0% to 100%") < answer.index("average")
    assert "depends on an assumption" in answer
    assert "estimate" not in answer


def test_an_answer_that_no_assumption_changes():
    answer = findings([[95, 1], [1, 3]], [[3, 1], [1, 95]]).answer
    assert "much the same in every scenario" in answer


def test_no_benefit_on_the_surrogate_gives_no_number():
    answer = findings([[30, 20], [20, 30]], [[30, 20], [20, 30]], monotonicity="both").answer
    assert answer.startswith("The trial cannot say")


@pytest.mark.parametrize("uncertainty", ["none", "dirichlet"])
def test_contradicted_scenarios_are_named(uncertainty):
    text = str(findings([[20, 10], [10, 60]], [[60, 10], [10, 20]], uncertainty=uncertainty))
    assert "rule out monotonicity for the true endpoint" in text
    assert "nan" not in text
