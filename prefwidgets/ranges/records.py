"""A range study's bookkeeping: its targets, results and proposals, and how each is saved."""

import warnings
from collections import deque
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.features import require_columns
from prefwidgets.domain.table import Domain
from prefwidgets.ranges.results.checks import refuse_overwriting, remarks
from prefwidgets.ranges.results.match import Told, merge, result_ids
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.results.read import Rows, SheetReader
from prefwidgets.ranges.search.acquisitions import ACQUISITIONS
from prefwidgets.ranges.state import RESULT_ID, STUDY_ID, Ledger, Result
from prefwidgets.ranges.targets import Ball, Target, Window, target_from_json, targets_to_json
from prefwidgets.storage.journal import JournalError, Record
from prefwidgets.storage.log import moved_keys
from prefwidgets.study import Study
from prefwidgets.tables.reading import Source

UNDO_DEPTH = 200


class RangeRecords(Study):
    """The part of `RangeStudy` that needs no model."""

    kind = "range"
    _measurements: Measurements | None

    # Targets.

    @property
    def outputs(self) -> list[str]:
        return [*self.settings["outputs"]]

    @property
    def targets(self) -> list[Ball | Window]:
        """Copies of the targets, each with its name."""
        self.refresh()
        return [target_from_json(stored) for stored in self.settings["targets"]]

    def set_targets(self, targets: Target | Iterable[Target]) -> None:
        """Replace the targets. This is saved, can be undone, and never refits the model."""
        stored = targets_to_json(targets)
        with self._writing():
            if [target_from_json(each) for each in stored] != self.targets:
                self.change_settings(targets=stored)

    def set_target(self, target: Target) -> None:
        """Replace the target of the same name, or else add this one."""
        with self._writing():
            by_name: dict[str | None, Target] = {each.name: each for each in self.targets}
            self.set_targets((by_name | {getattr(target, "name", None): target}).values())

    def remove_target(self, name: str) -> None:
        with self._writing():
            unwanted = self.target(name)
            self.set_targets([each for each in self.targets if each != unwanted])

    def target(self, name: str) -> Ball | Window:
        by_name = {each.name: each for each in self.targets}
        if name not in by_name:
            raise ValueError(f"There is no target {name!r}. Use one of {[*by_name]}.")
        return by_name[name]

    # Results and proposals.

    def tell(self, results: Rows | Source, **reading: Any) -> Told:
        """Record results, and report how many rows were new. Telling a sheet again is safe.

        `results` is a frame, a row, a path or an upload's bytes; `reading` goes to `read_table`.
        A row that is not yet filled in is passed over, and its proposal stays pending.
        """
        with self._writing():
            reader = SheetReader(self.domain, self.outputs, self._ledger.designs, self._study_id)
            rows = reader.read(results, **reading)
            foreign = {row.proposal for row in rows if row.proposal} - self._ledger.proposals.keys()
            merged = merge(self._ledger, rows, self._result_ids)
            refuse_overwriting(self._data, merged)
            # Numbers from another study's sheet are never issued here, lest they be confused.
            self._record_results(merged.corrected | merged.new, reserved=max(foreign, default=0))
        for remark in remarks(self._data, merged, foreign):
            warnings.warn(remark, stacklevel=2)
        new, corrected = len(merged.new), len(merged.corrected)
        return Told(new, corrected, len(rows) - new - corrected)

    def fail(self, proposals: int | Iterable[int]) -> None:
        """Mark experiments as failed outright. Neither they nor their like are proposed again."""
        with self._writing():
            ledger, designs = self._ledger, self._ledger.designs
            numbers = _among(proposals, designs, "proposal")
            told = {n: result for n, result in ledger.results.items() if result.proposal in numbers}
            untold = sorted({*numbers} - {result.proposal for result in told.values()})
            blanks = enumerate(
                (Result(designs[p], {}, False, p) for p in untold), ledger.next_result
            )
            sound = [(n, result) for n, result in (*told.items(), *blanks) if not result.failed]
            self._record_results({n: replace(r, failed=True, source="fail()") for n, r in sound})

    def cancel(self, proposals: int | Iterable[int]) -> None:
        """Withdraw pending proposals. Their designs may be proposed again."""
        with self._writing():
            if numbers := _among(proposals, self._ledger.pending, "pending proposal"):
                self._record("cancel", proposals=numbers)

    def remove(self, labels: Any) -> None:
        """Withdraw results by their labels in `results`. Their proposals are pending again."""
        with self._writing():
            index = self._data.frame.index
            chosen = index.isin(_among(labels, index, "result"))
            if chosen.any():
                self._record("remove", results=np.array([*self._ledger.results])[chosen])

    @property
    def can_undo(self) -> bool:
        """A change of targets by hand, `tell`, `fail`, `cancel` or `remove` can be undone."""
        return bool(self._undone_to)

    @property
    def results(self) -> pd.DataFrame:
        """Everything told: designs, outputs, proposal, proposed_for, failed and other columns."""
        self.refresh()
        return self._data.frame.copy()

    @property
    def pending(self) -> pd.DataFrame:
        """What was proposed and not yet told, as `ask` gave it."""
        self.refresh()
        return self._data.batch(self._ledger.pending)

    @property
    def proposals(self) -> pd.DataFrame:
        """Everything ever proposed, as `ask` gave it."""
        self.refresh()
        return self._data.batch([*self._ledger.proposals])

    def results_sheet(self) -> pd.DataFrame:
        """`results` with an id for each row, so that an edited row told again is a correction."""
        return self.results.assign(**{RESULT_ID: [*self._result_ids], STUDY_ID: self._study_id})

    @property
    def _result_ids(self) -> dict[str, int]:
        return result_ids(self._ledger, self._study_id)

    @property
    def _study_id(self) -> str:
        return f"s{self._header['id'][:6]}"  # the letter keeps a spreadsheet from reading a number

    def sheet(self, batch: pd.DataFrame | None = None) -> pd.DataFrame:
        """A batch, or all that is pending, with blank columns to fill in: for `write_table`."""
        batch = (self.pending if batch is None else batch).assign(**{STUDY_ID: self._study_id})
        return batch.reindex(columns=[*dict.fromkeys([*batch, *self.outputs, "failed"])])

    # The journal.

    @property
    def _data(self) -> Measurements:
        data = self._measurements
        if data is None or data.ledger is not self._ledger or data.domain is not self.domain:
            data = self._measurements = Measurements(self.domain, self.outputs, self._ledger)
        return data

    def _record_results(self, changes: Mapping[int, Result], reserved: int = 0) -> None:
        if results := [(number, vars(result)) for number, result in changes.items()]:
            self._record("tell", results=results, reserved=reserved)

    def _start(self) -> None:
        self._ledger = Ledger()
        self._measurements = None
        self._undone_to: deque[Ledger | list[Record]] = deque(maxlen=UNDO_DEPTH)

    def _apply(self, record: Record) -> None:
        if record["type"] in ("ask", "tell", "cancel", "remove"):
            before, self._ledger = self._ledger, self._ledger.after(record)
            if record["type"] != "ask":
                self._undone_to.append(before)
        elif record["type"] == "undo":
            old = self._undone_to.pop()
            if isinstance(old, Ledger):
                self._ledger = self._ledger.undone_to(old)
            else:
                self.settings = self.settings | {"targets": old}
        else:
            targets = self.settings["targets"]
            super()._apply(record)
            if self.settings["targets"] != targets:
                self._undone_to.append(targets)
            if record["type"] == "options" and (moved := moved_keys(record)):
                self._ledger = self._ledger.rekeyed(moved)
                earlier = [
                    e.rekeyed(moved) if isinstance(e, Ledger) else e for e in self._undone_to
                ]
                self._undone_to = deque(earlier, UNDO_DEPTH)

    def _check_settings(self, settings: Mapping[str, Any]) -> None:
        known = [*ACQUISITIONS, "random"]
        if settings["acquisition"] not in known:
            raise ValueError(
                f"There is no acquisition {settings['acquisition']!r}. Use one of {known}."
            )
        if not isinstance(settings["correlated"], bool):
            raise ValueError(f"correlated is True or False, not {settings['correlated']!r}.")
        targets = [target_from_json(stored) for stored in settings["targets"]]
        names = [target.name for target in targets]
        for target in targets:
            require_columns(target.outputs, settings["outputs"])
            if not isinstance(target.name, str) or not target.name or names.count(target.name) > 1:
                raise ValueError(
                    f"Each target needs a name of its own, as text: {target.name!r} is not."
                )

    def change_settings(self, **values: Any) -> None:
        if "outputs" in values:
            raise ValueError("A study's outputs are fixed. Start another, and tell it `results`.")
        super().change_settings(**values)

    def _resume(self, domain: Domain, changed: dict[str, Any]) -> None:
        if set(changed.get("outputs", self.outputs)) != set(self.outputs):
            raise JournalError(
                f"{self.path} belongs to another study, with the outputs {self.outputs[:10]}. "
                "Open it with pw.load(path), or choose another path."
            )
        if changed.get("targets") == []:  # leaving the argument out must not wipe them
            del changed["targets"]
        super()._resume(domain, changed)
        self._measurements = None

    def _check_state(self) -> None:
        _ = self._data.frame, self._data.batch([*self._ledger.proposals])

    def keys_in_use(self) -> Collection[Any]:
        waiting = [self._ledger.proposals[number] for number in self._ledger.pending]
        return {each.design for each in waiting} | {r.design for r in self._ledger.results.values()}

    def _shareable(self, record: Record) -> Record:
        if record.get("type") == "tell":  # the header has no type
            private: Record = {"notes": {}, "source": None}
            return record | {"results": [(n, r | private) for n, r in record["results"]]}
        return super()._shareable(record)


def _among(given: Any, known: Collection[Any], what: str) -> list[Any]:
    """One label or several, as a list without repeats, or an error naming one that is unknown."""
    given = given["proposal"] if isinstance(given, pd.DataFrame) and "proposal" in what else given
    labels = [*dict.fromkeys(given)] if pd.api.types.is_list_like(given) else [given]
    for label in labels:
        if label not in known:
            raise ValueError(f"There is no {what} {label!r}. Use one of {[*known][:20]}.")
    return labels
