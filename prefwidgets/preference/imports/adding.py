"""From `Votes` to the record that adds what is new in them."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace as changed
from itertools import chain
from typing import Any, Self

import pandas as pd

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.table import PROFILES, spelling
from prefwidgets.domain.values import plain
from prefwidgets.preference.answers.answer import Answer
from prefwidgets.preference.answers.matching import match
from prefwidgets.preference.answers.stored import as_table
from prefwidgets.preference.imports.cells import spelt
from prefwidgets.preference.imports.votes import Votes, only_names
from prefwidgets.preference.state import PreferenceState, grown
from prefwidgets.storage.journal import Record
from prefwidgets.tables import UnclearTable, errors_naming, match_columns, numbers
from prefwidgets.tables.measurements import spelt_like
from prefwidgets.tables.roles import Roles
from prefwidgets.tables.rounding import rounded_alike
from prefwidgets.words import counted, listed

COMMON = 10
"""Where every other name is there this often, one that is there once may be a slip."""
_AS_NEW = {"Add them as new options": {"new_options": True}}


class Added(int):
    """How many answers were new. A notebook shows its `sentence`, which says all that was done.

    Attributes:
        reading: The table's layout, and the role that each column got.
    """

    sentence: str
    reading: Roles | None

    def __new__(cls, count: int, sentence: str = "", reading: Roles | None = None) -> Self:
        added = super().__new__(cls, count)
        added.sentence, added.reading = f"{sentence} {reading or ''}".strip(), reading
        return added

    def __repr__(self) -> str:
        return self.sentence

    __str__ = int.__repr__


def options_in(votes: Votes, earlier: Domain | None) -> pd.DataFrame:
    """The table of options for a study that has only those of its votes, and of `earlier` ones."""
    if earlier:
        return _rows_of(earlier)
    if votes.answers.empty:
        raise ValueError(" ".join([f"{votes.source} has no answers.", *votes.reading.remarks]))
    options = votes.options.iloc[sorted(_mentions(votes.answers))]
    if options.shape[1]:
        options.attrs[PROFILES] = True
        return options.reset_index(drop=True)
    names = _distinct(options.index)
    if all(re.fullmatch("0|[1-9][0-9]{0,14}", spelling(name)) for name in names):
        names = names.map(spelling).astype(int)
    return pd.DataFrame(index=names.rename("option"))


def _rows_of(domain: Domain) -> pd.DataFrame:
    return domain.frame_of([*domain.positions], pd.Index([]))


def _mentions(answers: Iterable[Answer]) -> Counter[Option]:
    return Counter(chain.from_iterable(answer.options for answer in answers))


def _distinct(names: pd.Index) -> pd.Index:
    names = names.map(lambda name: name.strip() if isinstance(name, str) else name)
    return names[~names.map(lambda name: _in_any_case(str(plain(name)))).duplicated()]


def _in_any_case(name: Any) -> Any:
    """Words are the same in any case. In a code, which has digits, the case may be what differs."""
    return spelling(name) if isinstance(name, str) and not any(map(str.isdigit, name)) else name


def table_record(
    state: PreferenceState, votes: Votes, replace: bool | None, new: bool | None, own: bool = False
) -> tuple[Record | None, Added]:
    """The fields of a "table" record, or None if the study has it all; and what it does.

    `own` says that the study's options were taken from this very table.
    """
    domain, described = state.domain, bool(votes.options.shape[1])
    with errors_naming(votes.source):
        typed = _in_terms_of(domain, votes.options) if described else votes.options
        votes = changed(votes, options=typed, answers=_respelt(votes.answers, state))
        # The study's own figures stand for rounded ones only if it then has some of the answers.
        may_be_known = described and domain.finite and replace is not False and state.imported
        if may_be_known and (unrounded := _unrounded(domain, typed)) is not None:
            record, said = _record(state, changed(votes, options=unrounded), replace, new, own)
            if said < len(votes.answers):
                return record, said
        return _record(state, votes, replace, new, own)


def _in_terms_of(domain: Domain, rows: pd.DataFrame) -> pd.DataFrame:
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


def _respelt(answers: pd.Series, state: PreferenceState) -> pd.Series:
    """With each rater's name as it was first spelt."""
    raters = dict.fromkeys(a.rater for a in chain(state.entries.values(), answers))
    first: dict[Any, Any] = {}
    usual = {name: first.setdefault(_in_any_case(name), name) for name in raters}
    others = {name: to for name, to in usual.items() if to != name}
    return answers.map(lambda a: a._replace(rater=others[a.rater]) if a.rater in others else a)


