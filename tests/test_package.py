"""The wheel, built from the source distribution, works with no checkout in sight."""

import os
import subprocess
import sys
import urllib.error
import zipfile

import pytest

import nbsurr as ns
from tests.browser import Lab
from tests.support import ROOT


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Starts the command line from the wheel's files, which come before the checkout on the path."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "-o", folder, ROOT], check=True, capture_output=True
    )
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "site")
    private = dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"), str(folder / "jupyter"))
    environment = {**os.environ, **private, "PYTHONPATH": str(folder / "site")}
    return lambda *words, cwd: subprocess.Popen([sys.executable, *words], cwd=cwd, env=environment)


def test_it_holds_every_template_and_runs_the_demo(installed, tmp_path):
    names = ns.reports.template_names()
    check = f"import nbsurr; assert 'site' in nbsurr.__file__ and nbsurr.reports.template_names() == {names}"
    assert installed("-c", check, cwd=tmp_path).wait() == 0
    assert installed("-m", "nbsurr", "demo", cwd=tmp_path).wait() == 0
    assert "Where treatment improves BPRS" in (tmp_path / "demo.html").read_text()


def test_lab_serves_the_tutorials_behind_jupyters_authentication(installed, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "1-tour.ipynb").write_text("my edits")
    lab = Lab(tmp_path)
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={lab.port}"]
    server = installed("-m", "nbsurr", "lab", "mine", *options, f"--IdentityProvider.token={lab.token}", cwd=tmp_path)
    try:
        lab.wait_for_start(server)
        served = {entry["name"] for entry in lab.api("contents")["content"]}
        assert served == {path.name for path in (ROOT / "notebooks").glob("*.ipynb")}
        lab.token = "wrong"
        with pytest.raises(urllib.error.HTTPError, match="403"):
            lab.api("contents")
    finally:
        server.terminate()
        server.wait(60)
    assert (tmp_path / "mine" / "1-tour.ipynb").read_text() == "my edits"
