"""The workbooks of Excel 97 to 2003."""

from datetime import timedelta
from io import StringIO
from typing import Any

import xlrd
from openpyxl.styles.numbers import is_timedelta_format

from prefwidgets.tables.cells import Cell, Sheet
from prefwidgets.tables.formats.workbooks import as_cell, choose
from prefwidgets.tables.limits import collect


def read(content: bytes, sheet: str | int | None) -> Sheet:
    book = xlrd.open_workbook(
        file_contents=content, formatting_info=True, ragged_rows=True, logfile=StringIO()
    )
    visible = {p.name: map(p.row_values, range(p.nrows)) for p in book if not p.visibility}
    page = book[choose(book.sheet_names(), visible, sheet)]
    return Sheet(
        collect([_cell(cell, book) for cell in row] for row in page.get_rows()),
        [(range(top + 1, end + 1), range(*across)) for top, end, *across in page.merged_cells],
        {position for position, column in page.colinfo_map.items() if column.hidden},
        {position + 1 for position, row in page.rowinfo_map.items() if row.hidden},
    )


def _cell(cell: Any, book: Any) -> Cell:
    style = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
    value = cell.value
    match cell.ctype:
        case xlrd.XL_CELL_DATE if is_timedelta_format(style.lower()):
            value = timedelta(days=value)
        case xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(value, book.datemode)
            value = moment if value >= 1 else moment.time()
        case xlrd.XL_CELL_NUMBER if value.is_integer():
            value = int(value)
        case xlrd.XL_CELL_BOOLEAN:
            value = bool(value)
        case xlrd.XL_CELL_ERROR:
            value = xlrd.error_text_from_code[value]
    return as_cell(value, style)
