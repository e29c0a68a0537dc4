"""One way to name, number and show options, whether they are a table's rows or a space's points."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.space import Space
from prefwidgets.domain.table import Domain, Table
from prefwidgets.domain.values import plain
from prefwidgets.numerics import Floats
from prefwidgets.preference.models.kernel import Kernel
from prefwidgets.preference.state import Option


class TableCatalogue:
    def __init__(self, table: Table) -> None:
        self.domain = table
        self.kernel = Kernel(table.features, table.codes)

    def option(self, given: Any) -> Option:
        """The option that a user or a journal means by a key or a row."""
        key = given.name if isinstance(given, pd.Series) else given
        return self.domain.keys[self.domain.position(key)]

    def stored(self, option: Option) -> Any:
        return option

    def public(self, option: Option) -> Any:
        return self._keys[self.domain.position(option)]

    def series(self, option: Option) -> pd.Series:
        return self.domain.rows.iloc[self.domain.position(option)]

    def label(self, option: Option) -> str:
        return self.domain.labels[self.domain.position(option)]

    def number(self, shown: Iterable[Option]) -> Mapping[Option, int]:
        """The options to rank, numbered in order: here every row, shown or not."""
        return self.domain.positions

    def codes(self, options: Sequence[Option]) -> Floats:
        if len(options) == len(self.domain) and options == self.domain.keys:
            return self.domain.codes
        return self.domain.codes[[self.domain.position(option) for option in options]]

    def labels(self, options: Sequence[Option]) -> list[str] | None:
        """For the diagram, of the options that `number` gave."""
        return self.domain.labels

    def frame(self, options: Sequence[Option]) -> pd.DataFrame:
        """For the ranking, of the options that `number` gave."""
        return self.domain.rows

    @cached_property
    def _keys(self) -> list[Any]:
        return self.domain.rows.index.tolist()


class SpaceCatalogue:
    def __init__(self, space: Space) -> None:
        self.domain = space
        self.kernel = Kernel(space.features, None)
        self._points: dict[Option, Floats] = {}

    def option(self, given: Any) -> Option:
        if not isinstance(given, Mapping | pd.Series):
            names = [*self.domain.dimensions]
            raise ValueError(f"An option in a space is a mapping of {names}, not {given!r}.")
        return self.at(self.domain.point(given))

    def at(self, point: Floats) -> Option:
        return tuple(sorted((name, plain(x)) for name, x in self.domain.values(point).items()))

    def stored(self, option: Option) -> dict[str, Any]:
        values = dict(option)
        return {name: values[name] for name in self.domain.dimensions}

    public = stored

    def series(self, option: Option) -> pd.Series:
        return pd.Series(self.stored(option))

    def label(self, option: Option) -> str:
        values = dict(option)
        return ", ".join(f"{f.name} {f.show(values[f.name])}" for f in self.domain.features)

    def number(self, shown: Iterable[Option]) -> Mapping[Option, int]:
        return {option: number for number, option in enumerate(dict.fromkeys(shown))}

    def codes(self, options: Sequence[Option]) -> Floats:
        for option in options:
            if option not in self._points:
                self._points[option] = self.domain.point(dict(option))
        points = [self._points[option] for option in options]
        return np.array(points).reshape(len(options), len(self.domain.features))

    def labels(self, options: Sequence[Option]) -> list[str] | None:
        return None

    def frame(self, options: Sequence[Option]) -> pd.DataFrame:
        return self.domain.frame(self.codes(options)).rename_axis("option")


Catalogue = TableCatalogue | SpaceCatalogue


def catalogue_of(domain: Domain) -> Catalogue:
    return TableCatalogue(domain) if isinstance(domain, Table) else SpaceCatalogue(domain)
