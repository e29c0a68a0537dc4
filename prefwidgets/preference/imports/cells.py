"""The cells of one column of answers: as words, or as counts."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.table import spelling
from prefwidgets.tables import numbers


def spelt(column: pd.Series) -> pd.Series:
    """Each cell in one spelling, and "" for a blank."""
    return each_value(column, spelling, "")


def each_value(column: pd.Series, function: Callable[[Any], Any], blank: Any = None) -> pd.Series:
    """As `column.map`, with one call for each different value."""
    codes, values = pd.factorize(column)
    mapped = pd.Series([*map(function, values), blank], dtype=object).to_numpy()
    return pd.Series(mapped[codes], column.index, object)


def counts_in(column: pd.Series) -> pd.Series:
    counts = column.astype(float) if column.dtype == bool else numbers(column)
    refuse_rows(column.index[~(counts >= 0)], f"column {column.name!r} needs a count of 0 or more")
    return counts if np.any(counts % 1) else counts.astype(int)


def refuse_rows(wrong: pd.Index, fault: str, fix: str = "Correct it") -> None:
    if len(wrong):
        raise ValueError(f"Row {wrong[0]}: {fault}. {fix}.")
