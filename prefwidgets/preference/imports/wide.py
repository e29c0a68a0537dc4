"""Tables with a question on each row, and columns for each of its options.

The options are named (winner and loser, model_a and model_b), or described by their features
(price1 and time1, price2 and time2, and so on).
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.numerics import Ints
from prefwidgets.preference.answers.answer import Answer
from prefwidgets.preference.imports import votes
from prefwidgets.preference.imports.codes import TIES, positions
from prefwidgets.preference.imports.columns import (
    Columns,
    NoLayout,
    counts_in,
    refuse_rows,
    spelt,
    used_or_not,
    which,
)
from prefwidgets.preference.imports.sides import MARKS, Sides, find_sides
from prefwidgets.preference.imports.votes import ABSENT, NONE, TIE, Votes, as_votes, numbered
from prefwidgets.tables import numbers
from prefwidgets.tables.roles import headed, words
from prefwidgets.tables.units import SHARE

NAMES = r"|(model|option|item|play(er)?|team|system|alternative)?( ?(name|id))?"
CHOICE = r"choice|winner|chosen|result|outcome|preferred|preference|answer|selected|best|most|score"
_LIKED = "(preferred|liked|important|item|option)"
BEST, WORST = (rf"(.* )?({w})( {_LIKED})?" for w in ("best|most", "worst|least"))
_TALLY = rf"(wins?|winner|votes|chosen?|choice|selected)( ({NAMES}))?"
_SCORES = "(team ?)?(scores?|goals|points)( ?team)?"
AVAILABLE = "av|avail(able)?"
_UNPLAYED = ["scheduled", "postponed", "cancelled", "canceled", "abandoned", "not played"]
_DRAWN = ["draw", "drawn", "tie", "tied"]
_WON = [("winner", "loser"), ("chosen", "rejected")]


def sides_of(columns: Columns) -> Sides | None:
    """Those that were given, or a winner's and a loser's, or else those that the headers show."""
    headers = [h for h in columns.table if columns.roles.get(h, "option") in ("option", "feature")]
    if named := columns.layout.get("sides"):
        split = [words(side).split() for side in named]
        marks = [
            " ".join(w for w in each if not all(w in other for other in split)) for each in split
        ]
        sides = find_sides(headers, [marks])
        if sides and len(sides.marks) == len(named):
            return sides
        return Sides(tuple(map(words, named)), {"": [*map(columns.header, named)]})
    if columns.having("winner", "loser"):
        pair = [columns.find("winner", "winner|chosen"), columns.find("loser", "loser|rejected")]
        if None in pair:
            raise ValueError(
                "Say which columns name the two options, with both winner= and loser=."
            )
        return Sides(_WON[0], {"": pair})
    exported = {"left", "right", "choice"} <= {*map(words, headers)}
    won = None if exported or columns.having("choice") else find_sides(headers, _WON)
    # The sides may have names of their own, which the column of choices then holds.
    texts = columns.having("choice") or [h for h in headers if columns.table[h].dtype.kind == "O"]
    labels = {h: columns.table[h].dropna().astype(str).unique() for h in texts}
    own = {
        tuple(sorted({*map(words, each)})): h for h, each in labels.items() if 1 < len(each) < 30
    }
    sides = won or find_sides(headers, [*MARKS, *own])
    if sides and sides.marks in own and _has_own_marks(sides):
        columns.give([own[sides.marks]], "choice")
    return sides


def _has_own_marks(sides: Sides) -> bool:
    return not any(sides.marks == marks[: len(sides.marks)] for marks in [*MARKS, *_WON])


def has_outcome(columns: Columns, sides: Sides) -> bool:
    said = columns.having("choice", "best") or headed(columns.free, f"{CHOICE}|{BEST}")
    beside = sides.whole[1:] and headed(sides.whole, f"{_TALLY}|{_SCORES}|rank")
    return bool(said or sides.marks in _WON or beside)


def is_named(columns: Columns, sides: Sides) -> bool:
    stem = sides.whole[0]
    coordinates = sides.marks == ("x", "y") and not stem
    text = columns.table[sides.columns[stem][0]].dtype.kind == "O"
    return text or bool(headed([stem], NAMES) and not coordinates)


def read(columns: Columns, sides: Sides, key: str | None) -> Votes:
    """`key` is the header of the study's own keys, under which a table may name its options."""
    table, won = columns.table, sides.marks in _WON
    tallies = headed(sides.whole, _TALLY)
    ranks = headed(sides.whole, _SCORES) if headed(sides.whole, NAMES) else []
    seeded = any(_exceeds(table[h], sides) for h in sides.headers(headed(sides.whole, "rank")))
    ranks += [] if seeded else headed(sides.whole, "rank")
    offers = headed(sides.whole, AVAILABLE)
    stems = [stem for stem in sides.whole if stem not in (*tallies, *offers)]
    columns.give(sides.headers([*stems, *offers]), "option")
    choice = None if won else _choice(columns, sides, bool(tallies or ranks))
    tallies, ranks = (each[:1] if choice is None and not won else [] for each in (tallies, ranks))
    stems, named = _describing(columns, sides, [s for s in stems if s not in ranks], key, choice)
    options, offered = _options(columns, sides, stems, named)
    for stem in offers:
        offered[np.column_stack([counts_in(table[h]) == 0 for h in sides.columns[stem]])] = ABSENT
    refuse_rows(
        pd.Series((offered != ABSENT).sum(1) < 2, table.index)
        & bool(won or choice is None or named),
        "an option is blank. Fill it in, or delete the row.",
    )
    layout = f"a row for each choice among {len(sides.marks)} options"
    if ranks:
        columns.give(headers := sides.headers(ranks), "rank")
        places = np.column_stack([numbers(table[h]) for h in headers])
        if headed(ranks, _SCORES):
            places, layout = -places, f"{layout}, of which the higher score wins"
            for header in columns.free:
                places[spelt(table[header]).isin(_UNPLAYED).to_numpy()] = np.nan
        given = votes.rankings(offered, places)
    elif choice is None:
        return as_votes(columns, layout, options, _tallied(columns, sides, tallies, offered))
    else:
        texts = [s for s in stems if named or table[sides.headers([s])[0]].dtype.kind == "O"]
        picks = dict.fromkeys([choice, *filter(None, [_worst(columns, choice)])])
        picked = [
            positions(columns, h, sides, [s for s in texts if s in sides.whole]) for h in picks
        ]
        offered[void := votes.opt_out(columns, options, offered)] = ABSENT
        void |= (offered == ABSENT).all(0)
        picked = [np.where((p >= 0) & void[np.arange(len(p)), p.clip(0)], NONE, p) for p in picked]
        if columns.roles[choice] == "worst":
            picked = [np.where(picked[0] < 0, picked[0], 1 - picked[0])]
        _refuse_impossible(table.index, offered, picked)
        given = votes.choices(offered, *picked, sided=True)
    return as_votes(columns, layout, options, pd.Series(given, table.index, object))


