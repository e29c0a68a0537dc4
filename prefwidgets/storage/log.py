"""A study's records in order, kept in step with its journal and with the state they add up to."""

import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from datetime import UTC, datetime
from os.path import relpath
from pathlib import Path
from typing import Any, Generic, Literal, Self, TypeVar
from weakref import WeakMethod

from prefwidgets.domain.base import Domain
from prefwidgets.domain.given import domain_from_json
from prefwidgets.files import FilePath
from prefwidgets.storage.history import History, sets_options
from prefwidgets.storage.journal import (
    FORMAT,
    VERSION,
    Journal,
    JournalError,
    Lines,
    Record,
    as_stored,
    check_version,
    not_saved,
    parse,
    reading,
)
from prefwidgets.storage.migration import from_version_1
from prefwidgets.storage.state import State

S = TypeVar("S", bound=State)

CHECKPOINTS = 8
"""The latest states are kept, so that an undo seldom replays from the start."""


class Log(Generic[S]):
    """`state` is `first` with each record applied that is not undone. The journal is optional."""

    def __init__(self, header: Record, first: S, journal: Journal | None = None) -> None:
        self.header, self.first, self.journal = header | {"version": VERSION}, first, journal
        self.state, self.history = first, History()
        self.stored_version: int = header["version"]
        self.revision = 0
        """Rises with each change, so that what was worked out from the state is known to be old."""
        self._before: dict[int, S] = {}
        self._followers: list[WeakMethod[Callable[[], None]]] = []
        self._depth, self._damage, self._writer = 0, "", secrets.token_hex(4)

    @classmethod
    def new(cls, kind: type[S], domain: Domain, settings: Mapping[str, Any]) -> Self:
        kind.check_settings(settings := as_stored(settings))
        header = {"format": FORMAT, "version": VERSION, "kind": kind.kind, **_stamp()}
        return cls(header | {"settings": settings}, kind(domain, settings, settings))

    @classmethod
    def read(cls, kind: type[S], source: FilePath | bytes) -> Self:
        """Replay a journal, or the bytes of one."""
        if isinstance(source, bytes):
            journal, lines = None, parse(source, "the journal")[0]
        else:
            lines = (journal := Journal(source)).read()
        name, (_, header) = journal.path if journal else "the journal", lines.pop(0)
        if header.get("kind") != kind.kind:
            raise JournalError(
                f"{name} belongs to another study: its line 1 says {header.get('kind')!r}, not "
                f"{kind.kind!r}. Open it with pw.load(path), or choose another path."
            )
        with reading(name, 1):
            kind.check_settings(settings := {**kind.defaults, **header["settings"]})
            header["id"] = str(header["id"])
            folder = _pictures(journal.path, header.pop("pictures", ".")) if journal else None
            domain = domain_from_json(header.pop("options"), folder)
        if header["version"] == 1:
            old = next((k for k, (_, r) in enumerate(lines) if "version" in r), len(lines))
            lines[:old] = from_version_1(header, lines[:old], name, kind.migrated)
        log = cls(header, kind(domain, settings, settings), journal)
        log._take_in(lines, own=True)
        return log

    def fork(self) -> Self:
        """A copy in memory, on which a record can be tried out."""
        copy = type(self)(self.header, self.first)
        copy.state, copy.history, copy._before = self.state, self.history.copy(), {**self._before}
        return copy

    @property
    def path(self) -> Path | None:
        return self.journal.path if self.journal else None

    @property
    def records(self) -> Sequence[Record]:
        return self.history.records

    @property
    def time(self) -> str:
        """When it last changed. Of two copies of one study, this tells the later."""
        return str((self.records[-1] if self.records else self.header).get("time"))

    def all_records(self, path: Path | None = None) -> list[Record]:
        """The header and every record, as a new journal at this path would have them."""
        header, domain = self.header | {"options": self.first.domain.to_json()}, self.state.domain
        if path and domain.folder and any(column.kind == "picture" for column in domain.columns):
            with suppress(ValueError):  # on another drive
                header["pictures"] = Path(relpath(domain.folder, path.parent)).as_posix()
        return [as_stored(header), *self.records]

    # Reading records.

    def refresh(self) -> None:
        """Take in what other logs on the same journal have appended."""
        if self._damage:  # the records after a damaged one were never taken in
            raise JournalError(self._damage)
        if self.journal and self.journal.path.exists() and (lines := self.journal.read()):
            history = self.history.copy()
            try:
                self._take_in(lines, own=False)
            except JournalError as error:
                self.history, self._damage = history, str(error)
                raise

    def _take_in(self, lines: Lines, own: bool) -> None:
        source, start, numbers = self.path or "the journal", len(self.records), {}
        for number, record in lines:
            with reading(source, number):
                if record["type"] == "upgrade":
                    self.stored_version = check_version(record, source, number)
                    continue
                numbers[len(self.records)] = number
                start = min(start, self.history.add(record, own))
        if numbers:
            last = lines[-1][0]
            state = self._replay(start, len(self.records), lambda k: numbers.get(k, last))
            with reading(source, last, "or an earlier one that it does not fit; "):
                state.check()
            self._become(state, len(self.records) - len(numbers))

    def _replay(self, start: int, end: int, line: Callable[[int], int] | None = None) -> S:
        """The state before position `end`, where all that comes before `start` is as it was."""
        start = max((k for k in self._before if k <= start), default=0)
        state, history = self._before.get(start, self.first), self.history
        for position, record in enumerate(self.records[start:end], start):
            with reading(self.path or "the journal", line(position)) if line else nullcontext():
                if "of" in record:
                    record = record | {"record": history.subject(record)}
                undone = position in history.undone
                state = state.pass_over(record) if undone else state.apply(record)
            self._before[position + 1] = state
            self._before.pop(position + 1 - CHECKPOINTS, None)
        return state

    def _become(self, state: S, known: int) -> None:
        """Keep the domain that the code gave, unless the records from `known` on replace it."""
        if not any(sets_options(self.history.subject(r)) for r in self.records[known:]):
            state = replace(state, domain=self.state.domain)
        self.state, self.revision = state, self.revision + 1
        self._before[len(self.records)] = state

    # Changing.

    @contextmanager
    def writing(self) -> Iterator[S]:
        """Check the state and append with no other writer in between; then tell the followers."""
        revision = self.revision
        with self.journal.locked() if self.journal else nullcontext():
            if self.journal and not self.journal.path.exists():
                raise not_saved(self.journal.path, FileNotFoundError("it was deleted or moved"))
            self.refresh()
            self._depth += 1
            try:
                yield self.state
            finally:
                self._depth -= 1
        if not self._depth and self.revision != revision:
            for follower in [*self._followers]:
                if callback := follower():
                    callback()

    def append(self, type: str, **fields: Any) -> None:
        """Put a record on disk, if it applies, and take it in. One action is one record."""
        record = as_stored({"type": type, **fields, **_stamp(f"{self._writer}:")})
        with self.writing() as state:
            after = None if "of" in record else state.apply(record)
            if self.journal and self.stored_version < VERSION:
                self.journal.append({"type": "upgrade", "version": VERSION})
                self.stored_version = VERSION
            if self.journal:
                self.journal.append(record)
            start, end = self.history.add(record, own=True), len(self.records)
            self._become(after or self._replay(start, end), end - 1)
            self._before.pop(end - CHECKPOINTS, None)

    def next_step(self, step: Literal["undo", "redo"], rater: Any = None) -> int | None:
        """The position of the record that an undo or a redo would act on."""
        return (self.history.to_undo if step == "undo" else self.history.to_redo)(rater)

    def describe(self, position: int) -> str:
        return self._replay(position, position).describe(self.records[position])

    def amend(self, **fields: Any) -> None:
        """Put into the state what no record holds, such as a domain's constraint functions."""
        self.state = self._before[len(self.records)] = replace(self.state, **fields)

    def save_to(self, journal: Journal) -> None:
        """Write everything to a journal, which the caller has locked, and go on there."""
        journal.create(self.all_records(journal.path))
        self.journal, self.stored_version, self._damage = journal, VERSION, ""

    def continue_from(self, other: Self) -> None:
        """Take another log's records and journal in place of these, and tell the followers."""
        self.header, self.first, self.journal = other.header, other.first, other.journal
        self.state, self.history, self._before = other.state, other.history, other._before
        self.stored_version, self._damage = other.stored_version, ""
        with self.writing():
            self.revision += 1

    def subscribe(self, method: Callable[[], None]) -> None:
        self._followers.append(WeakMethod(method))

    def unsubscribe(self, method: Callable[[], None]) -> None:
        self._followers = [each for each in self._followers if each() not in (None, method)]


def _pictures(journal: Path, relative: str) -> Path:
    """A journal from elsewhere must not point outside its own folder and the working one."""
    folder = (journal.parent / relative).resolve()
    within = any(map(folder.is_relative_to, [journal.parent, Path.cwd()]))
    return folder if within else journal.parent


def _stamp(writer: str = "") -> Record:
    return {
        "id": writer + secrets.token_hex(6),
        "time": datetime.now(UTC).isoformat(timespec="microseconds"),
    }
