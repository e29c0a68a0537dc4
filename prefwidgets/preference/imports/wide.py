"""Tables with a question on each row, and columns for each of its options.

The options are named (winner and loser, model_a and model_b), or described by their features
(price1 and time1, price2 and time2, and so on).
"""

from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.numerics import Ints
from prefwidgets.preference.imports import votes
from prefwidgets.preference.imports.cells import counts_in, refuse_rows
from prefwidgets.preference.imports.codes import positions
from prefwidgets.preference.imports.columns import (
    HEADERS,
    NO_CHOICE,
    Columns,
    NoLayout,
    claiming,
    used_or_not,
    which,
)
from prefwidgets.preference.imports.sides import WON, Sides
from prefwidgets.preference.imports.votes import ABSENT, NONE, SKIP, TIE, Votes
from prefwidgets.tables import numbers
from prefwidgets.tables.roles import headed, words
from prefwidgets.tables.units import SHARE

_TALLY = rf"(wins?|winner|votes|chosen?|choice|selected)( ({HEADERS['option']}))?"
_SCORES = "(team ?)?(scores?|goals|points)( ?team)?"
_WORSE = r"loser|rejected|(.* )?(worse|worst|less|least|dislike)\b.*"
_UNPLAYED = ["scheduled", "postponed", "cancelled", "canceled", "abandoned", "not played"]
_DRAWN = ["draw", "drawn", "tie", "tied"]


def has_outcome(columns: Columns, sides: Sides) -> bool:
    said = columns.having("choice", "best") or columns.claiming("choice", "best")
    beside = sides.whole[1:] and headed(sides.whole, f"{_TALLY}|{_SCORES}|rank")
    return bool(said or sides.marks in WON or beside)


def has_options(columns: Columns, sides: Sides) -> bool:
    """One set of numbered columns, such as x1 and x2, may as well be two features."""
    stem, *more = sides.whole
    named = claiming([stem], "option") and (stem or sides.marks != ("x", "y"))
    text = columns.is_text(sides.columns[stem][0])
    return bool(more or named or text or "sides" in columns.arguments)


def read(columns: Columns, sides: Sides, key: str | None) -> Votes:
    """`key` is the header of the study's own keys, under which a table may name its options.

    What was chosen is told by the order of the sides, or else by a column, by each side's rank or
    score, or by each side's wins.
    """
    table, won = columns.table, sides.marks in WON
    tallies, offers = headed(sides.whole, _TALLY), claiming(sides.whole, "available")
    stems = [stem for stem in sides.whole if stem not in (*tallies, *offers)]
    columns.give(sides.headers([*stems, *offers]), "option")
    ranks = _ranks(table, sides)
    choice = None if won else _choice(columns, sides, needed=not (tallies or ranks))
    guessed = choice is not None and choice not in columns.given
    if guessed and ranks and table[choice].isna().mean() > 0.5:
        question = f"{choice!r} is blank in most rows. Does it, and not {ranks[0]!r}, say who won?"
        raise used_or_not(question, [choice], "choice", "It says who won")
    if won or choice is not None:
        tallies, ranks = [], []
    stems, named = _describing(columns, sides, [s for s in stems if s not in ranks], key, choice)
    options, offered = _options(columns, sides, stems, named)
    offered[:, (offered == ABSENT).all(0)] = NONE  # a side that is always blank
    for stem in offers:
        offered[np.column_stack([counts_in(table[h]) == 0 for h in sides.columns[stem]])] = ABSENT
    if named or choice is None:
        lone = table.index[(offered >= 0).sum(1) < 2]
        refuse_rows(lone, "an option is blank", "Fill it in, or delete the row")
    layout = f"a row for each choice among {len(sides.marks)} options"
    if ranks:
        columns.give(headers := sides.headers(ranks), "rank")
        places = np.column_stack([numbers(table[h]) for h in headers])
        if headed(ranks, _SCORES):
            places, layout = -places, f"{layout}, of which the higher score wins"
            for header in columns.free:
                places[columns.spelt(header).isin(_UNPLAYED)] = np.nan
        answers = votes.rankings(table.index, offered, places, sided=True)
        return votes.as_votes(columns, layout, options, answers)
    votes.find_opt_out(columns, options, offered)
    if choice is None:
        answers = _tallied(columns, sides.headers(tallies[:1]), offered)
    else:
        names = [s for s in stems if named or columns.is_text(sides.headers([s])[0])]
        worst = _worst(columns, choice)
        best = positions(columns, choice, sides, names)
        if worst == choice:  # of two options, so the other is the best
            best, worst = np.where(best < 0, best, 1 - best), None
        last = SKIP if worst is None else positions(columns, worst, sides, names)
        answers = votes.choices(table.index, offered, best, last, sided=True)
    return votes.as_votes(columns, layout, options, answers)


def _ranks(table: pd.DataFrame, sides: Sides) -> list[str]:
    """The stem, if any, that ranks the sides. A rank beyond their number is a player's seeding."""
    scores = headed(sides.whole, _SCORES) if claiming(sides.whole, "option") else []
    ranks = headed(sides.whole, "rank")
    cells = (pd.to_numeric(table[h], errors="coerce") for h in sides.headers(ranks))
    seeded = any((each > len(sides.marks)).any() for each in cells)
    return (scores if seeded else scores + ranks)[:1]


