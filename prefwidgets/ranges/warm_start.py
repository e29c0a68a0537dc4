"""Reading a related campaign's results, in this study's inputs, outputs and units."""

from os import PathLike
from pathlib import Path
from typing import Any, TypeGuard, Unpack

import pandas as pd

from prefwidgets.domain.constraints import Fixed
from prefwidgets.domain.values import plain
from prefwidgets.files import FilePath
from prefwidgets.ranges.results.ledger import Result, tell_record
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.results.quantities import Quantities
from prefwidgets.ranges.results.read import Rows, failed_rows, load
from prefwidgets.storage.journal import Record
from prefwidgets.tables import Reading, Source, match_columns

MOST_EARLIER = 2000
"""Results in all of a study's warm starts."""


def is_journal(source: Any, name: str | None) -> TypeGuard[FilePath | bytes]:
    if isinstance(source, bytes):
        return source.startswith(b'{"format"')
    return isinstance(source, str | PathLike) and Path(name or source).suffix == ".jsonl"


def as_table(earlier: Measurements, data: Measurements) -> pd.DataFrame:
    """Another study's results. An input that it did not have is blank.

    Of an input that it held fixed and this study lacks, only the fixed value is of use.
    """
    names = [feature.name for feature in data.domain.features]
    lacking = [name for name in names if name not in earlier.frame]
    held = Fixed({name: value for name, value in earlier.fixed.items() if name not in names})
    rows = earlier.frame[held.holds(earlier.frame)].reset_index(drop=True)
    rows = rows.assign(**dict.fromkeys(lacking if lacking != names else ()))
    rows.attrs["units"] = earlier.units
    return rows


def warm_start_record(
    data: Measurements, source: Rows | Source, **reading: Unpack[Reading]
) -> Record:
    """Only the inputs and the outputs are kept. Notes, keys and proposal numbers are not."""
    domain, names = data.domain, [feature.name for feature in data.domain.features]
    optional = [*names, *data.outputs, "failed", *filter(None, [domain.key_column])]
    frame = load(data, source, [], **reading)[0]
    frame.attrs = getattr(source, "attrs", {}) | frame.attrs  # a DataFrame's units
    frame = match_columns(frame, [], optional=optional)
    if frame.columns.intersection(data.outputs).empty:
        raise ValueError(
            f"The earlier campaign has none of the outputs {data.outputs[:10]}. Rename its columns."
        )
    frame = frame.assign(**{name: float("nan") for name in data.outputs if name not in frame})
    quantities = Quantities(data, reading.get("percent"))
    cells = quantities.conditions(frame)
    if domain.key_column in cells and cells.columns.intersection(names).empty:
        cells = domain.frame_of([*map(domain.find, cells[domain.key_column])], cells.index)
    for name in (name for name in names if name not in cells and name not in data.fixed):
        raise ValueError(
            f"The earlier campaign has no column {name!r}. Add it, with the value that it had "
            "there, or blank if that is not known."
        )
    designs = cells.filter(items=names).to_dict("records")
    rows = zip(designs, quantities.outputs(frame), failed_rows(frame, data.outputs), strict=True)
    results = [Result(_known(row), told, bool(bad)) for row, told, bad in rows if told or bad]
    if not results:
        raise ValueError("The earlier campaign has no results to learn from.")
    if (count := len(results) + sum(len(each.results) for each in data.warm_starts)) > MOST_EARLIER:
        raise ValueError(
            f"Warm starts hold at most {MOST_EARLIER:,} results, and this would make {count:,}. "
            "Give a random sample of them."
        )
    return tell_record(dict(enumerate(results)), units=quantities.new)


def _known(design: dict[Any, Any]) -> dict[str, Any]:
    return {str(name): plain(cell) for name, cell in design.items() if plain(cell) is not None}
