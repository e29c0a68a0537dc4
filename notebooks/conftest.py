"""How nbval checks these notebooks."""

import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

FOLDER = pytest.StashKey()
PRELUDE = """
import os
from unittest.mock import Mock
from prefwidgets.datasets.sources import DataUnavailable, Source

os.chdir({folder!r})
Source.download = Mock(side_effect=DataUnavailable("Tests download nothing."))
"""


def pytest_collectstart(collector):
    if collector.path.suffix != ".ipynb":
        return
    # A picture's markup depends on the machine's fonts. Tables are compared by their plain text.
    collector.skip_compare += ("image/svg+xml", "text/html", "application/vnd.plotly.v1+json")
    # Where a notebook's data is not at hand, its outputs differ, so it is only executed.
    text, root = collector.path.read_text("utf-8"), os.environ.get("PREFWIDGETS_DATA")
    needed = json.loads(text)["metadata"].get("prefwidgets", {}).get("data", [])
    missing = [name for name in needed if not (root and Path(root, name).is_dir())]
    collector.compare_outputs = not missing
    if missing and "except pw.datasets.DataUnavailable" not in text:  # it has no stand-in
        collector.add_marker(pytest.mark.skip(f"PREFWIDGETS_DATA has no {missing[0]} folder"))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item):
    """A notebook downloads nothing. It runs in an empty folder, and so resumes no journal."""
    notebook = item.parent
    if notebook.path.suffix == ".ipynb" and FOLDER not in notebook.stash:
        folder = notebook.stash[FOLDER] = TemporaryDirectory(ignore_cleanup_errors=True)
        notebook.addfinalizer(folder.cleanup)
        prelude = PRELUDE.format(folder=folder.name)
        notebook.kernel.kc.execute(f"exec({prelude!r}, {{}})", silent=True)