def _unrounded(domain: Domain, typed: pd.DataFrame) -> pd.DataFrame | None:
    """The options with the study's own figures, if the table shows them to other digits."""
    typed = typed[[feature.name for feature in domain.features]]
    ours = _rows_of(domain)[[*typed]]
    alike = rounded_alike(typed, ours)
    rows = [alike.get(k, len(ours) + k) for k in range(len(typed))]
    return pd.concat([ours, typed]).iloc[rows].reset_index(drop=True) if alike else None


def _record(
    state: PreferenceState, votes: Votes, replace: bool | None, new: bool | None, own: bool
) -> tuple[Record | None, Added]:
    domain, options = _resolved(state.domain, votes, new)
    added = [key for key in domain.positions if own or key not in state.domain.positions]
    answers = votes.answers.map(lambda answer: answer.about(options.__getitem__))
    # Two spellings may have turned out to be one option.
    if (idle := answers.map(_has_an_option_twice)).any():
        rows, answers = listed(answers.index[idle], 5, ", "), answers[~idle]
        votes.reading.remarks.append(f"Passed over row {rows}, where an option is there twice.")
    if new is None and not domain.columns:
        _refuse_stray(domain, answers, added)
    fresh, replaced = match(state.imported, [*answers], [*answers.index], replace)
    replaced = [number for number in replaced if number in state.answers]
    sentence = _sentence(state, fresh, len(answers), replaced, 0 if own else len(added))
    said = Added(len(fresh), sentence, votes.reading)
    if not fresh and not replaced:
        return None, said
    record = as_table(_renumbered(fresh, state), domain) | {"replaced": replaced, "added": added}
    record |= {"options": domain.to_json()} if domain is not state.domain else {}
    return record | _dropping(state, domain, fresh, replaced), said


def _resolved(domain: Domain, votes: Votes, new: bool | None) -> tuple[Domain, dict[int, Option]]:
    """The study's option for each of the table's, and its domain with any that it lacked."""
    used = sorted(_mentions(votes.answers))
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
        return _resolved(grown(domain, extra), votes, False)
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


def _has_an_option_twice(answer: Answer) -> bool:
    """A choice may have offered one twice, so long as it offered another."""
    options = answer.options if answer.ranking else answer[:2]
    return len({*options}) < len(options)


def _refuse_stray(domain: Domain, answers: pd.Series, added: list[Option]) -> None:
    rare = {option: times for option, times in _mentions(answers).items() if times < COMMON}
    if [*rare.values()] == [1] and (stray := next(iter(rare))) in added:
        row = _first_row_with(stray, answers)
        question = f"Row {row} has {domain.label(stray)!r}, which no other row has. Is it a slip?"
        raise UnclearTable(question, _AS_NEW)


def _first_row_with(option: Option, answers: pd.Series) -> Any:
    return next(row for row, answer in answers.items() if option in answer.options)


def _renumbered(answers: list[Answer], state: PreferenceState) -> list[Answer]:
    """People who are known only by their row must not become those of an earlier table."""
    taken = {a.rater for a in state.entries.values() if isinstance(a.rater, int)}
    if taken.isdisjoint(a.rater for a in answers if a.rater_from == "count"):
        return answers
    return [a._replace(rater=number) for number, a in enumerate(answers, max(taken) + 1)]


def _dropping(
    state: PreferenceState, domain: Domain, fresh: list[Answer], replaced: list[int]
) -> Record:
    """An option that came with a table, and is only in its replaced rows, was a slip."""
    gone = {*replaced}
    staying = [answer for number, answer in state.answers.items() if number not in gone]
    slips = _mentions(state.answers[number] for number in replaced).keys() & {*state.added}
    if not (slips := slips and slips - _mentions([*staying, *fresh]).keys()):
        return {}
    keys = [key for key in domain.positions if key not in slips]
    rows = domain.frame_of(keys, pd.Index([]))
    left = domain.with_rows(rows if domain.keyed else rows.reset_index(drop=True))
    now = dict(zip(keys, left.positions, strict=True)) | dict.fromkeys(slips)
    moved = [(old, new) for old, new in now.items() if old != new]
    return {"then": {"options": left.to_json(), "moved": moved}}


def _sentence(
    state: PreferenceState, new: list[Answer], given: int, replaced: list[int], options: int
) -> str:
    said = f"Added {counted(len(new), 'answer')}"
    if any(answer.times != 1 for answer in new):
        said += f", given {sum(answer.times for answer in new):,.10g} times in all"
    said += f", and {counted(options, 'option')}." if options else "."
    if known := given - len(new):
        said += f" The study already had {known:,} of this table's."
    if replaced:
        gone = "; ".join(state.in_words(state.answers[number]) for number in replaced[:5])
        said += f" Withdrew {len(replaced):,} of its earlier version's: {gone}"
        said += "…" if replaced[5:] else "."
    return said
