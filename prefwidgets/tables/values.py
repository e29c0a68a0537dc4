"""What a column of cells means: numbers, dates, yes/no or text."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from prefwidgets.tables.cells import Cell, Quantity, Verbatim, fold
from prefwidgets.tables.spellings import (
    NO,
    UNDETECTED,
    YES,
    date_readings,
    is_blank,
    number_readings,
    split_limit,
    unit_in,
)
from prefwidgets.tables.unclear import UnclearTable
from prefwidgets.tables.units import SHARE, convert, convertible, unit_of

Readings = Mapping[Cell, Mapping[object, Any]]
"""Each different cell of a column, and its value under each convention that allows it."""

_CONVENTIONS: dict[object, str] = {True: "The day comes first", False: "The month comes first"}
_CONVENTIONS |= {mark: f"The decimal mark is “{mark}”" for mark in ".,"}
PERCENTS = {"50% is 50": {"percent": 100}, "50% is 0.5": {"percent": 1}}
_CODE = re.compile(r"0\d+|\+\d{8,}|\d{20,}")
_WORD = re.compile(r"[^\W\d_]|[^\W\d_]{3,}(?:[ /'-].*)?")


class Column:
    """One column's cells, indexed by row. It is read in two steps, because whether 1,234 has a
    decimal comma may show only in another column.

    Its `kind` is recognised, unless it has to be "number" or "verbatim". `words` may stand among
    its numbers. `percent` is what 100% is worth, if given.
    """

    def __init__(
        self, cells: pd.Series, kind: str | None, words: Collection[str], percent: int | None
    ) -> None:
        self.cells, self._percent, self._required = cells, percent, kind
        self.unit = unit_of(cells)
        """What its header says, or else what its cells turn out to say."""
        self.filled = {cell: n for cell, n in Counter(cells.tolist()).items() if not is_blank(cell)}
        allowed = {*UNDETECTED, *words}
        self.words: dict[Cell, object] = {
            c: c for c in self.filled if isinstance(c, str) and c.casefold() in allowed
        }
        self.kind, self.readings = (kind, {}) if kind == "verbatim" else self._recognise()

    def _recognise(self) -> tuple[str, Readings]:
        counts = {cell: n for cell, n in self.filled.items() if cell not in self.words}
        numbers = {cell: number_readings(split_limit(cell)[1]) for cell in counts}
        if self._required:
            return "number", numbers
        written = [cell for cell in self.cells.tolist() if cell != ""]
        if written and all(isinstance(cell, Verbatim) for cell in written):
            return "verbatim", {}
        exact = any(numbers[cell] and not split_limit(cell)[0] for cell in counts)
        if (exact or not self.filled) and _mostly(counts, numbers):  # <18 and >65 alone are bands
            codes = _codes(counts)
            if _are_names(codes, counts):
                return "verbatim", {}
            return "number", numbers | {code: {} for code in codes}  # a lone 05 may be a slip
        dates = {cell: date_readings(cell) for cell in self.filled}
        if _mostly(self.filled, dates):
            return "date", dates
        words = set(map(fold, self.filled))
        if words <= YES | NO and words not in ({"y"}, {"n"}):  # N alone may be north, or nitrogen
            return "boolean", {}
        return "text", {}

    def values(self, decimals: set[Any], dayfirst: set[Any]) -> pd.Series:
        """The typed column, given the conventions that are possible in the file as a whole."""
        if self.kind == "number":
            return self._numbers(decimals)
        if self.kind == "date":
            dates = self._settle(dayfirst, "dayfirst")
            zoned = any(date.tzinfo for date in dates.values())
            return pd.to_datetime(_replaced(self.cells, dates.get), utc=zoned)
        if self.kind == "boolean":
            answers = _replaced(self.cells, {c: fold(c) in YES for c in self.filled}.get)
            return answers.astype("boolean" if answers.hasnans else bool)
        text = as_text(self.cells)
        return text if self.kind == "verbatim" else _unify_case(text)

    def _numbers(self, decimals: set[object]) -> pd.Series:
        """Limits such as <0.1, and words such as n.d., stay text among the numbers."""
        values = self._in_one_unit(self._settle(decimals, "decimal"))
        limits = {c: f"{sign}{values[c]:.15g}" for c in values if (sign := split_limit(c)[0])}
        column = _replaced(self.cells, {**values, **limits, **self.words}.get)
        if limits or self.words:
            return column.astype(object)
        return column if pd.api.types.is_numeric_dtype(column) else column.astype(float)

    def _settle(self, in_file: set[object], argument: str) -> dict[Cell, Any]:
        """One value for each cell. The column's own convention counts first, then the file's."""
        possible = conventions([self]) or in_file
        values = {}
        for cell, found in self.readings.items():
            if not found:
                raise self._slip(cell, f"is not a {self.kind}. Correct it, or leave it blank.")
            meanings = set(found.values())
            if len(meanings) > 1 and len(possible) != 1:
                ways = " or ".join(str(value).removesuffix(" 00:00:00") for value in found.values())
                fault = f"could be {ways}. Write it so that it is plain which."
                options = {_CONVENTIONS[k]: {argument: k} for k in found}
                raise UnclearTable(f"{where(self.cells, cell)} {fault}", options)
            values[cell] = meanings.pop() if len(meanings) == 1 else found[next(iter(possible))]
        return values

    def _in_one_unit(self, values: dict[Cell, float]) -> dict[Cell, float]:
        """2 kg beside 500 g is converted. A typed 15 beside 12% may be 15% or 1500%."""
        units = {cell: unit_in(split_limit(cell)[1]) for cell in values}
        declared, example = self.unit, next(filter(units.get, units), None)
        if example is None:
            return values
        to = declared or units[example]
        to = "%" if to == SHARE and self._percent == 100 else to
        self.unit = None if to == SHARE and self._percent == 1 else to
        shares = units[example] == SHARE
        formatted = all(isinstance(cell, Quantity) for cell in units if units[cell])
        for cell, unit in units.items():
            too_large = shares and abs(values[cell]) > 1
            if formatted and not (unit or declared or isinstance(cell, str) or too_large):
                unit = units[example]  # a workbook's number that only lacks the format
            if unit and convertible(unit, to):
                values[cell] = convert(values[cell], unit, to)
            elif unit and declared:
                raise self._slip(cell, f"is not in {declared}, as its column is. Convert it.")
            elif unit or (values[cell] and not declared and not (shares and self._percent)):
                bare = not unit and next(iter(values)) is not example  # then the unit is the slip
                odd, usual = (example, cell) if bare else (cell, example)
                fault = f"is not in the same unit as {usual!r}. Write them alike."
                raise self._slip(odd, fault, PERCENTS if shares else {})
        return values

    def _slip(self, cell: Cell, fault: str, options: Mapping[str, Any] = {}) -> ValueError:
        as_text = {} if self._required else {"Read that column as text": {"text": self.cells.name}}
        return UnclearTable(f"{where(self.cells, cell)} {fault}", {**as_text, **options})


def as_read(column: pd.Series, kind: str | None = None) -> pd.Series:
    """A DataFrame's column, with its text read as a file's is. `unit_of` gives its unit.

    One that is unclear stays as it is, unless it has to be of the `kind` "number".
    """
    if pd.api.types.is_any_real_numeric_dtype(column) or not (kind or column.dtype.kind == "O"):
        return column
    cells = pd.Series([*map(_as_cell, column)], column.index, object, column.name)
    cells.attrs = column.attrs
    reader = Column(cells, kind, (), None)
    commas = any("," in str(cell) for cell in reader.readings)
    try:
        typed = reader.values(set() if commas else {"."}, set())
    except UnclearTable as doubt:
        if kind:  # no argument of the reader reaches a DataFrame, so none is offered
            raise ValueError(doubt.question) from None
        return column
    typed.attrs = {"units": {column.name: reader.unit}}
    return typed


def _as_cell(value: object) -> Cell:
    if pd.isna(value) is True:
        return ""
    return float(value) if isinstance(value, float | np.floating) else str(value).strip()


def type_of(values: pd.Series) -> Literal["number", "date", "boolean", "text"]:
    """What a DataFrame's column holds, given without its blanks."""
    content = pd.api.types.infer_dtype(values)
    if content in ("datetime64", "datetime", "date"):
        return "date"
    if content in ("boolean", "integer", "floating", "mixed-integer-float", "decimal", "empty"):
        return "boolean" if content == "boolean" else "number"
    numeric = _plain_numbers(values)
    return "number" if numeric and all(numeric.values()) else "text"


