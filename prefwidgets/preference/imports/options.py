"""Which of a study's options each of a table's is, and which are new to it."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import Any

import pandas as pd

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.table import PROFILES, spelling
from prefwidgets.domain.values import plain
from prefwidgets.preference.answers.answer import Answer
from prefwidgets.preference.imports.cells import spelt
from prefwidgets.preference.imports.votes import Votes, only_names
from prefwidgets.preference.state import grown
from prefwidgets.tables import UnclearTable, match_columns, numbers
from prefwidgets.tables.measurements import spelt_like
from prefwidgets.tables.rounding import rounded_alike

COMMON = 10
"""Where every other name is there this often, one that is there once may be a slip."""
_AS_NEW = {"Add them as new options": {"new_options": True}}


def options_in(votes: Votes, earlier: Domain | None) -> pd.DataFrame:
    """The table of options for a study that has only those of its votes, and of `earlier` ones."""
    if earlier:
        return _rows_of(earlier)
    if votes.answers.empty:
        raise ValueError(" ".join([f"{votes.source} has no answers.", *votes.reading.remarks]))
    options = votes.options.iloc[sorted(mentions(votes.answers))]
    if options.shape[1]:
        options.attrs[PROFILES] = True
        return options.reset_index(drop=True)
    names = _distinct(options.index)
    texts = names.map(spelling)
    if all(text.isdecimal() and str(int(float(text))) == text for text in texts):
        names = texts.map(int)
    return pd.DataFrame(index=names.rename("option"))


def _rows_of(domain: Domain) -> pd.DataFrame:
    return domain.frame_of([*domain.positions], pd.Index([]))


def mentions(answers: Iterable[Answer]) -> Counter[Option]:
    return Counter(chain.from_iterable(answer.options for answer in answers))


def _distinct(names: pd.Index) -> pd.Index:
    """Two letters are a symbol, as in a column of categories: Co is not CO."""
    names = names.map(lambda name: name.strip() if isinstance(name, str) else name)
    texts = names.map(lambda name: str(plain(name)))
    return names[~texts.where(texts.str.len() == 2, texts.map(in_any_case)).duplicated()]


def in_any_case(name: Any) -> Any:
    """Words are the same in any case. In a code, which has digits, the case may be what differs."""
    return spelling(name) if isinstance(name, str) and not any(map(str.isdigit, name)) else name


def in_terms_of(domain: Domain, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with the study's own headers, units and spellings."""
    names = [feature.name for feature in domain.features]
    rows = match_columns(rows, names, optional=[column.name for column in domain.columns]).copy()
    for name, feature in zip(names, domain.features, strict=True):
        if feature.levels or feature.kind == "boolean":
            known = feature.levels or _rows_of(domain)[name].dropna().unique()
            rows[name] = spelt_like(rows[name], known)
        elif feature.unit or (feature.kind == "number" and rows[name].dtype.kind == "O"):
            rows[name] = numbers(rows[name], feature.unit)
    return rows


def unrounded(domain: Domain, typed: pd.DataFrame) -> pd.DataFrame | None:
    """The options with the study's own figures, if the table shows them to other digits."""
    typed = typed[[feature.name for feature in domain.features]]
    ours = _rows_of(domain)[[*typed]]
    alike = rounded_alike(typed, ours)
    rows = [alike.get(k, len(ours) + k) for k in range(len(typed))]
    return pd.concat([ours, typed]).iloc[rows].reset_index(drop=True) if alike else None


def resolved(domain: Domain, votes: Votes, new: bool | None) -> tuple[Domain, dict[int, Option]]:
    """The study's option for each of the table's, and its domain with any that it lacked."""
    used = sorted(mentions(votes.answers))
    typed, described = votes.options.iloc[used], bool(votes.options.shape[1])
    if described and domain.finite:
        found, fault = _by_features(domain, typed), "An option's features are not the study's."
    else:
        found, fault = _by_name(domain, typed.to_dict("records") if described else [*typed.index])
    if not (unknown := [k for k, option in enumerate(found) if option is None]):
        return domain, dict(zip(used, found, strict=True))
    if new is None:  # a name that is new among described options is more likely a slip
        new = not domain.keyed if described else not domain.columns
    if new and domain.finite:
        extra = typed.iloc[unknown]
        extra = extra if described else only_names(_distinct(extra.index))
        return resolved(grown(domain, extra), votes, False)
    row = _first_row_with(used[unknown[0]], votes.answers)
    raise UnclearTable(f"Row {row}: {fault} Nothing was added.", _AS_NEW if domain.finite else {})


def _by_name(domain: Domain, names: list[Any]) -> tuple[list[Option], str]:
    """Looking for a near miss is slow, so only the first unknown name gets its message."""
    try:
        return [*map(domain.find, names)], ""
    except ValueError as error:
        return [domain.find(name) if domain.knows(name) else None for name in names], str(error)


def _by_features(domain: Domain, rows: pd.DataFrame) -> list[Option]:
    shared = [column.name for column in domain.columns if column.name in rows]
    ours, theirs = (
        zip(*(spelt(table[name]) for name in shared), strict=True)
        for table in (_rows_of(domain), rows)
    )
    return [*map(dict(zip(ours, domain.positions, strict=True)).get, theirs)]


def refuse_stray(domain: Domain, answers: pd.Series, added: list[Option]) -> None:
    rare = {option: times for option, times in mentions(answers).items() if times < COMMON}
    if [*rare.values()] == [1] and (stray := next(iter(rare))) in added:
        row = _first_row_with(stray, answers)
        question = f"Row {row} has {domain.label(stray)!r}, which no other row has. Is it a slip?"
        raise UnclearTable(question, _AS_NEW)


def _first_row_with(option: Option, answers: pd.Series) -> Any:
    return next(row for row, answer in answers.items() if option in answer.options)
