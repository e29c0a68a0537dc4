"""A column as the numbers that a study needs: in its unit, and with limits of detection."""

from collections.abc import Iterable
from numbers import Real
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.tables.matching import grouped
from prefwidgets.tables.spellings import UNDETECTED, meanings, split_limit
from prefwidgets.tables.unclear import UnclearRows, UnclearTable
from prefwidgets.tables.units import SHARE, convert, convertible, split_header, unit_of, with_unit
from prefwidgets.tables.values import PERCENTS, Column, case_is_idle, where


def measured(
    column: pd.Series, unit: str | None = None, like: Iterable[float] = ()
) -> pd.DataFrame:
    """Each cell's `value`, and the `low` and `high` between which it lies. Blanks are NaN.

    A limit is also kept as `written`. "<0.1" counts as half the limit, as is usual in analytical
    chemistry, ">100" as 100, and "n.d." as 0. The numbers are converted to `unit`, and
    `.attrs["unit"]` is what they are in. With no `unit`, 85% is 85, unless all that the study has
    for this column, `like`, could be shares of 1.
    """
    cells, given = _parsed(column)
    unit = unit or split_header(column.name)[1] or _own_unit(column, given, like)
    if given and unit and not convertible(given, unit):
        raise ValueError(
            f"Column {column.name!r} is in {'%' if given == SHARE else given}, but the study's is "
            f"in {unit}. Write it in {unit}."
        )
    signs, written = np.full(len(cells), ""), np.full(len(cells), None)
    values = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan, copy=True)
    for i in np.flatnonzero(np.isnan(values) & cells.notna().to_numpy()):
        written[i] = cells.iloc[i]
        if written[i].casefold() not in UNDETECTED:
            signs[i], values[i] = split_limit(written[i])
    if np.isinf(values).any():
        cell = column.iloc[np.isinf(values).argmax()]
        place = where(column.astype(str), str(cell))
        raise ValueError(f"{place} is not a finite number. Correct it or leave it blank.")
    if given and unit and given != unit:
        values = np.array([convert(value, given, unit) for value in values])
    for i in np.flatnonzero(pd.notna(written)):
        values[i] = values[i] if signs[i] else 0
        written[i] = f"{signs[i]}{values[i]:.15g}" if signs[i] else written[i]
    below = signs == "<"
    parts = {
        "value": np.where(below & (values > 0), values / 2, values),
        "low": np.where(below, np.where(values > 0, 0, -np.inf), values),
        "high": np.where(signs == ">", np.inf, values),
        "written": pd.Series(written, column.index, object),
    }
    frame = pd.DataFrame(parts, column.index)
    frame.attrs["unit"] = unit
    return frame


def numbers(column: pd.Series, unit: str | None = None, like: Iterable[float] = ()) -> pd.Series:
    """The `measured` values of a column that has to be exact, such as an input or a price."""
    parts = measured(column, unit, like)
    for row, limit in parts["written"].dropna().items():
        raise ValueError(f"Row {row}, column {column.name!r}: write a number, not {limit!r}.")
    return parts["value"].rename(column.name)


def spelt_like(column: pd.Series, known: Iterable[Any]) -> pd.Series:
    """With the `known` value for each cell that means just one of them. The same Yes or 75 min is
    text in a DataFrame, and True or a number once it has been read from a file."""

    def senses(value: Any) -> set[object]:
        return meanings(value) | ({bool(value)} if value in (0, 1) else set())

    own = dict.fromkeys(known)
    if not (others := [value for value in column.dropna().unique() if value not in own]):
        return column
    having = grouped(((sense, value) for value in own for sense in senses(value)), itemgetter(0))
    unit, spelt = column.attrs.get("units", {}).get(column.name), {}
    for value in others:
        said = senses(
            with_unit(f"{value:.12g}", unit) if unit and isinstance(value, Real) else value
        )
        alike = {ours for sense in said for _, ours in having.get(sense, ())}
        if len(alike := {ours for ours in alike if case_is_idle(value, ours)}) == 1:
            spelt[value] = alike.pop()
    return column.astype(object).map(lambda value: spelt.get(value, value)) if spelt else column


def _parsed(column: pd.Series) -> tuple[pd.Series, str | None]:
    """Numbers and limits, and their unit."""
    if pd.api.types.is_any_real_numeric_dtype(column):
        return column, unit_of(column)
    cells = pd.Series(list(map(_as_cell, column)), column.index, object, column.name)
    reader = Column(cells, unit_of(column), numeric=True)
    commas = any("," in str(cell) for cell in reader.readings)
    try:
        return reader.values(set() if commas else {"."}, set()), reader.unit
    except UnclearTable as error:
        raise ValueError(error.question) from None  # no argument of the reader reaches a DataFrame


def _as_cell(value: object) -> str | float:
    if pd.isna(value) is True:
        return ""
    return float(value) if isinstance(value, float | np.floating) else str(value).strip()


def _own_unit(column: pd.Series, given: str | None, like: Iterable[float]) -> str | None:
    if given != SHARE:
        return given
    sizes = [abs(value) for value in like if np.isfinite(value) and value]
    if sizes and max(sizes) <= 1:
        message = (
            f"Column {column.name!r} is written in %, and the study has no unit for it, so 50% "
            "could be 50 or 0.5. Write the numbers without the sign."
        )
        raise UnclearRows(message, PERCENTS)
    return "%"
