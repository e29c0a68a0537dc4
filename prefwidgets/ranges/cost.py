"""What a design costs."""

from collections.abc import Mapping
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.table import spelling
from prefwidgets.numerics import Floats
from prefwidgets.tables import require_columns

Cost = str | Mapping[str, float | Mapping[Any, float]]
"""A column's name, or prices: per unit of an input, or for each of an input's choices."""


def costs(cost: Cost, designs: pd.DataFrame) -> Floats:
    """Each design's cost. It is NaN, for unknown, where a cell that it needs is blank."""
    prices = {cost: 1.0} if isinstance(cost, str) else cost
    if not isinstance(prices, Mapping) or not prices:
        raise ValueError(
            f'cost is the name of a column, or prices such as {{"cement": 0.12}}, not {cost!r}.'
        )
    require_columns(prices, designs.columns)
    return np.sum([_spent(designs[name], price) for name, price in prices.items()], axis=0)


def _spent(column: pd.Series, price: float | Mapping[Any, float]) -> Floats:
    for each in price.values() if isinstance(price, Mapping) else [price]:
        if not isinstance(each, Real) or not isfinite(each):
            raise ValueError(f"A price of {column.name!r} must be a number, not {each!r}.")
    if isinstance(price, Mapping):
        listed = {spelling(choice): each for choice, each in price.items()}  # JSON's keys are text
        spent = column.map({c: listed.get(spelling(c)) for c in column.dropna().unique()})
    else:
        spent = price * pd.to_numeric(column, errors="coerce")
    if len(unpriced := column[column.notna() & spent.isna()]):
        raise ValueError(
            f"{column.name!r} is {unpriced.iloc[0]!r} in some designs, which has no price. Give "
            f"each choice one: cost={{{column.name!r}: {{{unpriced.iloc[0]!r}: 12.5, ...}}}}."
        )
    return spent.to_numpy(dtype=float, na_value=np.nan)
