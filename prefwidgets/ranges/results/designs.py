"""Which design each row of a sheet is: a point of a space, or a row of a pool."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any

import pandas as pd

from prefwidgets.ranges.results.ledger import Design
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.results.pool import PoolFinder
from prefwidgets.tables import UnclearRows, errors_naming


def designs_of(
    data: Measurements,
    cells: pd.DataFrame,
    asked: Sequence[Design | None],
    labels: Sequence[Any] | None,
    outside: bool,
) -> list[Design]:
    """The designs as run: what the sheet says and, where it is silent, what was `asked`.

    `labels` are a DataFrame's own index.
    """
    if data.domain.finite:
        return PoolFinder(data, cells, outside).designs(asked, labels)
    lacking = [feature.name for feature in data.domain.features if feature.name not in cells]
    if lacking and None in asked:
        raise ValueError(
            f"There is no column {lacking[0]!r}. Add it, spelt so, or give each row the number of "
            "a 'proposal' that this study made."
        )
    rows = zip(cells.index, cells.to_numpy(object).tolist(), asked, strict=True)
    designs = []
    for place, row, proposed in rows:
        given = {name: cell for name, cell in zip(cells, row, strict=True) if cell is not None}
        designs.append(_point(data, place, {**(proposed or {}), **given}, outside))
    return designs


def _point(data: Measurements, place: Any, values: Mapping[str, Any], outside: bool) -> Design:
    space, unlisted = data.domain, {}
    for feature in space.features:
        if (name := feature.name) not in values:
            raise ValueError(f"Row {place} has no {name!r}. Fill it in, or delete the row.")
        if feature.levels and values[name] not in feature.levels:
            if not outside and all(design[name] != values[name] for design in data.designs):
                raise _unlisted(place, name, values[name], feature.levels)
            unlisted[name] = feature.levels[0]
    with errors_naming(f"Row {place}"):
        return space.stored(space.option({**values, **unlisted})) | {k: values[k] for k in unlisted}


def _unlisted(place: Any, name: str, value: Any, levels: Sequence[Any]) -> UnclearRows:
    near = get_close_matches(str(value), [*map(str, levels)], n=1)
    hint = f"Did you mean {near[0]!r}?" if near else f"The space has {[*levels][:20]}."
    options = {"It was run so, and should be learned from": {"outside": True}}
    return UnclearRows(f"Row {place}: {name!r} cannot be {value!r}. {hint}", options)
