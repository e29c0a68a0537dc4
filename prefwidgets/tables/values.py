"""What a column of cells means: numbers, dates, yes/no or text."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

import pandas as pd

from prefwidgets.tables.cells import Cell, Share, UnclearTable, Verbatim, fold
from prefwidgets.tables.spellings import (
    NO,
    YES,
    date_readings,
    in_percent,
    is_blank,
    number_readings,
    split_unit,
)

Readings = Mapping[Cell, Mapping[object, Any]]
"""Each different cell of a column, and its value under each convention that allows it."""

_CODE = re.compile(r"0\d+|\d{20,}")
_WORD = re.compile(r"[^\W\d_]|[^\W\d_]{3,}(?:[ /'-].*)?")


class Column:
    """One column's cells, indexed by row. It is read in two steps, because whether 1,234 has a
    decimal comma may show only in another column."""

    def __init__(self, cells: pd.Series) -> None:
        self.cells = under_header(cells)
        counts = Counter(self.cells.tolist())
        self.filled = {cell: n for cell, n in counts.items() if not is_blank(cell)}
        self.kind, self.readings = self._recognise()

    def _recognise(self) -> tuple[str, Readings]:
        written = [cell for cell in self.cells.tolist() if cell != ""]
        if written and all(isinstance(cell, Verbatim) for cell in written):
            return "verbatim", {}
        numbers = {cell: number_readings(cell) for cell in self.filled}
        if _mostly(self.filled, numbers):
            codes = _codes(self.filled)
            if len(codes) > 1 or (codes and _one_width(self.filled)):
                return "verbatim", {}
            return "number", numbers | {code: {} for code in codes}  # a lone 05 may be a slip
        dates = {cell: date_readings(cell) for cell in self.filled}
        if _mostly(self.filled, dates):
            return "date", dates
        words = set(map(fold, self.filled))
        if words <= YES | NO and words not in ({"y"}, {"n"}):  # N alone may be north, or nitrogen
            return "boolean", {}
        return "text", {}

    def values(self, decimals: set[object], dayfirst: set[object]) -> pd.Series:
        """The typed column, given the conventions that are possible in the file as a whole."""
        if self.kind == "number":
            return as_numbers(self.cells, self.readings, decimals)
        if self.kind == "date":
            dates = _settle(self.cells, self.readings, dayfirst, "date")
            zoned = any(date.tzinfo for date in dates.values())
            return pd.to_datetime(_replaced(self.cells, dates.get), utc=zoned)
        if self.kind == "boolean":
            answers = _replaced(self.cells, {c: fold(c) in YES for c in self.filled}.get)
            return answers.astype("boolean" if answers.hasnans else bool)
        text = as_text(self.cells)
        return text if self.kind == "verbatim" else _unify_case(text)


def type_of(values: pd.Series) -> Literal["number", "date", "boolean", "text"]:
    """What a DataFrame's column holds, given without its blanks."""
    content = pd.api.types.infer_dtype(values)
    if content in ("datetime64", "datetime", "date"):
        return "date"
    if content in ("boolean", "integer", "floating", "mixed-integer-float", "decimal", "empty"):
        return "boolean" if content == "boolean" else "number"
    counts = values.astype(str).value_counts()
    numeric = pd.to_numeric(counts.index.to_series(), errors="coerce").notna()
    return "number" if _mostly(counts.to_dict(), numeric.to_dict()) else "text"


def _mostly(counts: Mapping[Any, int], readable: Mapping[Any, object]) -> bool:
    """Whether the unreadable cells are few enough to be slips, which are then reported."""
    strays = [cell for cell in counts if not readable[cell]]
    lead = sum(counts.values()) - 2 * sum(counts[cell] for cell in strays)
    return lead > 0 or (lead == 0 and all(re.search(r"\d", str(cell)) for cell in strays))


def under_header(cells: pd.Series) -> pd.Series:
    """The cells without a percent sign that their header has too."""
    if "%" not in fold(cells.name):
        return cells
    plain = [cell if isinstance(cell, Verbatim) else in_percent(cell) for cell in cells]
    return pd.Series(plain, cells.index, object, cells.name)


