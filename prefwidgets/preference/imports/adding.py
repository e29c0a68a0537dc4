"""From `Votes` to the record that adds what is new in them."""

from collections import Counter
from itertools import combinations
from typing import Any, Self

import numpy as np
import pandas as pd

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.table import spelling
from prefwidgets.numerics import Bools
from prefwidgets.preference.answers.answer import Answer
from prefwidgets.preference.imports.identity import identify
from prefwidgets.preference.imports.votes import Votes, refuse_rows, spelt
from prefwidgets.preference.state import PreferenceState, grown
from prefwidgets.storage.journal import Record
from prefwidgets.tables import UnclearTable, errors_naming, match_columns, numbers
from prefwidgets.words import counted


class Added(int):
    """How many answers were new. A notebook shows its `sentence`, which says all that was done."""

    sentence: str

    def __new__(cls, count: int, sentence: str = "") -> Self:
        added = super().__new__(cls, count)
        added.sentence = sentence
        return added

    def __repr__(self) -> str:
        return self.sentence

    __str__ = int.__repr__


def options_in(votes: Votes, earlier: Domain | None) -> pd.DataFrame:
    """The table of options for a study that has only those of its votes, and of `earlier` ones."""
    if earlier:
        return earlier.frame_of([*earlier.positions], pd.Index([]))
    if votes.answers.empty:
        raise ValueError(f"{votes.source} has no answers.")
    if votes.options.shape[1]:
        return votes.options
    names = _distinct(votes.options.index)
    if all(str(name).isdecimal() and str(int(name)) == str(name) for name in names):
        names = names.map(int)
    return pd.DataFrame(index=names.rename("option"))


def _distinct(names: pd.Index) -> pd.Index:
    """Words are the same in any case. In a code, which has digits, the case may be what differs."""
    names = names.map(lambda name: name.strip() if isinstance(name, str) else name)
    codes = names.map(lambda name: isinstance(name, str) and any(map(str.isdigit, name)))
    return names[~names.where(codes, names.map(spelling)).duplicated()]


def table_record(
    state: PreferenceState, votes: Votes, replace: bool | None, new_options: bool | None
) -> tuple[Record | None, Added]:
    """The fields of a "table" record, or None if the study has it all; and what it does."""
    if votes.answers.empty:
        return None, Added(0, "There were no answers to add.")
    with errors_naming(votes.source):
        domain, options = _resolved(state.domain, votes, new_options)
        _refuse_repeats(votes, options)
        rows, cells, replaced = identify(votes, state.tables_in_force(), replace)
    new = (rows["number"] == 0).to_numpy() & ~_held_by_version_1(state, votes, options)
    rows.loc[new, "number"] = state.last + 1 + np.arange(new.sum())
    answers = votes.answers[new]
    if votes.numbering is not None:
        answers = answers.assign(rater=_not_taken(votes.numbering[new], state))
    replaced = [number for number in replaced if number in state.answers]
    added = [key for key in domain.positions if key not in state.domain.positions]
    said = Added(len(answers), _sentence(state, votes, answers, replaced, len(added)))
    if answers.empty and not replaced:
        return None, said
    record = {
        "names": [*map(domain.stored, options)],
        "columns": {name: answers[name].tolist() for name in answers},
        "sources": [{"cells": cells, "rows": rows.to_dict("list")}],
        "replaced": replaced,
    }
    return record | ({"options": domain.to_json(), "added": added} if added else {}), said


