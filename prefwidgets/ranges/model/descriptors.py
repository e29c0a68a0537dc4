"""Numbers that describe a category's levels: how alike they make them, and how they are stored."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from prefwidgets.domain.features import Feature
from prefwidgets.domain.values import column_from_json, column_to_json
from prefwidgets.numerics import Floats

FEW_DESCRIPTORS = 6
"""Up to this many descriptors of a category have a lengthscale each. More share one."""


def similarities(feature: Feature, table: pd.DataFrame) -> Iterator[Floats]:
    """Similarities of the levels: a squared exponential of their standardised descriptors."""
    about = f"The descriptors of {feature.name!r}"
    if not isinstance(table, pd.DataFrame) or table.index.has_duplicates:
        raise ValueError(f"{about} must be a DataFrame whose index has each level once.")
    if missing := [level for level in feature.levels if level not in table.index]:
        raise ValueError(f"{about} lack {missing[:10]}. Give each level a row, named in the index.")
    numbers = table.loc[[*feature.levels]].apply(pd.to_numeric, errors="coerce").astype(float)
    for column in numbers.columns[~np.isfinite(numbers).all()]:
        raise ValueError(f"{about} need a number for each level in {column!r}. Fill or drop it.")
    varying = numbers.loc[:, numbers.nunique() > 1].to_numpy()
    scaled = varying / varying.std(0)
    for part in scaled.T[:, :, None] if scaled.shape[1] <= FEW_DESCRIPTORS else [scaled]:
        yield np.exp(-cdist(part, part, "sqeuclidean") / (4 * part.shape[1]))


def descriptors_to_json(tables: Mapping[Any, pd.DataFrame]) -> dict[str, Any]:
    if not isinstance(tables, Mapping) or {*map(type, tables.values())} - {pd.DataFrame}:
        raise ValueError('descriptors= maps a category to a DataFrame: {"ligand": table}.')
    return {
        str(name): [*map(column_to_json, [table.index.to_series(), *dict(table).values()])]
        for name, table in tables.items()
    }


def descriptors_from_json(stored: Mapping[str, Any] | None) -> dict[str, pd.DataFrame]:
    tables = {}
    for name, columns in (stored or {}).items():
        levels, *numbers = map(column_from_json, columns)
        tables[name] = pd.DataFrame({each.name: each for each in numbers}).set_axis(levels)
    return tables
