"""What xlsx, xls and ods files share: choosing a sheet, and making cells of its values."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from functools import lru_cache
from io import BytesIO
from itertools import islice
from zipfile import ZipFile

from prefwidgets.tables.cells import Cell, Quantity, tidy
from prefwidgets.tables.limits import LIMITS, enforce
from prefwidgets.tables.unclear import UnclearTable
from prefwidgets.tables.units import SHARE, is_unit

Glance = Iterable[Sequence[object]]
"""A sheet's rows, read only as far as they are looked at. A blank is None or the empty string."""


def choose(names: list[str], visible: Mapping[str, Glance], sheet: str | int | None) -> int:
    """The position of the sheet that was asked for, or of the one visible sheet with a table."""
    for position, name in enumerate(names):
        if sheet in (name, position):
            return position
    question = f"There is no sheet {sheet!r}, only {names}. Rename one."
    if sheet is None:
        sizes = {name: _size(rows) for name, rows in visible.items()}
        tables = [name for name in sizes if sizes[name] == max(sizes.values())]
        if len(tables) == 1 or not sizes[tables[0]]:
            return names.index(tables[0])
        question, names = f"The sheets {tables} each hold a table. Keep only one.", tables
    raise UnclearTable(question, {f"Use the sheet {name}": {"sheet": name} for name in names})


def _size(rows: Glance) -> int:
    """0 for an empty sheet, 1 for notes, and 2 for a table: two rows of at least two cells."""
    counts = [sum(cell not in (None, "") for cell in row) for row in islice(rows, 100)]
    return any(counts) + (sum(count > 1 for count in counts) > 1)


def refuse_oversized(content: bytes, row_end: bytes, cell_end: bytes) -> None:
    """Parsing a workbook at the limits takes a minute, and counting its closing tags a second."""
    with ZipFile(BytesIO(content)) as archive:
        enforce("bytes when unpacked", sum(part.file_size for part in archive.infolist()))
        for name in archive.namelist():
            rows, cells = -1, -LIMITS["columns"]  # the header does not count
            with archive.open(name) as part:
                while block := part.read(2**20):
                    rows, cells = rows + block.count(row_end), cells + block.count(cell_end)
                    enforce("rows", rows)
                    enforce("cells", cells)


def as_cell(value: object, style: str = "") -> Cell:
    """A number comes with what Excel's format for it shows: zeros in front, or a unit."""
    if isinstance(value, timedelta):
        return Quantity(value / timedelta(hours=1), "h")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, int | float):
        return "" if value is None else tidy(str(value))
    if isinstance(value, int) and len(style) > 1 and set(style) == {"0"}:
        return str(value).zfill(len(style))  # 7, shown as 007
    return Quantity(value, unit) if (unit := _unit(style)) else value


@lru_cache
def _unit(style: str) -> str:
    # Text in quotes, after a backslash or in [$€-407] is only printed beside the number.
    printed = r'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|([$€£¥])|[_*].'
    positive = style.partition(";")[0]
    if "%" in (digits := re.sub(printed, "", positive)):
        return SHARE
    if re.search(r",(?![#0?])", digits):  # it shows thousands, so the unit is not the value's
        return ""
    text = "".join(map("".join, re.findall(printed, positive))).strip()
    return text if is_unit(text) else ""
