"""Clocks, peers and tables for the benchmarks."""

import math
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import suppress

import psutil


def seconds(work, repeats=5, clock=time.perf_counter):
    """The median time of `work()`, after one untimed call."""
    work()
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return statistics.median(times)


def in_new_process(code, env=None):
    """Wall seconds and peak megabytes of a new Python process that runs `code`, and what it printed."""
    peak = "\nprint(next(line.split()[1] for line in open('/proc/self/status') if line.startswith('VmHWM')))"
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-c", code + peak], env=env, stdout=subprocess.PIPE, text=True, check=True)
    *printed, kilobytes = done.stdout.splitlines()
    return time.perf_counter() - start, int(kilobytes) / 1024, "\n".join(printed)


def process_tree(command):
    """Wall seconds of a command, and the peak megabytes of all its processes together."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))
        time.sleep(0.05)
    if process.returncode:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - start, round(peak / 2**20)


def r_seconds(setup, work, *packages):
    """The CPU seconds of `work` in R, or NaN if R or one of the packages is absent."""
    printed = run_r(f"{setup}\ncat('\\n', sum(system.time(capture.output({work}))[1:2]), '\\n')", *packages)
    return printed[0] if printed else math.nan


def run_r(code, *packages):
    """The numbers on the last line that R prints for `code`, or None if R or one of the packages is absent."""
    if not shutil.which("Rscript"):
        return None
    load = "".join(f"if (!suppressMessages(require({name}))) quit(status = 3)\n" for name in packages)
    done = subprocess.run(["Rscript", "-"], input=load + code + "\n", capture_output=True, text=True)
    if done.returncode == 3:
        return None
    if done.returncode:
        raise RuntimeError(done.stderr)
    return [float(word) for word in done.stdout.splitlines()[-1].split()]


def _text(cell):
    if not isinstance(cell, float):
        return str(cell)
    return "–" if math.isnan(cell) else f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}"


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(_text, row)) + " |")
    print(flush=True)
