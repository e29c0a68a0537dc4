"""How nbval checks these notebooks."""

import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

FOLDER = pytest.StashKey()


def pytest_collectstart(collector):
    if collector.path.suffix != ".ipynb":
        return
    # A picture's markup depends on the machine's fonts. Tables are compared by their plain text.
    collector.skip_compare += ("image/svg+xml", "text/html", "application/vnd.plotly.v1+json")
    # Where a notebook's data is not at hand, its outputs differ, so it is only executed.
    metadata = json.loads(collector.path.read_text("utf-8"))["metadata"]
    root = os.environ.get("PREFWIDGETS_DATA")
    needed = metadata.get("prefwidgets", {}).get("data", [])
    collector.compare_outputs = all(root and Path(root, name).is_dir() for name in needed)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item):
    """A notebook runs in an empty folder, so that it neither resumes a journal nor leaves one."""
    notebook = item.parent
    if notebook.path.suffix == ".ipynb" and FOLDER not in notebook.stash:
        folder = notebook.stash[FOLDER] = TemporaryDirectory(ignore_cleanup_errors=True)
        notebook.addfinalizer(folder.cleanup)
        notebook.kernel.kc.execute(f"__import__('os').chdir({folder.name!r})", silent=True)