def _exceeds(ranks: pd.Series, sides: Sides) -> bool:
    return bool((pd.to_numeric(ranks, errors="coerce") > len(sides.marks)).any())


def _choice(columns: Columns, sides: Sides, otherwise: bool) -> Any:
    scaled = columns.having("best", "worst") or headed(columns.free, WORST)
    if scaled and not columns.having("choice") and (best := columns.find("best", BEST)) is not None:
        return best
    if (choice := columns.find("choice", CHOICE)) is None and len(sides.marks) == 2:
        choice = columns.find("worst", r"loser|rejected|(.* )?(worse|worst|less|least|dislike)\b.*")
    if choice is None and not otherwise:
        others = sorted(
            columns.free, key=lambda header: columns.table[header].astype(str).nunique() < 2
        )
        if not others:
            raise NoLayout("No column says which option was chosen. Add one, called choice.")
        raise which("No column clearly says which option was chosen.", "choice", others)
    return choice


def _worst(columns: Columns, best: Any) -> Any:
    if (worst := columns.find("worst", WORST)) is None and headed([best], BEST):
        said = spelt(columns.table[best])
        for header, other in ((h, spelt(columns.table[h])) for h in columns.free):
            if other.isin(said).any() and (other != said).all():
                question = f"Does {header!r} say which option was the worst?"
                raise used_or_not(question, [header], "worst", "It gives the worst")
    return worst


