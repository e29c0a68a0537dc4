"""From `Votes` to the record that adds what is new in them."""

from dataclasses import replace as changed
from itertools import chain
from typing import Any, Self

import pandas as pd

from prefwidgets.domain.base import Domain
from prefwidgets.preference.answers.answer import Answer
from prefwidgets.preference.answers.matching import match
from prefwidgets.preference.answers.stored import as_table
from prefwidgets.preference.imports import options
from prefwidgets.preference.imports.votes import Votes
from prefwidgets.preference.state import PreferenceState
from prefwidgets.storage.journal import Record
from prefwidgets.tables import errors_naming
from prefwidgets.tables.roles import Roles
from prefwidgets.words import counted, listed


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


def table_record(
    state: PreferenceState, votes: Votes, replace: bool | None, new: bool | None, own: bool = False
) -> tuple[Record | None, Added]:
    """The fields of a "table" record, or None if the study has it all; and what it does.

    `own` says that the study's options were taken from this very table.
    """
    domain, described = state.domain, bool(votes.options.shape[1])
    with errors_naming(votes.source):
        typed = options.in_terms_of(domain, votes.options) if described else votes.options
        votes = changed(votes, options=typed, answers=_respelt(votes.answers, state))
        # The study's own figures stand for rounded ones only if it then has some of the answers.
        may_be_known = described and domain.finite and replace is not False and state.imported
        if may_be_known and (ours := options.unrounded(domain, typed)) is not None:
            record, said = _record(state, changed(votes, options=ours), replace, new, own)
            if said < len(votes.answers):
                return record, said
        return _record(state, votes, replace, new, own)


def _respelt(answers: pd.Series, state: PreferenceState) -> pd.Series:
    """With each rater's name as it was first spelt."""
    raters = dict.fromkeys(a.rater for a in chain(state.entries.values(), answers))
    first: dict[Any, Any] = {}
    usual = {name: first.setdefault(options.in_any_case(name), name) for name in raters}
    others = {name: to for name, to in usual.items() if to != name}
    return answers.map(lambda a: a._replace(rater=others[a.rater]) if a.rater in others else a)


def _record(
    state: PreferenceState, votes: Votes, replace: bool | None, new: bool | None, own: bool
) -> tuple[Record | None, Added]:
    domain, keys = options.resolved(state.domain, votes, new)
    added = [key for key in domain.positions if own or key not in state.domain.positions]
    answers = votes.answers.map(lambda answer: answer.about(keys.__getitem__))
    # Two spellings may have turned out to be one option.
    if (idle := answers.map(_has_an_option_twice)).any():
        rows, answers = listed(answers.index[idle], 5, ", "), answers[~idle]
        votes.reading.remarks.append(f"Passed over row {rows}, where an option is there twice.")
    if new is None and not domain.columns:
        options.refuse_stray(domain, answers, added)
    fresh, replaced = match(state.imported, [*answers], [*answers.index], replace)
    replaced = [number for number in replaced if number in state.answers]
    sentence = _sentence(state, fresh, len(answers), replaced, 0 if own else len(added))
    said = Added(len(fresh), sentence, votes.reading)
    if not fresh and not replaced:
        return None, said
    record = as_table(_renumbered(fresh, state), domain) | {"replaced": replaced, "added": added}
    record |= {"options": domain.to_json()} if domain is not state.domain else {}
    return record | _dropping(state, domain, fresh, replaced), said


def _has_an_option_twice(answer: Answer) -> bool:
    """A choice may have offered one twice, so long as it offered another."""
    options = answer.options if answer.ranking else answer[:2]
    return len({*options}) < len(options)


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
    slips = options.mentions(state.answers[number] for number in replaced).keys() & {*state.added}
    if not (slips := slips and slips - options.mentions([*staying, *fresh]).keys()):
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
