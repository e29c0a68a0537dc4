import os
from pathlib import Path

import pytest
from hypothesis import settings

from prefwidgets.datasets.sources import DataUnavailable, Source

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def need_data():
    """Skip unless a data set is under PREFWIDGETS_DATA. One that is there never skips."""

    def need(name):
        root = os.environ.get("PREFWIDGETS_DATA")
        if not root or not Path(root, name).is_dir():
            pytest.skip(f"PREFWIDGETS_DATA has no {name} folder")
        return Path(root, name)

    return need


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, monkeypatch):
    """Widgets start journals in the working folder, so each test gets its own."""
    if root := os.environ.get("PREFWIDGETS_DATA"):
        monkeypatch.setenv("PREFWIDGETS_DATA", str(Path(root).resolve()))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session", autouse=True)
def _no_downloads():
    """A loader reaches only a server that a test has started."""
    download = Source.download

    def local_only(source, file):
        if not source.address.startswith("http://127.0.0.1:"):
            raise DataUnavailable(f"Tests download nothing, and {file} is not at hand.")
        return download(source, file)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Source, "download", local_only)
        yield
