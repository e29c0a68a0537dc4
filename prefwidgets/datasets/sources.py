"""Where a loader's files come from: a folder, `PREFWIDGETS_DATA`, or a pinned address."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

Folder = str | Path | None
GITHUB = "https://raw.githubusercontent.com"
"""Followed by a repository, a commit and a folder."""


class DataUnavailable(OSError):
    """A data set's files are neither on this machine nor downloadable."""


@dataclass(frozen=True)
class Source:
    """One data set's files."""

    name: str
    """Its folder under `PREFWIDGETS_DATA` and in the cache."""
    address: str
    sha256: Mapping[str, str | None]
    """The hash of each file, by its path under `address`; None where none is published."""
    published_as: Mapping[str, str] = field(default_factory=dict)
    """The path under `address` of a file that has another name here."""

    def find(self, file: str, folder: Folder) -> Path | None:
        """The copy in `folder`, which must hold one, or else any under `PREFWIDGETS_DATA`."""
        name = Path(file).name
        if folder is not None:
            home = Path(folder).expanduser()
            for path in (home / name, home / file, home / self.name / name):
                if path.is_file():
                    return path
            raise DataUnavailable(f"There is no {name} in {home}. It is from {self._url(file)}.")
        if root := os.environ.get("PREFWIDGETS_DATA"):
            path = Path(root, self.name, name).expanduser()
            return path if path.is_file() else None
        return None

    def download(self, file: str) -> Path:
        """The cached copy. pooch keeps a download only if it is whole and has the right hash."""
        import pooch

        url, name = self._url(file), Path(file).name
        cache = pooch.os_cache("prefwidgets") / self.name
        try:
            return Path(pooch.retrieve(url, self.sha256[file], name, cache))
        except (OSError, ValueError) as error:
            raise DataUnavailable(
                f"Could not download {url} ({type(error).__name__}). Save it as {name} (unpacked, "
                f"if a zip) in a folder named {self.name}, then pass that as folder=, or "
                "set PREFWIDGETS_DATA to the folder above it."
            ) from error

    def fetch(self, file: str, folder: Folder) -> Path:
        return self.find(file, folder) or self.download(file)

    def _url(self, file: str) -> str:
        return f"{self.address}/{self.published_as.get(file, file)}"
