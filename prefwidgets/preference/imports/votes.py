"""A table of answers once it is read, whatever its layout, and the columns that any may have."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.table import spelling
from prefwidgets.domain.values import plain
from prefwidgets.tables import UnclearTable, match_columns
from prefwidgets.tables.cells import fold

RATER = r"(rater|worker|judge|annotator|voter|respondent|participant)( id)?"
IDENTIFIER = r"(.* )?(uu)?id|time ?stamp|tstamp|(start|completion) time"


@dataclass(frozen=True)
class Votes:
    table: pd.DataFrame
    """As it was given, under the row numbers that its author sees."""
    options: pd.DataFrame
    """Each option once: its name in the index, or else its features in the columns."""
    answers: pd.DataFrame
    """Fields of an `Answer`, under the number of its row. Options are positions in `options`."""
    used: list[Any]
    """The columns that the answers were read from."""
    source: str = "The table"
    numbering: pd.Series | None = None
    """Where each row is another person, who has no name: the number to give them."""

    @property
    def unused(self) -> list[Any]:
        return [header for header in self.table if header not in self.used]

    def first_row_with(self, option: int) -> Any:
        answers = self.answers
        found = (answers["left"] == option) | (answers["right"] == option)
        if "ranking" in answers:
            found |= answers["ranking"].map(lambda places: any(option in each for each in places))
        return found.idxmax()


def words(header: object) -> str:
    """A header in small letters and separate words: "model a" for modelA or Model_A."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)|(?<=\d)(?=\D)", " ", str(header))
    return fold(re.sub(r"[\W_]+", " ", parted))


def headed(headers: Iterable[Any], pattern: str) -> list[Any]:
    return [header for header in headers if re.fullmatch(pattern, words(header))]


def column_for(table: pd.DataFrame, argument: str, given: Any, pattern: str) -> Any:
    """The header that an argument names, or else the one that fits the pattern, or None."""
    if given is not None:
        return table.columns[match_columns(table, [given]).columns.get_loc(given)]
    found = headed(table, pattern)
    found = headed(found, argument) or found
    if len(found) > 1:
        raise UnclearTable(
            f"The columns {found} could each be the {argument}.",
            {str(h): {argument: h} for h in found},
        )
    return found[0] if found else None


def spelt(column: pd.Series) -> pd.Series:
    """Each cell in one spelling, and "" for a blank."""
    codes, values = pd.factorize(column)
    return pd.Series(np.array([*map(spelling, values), ""], dtype=object)[codes], column.index)


def raters_in(column: pd.Series) -> pd.Series:
    """A blank turns a column's whole numbers into floats, and rater 7 must stay rater 7."""
    codes, names = pd.factorize(column.convert_dtypes())
    raters = np.array([*map(plain, names), None], dtype=object)[codes]
    return pd.Series(raters, column.index, dtype=object)


def refuse_rows(wrong: pd.Series, fault: str) -> None:
    if wrong.any():
        raise ValueError(f"Row {wrong.idxmax()}: {fault}")
