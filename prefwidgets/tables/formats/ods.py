"""LibreOffice's spreadsheets."""

import re
from collections.abc import Iterator
from io import BytesIO
from itertools import chain, repeat
from typing import Any

from odfdo import Document

from prefwidgets.tables.cells import Cell, Quantity, Sheet, fold, tidy
from prefwidgets.tables.formats.workbooks import as_cell, choose, refuse_oversized
from prefwidgets.tables.limits import SHEET_COLUMNS, SHEET_ROWS, collect, enforce
from prefwidgets.tables.spellings import NO, YES, number_readings, unit_in
from prefwidgets.tables.units import SHARE


def read(content: bytes, sheet: str | int | None) -> Sheet:
    refuse_oversized(content, b"</table:table-row>", b"</table:table-cell>")
    book = Document(BytesIO(content))
    tables = book.body.tables
    visible = {str(t.name): _records(t, Sheet({})) for t in tables if book.get_table_displayed(t)}
    return _sheet(tables[choose([str(table.name) for table in tables], visible, sheet)])


def _sheet(table: Any) -> Sheet:
    sheet, start = Sheet({}), 0
    sheet.rows.update(collect(_records(table, sheet)))
    for column in table.get_elements(".//table:table-column"):
        end = min(start + (column.repeated or 1), SHEET_COLUMNS)
        if column.get_attribute("table:visibility") == "collapse":
            sheet.hidden.update(range(start, end))
        start = end
    return sheet


def _records(table: Any, sheet: Sheet) -> Iterator[list[Cell]]:
    """The rows, noting merges in `sheet`. A run of equal rows or cells is stored once, and a
    formatted sheet ends in a run of a million, so runs are spread only as far as needed."""
    number, blanks = 1, 0
    for row in table.get_elements(".//table:table-row"):
        cells: list[Cell] = []
        start = 0
        for cell in row.children:
            count = cell.repeated or 1
            if (value := _cell(cell)) != "":
                enforce("columns", start + count)
                cells += [""] * (start - len(cells)) + [value] * count
                across, down = (max(span, 1) for span in cell.span_area())
                if down * across > 1:
                    area = range(number, number + down), range(start, start + across)
                    sheet.merged.append(area)
            start += count
        count = row.repeated or 1
        if cells:
            if row.get_attribute("table:visibility") in ("collapse", "filter"):
                sheet.filtered.update(range(number, min(number + count, SHEET_ROWS)))
            yield from map(list, chain(repeat([], blanks), repeat(cells, count)))
        number, blanks = number + count, 0 if cells else blanks + count


def _cell(cell: Any) -> Cell:
    lines = cell.get_elements("text:p")  # and not a comment's
    shown, kind = tidy("\n".join(line.inner_text.removesuffix("\n") for line in lines)), cell.type
    if fold(shown) in YES | NO:  # a true from another program is a number that shows as TRUE
        return shown
    if kind in ("float", "percentage", "currency") and not shown.startswith(("#", "Err:")):
        stored = cell.get_attribute("office:value")
        value = int(stored) if stored.lstrip("-").isdigit() else float(stored)
        unit = SHARE if kind == "percentage" else unit_in(shown) or cell.currency
        unit = "%" if unit == SHARE and kind != "percentage" else unit  # a sign that is only shown
        if (seen := number_readings(shown).values()) and 0 < 100 * max(map(abs, seen)) < abs(value):
            unit = ""  # it shows thousands, so the unit is not the value's
        return Quantity(value, unit) if unit else shown if re.fullmatch(r"0\d+", shown) else value
    if kind in ("time", "boolean", "date"):
        return as_cell(cell.value)
    return shown or tidy(cell.get_attribute_string("office:string-value") or "")
