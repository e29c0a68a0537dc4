"""What leaves of a table: the columns that were chosen, and other features in disguise.

A space is all chosen by its user, so it leaves whole.
"""

from collections.abc import Collection, Mapping
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.base import Domain
from prefwidgets.domain.features import Feature
from prefwidgets.domain.table import PROFILES, Table

CHOSEN, NOT_CHOSEN = "you chose it", "you did not choose it"


def leaving(
    domain: Domain, chosen: Collection[Any], named: Collection[Any] = ()
) -> dict[Any, tuple[bool, str, str]]:
    """For each column: whether it leaves, why, and an example. The findings name `named`."""
    if not isinstance(domain, Table):
        return {f.name: (True, "an input", f.show(f.value(f.low))) for f in domain.features}
    rows = {domain.key_column: (True, "the key", str(domain.keys[0]))} if domain.keyed else {}
    # A picture, or an option with no features, can only be told by its name.
    nameless = not domain.features or any(column.kind == "picture" for column in domain.columns)
    for column in domain.columns:
        values, name = domain.rows[column.name].dropna(), column.name
        if name in chosen or (column.used and not domain.guessed):
            verdict = True, CHOSEN
        elif name in named or (nameless and name == domain.naming):
            verdict = True, "the findings name it"
        else:
            verdict = False, "only in disguise" if column.used else NOT_CHOSEN
        rows[name] = *verdict, column.show(values.iloc[0]) if len(values) else ""
    return rows


def shared(domain: Domain, chosen: Collection[Any]) -> Domain:
    if not isinstance(domain, Table):
        return domain
    rows = (disguise := _Disguise(domain, chosen)).rows
    rows.attrs["units"] = {name: unit for name, unit in domain.units.items() if name in rows}
    rows.attrs[PROFILES] = domain.profiles
    features = [disguise.names.get(feature.name, feature.name) for feature in domain.features]
    withheld = [*domain.origin.get("withheld", []), *disguise.names.values()]
    table = Table(rows, features, origin={"withheld": withheld})
    table.allowed = domain.allowed  # without the constraints, which may quote withheld text
    return table


def shared_cells(
    domain: Domain, cells: Mapping[Any, Any], chosen: Collection[Any]
) -> dict[Any, Any]:
    """The same for one design that is no row of the table."""
    if not isinstance(domain, Table):
        return dict(cells)
    key = cells.get(domain.key_column)
    keyed = {domain.key_column: key} if key in domain else {}
    return keyed | _Disguise(domain, chosen).cells(cells)


def revealed(ours: Domain, other: Domain) -> Domain:
    """A shared copy, with the features that it withholds and another copy of its table has."""
    if not (isinstance(ours, Table) and isinstance(other, Table)):
        return ours
    if not ((withheld := ours.origin.get("withheld")) and ours.is_copy_of(other)):
        return ours
    pairs = zip(ours.features, other.features, strict=True)
    names = {a.name: b.name for a, b in pairs if a.name in withheld and b.name in other.comparable}
    rows = ours.rows.rename(columns=names)
    rows[[*names.values()]] = other.rows[[*names.values()]]
    rows.attrs = {"units": {**ours.units, **other.units}, PROFILES: ours.profiles}
    features = [names.get(feature.name, feature.name) for feature in ours.features]
    origin = {"withheld": [name for name in withheld if name not in names]}
    table = Table(rows, features, ours.folder, origin)
    table.guessed = other.guessed  # what only the private table had is still not chosen
    return table if names else ours


class _Disguise:
    """A feature that does not leave becomes "withheld 1", so that it still counts in the ranking.

    Its numbers become three digits of their place from 0 to 1, and its categories "value 1",
    "value 2" and so on. Mere ranks would change what the other features seem to do.
    """

    def __init__(self, table: Table, chosen: Collection[Any]) -> None:
        rows, verdicts = table.rows, leaving(table, chosen)
        self._rows, self._leaving = rows, {name for name in rows if verdicts[name][0]}
        unused = (name for k in count(1) if (name := f"withheld {k}") not in rows)
        self._withheld = {f.name: f for f in table.features if f.name not in self._leaving}
        self.names = {name: next(unused) for name in self._withheld}

    @property
    def rows(self) -> pd.DataFrame:
        rows = self._rows[[c for c in self._rows if c in self._leaving or c in self.names]].copy()
        for name, feature in self._withheld.items():
            rows[name] = self._disguised(feature, rows[name])
        return rows.rename(columns=self.names)

    def cells(self, cells: Mapping[Any, Any]) -> dict[Any, Any]:
        spelt = {str(name): name for name in self._rows}
        shared = {}
        for name, cell in ((spelt.get(name, name), cell) for name, cell in cells.items()):
            if name in self._leaving:
                shared[name] = cell
            elif feature := self._withheld.get(name):
                [value] = self._disguised(feature, pd.Series([cell], name=name)).tolist()
                unseen = feature.kind == "category" and pd.isna(value) and cell is not None
                shared[self.names[name]] = (
                    "another value" if unseen else None if pd.isna(value) else value
                )
        return shared

    def _disguised(self, feature: Feature, values: pd.Series) -> Any:
        codes = feature.codes(values)
        if feature.levels:
            width = len(str(len(feature.levels)))  # padded, so that the levels keep their order
            names = [f"value {k:0{width}}" for k in range(1, len(feature.levels) + 1)]
            codes = np.nan_to_num(codes, nan=-1).astype(int)
            return pd.Categorical.from_codes(codes, names, feature.kind == "ordered")
        if feature.kind == "boolean":
            return codes
        shares = (codes - feature.low) / (feature.high - feature.low or 1)
        return np.array([float(f"{share:.3g}") for share in shares])
