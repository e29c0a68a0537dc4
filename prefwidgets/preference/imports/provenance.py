"""What a table says of each answer besides its options: who gave it, how often, and its id."""

import re
from hashlib import blake2s
from typing import Any

import pandas as pd

from prefwidgets.domain.table import spelling
from prefwidgets.domain.values import plain
from prefwidgets.preference.imports.cells import counts_in, each_value, spelt
from prefwidgets.preference.imports.columns import Columns, which
from prefwidgets.tables import UnclearTable, unit_of
from prefwidgets.tables.roles import headed, names_runs, numbers_rows, words
from prefwidgets.tables.values import as_read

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
_WHEN = r"(.* )?date|year|season|wave|class"
_TIME = r"time ?stamp|tstamp|(start|completion) time"


def find_rater(columns: Columns) -> Any:
    """Of several columns that together name the rater, the last, which then holds both."""
    if len(given := columns.having("rater")) > 1:
        columns.table = columns.table.copy()
        columns.table[given[-1]] = columns.spelt(given[0]) + " " + columns.spelt(given[-1])
        columns.give(given[:1], "note")
    if columns.find("rater") is None and "rater" not in columns.barred:
        people = headed(columns.free, _PERSON)
        people = [h for h in people if _raters_in(columns.table[h]).dropna().duplicated().any()]
        columns.give(headed(people, "(?!id$).*") or people, "rater")
    return columns.find("rater")


def provenance(columns: Columns, rows: pd.Index, *, distinct: bool, personal: bool) -> pd.DataFrame:
    """The `rater`, the `times` and the `row` id of the answers that start at these rows.

    `distinct` says that no answer is there twice, and `personal` that each row is a person's.
    """
    rater, count = find_rater(columns), columns.find("count")
    table, found = columns.table.loc[rows], pd.DataFrame(index=rows)
    if rater is not None:
        found["rater"] = _raters_in(table[rater])
        _ask_about_groups(columns, rater)
    found["times"] = 1 if count is None else counts_in(table[count])
    ids = [h for h in columns.free if names_runs(h) or headed([h], f"{_TIME}|{_PERSON}")]
    ids = columns.having("id") or [h for h in ids if 2 * table[h].nunique() > len(table)]
    dates = [h for h in columns.free if headed([h], _WHEN) or _are_dates(table[h])]
    clocks = [h for h in headed(columns.free, "time") if spelt(table[h]).str.contains(":").any()]
    # A counter starts again in each table, so anything else is better.
    ids.sort(key=lambda header: table[header].dtype.kind in "iu")
    if labels := [*dict.fromkeys([*ids[:1], *dates[:1], *clocks])]:
        columns.give(labels, "id")
        found["row"] = [*map(";".join, zip(*(_ids_in(table[h]) for h in labels), strict=True))]
    if count is None and "count" not in columns.barred:
        tallied, named = distinct and rater is None and not ids, columns.claiming("perhaps count")
        if likely := [h for h in columns.free if _may_count(table[h], h in named, tallied)]:
            question = f"Does {likely[0]!r} say how many times its row's answer was given?"
            raise which(question, "count", likely, "Each row counts once")
    unsigned = rater is None and not personal and "rater" not in columns.barred
    if likely := [h for h in columns.free if unsigned and _may_be_people(table[h])]:
        question = f"Does {likely[0]!r} say who answered? If so, that changes the intervals."
        raise which(question, "rater", likely, "Nothing says who answered")
    return found


def _ask_about_groups(columns: Columns, rater: Any) -> None:
    for header in headed(columns.free, _GROUP):
        if (columns.table.groupby(rater)[header].nunique() > 1).any():
            answers = {
                "They are different people": {"roles": {header: "rater", rater: "rater"}},
                "They are the same people": {"roles": {header: "unused"}},
            }
            raise UnclearTable(f"Does {rater!r} start again in each {header}?", answers)


def _may_count(column: pd.Series, named: bool, tallied: bool) -> bool:
    """It is `named` as counts often are, or has whole numbers in a table that may be `tallied`."""
    if column.dtype.kind not in "iuf" or unit_of(column) or not (column >= 0).all():
        return False
    if named:
        return not (column == 1).all()
    whole = not (column % 1).any() and column.nunique() > 1
    known = _are_years(column) or headed([column.name], f"age|{_OCCASION}")
    return tallied and whole and not (known or numbers_rows(column))


def _may_be_people(column: pd.Series) -> bool:
    """People answer in one sitting, or as often as each other, or there are many of them."""
    sizes, kind = column.value_counts(), column.dtype.kind
    occasions = kind in "Mm" or _are_years(column) or headed([column.name], _OCCASION)
    measured = kind == "b" or (kind == "f" and (column.dropna() % 1).any())
    if occasions or measured or not 2 <= len(sizes) <= len(column) / 2:
        return False
    together = (column != column.shift()).sum() == len(sizes)
    return bool(together or sizes.nunique() == 1 or len(sizes) >= 10)


def _are_dates(column: pd.Series) -> bool:
    """A DataFrame's may be text. The first few tell, since a column of prose is slow to read."""
    return as_read(column.dropna().head(20)).dtype.kind == "M"


def _are_years(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf" and bool(column.dropna().between(1800, 2100).all())


def _raters_in(column: pd.Series) -> pd.Series:
    """A blank turns a column's whole numbers into floats, and rater 7 must stay rater 7."""
    names = column.convert_dtypes()
    return each_value(names, lambda who: None if spelling(who) == "anonymous" else plain(who))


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
