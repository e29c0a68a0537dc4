"""A study's records in order, kept in step with its journal and with the state they add up to."""

import json
import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Generic, Self, TypeVar
from weakref import WeakMethod

from prefwidgets.domain.base import Domain
from prefwidgets.domain.given import domain_from_json
from prefwidgets.files import FilePath
from prefwidgets.storage.journal import (
    FORMAT,
    VERSION,
    Journal,
    JournalError,
    Record,
    damaged,
    not_saved,
    parse,
    to_line,
)
from prefwidgets.storage.state import State

S = TypeVar("S", bound=State)


class Log(Generic[S]):
    """`state` is always `first` with every record applied. With no journal it lives in memory."""

    def __init__(self, header: Record, first: S, journal: Journal | None = None) -> None:
        self.header, self.first, self.journal = header, first, journal
        self.state = first
        self.records: list[Record] = []
        self.revision = 0
        """Rises with each change, so that what was worked out from the state is known to be old."""
        self._followers: list[WeakMethod[Callable[[], None]]] = []
        self._depth, self._damage = 0, ""

    @classmethod
    def new(cls, kind: type[S], domain: Domain, settings: Mapping[str, Any]) -> Self:
        kind.check_settings(settings := as_stored(settings))
        header = {"format": FORMAT, "version": VERSION, "kind": kind.kind}
        header |= {"id": secrets.token_hex(8), "time": _now(), "settings": settings}
        return cls(header, kind(domain, settings, settings))

    @classmethod
    def read(cls, kind: type[S], source: FilePath | bytes) -> Self:
        """Replay a journal, or the bytes of one."""
        if isinstance(source, bytes):
            journal, lines = None, parse(source, "the journal")[0]
        else:
            lines = (journal := Journal(source)).read()
        name, header = journal.path if journal else "the journal", lines[0][1]
        if header.get("kind") != kind.kind:
            raise JournalError(
                f"{name} belongs to another study: its line 1 says {header.get('kind')!r}, not "
                f"{kind.kind!r}. Open it with pw.load(path), or choose another path."
            )
        with _reading(name, 1):
            kind.check_settings(settings := header["settings"])
            domain = domain_from_json(
                header.pop("options"), journal.path.parent if journal else None
            )
        log = cls(header, kind(domain, settings, settings), journal)
        log._take_in(lines[1:])
        return log

    @property
    def path(self) -> Path | None:
        return self.journal.path if self.journal else None

    def all_records(self) -> list[Record]:
        """The header and every record, as the journal has them."""
        return [as_stored(self.header | {"options": self.first.domain.to_json()}), *self.records]

    # Following the file.

    def refresh(self) -> None:
        """Take in what other logs on the same journal have appended."""
        if self._damage:  # the records after a damaged one were never taken in
            raise JournalError(self._damage)
        if self.journal and self.journal.path.exists():
            lines = self.journal.read()
            try:
                self._take_in(lines)
            except JournalError as error:
                self._damage = str(error)
                raise

    def _take_in(self, lines: list[tuple[int, Record]]) -> None:
        source = self.path or "the journal"
        for number, record in lines:
            with _reading(source, number):
                self._apply(record)
        if lines:
            with _reading(source, lines[-1][0], "or an earlier one that it does not fit; "):
                self.state.check()

    def _apply(self, record: Record) -> None:
        self.state = self.state.apply(record)
        self.records.append(record)
        self.revision += 1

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
        """Put a record on disk and then apply it. It must be valid: check it first."""
        record = as_stored({"type": type, **fields, "time": _now()})
        with self.writing():
            if self.journal:
                self.journal.append(record)
            self._apply(record)

    def amend(self, **fields: Any) -> None:
        """Put into the state what no record holds, such as a domain's constraint functions."""
        self.state = replace(self.state, **fields)

    def save_to(self, journal: Journal) -> None:
        """Write everything to a journal, which the caller has locked, and go on there."""
        journal.create(self.all_records())
        self.journal, self._damage = journal, ""

    def continue_from(self, other: Self) -> None:
        """Take another log's records in place of these, in the journal too."""
        with self.writing():
            assert self.path is not None
            other.save_to(Journal(self.path))
            self.header, self.first, self.journal = other.header, other.first, other.journal
            self.records, self.state = other.records, other.state
            self.revision += 1

    def subscribe(self, method: Callable[[], None]) -> None:
        self._followers.append(WeakMethod(method))

    def unsubscribe(self, method: Callable[[], None]) -> None:
        self._followers = [each for each in self._followers if each() not in (None, method)]


def as_stored(values: Mapping[str, Any]) -> Record:
    """The values as they come back from a journal."""
    return json.loads(to_line(values))


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@contextmanager
def _reading(source: object, line: int, doubt: str = "") -> Iterator[None]:
    """A record that is valid JSON but makes no sense is damage too."""
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise damaged(source, line, f"{doubt}{type(error).__name__}: {error}") from error
