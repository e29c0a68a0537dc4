"""Which records are undone, and which of them one writer may undo or redo next."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

from prefwidgets.storage.journal import Record


@dataclass
class History:
    """Records go by their positions. A writer's own are those that it wrote, and those that it
    found on opening unless their writer turns out to be still at work. So undo goes on after a
    restart, and never takes what is someone else's."""

    records: list[Record] = field(default_factory=list)
    positions: dict[str, int] = field(default_factory=dict)
    undone: set[int] = field(default_factory=set)
    _actions: list[int] = field(default_factory=list)
    _redoable: list[int] = field(default_factory=list)
    _others: set[str] = field(default_factory=set)
    """Other writers that are at work, and the ids of the records that they undid or restored."""

    def add(self, record: Record, own: bool) -> int:
        """Take in a record, and return the first position whose effect it changes."""
        position = changed = len(self.records)
        if not own:
            self._others.update(filter(None, [writer_of(record["id"]), record.get("of")]))
        if record["type"] in ("undo", "redo"):
            changed = self.positions[record["of"]]
            self._redoable = [each for each in self._redoable if each != changed]
            if record["type"] == "undo":
                self.undone.add(changed)
                self._redoable += [changed] * own
            else:
                self.undone.discard(changed)
        elif own and is_action(record):
            self._actions.append(position)
            self._redoable = [k for k in self._redoable if not _same_rater(self.records[k], record)]
        self.positions[record["id"]] = position
        self.records.append(record)
        return changed

    def subject(self, record: Record) -> Record:
        """What an undo or a redo acts on; any other record is its own subject."""
        return self.records[self.positions[record["of"]]] if "of" in record else record

    def to_undo(self, rater: Any = None) -> int | None:
        done = (k for k in reversed(self._actions) if k not in self.undone)
        return self._first(done, rater)

    def to_redo(self, rater: Any = None) -> int | None:
        return self._first(reversed(self._redoable), rater)

    def _first(self, positions: Iterator[int], rater: Any) -> int | None:
        ids = ((k, self.records[k]["id"]) for k in positions)
        own = (k for k, each in ids if self._others.isdisjoint([each, writer_of(each)]))
        theirs = (k for k in own if _same_rater(self.records[k], {"rater": rater}))
        position = next(theirs, None)
        if position is not None and sets_options(self.records[position]):
            # Later records use the keys that this one gave, or that it was undone to.
            later = enumerate(self.records[position + 1 :], position + 1)
            if any(r["type"] not in ("undo", "redo") and k not in self.undone for k, r in later):
                return None
        return position

    def forget(self, position: int) -> None:
        """It can no longer be restored."""
        self._redoable.remove(position)

    def copy(self) -> Self:
        return type(self)(*(part.copy() for part in vars(self).values()))


def writer_of(record_id: str) -> str:
    """Each open study begins its records' ids alike. Before format version 3, they did not."""
    writer, mark, _ = record_id.partition(":")
    return writer if mark else ""


def sets_options(record: Record) -> bool:
    return "options" in record or "then" in record


def is_action(record: Record) -> bool:
    """Whether a user did it, and so can take it back. Bookkeeping is marked "final"."""
    by_code = record["type"] == "options" and record.get("by") != "hand"
    return not (record.get("final") or by_code or record["type"] in ("undo", "redo", "run"))


def _same_rater(one: Record, other: Record) -> bool:
    """A record that names no rater may be anyone's."""
    return None in (raters := [one.get("rater"), other.get("rater")]) or raters[0] == raters[1]
