"""Tables with a row for each option of each question, as choice models in R and Stata take them."""

import re
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.features import infer_features
from prefwidgets.domain.table import spelling
from prefwidgets.numerics import Bools, Floats, Ints
from prefwidgets.preference.imports import votes
from prefwidgets.preference.imports.cells import counts_in, each_value, refuse_rows
from prefwidgets.preference.imports.codes import NONES
from prefwidgets.preference.imports.columns import NO_CHOICE, Columns, claiming, which
from prefwidgets.preference.imports.provenance import find_rater
from prefwidgets.preference.imports.ranks import UNKNOWN, rank_of, ranks_in
from prefwidgets.preference.imports.votes import ABSENT, NONE, SKIP, Votes
from prefwidgets.tables import UnclearTable
from prefwidgets.tables.roles import LONG_COUNT, headed, names_runs, numbers_rows, words
from prefwidgets.tables.spellings import NO, YES

_TICKS = dict.fromkeys([*YES, "1", "x", "best", "most"], 1) | dict.fromkeys([*NO, "0"], 0)
_TICKS |= dict.fromkeys(["-1", "worst", "least"], -1)
_MEANT = {"chosen": 1, "not chosen": 0, "worst": -1, "skip": np.nan}
_NUMBERING = "(alt(ernative)?|option|item|player|team)( ?(id|no|nr|num|number))?"


def fits(columns: Columns) -> bool:
    """Whether a column ticks the chosen rows, or ranks them."""
    if columns.having("question") or len(columns.having("rank")) == 1:
        return True
    if said := columns.having("choice", "best") or columns.claiming("choice", "best"):
        cells = map(columns.spelt, said)
        ticked = any(c.isin([*_TICKS, ""]).mean() > 0.5 and (c == "2").mean() < 0.1 for c in cells)
        return ticked or _named_in(columns, said[0]) is not None
    ranks = [each_value(columns.table[h], rank_of, 0) for h in columns.claiming("rank")]
    return len(ranks) == 1 and (ranks[0] != UNKNOWN).mean() > 0.5


def _named_in(columns: Columns, choice: Any) -> Any:
    """The column of options, if the choice is the chosen one's name on each row of its question."""
    said = {*columns.spelt(choice)} - {""}
    names = claiming([*columns.having("option"), *columns.free], "side", "option")
    own = (h for h in names if not said <= _TICKS.keys() and said <= {*columns.spelt(h)})
    return next(own, None)


def read(columns: Columns) -> Votes:
    index, rater = columns.table.index, find_rater(columns)
    marks, ranked = _marks(columns)
    firsts = marks == (np.nanmin(marks, initial=np.inf) if ranked else 1)
    question = _questions(columns, rater, firsts, ranked=ranked)
    _, starts, sizes = np.unique(question, return_index=True, return_counts=True)
    fault = "no other row is of its question"
    refuse_rows(index[sizes[question] < 2], fault, "Correct it, or delete the row")
    side = _sides(columns, question)
    options, option = _options(columns, question)
    # From a row for each option to a row for each question.
    order = np.lexsort((option.clip(ABSENT) if side is None else side, question))
    filled = np.arange(sizes.max()) < sizes[:, None]
    offered, marked = np.full(filled.shape, ABSENT), np.full(filled.shape, np.nan)
    offered[filled], marked[filled] = option[order], marks[order]
    if ranked:
        answers = votes.rankings(index[starts], offered, marked, sided=side is not None)
    else:
        votes.find_opt_out(columns, options, offered)
        best, worst = _picked(marked, offered, index[starts])
        answers = votes.choices(index[starts], offered, best, worst, sided=side is not None)
        if none := sum(answer.choice == "none" for answer in answers.dropna()):
            columns.remarks.append(f"In {none:,} of the questions, none of the options was chosen.")
    return votes.as_votes(columns, "a row for each option offered", options, answers)


def _marks(columns: Columns) -> tuple[Floats, bool]:
    """Each row's rank, and True. Or else 1 for the chosen and −1 for the worst, and False."""
    worst = columns.find("worst")
    best = None if worst is None or columns.having("choice") else columns.find("best")
    if best is None and not columns.having("rank"):
        best = columns.find("choice")
    if best is None:
        if (rank := columns.find("rank")) is None:
            raise which(NO_CHOICE, "choice", columns.free)
        return ranks_in(columns, [rank])[:, 0], True
    if (names := _named_in(columns, best)) is not None:
        said = columns.spelt(best)
        return np.where(said == "", np.nan, said == columns.spelt(names)), False
    ticks = _ticks(columns, best)
    if worst is not None:
        last = abs(_ticks(columns, worst)) == 1
        both = columns.table.index[last & (ticks == 1)]
        refuse_rows(both, "one option is both the best and the worst")
        ticks = np.where(last, -1, ticks)
    return ticks, False


def _ticks(columns: Columns, header: Any) -> Floats:
    given, said = columns.arguments.get("codes", {}), columns.spelt(header)
    if unknown := {*given.values()} - _MEANT.keys():
        raise ValueError(f"A code means one of {[*_MEANT]}, not {unknown.pop()!r}.")
    codes = {"": np.nan} | _TICKS | {spelling(code): _MEANT[to] for code, to in given.items()}
    for row, cell in columns.table[header][~said.isin(codes)].head(1).to_dict().items():
        place = f"Row {row}: column {header!r}"
        question = f"{place} has {cell!r}, and not 1 or 0 for the chosen option."
        raise UnclearTable(question, {f"{cell} means {to}": {"codes": {cell: to}} for to in _MEANT})
    return said.map(codes).to_numpy(float)