def _resolved(domain: Domain, votes: Votes, new: bool | None) -> tuple[Domain, list[Option]]:
    """The study's option for each of the table's, and its domain with any that it lacked."""
    typed, described = votes.options, bool(votes.options.shape[1])
    if described:
        typed = _in_terms_of(domain, typed)
    if described and domain.finite:
        found, fault = _by_features(domain, typed), "An option's features are not the study's."
    else:
        found, fault = _by_name(domain, typed.to_dict("records") if described else [*typed.index])
    if not (unknown := [k for k, option in enumerate(found) if option is None]):
        return domain, found
    if new is None:  # a name that is new among described options is more likely a slip
        new = not domain.keyed if described else not domain.columns
    if not (new and domain.finite):
        fault = f"Row {votes.first_row_with(unknown[0])}: {fault} Nothing was added."
        raise UnclearTable(
            fault, {"Add them as new options": {"new_options": True}} if domain.finite else {}
        )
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
    """The rows with the study's own headers and units."""
    rows = match_columns(
        rows, [f.name for f in domain.features], optional=[c.name for c in domain.columns]
    )
    return rows.assign(**{f.name: numbers(rows[f.name], f.unit) for f in domain.features if f.unit})


def _by_features(domain: Domain, rows: pd.DataFrame) -> list[Option]:
    ours = domain.frame_of([*domain.positions], rows.index)
    shared = [column.name for column in domain.columns if column.name in rows]

    def contents(table: pd.DataFrame) -> list[tuple[str, ...]]:
        return [*zip(*(spelt(table[name]) for name in shared), strict=True)]

    return [*map(dict(zip(contents(ours), domain.positions, strict=True)).get, contents(rows))]


def _refuse_repeats(votes: Votes, options: list[Option]) -> None:
    answers, first = votes.answers, {option: k for k, option in enumerate(options)}
    same = np.array([first[option] for option in options])
    repeats = same[answers["left"]] == same[answers["right"]]
    if "ranking" in answers:
        listed = ([same[k] for place in each for k in place] for each in answers["ranking"])
        repeats |= [len({*each}) < len(each) for each in listed]
    refuse_rows(
        pd.Series(repeats, answers.index),
        "an option is compared with itself. Remove the repeat. Nothing was added.",
    )


def _held_by_version_1(state: PreferenceState, votes: Votes, options: list[Option]) -> Bools:
    """Such a journal knows nothing of tables, and has each pair of a ranking as an answer."""
    old = (a for a in state.entries.values() if isinstance(a.imported, str))
    pairs = Counter[tuple[Any, ...]]((a.left, a.right, a.imported, a.rater) for a in old)
    held, raters = np.zeros(len(votes.answers), dtype=bool), {pair[-1] for pair in pairs}
    answers = (
        votes.answers if votes.numbering is None else votes.answers.assign(rater=votes.numbering)
    )
    for k, row in enumerate(answers.to_dict("records") if pairs else ()):
        answer = Answer(**row).about(options.__getitem__)
        rater = answer.rater if answer.rater in raters or None not in raters else None
        own = Counter[tuple[Any, ...]](
            (*pair, answer.choice, rater) for pair in combinations(answer.options, 2)
        )
        if all(pairs[pair] > 0 for pair in own):
            held[k] = True
            pairs.subtract(own)
    return held


def _not_taken(numbering: pd.Series, state: PreferenceState) -> pd.Series:
    """People who are known only by their row must not become those of an earlier table."""
    taken = {a.rater for a in state.entries.values() if isinstance(a.rater, int)}
    if taken.isdisjoint(numbering):
        return numbering
    return pd.Series(max(taken) + 1 + np.arange(len(numbering)), numbering.index)


def _sentence(
    state: PreferenceState, votes: Votes, new: pd.DataFrame, replaced: list[int], options: int
) -> str:
    said = f"Added {counted(len(new), 'answer')}"
    if "times" in new and (new["times"] != 1).any():
        said += f", given {new['times'].sum():,.10g} times in all"
    said += f", and {counted(options, 'option')}." if options else "."
    if known := len(votes.answers) - len(new):
        said += f" The study already had {known:,} of this table's."
    if replaced:
        gone = "; ".join(state.in_words(state.answers[number]) for number in replaced[:5])
        said += f" Withdrew {len(replaced):,} of its earlier version's: {gone}"
        said += "…" if replaced[5:] else "."
    if votes.unused and len(new):
        said += f" These columns were not used: {', '.join(map(str, votes.unused[:10]))}."
    return said
