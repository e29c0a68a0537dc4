"""Getting the columns that a study needs from a table that a person made."""

from collections.abc import Hashable, Iterable
from difflib import get_close_matches

import numpy as np
import pandas as pd

from prefwidgets.tables.cells import fold
from prefwidgets.tables.layout import refuse_duplicates
from prefwidgets.tables.spellings import is_blank, number_readings
from prefwidgets.tables.values import as_numbers, under_header


def require_columns(wanted: Iterable[Hashable], present: Iterable[Hashable]) -> None:
    """Raise, naming the nearest header, unless every wanted column is present."""
    present = list(present)
    for name in wanted:
        if name not in present:
            headers = {fold(column): column for column in present}
            near = get_close_matches(fold(name), headers, n=1)
            hint = f"Did you mean {headers[near[0]]!r}?" if near else f"Use one of {present[:30]}."
            raise ValueError(f"There is no column {name!r}. {hint}")


def match_columns(
    frame: pd.DataFrame, wanted: Iterable[Hashable], *, optional: Iterable[Hashable] = ()
) -> pd.DataFrame:
    """The frame with headers respelled as asked for, where only case or stray spaces differ.

    A missing `wanted` column raises and names the nearest header. Other columns are kept.
    """
    refuse_duplicates([str(header) for header in frame])
    required = list(wanted)
    names = list(dict.fromkeys([*required, *optional]))
    free = [header for header in frame if header not in names]
    renames = {}
    for name in (name for name in names if name not in frame):
        matches = [header for header in free if fold(header) == fold(name)]
        if len(matches) > 1:
            raise ValueError(f"The columns {matches} could each be {name!r}. Rename all but one.")
        if matches:
            renames[matches[0]] = name
            free.remove(matches[0])
        elif name in required:
            require_columns([name], free or frame)
    return frame.rename(columns=renames)


def numbers(column: pd.Series) -> pd.Series:
    """The column as finite floats, with NaN for blanks, or an error naming the cell that is not."""
    if pd.api.types.is_any_real_numeric_dtype(column):
        values = column.astype(float)
    else:
        cells = under_header(column.astype(object).map(_as_cell).astype(object))
        readings = {c: number_readings(c) for c in cells if not is_blank(c)}
        commas = any("," in str(cell) for cell in readings)
        values = as_numbers(cells, readings, set() if commas else {"."}).astype(float)
    if (infinite := np.isinf(values)).any():
        raise ValueError(
            f"Row {infinite.idxmax()}, column {column.name!r}: {values[infinite].iloc[0]} is not a "
            "finite number. Correct it or leave it blank."
        )
    return values


def _as_cell(value: object) -> str | float:
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else float(value)
    return "" if value is None else str(value).strip()


def keys_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with text headers, and its index as a column unless that only counts rows."""
    index = frame.index
    counts = index.name is None and (index.empty or pd.api.types.is_integer_dtype(index))
    repeated = index.name in frame.columns and index.equals(pd.Index(frame[index.name]))
    frame = frame.reset_index(drop=counts or repeated, allow_duplicates=True)
    names = [
        " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in frame
    ]
    refuse_duplicates(names)
    return frame.set_axis(names, axis="columns")
