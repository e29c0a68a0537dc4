"""The folder in which `start` keeps uploads and journals."""

from contextlib import suppress
from datetime import datetime
from hashlib import blake2s
from itertools import count
from pathlib import Path

from prefwidgets.files import replacing
from prefwidgets.loading import load
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.storage.journal import Journal, JournalError, read_header
from prefwidgets.tables import SUFFIXES
from prefwidgets.widgets.base import File

AnyStudy = PreferenceStudy | RangeStudy


class StudyFolder:
    """A study's name is that of its journal."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._loaded: dict[Path, tuple[tuple[int, int], AnyStudy]] = {}

    def names(self) -> list[str]:
        """The studies, with the one that was changed last in front."""
        found = {}
        for path in self.folder.glob("*.jsonl"):
            with suppress(OSError, JournalError):  # other programs write JSON Lines too
                read_header(path)
                found[path.stem] = path.stat().st_mtime
        return sorted(found, key=found.__getitem__, reverse=True)

    def study(self, name: str) -> AnyStudy:
        if not (path := self.path(name)).exists():
            raise ValueError(f"There is no longer a study called {name}.")
        stamp = path.stat().st_mtime_ns, path.stat().st_size
        if path not in self._loaded or self._loaded[path][0] != stamp:
            self._loaded[path] = stamp, load(path)
        return self._loaded[path][1]

    def changed(self, name: str) -> str:
        return f"{datetime.fromtimestamp(self.path(name).stat().st_mtime):%Y-%m-%d %H:%M}"

    def path(self, name: str) -> Path:
        if not name.strip(". ") or {*name} & {*'\\/:*?"<>|\0'}:
            raise ValueError('Give the study a name, with none of \\ / : * ? " < > | in it.')
        return self.folder / f"{name}.jsonl"

    def new_path(self, name: str) -> Path:
        if (path := self.path(name.strip())).exists():
            raise ValueError(f"There is a study called {name} already. Choose another name.")
        return path

    def free_name(self, stem: str) -> str:
        stem = "".join("-" if letter in '\\/:*?"<>|' else letter for letter in stem)
        names = (f"{stem}-{k}" if k > 1 else stem for k in count(1))
        return next(name for name in names if not self.path(name).exists())

    def rename(self, name: str, new: str) -> None:
        with Journal(self.path(name)).locked():
            self.path(name).rename(self.new_path(new))
        Path(f"{self.path(name)}.lock").unlink(missing_ok=True)

    def keep(self, file: File) -> Path:
        """Save an upload without replacing another file."""
        path = self.folder / Path(file.name.replace("\\", "/")).name.lstrip(".")
        if path.suffix.lower() not in (*SUFFIXES, ".jsonl"):
            raise ValueError(
                f"{file.name} is not a CSV, Excel, LibreOffice or Parquet file. Save it as one."
            )
        if path.suffix == ".jsonl":
            load(file.content)
        self.folder.mkdir(parents=True, exist_ok=True)
        if path.exists() and path.read_bytes() != file.content:
            path = path.with_stem(f"{path.stem}-{blake2s(file.content, digest_size=4).hexdigest()}")
        if not path.exists():
            with replacing(path) as scratch:
                scratch.write_bytes(file.content)
        return path
