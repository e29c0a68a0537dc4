"""Getting the columns that a study needs from a table that a person made."""

from collections.abc import Hashable, Iterable
from difflib import get_close_matches

import pandas as pd

from prefwidgets.tables.cells import fold
from prefwidgets.tables.layout import refuse_duplicates
from prefwidgets.tables.units import split_header, unit_of


def require_columns(wanted: Iterable[Hashable], present: Iterable[Hashable]) -> None:
    """Raise, naming the nearest header, unless every wanted column is present."""
    present = list(present)
    for name in wanted:
        if name not in present:
            near = _nearest(name, present)
            hint = f"Did you mean {near[0]!r}?" if near else f"Use one of {present[:30]}."
            raise ValueError(f"There is no column {name!r}. {hint}")


def _nearest(name: Hashable, headers: Iterable[Hashable]) -> list[Hashable]:
    folded = {fold(header): header for header in headers}
    return [folded[near] for near in get_close_matches(fold(name), folded, n=1)]


def match_columns(
    frame: pd.DataFrame, wanted: Iterable[Hashable], *, optional: Iterable[Hashable] = ()
) -> pd.DataFrame:
    """The frame with headers respelled as asked for, where only case, spaces or a unit differ.

    A missing `wanted` column raises and names the nearest header. Other columns are kept, and
    `unit_of` still gives each column's own unit.
    """
    refuse_duplicates([str(header) for header in frame])
    required = list(wanted)
    names = list(dict.fromkeys([*required, *optional]))
    free = [header for header in frame if header not in names]
    renames = {}
    for name in (name for name in names if name not in frame):
        matches = [header for header in free if fold(header) == fold(name)]
        matches = matches or [header for header in free if _bare(header) == _bare(name)]
        if len(matches) > 1:
            raise ValueError(f"The columns {matches} could each be {name!r}. Rename all but one.")
        if matches:
            renames[matches[0]] = name
            free.remove(matches[0])
        elif name in required:
            near, others = _nearest(name, free), (free or [*frame])[:30]
            hint = f"Did you mean {near[0]!r}?" if near else f"Add it, or rename one of {others}."
            raise ValueError(f"There is no column {name!r}. {hint}")
    matched = frame.rename(columns=renames)
    units = {name: unit_of(frame[header]) for header, name in renames.items()}
    if units := {k: unit for k, unit in units.items() if unit not in (None, split_header(k)[1])}:
        matched.attrs["units"] = {**frame.attrs.get("units", {}), **units}
    return matched


def _bare(header: Hashable) -> str:
    return fold(split_header(header)[0])


def keys_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with text headers, and its index as a column unless that only counts rows."""
    index = frame.index
    counts = index.name is None and (index.empty or pd.api.types.is_integer_dtype(index))
    repeated = index.name in frame.columns and index.equals(pd.Index(frame[index.name]))
    frame = frame.reset_index(drop=counts or repeated, allow_duplicates=True)
    names = [
        " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in frame
    ]
    refuse_duplicates(names)
    return frame.set_axis(names, axis="columns")
