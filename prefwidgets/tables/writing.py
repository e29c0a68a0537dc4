"""Tables out, as CSV or xlsx. Text stays text, and numbers keep every digit."""

import re
from datetime import date
from io import BytesIO
from math import isfinite
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.files import replacing
from prefwidgets.tables.cells import guard
from prefwidgets.tables.columns import keys_as_columns

EXCEL_CELL = 32_767
# XML cannot carry these, so a workbook spells them _x000B_, and the _ of such a spelling too.
_UNSPELLABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def write_table(frame: pd.DataFrame, target: str | PathLike[str]) -> Path:
    """Save a table, whole or not at all. Numbers keep every digit, and no text runs as a formula.

    Args:
        frame: The table. Its index becomes the first column, unless it is unnamed whole numbers.
        target: A name that ends in .csv, .tsv or .xlsx. A file that is there is replaced.

    Returns:
        The file's path.

    Raises:
        ValueError: For any other ending, or a text that is too long for a workbook's cell.
    """
    path = Path(target).expanduser()
    content = table_bytes(frame, path.name)
    with replacing(path) as scratch:
        scratch.write_bytes(content)
    return path


def table_bytes(frame: pd.DataFrame, name: str) -> bytes:
    """What `write_table` would save under this name (or just "csv" or "xlsx"), for a download."""
    kind = name.rpartition(".")[2].lower()
    if kind not in ("csv", "tsv", "xlsx"):
        raise ValueError(f"Cannot write {name!r}. End its name with .csv, .tsv or .xlsx.")
    table = keys_as_columns(frame)
    rows = [list(table), *(list(map(_plain, row)) for row in table.astype(object).to_numpy())]
    if kind == "xlsx":
        return _workbook(rows)
    cells = [[_written(cell, kind) for cell in row] for row in rows]
    text = pd.DataFrame(cells, dtype=object).to_csv(
        sep="," if kind == "csv" else "\t", header=False, index=False, lineterminator="\r\n"
    )
    return text.encode("utf-8-sig")  # without the mark, Excel garbles accents


def _plain(value: Any) -> Any:
    """None, a bool, a number, a date, or text."""
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return None
    if isinstance(value, np.bool_ | np.integer | np.floating):
        return value.item()
    return value if isinstance(value, int | float | date) else str(value)


def _written(cell: Any, kind: str) -> Any:
    if kind == "tsv" and isinstance(cell, float) and re.fullmatch(r"-?\d{1,3}\.\d{3}", repr(cell)):
        return f"{cell}0"  # between tabs, 1.234 may as well be over a thousand
    return guard(cell) if isinstance(cell, str) else cell


def _workbook(rows: list[list[Any]]) -> bytes:
    from openpyxl import Workbook  # slow to import, and often not needed

    book = Workbook()
    page = book.active
    for number, row in enumerate(rows, 1):
        for position, value in enumerate(row, 1):
            _fill(page.cell(number, position), value)
    for cell in page[1]:
        page.column_dimensions[cell.column_letter].width = max(12, len(cell.value or "") + 2)
    page.freeze_panes = "A2"
    book.save(content := BytesIO())
    return content.getvalue()


def _fill(cell: Any, value: Any) -> None:
    if isinstance(value, str):
        text = _UNSPELLABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
        if len(text) > EXCEL_CELL:
            raise ValueError(
                f"Cell {cell.coordinate} has more than the {EXCEL_CELL:,} characters that Excel "
                "holds. Write the table as CSV."
            )
        cell.value, cell.data_type, cell.quotePrefix = text, "s", True
    elif isinstance(value, int | float) and not isinstance(value, bool):
        # Left to itself, openpyxl rounds to 16 digits and leaves infinity blank.
        cell.value, cell.data_type = repr(value), "n" if isfinite(value) else "s"
    else:  # Excel's dates have no time zone
        cell.value = str(value) if getattr(value, "tzinfo", None) else value
