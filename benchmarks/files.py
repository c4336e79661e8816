"""Reading a CSV file of a million rows, beside pandas.read_csv."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import nbsurr as ns
from benchmarks.timing import print_table, seconds


def patients(rows):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "centre": rng.integers(1, 200, rows),
            "arm": rng.choice(["Placebo", "Drug"], rows),
            "marker": rng.normal(size=rows).round(5),
            "outcome": np.where(rng.random(rows) < 0.03, np.nan, rng.normal(50, 10, rows).round(2)),
            "event": rng.integers(0, 2, rows),
        }
    )


def main():
    table = patients(1_000_000)
    named = table.assign(patient=[f"STUDY-{row:07}" for row in range(len(table))])
    cases = {
        "clean": (table, {}, {}),
        "small whole numbers only": ((table.select_dtypes("number").fillna(0) * 3).astype(int), {}, {}),
        "text identifiers, NA, Windows line ends": (named, {}, {"na_rep": "NA", "lineterminator": "\r\n"}),
        "semicolons and decimal commas": (table, {"sep": ";", "decimal": ","}, {}),
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "trial.csv"
        for name, (frame, dialect, style) in cases.items():
            frame.to_csv(path, index=False, **dialect, **style)
            readers = (partial(ns.read_table, path), partial(pd.read_csv, path, **dialect))
            row = [name, path.stat().st_size / 1e6]
            for clock in (time.perf_counter, time.process_time):
                ours, theirs = (seconds(read, 7, clock) for read in readers)
                row += [ours, theirs, ours / theirs]
            rows.append(row)
    measures = [f"{who}, {clock}" for clock in ("wall", "CPU") for who in ("read_table s", "read_csv s", "Ratio")]
    print_table([f"A million rows, pandas {pd.__version__}", "MB", *measures], rows)


if __name__ == "__main__":
    main()
