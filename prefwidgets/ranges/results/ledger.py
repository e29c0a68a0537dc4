"""What was proposed and what was measured: the state that a range study's records add up to."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.values import plain
from prefwidgets.storage.journal import Record

Design = Any
"""A pool's key, or a mapping of conditions: a point in a space, or a run that a pool does not list.

Such a run may have a key too, under the pool's key column. If that is one of the pool's, the
mapping holds only the conditions in which the run differed from its row."""
Cell = float | str
"""An output as told: a number, or a limit such as "<0.1"."""


@dataclass(frozen=True)
class Proposal:
    design: Design
    target: str | None
    probability: float | None
    predicted: Mapping[str, float | None]
    aim: Record | None = None
    """Its target as that then was. A record need not hold it, since the settings do."""


@dataclass(frozen=True)
class Result:
    design: Design
    outputs: Mapping[str, Cell]
    """Those that were measured."""
    failed: bool = False
    proposal: int | None = None
    notes: Mapping[str, Any] = field(default_factory=dict)
    """The sheet's other columns."""
    sheet: int = 0
    """The same for results that were told together, or in sheets that have rows in common."""

    @cached_property
    def where(self) -> Hashable:
        return identity(self.design)

    @cached_property
    def readings(self) -> frozenset[tuple[str, Cell]]:
        return _cells(self.outputs)

    @property
    def content(self) -> Hashable:
        return self.where, self.readings, self.failed

    @property
    def empty(self) -> bool:
        return not (self.outputs or self.failed)

    @classmethod
    def from_json(cls, stored: Record, sheet: int) -> Self:
        outputs = {k: v if isinstance(v, str) else float(v) for k, v in stored["outputs"].items()}
        notes = {name: plain(note) for name, note in stored["notes"].items()}
        about = stored["failed"], stored["proposal"], notes
        return cls(_design(stored["design"]), outputs, *about, int(stored.get("sheet", sheet)))


