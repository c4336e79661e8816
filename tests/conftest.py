import json

import pytest

from tests.support import SHARED, require

pytest_plugins = ["tests.browser"]


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and reference values, which lies beside the checkout."""
    require(SHARED.is_dir(), f"{SHARED} is not there")
    return SHARED


@pytest.fixture(scope="session")
def reference(shared):
    return lambda name: json.loads((shared / "reference" / f"{name}.json").read_text())
