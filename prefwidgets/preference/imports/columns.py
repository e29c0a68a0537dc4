"""Giving each column of a table of answers its role: as the user said, or as its header says."""

import re
from collections.abc import Mapping, Sequence
from hashlib import blake2s
from typing import Any, Literal, TypedDict

import numpy as np
import pandas as pd

from prefwidgets.domain.table import spelling
from prefwidgets.domain.values import plain
from prefwidgets.tables import UnclearTable, match_columns, numbers, unit_of
from prefwidgets.tables.roles import MEANINGS, headed, names_runs, numbers_rows, words
from prefwidgets.tables.values import as_read

RATER = r"(rater|worker|judge|annotator|voter|respondent|participant)( id)?"
_PERSON = (
    r"id|e ?mail( address)?|(rater|judge|resp(ondent)?|participant|person|user|subject|student"
    r"|customer|household|individual|panell?ist|assessor|taster) ?(id|no|nr|number|name)?"
)
"""These name the rater if their values repeat, and otherwise only tell the rows apart."""
_OCCASION = (
    r"season|round|week|month|(match ?)?day|time|league|div(ision)?|tournament|venue|stadium"
    r"|language"
)
_GROUP = r"class|school|cohort|site|section"
_WHEN = r"date|year|season|wave|class"
_TIME = r"time ?stamp|tstamp|(start|completion) time"
_COUNT, _PERHAPS_COUNT = r"counts?|freq(uency)?", r"n|times|weights?|votes|voters"
ARGUMENTS = ("rater", "question", "choice", "winner", "loser", "count")
"""The roles that have an argument of their own."""


class Layout(TypedDict, total=False):
    """What to say where a table's own headers and cells leave it unclear."""

    rater: Any
    question: Any
    choice: Any
    winner: Any
    loser: Any
    count: Any
    sides: Sequence[Any]
    codes: Mapping[Any, Any]
    cells: Literal["ranks", "options", "sides"] | None
    roles: Mapping[Any, str]


class NoLayout(ValueError):
    """The table has none of the shapes that answers come in."""


class Columns:
    """A table while it is being read. A column has no effect until it has a role."""

    def __init__(self, table: pd.DataFrame, layout: Layout) -> None:
        self.table, self.layout = table, layout
        arguments: Mapping[str, Any] = layout
        named = {
            arguments[r]: r for r in ARGUMENTS if not isinstance(arguments.get(r), bool | None)
        }
        own = {
            header: role for header, role in table.attrs.get("roles", {}).items() if header in table
        }
        given = {**own, **layout.get("roles", {}), **named}
        if unknown := {*given.values()} - MEANINGS.keys():
            raise ValueError(f"There is no role {unknown.pop()!r}. Use one of {[*MEANINGS]}.")
        self.given = {self.header(name): role for name, role in given.items()}
        self.roles = dict(self.given)
        self._barred = {role for role in ARGUMENTS if arguments.get(role) is False}
        self.codes: dict[Any, str] = {}
        self.remarks: list[str] = []

    def header(self, name: Any) -> Any:
        return self.table.columns[match_columns(self.table, [name]).columns.get_loc(name)]

    @property
    def free(self) -> list[Any]:
        return [header for header in self.table if header not in self.roles]

    def having(self, *roles: str) -> list[Any]:
        return [header for header in self.table if self.roles.get(header) in roles]

    def give(self, headers: Sequence[Any], role: str) -> None:
        self.roles |= dict.fromkeys(headers, role)

    def bar(self, role: str) -> None:
        """No column has this role, unless the user gave it."""
        self._barred.add(role)

    def find(self, role: str, pattern: str) -> Any:
        """The one column that has this role, or whose header claims it; or else None."""
        found = self.having(role) or ([] if role in self._barred else headed(self.free, pattern))
        found = headed(found, role) or found
        if len(found) > 1:
            raise which(f"The columns {found} could each say {MEANINGS[role]}.", role, found)
        self.give(found, role)
        return found[0] if found else None

    def rater(self) -> Any:
        """Of several columns that together name the rater, the last."""
        if len(given := self.having("rater")) > 1:
            names = spelt(self.table[given[0]]) + " " + spelt(self.table[given[-1]])
            self.table = self.table.copy()
            self.table[given[-1]], self.roles[given[0]] = names, "note"
        found = self.find("rater", RATER)
        if found is None and "rater" not in self._barred:
            people = headed(self.free, _PERSON)
            people = [h for h in people if raters_in(self.table[h]).dropna().duplicated().any()]
            self.give(headed(people, "(?!id$).*") or people, "rater")
            found = self.find("rater", RATER)
        return found

    def about(self, rows: pd.Index, *, distinct: bool, personal: bool) -> pd.DataFrame:
        """The `rater`, the `times` and the `row` id of the answers that start at these rows.

        `distinct` says that no answer is there twice, and `personal` that each row is a person's.
        """
        table, about = self.table.loc[rows], pd.DataFrame(index=rows)
        if (rater := self.rater()) is not None:
            about["rater"] = raters_in(self.table.loc[rows, rater])
            self._ask_about_groups(rater)
        if (count := self.find("count", _COUNT)) is not None:
            about["times"] = counts_in(table[count])
        ids = [h for h in self.free if names_runs(h) or headed([h], f"{_TIME}|{_PERSON}")]
        ids = self.having("id") or [h for h in ids if 2 * table[h].nunique() > len(table)]
        dates = [h for h in self.free if table[h].dtype.kind == "M" or headed([h], _WHEN)]
        clocks = [h for h in headed(self.free, "time") if spelt(table[h]).str.contains(":").any()]
        # A counter starts again in each table, so anything else is better.
        labels = sorted(ids, key=lambda h: table[h].dtype.kind in "iu")[:1]
        if labels := [*dict.fromkeys([*labels, *dates[:1], *clocks])]:
            self.give(labels, "id")
            about["row"] = [*map(";".join, zip(*(_ids_in(table[h]) for h in labels), strict=True))]
        if count is None and not self._barred & {"count"}:
            self._ask_for_count(table, distinct and rater is None and not ids)
        if rater is None and not (personal or self._barred & {"rater"}):
            others = [h for h in self.free if not headed([h], _OCCASION)]
            likely = [header for header in others if _groups_people(table[header])]
            if likely:
                question = (
                    f"Does {likely[0]!r} say who answered? If so, that changes the intervals."
                )
                raise which(question, "rater", likely, "Nothing says who answered")
        return about

    def _ask_about_groups(self, rater: Any) -> None:
        for header in headed(self.free, _GROUP):
            if (self.table.groupby(rater)[header].nunique() > 1).any():
                answers = {
                    "They are different people": {"roles": {header: "rater", rater: "rater"}},
                    "They are the same people": {"roles": {header: "unused"}},
                }
                raise UnclearTable(f"Does {rater!r} start again in each {header}?", answers)

    def _ask_for_count(self, table: pd.DataFrame, tallied: bool) -> None:
        def may_count(column: pd.Series) -> bool:
            if column.dtype.kind not in "iuf" or unit_of(column) or not (column >= 0).all():
                return False
            if headed([column.name], _PERHAPS_COUNT):
                return not (column == 1).all()
            whole = not (column % 1).any() and column.nunique() > 1
            known = _are_years(column) or headed([column.name], f"age|{_OCCASION}")
            return tallied and whole and not (known or numbers_rows(column))

        if likely := [header for header in self.free if may_count(table[header])]:
            question = f"Does {likely[0]!r} say how many times its row's answer was given?"
            raise which(question, "count", likely, "Each row counts once")


