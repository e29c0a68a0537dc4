"""What was proposed and what was measured: the state that a range study's records add up to."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.values import plain
from prefwidgets.storage.journal import Record

Design = Any
"""A pool's key, or a mapping from a space's dimensions to their values."""
RESULT_ID, STUDY_ID = "result id", "study id"
"""The headers under which a sheet that goes out says whose rows it has."""


@dataclass(frozen=True)
class Proposal:
    design: Design
    target: str | None
    probability: float | None
    predicted: Mapping[str, float | None]


@dataclass(frozen=True)
class Result:
    design: Design
    outputs: Mapping[str, float]
    """Those that were measured."""
    failed: bool = False
    proposal: int | None = None
    notes: Mapping[str, Any] = field(default_factory=dict)
    """The sheet's other columns."""
    source: str | None = None
    """The name of the file that told or last corrected it; None for a frame."""


@dataclass(frozen=True)
class Ledger:
    """Immutable, so that undoing is going back to an earlier one."""

    proposals: Mapping[int, Proposal] = field(default_factory=dict)
    results: Mapping[int, Result] = field(default_factory=dict)
    """By a number that stays with a result through its corrections."""
    earlier: Mapping[int, tuple[Result, ...]] = field(default_factory=dict)
    """What each result was before its corrections or its removal, so that an old sheet is known."""
    cancelled: frozenset[int] = frozenset()
    last_proposal: int = 0
    confirmed: frozenset[tuple[int, str, float]] = frozenset()

    def id_of(self, number: int, study: str) -> str:
        return f"r{number}-{study[1:]}-{len(self.earlier.get(number, ()))}"

    @property
    def pending(self) -> list[int]:
        closed = self.cancelled | {result.proposal for result in self.results.values()}
        return [number for number in self.proposals if number not in closed]

    @property
    def next_result(self) -> int:
        return max([*self.results, *self.earlier], default=-1) + 1

    @property
    def designs(self) -> dict[int, Design]:
        """Each proposal's design: as it was run, or else as proposed."""
        run = {r.proposal: r.design for r in self.results.values() if r.proposal is not None}
        return {n: run.get(n, proposal.design) for n, proposal in self.proposals.items()}

    def after(self, record: Record) -> Self:
        """The ledger with one record of type "ask", "tell", "cancel" or "remove" added."""
        if record["type"] == "ask":
            new = {int(number): Proposal(**_keyed(each)) for number, each in record["proposals"]}
            return replace(self, proposals={**self.proposals, **new}, last_proposal=max(new))
        if record["type"] == "tell":
            told = {int(number): _result(each) for number, each in record["results"]}
            last = max(self.last_proposal, record.get("reserved", 0))
            results, earlier = {**self.results, **told}, self._superseding(told)
            return replace(self, results=results, earlier=earlier, last_proposal=last)
        if record["type"] == "cancel":
            return replace(self, cancelled=self.cancelled | set(record["proposals"]))
        kept = {n: result for n, result in self.results.items() if n not in record["results"]}
        return replace(self, results=kept, earlier=self._superseding(record["results"]))

    def reserving(self, record: Record) -> Self:
        """The ledger after a "tell" that was undone, whose numbers are not given again."""
        earlier = {int(number): () for number, _ in record["results"]} | {**self.earlier}
        last = max(self.last_proposal, record.get("reserved", 0))
        return replace(self, earlier=earlier, last_proposal=last)

    def _superseding(self, numbers: Iterable[int]) -> dict[int, tuple[Result, ...]]:
        known = self.results.keys() & numbers
        return {**self.earlier, **{n: (*self.earlier.get(n, ()), self.results[n]) for n in known}}

    def rekeyed(self, moved: Mapping[Any, Any]) -> Self:
        """The ledger once the pool's rows have new keys. What has lost its row is dropped."""

        def move(entries: Mapping[int, Any]) -> dict[int, Any]:
            keys = {n: moved.get(entry.design, entry.design) for n, entry in entries.items()}
            return {n: replace(entries[n], design=k) for n, k in keys.items() if k is not None}

        earlier = {n: (*move(dict(enumerate(was))).values(),) for n, was in self.earlier.items()}
        proposals, results = move(self.proposals), move(self.results)
        return replace(self, proposals=proposals, results=results, earlier=earlier)


def key_of(domain: Domain, design: Design) -> Option | None:
    return plain(design.get(domain.key_column)) if isinstance(design, Mapping) else design


def _keyed(stored: Mapping[str, Any]) -> dict[str, Any]:
    design = stored["design"]
    return {**stored, "design": design if isinstance(design, dict) else plain(design)}


def _result(stored: Mapping[str, Any]) -> Result:
    outputs = {name: float(value) for name, value in stored["outputs"].items()}
    return replace(Result(**_keyed(stored)), outputs=outputs)
