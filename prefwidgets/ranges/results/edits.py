"""Changing results by hand: which ones a user means, and the rows that say the change."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from prefwidgets.domain.values import plain
from prefwidgets.ranges.results import frames
from prefwidgets.ranges.results.ledger import Ledger, Result
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.results.read import RESULT_ID, STUDY_ID, result_id
from prefwidgets.tables import require_columns


@dataclass(frozen=True)
class ResultsSheet:
    """The results with an id for each. A user names one by its label, its id or its proposal."""

    data: Measurements
    study: str

    @cached_property
    def ids(self) -> dict[int, str]:
        ledger = self.data.ledger
        return {number: result_id(ledger, self.study, number) for number in ledger.results}

    @property
    def frame(self) -> pd.DataFrame:
        cells = {name: column.to_numpy() for name, column in self.data.written.items()}
        ids = {RESULT_ID: [*self.ids.values()], STUDY_ID: self.study}
        limits = [f"limit_{name}" for name in self.data.outputs]
        return self.data.frame.drop(columns=limits, errors="ignore").assign(**cells, **ids)

    def numbers(self, labels: Any, proposal: Any) -> list[int]:
        """Of the results so named. One that was removed is passed over, so a cell can run twice."""
        if (labels is None) == (proposal is None):
            raise ValueError("Name the result by its label in `results`, or by proposal=.")
        ledger = self.data.ledger
        results = {n: was[-1] for n, was in ledger.earlier.items() if was} | {**ledger.results}
        if proposal is None:
            designs = [result.design for result in results.values()]
            index = frames.conditions(self.data.domain, designs, results).index
            called = [*zip(results, map(plain, index), strict=True), *self.ids.items()]
        else:
            called = [(n, result.proposal) for n, result in results.items() if result.proposal]
        named: dict[Any, list[int]] = defaultdict(list)
        for number, label in called:
            named[label] += [number] * (number in ledger.results)
        what = "result" if proposal is None else "result of the proposal"
        chosen = _among(labels if proposal is None else proposal, named, what)
        return [*dict.fromkeys(number for label in chosen for number in named[label])]

    def number(self, label: Any, proposal: Any) -> int:
        if not (numbers := self.numbers(label, proposal)):
            raise ValueError("That result was removed. Undo that, or tell it with restore=True.")
        if len(numbers) > 1:
            raise ValueError(
                f"That names {len(numbers)} results. Use one of their ids in `results_sheet()`: "
                f"{[self.ids[number] for number in numbers][:10]}."
            )
        return numbers[0]

    def edited(self, number: int, cells: Mapping[str, Any]) -> pd.DataFrame:
        """One result's row, with these cells in it."""
        if not cells:
            raise ValueError('Say what to change, as in correct(3, {"yield": 5.5}).')
        domain, position = self.data.domain, [*self.ids].index(number)
        row = self.frame.iloc[[position]].astype(object)
        if (key := domain.key_column) is not None:
            row = row.assign(**{key: [*row.index]})
        require_columns(cells, row.columns)
        if key in cells:  # another option was run in its place
            row = row.drop(columns=["proposal", "proposed_for", *(c.name for c in domain.columns)])
        for column, cell in cells.items():
            row[column] = [cell]
        return row.set_axis([f"of {self.data.names[position]}"])


def _among(given: Any, known: Collection[Any], what: str) -> list[Any]:
    """One label or several, as a list without repeats, or an error naming one that is unknown."""
    if isinstance(given, pd.DataFrame):
        given = given["proposal"] if "proposal" in what else given.index
    one = not pd.api.types.is_list_like(given) or (isinstance(given, tuple) and given in known)
    labels = [*dict.fromkeys(map(plain, [given] if one else given))]
    for label in labels:
        if label not in known:
            raise ValueError(f"There is no {what} {label!r}. Use one of {[*known][:20]}.")
    return labels


def failures(ledger: Ledger, proposals: Any) -> dict[int, Result]:
    """The results of these proposals marked as failed, with a new one for each that has none."""
    numbers = _among(proposals, ledger.proposals, "proposal")
    told = {n: result for n, result in ledger.results.items() if result.proposal in numbers}
    untold = enumerate((p for p in numbers if p not in ledger.answered), ledger.next_result)
    told |= {n: Result(ledger.proposals[p].design, {}, proposal=p, sheet=n) for n, p in untold}
    return {n: replace(result, failed=True) for n, result in told.items() if not result.failed}


def withdrawals(ledger: Ledger, proposals: Any) -> list[int]:
    """Those that are pending. One that was withdrawn is passed over, so a cell can run twice."""
    numbers = _among(proposals, [*ledger.pending, *ledger.cancelled], "pending proposal")
    return [number for number in numbers if number not in ledger.cancelled]
