"""What reading and writing share: cells, their addresses, and the guard against formulas."""

import re
from dataclasses import dataclass, field
from unicodedata import normalize

from prefwidgets.tables.units import SHARE, convert, with_unit

# Where the list separator is ";", Excel starts a new cell after one, and after a line break.
_CELL_START = r"(?:^|(?<=[;\r\n]))"
_FORMULA = r"(?='*\s{0,99}[=+\-@])"
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # full-width Ａ is A
_INVISIBLE = str.maketrans("\u00a0\u202f\u2009", "   ", "\0\u200b\ufeff")


class Verbatim(str):
    """A workbook's cell that is marked as text, as if typed after an apostrophe."""


@dataclass(frozen=True)
class Quantity:
    """A workbook's number whose format shows a unit."""

    value: float
    unit: str

    def __repr__(self) -> str:
        unit = "%" if self.unit == SHARE else self.unit
        return with_unit(f"{convert(self.value, self.unit, unit):.15g}", unit)


Cell = str | int | float | Quantity
"""A blank is the empty string. Only a workbook's cells arrive as numbers."""
Rows = dict[int, list[Cell]]
"""The rows that hold anything, by the number that a spreadsheet shows beside them."""


@dataclass(frozen=True)
class Sheet:
    """A file's cells. Rows count from 1, and columns from 0."""

    rows: Rows
    merged: list[tuple[range, range]] = field(default_factory=list)
    """The rows and the columns of each merged cell."""
    hidden: set[int] = field(default_factory=set)
    """The columns that their author hid."""
    filtered: set[int] = field(default_factory=set)
    """The rows that are hidden, by hand or by a filter."""


def letter(position: int) -> str:
    """A column's letter in a spreadsheet: A for position 0."""
    return (letter(position // 26 - 1) if position >= 26 else "") + chr(ord("A") + position % 26)


def fold(text: object) -> str:
    """The same for texts that differ only by letter case, letter width or stray spaces."""
    return " ".join(normalize("NFC", str(text)).translate(_NARROW).split()).casefold()


def tidy(text: str) -> str:
    """Without differences that nobody can see: padding, no-break spaces, and accents in parts."""
    if not text.isascii() or "\0" in text:
        text = normalize("NFC", text).translate(_INVISIBLE)
    return text.strip()


def guard(text: str) -> str:
    """Put an apostrophe before whatever a spreadsheet would run as a formula."""
    return re.sub(_CELL_START + _FORMULA, "'", text)


def unguard(text: str) -> str:
    return re.sub(_CELL_START + "'" + _FORMULA, "", text) if "'" in text else text
