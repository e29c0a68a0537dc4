"""Finding a sheet's row in a pool: by proposal, by key, by name, or by its conditions."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
import scipy

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.features import to_codes
from prefwidgets.domain.table import spelling
from prefwidgets.domain.values import plain
from prefwidgets.numerics import Floats
from prefwidgets.ranges.results.frames import OUTSIDE, cells_of
from prefwidgets.ranges.results.ledger import Design, key_of, rounded
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.tables import UnclearRows
from prefwidgets.tables.matching import grouped

SLACK, TRACE = 1e-6, 0.01
"""Two copies of a number differ by less than these shares of the column's range and of itself."""
_BLANK = -1e9
_APART = {"It is none of the pool's rows, and should be learned from": {"outside": True}}


class Lookup:
    """A pool, indexed for sheets that have these `columns`. A *point* is their features, scaled."""

    def __init__(self, pool: Domain, columns: Sequence[Any]) -> None:
        self.keys = [*pool.positions]
        rows = pool.frame_of(self.keys, pd.Index([]))
        self.features = [feature for feature in pool.features if feature.name in columns]
        self.complete = len(self.features) == len(pool.features)
        self.listed = self.points(rows)
        others = [(c.kind, rows[c.name]) for c in pool.columns if c.name in columns and not c.used]
        self.names = {c.name: self._by_name([*c]) for kind, c in others if kind == "name"}
        """By column and name, the rows that are called so."""
        simple = (c for kind, c in others if kind in ("number", "category", "boolean"))
        self.constants = {c.name: _form(c.dropna().iloc[0]) for c in simple if c.nunique() == 1}
        """The conditions that never vary."""

    def points(self, rows: pd.DataFrame) -> Floats:
        widths = np.array([feature.high - feature.low or 1.0 for feature in self.features])
        return np.nan_to_num(to_codes(self.features, rows) / widths, nan=_BLANK)

    @cached_property
    def tree(self) -> Any:
        return scipy.spatial.KDTree(self.listed)  # slow to import, and most sheets have keys

    def _by_name(self, names: list[Any]) -> Mapping[str, Sequence[Option]]:
        named = dict(zip(self.keys, map(_bare, names), strict=True))
        return grouped(named, named.get)


lookup_for = lru_cache(maxsize=2)(Lookup)
"""So that a loop which tells a row at a time indexes the pool once."""


