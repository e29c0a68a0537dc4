"""Rows with no id that resemble results which their sheet lacks: corrections, or further runs?"""

from collections.abc import Mapping, Sequence

from prefwidgets.ranges.results.ledger import Result
from prefwidgets.ranges.results.match import Matches, grouped, notes_agree
from prefwidgets.ranges.results.told import Change, differences, listed, shown
from prefwidgets.tables import UnclearRows

Edits = dict[int, list[int]]
"""By a row's position, the results that it could be an edit of."""


class Lookalikes:
    """It never decides. It asks, or pairs the rows that the user has called corrections."""

    def __init__(self, matches: Matches, positions: Sequence[int]) -> None:
        self._matches, self._rows, self._positions = matches, matches.rows, positions
        self._results = results = matches.ledger.results
        designs = {row.result.where for row in self._rows}
        told = {(row.result.where, row.result.readings) for row in self._rows}
        near = (result for result in results.values() if result.where in designs)
        self._repeated = [result for result in near if (result.where, result.readings) in told]
        """The results that the sheet has, or has but for their notes."""
        self._repeated += [results[n] for n in matches.found.values() if n in results]
        sheets = {result.sheet for result in self._repeated}
        absent = matches.absent() if sheets else {}
        self._lacking = {n: result for n, result in absent.items() if result.sheet in sheets}
        """What it lacks of the earlier sheets that it repeats."""
        self._edits = self._among(self._lacking, positions)
        self._replaced = {number for numbers in self._edits.values() for number in numbers}
        self._replaced |= {n for n, result in self._lacking.items() if result.where in designs}

    def refuse(self, from_file: bool) -> None:
        """Ask if this is an earlier sheet in which some rows have taken the place of others.

        A loop's further runs repeat some readings by chance, as where an output is often 0. So
        equal readings count once, a program's rows need twice the evidence of a file's, and designs
        that have more results than the sheet has rows are taken to be run again and again.
        """
        evidence = len({result.readings for result in self._repeated})
        changed = len(self._edits)
        needed = changed if from_file else 2 * changed
        if 0 < len(self._replaced) <= changed and needed <= evidence and len(self._rows) > 1:
            rows = listed(self._in_words(i, numbers[0]) for i, numbers in self._edits.items())
            raise UnclearRows(
                f"This looks like an earlier sheet with changes: {rows}.",
                {
                    "These are corrections": {"replicates": False},
                    "These are further runs": {"replicates": True},
                },
            )

    def pair(self) -> None:
        """A row that resembles nothing in its own sheet may correct any result with its design."""
        found, absent = self._matches.found, self._matches.absent()
        by_design = grouped(absent, lambda number: absent[number].where)
        others = (i for i in self._positions if i not in self._edits)
        edits = self._edits | {
            i: numbers
            for i in others
            if (numbers := self._of_its_proposal(i, by_design[self._rows[i].result.where]))
        }
        claims = grouped(((i, n) for i in edits for n in edits[i]), lambda claim: claim[1])
        for i, numbers in edits.items():
            rivals = sorted({rival for number in numbers for rival, _ in claims[number]})
            free = [number for number in numbers if number in absent]
            if len(rivals) != len(numbers) or not free:
                last = [self._rows[rivals[-1]].place]
                more = f" Or list the rows that are further runs: replicates={last}."
                problem = self._matches.could_correct(rivals, numbers)
                raise ValueError(problem + more * (len(rivals) > len(numbers)))
            found[i] = min(free, key=lambda number: len(self._differences(i, number)))
            del absent[found[i]]

    def _among(self, results: Mapping[int, Result], positions: Sequence[int]) -> Edits:
        """A row resembles a result that has its design, or else all of it but one input."""
        by_design = grouped(results, lambda number: results[number].where)
        by_outputs = grouped(results, lambda number: results[number].readings)
        edits = {}
        for i in positions:
            row = self._rows[i].result
            apart = (n for n in by_outputs[row.readings] if self._one_input_apart(i, n))
            if numbers := self._of_its_proposal(i, by_design[row.where] or [*apart]):
                edits[i] = numbers
        return edits

    def _of_its_proposal(self, i: int, numbers: Sequence[int]) -> list[int]:
        proposal = self._rows[i].result.proposal
        return [n for n in numbers if proposal in (None, self._results[n].proposal)]

    def _one_input_apart(self, i: int, number: int) -> bool:
        inputs = {str(feature.name) for feature in self._matches.domain.features}
        moved = sum(change.column in inputs for change in self._differences(i, number))
        return moved <= 1 and notes_agree(self._results[number], self._rows[i].result)

    def _differences(self, i: int, number: int) -> list[Change]:
        old, row = self._results[number], self._rows[i].result
        changes = differences(self._matches.domain, number, old, row)
        return [change for change in changes if change.new is not None]

    def _in_words(self, i: int, number: int) -> str:
        cells = self._differences(i, number)[:3]
        new = ", ".join(f"{cell.column} {shown(cell.new)}" for cell in cells)
        old = ", ".join(shown(cell.old) for cell in cells)
        return f"row {self._rows[i].place} has {new} where {self._matches.name(number)} has {old}"
