"""Clocks, peers and tables for the benchmarks."""

import shutil
import statistics
import subprocess
import sys
import time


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


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row) + " |")
    print(flush=True)
