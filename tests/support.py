import os
import time
from pathlib import Path

import psutil
import pytest

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"


def require(present, reason):
    """Skip a test that lacks something, or fail it under CI."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