def _questions(columns: Columns, rater: Any, firsts: Bools, *, ranked: bool) -> Ints:
    """Each row's question. A question's number may start again with each rater."""

    def groups(*headers: Any) -> Ints:
        keys = [columns.spelt(h) for h in dict.fromkeys([rater, *headers]) if h is not None]
        return columns.table.groupby(keys, sort=False).ngroup().to_numpy()

    if given := columns.having("question"):
        return groups(*given)
    named, found = columns.claiming("question"), dict[bytes, tuple[Any, Ints]]()
    counters = [header for header in columns.free if names_runs(header) and rater is None]
    singles = [(None, h) for h in dict.fromkeys([*named, rater, *columns.free]) if h is not None]
    for outer, header in [*singles, *product(counters, [*counters, *named])]:
        question = groups(outer, header)
        sizes, chosen = np.bincount(question), np.bincount(question, firsts)
        answered = chosen.min() >= 1 or (ranked and header == rater)
        whole = header in named or (answered and sizes.min() > 1)
        if whole and np.median(sizes) > 1 and (ranked or chosen.max() == 1):
            found.setdefault(question.tobytes(), (header, question))
    most = max((question.max() for _, question in found.values()), default=0)
    finest = [each for each in found.values() if each[1].max() == most or not ranked]
    fitting = [each for each in finest if each[0] in named] or finest
    if len(fitting) != 1:
        doubt = "No one column tells the questions apart, so that each has one chosen option."
        raise which(doubt, "question", [header for header, _ in fitting] or named or columns.free)
    [(header, question)] = fitting
    columns.give([header] if header != rater else [], "question")
    return question


def _sides(columns: Columns, question: Ints) -> Ints | None:
    """Where each option was shown, if a column counts them within each question."""

    def number(mark: str) -> int:
        return int(mark) if mark.isdecimal() else ord(mark) if len(mark) == 1 else -1

    for header in columns.claiming("side"):
        side = each_value(columns.spelt(header), number).astype(int)
        within = side.groupby(question)
        counts = (within.rank(method="first") - side).nunique() == 1
        if counts and _varying(columns, question) != [header]:
            columns.give([header], "side")
            return side.to_numpy()
    return None


def _varying(columns: Columns, question: Ints) -> list[Any]:
    """The free columns that differ between the options of some question."""
    differ = columns.table[columns.free].groupby(question).nunique(dropna=False).max() > 1
    return differ.index[differ].tolist()


def _options(columns: Columns, question: Ints) -> tuple[pd.DataFrame, Ints]:
    """What describes an option is what varies within a question, and not from row to row alone."""
    table, names, offers = columns.table, columns.having("option"), columns.claiming("available")
    columns.give(offers, "option")
    varying = _varying(columns, question)
    texts = [c.name for c in infer_features(table[varying]) if c.kind in ("text", "name", "date")]
    own = [h for h in varying if (h in texts and table[h].is_unique) or numbers_rows(table[h])]
    found = {*(names or [h for h in varying if h not in own]), *columns.having("feature")}
    if not (used := [h for h in table if h in found] or varying[:1]):
        raise ValueError("No column says what the options were. Add their names or their features.")
    first, numeric = used[0], table[used[0]].dtype.kind in "iufb"
    is_name = not numeric or bool(claiming(used, "option", "side")) or names_runs(first)
    named = is_name and len(used) == 1 and columns.given.get(first) != "feature"
    columns.give(used, "option" if named else "feature")
    # "None of these" may have a row of its own, which says nothing else.
    said = table[used].apply(each_value, args=[lambda c: bool(re.fullmatch(NONES, words(c))), True])
    options, option = votes.numbered(table[used].mask(said.all(axis=1), axis=0), named=named)
    for header in [h for h in options if not options[h].is_unique]:
        if _numbers_names(columns, header, question):
            options[header] = options[header].astype("category")
            columns.give([header], "option")
    options.attrs = {"units": {h: u for h, u in table.attrs.get("units", {}).items() if h in used}}
    option[option == ABSENT] = NONE
    for header in offers:
        option[counts_in(table[header]) == 0] = ABSENT
    return options, option


def _numbers_names(columns: Columns, header: Any, question: Ints) -> bool:
    """Whether a column's numbers stand for names, as 1 to 4 may for ways to travel."""
    column = columns.table[header].dropna()
    if column.dtype.kind not in "iuf" or (column % 1).any():
        return False
    if header in columns.given:
        return columns.given[header] == "option"
    if headed([header], _NUMBERING):
        return True
    steps = columns.table[header].groupby(question).diff().dropna()
    counts = column.min() in (0, 1) and 2 < column.nunique() == column.max() - column.min() + 1
    if counts and question.max() >= LONG_COUNT and len(steps) and (steps > 0).all():
        roles = dict.fromkeys(columns.having("feature"), "feature")
        answers = {"They stand for names": "option", "They are amounts": "feature"}
        options = {said: {"roles": roles | {header: role}} for said, role in answers.items()}
        raise UnclearTable(
            f"The numbers under {header!r} may only tell the options apart.", options
        )
    return False


def _picked(ticks: Floats, offered: Ints, rows: pd.Index) -> list[Ints]:
    """The best and the worst of each question. Where each option was turned down, it is none."""
    declined, picked = (np.isfinite(ticks) | (offered < 0)).all(1), []
    for marked, word in ((ticks == 1, "chosen"), (ticks == -1, "worst")):
        fault = f"its question has more than one {word} option"
        refuse_rows(rows[marked.sum(1) > 1], fault, "Correct it, or its question's number")
        picked.append(np.where(marked.any(1), marked.argmax(1), SKIP))
    picked[0][declined & (picked[0] == SKIP)] = NONE
    return picked
