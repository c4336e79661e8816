"""The caller's side of the processes in which templates run."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from ..charts.vega import still_svg, vega_bundle
from ..core.parallel import progress
from .errors import ReportError
from .forms import Form, still_mark, unpack_rows

if TYPE_CHECKING:
    from .request import Request

_CAN_FORK = sys.platform == "linux"  # on macOS, the system's maths library does not survive a fork
_POLL_SECONDS, _IDLE_SECONDS = 0.1, 10
_STEPS = 100


class Made(NamedTuple):
    page: str
    results: str
    notebook: str


class Worker:
    """Makes one report, or with `many` one after another. Its figures are painted here while it goes on."""

    def __init__(self, many: bool = False) -> None:
        self.reusable = many and _CAN_FORK
        code = f"from nbsurr.reports.worker import main; main({self.reusable})"
        # In a session of its own, it is deaf to Ctrl-C and can be ended with all that it has started.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        self._messages: queue.SimpleQueue[tuple[Any, ...]] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def make(self, request: "Request", timeout: float) -> Made:
        reusable, self.reusable = self.reusable, False
        deadline, done = time.monotonic() + timeout, 0
        stills: dict[str, str] = {}
        vega = _started_painter()
        with progress("Report", _STEPS) as advance:
            while time.monotonic() < deadline:
                advance(done)
                match self._next():
                    case ("ready",):
                        self._send((request, vega))
                    case ("progress", _, part, whole):
                        done = _STEPS * part // whole
                    case ("figure", form):
                        stills[still_mark(form)] = _paint(form, len(stills))
                    case ("done", page, *others):
                        self.reusable = reusable
                        for mark, still in stills.items():
                            page = page.replace(mark, still)
                        return Made(page, *others)
                    case ("failed", error):
                        self.reusable = reusable
                        raise error
                    case ("ended",):
                        raise ReportError(
                            f"The process that ran the template died (status {self._process.wait()}). "
                            "It may have run out of memory, or been stopped from outside."
                        )
        raise ReportError(f"The report was stopped at its time limit of {timeout:g} seconds. Give a longer timeout.")

    def close(self) -> None:
        self.reusable = False
        with suppress(ProcessLookupError, PermissionError):
            if hasattr(os, "killpg"):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()  # type: ignore[union-attr]

    def _send(self, message: Any) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):  # the listener reports its death
            pickle.dump(message, self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()

    def _next(self) -> tuple[Any, ...]:
        try:
            return self._messages.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            return ()

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as replies, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._messages.put(pickle.load(replies))
        self._messages.put(("ended",))


class Workers:
    """Warm workers, shared by the threads of a batch. Sent to a Dask worker, it becomes that process's own."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: dict[Worker, threading.Timer] = {}
        self._busy: set[Worker] = set()
        self._closed = False

    def __reduce__(self) -> tuple[Any, ...]:
        return _of_this_process, ()

    @contextmanager
    def borrow(self) -> Iterator[Worker]:
        with self._lock:
            if self._closed:
                raise ReportError("The batch was stopped.")
            worker, timer = self._idle.popitem() if self._idle else (Worker(many=True), None)
            self._busy.add(worker)
        if timer:
            timer.cancel()
        try:
            yield worker
        finally:
            with self._lock:
                self._busy.discard(worker)
                if worker.reusable:
                    self._idle[worker] = timer = threading.Timer(_IDLE_SECONDS, self._retire, [worker])
                    timer.daemon = True
                    timer.start()
                else:
                    worker.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for timer in self._idle.values():
                timer.cancel()
            for worker in (*self._idle, *self._busy):
                worker.close()
            self._idle.clear()

    def _retire(self, worker: Worker) -> None:
        with self._lock:
            if self._idle.pop(worker, None):
                worker.close()


@cache
def _of_this_process() -> Workers:
    return Workers()


@cache
def _started_painter() -> str:
    """Starts the painter while the worker is still importing, and returns Vega's script."""
    still_svg({"mark": "point"}, {}, {})
    return vega_bundle()


def _paint(form: Form, number: int) -> str:
    try:
        svg = still_svg(form["spec"], {name: unpack_rows(rows) for name, rows in form["data"].items()}, form["signals"])
    except ValueError as error:
        raise ReportError(f"A chart could not be drawn ({str(error)[:300]}). Its data must be in the chart.") from None
    # Each picture numbers its clips and gradients from zero, and they share one page.
    return svg.replace(' id="', f' id="still{number}-').replace('="url(#', f'="url(#still{number}-')
