"""From what a user tells to the record that holds it, and the account of what that changes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any, Unpack

import pandas as pd

from prefwidgets.ranges.results import checks
from prefwidgets.ranges.results.foreign import refuse_foreign, refuse_misfits
from prefwidgets.ranges.results.ledger import tell_record
from prefwidgets.ranges.results.match import Results
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.results.merge import Merge, merge
from prefwidgets.ranges.results.read import (
    Rows,
    Sheet,
    SheetReader,
    is_file,
    load,
    refuse_too_many,
)
from prefwidgets.ranges.results.told import Told, as_kept, listed, removal, with_outputs
from prefwidgets.storage.journal import Record
from prefwidgets.tables import Reading, Source, errors_naming, require_columns
from prefwidgets.tables.cells import fold
from prefwidgets.tables.reading import name_of
from prefwidgets.tables.roles import Roles

Replicates = bool | Collection[Any] | None
"""True if every row is a further run, False if changed rows are corrections, or else the rows
that are further runs."""
_STANDS = "The later change stands, unless you pass restore=True."


@dataclass(frozen=True)
class Telling:
    """One call of `RangeStudy.tell`, which explains the arguments."""

    data: Measurements
    study: str
    key: str | Sequence[str] | None = None
    replicates: Replicates = None
    foreign: bool | None = None
    outside: bool = False
    restore: bool = False
    roles: Mapping[Any, str] | None = None

    def of(self, source: Rows | Source, **reading: Unpack[Reading]) -> "Outcome":
        keys = [self.key] if isinstance(self.key, str) else [*(self.key or ())]
        keys += [header for header, role in (self.roles or {}).items() if role == "id"]
        frame, index = load(self.data, source, keys, **reading)
        file = reading.get("name") or name_of(source) if is_file(source) else None
        with errors_naming(file) if file else nullcontext():
            headers = {fold(header): str(header) for header in frame}
            keys = [headers.get(fold(key), key) for key in keys]
            require_columns(keys, headers.values())
            options = bool(self.foreign), self.outside, reading.get("percent")
            sheet = SheetReader(self.data, self.study, *options).read(
                frame, index, self.roles or {}
            )
            sheet.roles.update((header, "id") for header in sheet.roles if str(header) in keys)
            return self._outcome(sheet, keys, from_file=bool(file))

    def _outcome(self, sheet: Sheet, keys: Sequence[str], from_file: bool) -> "Outcome":
        domain, ledger, written = self.data.domain, self.data.ledger, sheet.rows
        unknown = {row.result.proposal or 0 for row in written} - ledger.proposals.keys() - {0}
        rows = [
            replace(row, result=replace(row.result, proposal=None))
            if row.result.proposal not in ledger.proposals
            else row
            for row in written
        ]
        matches = Results(domain, ledger, rows, self.restore)
        further = self._further_runs([row.place for row in rows])
        matches.by_id(keys)
        matches.new.update(i for i in matches.free if rows[i].place in further)
        equal = matches.by_content()
        acting = [row for i, row in enumerate(written) if i not in matches.found]
        if not self.foreign:
            refuse_foreign(acting)
        if self.foreign is None:
            refuse_misfits(self.data, acting, from_file)
        matches.by_proposal(keys)
        if self.replicates is None:
            matches.refuse_doubts(from_file)
            matches.refuse_coincidences(equal if from_file else {})  # a program cannot answer
        else:
            matches.as_corrections()
        merged = merge(self.data, replace(sheet, rows=rows), matches.found, self.restore)
        if merged.new:
            refuse_too_many(len(ledger.results) + len(merged.new))
        return Outcome(merged, sheet, unknown, settled=self.replicates is not None or self.restore)

    def _further_runs(self, places: list[Any]) -> set[Any]:
        if isinstance(given := self.replicates, bool | None):
            return {*places} if given else set()
        if not pd.api.types.is_list_like(given) or not {*given} <= {*places}:
            raise ValueError(
                f"replicates is True, False, or some of the rows {places[:10]}, not {given!r}."
            )
        return {*given}


@dataclass(frozen=True)
class Outcome:
    merged: Merge
    sheet: Sheet
    unknown: set[int]
    """Proposals that this study never made. It never will, lest they be confused."""
    settled: bool
    """Whether the user has said what changed rows are."""

    @property
    def record(self) -> Record | None:
        merged = self.merged
        if not (told := merged.corrected | merged.new) and not merged.removed:
            return None
        reserved = max(self.unknown, default=0)
        return tell_record(told, removed=merged.removed, units=self.sheet.units, reserved=reserved)

    def told(self, data: Measurements) -> tuple[Told, list[str]]:
        """The account, and what in it deserves a warning. `data` has taken the record in."""
        merged = self.merged
        remarks = [*self._remarks(data), *checks.remarks(data, merged.corrected | merged.new)]
        counts = len(merged.new), len(merged.corrected) + len(merged.removed), merged.known
        reading = Roles("a row for each run", self.sheet.roles)
        told = Told(*counts, merged.changes, merged.kept, remarks, merged.replicates, reading)
        return told, [*self._alerts(), *remarks]

    def _alerts(self) -> Iterator[str]:
        """What a loop would not notice, since it does not print what `tell` returns."""
        if self.merged.overwritten and not self.settled:
            yield (
                f"Changed {listed(self.merged.overwritten)}. If these were further runs, undo "
                "this and tell them with replicates=True."
            )
        if outdated := [cell for cell in self.merged.kept if cell.new is not None]:
            yield f"Kept {listed(map(as_kept, outdated))}. {_STANDS}"

    def _remarks(self, data: Measurements) -> Iterator[str]:
        merged, earlier = self.merged, data.ledger.earlier
        if merged.removed:
            yield removal(data.domain, {number: earlier[number][-1] for number in merged.removed})
        if numbers := merged.still_removed:
            rows = listed(with_outputs(data.domain, n, earlier[n][-1]) for n in numbers)
            yield f"Left out what was removed earlier: {rows}. {_STANDS}"
        if self.unknown and merged.new:
            yield (
                f"This study never made the proposals {sorted(self.unknown)[:10]}. Their rows were "
                "taken as results that it had not asked for."
            )
