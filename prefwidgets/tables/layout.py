"""Finding the table in a sheet: its header, its units, and the rows under them."""

import warnings
from collections.abc import Collection
from itertools import islice, zip_longest

import pandas as pd

from prefwidgets.tables.cells import Cell, Rows, Sheet, fold, letter
from prefwidgets.tables.columns import refuse_duplicates
from prefwidgets.tables.headers import find_header, holds_units, label_rows
from prefwidgets.tables.limits import enforce_shape
from prefwidgets.tables.spellings import is_value
from prefwidgets.tables.summaries import without_summaries
from prefwidgets.tables.unclear import UnclearTable
from prefwidgets.tables.units import is_unit
from prefwidgets.words import counted


def find_table(
    sheet: Sheet,
    known: set[str],
    words: set[str],
    header: int | None,
    units: int | None,
    skip: Collection[int] | None,
    hidden: bool | None,
) -> list[pd.Series]:
    """The cells under each header, indexed by row number, with the unit from any row of units.

    `known` are the folded names of columns that the caller asks for, and `words` may stand among
    numbers. The rest is as for `read_table`.
    """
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
        answers = {"Leave hidden rows out": False, "Read all that is hidden": True}
        raise UnclearTable(
            f"{counted(len(unseen), 'row')}, from row {unseen[0]} on, cannot be seen in the sheet, "
            "as when a filter is on. Show them, or delete them.",
            {words: {"hidden": answer} for words, answer in answers.items()},
        )
    body = body if hidden else {n: cells for n, cells in body.items() if n not in sheet.filtered}
    columns, index = dict[int, pd.Series](), pd.Index([*body])
    across = zip_longest(rows[header], unit_cells, *body.values(), fillvalue="")
    for i, (written, unit, *cells) in enumerate(across):
        name, unit = " ".join(str(written).split()), str(unit).strip("()[] ")
        row = next((n for n, cell in zip(body, cells, strict=True) if cell != ""), None)
        if (name or row) and i in sheet.hidden and not hidden and fold(name) not in known:
            message = f"Column {letter(i)} is hidden, so it is left out. Unhide it to use it."
            warnings.warn(message, stacklevel=3)
        elif name or (row and not columns):  # pandas and R save their row labels with no header
            columns[i] = pd.Series(cells, index, object, name or "index")
            columns[i].attrs = {"units": {columns[i].name: unit}} if unit.strip("-–—") else {}
        elif row:
            raise ValueError(
                f"Row {row} has {body[row][i]!r} in column {letter(i)}, which has no header in "
                f"row {header}. Name the column, look for a stray separator in row {row}, "
                "or pass the header's row as header=."
            )
    refuse_duplicates((i, str(column.name)) for i, column in columns.items())
    return [*columns.values()]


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
            rows[number] += [""] * (across.stop - len(rows[number]))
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


def _without_rules(rows: Rows) -> Rows:
    """A row of dashes is a line, unless its columns hold signs, as a factorial design's do."""
    dashes = {n for n, cells in rows.items() if not any(str(c).strip("-–—=`") for c in cells)}
    others = (enumerate(cells) for n, cells in rows.items() if dashes and n not in dashes)
    signs = {j for cells in others for j, cell in cells if cell and not str(cell).strip("+-–—")}
    lines = {n for n in dashes if any(c and j not in signs for j, c in enumerate(rows[n]))}
    return {n: cells for n, cells in rows.items() if n not in lines}
