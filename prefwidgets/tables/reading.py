"""The one reader for options, comparisons and results."""

from collections.abc import Collection
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import IO, Any, TypedDict

import pandas as pd

from prefwidgets.tables.cells import Sheet, fold
from prefwidgets.tables.columns import keys_as_columns
from prefwidgets.tables.formats import preflib
from prefwidgets.tables.formats.workbooks import reporting_damage
from prefwidgets.tables.layout import find_table
from prefwidgets.tables.limits import LIMITS, enforce
from prefwidgets.tables.unclear import UnclearTable, errors_naming
from prefwidgets.tables.units import durations_in_hours, split_header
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
    with errors_naming(name or name_of(source)):
        content = _content(source)
        if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
            table = keys_as_columns(durations_in_hours(_format("parquet").read(content)))
            return table.set_axis(table.index + numbered)
        if preflib.holds(content, name or name_of(source)):
            table = preflib.read(content)
            return table if numbered else table.reset_index(drop=True)
        page, separator = _sheet(content, sheet, encoding, separator)
        kept, needed, allowed = map(_folded, (text, numeric, words))
        needed |= {fold(split_header(each)[0]) for each in needed}
        cells, declared = find_table(
            page, kept | needed, allowed, header=header, units=units, skip=skip, hidden=hidden
        )
        columns = {}
        for each in (each for each in cells if fold(each) not in kept):
            bare, unit = split_header(each)
            wanted = bool({fold(each), fold(bare)} & needed)
            columns[each] = Column(
                cells[each], declared.get(each, unit), allowed, percent, numeric=wanted
            )
        table = _interpret(cells, columns, decimal, dayfirst, separator, _slips)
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
    with reporting_damage(kind):
        return _format(kind).read(content, sheet), None


def _format(kind: str) -> Any:
    """Each format's library is imported only when it is needed, since together they take 0.3 s."""
    return import_module(f"prefwidgets.tables.formats.{kind}")


def _folded(names: Collection[str]) -> set[str]:
    return set(map(fold, as_list(names)))


def _interpret(
    cells: pd.DataFrame,
    columns: dict[str, Column],
    decimal: str | None,
    dayfirst: bool | None,
    separator: str | None,
    slips: dict[str, UnclearTable] | None,
) -> pd.DataFrame:
    """Given `slips`, a column that is unclear stays as it was written, and its error goes there."""

    def convention(kind: str, given: object) -> set[object]:
        if given is not None:
            return {given}
        return conventions(column.readings for column in columns.values() if column.kind == kind)

    # Where commas separate the cells, they are not the decimal mark.
    decimals = convention("number", decimal) or ({"."} if separator == "," else set())
    orders = convention("date", dayfirst)

    def values(name: str) -> pd.Series:
        try:
            return (
                columns[name].values(decimals, orders) if name in columns else as_text(cells[name])
            )
        except UnclearTable as doubt:
            if slips is None:
                raise
            slips[name] = doubt
            return as_text(cells[name])

    table = pd.DataFrame({name: values(name) for name in cells})
    if text := [name for name in cells if name not in columns or columns[name].kind == "verbatim"]:
        table.attrs["text"] = text
    for name, column in columns.items():
        if column.kind == "number" and column.unit not in (None, split_header(name)[1]):
            table.attrs.setdefault("units", {})[name] = column.unit
    return table
