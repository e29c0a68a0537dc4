"""The one reader for options, comparisons and results."""

from collections.abc import Collection
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import IO, Any, TypedDict

import pandas as pd

from prefwidgets.tables.cells import Sheet, fold
from prefwidgets.tables.formats import preflib
from prefwidgets.tables.layout import find_table
from prefwidgets.tables.limits import LIMITS, enforce
from prefwidgets.tables.unclear import UnclearTable, errors_naming
from prefwidgets.tables.units import split_header
from prefwidgets.tables.values import Column, as_text, conventions
from prefwidgets.words import as_list

Source = str | PathLike[str] | bytes | bytearray | memoryview | IO[bytes]
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", *preflib.SUFFIXES)


class Reading(TypedDict, total=False):
    """The arguments of `read_table` that any call which takes a file hands on."""

    name: str | None
    sheet: str | int | None
    header: int | None
    units: int | None
    skip: Collection[int] | None
    hidden: bool | None
    text: Collection[str]
    decimal: str | None
    percent: int | None
    dayfirst: bool | None
    separator: str | None
    encoding: str | None


def with_text(reading: Reading, columns: Collection[str]) -> Reading:
    """The user's arguments, with these columns kept as written too."""
    return reading | {"text": [*columns, *as_list(reading.get("text", ()))]}


def read_table(
    source: Source,
    *,
    name: str | None = None,
    sheet: str | int | None = None,
    header: int | None = None,
    units: int | None = None,
    skip: Collection[int] | None = None,
    hidden: bool | None = None,
    text: Collection[str] = (),
    numeric: Collection[str] = (),
    words: Collection[str] = (),
    decimal: str | None = None,
    percent: int | None = None,
    dayfirst: bool | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    numbered: bool = False,
    _slips: dict[str, UnclearTable] | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, xlsx, xls, ods, Parquet or PrefLib file as its author meant it.

    All but `source` is worked out from the file. Rows count from 1, as in a spreadsheet.

    Args:
        source: A path, or an upload's bytes or binary file.
        name: What messages call the file.
        sheet: A sheet's name, or its position from 0.
        header: The row of column names. With 0, the columns are called A, B, C.
        units: A row of units under the header.
        skip: The rows to leave out, such as means. All others are then kept.
        hidden: Whether to read hidden rows and columns. Those in `text` or `numeric` always are.
        text: Columns to keep exactly as written. Names that the file lacks are ignored.
        numeric: Columns that must be numbers.
        words: What may stand among numbers, such as "failed".
        decimal: "." or ",", for numbers such as 1,234.
        percent: 100 to read 85% as 85, or 1 to read it as a plain 0.85.
        dayfirst: Whether the day comes first in dates such as 01/02/2024.
        separator: What separates the cells of a text file.
        encoding: That of a text file, such as "cp1251".
        numbered: Index the rows as the spreadsheet numbers them, and not from 0.

    Returns:
        The table. Units that are not in the headers are in `.attrs["units"]`.

    Raises:
        UnclearTable: If it could mean two things. The message names the argument that settles it.
        ValueError: If it is damaged, or past `prefwidgets.tables.LIMITS`.

    Example:
        >>> pw.read_table(b"run;dose\\nA;250 mg\\nB;1,5 g")["dose"].tolist()
        [250.0, 1500.0]
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal is '.' or ',', not {decimal!r}.")
    if percent not in (None, 1, 100):
        raise ValueError(f"percent is 100 or 1, not {percent!r}.")
    name = name or name_of(source)
    kept, needed, allowed = ({*map(fold, as_list(names))} for names in (text, numeric, words))
    needed |= {fold(split_header(each)[0]) for each in needed}

    def column(cells: pd.Series) -> Column:
        number = needed & {fold(cells.name), fold(split_header(cells.name)[0])}
        kind = "verbatim" if fold(cells.name) in kept else "number" if number else None
        return Column(cells, kind, allowed, percent)

    with errors_naming(name):
        content = _content(source)
        if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
            table = _format("parquet").read(content)
            table.attrs["text"] = [header for header in table if fold(header) in kept]
        elif preflib.holds(content, name):
            table = preflib.read(content)
        else:
            page, separator = _sheet(content, sheet, encoding, separator)
            found = find_table(page, kept | needed, allowed, header, units, skip, hidden)
            table = _typed([*map(column, found)], decimal, dayfirst, separator, _slips)
    return table if numbered else table.reset_index(drop=True)


def name_of(source: Source) -> str:
    path = source if isinstance(source, str | PathLike) else getattr(source, "name", "The file")
    return Path(str(path)).name


def _content(source: Source) -> bytes:
    if isinstance(source, str | PathLike):
        with Path(source).expanduser().open("rb") as file:
            return _content(file)
    if not isinstance(source, bytes | bytearray | memoryview):
        source = source.read(LIMITS["bytes"] + 1)
    if isinstance(source, str):
        source = source.encode()
    if not source:
        raise ValueError("The file is empty.")
    enforce("bytes", len(source))
    return bytes(source)


def _sheet(
    content: bytes, sheet: str | int | None, encoding: str | None, separator: str | None
) -> tuple[Sheet, str | None]:
    """The cells, and a text file's separator. Files are told apart by their first bytes."""
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        kind = "xls"
    elif content.startswith(b"PK\x03\x04"):
        kind = "ods" if b"opendocument" in content[:200] else "xlsx"
    else:
        return _format("delimited").read(content, encoding, separator)
    try:
        return _format(kind).read(content, sheet), None
    except (ValueError, MemoryError):
        raise
    except Exception as error:  # from zipfile, zlib, the XML parser or the format's library
        raise ValueError(f"This is not a whole {kind} file ({error}). Save it again.") from error


def _format(kind: str) -> Any:
    """Each format's library is imported only when it is needed, since together they take 0.3 s."""
    return import_module(f"prefwidgets.tables.formats.{kind}")


def _typed(
    columns: list[Column],
    decimal: str | None,
    dayfirst: bool | None,
    separator: str | None,
    slips: dict[str, UnclearTable] | None,
) -> pd.DataFrame:
    """Given `slips`, a column that is unclear stays as it was written, and its error goes there."""
    decimals = {decimal} if decimal else conventions(c for c in columns if c.kind == "number")
    if not decimals and separator == ",":  # where commas separate the cells, they mark no decimals
        decimals = {"."}
    dates = (column for column in columns if column.kind == "date")
    orders = conventions(dates) if dayfirst is None else {dayfirst}
    typed, attrs = {}, dict[str, Any]()
    for column in columns:
        name = str(column.cells.name)
        try:
            typed[name] = column.values(decimals, orders)
        except UnclearTable as doubt:
            if slips is None:
                raise
            typed[name], slips[name] = as_text(column.cells), doubt
        if column.kind == "verbatim":
            attrs.setdefault("text", []).append(name)
        if column.kind == "number" and column.unit not in (None, split_header(name)[1]):
            attrs.setdefault("units", {})[name] = column.unit
    table = pd.DataFrame(typed)
    table.attrs = attrs
    return table
