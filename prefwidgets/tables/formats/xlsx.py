"""Excel's workbooks, read no further than the first limit."""

import re
from collections.abc import Iterator
from contextlib import closing
from datetime import date, timedelta
from functools import partial
from io import BytesIO
from typing import Any
from warnings import catch_warnings

from openpyxl import load_workbook
from openpyxl.utils import range_boundaries

from prefwidgets.tables.cells import Cell, Sheet, Verbatim, in_hours, tidy
from prefwidgets.tables.formats.workbooks import Page, choose, formatted, refuse_oversized
from prefwidgets.tables.limits import SHEET_COLUMNS, collect, enforce

# Only these need escaping. openpyxl has already unguarded a text such as _x0041_.
_ESCAPED = re.compile(r"_x((?i:00[01][0-9A-F]|005F|FFF[EF]))_")


def read(content: bytes, sheet: str | int | None) -> Sheet:
    """A formula gives the result that was saved with it."""
    refuse_oversized(content, b"</c></row>", b"</c>")
    # openpyxl warns of each feature that it would drop on saving, and nothing is saved here.
    with catch_warnings(action="ignore"), closing(_open(content, results=False)) as book:
        pages = [
            Page(
                page.title,
                page.sheet_state == "visible",
                page.values,
                partial(_sheet, page, content),
            )
            for page in book.worksheets
        ]
        return choose(pages, sheet).read()


def _open(content: bytes, *, results: bool) -> Any:
    book = load_workbook(BytesIO(content), read_only=True, data_only=results, keep_links=False)
    for page in book.worksheets:
        page.reset_dimensions()  # some programs declare a wrong size, which would cut the table
    return book


def _sheet(page: Any, content: bytes) -> Sheet:
    sheet = Sheet(collect(_records(page, content)))
    # openpyxl gives merges and hidden columns only with every cell in memory.
    with page._get_source() as source:
        xml = source.read()
    for area in re.findall(rb'[<:]mergeCell ref="(\w+:\w+)"', xml):
        left, top, right, bottom = range_boundaries(area.decode())
        sheet.merged.append((range(top, bottom + 1), range(left - 1, right)))
    for tag in re.findall(rb'[<:]col [^>]*hidden="(?:1|true)"[^>]*', xml):
        span = {name: int(n) for name, n in re.findall(rb' (min|max)="(\d+)"', tag)}
        sheet.hidden.update(range(span[b"min"] - 1, min(span[b"max"], SHEET_COLUMNS)))
    for tag in re.findall(rb'[<:]row( [^>]*hidden="(?:1|true)"[^>]*)', xml):
        sheet.filtered.update(map(int, re.findall(rb' r="(\d+)"', tag)))
    return sheet


def _records(page: Any, content: bytes) -> Iterator[list[Cell]]:
    results = None  # openpyxl gives formulas or their results, so formulas need a second reading
    scanned = 0
    for number, row in enumerate(page.iter_rows(), 1):
        scanned += len(row)
        enforce("cells", scanned // 2)  # formatted blanks take time too, so only half may be such
        if results is None and any(cell.data_type == "f" for cell in row):
            results = _open(content, results=True)[page.title].iter_rows(min_row=number)
        saved = next(results) if results else row
        for cell, result in zip(row, saved, strict=True):
            if cell.data_type == "f" and result.data_type == "n" and result.value is None:
                raise ValueError(
                    f"The formula in cell {cell.coordinate} was saved without its result. "
                    "Open the file in a spreadsheet program and save it again."
                )
        yield [_cell(cell) for cell in saved]


def _cell(cell: Any) -> Cell:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        text = _ESCAPED.sub(lambda match: chr(int(match[1], 16)), value)
        return Verbatim(text) if cell.style_array.quotePrefix else tidy(text)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return formatted(value, cell.number_format)
    if isinstance(value, timedelta):
        return in_hours(value)
    return value.isoformat() if isinstance(value, date) else str(value)
