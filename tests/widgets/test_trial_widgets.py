import pandas as pd
import pytest
from playwright.sync_api import expect

import nbsurr as ns

PATIENT = {"timeout": 60_000}
COLUMNS = {"trial": "trial", "treatment": "treatment", "surrogate": "marker", "true": "outcome"}
RATIOS = {
    role: ns.Ratio(f"{name}_hr", lower=f"{name}_lower", upper=f"{name}_upper")
    for role, name in (("surrogate", "pfs"), ("true", "os"))
}


def test_the_controls_refit_and_the_call_reproduces_the_result():
    df = ns.examples.many_trials()
    widget = ns.explore(ns.multi_trial(df, **COLUMNS))
    widget.toggle("3")
    widget.toggle("5")
    widget.toggle("3")
    widget.method.label = "Two-stage, weighted by size"
    expected = ns.multi_trial(df, **COLUMNS, exclude=[5], method="two_stage", weighted=True).summary()
    pd.testing.assert_frame_equal(widget.result.summary(), expected)
    pd.testing.assert_frame_equal(eval(widget.call()).summary(), expected)
    assert [row["name"] for row in widget.plot.chart.drawing.data["crosses"]] == ["5"]
    widget.unit.value = "centre"
    assert (len(widget.result.units), widget.result.arguments["exclude"]) == (160, [])


def test_too_few_units_are_refused_in_place():
    widget = ns.explore(ns.multi_trial(ns.examples.many_trials().query("trial < 5"), **COLUMNS))
    widget.toggle("1")
    assert "least 4" in widget.error and len(widget.result.units) == 4


def test_the_slider_narrows_the_unknown_correlation():
    df = ns.examples.published_trials()
    widget = ns.explore(ns.trial_level(df, **RATIOS))
    widget.within.value = (0.3, 0.6)
    assert widget.result.within_range == (0.3, 0.6)
    widget.within.value = (0.5, 0.5)
    assert widget.result.correlation == ns.trial_level(df, **RATIOS, correlation=0.5).correlation
    widget.result = ns.trial_level(df, **RATIOS, correlation=0.2)
    assert widget.within.value == pytest.approx((0.2, 0.2))


def test_in_jupyterlab_a_click_refits_and_two_widgets_do_not_interfere(lab, page):
    start = f"import nbsurr as ns\nresult = ns.multi_trial(ns.examples.many_trials(), **{COLUMNS})\n"
    lab.run(page, start + "one = ns.explore(result)\none", "other = ns.explore(result)\nother")
    lab.wait(page)
    first, second = (page.locator(".nbsurr-explorer").nth(place) for place in (0, 1))
    expect(second).to_contain_text("Effects in 40 units", **PATIENT)
    first.locator('.nbsurr-chart path[fill-opacity="0.35"]').last.click()
    expect(first).to_contain_text("Effects in 39 units", **PATIENT)
    prediction = first.get_by_text("A new trial with").inner_text()
    first.locator(".noUi-handle").press("PageUp")
    expect(first.get_by_text("A new trial with")).not_to_have_text(prediction, **PATIENT)
    expect(second).to_contain_text("Effects in 40 units")
    assert lab.execute(page, "print(len(one.result.units), other.result is result)") == "39 True"
    assert (page.errors, page.outside) == ([], [])
