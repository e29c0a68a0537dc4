"""Tables with a choice between two options on each row.

The options are named (winner and loser, left and right, model_a and model_b), or described by
their features (price1 and price2, time1 and time2).
"""

import re
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from prefwidgets.domain.table import spelling
from prefwidgets.numerics import Ints
from prefwidgets.preference.answers.answer import CHOICES, Choice, check_choice
from prefwidgets.preference.imports.rankings import with_rankings
from prefwidgets.preference.imports.sides import Sides, find_sides, has_third_side, unpaired
from prefwidgets.preference.imports.votes import (
    RATER,
    Votes,
    column_for,
    headed,
    raters_in,
    refuse_rows,
    spelt,
    words,
)
from prefwidgets.tables import UnclearTable, numbers

NAMES = r"|(model|option|item|player|team|system|alternative)?( ?(name|id))?"
OUTCOME = r"choice|winner|chosen|result|outcome|preferred|preference|answer"
COUNT = r"counts?|n|times|weights?|votes|freq(uency)?"
TALLY = r"wins?|winner|votes|chosen?"
TIE = r"(winner |is )?(ties?|tied|draws?)|(tie )?both ?(bad|good)|equal|same|no preference"

Shares = dict[Choice, Any]
"""For each choice, how many times each row gives it."""


class Layout(TypedDict, total=False):
    """What to say where a table's own headers and cells leave it unclear."""

    winner: Any
    loser: Any
    """The columns that name the two options, where the better always comes first."""
    sides: Sequence[Any]
    """The two columns that name the options, or the two words that mark their features' headers."""
    choice: Any
    """The column that says which was chosen."""
    codes: Mapping[Any, Choice]
    """What its values mean, such as {1: "left", 0: "right"}."""
    count: Any
    """The column that says how often each row's answer was given."""


def read(table: pd.DataFrame, rater: Any, layout: Layout, key: str | None = None) -> Votes:
    """`key` is the header of the study's own keys, under which a table may name its options."""
    sides, shares, used = _sides_and_shares(table, layout)
    if keyed := [stem for stem in sides.columns if key and words(stem) == words(key)]:
        sides = sides.only(keyed)
    options, left, right = _options(table, sides, bool(keyed) or names_options(table, sides))
    answers = pd.DataFrame({"left": left, "right": right}, table.index)
    if listed := headed(table, "ranking"):  # as in `study.answers`
        options, answers = with_rankings(options, answers, table[listed[0]])
    if (rater := column_for(table, "rater", rater, RATER)) is not None:
        answers["rater"] = raters_in(table[rater])
    count = column_for(table, "count", layout.get("count"), COUNT)
    times = 1 if count is None else _counts(table[count])
    parts = [answers.assign(choice=choice, times=each * times) for choice, each in shares.items()]
    # A design may happen to offer the same option twice, and that choice says nothing.
    telling = (left != right) | options.columns.empty
    answers = pd.concat(part[(part["times"] > 0) & telling] for part in parts).sort_index(
        kind="stable"
    )
    return Votes(table, options, answers, [*used, *listed, *sides.headers, count, rater])


def names_options(table: pd.DataFrame, sides: Sides) -> bool:
    """Whether the two sides are just names, and not features."""
    (stem, (left, _)), *others = sides.columns.items()
    is_text = not pd.api.types.is_numeric_dtype(table[left])
    return not others and (is_text or bool(headed([stem], NAMES)))


def winner_and_loser(table: pd.DataFrame, layout: Layout) -> tuple[Any, Any] | None:
    loser = column_for(table, "loser", layout.get("loser"), "loser|rejected")
    if loser is None and "winner" not in layout:
        return None
    winner = column_for(table, "winner", layout.get("winner"), "winner|chosen")
    if winner is None or loser is None:
        raise ValueError("Say which columns name the two options, with both winner= and loser=.")
    return winner, loser


def _sides_and_shares(table: pd.DataFrame, layout: Layout) -> tuple[Sides, Shares, list[Any]]:
    """The options' columns, what was chosen, and the columns that say so."""
    sides, ties = _sides(table, layout), headed(table, TIE)
    exported = {"left", "right", "choice"} <= {*map(words, table)} and "loser" not in layout
    if not exported and "choice" not in layout and (pair := winner_and_loser(table, layout)):
        tied = sum(_counts(table[header].fillna(0)) for header in ties)
        shares: Shares = {"left": 1 - np.sign(tied), "tie": np.sign(tied)}
        return Sides(("winner", "loser"), {"": pair}), shares, ties
    if sides is None:
        raise ValueError(
            f"The columns {[*table][:12]} do not show the two options. Pass winner= and loser=, "
            "or sides=(left, right) with choice=."
        )
    if has_third_side([*table], sides):
        raise ValueError(
            "Each row offers three options or more, and a choice here is between two. Give a row "
            "for the chosen option against each of the others."
        )
    if lone := unpaired([*table], find_sides([*table], [sides.marks]) or sides):
        warnings.warn(f"{lone} are not used, as no two match. Spell them alike.", stacklevel=2)
    tallies = headed(sides.columns, rf"({TALLY})( ({NAMES}))?")
    sides, tallied = sides.only([s for s in sides.columns if s not in tallies]), sides.only(tallies)
    choice = column_for(table, "choice", layout.get("choice"), OUTCOME)
    if choice is None and len(tallies) == 1 and sides.columns:
        left, right = (_counts(table[header]) for header in tallied.headers)
        tied = sum(_counts(table[header].fillna(0)) for header in ties)
        sides = sides.only(headed(sides.columns, NAMES)[:1] or [*sides.columns])
        return sides, {"left": left, "right": right, "tie": tied}, [*tallied.headers, *ties]
    if choice is None or not sides.columns:
        others = [header for header in table if header not in sides.headers]
        others.sort(key=lambda header: table[header].astype(str).nunique() not in (2, 3))
        raise UnclearTable(
            "No column clearly says which option was chosen.",
            {str(h): {"choice": h} for h in others[:12]},
        )
    said = {*map(words, table[choice].dropna().unique())}
    # Where the choice is itself a header, as in model_a, the other twos are not about the options.
    chosen = [s for s, pair in sides.columns.items() if s == "" or said & {*map(words, pair)}]
    arena = len(chosen) == 1 and chosen[0] in ("", "model")
    choices = _choices(table, table[choice], sides, layout.get("codes", {}))
    used = [choice, *headed(table, "winner|loser")]
    return sides.only(chosen) if arena else sides, {c: choices == c for c in CHOICES}, used