class Run:
    """One row of a sheet: its `cells` in the columns that the pool has too, and their `point`."""

    def __init__(
        self, data: Measurements, lookup: Lookup, cells: dict[Any, Any], point: Floats
    ) -> None:
        self._data, self._pool, self._lookup = data, data.domain, lookup
        self._cells, self._point = {k: cell for k, cell in cells.items() if cell is not None}, point

    def design(self, proposed: Design | None, label: Any, outside: bool) -> Design:
        pool, written = self._pool, self._cells.get(self._pool.key_column)
        key = None if proposed is None else key_of(pool, proposed)
        if written is not None and self._lookup.complete and not pool.knows(written):
            if re.fullmatch(rf"{OUTSIDE} \d+", str(written)):  # only a label that `results` gave
                key = self._search(None, outside=True)
                return self._outsider() if key is None else key
            if key is None:  # it is a slip, unless the pool lacks its conditions too
                earlier = (spelling(key_of(pool, design)) for design in self._data.designs)
                if not outside and (twins := self._twins) and spelling(written) not in earlier:
                    question = f"The pool has no {written!r}, but {twins[0]!r} has its conditions."
                    raise UnclearRows(question, _APART)
                return self._outsider() | {pool.key_column: plain(written)}
        named = key if written is None else pool.find(written)
        if key not in (None, named):
            raise ValueError(
                f"It is {named!r}, but its proposal was {key!r}. Correct the one that is "
                "wrong, or clear its proposal if another option was run in its place. If the "
                f"pool has been reordered since, clear its {pool.key_column!r}. If the sheet is "
                "another study's, pass foreign=True."
            )
        if named is None and (named := self._search(label, outside)) is None:
            return self._outsider()
        design = self._as_run(named)
        return design if proposed is None or self._lookup.features else proposed

    def _search(self, label: Any, outside: bool) -> Option | None:
        """The one row that has its name or its conditions. A frame's index settles a tie."""
        pool, lookup, header = self._pool, self._lookup, self._pool.key_column
        for keys in self._called.values():
            if len(keys) == 1:
                return keys[0]
        advice = f"Give it a 'proposal', a {header!r}, or conditions that only one row has."
        if not lookup.features:
            if label is None:
                raise ValueError(f"It does not say which option it is. {advice}")
            return pool.find(label)
        key = plain(label)
        if key in pool.positions and not (self._deviations(key) or self._misnamed(key)):
            return key
        twins = self._twins
        named = [key for key in twins if not self._misnamed(key)]
        if len(named) == 1 or (named and _are_copies(pool, named)):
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

    def _as_run(self, key: Option) -> Design:
        """The key, and with it any numbers that were not as the pool lists them."""
        pool, cells, changed = self._pool, self._cells, self._deviations(key)
        wrong = self._misnamed(key) or [c for c in changed if type(cells[c]) not in (int, float)]
        if changed and not wrong and self._lookup.complete and self._twins:
            wrong = changed  # they are another row's conditions, so the two were mixed up
        for name in wrong:
            raise ValueError(
                f"It has {name!r} = {cells[name]!r}, but the pool's {key!r} has "
                f"{cells_of(pool, key)[str(name)]!r}. Correct the row, or its {pool.key_column!r}."
            )
        return {pool.key_column: key} | {str(c): cells[c] for c in changed} if changed else key

    def _outsider(self) -> dict[Any, Any]:
        for feature in self._pool.features:
            if feature.name not in self._cells and not feature.has_blanks:
                raise ValueError(f"It has no {feature.name!r}. Fill it in, or delete the row.")
        return {str(k): plain(c) for k, c in self._cells.items() if k != self._pool.key_column}

    @cached_property
    def _called(self) -> dict[Any, Sequence[Option]]:
        """For each name that it has, the rows that are called so."""
        names = ((c, rows) for c, rows in self._lookup.names.items() if c in self._cells)
        return {column: rows.get(_bare(self._cells[column]), ()) for column, rows in names}

    def _misnamed(self, key: Option) -> list[Any]:
        return [column for column, keys in self._called.items() if key not in keys]

    def _deviations(self, key: Option) -> list[Any]:
        """The conditions that it gives, and that differ from this key's."""
        own, cells = self._lookup.listed[self._pool.positions[key]], self._cells
        apart = np.abs(self._point - own) > np.clip(TRACE * np.abs(own), 1e-14, SLACK)
        names = [self._lookup.features[j].name for j in np.flatnonzero(apart)]
        names += [c for c, form in self._lookup.constants.items() if _form(cells.get(c)) != form]
        return [name for name in names if name in cells]

    @cached_property
    def _twins(self) -> list[Option]:
        """The rows that have just its conditions."""
        tree = self._lookup.tree
        distance, _ = tree.query(self._point, p=np.inf, distance_upper_bound=SLACK)
        if distance > SLACK:
            return []
        found = tree.query_ball_point(self._point, distance + 1e-15, p=np.inf, return_sorted=True)
        keys = [self._lookup.keys[position] for position in found]
        return [] if self._deviations(keys[0]) else keys


def _are_copies(pool: Domain, keys: Sequence[Option]) -> bool:
    """Whether these are copies of one row, under keys that only count the rows."""
    rows = pool.frame_of(keys, pd.Index([]))
    return not pool.keyed and len(rows.astype(str).drop_duplicates()) == 1


def _form(cell: Any) -> str:
    """The same for True, 1 and 1.0, and for a number that has lost its last digits."""
    cell = plain(cell)
    return spelling(rounded(float(cell)) if isinstance(cell, int | float) else cell)


def _bare(name: Any) -> str:
    """A spreadsheet drops the zeros in front of an id."""
    return spelling(name).lstrip("0")
