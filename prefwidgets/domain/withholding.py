"""What stands in for the features that may not be shared: only the order of their values."""

from collections.abc import Collection, Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.features import Feature


class Disguise:
    """A feature that does not leave becomes "withheld 1", so that it still counts in the ranking.

    Its numbers become their ranks, and its categories "value 1", "value 2" and so on.
    """

    def __init__(
        self, rows: pd.DataFrame, features: Sequence[Feature], leaving: Collection[Any]
    ) -> None:
        self._rows, self._leaving = rows, leaving
        unused = (name for k in count(1) if (name := f"withheld {k}") not in rows)
        self._withheld = {f.name: f for f in features if f.name not in leaving}
        self.names = {name: next(unused) for name in self._withheld}

    @property
    def rows(self) -> pd.DataFrame:
        rows = self._rows[[c for c in self._rows if c in self._leaving or c in self.names]].copy()
        for name, feature in self._withheld.items():
            rows[name] = self._disguised(feature, rows[name])
        return rows.rename(columns=self.names)

    def cells(self, cells: Mapping[Any, Any]) -> dict[Any, Any]:
        """The same for one design that is no row of the table."""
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
        known = np.unique(feature.codes(self._rows[feature.name].dropna()))
        ranks = (np.searchsorted(known, codes) + np.searchsorted(known, codes, "right") + 1) / 2
        return np.where(np.isnan(codes), np.nan, ranks - (feature.kind == "boolean"))
