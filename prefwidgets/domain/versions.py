"""How the rows of a table differ from those of a newer version of it. A space has none."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.edits import match_rows
from prefwidgets.domain.table import Table
from prefwidgets.domain.values import plain
from prefwidgets.numerics import Floats

Keys = Mapping[Option, Option]


def namesakes(old: Domain, new: Domain) -> dict[Option, Option]:
    """The options that the new table still has by key or by name, edited or not."""
    if not (isinstance(old, Table) and isinstance(new, Table) and {*old.rows} & {*new.rows}):
        return {}
    if not old.numbered:
        return {key: key for key in old.keys if key in new}
    if old.naming not in new.rows:
        return {}
    was, now = (t.rows[old.naming].set_axis(t.keys).drop_duplicates(keep=False) for t in (old, new))
    keys = {name: key for key, name in now.dropna().items()}
    return {key: keys[name] for key, name in was.items() if name in keys}


def renamed(old: Domain, new: Domain, found: Keys) -> dict[Option, Option]:
    """A guess for the options not yet `found`: new names that have the same features."""
    if not (isinstance(old, Table) and isinstance(new, Table)):
        return {}
    was, now = old.comparable, new.comparable
    lost = was.loc[[found.get(key) is None for key in old.keys]]
    gained = now[~now.index.isin([*found.values()])]
    keys = match_rows(lost, gained, [feature.name for feature in old.features], False, True)
    return {key: to for key, to in (keys or {}).items() if to is not None}


def old_values(old: Domain, new: Domain, keys: Keys) -> dict[Option, dict[Any, Any]]:
    """For the options whose features differ under their new keys, what they were."""
    if not old.finite:
        return {}
    kept = [key for key, now in keys.items() if now is not None]
    kinds, rows = {c.name: c.kind for c in old.columns}, old.frame_of(kept, pd.Index([]))
    edits: dict[Option, dict[Any, Any]] = defaultdict(dict)
    for feature, codes in zip(new.features, new.codes_of([keys[k] for k in kept]).T, strict=True):
        if kinds.get(feature.name) != feature.kind:  # it is only read in another way
            continue
        before = feature.codes(rows[feature.name])
        if feature.kind == "number" and _in_another_unit(before, codes):
            continue
        values = before if feature.kind == "number" else rows[feature.name].tolist()
        for k in np.flatnonzero(~np.isclose(before, codes, 1e-9, 0, equal_nan=True)):
            edits[kept[k]][feature.name] = plain(values[k])
    return edits


def _in_another_unit(before: Floats, after: Floats) -> bool:
    """Whether a whole column has changed by one factor, and by more than a doubling."""
    ratios = pd.Series(after / np.where(before == 0, np.nan, before)).dropna()
    return len(ratios) > 2 and ratios.max() < 1.05 * ratios.min() and not 0.5 <= ratios.mean() <= 2
