"""The workbooks of Excel 97 to 2003."""

from datetime import timedelta
from functools import partial
from io import StringIO
from typing import Any

import xlrd
from openpyxl.styles.numbers import is_timedelta_format

from prefwidgets.tables.cells import Cell, Sheet, in_hours, tidy
from prefwidgets.tables.formats.workbooks import Page, choose, formatted
from prefwidgets.tables.limits import collect


def read(content: bytes, sheet: str | int | None) -> Sheet:
    book = xlrd.open_workbook(
        file_contents=content, formatting_info=True, ragged_rows=True, logfile=StringIO()
    )
    pages = [
        Page(p.name, not p.visibility, map(p.row_values, range(p.nrows)), partial(_sheet, p))
        for p in book.sheets()
    ]
    return choose(pages, sheet).read()


def _sheet(page: Any) -> Sheet:
    return Sheet(
        collect([_cell(cell, page.book) for cell in row] for row in page.get_rows()),
        [(range(top + 1, end + 1), range(*across)) for top, end, *across in page.merged_cells],
        {position for position, column in page.colinfo_map.items() if column.hidden},
        {position + 1 for position, row in page.rowinfo_map.items() if row.hidden},
    )


def _cell(cell: Any, book: Any) -> Cell:
    style = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
    match cell.ctype:
        case xlrd.XL_CELL_DATE if is_timedelta_format(style.lower()):
            return in_hours(timedelta(days=cell.value))
        case xlrd.XL_CELL_NUMBER:
            return formatted(int(cell.value) if cell.value.is_integer() else cell.value, style)
        case xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return (moment if cell.value >= 1 else moment.time()).isoformat()
        case xlrd.XL_CELL_BOOLEAN:
            return "TRUE" if cell.value else "FALSE"
        case xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
    return tidy(cell.value)