def refuse_slips(frame: pd.DataFrame) -> None:
    """Raise for a mistyped cell among numbers, which would make a category of each number."""
    for name, column in frame.select_dtypes(["object", "string"]).items():
        values = column.dropna().astype(str)
        numeric = {} if name in frame.attrs.get("text", ()) else _plain_numbers(values)
        slips = [cell for cell in numeric if not numeric[cell]]
        if slips and _mostly(Counter(values), numeric):
            raise ValueError(
                f"{where(values, slips[0])} is not a number, as most of the column is. Correct it, "
                "or mark it as labels: with text= for a file, or as categorical in a DataFrame."
            )


def _plain_numbers(values: pd.Series) -> dict[Cell, bool]:
    """For each text, whether it is a number or a limit as `read_table` gives them. It is empty
    for a column with no number, and for one of codes."""
    texts = values.astype(str).unique().tolist()
    exact = pd.to_numeric(pd.Series(texts), errors="coerce").notna().tolist()
    if not any(exact) or _are_names(_codes(texts), texts):
        return {}
    limits = pd.to_numeric(pd.Series([split_limit(text)[1] for text in texts]), errors="coerce")
    return {t: ok or fold(t) in UNDETECTED for t, ok in zip(texts, limits.notna(), strict=True)}


def _mostly(counts: Mapping[Any, int], readable: Mapping[Any, object]) -> bool:
    """Whether the unreadable cells are few enough to be slips, which are then reported."""
    strays = [cell for cell in counts if not readable[cell]]
    lead = sum(counts.values()) - 2 * sum(counts[cell] for cell in strays)
    return lead > 0 or (lead == 0 and all(re.search(r"\d", str(cell)) for cell in strays))