def conventions(readings: Iterable[Readings]) -> set[object]:
    """The conventions that some cell needs: 1,5 needs a decimal comma, and 31/1/24 day first."""
    return {next(iter(found)) for each in readings for found in each.values() if len(found) == 1}


def as_text(cells: pd.Series) -> pd.Series:
    return _replaced(cells, _written).astype("str")


def _written(cell: Cell) -> str | None:
    return f"{in_percent(cell):.15g}%" if isinstance(cell, Share) else str(cell) or None


def as_numbers(cells: pd.Series, readings: Readings, decimals: set[object]) -> pd.Series:
    values = _settle(cells, readings, decimals, "number")
    _refuse_mixed_units(cells, values)
    column = _replaced(cells, values.get)
    return column if pd.api.types.is_numeric_dtype(column) else column.astype(float)


def _replaced(cells: pd.Series, value: Callable[[Cell], object]) -> pd.Series:
    return pd.Series(list(map(value, cells.tolist())), cells.index, name=cells.name)


def _codes(cells: Iterable[Cell]) -> list[str]:
    """Digits that are a name: 007, or a run too long for an integer. None are among decimals."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    return [] if any("." in t or "," in t for t in texts) else list(filter(_CODE.fullmatch, texts))


def _one_width(cells: Iterable[Cell]) -> bool:
    """As postcodes have. Any column of two-digit numbers has too, so that does not count."""
    widths = {len(str(cell)) for cell in cells}
    return len(widths) == 1 and min(widths) > 2


def _where(cells: pd.Series, cell: Cell) -> str:
    return f"Row {(cells == cell).idxmax()}, column {cells.name!r}: {cell!r}"


def _settle(
    cells: pd.Series, readings: Readings, in_file: set[object], kind: str
) -> dict[Cell, Any]:
    """One value for each cell. The column's own convention counts first, then the file's."""
    possible = conventions([readings]) or in_file
    values = {}
    for cell, found in readings.items():
        if not found:
            message = f"{_where(cells, cell)} is not a {kind}. Correct it, or leave it blank."
            raise UnclearTable(message, "text", [cells.name])
        meanings = set(found.values())
        if len(meanings) > 1 and len(possible) != 1:
            argument = "decimal" if kind == "number" else "dayfirst"
            ways = " or ".join(str(value).removesuffix(" 00:00:00") for value in found.values())
            message = f"{_where(cells, cell)} could be {ways}. Write it so that it is plain which."
            raise UnclearTable(message, argument, list(found))
        values[cell] = meanings.pop() if len(meanings) == 1 else found[next(iter(possible))]
    return values


def _refuse_mixed_units(cells: pd.Series, values: Mapping[Cell, float]) -> None:
    """15 beside 12% may be 15% or 1500%, and 2 kg beside 500 g is on another scale."""
    examples: dict[str, Cell] = {}
    for cell in filter(values.get, values):  # zero is zero in any unit
        examples.setdefault(split_unit(cell)[1], cell)
    if len(examples) > 1:
        first, second, *_ = examples.values()
        raise UnclearTable(
            f"{_where(cells, second)} is not in the same unit as {first!r}. Write them alike.",
            "text",
            [cells.name],
        )


def _unify_case(text: pd.Series) -> pd.Series:
    """Give oat, Oat. and OAT their commonest spelling. Case stays where it may carry meaning: in
    a column of names, and in codes and formulas such as Co and CO, AaBb, or c1ccccc1."""
    groups = defaultdict(list)
    counts = Counter(text.dropna().tolist())
    # A tie goes to the plainest: the fewest bytes, then lower case.
    for spelling in sorted(counts, key=lambda s: (counts[s], -len(s.encode()), s), reverse=True):
        groups[fold(spelling).removesuffix(".")].append(spelling)
    if len(groups) > 0.75 * text.count():
        return text
    usual = {
        spelling: spellings[0]
        for word, spellings in groups.items()
        if _WORD.fullmatch(word) and all(map(_plainly_cased, spellings))
        for spelling in spellings[1:]
    }
    return _replaced(text, lambda cell: usual.get(str(cell), cell)).astype("str")


def _plainly_cased(text: str) -> bool:
    return all(word.isupper() or word[1:] == word[1:].lower() for word in re.split(r"\W", text))