@dataclass(frozen=True)
class Ledger:
    """Immutable, so that undoing is going back to an earlier one. No number is issued twice."""

    proposals: Mapping[int, Proposal] = field(default_factory=dict)
    results: dict[int, Result] = field(default_factory=dict)
    """By a number that stays with a result through its corrections."""
    earlier: Mapping[int, tuple[Result, ...]] = field(default_factory=dict)
    """What each result was before its corrections or its removal, so that an old sheet is known."""
    cancelled: frozenset[int] = frozenset()
    confirmed: frozenset[tuple[int, str, Cell]] = frozenset()
    """Values that the user has vouched for, each with its result and its output."""
    units: Mapping[str, str] = field(default_factory=dict)
    """The unit that a column was first told in, where the study gave it none."""
    last_proposal: int = 0
    next_result: int = 0

    @cached_property
    def answered(self) -> dict[int, Result]:
        """The latest result of each proposal that has one."""
        return {each.proposal: each for each in self.results.values() if each.proposal is not None}

    @cached_property
    def pending(self) -> list[int]:
        return [n for n in self.proposals if n not in self.answered and n not in self.cancelled]

    def design_of(self, proposal: int | None) -> Design | None:
        """As it was run, or else as it was proposed. None if it never was."""
        entry = self.answered.get(proposal or 0) or self.proposals.get(proposal or 0)
        return entry.design if entry else None

    def proposing(self, record: Record, targets: Iterable[Record]) -> Self:
        aims = {target["name"]: target for target in targets}
        made = {
            int(number): Proposal(
                **each | {"design": _design(each["design"]), "aim": aims.get(each["target"])}
            )
            for number, each in record["proposals"]
        }
        return replace(self, proposals={**self.proposals, **made}, last_proposal=max(made))

    def after(self, record: Record) -> Self:
        """The ledger after a "cancel", a "confirm", a "remove" or a "tell"."""
        match record["type"]:
            case "cancel":
                return replace(self, cancelled=self.cancelled | set(record["proposals"]))
            case "confirm":
                values = {(int(number), name, cell) for number, name, cell in record["values"]}
                return replace(self, confirmed=self.confirmed | values)
            case "remove":
                return self._with({}, record["results"])
        ledger = self.reserving(record)._with(told_in(record), record.get("removed", ()))
        units = {str(name): str(unit) for name, unit in record.get("units", {}).items()}
        return replace(ledger, units={**self.units, **units}) if units else ledger

    def reserving(self, record: Record) -> Self:
        """With the numbers of a "tell" taken, whether or not it stands."""
        after_each = (int(number) + 1 for number, _ in record["results"])
        return replace(
            self,
            last_proposal=max(self.last_proposal, int(record.get("reserved", 0))),
            next_result=max(self.next_result, int(record.get("issued", 0)), *after_each),
        )

    def _with(self, told: Mapping[int, Result], removed: Iterable[int]) -> Self:
        results, earlier = {**self.results, **told}, self.earlier
        if replaced := [number for number in (*told, *removed) if number in self.results]:
            earlier = {**earlier, **{n: (*earlier.get(n, ()), self.results[n]) for n in replaced}}
        for number in removed:
            results.pop(number, None)
        return replace(self, results=results, earlier=earlier)

    def holds(self, record: Record) -> bool:
        """Whether a result of an undone "tell" has been told again since."""
        undone = {n: result for n, result in told_in(record).items() if n not in self.results}
        first = min(undone, default=0)
        since = {result.content for number, result in self.results.items() if number > first}
        return any(result.content in since for result in undone.values())

    def rekeyed(
        self,
        moved: Mapping[Option, Option],
        key_column: str | None,
        was: Mapping[Option, Mapping[Any, Any]] = {},
    ) -> Self:
        """The ledger once the pool's rows have new keys. What has lost its row is dropped.

        A result keeps the conditions that it was run at, which `was` has if its row was edited.
        """

        def new(entry: Result | Proposal) -> Design | None:
            design, listed = entry.design, not isinstance(entry.design, Mapping)
            key = design if listed else plain(design.get(key_column))
            run_at = {str(k): v for k, v in was.get(key, {}).items() if isinstance(entry, Result)}
            if (now := moved.get(key, key)) is None and key is not None:
                return None
            if listed:
                return {key_column: now, **run_at} if run_at else now
            return {**run_at, **design, key_column: now} if key in moved or run_at else design

        def move(entries: Mapping[int, Any]) -> dict[int, Any]:
            designs = {n: new(entry) for n, entry in entries.items()}
            return {n: replace(entries[n], design=d) for n, d in designs.items() if d is not None}

        earlier = {n: (*move(dict(enumerate(was))).values(),) for n, was in self.earlier.items()}
        proposals, results = move(self.proposals), move(self.results)
        return replace(self, proposals=proposals, results=results, earlier=earlier)


def ask_record(proposals: Mapping[int, Proposal]) -> Record:
    return {"proposals": _stored(proposals, without="aim")}


def tell_record(results: Mapping[int, Result], **more: Any) -> Record:
    """The fields of a "tell", with those of `more` that hold anything."""
    return {"results": _stored(results)} | {name: value for name, value in more.items() if value}


def _stored(entries: Mapping[int, Any], without: str = "") -> list[tuple[int, Record]]:
    return [
        (number, {f.name: getattr(entry, f.name) for f in fields(entry) if f.name != without})
        for number, entry in entries.items()
    ]


def told_in(record: Record) -> dict[int, Result]:
    """The new and corrected results of a "tell". In version 1 they did not name their sheet."""
    first = min((int(number) for number, _ in record["results"]), default=0)
    return {int(number): Result.from_json(each, first) for number, each in record["results"]}


def key_of(domain: Domain, design: Design) -> Option | None:
    return plain(design.get(domain.key_column)) if isinstance(design, Mapping) else design


def identity(design: Design) -> Hashable:
    """The same for a design that has been through a spreadsheet."""
    return _cells(design) if isinstance(design, Mapping) else design


def _cells(values: Mapping[str, Any]) -> frozenset[tuple[str, Any]]:
    return frozenset((name, rounded(value)) for name, value in values.items())


def rounded(cell: Any) -> Any:
    """To 12 digits, by way of the 15 that a spreadsheet keeps, so that both round alike."""
    return float(f"{float(f'{cell:.15g}'):.12g}") if isinstance(cell, float) else plain(cell)


def _design(stored: Any) -> Design:
    return stored if isinstance(stored, dict) else plain(stored)
