"""Looking up a pool's rows by their names and by their conditions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.features import to_codes
from prefwidgets.domain.table import spelling
from prefwidgets.domain.values import plain
from prefwidgets.numerics import Floats
from prefwidgets.ranges.results.ledger import rounded

SLACK, TRACE = 1e-6, 0.01
"""Two copies of a number differ by less than these shares of the column's range and of itself."""
_BLANK = -1e9


class Lookup:
    """For sheets that have these `columns` of the pool. A *point* is a row's features, scaled."""

    def __init__(self, pool: Domain, columns: Sequence[Any]) -> None:
        self._pool, self._keys = pool, [*pool.positions]
        self._given = [j for j, feature in enumerate(pool.features) if feature.name in columns]
        self.features = [pool.features[j] for j in self._given]
        self.complete = len(self.features) == len(pool.features)
        others = [c for c in pool.columns if c.name in columns and not c.used]
        self.names = [column.name for column in others if column.kind == "name"]
        simple = (self._rows[c.name] for c in others if c.kind in ("number", "category", "boolean"))
        self._constants = {c.name: _form(c.dropna().iloc[0]) for c in simple if c.nunique() == 1}

    def off_constants(self, cells: Mapping[Any, Any]) -> list[Any]:
        """The conditions that never vary in the pool, but are otherwise in this row."""
        given = ((name, own) for name, own in self._constants.items() if cells[name] is not None)
        return [name for name, own in given if _form(cells[name]) != own]

    def points(self, rows: pd.DataFrame) -> Floats:
        return self._scaled(to_codes(self.features, rows))

    def differing(self, point: Floats, key: Option) -> list[Any]:
        own = self._scaled(self._pool.codes_of([key])[:, self._given])[0]
        slack = np.clip(TRACE * np.abs(own), 1e-14, SLACK)
        return [self.features[j].name for j in np.flatnonzero(np.abs(point - own) > slack)]

    def at(self, point: Floats) -> list[Option]:
        distance, _ = self._tree.query(point, p=np.inf, distance_upper_bound=SLACK)
        if distance > SLACK:
            return []
        found = self._tree.query_ball_point(point, distance + 1e-15, p=np.inf)
        keys = [self._keys[position] for position in sorted(found)]
        return [] if self.differing(point, keys[0]) else keys

    def called(self, column: Any, name: Any) -> list[Option]:
        return self._by_name.get((column, _bare(name)), [])

    def repeats(self, keys: Sequence[Option]) -> bool:
        """Whether these are copies of one row, under keys that only count the rows."""
        rows = self._pool.frame_of(keys, pd.Index([]))
        return not self._pool.keyed and len(rows.astype(str).drop_duplicates()) == 1

    def _scaled(self, codes: Floats) -> Floats:
        widths = np.array([feature.high - feature.low or 1.0 for feature in self.features])
        return np.nan_to_num(codes / widths, nan=_BLANK)

    @cached_property
    def _rows(self) -> pd.DataFrame:
        return self._pool.frame_of(self._keys, pd.Index([]))

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree  # slow to import, and most sheets have keys

        return KDTree(self._scaled(self._pool.codes_of(self._keys)[:, self._given]))

    @cached_property
    def _by_name(self) -> dict[tuple[Any, str], list[Option]]:
        keys = defaultdict(list)
        for column in self.names:
            for key, name in zip(self._keys, self._rows[column], strict=True):
                keys[column, _bare(name)].append(key)
        return keys


lookup_for = lru_cache(maxsize=2)(Lookup)
"""So that a loop which tells a row at a time indexes the pool once."""


def _form(cell: Any) -> str:
    """The same for True, 1 and 1.0, and for a number that has lost its last digits."""
    cell = plain(cell)
    return spelling(rounded(float(cell)) if isinstance(cell, int | float) else cell)


def _bare(name: Any) -> str:
    """A spreadsheet drops the zeros in front of an id."""
    return spelling(name).lstrip("0")