def which(question: str, role: str, headers: Sequence[Any], none: str = "") -> UnclearTable:
    """Ask which column has a role. `none` says in words that no column does."""
    options = {
        f"{header} says {MEANINGS[role]}": {role: header}
        if role in ARGUMENTS
        else {"roles": {header: role}}
        for header in headers[:12]
    }
    return UnclearTable(question, options | ({none: {role: False}} if none else {}))


def used_or_not(question: str, headers: Sequence[Any], role: str, use: str) -> UnclearTable:
    answers = {"Leave it out": "unused", use: role}
    return UnclearTable(
        question, {k: {"roles": dict.fromkeys(headers, v)} for k, v in answers.items()}
    )


def _groups_people(column: pd.Series) -> bool:
    """People answer in one sitting, or as often as each other, or there are many of them."""
    sizes = column.value_counts()
    if column.dtype.kind in "bMm" or not 2 <= len(sizes) <= len(column) / 2 or _are_years(column):
        return False
    if column.dtype.kind == "f" and (column.dropna() % 1).any():
        return False
    together = (column != column.shift()).sum() == len(sizes)
    return bool(together or sizes.nunique() == 1 or len(sizes) >= 10)


def _are_years(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf" and bool(column.dropna().between(1800, 2100).all())


def spelt(column: pd.Series) -> pd.Series:
    """Each cell in one spelling, and "" for a blank."""
    return each_value(column, spelling, "")


def each_value(column: pd.Series, function: Any, blank: Any = None) -> pd.Series:
    """As `column.map`, with one call for each different value."""
    codes, values = pd.factorize(column)
    mapped = pd.Series([*map(function, values), blank], dtype=object).to_numpy()
    return pd.Series(mapped[codes], column.index, object)


def raters_in(column: pd.Series) -> pd.Series:
    """A blank turns a column's whole numbers into floats, and rater 7 must stay rater 7."""
    return each_value(
        column.convert_dtypes(), lambda who: None if spelling(who) == "anonymous" else plain(who)
    )


def _ids_in(column: pd.Series) -> pd.Series:
    """With its header. Only a counter or a day is kept as it is, since an id may be an address."""

    def kept(cell: Any) -> str:
        text = spelling(cell).removesuffix(" 00:00:00")
        counter = re.fullmatch(r"\d{1,6}|\w{1,3}|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}", text)
        own = text if counter else f"#{blake2s(text.encode(), digest_size=6).hexdigest()}"
        return f"{words(column.name)}={own}"

    if (typed := as_read(column)).dtype.kind == "M":  # a DataFrame's dates may be text
        column = typed
    return each_value(column, kept, kept(""))


def counts_in(column: pd.Series) -> pd.Series:
    counts = column.astype(float) if column.dtype == bool else numbers(column)
    refuse_rows(~(counts >= 0), f"column {column.name!r} needs a count of 0 or more. Correct it.")
    return counts if np.any(counts % 1) else counts.astype(int)


def refuse_rows(wrong: pd.Series, fault: str) -> None:
    if wrong.any():
        raise ValueError(f"Row {wrong.idxmax()}: {fault}")
