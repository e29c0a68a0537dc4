"""Excel's workbooks, read no further than the first limit."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any
from warnings import catch_warnings
from xml.etree.ElementTree import iterparse

from openpyxl import load_workbook
from openpyxl.utils import range_boundaries

from prefwidgets.tables.cells import Cell, Sheet, Verbatim
from prefwidgets.tables.formats.workbooks import as_cell, choose, refuse_oversized
from prefwidgets.tables.limits import SHEET_COLUMNS, collect, enforce

_MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
# Only these need escaping. openpyxl has already unguarded a text such as _x0041_.
_ESCAPED = re.compile(r"_x((?i:00[01][0-9A-F]|005F|FFF[EF]))_")


def read(content: bytes, sheet: str | int | None) -> Sheet:
    """A formula gives the result that was saved with it."""
    refuse_oversized(content, b"</c></row>", b"</c>")
    # openpyxl warns of each feature that it would drop on saving, and nothing is saved here.
    with catch_warnings(action="ignore"):
        book = load_workbook(BytesIO(content), read_only=True, data_only=True, keep_links=False)
        pages = book.worksheets
        for page in pages:
            page.reset_dimensions()  # some programs declare a wrong size, which would cut the table
        visible = {page.title: page.values for page in pages if page.sheet_state == "visible"}
        return _sheet(pages[choose([page.title for page in pages], visible, sheet)])


def _sheet(page: Any) -> Sheet:
    """openpyxl shows merges and what is hidden only with every cell in memory, and never a formula
    beside its result. So these are looked up in the XML, which it has by then found harmless."""
    sheet = Sheet(collect(_records(page)))
    for _, element in iterparse(page._get_source()):
        tag, about = element.tag.removeprefix(_MAIN), element.attrib
        if tag == "c" and about.get("t", "n") == "n" and not element.findtext(f"{_MAIN}v"):
            if element.find(f"{_MAIN}f") is not None:
                raise ValueError(
                    f"The formula in cell {about.get('r')} was saved without its result. "
                    "Open the file in a spreadsheet program and save it again."
                )
        elif tag == "mergeCell":
            left, top, right, bottom = range_boundaries(about["ref"])
            sheet.merged.append((range(top, bottom + 1), range(left - 1, right)))
        elif tag == "col" and about.get("hidden") in ("1", "true"):
            sheet.hidden.update(range(int(about["min"]) - 1, min(int(about["max"]), SHEET_COLUMNS)))
        elif tag == "row":
            if about.get("hidden") in ("1", "true"):
                sheet.filtered.add(int(about.get("r", 0)))
            element.clear()
    return sheet


def _records(page: Any) -> Iterator[list[Cell]]:
    scanned = 0
    for row in page.iter_rows():
        scanned += len(row)
        enforce("cells", scanned // 2)  # formatted blanks take time too, so only half may be such
        yield [_cell(cell) for cell in row]


def _cell(cell: Any) -> Cell:
    if not isinstance(cell.value, str):
        return "" if cell.value is None else as_cell(cell.value, cell.number_format)
    text = _ESCAPED.sub(lambda match: chr(int(match[1], 16)), cell.value)
    return Verbatim(text) if cell.style_array.quotePrefix else as_cell(text)
