"""A column as the numbers that a study needs: in its unit, and with limits of detection."""

from collections.abc import Iterable
from numbers import Real
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.tables.matching import grouped
from prefwidgets.tables.spellings import meanings, split_limit
from prefwidgets.tables.unclear import UnclearRows
from prefwidgets.tables.units import SHARE, convert, convertible, split_header, unit_of, with_unit
from prefwidgets.tables.values import PERCENTS, as_read, case_is_idle, where


def measured(
    column: pd.Series, unit: str | None = None, like: Iterable[float] = ()
) -> pd.DataFrame:
    """Each cell's `value`, and the `low` and `high` between which it lies. Blanks are NaN.

    A limit is also kept as `written`. The numbers are converted to `unit`, and
    `.attrs["unit"]` is what they are in. With no `unit`, 85% is 85, unless all that the study has
    for this column, `like`, could be shares of 1.
    """
    cells = as_read(column, "number")
    given = unit_of(cells)
    unit = unit or split_header(column.name)[1] or _own_unit(column, given, like)
    if given and unit and not convertible(given, unit):
        raise ValueError(
            f"Column {column.name!r} is in {'%' if given == SHARE else given}, but the study's is "
            f"in {unit}. Write it in {unit}."
        )
    if given and unit and given != unit:
        cells = cells.astype(object).map(lambda cell: _converted(cell, given, unit), "ignore")
    written = [cell if isinstance(cell, str) else None for cell in cells]
    exact = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
    parts = np.column_stack([exact] * 3)
    for i in np.flatnonzero(pd.notna(written)):
        parts[i] = limit_as_numbers(cells.iloc[i])
    for cell in column[np.isinf(parts[:, 0])]:
        place = where(column.astype(str), str(cell))
        raise ValueError(f"{place} is not a finite number. Correct it or leave it blank.")
    frame = pd.DataFrame(parts, column.index, ["value", "low", "high"])
    frame["written"], frame.attrs["unit"] = pd.Series(written, column.index, object), unit
    return frame


def limit_as_numbers(written: str) -> tuple[float, float, float]:
    """What a limit of detection counts as, and the least and the most that the truth can be.

    "<0.1" counts as half the limit, as is usual in analytical chemistry, ">100" as 100, and
    "n.d." as 0.
    """
    sign, number = split_limit(written)
    limit = float(number) if sign else 0.0
    if sign == ">":
        return limit, limit, np.inf
    return (limit, -np.inf, limit) if sign and limit <= 0 else (limit / 2, 0, limit)


def _converted(cell: Any, unit: str, to: str) -> Any:
    if not isinstance(cell, str):
        return convert(cell, unit, to)
    sign, number = split_limit(cell)
    return f"{sign}{convert(float(number), unit, to):.15g}" if sign else cell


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
