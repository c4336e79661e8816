"""Each analysis through each interface, at a usual size and ten times that. Every figure is from a new process."""

import json
import sys
import tempfile
from pathlib import Path

from .inputs import ANALYSES
from .timing import in_new_process, print_table, process_tree

STEPS = """
import time
clock = time.perf_counter
start = clock()
import nbsurr as ns
function, df = getattr(ns, {template!r}), ns.read_table({data!r})
function(df, **{arguments!r}).summary()
times = [clock() - start]
ns.explore(function(df, **{arguments!r}))
for step in (
    lambda: function(df, **{arguments!r}).summary(),
    lambda: ns.explore(function(df, **{arguments!r})),
    lambda: ns.report({template!r}, {page!r}, data=df, **{arguments!r}),
):
    start = clock()
    step()
    times.append(clock() - start)
print(*times)"""


def main():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        data, page = str(Path(folder) / "data.csv"), str(Path(folder) / "report.html")
        for name, analysis in ANALYSES.items():
            given = analysis.arguments.items()
            words = [word for option, value in given for word in ("-p", option, json.dumps(value))]
            for scale in (1, 10):
                analysis.table(scale).to_csv(data, index=False)
                code = STEPS.format(template=analysis.template, arguments=analysis.arguments, data=data, page=page)
                _, megabytes, printed = in_new_process(code)
                command = [
                    sys.executable,
                    "-m",
                    "nbsurr",
                    "report",
                    analysis.template,
                    "--data",
                    data,
                    *words,
                    "-o",
                    page,
                ]
                size = analysis.size if scale == 1 else f"× {scale}"
                rows.append([name, size, *map(float, printed.split()), round(megabytes), *process_tree(command)])
    header = ["first call s", "function s", "widget s", "report s", "session MB", "command s", "command MB"]
    print_table(["analysis", "size", *header], rows)


if __name__ == "__main__":
    main()
