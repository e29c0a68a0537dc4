"""What xlsx, xls and ods files share: choosing a sheet, and what a number's format says."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from itertools import islice
from zipfile import ZipFile

from prefwidgets.tables.cells import Cell, Quantity, Sheet
from prefwidgets.tables.limits import LIMITS, enforce
from prefwidgets.tables.unclear import UnclearTable
from prefwidgets.tables.units import SHARE, is_unit


@dataclass(frozen=True)
class Page:
    """A sheet that is not read yet. `glance` gives its rows, with None or "" for a blank."""

    name: str
    visible: bool
    glance: Iterable[Sequence[object]]
    read: Callable[[], Sheet]


def choose(pages: list[Page], sheet: str | int | None) -> Page:
    """The sheet that was asked for, or else the one visible sheet that holds a table."""
    names = [page.name for page in pages]
    for position, page in enumerate(pages):
        if sheet in (page.name, position):
            return page
    if sheet is not None:
        raise _which(f"There is no sheet {sheet!r}, only {names}. Rename one.", names)
    sizes = {page.name: _size(page) for page in pages if page.visible}
    tables = [name for name, size in sizes.items() if size == max(sizes.values())]
    if len(tables) > 1 and sizes[tables[0]]:
        raise _which(f"The sheets {tables} each hold a table. Keep only one.", tables)
    return pages[names.index(tables[0])]


def _which(question: str, names: list[str]) -> UnclearTable:
    return UnclearTable(question, {f"Use the sheet {name}": {"sheet": name} for name in names})


def _size(page: Page) -> int:
    """0 for an empty sheet, 1 for notes, and 2 for a table: two rows of at least two cells."""
    counts = [sum(cell not in (None, "") for cell in row) for row in islice(page.glance, 100)]
    return any(counts) + (sum(count > 1 for count in counts) > 1)


@contextmanager
def reporting_damage(kind: str) -> Iterator[None]:
    """Damage surfaces from zipfile, zlib, the XML parser or the format's library, as any error."""
    try:
        yield
    except (ValueError, MemoryError):
        raise
    except Exception as error:
        raise ValueError(f"This is not a whole {kind} file ({error}). Save it again.") from error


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


def formatted(value: float, style: str) -> Cell:
    """A number with what Excel's format for it shows: zeros in front, a percentage or a unit."""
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
