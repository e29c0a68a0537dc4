"""What a telling changed, old and new, as data and in words."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import pandas as pd

from prefwidgets.domain.base import Domain
from prefwidgets.ranges.results.frames import cells_of, name_of
from prefwidgets.ranges.results.ledger import Ledger, Result, rounded
from prefwidgets.tables.roles import Roles
from prefwidgets.words import counted, listed


class Change(NamedTuple):
    """One cell. None is a blank."""

    result: str
    column: str
    old: Any
    new: Any

    def __str__(self) -> str:
        return f"{self.column} of {self.result} from {shown(self.old)} to {shown(self.new)}"

    def as_kept(self) -> str:
        return f"{self.column} of {self.result} at {shown(self.old)}, not {shown(self.new)}"


@dataclass(eq=False, repr=False)
class Told(int):
    """How many rows were new. It prints as an account of all that was done.

    Attributes:
        corrected: How many rows changed a result.
        known: How many the study had already.
        reading: The role that each column got.
    """

    new: int
    corrected: int
    known: int
    reading: Roles
    remarks: list[str]
    _changes: Sequence[Change]
    _kept: Sequence[Change]
    _replicates: int

    def __new__(cls, new: int, *_: Any) -> Self:
        return super().__new__(cls, new)

    @property
    def changes(self) -> pd.DataFrame:
        """Each cell of an earlier result that changed: its `result`, `column`, `old` and `new`."""
        return pd.DataFrame(self._changes, columns=Change._fields, dtype=object)

    @property
    def kept(self) -> pd.DataFrame:
        """The same for each cell that stays `old`, although the sheet has it as `new`."""
        return pd.DataFrame(self._kept, columns=Change._fields, dtype=object)

    def __repr__(self) -> str:
        lines = [f"{self.new} new, {self.corrected} corrected, {self.known} known already"]
        if self._replicates:
            lines += [f"Added {counted(self._replicates, 'replicate')} of earlier designs."]
        lines += [f"Changed {listed(self._changes)}."] if self._changes else []
        lines += [f"Kept {listed(map(Change.as_kept, self._kept))}."] if self._kept else []
        return "\n".join([*lines, *self.remarks])

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        """A notebook also shows how the table was read."""
        printer.text(f"{self!r}\n{self.reading!r}")


def differences(domain: Domain, number: int, old: Result, new: Result) -> list[Change]:
    was, now = (
        cells_of(domain, each.design)
        | {**each.outputs, "failed": each.failed, "proposal": each.proposal, **each.notes}
        for each in (old, new)
    )
    name = name_of(domain, number, old)
    return [
        Change(name, column, was.get(column), now.get(column))
        for column in was | now
        if rounded(was.get(column)) != rounded(now.get(column))
    ]


def in_words(
    domain: Domain, ledger: Ledger, told: Mapping[int, Result], removed: Iterable[int]
) -> str:
    """What these results and removals do to the ledger, as words that can follow "Took back"."""
    old = ledger.results
    new = {number: result for number, result in told.items() if number not in old}
    changes = [c for n in told if n in old for c in differences(domain, n, old[n], told[n])]
    gone = {number: old[number] for number in removed if number in old}
    parts = [
        new and f"{counted(len(new), 'new result')}: {with_outputs(domain, new, 4)}",
        changes and f"the change of {listed(changes)}",
        gone and f"the removal of {with_outputs(domain, gone)}",
    ]
    return ", and ".join(part for part in parts if part) or "a telling that changed nothing"


def removal(domain: Domain, results: Mapping[int, Result]) -> str:
    return f"Removed {with_outputs(domain, results)}."


def with_outputs(domain: Domain, results: Mapping[int, Result], most: int = 12) -> str:
    """Such as "proposal 3 (yield 55, purity 0.9); result 4 (failed)"."""
    parts = []
    for number, result in results.items():
        cells = ["failed"] * result.failed + [f"{k} {shown(v)}" for k, v in result.outputs.items()]
        parts.append(f"{name_of(domain, number, result)} ({listed(cells, 4, ', ')})")
    return listed(parts, most)


def shown(cell: Any) -> str:
    if cell is None or isinstance(cell, bool):
        return {None: "blank", True: "yes", False: "no"}[cell]
    return f"{cell:.12g}" if isinstance(cell, float) else f"{cell!s:.80}"
