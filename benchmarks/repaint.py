"""From a key press on a slider, or a click, to the repainted chart, in a real JupyterLab in Chromium."""

import statistics
import tempfile
from pathlib import Path

from tests.browser import chromium, jupyter_lab, watched_page

from .timing import print_table

# Resolves at the first frame after the first chart in sight has painted.
TIMED = """async ([target, kind, step]) => {
    const inSight = selector => [...document.querySelectorAll(selector)].filter(one => one.getClientRects().length);
    const chart = inSight(".nbsurr-chart[data-paints]").at(step.chart), element = inSight(target)[0];
    const painted = new Promise((done, failed) => {
        new MutationObserver(done).observe(chart, {attributeFilter: ["data-paints"]});
        setTimeout(() => failed(new Error("no repaint")), 20000);
    });
    const start = performance.now();
    element.dispatchEvent(new (kind === "click" ? MouseEvent : KeyboardEvent)(kind, {key: step.key, bubbles: true}));
    await painted;
    await new Promise(requestAnimationFrame);
    return performance.now() - start;
}"""
SLIDER, BUBBLE = ".noUi-handle", '.nbsurr-chart path[fill-opacity="0.35"]'
BINDING = 'widget.restrictions.value = {"T0,T1": (0, 1)}'  # so that each step changes the picture
# The job, its analysis, what to do first, the target, and which of the charts in sight answers.
MOVES = [
    ("restriction slider", "causal_binary", BINDING, SLIDER, 0),
    (
        "restriction slider, with sampling variability",
        "causal_binary",
        f"{BINDING}; widget.variability.value = True",
        SLIDER,
        0,
    ),
    ("restriction slider", "causal_continuous", BINDING, SLIDER, 0),
    ("factor slider", "single_trial", "widget.tabs.selected_index = 2", SLIDER, 0),
    ("new-trial slider", "multi_trial", "", SLIDER, 0),
    ("click on a unit", "multi_trial", "", BUBBLE, 0),
    ("click on a unit", "multi_trial, survival", "", BUBBLE, 0),
    ("within-trial slider", "trial_level", "", SLIDER, 0),
    ("threshold slider", "biomarkers", "", SLIDER, 1),
]


def milliseconds(lab, page, analysis, scale, setup, target, chart):
    root = str(Path(__file__).parents[1])
    start = f"import sys; sys.path.append({root!r})\nimport nbsurr as ns\nfrom benchmarks.inputs import ANALYSES\n"
    lab.run(page, f"{start}widget = ns.explore(ANALYSES[{analysis!r}].run({scale}))\n{setup}\nwidget")
    lab.wait(page, ".nbsurr-chart[data-paints]:visible")
    times = []
    for move in range(12):
        page.wait_for_timeout(2500 if move == 0 or target == BUBBLE else 150)
        step = {"key": "ArrowRight" if move < 7 else "ArrowLeft", "chart": chart}
        times.append(page.evaluate(TIMED, [target, "click" if target == BUBBLE else "keydown", step]))
    lab.stop_kernels()
    return round(statistics.median(times[1:]))


def main(scales=(1, 10)):
    rows = []
    with tempfile.TemporaryDirectory() as folder, jupyter_lab(Path(folder)) as lab, chromium() as browser:
        page = watched_page(browser)
        for job, analysis, *move in MOVES:
            rows.append([analysis, job, *(milliseconds(lab, page, analysis, scale, *move) for scale in scales)])
    print_table(["explorer", "move", *(f"median ms, size × {scale}" for scale in scales)], rows)


if __name__ == "__main__":
    main()
