"""Which of a table's columns may be shared, and what stands in for those that may not."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.features import Feature


def leaves(column: Feature, included: bool, guessed: bool) -> tuple[bool, str]:
    """Whether a column is shared, and why. Text is only if the user chose it."""
    if column.used and (included or not guessed):
        return True, "a feature that you chose"
    if included:
        return True, "included"
    if not column.used:
        return False, "only shown"
    if any(isinstance(level, str) for level in column.levels):
        return False, "text that you did not choose"
    return True, "a feature with no text"


def withhold(rows: pd.DataFrame, staying: Sequence[Feature]) -> tuple[pd.DataFrame, dict[Any, str]]:
    """The rows without these columns, and the new names of those that are only disguised.

    A feature becomes "withheld 1", with values such as "value 2", so that it still counts.
    """
    unused = (name for k in count(1) if (name := f"withheld {k}") not in rows)
    disguises = {column.name: next(unused) for column in staying if column.used}
    rows = rows.drop(columns=[column.name for column in staying if not column.used])
    for column in (each for each in staying if each.used):
        rows[column.name] = _disguised(column, rows[column.name])
    return rows.rename(columns=disguises), disguises


def _disguised(feature: Feature, values: pd.Series) -> pd.Categorical:
    width = len(str(len(feature.levels)))  # padded, so that the levels keep their order
    names = [f"value {k:0{width}}" for k in range(1, len(feature.levels) + 1)]
    codes = np.nan_to_num(feature.codes(values), nan=-1).astype(int)
    return pd.Categorical.from_codes(codes, names, feature.kind == "ordered")