def _describing(
    columns: Columns, sides: Sides, stems: list[str], key: str | None, choice: Any
) -> tuple[list[str], bool]:
    """The stems that say what the options are, and whether that is just a name."""
    if not stems:
        raise NoLayout("No columns say what the options were. Add one for each side.")
    told = [s for s in sides.columns if any(h in columns.given for h in sides.headers([s]))]
    names = [s for s in stems if key and words(s) == words(key)]
    plain = headed(stems, NAMES)[:1]
    # Beside a name, the rest may be the match's own: its score, or each chatbot's reply.
    if plain and (plain[0] in ("", "model", "name") or choice is None):
        names = names or plain
    kept = names or [s for s in stems if not (plain and headed([s], _SCORES))]
    kept += [s for s in told if s not in kept]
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
    columns: Columns, sides: Sides, stems: Sequence[str], named: bool
) -> tuple[pd.DataFrame, Ints]:
    """The different options, and those of each row."""
    table, count = columns.table.reset_index(drop=True), len(sides.marks)
    units = {s: _one_unit(columns.table, sides.headers([s]), table) for s in stems if not named}
    blocks = [
        pd.DataFrame({s: table[h] for s in stems if (h := sides.columns[s][k]) is not None})
        for k in range(count)
    ]
    if (
        _has_own_marks(sides) and not named and (count > 2 or "sides" not in columns.layout)
    ):  # as bus, car and train
        blocks = [
            b.assign(option=m).where(b.notna().any(axis=1), axis=0)
            for b, m in zip(blocks, sides.marks, strict=True)
        ]
    options, offered = numbered(pd.concat(blocks).sort_index(kind="stable"), named=named)
    options.attrs = {"units": {stem: unit for stem, unit in units.items() if unit}}
    return options, offered.reshape(-1, count)


def _one_unit(table: pd.DataFrame, headers: list[Any], into: pd.DataFrame) -> str | None:
    """Put one feature's columns `into` a table in one unit, the first that their cells show."""
    units = [table.attrs.get("units", {}).get(header) for header in headers]
    unit = next(filter(None, units), None)
    for header, own in zip(headers, units, strict=True):
        column = table[header]
        if unit == SHARE and not own and column.dtype.kind in "iuf" and (column.abs() > 1).any():
            raise ValueError(f"Column {header!r} lacks the % of its other side. Write them alike.")
        if (own and own != unit) or column.dtype.kind == "f":
            into[header] = numbers(column, unit).to_numpy()
    return unit


def _tallied(columns: Columns, sides: Sides, tallies: list[str], offered: Ints) -> pd.Series:
    """Where the winner comes first, or each side's wins are counted: an answer for each outcome."""
    table, ties = columns.table, columns.having("tie") or headed(columns.free, TIES)
    texts = [] if tallies else [h for h in [*ties, *columns.free] if table[h].dtype.kind == "O"]
    drawn = {h: said for h in texts if (said := spelt(table[h]).isin(_DRAWN)).any()}
    if odd := [h for h in drawn if h not in ties and not headed([h], CHOICE)]:
        raise used_or_not(f"Does {odd[0]!r} say which rows are ties?", odd[:1], "tie", "It does")
    marks = {h: counts_in(table[h].fillna(0)) for h in ties if h not in drawn} | drawn
    columns.give([*marks], "tie")
    tied = sum(marks.values(), pd.Series(0, table.index))
    counts = {0: 1 - np.sign(tied), TIE: np.sign(tied)}
    if tallies:
        columns.give(headers := sides.headers(tallies), "choice")
        columns.bar("count")
        counts = dict(enumerate(counts_in(table[header]) for header in headers)) | {TIE: tied}
    if tallies and not headed(tallies, "(wins?|votes).*"):
        fault = f"the columns {headers} do not tick one option. Keep one question on a row."
        refuse_rows(sum(counts.values()) > 1, fault)
    parts = []
    for side, times in counts.items():
        rows = (times > 0).to_numpy()
        picked = np.full(rows.sum(), side)
        _refuse_impossible(table.index[rows], offered[rows], [picked])
        given = zip(
            votes.choices(offered[rows], picked, sided=bool(tallies)), times[rows], strict=True
        )
        answers: list[Answer | None] = [a and a._replace(times=n) for a, n in given]
        parts.append(pd.Series(answers, table.index[rows], object))
    both = pd.concat(parts)
    return both.iloc[np.argsort(table.index.get_indexer(both.index), kind="stable")]


def _refuse_impossible(rows: pd.Index, offered: Ints, picked: list[Ints]) -> None:
    for side in picked:
        absent = (side >= 0) & (offered[np.arange(len(side)), side.clip(0)] == ABSENT)
        refuse_rows(pd.Series(absent, rows), "the option that was picked is blank. Correct it.")
    same = (picked[0] == picked[-1]) & (picked[0] >= 0) & (len(picked) > 1)
    refuse_rows(pd.Series(same, rows), "one option is both the best and the worst. Correct it.")
