"""How a table was read: its layout and the role of each column, as a value that says itself."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.tables.cells import fold
from prefwidgets.words import listed

MEANINGS = {
    "option": "the options",
    "feature": "what is learned from",
    "choice": "the choice",
    "winner": "the winner",
    "loser": "the loser",
    "tie": "ties",
    "best": "the best",
    "worst": "the worst",
    "rank": "the ranks",
    "side": "where it was shown",
    "question": "the question",
    "rater": "who answered",
    "count": "how often it was given",
    "input": "the inputs",
    "output": "the outputs",
    "id": "which row it is",
    "note": "notes",
    "unused": "not used",
}
"""Each role that a column can have."""
LONG_COUNT = 8
"""A feature may run 1, 2, 3 for fewer rows than this by chance."""
_ID = r"(.* )?(uu)?id|no|nr|index|key|row ?(names?)?|unnamed \d+"
_RUN = "run|exp|experiment|trial|test|entry|sample|serial|std|batch|mix|obs"
_COUNTER = rf"({_RUN})( num| number| order)?|.* n[or]"


@dataclass(frozen=True)
class Roles:
    """How a table was read. It prints as a sentence.

    Attributes:
        layout: What a row is, in words.
        columns: Each column's role. Passing some of them as `roles=` overrules the reading.
        codes: What each code in the cells was taken to mean.
        remarks: What was passed over, and why.
    """

    layout: str
    columns: Mapping[Any, str]
    codes: Mapping[Any, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        having = defaultdict(list)
        for header, role in self.columns.items():
            having[role].append(header)
        parts = [
            f"{says}: {listed(having[r], 8, ', ')}" for r, says in MEANINGS.items() if having[r]
        ]
        if self.codes:
            parts.append(listed((f"“{c}” is {m}" for c, m in self.codes.items()), 8, ", "))
        return " ".join([f"Read as {self.layout} ({'; '.join(parts)}).", *self.remarks])


@lru_cache(4096, typed=True)
def words(header: object) -> str:
    """A header in small letters and separate words: "model a" for modelA or Model_A."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)|(?<=\d)(?=\D)", " ", str(header))
    return fold(re.sub(r"[\W_]+", " ", parted))


def headed(headers: Iterable[Any], pattern: str) -> list[Any]:
    """The headers whose `words` are the whole of the pattern."""
    return [header for header in headers if re.fullmatch(pattern, words(header))]


def is_id_header(header: Any) -> bool:
    return bool(headed([header], _ID)) or str(header).endswith("#")


def names_runs(header: Any) -> bool:
    """Whether a header is that of an id or a counter."""
    return is_id_header(header) or bool(headed([header], _COUNTER))


def numbers_rows(column: pd.Series) -> bool:
    """Whether a column only tells the rows apart: it is an id, or it counts them."""
    if not column.is_unique:
        return False
    if is_id_header(column.name):
        return True
    if not pd.api.types.is_any_real_numeric_dtype(column) or (column % 1 != 0).any():
        return False
    counts = np.array_equal(column, np.arange(1, len(column) + 1))
    return names_runs(column.name) or (counts and len(column) >= LONG_COUNT)
