"""Finding the table in a sheet: its header, its units, and the rows under them."""

import warnings
from collections.abc import Collection, Sequence
from itertools import islice, zip_longest

import pandas as pd

from prefwidgets.tables.cells import Cell, Rows, Sheet, fold, letter
from prefwidgets.tables.headers import find_header, holds_units, is_value, label_rows
from prefwidgets.tables.limits import enforce_shape
from prefwidgets.tables.summaries import without_summaries
from prefwidgets.tables.unclear import UnclearTable
from prefwidgets.tables.units import is_unit
from prefwidgets.words import counted


def find_table(
    sheet: Sheet,
    known: set[str],
    words: set[str],
    *,
    header: int | None,
    units: int | None,
    skip: Collection[int] | None,
    hidden: bool | None,
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The cells under the header, indexed by row number, and the units that have a row of their
    own. `known` are the folded names of columns that the caller asks for, and `words` may stand
    among numbers."""
    rows = _without_rules(_unmerged(sheet))
    rows = {n: cells for n, cells in rows.items() if n not in (skip or ())}
    unit_cells = rows.pop(units, []) if units else []
    if not rows:
        raise ValueError("There is no table in it: every cell is empty.")
    if header is None:
        header = find_header(rows, known)
    elif header == 0:
        rows[0] = [*map(letter, range(max(map(len, rows.values()))))]
    elif header not in rows:
        raise ValueError(f"Row {header} is empty, so it is not the header. Rows count from 1.")
    body = {number: cells for number, cells in rows.items() if number > header}
    if not units and holds_units(body):
        unit_cells = body.pop(next(iter(body)))
    if skip is None:
        for number in label_rows(body, words):
            warnings.warn(f"Row {number} labels the columns, so it is left out.", stacklevel=3)
            del body[number]
        body = without_summaries(body)
    if (unseen := sorted(sheet.filtered & body.keys())) and hidden is None:
        raise UnclearTable(
            f"{counted(len(unseen), 'row')}, from row {unseen[0]} on, cannot be seen in the sheet, "
            "as when a filter is on. Show them, or delete them.",
            {
                "Leave hidden rows out": {"hidden": False},
                "Read all that is hidden": {"hidden": True},
            },
        )
    body = body if hidden else {n: cells for n, cells in body.items() if n not in sheet.filtered}
    width = max(map(len, [rows[header], *body.values()]))
    names = [" ".join(str(cell).split()) for cell in _padded(rows[header], width)]
    table = pd.DataFrame(
        [_padded(cells, width) for cells in body.values()], list(body), range(width), dtype=object
    )
    used = [i for i in range(width) if names[i] or (table[i] != "").any()]
    for i in [i for i in used if i in sheet.hidden and not hidden and fold(names[i]) not in known]:
        message = f"Column {letter(i)} is hidden, so it is left out. Unhide it to use it."
        warnings.warn(message, stacklevel=3)
        used.remove(i)
    if used and not names[used[0]]:
        names[used[0]] = "index"  # pandas and R save their row labels without a header
    for i in used:
        if not names[i]:
            row = (table[i] != "").idxmax()
            raise ValueError(
                f"Row {row} has {table.at[row, i]!r} in column {letter(i)}, which has no header in "
                f"row {header}. Name the column, look for a stray separator in row {row}, "
                "or pass the header's row as header=."
            )
    refuse_duplicates([name if i in used else "" for i, name in enumerate(names)])
    named = zip(names, (str(cell).strip("()[] ") for cell in unit_cells), strict=False)
    return table[used].set_axis([names[i] for i in used], axis="columns"), {
        name: unit for name, unit in named if unit.strip("-–—")
    }


def refuse_duplicates(names: Sequence[str]) -> None:
    """Headers may differ by case alone, as t and T do, but may not be the same."""
    seen: dict[str, int] = {}
    for position, name in enumerate(names):
        if name and seen.setdefault(name, position) != position:
            raise ValueError(
                f"Columns {letter(seen[name])} and {letter(position)} are both named {name!r}. "
                "Rename one."
            )


def _unmerged(sheet: Sheet) -> Rows:
    """The rows with a merged cell's value in each of its places. A title or a note, which is alone
    in its row, stays one cell. A header that merges make two rows deep becomes one row."""
    rows, tops = sheet.rows, set()
    for down, across in sheet.merged:
        top = rows.get(down[0], [])
        value = top[across[0]] if across[0] < len(top) else ""
        if value == "" or (len(across) > 1 and len(top) - top.count("") == 1):
            continue
        enforce_shape(len(down), across.stop)
        tops.add(down[0])
        for number in filter(rows.__contains__, down):
            rows[number] = _padded(rows[number], across.stop)
            rows[number][across.start : across.stop] = [value] * len(across)
    first = next((n for n, cells in islice(rows.items(), 100) if len({*cells} - {""}) > 1), 0)
    lower = rows.get(first + 1, [])
    if first in tops and lower and not any(map(is_value, lower)):
        rows[first + 1] = _stacked(rows.pop(first), lower)
    return rows


def _stacked(upper: list[Cell], lower: list[Cell]) -> list[Cell]:
    """A column's own name, which needs its group's in front only if another has the same."""
    names: list[Cell] = []
    for group, own in zip_longest(upper, lower, fillvalue=""):
        if own in ("", group):
            names.append(group)
        elif is_unit(unit := str(own).strip("()[]")):
            names.append(f"{group} ({unit})")
        else:
            names.append(f"{group} {own}" if lower.count(own) > 1 else own)
    return names


def _padded(cells: list[Cell], width: int) -> list[Cell]:
    return cells + [""] * (width - len(cells))


def _without_rules(rows: Rows) -> Rows:
    """A row of dashes is a line, unless its columns hold signs, as a factorial design's do."""
    dashes = {n for n, cells in rows.items() if not any(str(c).strip("-–—=`") for c in cells)}
    others = (enumerate(cells) for n, cells in rows.items() if dashes and n not in dashes)
    signs = {j for cells in others for j, cell in cells if cell and not str(cell).strip("+-–—")}
    lines = {n for n in dashes if any(c and j not in signs for j, c in enumerate(rows[n]))}
    return {n: cells for n, cells in rows.items() if n not in lines}