def conventions(columns: Iterable[Column]) -> set[Any]:
    """The conventions that some cell needs: 1,5 needs a decimal comma, and 31/1/24 day first."""
    return {next(iter(found)) for c in columns for found in c.readings.values() if len(found) == 1}


def as_text(cells: pd.Series) -> pd.Series:
    text = _replaced(cells, lambda cell: str(cell) or None)
    return text.astype("str").where(text.notna())


def where(cells: pd.Series, cell: object) -> str:
    row = cells.index[cells.tolist().index(cell)]
    return f"Row {row}, column {cells.name!r}: {cell!r}"


def _replaced(cells: pd.Series, value: Callable[[Cell], object]) -> pd.Series:
    return pd.Series(list(map(value, cells.tolist())), cells.index, name=cells.name)


def _codes(cells: Iterable[Cell]) -> list[str]:
    """Digits that are a name: 007, +4930123456, or too many for an integer. None are among
    decimals."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    return [] if any("." in t or "," in t for t in texts) else list(filter(_CODE.fullmatch, texts))


def _are_names(codes: list[str], cells: Iterable[Cell]) -> bool:
    """One code is enough if it is as long as a postcode, or as wide as all the other cells."""
    if len(codes) != 1:
        return bool(codes)
    width = len(codes[0])
    return width > 4 or (width > 2 and all(len(str(cell)) == width for cell in cells))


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
        for spellings in groups.values()
        if case_is_idle(*spellings)
        for spelling in spellings[1:]
    }
    return as_text(text.fillna("").map(lambda cell: usual.get(cell, cell)))


def case_is_idle(*values: object) -> bool:
    """Whether values that differ only in case are one. Co and CO are not."""
    texts = [value for value in values if isinstance(value, str)]
    return not texts[1:] or all(map(_is_plain_word, texts))


def _is_plain_word(text: str) -> bool:
    cased = all(word.isupper() or word[1:] == word[1:].lower() for word in re.split(r"\W", text))
    return cased and bool(_WORD.fullmatch(fold(text).removesuffix(".")))
