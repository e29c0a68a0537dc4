"""A fixed table of options, and the step from what a user passes to a table or a space."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeAlias

import pandas as pd

from prefwidgets.domain.constraints import Constraint
from prefwidgets.domain.features import infer_features, is_note, require_columns, to_codes
from prefwidgets.domain.space import Space
from prefwidgets.domain.values import column_from_json, column_to_json, plain
from prefwidgets.numerics import Floats
from prefwidgets.tables import match_columns, read_table
from prefwidgets.tables.reading import errors_naming


class Table:
    """Options in rows, each known by its key in the index.

    `columns` says how every column was understood, and `features` are those learned from, which
    are `guessed` unless `chosen`. `folder` is where the pictures that it names may be read from.
    """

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

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def codes(self) -> Floats:
        return to_codes(self.features, self.rows)

    @cached_property
    def keys(self) -> list[Any]:
        """The keys as a journal holds them."""
        return [plain(key) for key in self.rows.index]

    @cached_property
    def positions(self) -> dict[Any, int]:
        return {key: position for position, key in enumerate(self.keys)}

    @cached_property
    def labels(self) -> list[str]:
        """What to call each option: its key, or its name where the keys only number the rows."""
        if self.naming is not None:
            return [str(name) for name in self.rows[self.naming]]
        if pd.api.types.is_integer_dtype(self.rows.index):
            return [f"{self.rows.index.name or 'Option'} {key}" for key in self.rows.index]
        return [str(key) for key in self.rows.index]

    @property
    def naming(self) -> Any:
        """The column that names numbered rows, in words if possible, or None."""
        names = [column.name for column in self.columns if column.kind == "name"] * self.numbered
        return min(names, key=lambda n: pd.api.types.is_numeric_dtype(self.rows[n]), default=None)

    @property
    def numbered(self) -> bool:
        """Whether the keys are mere row numbers, which change when the rows are reordered."""
        return self.rows.index.name is None and self.keys == list(range(len(self)))

    def __contains__(self, key: Any) -> bool:
        return plain(key) in self.positions

    def position(self, key: Any) -> int:
        """The row number of a key, given as in the index or as in a journal."""
        if key not in self:
            raise ValueError(f"There is no option {key!r}. Use a key such as {self.keys[:3]}.")
        return self.positions[plain(key)]

    def matches(self, newer: "Table") -> dict[Any, Any]:
        """For each key, that of the same unedited option in a newer copy of the table, or None."""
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
            return dict.fromkeys(self.keys)
        unclaimed = defaultdict(list)
        for key, identity in zip(newer.keys, identities(newer), strict=True):
            unclaimed[identity].append(key)
        return {
            key: unclaimed[identity].pop(0) if unclaimed[identity] else None
            for key, identity in zip(self.keys, identities(self), strict=True)
        }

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


def _is_text(column: pd.Series) -> bool:
    return any(isinstance(value, str) for value in column)


Domain = Table | Space
Options: TypeAlias = pd.DataFrame | str | PathLike[str] | Mapping[str, Any]


def as_domain(
    options: Options,
    *,
    label: Any = None,
    features: Sequence[Any] | None = None,
    constraints: Sequence[Constraint] = (),
    outputs: Collection[str] = (),
) -> Domain:
    """The table or space that a study's first argument describes. `outputs` are never features."""
    features = [features] if isinstance(features, str) else features
    for name in outputs:
        if name in (options if isinstance(options, Mapping) else features or ()):
            raise ValueError(f"{name!r} is an output, so it cannot be a feature too. Remove one.")
    if isinstance(options, Mapping):
        if label is not None or features is not None:
            raise ValueError("label= and features= are for tables. A space uses every dimension.")
        return Space(options, constraints)
    if constraints:
        raise ValueError("constraints= is for spaces. In a table, leave out the impossible rows.")
    if isinstance(options, pd.DataFrame):
        return _table(options, label, features, outputs, Path.cwd())
    if not isinstance(options, str | PathLike):
        raise ValueError(
            f"Give a DataFrame, a file's path or a dict, not {type(options).__name__}."
        )
    rows = read_table(path := Path(options), numbered=label is not None)
    with errors_naming(path.name):
        return _table(rows, label, features, outputs, path.resolve().parent)


def _table(
    rows: pd.DataFrame,
    label: Any,
    features: Sequence[Any] | None,
    outputs: Collection[str],
    folder: Path,
) -> Table:
    named = [name for name in (label, *(features or ()), *outputs) if name not in rows.index.names]
    rows = match_columns(rows, [], optional=[name for name in named if name is not None])
    if label is not None and label != rows.index.name:
        require_columns([label], rows.columns)
        for row, key in rows[label][rows[label].isna() | rows[label].duplicated()].items():
            fault = "is blank" if pd.isna(key) else f"{key!r} repeats an earlier row's"
            raise ValueError(
                f"Row {row}, column {label!r}: the key {fault}. Give each row its own, or choose "
                "another label= column."
            )
        rows = rows.set_index(label)
    return Table(rows.drop(columns=[*outputs], errors="ignore"), features, folder)


def domain_from_json(stored: Mapping[str, Any], folder: Path | None = None) -> Domain:
    return Space.from_json(stored) if "space" in stored else Table.from_json(stored, folder)


def without_shown_only(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Stored options with only their keys and features."""
    if "table" not in stored:
        return dict(stored)
    return {**stored, "table": [c for c in stored["table"] if c["name"] in stored["features"]]}
