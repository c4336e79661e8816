"""Each template's report, as a reader meets it in Chromium and on paper."""

import csv
import io
import json
import subprocess

import pandas as pd
import pytest
from playwright.sync_api import expect

import nbsurr as ns
from tests.browser import watched_page

TEMPLATES = ns.reports.template_names()
LABELS = ["</script><img src=x onerror=alert(1)>", "{{ 7*7 }}", "a.b[0]", "$x$", "=1+1", "back\\slash \"quoted'"]


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    (folder / "jobs.yaml").write_text(json.dumps([{"template": name} for name in TEMPLATES]))
    jobs = ns.reports.batch(folder / "jobs.yaml", folder, n_jobs=1)
    assert jobs["error"].dropna().tolist() == []
    return jobs["report"]


def visit(page, path):
    page.goto(path.as_uri())
    page.wait_for_selector("html[data-ready]")


def assert_all_drawn(page):
    charts = page.locator(".chart:visible")
    assert charts.count()
    for chart in charts.all():
        expect(chart).to_have_attribute("data-drawn", "true")
        assert chart.locator("svg :is(path, text)").count() > 3
        assert chart.get_attribute("aria-label") and "NaN" not in chart.inner_html()
    assert (page.errors, page.outside) == ([], [])


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_text(encoding="utf-8-sig")


@pytest.mark.parametrize("name", TEMPLATES)
def test_every_chart_is_drawn_and_every_control_works(reports, page, name):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 1000, "height": 700})
    visit(page, reports[name])
    assert requests == [reports[name].as_uri()] and reports[name].stat().st_size < 2_000_000
    expect(page.locator(".conclusion")).to_be_in_viewport(ratio=1)
    headings = ["Data", "Results", "Assumptions", "Methods", "References", "Provenance"]
    assert page.locator("h2").all_inner_texts() == page.locator("nav .level-2").all_inner_texts() == headings
    assert page.locator("math").count() and "import nbsurr" not in page.locator("body").inner_text()
    assert_all_drawn(page)

    for choice in page.locator(".choice").all():
        shown = choice.locator(".variant:visible")
        for control in choice.locator("> .controls :is(select, input)").all():
            before = shown.get_attribute("data-key")
            control.press("End" if control.input_value() == "0" else "Home")
            expect(shown).not_to_have_attribute("data-key", before)
            assert shown.get_attribute("data-key") != "none"
    assert_all_drawn(page)

    table = page.locator(".table:visible").last
    heading = table.locator("th.number").last
    column = table.locator(f"tbody tr > :nth-child({heading.evaluate('cell => cell.cellIndex') + 1})")
    for descending in (False, True):
        heading.get_by_role("button").press("Enter")
        values = [
            float(text.split()[0].lstrip("<").replace(",", "")) for text in column.all_inner_texts() if text != "–"
        ]
        assert values == sorted(values, reverse=descending)
    assert len(pd.read_csv(io.StringIO(downloaded(page, table.locator(".download"))))) == column.count()
    assert downloaded(page, page.locator("figure:not(.table):visible .download").first).startswith("<svg")


@pytest.mark.parametrize("name", TEMPLATES)
def test_without_scripts_on_a_phone_and_on_paper(reports, browser, tmp_path, name):
    page = watched_page(browser, java_script_enabled=False, viewport={"width": 375, "height": 700})
    page.goto(reports[name].as_uri())
    assert page.locator(".chart:visible").count() == page.locator(".chart:visible > svg").count() > 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.set_viewport_size({"width": 672, "height": 900})  # A4 less its margins
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 672
    page.pdf(path=tmp_path / "report.pdf", prefer_css_page_size=True)
    printed = subprocess.check_output(["pdftotext", tmp_path / "report.pdf", "-"], text=True)
    assert "Figure 2." in printed and "To remake it" in printed
    page.context.close()


def test_the_graph_can_be_thresholded_and_focused(reports, page):
    visit(page, reports["biomarkers"])
    figure = page.locator(".variant:visible figure")
    edges = figure.locator("g.role-mark.mark-symbol").first.locator("path")
    before = edges.count()
    figure.locator("input[type=range]").press("End")
    expect(edges).not_to_have_count(before)
    figure.locator("select").first.select_option(label="BM11v2")
    expect(figure.locator('path[opacity="0.07"]').first).to_be_attached()
    assert page.errors == []


def test_the_index_links_and_compares(reports, page):
    visit(page, reports["multi_trial"].with_name("index.html"))
    assert page.locator("tbody a").count() == len(TEMPLATES)
    expect(page.get_by_role("row").filter(has_text="multi_trial")).to_contain_text("valid")
    page.get_by_role("link", name="trial_level").click()
    expect(page.locator("h1")).to_contain_text("published effects")


def test_labels_stay_text_everywhere(page, tmp_path):
    df = ns.simulate.many_trials(len(LABELS), 40)
    df["trial"] = [LABELS[unit - 1] for unit in df["trial"]]
    roles = {"trial": LABELS[1], "treatment": LABELS[3], "surrogate": LABELS[0] + LABELS[2], "true": LABELS[5]}
    page.on("dialog", lambda dialog: page.errors.append("a script ran"))
    options = {"title": LABELS[0], "author": LABELS[1], **roles}
    visit(page, ns.report("multi_trial", tmp_path / "labels.html", data=df.rename(columns=roles), **options))
    assert_all_drawn(page)
    assert page.title() == LABELS[0] and page.locator("img").count() == 0
    assert set(LABELS) <= set(page.locator("tbody th").all_inner_texts())
    assert {*LABELS[1:], f"Difference in {LABELS[5]}"} <= set(page.locator(".chart text").all_text_contents())
    for button in (page.get_by_role("button", name="units' effects"), page.locator(".table .download").last):
        names = [row[0] for row in csv.reader(io.StringIO(downloaded(page, button)))]
        assert "'=1+1" in names and "=1+1" not in names


def test_a_users_template_shows_its_own_charts_and_cannot_reach_out(page, template, tmp_path):
    own = template(
        "size = 3",
        "import altair as alt, pandas as pd\ndf = pd.DataFrame({'x': range(size)})\nprint('<b>rows</b>', size)\ndf",
        "alt.Chart(df).mark_bar().encode(x='x:N', y='x:Q')",
        "from IPython.display import HTML\nHTML('<script>document.title = 1</script><img src=http://127.0.0.1:9/x>')",
    )
    (tmp_path / "logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    visit(page, ns.report(own, tmp_path / "own.html", size=5, title="Mine", logo=tmp_path / "logo.svg"))
    expect(page.locator("pre")).to_have_text("<b>rows</b> 5")
    assert page.locator(".chart .mark-rect path").count() == page.locator(".dataframe tbody tr").count() == 5
    assert page.title() == "Mine" and page.locator(".logo").evaluate("logo => logo.naturalWidth") == 9
    assert len(page.errors) == 2 and all("Content Security Policy" in error for error in page.errors)
