"""A CSV or TSV file as rows of cells."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO, TextIOWrapper

from prefwidgets.tables.cells import Cell, Sheet, tidy, unguard
from prefwidgets.tables.limits import SHEET_COLUMNS, collect, enforce
from prefwidgets.tables.unclear import UnclearTable

ENCODINGS = {
    **{f"utf-{form}": f"utf-{form}" for form in ("8", "8-sig", "16", "32")},
    **{f"utf-16{dash}{end}": f"utf-16-{end}" for end in ("le", "be") for dash in ("", "-")},
    **{f"windows-{page}": f"cp{page}" for page in range(1250, 1257)},
    **{"ascii": "utf-8", "cp874": "cp874", "tis-620": "cp874", "big5": "cp950"},
    **{"cp932": "cp932", "shift_jis": "cp932", "cp949": "cp949", "euc-kr": "cp949"},
    **{"gb18030": "gb18030", "gb2312": "gb18030", "iso-8859-1": "cp1252", "iso-8859-9": "cp1254"},
}
"""Unicode and the code pages of Windows, by the detector's names for them."""
SEPARATORS = "\t;|,"
"""From the rarest inside a cell to the commonest."""
_BARE = re.compile(r",(?! )(?!(?<=\d,)\d)")
"""A comma between cells: one inside a cell has a space after it, or is part of a number."""


def read(content: bytes, encoding: str | None, separator: str | None) -> tuple[Sheet, str]:
    """The file's cells, and its separator."""
    encoding = encoding or _encoding(content)
    lines = TextIOWrapper(BytesIO(content), encoding, newline="")
    try:
        separator = separator or _separator(lines.read(20_000))
        lines.seek(0)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        return Sheet(collect(_records(reader))), separator
    except UnicodeError as error:
        raise ValueError(
            f"This is not {encoding} text. Save it as UTF-8, or pass encoding=."
        ) from error


def _encoding(content: bytes) -> str:
    with suppress(UnicodeError):
        if "\0" not in content.decode()[:20]:  # which would be UTF-16
            return "utf-8-sig"
    import chardet  # slow to import, and seldom needed

    # It reads only so far, and the first accent may come late.
    start = max(0, len(content) - len(content.lstrip(bytes(range(1, 128)))) - 1000)
    guesses = chardet.detect_all(content[start:], ignore_threshold=True)
    if not guesses[0]["encoding"]:
        raise ValueError("This is not a table. Save it as CSV, TSV, xlsx, xls, ods or Parquet.")
    chances = {ENCODINGS.get(str(g["encoding"]).lower()): g["confidence"] for g in guesses[::-1]}
    # Western Europe has a head start: its lone ³ or £ is a letter elsewhere, and proves nothing.
    chances["cp1252"] = 1.5 * chances.get("cp1252", 0) + 0.015
    return max(filter(None, chances), key=chances.__getitem__)


def _separator(sample: str) -> str:
    """The mark that is in most lines. Sniffers go by the number of cells, so that a comma in
    every cell, as in `Rent, EUR;Area, m²` and `950,5;41,5`, outvotes the semicolon."""
    lines = re.split(r"\r\n?|\n", re.sub(r'"[^"]*"', "quoted", sample))
    counts = {mark: sum(mark in line for line in lines) for mark in SEPARATORS}
    rare = max(SEPARATORS[:-1], key=counts.__getitem__)
    if counts[rare] <= counts[","] / 2:
        first = next((k for k, line in enumerate(lines) if "," in line), 0)
        if first and lines[first - 1].strip() and not _BARE.search(lines[first]):
            message = (
                f"Row {first + 1} may start columns that ',' separates, under a title. If this is "
                "one column whose cells have commas, any other separator reads it."
            )
            raise UnclearTable(message, _separators(";", ","))
        return ","
    bare = sum(bool(_BARE.search(line)) for line in lines)
    if (counts[rare] >= counts[","]) != (counts[rare] > bare):
        message = f"Its columns could be separated by {rare!r} or by ','. Save it as xlsx."
        raise UnclearTable(message, _separators(rare, ","))
    return rare if counts[rare] > bare else ","


def _separators(*marks: str) -> dict[str, dict[str, str]]:
    return {f"{mark!r} separates columns": {"separator": mark} for mark in marks}


def _records(reader: Iterator[list[str]]) -> Iterator[list[Cell]]:
    number = 1
    try:
        for record in reader:
            if len(record) > SHEET_COLUMNS:
                enforce("columns", len(record))
            yield [unguard(tidy(cell)) for cell in record] if any(record) else []
            number += 1
    except csv.Error as error:
        raise ValueError(
            f"Row {number} has a stray quotation mark, or a cell past the limit of length "
            f"({error}). Correct it, or save the table as xlsx."
        ) from error