def _sides(table: pd.DataFrame, layout: Layout) -> Sides | None:
    if "sides" not in layout:
        return find_sides([*table])
    left, right = layout["sides"]
    marks = words(left), words(right)
    if marked := find_sides([*table], [marks]):
        return marked
    return Sides(marks, {"": tuple(column_for(table, "sides", side, "") for side in (left, right))})


def _choices(
    table: pd.DataFrame, column: pd.Series, sides: Sides, codes: Mapping[Any, Choice]
) -> pd.Series:
    """Each cell is the chosen option's name, or a word for a side, a tie or a skip."""
    said, values = spelt(column), column.dropna().unique().tolist()
    meanings = {spelling(value): _meaning(words(spelling(value)), sides) for value in values}
    if "0" in meanings and "0" not in sides.marks:  # then 1 may be "the first", or "not the first"
        meanings |= dict.fromkeys(meanings.keys() & {"1", "2"})
    meanings |= {spelling(value): check_choice(choice) for value, choice in codes.items()}
    by_side = said.map({"": "skip"} | meanings)
    readings = [by_side]
    for left, right in sides.columns.values() if not codes else ():
        if len(sides.columns) == 1 or not pd.api.types.is_numeric_dtype(table[left]):
            by_name = by_side.where(by_side.isin(["tie", "skip"]))
            by_name = by_name.mask(said == spelt(table[right]), "right")
            readings.append(by_name.mask((said == spelt(table[left])) & (said != ""), "left"))
    whole = [reading for reading in readings if reading.notna().all()]
    if whole:
        return whole[-1]
    unknown = min(readings, key=lambda reading: reading.isna().sum()).isna()
    odd = column[unknown].unique().tolist()
    if len(values) > 3 or not (unknown.all() or "0" in meanings):
        fault = f"column {column.name!r} has {odd[0]!r}, which is unlike its other cells."
        refuse_rows(unknown, f"{fault} Give the row's winner or a side throughout, or pass codes=.")
    question = f"It is unclear which side {values} stand for in column {column.name!r}."
    raise UnclearTable(question, {str(g): {"codes": g} for g in _guesses(values)})


def _meaning(said: str, sides: Sides) -> Choice | None:
    if re.fullmatch(TIE, said):
        return "tie"
    if said == "skip":
        return "skip"
    usual = [("left", "a", "1", "x", "first"), ("right", "b", "2", "y", "second")]
    for named in ([sides.marks[:1], sides.marks[1:]], usual):
        found = [not {*said.split()}.isdisjoint(each) for each in named]
        if sum(found) == 1:
            return CHOICES[found.index(True)]
    return None


def _guesses(values: list[Any]) -> list[dict[Any, Choice]]:
    """The likely meanings of two or three codes: the sides either way round, and perhaps a tie."""
    values = sorted(values, key=str)[:3]
    orders = [(0, 1), (1, 0)] if len(values) < 3 else [(2, 0, 1), (0, 1, 2), (0, 2, 1), (1, 2, 0)]
    return [{v: CHOICES[k] for v, k in zip(values, order, strict=False)} for order in orders]


def _counts(column: pd.Series) -> pd.Series:
    counts = column.astype(float) if column.dtype == bool else numbers(column)
    refuse_rows(~(counts >= 0), f"column {column.name!r} needs a count of 0 or more. Correct it.")
    return pd.to_numeric(counts, downcast="integer").astype(object).infer_objects()


def _options(table: pd.DataFrame, sides: Sides, named: bool) -> tuple[pd.DataFrame, Ints, Ints]:
    """The different options in order of appearance, and each row's two among them."""
    halves = [table[sides.headers[k::2]].set_axis([*sides.columns], axis=1) for k in (0, 1)]
    for half in halves:
        refuse_rows(half.isna().all(axis=1), "an option is blank. Fill it in, or delete the row.")
    both = pd.concat(halves).sort_index(kind="stable").reset_index(drop=True)
    number = both.groupby([*both], sort=False, dropna=False, observed=True).ngroup().to_numpy()
    options = both.iloc[np.unique(number, return_index=True)[1]].reset_index(drop=True)
    if named:
        options = pd.DataFrame(index=pd.Index(options.iloc[:, 0].tolist()))
    units = table.attrs.get("units", {})
    options.attrs["units"] = {
        s: units[left] for s, (left, _) in sides.columns.items() if left in units
    }
    return options, number[::2], number[1::2]
