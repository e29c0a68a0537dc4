"""Which rater each row of a table of attributes is about."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from prefwidgets.domain.table import spelling
from prefwidgets.tables.roles import is_id_header


def indexed_by_rater(attributes: pd.DataFrame, raters: Collection[Any]) -> pd.DataFrame:
    """Their names may be in the index or in a column, and as text or as numbers."""
    spelt = {spelling(rater): rater for rater in raters}

    def as_rater(name: Any) -> Any:
        return name if name in raters else spelt.get(spelling(name), name)

    def found(names: pd.Index | pd.Series) -> int:
        return len(spelt.keys() & map(spelling, names))

    # An index with no name may only number the rows, and then meets some raters by chance.
    if attributes.index.name is None or not found(attributes.index):
        fits = {
            header: (found(column), is_id_header(str(header)))
            for header, column in attributes.items()
            if found(column) > len(raters) / 2 and column.is_unique
        }
        if fits and fits[best := max(fits, key=fits.__getitem__)] > (found(attributes.index), 0):
            attributes = attributes.set_index(best)
    index = attributes.index
    counts_rows = index.name is None and index.equals(pd.RangeIndex(len(index)))
    shifted = counts_rows and "0" not in spelt and found(index) < len(spelt)
    names = pd.Index([*map(as_rater, index)], name=index.name or "rater", tupleize_cols=False)
    if shifted or not found(index) or names.has_duplicates:
        raise ValueError(
            f"The attributes need one row for each rater, such as {[*raters][:3]}, but their rows "
            f"are {index[:3].tolist()}. Use attributes.set_index() with the raters' column."
        )
    return attributes.set_axis(names)