def _choice(columns: Columns, sides: Sides, *, needed: bool) -> Any:
    scaled = columns.having("best", "worst") or columns.claiming("worst")
    if scaled and not columns.having("choice") and (best := columns.find("best")) is not None:
        return best
    if (choice := columns.find("choice")) is None and len(sides.marks) == 2:
        choice = columns.find("worst", _WORSE)
    if choice is not None or not needed:
        return choice
    if not columns.free:
        raise NoLayout("No column says which option was chosen. Add one, called choice.")
    varied_first = sorted(columns.free, key=lambda header: columns.spelt(header).nunique() < 2)
    raise which(NO_CHOICE, "choice", varied_first)


def _worst(columns: Columns, best: Any) -> Any:
    if (worst := columns.find("worst")) is None and claiming([best], "best"):
        said = columns.spelt(best)
        for header in columns.free:
            if (other := columns.spelt(header)).isin(said).any() and (other != said).all():
                question = f"Does {header!r} say which option was the worst?"
                raise used_or_not(question, [header], "worst", "It gives the worst")
    return worst


def _describing(
    columns: Columns, sides: Sides, stems: list[str], key: str | None, choice: Any
) -> tuple[list[str], bool]:
    """The stems that say what the options are, and whether that is just a name."""
    if not stems:
        raise NoLayout("No columns say what the options were. Add one for each side.")
    names = [s for s in stems if key and words(s) == words(key)]
    plain = claiming(stems, "option")
    said = {*map(words, columns.arguments.get("sides", ()))}
    names = names or [s for s in plain if said == {*map(words, sides.columns[s])}]
    # Beside a name, the rest may be the match's own: its score, or each chatbot's reply.
    if plain and (plain[0] in ("", "model", "name") or choice is None):
        names = names or plain[:1]
    kept = names or [s for s in stems if not (plain and headed([s], _SCORES))]
    told = [stem for stem in sides.columns if columns.given.keys() & sides.headers([stem])]
    kept += [stem for stem in told if stem not in kept]
    columns.give(sides.headers([s for s in stems if s not in kept]), "unused")
    text = columns.table[sides.headers(kept)[0]].dtype.kind not in "iufb"
    named = len(kept) == 1 and bool(names or plain or text)
    lone = [h for h in sides.headers([*sides.columns]) if h in columns.free]
    if lone := [h for h in lone if not named and not headed([h], f"{_TALLY} .")]:
        question = f"Not every side has a column like {lone}. If one is misspelt, rename it."
        raise used_or_not(question, lone, "option", "It is blank for the other sides")
    columns.give(sides.headers(kept), "option" if named else "feature")
    return kept, named


def _options(
    columns: Columns, sides: Sides, stems: list[str], named: bool
) -> tuple[pd.DataFrame, Ints]:
    """The different options, and those of each row."""
    table, count, blocks = columns.table.copy(), len(sides.marks), []
    units = {stem: _to_one_unit(table, sides.headers([stem])) for stem in stems if not named}
    # Sides such as bus, car and train are a feature too.
    modes = sides.have_names and not named and (count > 2 or "sides" not in columns.arguments)
    for k, mark in enumerate(sides.marks):
        block = pd.DataFrame({s: table[h] for s in stems if (h := sides.columns[s][k]) is not None})
        if modes:
            block = block.assign(option=mark).where(block.notna().any(axis=1), axis=0)
        blocks.append(block)
    options, offered = votes.numbered(pd.concat(blocks).sort_index(kind="stable"), named=named)
    options.attrs = {"units": {stem: unit for stem, unit in units.items() if unit}}
    return options, offered.reshape(-1, count)


def _to_one_unit(table: pd.DataFrame, headers: list[Any]) -> str | None:
    """Convert one feature's columns, in place, to the first unit that their cells show."""
    units = [table.attrs.get("units", {}).get(header) for header in headers]
    unit = next(filter(None, units), None)
    for header, own in zip(headers, units, strict=True):
        column = table[header]
        if unit == SHARE and not own and column.dtype.kind in "iuf" and (column.abs() > 1).any():
            raise ValueError(f"Column {header!r} lacks the % of its other side. Write them alike.")
        if (own and own != unit) or column.dtype.kind == "f":
            table[header] = numbers(column, unit).to_numpy()
    return unit


def _tallied(columns: Columns, headers: list[Any], offered: Ints) -> pd.Series:
    """An answer for each outcome of each row. The headers count each side's wins; without any,
    the winner comes first."""
    table, ties = columns.table, columns.having("tie") or columns.claiming("tie")
    texts = [] if headers else filter(columns.is_text, [*ties, *columns.free])
    drawn = {h: said for h in texts if (said := columns.spelt(h).isin(_DRAWN)).any()}
    if odd := [h for h in drawn if h not in ties and not claiming([h], "choice")]:
        raise used_or_not(f"Does {odd[0]!r} say which rows are ties?", odd[:1], "tie", "It does")
    marks = {h: counts_in(table[h].fillna(0)) for h in ties if h not in drawn} | drawn
    columns.give([*marks], "tie")
    tied = sum(marks.values(), pd.Series(0, table.index))
    counts = np.column_stack([tied == 0, tied > 0]).astype(int)
    if headers:
        columns.give(headers, "choice")
        columns.barred.add("count")
        counts = np.column_stack([*(counts_in(table[header]) for header in headers), tied])
        if not headed(headers, r".*\b(win|votes).*"):
            fault = f"the columns {headers} do not tick one option"
            refuse_rows(table.index[counts.sum(1) > 1], fault, "Keep one question on a row")
    rows, outcome = np.nonzero(counts)
    best = np.where(outcome < counts.shape[1] - 1, outcome, TIE)
    answers = votes.choices(table.index[rows], offered[rows], best, SKIP, sided=bool(headers))
    counted = zip(answers, counts[rows, outcome].tolist(), strict=True)
    return pd.Series([a and a._replace(times=n) for a, n in counted], answers.index, object)
