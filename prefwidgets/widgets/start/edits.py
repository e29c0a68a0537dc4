"""What became of a study's rows in a newer table, for the user to confirm."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from prefwidgets.domain import versions
from prefwidgets.domain.base import Option
from prefwidgets.domain.edits import match_rows
from prefwidgets.domain.table import Table

MOST_OFFERED = 30


class RowEdits:
    """`keys` gives each old row's new key, or None. Those in `doubts` have records, and changed."""

    def __init__(self, old: Table, new: Table, in_use: Collection[Option]) -> None:
        self._old, self._new = old, new
        self.keys: dict[Option, Option] = dict.fromkeys(old.keys)
        was, now = with_keys(old), with_keys(new)
        self._claim(old.matches(new))
        self._claim(match_rows(was, now, was.columns, False, True))  # only the roles changed
        self.doubts = [key for key in old.keys if self.keys[key] is None and key in in_use]
        unsure = self._unclaimed()
        self._claim(versions.renamed(old, new, self.keys))
        self._claim(versions.namesakes(old, new))  # edited
        self._offered = unsure if len(unsure) <= MOST_OFFERED else self._unclaimed()[:MOST_OFFERED]

    def state(self) -> list[dict[str, Any]]:
        """For each doubt, its name, the position of its new row, and those that it could be."""
        rows, position = [], self._new.positions.get
        for key in self.doubts:
            now = self.keys[key]
            keys = dict.fromkeys([now, *self._offered])
            offered = [(position(k), self._new.label(k)) for k in keys if k is not None]
            rows.append({"name": self._old.label(key), "now": position(now), "offered": offered})
        return rows

    def settle(self, doubt: int, position: int | None) -> None:
        now = None if position is None else self._new.keys[position]
        self.keys = {key: None if new == now else new for key, new in self.keys.items()}
        self.keys[self.doubts[doubt]] = now

    def _claim(self, found: dict[Option, Option] | None) -> None:
        free = {*self._unclaimed()}
        for key, now in (found or {}).items():
            if self.keys[key] is None and now in free:
                self.keys[key] = now

    def _unclaimed(self) -> list[Option]:
        claimed = {*self.keys.values()}
        return [key for key in self._new.keys if key not in claimed]


def with_keys(table: Table) -> pd.DataFrame:
    """The rows as a file has them, with the keys in a column too."""
    rows = table.rows if table.numbered else table.rows.reset_index(names=table.key_column)
    return rows.set_axis(pd.Index(table.keys, dtype=object, tupleize_cols=False))
