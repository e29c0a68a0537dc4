"""Cells and columns as JSON holds them."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd


def plain(value: Any) -> Any:
    """A hashable value that is the same after a trip through JSON and this function."""
    if isinstance(value, np.datetime64):
        value = pd.Timestamp(value)
    elif isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str | int):
        return value
    if isinstance(value, list | tuple | np.ndarray):
        return tuple(plain(part) for part in value)
    if pd.isna(value) is True:
        return None
    if isinstance(value, float | Decimal) and isfinite(value):
        return float(value)
    return pd.Timestamp(value).isoformat() if isinstance(value, date) else str(value)


def plain_cells(column: pd.Series) -> list[Any]:
    return [plain(value) for value in column.tolist()]


def column_to_json(column: pd.Series) -> dict[str, Any]:
    stored = {"name": plain(column.name), "values": plain_cells(column)}
    if isinstance(column.dtype, pd.CategoricalDtype):
        stored |= {"levels": plain(column.cat.categories.tolist()), "ordered": column.cat.ordered}
    elif pd.api.types.infer_dtype(column) in ("datetime64", "datetime", "date"):
        stored |= {"dates": True, "zone": plain(getattr(column.dtype, "tz", None))}
    return stored


def column_from_json(stored: Mapping[str, Any]) -> pd.Series:
    column = pd.Series([plain(value) for value in stored["values"]], name=plain(stored["name"]))
    if "levels" in stored:
        return column.astype(pd.CategoricalDtype(list(stored["levels"]), stored["ordered"]))
    if "dates" in stored:
        dates = pd.to_datetime(column, format="ISO8601", utc=True)
        return dates.dt.tz_convert(stored["zone"])
    return column
