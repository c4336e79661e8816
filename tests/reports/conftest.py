import subprocess
import sys

import nbformat
import pytest


@pytest.fixture
def nbsurr(tmp_path):
    """Runs the command line in the test's folder."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "nbsurr", *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)

    return run


@pytest.fixture
def template(tmp_path):
    """Writes a user's own template. Its first cell holds the parameters."""

    def write(parameters, *cells, name="own.ipynb"):
        first = nbformat.v4.new_code_cell(parameters, metadata={"tags": ["parameters"]})
        notebook = nbformat.v4.new_notebook(cells=[first, *map(nbformat.v4.new_code_cell, cells)])
        nbformat.write(notebook, tmp_path / name)
        return tmp_path / name

    return write
