"""From `Votes` to the record that adds what is new in them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace as changed
from itertools import chain
from operator import attrgetter
from typing import Any, Self

import pandas as pd

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.table import PROFILES, spelling
from prefwidgets.domain.values import plain
from prefwidgets.preference.answers.answer import Answer
from prefwidgets.preference.answers.matching import match
from prefwidgets.preference.answers.stored import as_table
from prefwidgets.preference.imports.columns import spelt
from prefwidgets.preference.imports.votes import Votes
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
        return earlier.frame_of([*earlier.positions], pd.Index([]))
    if not votes.answers:
        raise ValueError(" ".join([f"{votes.source} has no answers.", *votes.reading.remarks]))
    options = votes.options.iloc[sorted(_mentions(votes.answers))]
    if options.shape[1]:
        options.attrs[PROFILES] = True
        return options.reset_index(drop=True)
    names = _distinct(options.index)
    if all(
        spelling(name).isdecimal() and str(int(float(name))) == spelling(name) for name in names
    ):
        names = names.map(lambda name: int(spelling(name)))
    return pd.DataFrame(index=names.rename("option"))


def _mentions(answers: Sequence[Answer]) -> Counter[Option]:
    return Counter(chain.from_iterable(map(attrgetter("options"), answers)))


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
    if replace is not False and (known := _unrounded(state, votes)):
        record, said = _record(state, known, replace, new, own)
        if said < len(votes.answers):
            return record, said
    return _record(state, votes, replace, new, own)


def _unrounded(state: PreferenceState, votes: Votes) -> Votes | None:
    """The votes with the study's own figures, if the table shows them to other digits."""
    domain = state.domain
    if not (state.imported and domain.finite and votes.options.shape[1]):
        return None
    with errors_naming(votes.source):
        typed = _in_terms_of(domain, votes.options)[[f.name for f in domain.features]]
    ours = domain.frame_of([*domain.positions], pd.Index([]))[[*typed]]
    if not (alike := rounded_alike(typed, ours)):
        return None
    rows = [alike.get(k, len(ours) + k) for k in range(len(typed))]
    return changed(votes, options=pd.concat([ours, typed]).iloc[rows].reset_index(drop=True))


def _record(
    state: PreferenceState, votes: Votes, replace: bool | None, new: bool | None, own: bool
) -> tuple[Record | None, Added]:
    with errors_naming(votes.source):
        domain, options = _resolved(state.domain, votes, new)
        added = [key for key in domain.positions if own or key not in state.domain.positions]
        answers = _respelt(votes.answers, state)
        given = {k: a.about(options.__getitem__) for k, a in enumerate(answers)}
        # Two spellings may have turned out to be one option.
        given = {
            k: a
            for k, a in given.items()
            if a.left != a.right and (a.offered or len({*a.options}) == len(a.options))
        }
        if new is None and not domain.columns:
            _refuse_stray(domain, [(votes.rows[k], a) for k, a in given.items()], added)
        fresh, replaced = match(
            state.imported, [*given.values()], [votes.rows[k] for k in given], replace
        )
    replaced = [number for number in replaced if number in state.answers]
    sentence = _sentence(state, fresh, len(given), replaced, 0 if own else len(added))
    if idle := [row for k, row in enumerate(votes.rows) if k not in given]:
        votes.reading.remarks.append(
            f"Passed over row {listed(idle, 5, ', ')}, where an option is there twice."
        )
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
    if described:
        typed = _in_terms_of(domain, typed)
    if described and domain.finite:
        found, fault = _by_features(domain, typed), "An option's features are not the study's."
    else:
        found, fault = _by_name(domain, typed.to_dict("records") if described else [*typed.index])
    if not (unknown := [k for k, option in enumerate(found) if option is None]):
        return domain, dict(zip(used, found, strict=True))
    if new is None:  # a name that is new among described options is more likely a slip
        new = not domain.keyed if described else not domain.columns
    if not (new and domain.finite):
        fault = f"Row {votes.first_row_with(used[unknown[0]])}: {fault} Nothing was added."
        raise UnclearTable(fault, _AS_NEW if domain.finite else {})
    extra = typed.iloc[unknown]
    extra = extra if described else pd.DataFrame(index=_distinct(extra.index))
    return _resolved(grown(domain, extra), votes, False)


def _by_name(domain: Domain, names: list[Any]) -> tuple[list[Option], str]:
    found, fault = [], ""
    for name in names:
        try:
            # Looking for a near miss is slow, and only the first is reported.
            found.append(domain.find(name) if not fault or domain.knows(name) else None)
        except ValueError as error:
            found.append(None)
            fault = str(error)
    return found, fault


def _in_terms_of(domain: Domain, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with the study's own headers, units and spellings."""
    rows = match_columns(
        rows, [f.name for f in domain.features], optional=[c.name for c in domain.columns]
    )
    ours, rows = domain.frame_of([*domain.positions], pd.Index([])), rows.copy()
    for feature in domain.features:
        name, column = feature.name, rows[feature.name]
        if feature.levels or feature.kind == "boolean":
            rows[name] = spelt_like(column, feature.levels or ours[name].dropna().unique())
        elif feature.unit or (feature.kind == "number" and column.dtype.kind == "O"):
            rows[name] = numbers(column, feature.unit)
    return rows


def _by_features(domain: Domain, rows: pd.DataFrame) -> list[Option]:
    ours = domain.frame_of([*domain.positions], rows.index)
    shared = [column.name for column in domain.columns if column.name in rows]

    def contents(table: pd.DataFrame) -> list[tuple[str, ...]]:
        return [*zip(*(spelt(table[name]) for name in shared), strict=True)]

    return [*map(dict(zip(contents(ours), domain.positions, strict=True)).get, contents(rows))]


def _refuse_stray(domain: Domain, answers: list[tuple[Any, Answer]], added: list[Option]) -> None:
    (rarest, once), (_, next_rarest) = (
        [*_mentions([a for _, a in answers]).most_common()[::-1], (None, 0), (None, 0)]
    )[:2]
    if once == 1 and next_rarest >= COMMON and rarest in added:
        row = next(row for row, answer in answers if rarest in answer.options)
        question = f"Row {row} has {domain.label(rarest)!r}, which no other row has. Is it a slip?"
        raise UnclearTable(question, _AS_NEW)


def _respelt(answers: list[Answer], state: PreferenceState) -> list[Answer]:
    """With each rater's name as it was first spelt."""
    raters = dict.fromkeys(a.rater for a in chain(state.entries.values(), answers))
    first: dict[Any, Any] = {}
    usual = {name: first.setdefault(_in_any_case(name), name) for name in raters}
    return [a if usual[a.rater] == a.rater else a._replace(rater=usual[a.rater]) for a in answers]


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
    slips = _mentions([state.answers[number] for number in replaced]).keys() & {*state.added}
    if not (slips := slips and slips - _mentions([*staying, *fresh]).keys()):
        return {}
    keys = [key for key in domain.positions if key not in slips]
    rows = domain.frame_of(keys, pd.Index([]))
    left = domain.with_rows(rows if domain.keyed else rows.reset_index(drop=True))
    moved = dict(zip(keys, left.positions, strict=True)) | dict.fromkeys(slips)
    return {
        "then": {"options": left.to_json(), "moved": [(a, b) for a, b in moved.items() if a != b]}
    }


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
