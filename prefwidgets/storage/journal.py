"""A study's file: JSON Lines, append-only, and safe to share between processes."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from prefwidgets.domain.values import plain
from prefwidgets.files import FilePath, replacing

Record = dict[str, Any]
Lines = list[tuple[int, Record]]
"""Records with their line numbers."""

FORMAT, VERSION = "prefwidgets", 3


class JournalError(ValueError):
    """A journal is damaged, is another study's, or is in a newer format."""


class NotSavedError(OSError):
    """A record could not be put on disk, and so did not enter the study."""


def to_line(record: Mapping[str, Any]) -> bytes:
    return json.dumps(record, ensure_ascii=False, allow_nan=False, default=plain).encode() + b"\n"


def as_stored(values: Mapping[str, Any]) -> Record:
    """The values as they come back from a journal."""
    return json.loads(to_line(values))


def read_header(source: FilePath | bytes) -> Record:
    if isinstance(source, bytes):
        return parse(source.partition(b"\n")[0], "the journal")[0][0][1]
    with Path(source).expanduser().open("rb") as file:
        return parse(file.readline(), source)[0][0][1]


def parse(data: bytes, source: object, first: int = 1) -> tuple[Lines, int]:
    """The records with their line numbers, and the bytes they take. A torn last line is left."""
    records: Lines = []
    lines = data.split(b"\n")
    for number, line in enumerate(lines, first):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            if number == first + len(lines) - 1 and number > 1:
                return records, len(data) - len(line)
            record = None
        if number == 1:
            _check_header(record, source)
        elif not isinstance(record, dict):
            raise damaged(source, number, "it is not a JSON record")
        records.append((number, record))
    if first == 1 and not lines[0].strip():
        _check_header(None, source)
    return records, len(data)


def damaged(source: object, line: int, cause: object) -> JournalError:
    return JournalError(
        f"Line {line} of {source} is damaged ({cause}). The file was left untouched: "
        "mend that line in a text editor, or restore a copy."
    )


@contextmanager
def reading(source: object, line: int, doubt: str = "") -> Iterator[None]:
    """A record that is valid JSON but makes no sense is damage too."""
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise damaged(source, line, f"{doubt}{type(error).__name__}: {error}") from error


def _check_header(header: Any, source: object) -> None:
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise JournalError(
            f"{source} is not a prefwidgets journal, or its line 1 is damaged. "
            "The file was left untouched. Choose another path."
        )
    check_version(header, source, 1)


def check_version(record: Record, source: object, line: int) -> int:
    if record.get("version") not in range(1, VERSION + 1):
        raise JournalError(
            f"Line {line} of {source} gives format version {record.get('version')!r}, and this "
            f"release reads up to {VERSION}. Upgrade prefwidgets to open a newer journal."
        )
    return record["version"]


class Journal:
    """Reads what is new in the file, and appends to it. Readers need no lock; writers take one."""

    def __init__(self, path: FilePath) -> None:
        self.path = Path(path).expanduser().resolve()  # a later chdir must not move it
        self._lock = FileLock(f"{self.path}.lock", timeout=60)
        self._offset, self._line, self._tail = 0, 1, b""

    @property
    def exists(self) -> bool:
        return self.path.exists() and self.path.stat().st_size > 0

    @contextmanager
    def locked(self) -> Iterator[None]:
        with self._saving():
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()

    def create(self, records: Iterable[Record]) -> None:
        """Write a new journal whole, or not at all. Call this while locked."""
        data = b"".join(map(to_line, records))
        with self._saving(), replacing(self.path) as scratch:
            scratch.write_bytes(data)
        self._offset, self._line, self._tail = 0, 1, b""
        self._advance(data)

    def read(self) -> Lines:
        """The records written since the last call, with their line numbers."""
        with self.path.open("rb") as file:
            file.seek(self._offset - len(self._tail))
            if file.read(len(self._tail)) != self._tail:
                raise JournalError(
                    f"{self.path} was replaced or edited while this study had it open. Reopen it "
                    "with pw.load(path), or keep what is in memory with study.save_to(new_path)."
                )
            data = file.read()
        if not data and self._offset:
            return []
        continues_line = bool(self._tail) and not self._tail.endswith(b"\n") and data[:1] == b"\n"
        records, size = parse(data[continues_line:], self.path, self._line + continues_line)
        self._advance(data[: size + continues_line])
        return records

    def append(self, record: Record) -> None:
        """Put a record on disk. Call this while locked, and after `read`."""
        data = (b"" if self._tail.endswith(b"\n") else b"\n") + to_line(record)
        with self._saving():
            try:
                with self.path.open("r+b") as file:
                    file.truncate(self._offset)  # a torn line, which nobody was told was saved
                    file.seek(self._offset)
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
            except OSError:
                os.truncate(self.path, self._offset)
                raise
        self._advance(data)

    def _advance(self, data: bytes) -> None:
        self._offset += len(data)
        self._line += data.count(b"\n")
        self._tail = (self._tail + data[-256:])[-256:]

    @contextmanager
    def _saving(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise not_saved(self.path, error) from error


def not_saved(path: Path, cause: OSError) -> NotSavedError:
    return NotSavedError(
        f"Not saved: {path} cannot be written ({cause.strerror or cause}). Mend that and try "
        "again, or move the study with study.save_to(new_path)."
    )
