"""What both kinds of study share: their state is a replay of the records in their journal."""

import json
import secrets
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, ClassVar, Self
from weakref import WeakMethod

import pandas as pd

from prefwidgets.domain.edits import key_changes, keys_after_edits, with_earlier_roles
from prefwidgets.domain.table import Domain, Table, as_domain, domain_from_json
from prefwidgets.domain.values import plain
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


class Logbook:
    """A subclass calls `_open`, changes only through `_record`, and keeps its state in `_apply`."""

    kind: ClassVar[str]
    domain: Domain
    settings: dict[str, Any]
    _passed: dict[str, Any]
    """The settings as code last gave them, whatever was changed by hand since."""

    # What a subclass provides.

    def _start(self) -> None:
        """Set up the state of a study that has `domain` and `settings`, and no record yet."""
        raise NotImplementedError

    def _check_settings(self, settings: Mapping[str, Any]) -> None:
        """Raise `ValueError` unless these are valid settings. It may run before `_start`."""
        raise NotImplementedError

    def _check_state(self) -> None:
        """Raise unless the records that were read add up to a study that can be shown."""
        raise NotImplementedError

    def keys_in_use(self) -> Collection[Any]:
        """The table's keys, as a journal holds them, that have an answer or a result."""
        raise NotImplementedError

    @property
    def can_undo(self) -> bool:
        raise NotImplementedError

    def _apply(self, record: Record) -> None:
        """Take in one record; a subclass handles its own types and passes on the rest.

        An "options" record has `moved`: [old key, new key or None] for each key that changed.
        """
        if record["type"] == "settings":
            self._check(self.settings | record["values"])
            self.settings = self.settings | record["values"]
            if record["by"] == "code":
                self._passed = self._passed | record["values"]
        elif record["type"] == "options":
            self.domain = domain_from_json(record["options"], getattr(self.domain, "folder", None))
        else:
            raise ValueError(f"unknown record type {record['type']!r}")

    # Opening.

    def _open(
        self, domain: Domain, settings: Mapping[str, Any], path: FilePath | None, seed: int | None
    ) -> None:
        """Start a study, or resume the one at `path`. Only changed settings are recorded."""
        drawn = secrets.randbits(32) if seed is None else seed
        passed = json.loads(to_line({**settings, "seed": drawn}))
        self._check(passed)
        journal = None if path is None else Journal(path)
        with journal.locked() if journal and not journal.exists else nullcontext():
            if journal is None or not journal.exists:
                header = {"format": FORMAT, "version": VERSION, "kind": self.kind}
                header |= {"id": secrets.token_hex(8), "time": _now(), "settings": passed}
                self._begin(header, domain, journal)
                if journal:
                    journal.create(self._all_records())
                return
        self._replay(journal.read(), journal, journal.path)
        if seed is None:
            del passed["seed"]
        changed = {name: new for name, new in passed.items() if new != self._passed.get(name)}
        self._resume(domain, changed)

    def _check(self, settings: Mapping[str, Any]) -> None:
        if not isinstance(seed := settings["seed"], int) or seed < 0:
            raise ValueError(f"seed must be a whole number of 0 or more, or None, not {seed!r}.")
        self._check_settings(settings)

    def _resume(self, domain: Domain, changed: dict[str, Any]) -> None:
        """Record how the code's options and settings differ from the journal's, or refuse them."""
        domain = with_earlier_roles(self.domain, domain)
        options = domain.to_json()
        if to_line(options) != to_line(self.domain.to_json()):
            with self._writing():
                source = self.path or "The journal"
                moved = key_changes(self.domain, domain, self.keys_in_use, source)
                self._record("options", options=options, moved=moved)
        self.domain = domain  # with its constraint functions and its pictures' folder
        if changed:
            self._record("settings", values=changed, by="code")

    @classmethod
    def load(cls, source: FilePath | bytes) -> Self:
        """Reopen a study from its journal alone. From bytes, it reads no picture files."""
        study = cls.__new__(cls)
        if isinstance(source, bytes):
            study._replay(parse(source, "the journal")[0], None, "the journal")
        else:
            journal = Journal(source)
            study._replay(journal.read(), journal, journal.path)
        return study

    def _begin(self, header: Record, domain: Domain, journal: Journal | None) -> None:
        self._header, self._first_domain, self._journal = header, domain, journal
        self.domain, self.settings, self._passed = domain, header["settings"], header["settings"]
        self._records: list[Record] = []
        self._followers: list[WeakMethod[Callable[[], None]]] = []
        self._depth, self._damage = 0, ""
        self._start()

    def _replay(
        self, lines: list[tuple[int, Record]], journal: Journal | None, source: object
    ) -> None:
        header = lines[0][1]
        if header.get("kind") != self.kind:
            raise JournalError(
                f"{source} belongs to another study: its line 1 says {header.get('kind')!r}, not "
                f"{self.kind!r}. Open it with pw.load(path), or choose another path."
            )
        with _reading(source, 1):
            self._check(header["settings"])
            folder = journal.path.parent if journal else None
            domain = domain_from_json(header.pop("options"), folder)
            self._begin(header, domain, journal)
        self._take_in(lines[1:], source)

    def _take_in(self, lines: list[tuple[int, Record]], source: object) -> None:
        for number, record in lines:
            with _reading(source, number):
                self._apply(record)
            self._records.append(record)
        if lines:
            with _reading(source, lines[-1][0], "or an earlier one that it does not fit; "):
                self._check_state()

    # Changing.

    def refresh(self) -> None:
        """Take in what other studies open on the same path have recorded."""
        if self._damage:  # the records after a damaged one were never taken in
            raise JournalError(self._damage)
        if self._journal and self._journal.path.exists():
            lines = self._journal.read()
            try:
                self._take_in(lines, self.path)
            except JournalError as error:
                self._damage = str(error)
                raise

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Check and record with no other writer in between, and then tell the followers."""
        count = len(self._records)
        with self._journal.locked() if self._journal else nullcontext():
            if self._journal and not self._journal.path.exists():
                raise not_saved(self._journal.path, FileNotFoundError("it was deleted or moved"))
            self.refresh()
            self._depth += 1
            try:
                yield
            finally:
                self._depth -= 1
        if not self._depth and len(self._records) > count:
            self._notify()

    def _notify(self) -> None:
        for follower in [*self._followers]:
            if callback := follower():
                callback()

    def _record(self, type: str, **fields: Any) -> None:
        """Put a record on disk and then apply it. It must be valid: check it first."""
        record = json.loads(to_line({"type": type, **fields, "time": _now()}))
        with self._writing():
            if self._journal:
                self._journal.append(record)
            self._records.append(record)
            self._apply(record)

    def undo(self) -> None:
        """Take back the last action; see `can_undo`."""
        with self._writing():
            if not self.can_undo:
                raise ValueError("There is nothing to undo.")
            self._record("undo")

    def change_settings(self, **values: Any) -> None:
        """Change settings from now on. They are saved, and stand until the code's own change."""
        for name in values.keys() - self.settings.keys():
            raise ValueError(f"There is no setting {name!r}. Use one of {[*self.settings]}.")
        self._check(self.settings | json.loads(to_line(values)))
        self._record("settings", values=values, by="hand")

    def accept_edits(self, table: pd.DataFrame | FilePath) -> None:
        """Go on with an edited table: each record stays with its key, or its row's name."""
        with self._writing():
            old = self.domain
            if not isinstance(old, Table):
                raise ValueError("A space has no rows to edit. Pass the new space to the study.")
            new = as_domain(
                table, label=old.rows.index.name, features=[f.name for f in old.features]
            )
            assert isinstance(new, Table)
            now = keys_after_edits(old, new)
            if lost := [old.labels[old.position(k)] for k in self.keys_in_use() if now[k] is None]:
                raise ValueError(
                    f"{lost[:10]} have records, but are not in the table. Restore them."
                )
            moved = [(before, after) for before, after in now.items() if before != after]
            self._record("options", options=new.to_json(), moved=moved)

    def subscribe(self, method: Callable[[], None]) -> None:
        """Call a bound method after each change, for as long as its object lives."""
        self._followers.append(WeakMethod(method))

    def unsubscribe(self, method: Callable[[], None]) -> None:
        self._followers = [each for each in self._followers if each() not in (None, method)]

    # Reading.

    @property
    def seed(self) -> int:
        return self.settings["seed"]

    @property
    def path(self) -> Path | None:
        return self._journal.path if self._journal else None

    @property
    def features(self) -> pd.DataFrame:
        """Each column, how it was understood, and whether it is learned from."""
        rows = [(column.name, column.kind, column.used) for column in self.domain.columns]
        return pd.DataFrame(rows, columns=["column", "kind", "used"]).set_index("column")

    def _all_records(self) -> list[Record]:
        header = self._header | {"options": self._first_domain.to_json()}
        return [json.loads(to_line(header)), *self._records]


def moved_keys(record: Record) -> dict[Any, Any]:
    """From an "options" record: the new key, or None, for each key that changed."""
    return {plain(before): plain(after) for before, after in record["moved"]}


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@contextmanager
def _reading(source: object, line: int, doubt: str = "") -> Iterator[None]:
    """A record that is valid JSON but makes no sense is damage too."""
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise damaged(source, line, f"{doubt}{type(error).__name__}: {error}") from error
