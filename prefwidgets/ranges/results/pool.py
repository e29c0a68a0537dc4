"""Finding a sheet's rows in a pool: by proposal, by key, by name, or by their conditions."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from prefwidgets.domain.base import Option
from prefwidgets.domain.table import spelling
from prefwidgets.domain.values import plain
from prefwidgets.ranges.results.frames import OUTSIDE, cells_of
from prefwidgets.ranges.results.ledger import Design, key_of
from prefwidgets.ranges.results.lookup import lookup_for
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.tables import UnclearRows, errors_naming

_APART = {"It is none of the pool's rows, and should be learned from": {"outside": True}}


class PoolFinder:
    """`cells` are the sheet's columns that the pool has too. Its rows go by their positions."""

    def __init__(self, data: Measurements, cells: pd.DataFrame, outside: bool) -> None:
        self._data, self._pool, self._outside = data, data.domain, outside
        self._lookup, self._places = lookup_for(data.domain, (*cells,)), cells.index
        self._rows = [dict(zip(cells, row, strict=True)) for row in cells.to_numpy(object).tolist()]
        self._points = self._lookup.points(cells.infer_objects())

    def designs(self, asked: Sequence[Design | None], labels: Sequence[Any] | None) -> list[Design]:
        designs = []
        for i, proposed in enumerate(asked):
            with errors_naming(f"Row {self._places[i]}"):
                designs.append(self._design(i, proposed, None if labels is None else labels[i]))
        return designs

    def _design(self, i: int, proposed: Design | None, label: Any) -> Design:
        pool, written = self._pool, self._rows[i].get(self._pool.key_column)
        key = None if proposed is None else key_of(pool, proposed)
        if written is not None and self._is_made_up(written):
            key = self._search(i, None, outside=True)
            return self._outsider(i) if key is None else key
        if written is not None:
            if key is None and self._is_outsider(i, written):
                return self._outsider(i) | {pool.key_column: plain(written)}
            if key not in (None, named := pool.find(written)):
                raise ValueError(
                    f"It is {named!r}, but its proposal was {key!r}. Correct the one that is "
                    "wrong, or clear its proposal if another option was run in its place. If the "
                    "sheet is another study's, pass foreign=True."
                )
            key = named
        if key is None and (key := self._search(i, label, self._outside)) is None:
            return self._outsider(i)
        design = self._as_run(i, key)
        return design if proposed is None or self._lookup.features else proposed

    def _is_made_up(self, key: Any) -> bool:
        """Whether it is only the label that `results` gave to a run outside the pool."""
        labelled = re.fullmatch(rf"{OUTSIDE} \d+", str(key))
        return bool(labelled) and self._lookup.complete and not self._pool.knows(key)

    def _is_outsider(self, i: int, key: Any) -> bool:
        """A key that the pool lacks is a slip, unless the pool lacks its conditions too."""
        if self._pool.knows(key) or not self._lookup.complete:
            return False
        if self._outside or not (twins := self._twins(i)) or spelling(key) in self._outsiders:
            return True
        question = f"The pool has no {key!r}, but {twins[0]!r} has its conditions."
        raise UnclearRows(question, _APART)

    def _search(self, i: int, label: Any, outside: bool) -> Option | None:
        """The one row that has this row's name or conditions. A frame's index settles a tie."""
        pool, lookup = self._pool, self._lookup
        for column in lookup.names:
            if len(keys := lookup.called(column, self._rows[i][column])) == 1:
                return keys[0]
        advice = (
            f"Give it a 'proposal', a {pool.key_column!r}, or conditions that only one row has."
        )
        if not lookup.features:
            if label is None:
                raise ValueError(f"It does not say which option it is. {advice}")
            return pool.find(label)
        key = plain(label)
        if key in pool.positions and not (self._deviations(i, key) or self._misnamed(i, key)):
            return key
        twins = self._twins(i)
        named = [key for key in twins if not self._misnamed(i, key)]
        if len(named) == 1 or (named and lookup.repeats(named)):
            return named[0]
        if lookup.complete and (outside or not twins):
            return None
        if not twins:
            lacking = [feature.name for feature in pool.features if feature not in lookup.features]
            raise ValueError(
                "No row has its conditions. If it was run outside the pool, add its "
                f"{lacking[:10]}, or make the study with features= that leave those out."
            )
        fault = f"Its conditions are those of {twins[:5]}{'' if named else ', but its name is not'}"
        problem = f"{fault}. {advice}"
        raise UnclearRows(problem, _APART) if lookup.complete else ValueError(problem)

    def _as_run(self, i: int, key: Option) -> Design:
        """The key, and with it any numbers that were not as the pool lists them."""
        pool, cells = self._pool, self._rows[i]
        changed = self._deviations(i, key)
        wrong = self._misnamed(i, key) or [c for c in changed if type(cells[c]) not in (int, float)]
        if changed and not wrong and self._lookup.complete and self._twins(i):
            wrong = changed  # they are another row's conditions, so the two were mixed up
        for name in wrong:
            raise ValueError(
                f"It has {name!r} = {cells[name]!r}, but the pool's {key!r} has "
                f"{cells_of(pool, key)[str(name)]!r}. Correct the row, or its {pool.key_column!r}."
            )
        return {pool.key_column: key} | {str(c): cells[c] for c in changed} if changed else key

    def _outsider(self, i: int) -> dict[Any, Any]:
        pool, cells = self._pool, self._rows[i]
        for feature in pool.features:
            if cells[feature.name] is None and not feature.has_blanks:
                raise ValueError(f"It has no {feature.name!r}. Fill it in, or delete the row.")
        given = {name: cell for name, cell in cells.items() if name != pool.key_column}
        return {str(name): plain(cell) for name, cell in given.items() if cell is not None}

    def _deviations(self, i: int, key: Option) -> list[Any]:
        """The conditions that the row gives, and that differ from this key's."""
        cells = self._rows[i]
        names = self._lookup.differing(self._points[i], key) + self._lookup.off_constants(cells)
        return [name for name in names if cells[name] is not None]

    def _misnamed(self, i: int, key: Option) -> list[Any]:
        names = ((column, self._rows[i][column]) for column in self._lookup.names)
        return [
            c for c, name in names if name is not None and key not in self._lookup.called(c, name)
        ]

    def _twins(self, i: int) -> list[Option]:
        return [] if self._lookup.off_constants(self._rows[i]) else self._lookup.at(self._points[i])

    @cached_property
    def _outsiders(self) -> set[str]:
        """The keys of the results so far, among which are those of runs outside the pool."""
        return {spelling(key_of(self._pool, design)) for design in self._data.designs}
