"""A fixed table of options."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from prefwidgets.domain.base import Domain, Former, Option, key_now
from prefwidgets.domain.constraints import (
    Constraint,
    Fixed,
    Forbid,
    Rule,
    as_rules,
    meeting,
    rules_from_json,
    rules_to_json,
)
from prefwidgets.domain.edits import match_rows
from prefwidgets.domain.features import SHOWN_ONLY, Feature, infer_features, to_codes
from prefwidgets.domain.values import column_from_json, column_to_json, plain, plain_cells
from prefwidgets.numerics import Bools, Floats
from prefwidgets.tables import match_columns, refuse_slips, require_columns
from prefwidgets.tables.cells import fold
from prefwidgets.tables.units import durations_in_hours

LABELS = "option labels"
"""In the rows' `attrs`: by key, what to call rows that the user knows by another number."""
PROFILES = "profiles"
"""In the rows' `attrs`: that they were gathered from a survey, which showed only their features."""
_RING = re.compile(r"(?=(?:[^c\s]*c){3})\S*?[cnos\]](\d)\S{2,}?\1\S*", re.IGNORECASE)
"""SMILES with a ring, whose case tells benzene from cyclohexane."""


class Table(Domain):
    """Options in rows, each known by its key in the index.

    Its features are `guessed` unless `chosen`. `folder` is where the pictures that it names may be
    read from.
    """

    finite = True

    def __init__(
        self,
        rows: pd.DataFrame,
        chosen: Sequence[Any] | None = None,
        folder: Path | None = None,
        origin: Mapping[str, Any] | None = None,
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
        self.origin = dict(origin or {})
        """Of a shared copy: the columns that are `withheld`, and so in disguise."""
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
        self.keyed = not self.numbered
        self.constraints: list[Rule] = []
        self.allowed: Bools = np.ones(len(rows), dtype=bool)
        """Which rows may be chosen. The others are still learned from."""
        self._held: dict[str, Self] = {}
        names = [column.name for column in self.columns if column.kind == "name"] * self.numbered
        self.naming = min(names, key=lambda n: pd.api.types.is_numeric_dtype(rows[n]), default=None)
        self.labels: list[str] = self._labels()
        # A column in which every row differs may be what people know the options by.
        self.profiles = bool(rows.attrs.get(PROFILES)) and not any(
            column.kind in SHOWN_ONLY or rows[column.name].is_unique for column in self.columns
        )

    def _labels(self) -> list[str]:
        """Each row's name as it was written, or else its key."""
        index = self.rows.index
        prefix = f"{index.name or 'Option'} " if pd.api.types.is_integer_dtype(index) else ""
        given = self.rows.attrs.get(LABELS, {})
        labels = [given.get(key, f"{prefix}{key}") for key in index]
        for column in (each for each in self.columns if each.name == self.naming):
            names = zip(self.rows[column.name], labels, strict=True)
            return [label if pd.isna(name) else column.show(name) for name, label in names]
        return labels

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
        optional = [name for name in named if name is not None]
        rows = match_columns(durations_in_hours(rows), [], optional=optional)
        if label is not None and label != rows.index.name:
            require_columns([label], rows.columns)
            for row, key in rows[label][rows[label].isna() | rows[label].duplicated()].items():
                fault = "is blank" if pd.isna(key) else f"{key!r} repeats an earlier row's"
                raise ValueError(
                    f"Row {row}, column {label!r}: the key {fault}. Give each row its own, or "
                    "choose another label= column."
                )
            rows = rows.set_index(label)
        refuse_slips(rows.filter(items=features or ()))
        return cls(rows.drop(columns=[*outputs], errors="ignore"), features, folder)

    def under(self, constraints: Sequence[Constraint]) -> Self:
        """The same table, which offers only the rows that meet these constraints too."""
        if not constraints:
            return self
        table, rules = copy(self), as_rules(constraints, self.rows.columns)
        for rule in rules:
            for name, value in rule.values.items() if isinstance(rule, Fixed | Forbid) else ():
                if not Fixed({name: value}).holds(self.rows).any():
                    known = self.rows[name].dropna().unique().tolist()[:20]
                    raise ValueError(f"No row has {name} {value!r}. Use one of {known}.")
        table.constraints, table._held = [*self.constraints, *rules], {}
        table.allowed = self.allowed & meeting(rules, self.rows)
        if not table.allowed.any():
            raise ValueError("No row meets all the constraints and fixed values. Loosen one.")
        return table

    def holding(self, fixed: Mapping[str, Any]) -> Self:
        if fixed and (key := repr(fixed)) not in self._held:
            self._held[key] = self.under([Fixed(dict(fixed))])
        return self._held[key] if fixed else self

    def learning(self, names: Collection[str]) -> Self:
        unused = (c for c in self.columns if c.name in names and not c.used)
        flat = [c for c in unused if self.rows[c.name].nunique(dropna=False) == 1]
        if flat and (key := f"learning {[c.name for c in flat]}") not in self._held:
            self._held[key] = table = copy(self)
            table.columns = [_spanning(c, self.rows) if c in flat else c for c in self.columns]
            table.features, table._held = [c for c in table.columns if c.used], {}
            table.codes = to_codes(table.features, self.rows)
        return self._held[key] if flat else self

    def offers(self, options: Sequence[Option]) -> Bools:
        if options == self.keys:
            return self.allowed.copy()
        return np.array([o in self and self.allowed[self.position(o)] for o in options], dtype=bool)

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        return self.codes[rng.permutation(np.flatnonzero(self.allowed))[:count]]

    def at(self, point: Floats) -> Option:
        same = np.isclose(self.codes, point, rtol=0, atol=0, equal_nan=True).all(axis=1)
        return self.keys[np.flatnonzero(same & self.allowed)[0]]

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def codes(self) -> Floats:
        return to_codes(self.features, self.rows)

    def __contains__(self, key: Any) -> bool:
        return not isinstance(key, Mapping | Former) and plain(key) in self.positions

    def position(self, key: Any) -> int:
        """The row number of a key, given as in the index or as in a journal."""
        if isinstance(key, Former):
            return self.positions[key] if key in self.positions else self.position(key.key)
        if key not in self:
            raise ValueError(f"There is no option {key!r}. Use a key such as {self.keys[:3]}.")
        return self.positions[plain(key)]

    def option(self, given: Any) -> Option:
        if isinstance(given, Mapping) and given.keys() == {"key", "was"}:
            return Former(self.option(given["key"]), plain(given["was"]))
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

    def knows(self, typed: Any) -> bool:
        return typed in self or len(self._spellings.get(spelling(typed), ())) == 1

    @cached_property
    def _spellings(self) -> dict[str, set[Option]]:
        spellings = defaultdict(set)
        for key, *names in zip(self.keys, self.rows.index, self.labels, strict=True):
            for name in (key, *names):
                spellings[spelling(name)].add(key)
        return spellings

    def stored(self, option: Option) -> Any:
        return vars(option) if isinstance(option, Former) else option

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

    def called(self, option: Option) -> Any:
        name = self.label(option)
        by_name = self.naming is not None and len(self._spellings[spelling(name)]) == 1
        return name if by_name else self.public(option)

    def matches(self, newer: Domain) -> dict[Option, Option] | None:
        """A row is the same while its features are, and its key or, with no keys, its name."""
        if not isinstance(newer, Table):
            return None
        if newer is self or ((self.origin or newer.origin) and self.is_copy_of(newer)):
            return dict(zip(self.keys, newer.keys, strict=True))
        keyed = not (self.numbered and newer.numbered)
        known_by = {*(feature.name for feature in self.features), self.naming}
        partial = bool(self.origin or newer.origin) or not known_by <= {*newer.rows, None}
        return match_rows(self.comparable, newer.comparable, known_by, keyed, partial)

    def is_copy_of(self, other: "Table") -> bool:
        """Whether the two agree row by row in all that both reveal, and in the disguised."""
        if self.keys != other.keys or len(self.features) != len(other.features):
            return False
        ours, theirs = self.comparable, other.comparable
        for a, b in zip(self.features, other.features, strict=True):
            if a.name not in ours or b.name not in theirs:
                continue
            if a.name != b.name or plain_cells(ours[a.name]) != plain_cells(theirs[b.name]):
                return False
        return np.allclose(_shares(self.codes), _shares(other.codes), atol=1e-3, equal_nan=True)

    @property
    def comparable(self) -> pd.DataFrame:
        """The rows under their keys as a journal holds them, without what is withheld."""
        rows = self.rows.drop(columns=self.origin.get("withheld", []))
        return rows.set_axis(pd.Index(self.keys, dtype=object, tupleize_cols=False))

    def moved(
        self, option: Option, keys: Mapping[Option, Option], was: Mapping[Any, Any] = {}
    ) -> Option:
        key = keys.get(key_now(option))
        shown = {**was, **dict(option.was)} if isinstance(option, Former) else was
        row = self.series(key) if shown and key is not None else {}
        differing = tuple(
            (k, value) for k, value in shown.items() if k in row and plain(row[k]) != value
        )
        return Former(key, differing) if differing else key

    def with_formers(self, options: Iterable[Option]) -> Domain:
        if not (formers := [*dict.fromkeys(each for each in options if isinstance(each, Former))]):
            return self
        table, now = copy(self), self._positions_of(formers)
        table.__dict__.pop("_index", None)
        table.rows, table.keys = pd.concat([self.rows, self.rows.iloc[now]]), [*self.keys, *formers]
        table.positions = {key: position for position, key in enumerate(table.keys)}
        table.labels = [*self.labels, *(f"{self.label(each)} (as it was)" for each in formers)]
        table.allowed = np.append(self.allowed, np.zeros(len(formers), bool))
        table.codes = np.vstack([self.codes, self.codes[now]])
        for codes, former in zip(table.codes[len(self) :], formers, strict=True):
            for j, feature in enumerate(self.features):
                for _, value in (each for each in former.was if each[0] == feature.name):
                    codes[j] = feature.codes(pd.Series([value]))[0]
        return table

    def with_rows(self, rows: pd.DataFrame) -> Domain:
        features = None if self.guessed else [feature.name for feature in self.features]
        table = Table.from_rows(rows, self.rows.index.name, features, (), self.folder)
        return table.under(self.constraints)

    @property
    def units(self) -> Mapping[Any, str]:
        return self.rows.attrs.get("units", {})

    def to_json(self) -> dict[str, Any]:
        given = self.rows.attrs.get(LABELS, {})
        optional = {
            "labels": [(key, given[key]) for key in self.keys if key in given],
            PROFILES: self.rows.attrs.get(PROFILES),
            "constraints": rules_to_json(self.constraints),
            "ruled_out": np.flatnonzero(~self.allowed).tolist(),
        }
        return {
            **{name: part for name, part in optional.items() if part},
            "keys": column_to_json(self.rows.index.to_flat_index().to_series()),
            "table": [column_to_json(self.rows[name]) for name in self.rows.columns],
            "features": [plain(feature.name) for feature in self.features],
            "chosen": not self.guessed,
            "units": [(name, self.units[name]) for name in self.rows if name in self.units],
            "origin": self.origin,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], folder: Path | None = None) -> Self:
        keys = pd.Index(column_from_json(stored["keys"]))
        columns = {column.name: column for column in map(column_from_json, stored["table"])}
        rows = pd.DataFrame(columns, index=range(len(keys))).set_axis(keys)
        rows.attrs["units"] = {plain(name): str(unit) for name, unit in stored.get("units", ())}
        rows.attrs[PROFILES] = bool(stored.get(PROFILES))
        if "labels" in stored:
            rows.attrs[LABELS] = {plain(key): str(label) for key, label in stored["labels"]}
        table = cls(rows, [*map(plain, stored["features"])], folder, stored.get("origin"))
        table.guessed = not stored.get("chosen")
        table.constraints = rules_from_json(stored.get("constraints", ()))
        table.allowed[stored.get("ruled_out", [])] = False
        return table


def _shares(codes: Floats) -> pd.DataFrame:
    table = pd.DataFrame(codes)
    return (table - table.min()) / (table.max() - table.min())


def spelling(key: Any) -> str:
    """The same for a key and for how a sheet writes it: 7 and 7.0, or a date and its midnight."""
    if type(key) is int:
        return str(key)
    text = re.sub(r"[T ]00:00:00$|\.0$", "", str(key).strip())
    return text if _RING.fullmatch(text) else fold(text)


def _spanning(column: Feature, rows: pd.DataFrame) -> Feature:
    """A column with one value as a feature. A number's range reaches as far as 0 each way."""
    value = rows[column.name].iloc[0]
    if column.kind == "number":
        reach = abs(float(value)) or 1.0
        return replace(column, used=True, low=value - reach, high=value + reach)
    if column.kind in ("category", "ordered"):
        return replace(column, kind="category", used=True, levels=(value,))
    return replace(column, used=column.kind == "boolean")
