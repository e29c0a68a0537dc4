"""A fixed table of options."""

import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.features import infer_features, is_note, to_codes
from prefwidgets.domain.values import column_from_json, column_to_json, plain
from prefwidgets.numerics import Floats
from prefwidgets.tables import match_columns, require_columns
from prefwidgets.tables.cells import fold


class Table(Domain):
    """Options in rows, each known by its key in the index.

    Its features are `guessed` unless `chosen`. `folder` is where the pictures that it names may be
    read from.
    """

    finite = True

    def __init__(
        self, rows: pd.DataFrame, chosen: Sequence[Any] | None = None, folder: Path | None = None
    ) -> None:
        if not len(rows):
            raise ValueError("The table has no rows. Give it at least two options.")
        for what, names in (("key", rows.index), ("column", rows.columns)):
            if names.has_duplicates:
                repeated = names[names.duplicated()].unique().tolist()[:10]
                raise ValueError(f"Each {what} must be unique, but {repeated} repeat. Rename them.")
        if rows.index.to_frame().isna().any(axis=None):
            raise ValueError("A row's key is blank. Fill it in, or choose another label= column.")
        self.rows, self.folder, self.guessed = rows.copy(), folder, chosen is None
        self.columns = infer_features(rows, chosen)
        self.features = [column for column in self.columns if column.used]
        self.keys = [plain(key) for key in rows.index]
        self.positions = {key: position for position, key in enumerate(self.keys)}
        name = rows.index.name
        self.key_column: str = (
            str(name) if name is not None else "pool key" if "key" in rows else "key"
        )
        self.numbered = name is None and self.keys == list(range(len(rows)))
        """Whether the keys are mere row numbers, which change when the rows are reordered."""
        names = [column.name for column in self.columns if column.kind == "name"] * self.numbered
        self.naming = min(names, key=lambda n: pd.api.types.is_numeric_dtype(rows[n]), default=None)
        self.labels: list[str] = [
            *map(str, rows.index if self.naming is None else rows[self.naming])
        ]
        if self.naming is None and pd.api.types.is_integer_dtype(rows.index):
            self.labels = [f"{name or 'Option'} {key}" for key in rows.index]

    @classmethod
    def from_rows(
        cls,
        rows: pd.DataFrame,
        label: Any,
        features: Sequence[Any] | None,
        outputs: Collection[str],
        folder: Path | None,
    ) -> Self:
        """From a user's rows, with the `label` column as keys and without the `outputs`."""
        named = [n for n in (label, *(features or ()), *outputs) if n not in rows.index.names]
        rows = match_columns(rows, [], optional=[name for name in named if name is not None])
        if label is not None and label != rows.index.name:
            require_columns([label], rows.columns)
            for row, key in rows[label][rows[label].isna() | rows[label].duplicated()].items():
                fault = "is blank" if pd.isna(key) else f"{key!r} repeats an earlier row's"
                raise ValueError(
                    f"Row {row}, column {label!r}: the key {fault}. Give each row its own, or "
                    "choose another label= column."
                )
            rows = rows.set_index(label)
        return cls(rows.drop(columns=[*outputs], errors="ignore"), features, folder)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def codes(self) -> Floats:
        return to_codes(self.features, self.rows)

    def __contains__(self, key: Any) -> bool:
        return plain(key) in self.positions

    def position(self, key: Any) -> int:
        """The row number of a key, given as in the index or as in a journal."""
        if key not in self:
            raise ValueError(f"There is no option {key!r}. Use a key such as {self.keys[:3]}.")
        return self.positions[plain(key)]

    def option(self, given: Any) -> Option:
        return self.keys[self.position(given.name if isinstance(given, pd.Series) else given)]

    def find(self, typed: Any) -> Option:
        """By key or by name, in any case and with stray spaces."""
        if typed in self:
            return self.option(typed)
        if len(keys := self._spellings.get(spelling(typed), set())) == 1:
            return next(iter(keys))
        near = get_close_matches(str(typed), self.labels, n=1)
        hint = f"Did you mean {near[0]!r}?" if near else f"Use a key such as {self.keys[:3]}."
        raise ValueError(f"No single option is called {typed!r}. {hint}")

    @cached_property
    def _spellings(self) -> dict[str, set[Option]]:
        spellings = defaultdict(set)
        for key, *names in zip(self.keys, self.rows.index, self.labels, strict=True):
            for name in (key, *names):
                spellings[spelling(name)].add(key)
        return spellings

    def stored(self, option: Option) -> Any:
        return option

    def public(self, option: Option) -> Any:
        return self._index[self.position(option)]

    @cached_property
    def _index(self) -> list[Any]:
        return self.rows.index.tolist()

    def series(self, option: Option) -> pd.Series:
        return self.rows.iloc[self.position(option)]

    def label(self, option: Option) -> str:
        return self.labels[self.position(option)]

    def frame_of(self, options: Sequence[Option], index: pd.Index) -> pd.DataFrame:
        return self.rows.iloc[self._positions_of(options)]

    def codes_of(self, options: Sequence[Option]) -> Floats:
        return self.codes[self._positions_of(options)]

    def _positions_of(self, options: Sequence[Option]) -> list[int] | slice:
        return slice(None) if options == self.keys else [*map(self.position, options)]

    def matches(self, newer: Domain) -> dict[Option, Option] | None:
        if not isinstance(newer, Table):
            return None
        learned = {feature.name for feature in self.features}
        shared = [
            name
            for name in self.rows.columns.intersection(newer.rows.columns)
            # One new cell can turn a column of numbers into text, and notes are for jotting in.
            if _is_text(self.rows[name]) == _is_text(newer.rows[name])
            and (name in learned or not is_note(name))
        ]
        by_key = not (self.numbered and newer.numbered)

        def identities(table: Table) -> list[tuple[Any, ...]]:
            columns = [[plain(value) for value in table.rows[name]] for name in shared]
            keys = table.keys if by_key else [None] * len(table)
            return list(zip(keys, *columns, strict=True))

        if not shared and (self.features or not by_key):
            return None
        unclaimed = defaultdict(list)
        for key, identity in zip(newer.keys, identities(newer), strict=True):
            unclaimed[identity].append(key)
        found = {
            key: unclaimed[identity].pop(0) if unclaimed[identity] else None
            for key, identity in zip(self.keys, identities(self), strict=True)
        }
        return found if any(key is not None for key in found.values()) else None

    def with_roles_of(self, earlier: Domain) -> Domain:
        """A new row must not turn private text into a category, which a shared copy would hold."""
        if not (isinstance(earlier, Table) and self.guessed):
            return self
        private = {
            each.name
            for each in earlier.columns
            if each.kind in ("name", "text")
            or (each.kind == "category" and not each.used and earlier.rows[each.name].nunique() > 1)
        }
        if not (kept := [each.name for each in self.features if each.name in private]):
            return self
        warnings.warn(
            f"{kept} are only shown, as before. To learn from them, list them in features=.",
            stacklevel=5,
        )
        return Table(self.rows, [f.name for f in self.features if f.name not in kept], self.folder)

    def edited(self, rows: pd.DataFrame) -> tuple[Domain, dict[Option, Option]]:
        features = [feature.name for feature in self.features]
        new = Table.from_rows(rows, self.rows.index.name, features, (), self.folder)
        return new, self.keys_after_edits(new)

    def keys_after_edits(self, new: "Table") -> dict[Option, Option]:
        """For each key, that of the option of the same name in the edited table, or None."""
        if not self.numbered:
            return {key: key if key in new else None for key in self.keys}
        name = self.naming
        if not all(name in table.rows and table.rows[name].is_unique for table in (self, new)):
            raise ValueError("Edited rows are known only by their names. Give each row its own.")
        keys = dict(zip(new.rows[name], new.keys, strict=True))
        return dict(zip(self.keys, map(keys.get, self.rows[name]), strict=True))

    def to_json(self) -> dict[str, Any]:
        return {
            "keys": column_to_json(self.rows.index.to_flat_index().to_series()),
            "table": [column_to_json(self.rows[name]) for name in self.rows.columns],
            "features": [plain(feature.name) for feature in self.features],
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], folder: Path | None = None) -> Self:
        keys = pd.Index(column_from_json(stored["keys"]))
        columns = {column.name: column for column in map(column_from_json, stored["table"])}
        rows = pd.DataFrame(columns, index=range(len(keys))).set_axis(keys)
        return cls(rows, [plain(name) for name in stored["features"]], folder)


def spelling(key: Any) -> str:
    """The same for a key and for how a sheet writes it: 7 and 7.0, or a date and its midnight."""
    return fold(re.sub(r"[T ]00:00:00$|\.0$", "", str(key).strip()))


def _is_text(column: pd.Series) -> bool:
    return any(isinstance(value, str) for value in column)
