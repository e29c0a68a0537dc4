"""One real JupyterLab and one Chromium for all browser tests.

Tests take the `notebook` fixture. Starting a kernel is slow, so the tests of a
file share one notebook and its kernel; each starts with no cells and no output on the page.
"""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack
from textwrap import indent

import pytest
from firefox_driver import FIREFOX, open_firefox, wait_for
from jupyterlab_driver import PATIENCE, find_chromium, open_lab
from voila_driver import open_voila

RUN_ALL = "jupyterapp.commands.execute('notebook:run-all-cells').then(() => true)"
CONNECTED = (
    "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
)


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    if not find_chromium():
        pytest.skip("Chromium is not installed")
    with open_lab(tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture(scope="module")
def shared_notebook(lab):
    with lab.notebook() as notebook:
        yield notebook


@pytest.fixture
def notebook(shared_notebook):
    yield shared_notebook
    errors = shared_notebook.reset()
    assert not errors


@pytest.fixture(scope="session")
def voila(lab, tmp_path_factory):
    with open_voila(tmp_path_factory.mktemp("voila")) as voila:
        yield voila


@pytest.fixture
def visit(lab):
    """`visit(address)` opens a page in a browser of its own, and leaves it at the end."""

    def visit(address, **device):
        page = pages.enter_context(lab.browser.new_page(**device))
        pages.callback(page.goto, "about:blank")
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(address)
        return page

    with ExitStack() as pages:
        yield visit


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not FIREFOX:
        pytest.skip("Firefox is not installed")
    with open_firefox(tmp_path_factory.mktemp("firefox")) as firefox:
        yield firefox


@pytest.fixture(params=["JupyterLab", "marimo"])
def elsewhere(request, firefox, tmp_path):
    """`elsewhere(code)` runs one cell in Firefox, and returns its tab and the kernel's folder."""

    def in_jupyterlab(code):
        lab = request.getfixturevalue("lab")
        folder, route = lab.new_notebook(code)
        firefox.goto(lab.url + route)
        wait_for(lambda: firefox.evaluate(CONNECTED), "the kernel")
        ending.callback(firefox.evaluate, "jupyterapp.serviceManager.sessions.stopIfNeeded("
                        f"'{folder.name}/scratch.ipynb')")  # fmt: skip
        firefox.evaluate(RUN_ALL)
        return firefox, folder

    def in_marimo(code):
        cell = f"@app.cell\ndef _():\n{indent(code.strip(), '    ')}\n    return\n"
        (tmp_path / "app.py").write_text(
            f"import marimo\n\napp = marimo.App(width='full')\n\n{cell}"
        )
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        command = [sys.executable, "-m", "marimo", "run", "app.py", "--headless", f"--port={port}"]
        offline = os.environ | {"MARIMO_SERVER_SKIP_UPDATE_CHECK": "1"}
        server = ending.enter_context(subprocess.Popen(command, cwd=tmp_path, env=offline))
        ending.callback(server.kill)
        wait_for(lambda: listening(port), "marimo")
        firefox.goto(f"http://127.0.0.1:{port}")
        return firefox, tmp_path

    with ExitStack() as ending:
        yield in_marimo if request.param == "marimo" else in_jupyterlab


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
