"""Which design each row of a sheet is: a point of a space, or a row of a pool."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

import pandas as pd

from prefwidgets.ranges.results.ledger import Design
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.results.pool import Run, lookup_for
from prefwidgets.tables import UnclearRows, errors_naming


def designs_of(
    data: Measurements, cells: pd.DataFrame, asked: Sequence[tuple[Design, Any]], outside: bool
) -> Iterator[Design]:
    """The designs as run: what the sheet says and, where it is silent, what was proposed.

    `asked` has each row's proposed design and its label in a DataFrame. Either may be None.
    """
    rows = [dict(zip(cells, row, strict=True)) for row in cells.to_numpy(object).tolist()]
    if data.domain.finite:
        lookup = lookup_for(data.domain, (*cells,))
        points = lookup.points(cells.infer_objects())
        for place, row, point, known in zip(cells.index, rows, points, asked, strict=True):
            with errors_naming(f"Row {place}"):
                yield Run(data, lookup, row, point).design(*known, outside)
        return
    for name in (feature.name for feature in data.domain.features if feature.name not in cells):
        if any(proposed is None for proposed, _ in asked):
            raise ValueError(
                f"There is no column {name!r}. Add it, spelt so, or give each row the number of "
                "a 'proposal' that this study made."
            )
    for place, row, (proposed, _) in zip(cells.index, rows, asked, strict=True):
        given = {name: cell for name, cell in row.items() if cell is not None}
        yield _point(data, place, {**(proposed or {}), **given}, outside)


def _point(data: Measurements, place: Any, values: Mapping[str, Any], outside: bool) -> Design:
    space, unlisted = data.domain, {}
    for name, levels in ((feature.name, feature.levels) for feature in space.features):
        if name not in values:
            raise ValueError(f"Row {place} has no {name!r}. Fill it in, or delete the row.")
        if levels and (value := values[name]) not in levels:
            if not outside and all(design[name] != value for design in data.designs):
                near = get_close_matches(str(value), [*map(str, levels)], n=1)
                hint = f"Did you mean {near[0]!r}?" if near else f"The space has {[*levels][:20]}."
                options = {"It was run so, and should be learned from": {"outside": True}}
                raise UnclearRows(f"Row {place}: {name!r} cannot be {value!r}. {hint}", options)
            unlisted[name] = levels[0]
    with errors_naming(f"Row {place}"):
        return space.stored(space.option({**values, **unlisted})) | {k: values[k] for k in unlisted}
