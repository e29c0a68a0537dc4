"""A sheet's outputs and conditions, in the study's own units and spellings."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.features import Feature
from prefwidgets.domain.table import spelling
from prefwidgets.domain.values import plain
from prefwidgets.ranges.results.ledger import Cell
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.tables import measured, numbers, unit_of
from prefwidgets.tables.cells import fold
from prefwidgets.tables.spellings import BLANKS, NO, YES
from prefwidgets.tables.units import SHARE

FAILED = {"failed", "fail"}
WORDS = {*FAILED, "pending", "tbd", "todo", "to do", "not run", "not measured"}
"""What may stand in place of an output. Other than "failed", it means the same as a blank."""
_BOOLEANS = {"1": True, "0": False} | dict.fromkeys(YES, True) | dict.fromkeys(NO, False)


def is_blank(cell: Any) -> bool:
    return plain(cell) is None or (isinstance(cell, str) and fold(cell) in BLANKS)


def says(column: pd.Series, words: Collection[str]) -> Any:
    return np.array([isinstance(cell, str) and fold(cell) in words for cell in column], dtype=bool)


class Quantities:
    """Converts columns to the study's units. `new` gathers those of columns that had none."""

    def __init__(self, data: Measurements, percent: int | None) -> None:
        self._data, self._percent = data, percent
        self.new: dict[str, str] = {}

    def outputs(self, frame: pd.DataFrame) -> list[dict[str, Cell]]:
        """For each row, the outputs that it has."""
        names = self._data.outputs
        columns = [self._output(frame[name], frame.get(f"limit_{name}")) for name in names]
        rows = (zip(names, cells, strict=True) for cells in zip(*columns, strict=True))
        return [{name: cell for name, cell in row if cell == cell} for row in rows]

    def _output(self, column: pd.Series, limits: pd.Series | None) -> list[Cell]:
        if limits is not None:  # `results` has "<0.1" in a column of its own, beside 0.05
            unedited = measured(limits.rename(None))["value"] == column
            column = column.astype(object).mask(unedited, limits)
        if self._is_plain(column):
            return column.to_numpy(float).tolist()
        like = [*self._data.values[:, self._data.outputs.index(name := str(column.name))]]
        for target in (target for target in self._data.targets if name in target.outputs):
            like.append(target.as_ball(dict.fromkeys(target.outputs, 1e-9)).centre[name])
        column = column.astype(object).mask(says(column, WORDS))
        parts = measured(column, self._unit(column, like))
        return parts["written"].where(parts["written"].notna(), parts["value"]).tolist()

    def conditions(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The frame's columns that say which design a row is. Blanks are None."""
        domain = self._data.domain
        cells = {c.name: self._input(c, frame[c.name]) for c in domain.columns if c.name in frame}
        if domain.key_column in frame:
            cells[domain.key_column] = [
                None if plain(key) in (None, "") else key for key in frame[domain.key_column]
            ]
        return pd.DataFrame(cells, frame.index, dtype=object)

    def _input(self, feature: Feature, column: pd.Series) -> list[Any]:
        if feature.kind == "number" and feature.used:
            return [*map(plain, self._numbers(feature, column))]
        exact = {plain(level): level for level in feature.levels}
        spelled = _BOOLEANS if feature.kind == "boolean" else {spelling(k): k for k in exact}

        def read(cell: Any) -> Any:
            if plain(cell) in exact:
                return plain(cell)
            return spelled.get(spelling(cell), None if is_blank(cell) else plain(cell))

        return [None if plain(cell) is None else read(cell) for cell in column]

    def _numbers(self, feature: Feature, column: pd.Series) -> pd.Series:
        if self._is_plain(column):
            return column
        values = numbers(column, self._unit(column, [feature.low, feature.high]))
        unit = self.new.get(str(feature.name))
        if unit and values.notna().any() and not values.between(feature.low, feature.high).any():
            raise ValueError(
                f"Column {feature.name!r} is in {unit}, with no value between the study's "
                f"{feature.low:g} and {feature.high:g}, which have no unit. Write it as plain "
                "numbers in the study's unit, or give the study that unit."
            )
        return values

    def _is_plain(self, column: pd.Series) -> bool:
        """Whether there is nothing to read or convert, as with the rows of a simulation."""
        numeric = isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf"
        unit = unit_of(column) in (None, self._data.units.get(str(column.name)))
        return numeric and unit and not np.isinf(column.to_numpy()).any()

    def _unit(self, column: pd.Series, like: list[float]) -> str | None:
        """The study's unit for this column. If it has none, it takes the column's."""
        if known := self._data.units.get(name := str(column.name)):
            return known
        unit = measured(column, like=() if self._percent else like).attrs["unit"]
        if unit:
            self.new[name] = SHARE if unit == "%" and self._percent == 1 else unit
        return self.new.get(name)
