"""Getting the columns that a study needs from a table that a person made."""

from collections.abc import Hashable, Iterable, Mapping
from difflib import get_close_matches

import pandas as pd

from prefwidgets.tables.cells import fold, letter
from prefwidgets.tables.units import split_header, unit_of


def require_columns(wanted: Iterable[Hashable], present: Iterable[Hashable]) -> None:
    """Raise, naming the nearest header, unless every wanted column is present."""
    present = list(present)
    for name in wanted:
        if name not in present:
            raise _missing(name, present, f"Use one of {present[:30]}.")


def _missing(name: Hashable, headers: Iterable[Hashable], advice: str) -> ValueError:
    folded = {fold(header): header for header in headers}
    for near in get_close_matches(fold(name), folded, n=1):
        advice = f"Did you mean {folded[near]!r}?"
    return ValueError(f"There is no column {name!r}. {advice}")


def refuse_duplicates(headers: Iterable[tuple[int, str]]) -> None:
    """Headers, each with its position, may differ by case alone, as t and T do, but must differ."""
    seen: dict[str, int] = {}
    for position, name in headers:
        if name and seen.setdefault(name, position) != position:
            raise ValueError(
                f"Columns {letter(seen[name])} and {letter(position)} are both named {name!r}. "
                "Rename one."
            )


def match_columns(
    frame: pd.DataFrame, wanted: Iterable[Hashable], *, optional: Iterable[Hashable] = ()
) -> pd.DataFrame:
    """The frame with headers respelled as asked for, where only case, spaces or a unit differ.

    A missing `wanted` column raises and names the nearest header. Other columns are kept, and
    `unit_of` still gives each column's own unit.
    """
    refuse_duplicates(enumerate(map(str, frame)))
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
            raise _missing(name, free, f"Add it, or rename one of {(free or [*frame])[:30]}.")
    return renamed(frame, renames)


def renamed(frame: pd.DataFrame, names: Mapping[Hashable, Hashable]) -> pd.DataFrame:
    """The frame with new headers, under which each column keeps its unit."""
    result = frame.rename(columns=names)
    for old, new in names.items():
        if (unit := unit_of(frame[old])) not in (None, split_header(new)[1]):
            result.attrs["units"] = {**result.attrs.get("units", {}), new: unit}
    return result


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
    refuse_duplicates(enumerate(names))
    return frame.set_axis(names, axis="columns")
