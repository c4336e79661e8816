import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"


def require(present, reason):
    """Skip a test that lacks something, or fail it under CI."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
