"""A folder of journals and uploads. A study's name is that of its journal."""

import re
from collections.abc import Callable
from contextlib import suppress
from hashlib import blake2s
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from prefwidgets.files import replacing
from prefwidgets.storage.journal import Journal

FORBIDDEN = re.compile(r'[\\/:*?"<>|\0]')
"""What some system does not allow in a file's name."""


class Version(NamedTuple):
    """A journal as it is now."""

    name: str
    changed_ns: int
    size: int


class Folder:
    """`load` reads a journal, and is called again only once that has changed."""

    def __init__(self, root: Path, load: Callable[[Path], Any]) -> None:
        self.root, self._load = root, load
        self._loaded: dict[str, tuple[Version, Any]] = {}

    def versions(self) -> list[Version]:
        found = []
        for path in sorted(self.root.glob("*.jsonl")):
            with suppress(OSError):  # it has just been moved
                found.append(Version(path.stem, (stat := path.stat()).st_mtime_ns, stat.st_size))
        return found

    def read(self, version: Version) -> Any:
        name = version.name
        if name not in self._loaded or self._loaded[name][0] != version:
            self._loaded[name] = version, self._load(self.path(name))
        return self._loaded[name][1]

    def study(self, name: str) -> Any:
        for version in self.versions():
            if version.name == name and (study := self.read(version)):
                return study
        raise ValueError(f"There is no longer a study called {name}.")

    # Names.

    def path(self, name: str) -> Path:
        return self.root / f"{Path(name).name}.jsonl"

    def new_path(self, name: str) -> Path:
        """For a name that a person typed."""
        if not name.strip(". ") or FORBIDDEN.search(name):
            raise ValueError('Give the study a name, with none of \\ / : * ? " < > | in it.')
        if (path := self.path(name.strip())).exists():
            raise ValueError(f"There is a study called {name} already. Choose another name.")
        return path

    def free_path(self, name: str) -> Path:
        """With a number after the name, if that is taken."""
        name = FORBIDDEN.sub("-", name)
        names = chain([name], (f"{name}-{k}" for k in count(2)))
        return next(path for path in map(self.path, names) if not path.exists())

    # Changing. No file is ever replaced.

    def move(self, name: str, to: Path) -> None:
        to.parent.mkdir(exist_ok=True)
        with Journal(path := self.path(name)).locked():
            path.rename(to)
        Path(f"{path}.lock").unlink(missing_ok=True)

    def keep(self, name: str, content: bytes) -> Path:
        """Save an upload, under a longer name if another file has this one."""
        path = self.root / Path(name.replace("\\", "/")).name.lstrip(".")
        if path.exists() and path.read_bytes() != content:
            path = path.with_stem(f"{path.stem}-{blake2s(content, digest_size=4).hexdigest()}")
        if not path.exists():
            self.root.mkdir(parents=True, exist_ok=True)
            with replacing(path) as scratch:
                scratch.write_bytes(content)
        return path
