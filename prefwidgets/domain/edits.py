"""Which rows of a table are still there, unchanged, in a later copy of it."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

import pandas as pd

from prefwidgets.domain.values import plain_cells


def match_rows(
    old: pd.DataFrame, new: pd.DataFrame, known_by: Collection[Any], keyed: bool, partial: bool
) -> dict[Any, Any] | None:
    """For each old key, the new one or None; and None in all if no row is found.

    Rows are first matched on all that the two tables share, and those left on the columns that they
    are `known_by`. Twins pair off in order, unless the comparison is `partial`: they may then
    differ in a column that one table lacks.
    """
    shared = [
        name
        for name in old.columns.intersection(new.columns)
        if _is_text(old[name]) == _is_text(new[name])  # one new cell can turn numbers into text
    ]
    essential = [name for name in shared if name in known_by]
    only_keys = old.columns.intersection([*known_by]).empty or new.columns.empty
    if not essential and not (keyed and only_keys):
        return None
    found: dict[Any, Any] = {}
    for columns, twins in ((shared, not partial), (essential, False)):
        if len(found) < len(old):
            ours = _by_content(old[~old.index.isin(found)], columns, keyed)
            theirs = _by_content(new[~new.index.isin(found.values())], columns, keyed)
            for content, keys in ours.items():
                if twins or len(keys) == 1 == len(theirs[content]):
                    found.update(zip(keys, theirs[content], strict=False))
    return {key: found.get(key) for key in old.index} if found else None


def _by_content(rows: pd.DataFrame, columns: list[Any], keyed: bool) -> dict[Any, list[Any]]:
    groups = defaultdict(list)
    cells = [plain_cells(rows[name]) for name in columns]
    for key, *content in zip(rows.index, *cells, strict=True):
        groups[key if keyed else None, *content].append(key)
    return groups


def _is_text(column: pd.Series) -> bool:
    return any(isinstance(value, str) for value in column)
