"""Tables with a row for each option of each question, as choice models in R and Stata take them."""

import re
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.features import infer_features
from prefwidgets.domain.table import spelling
from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.imports import votes
from prefwidgets.preference.imports.codes import NONES
from prefwidgets.preference.imports.columns import (
    Columns,
    counts_in,
    each_value,
    refuse_rows,
    spelt,
    which,
)
from prefwidgets.preference.imports.ranks import UNKNOWN, rank_of, ranks_in
from prefwidgets.preference.imports.votes import ABSENT, NONE, SKIP, Votes, as_votes, numbered
from prefwidgets.preference.imports.wide import AVAILABLE, BEST, CHOICE, NAMES, WORST
from prefwidgets.tables import UnclearTable
from prefwidgets.tables.roles import headed, names_runs, numbers_rows, words
from prefwidgets.tables.spellings import NO, YES

RANK = "rank(ing)?|place|position"
QUESTION = (
    r"(question|task|q(es)?|(choice )?(set|situation|task)|obs|ch|choice|case|scenario|trial|block"
    r"|round|pair)( ?(id|no|nr|number))?"
)
_POSITION = r"(alt(ernative)?|option|concept|profile|position|side)( ?(id|no|nr|number))?"
_TICKS = dict.fromkeys([*YES, "1", "x", "best", "most"], 1) | dict.fromkeys([*NO, "0"], 0)
_TICKS |= dict.fromkeys(["-1", "worst", "least"], -1)
_MEANT = {"chosen": 1, "not chosen": 0, "worst": -1, "skip": np.nan}


def fits(columns: Columns) -> bool:
    """Whether a column ticks the chosen rows, or ranks them."""
    if columns.having("question") or len(columns.having("rank")) == 1:
        return True
    said = columns.having("choice", "best") or headed(columns.free, f"{CHOICE}|{BEST}")
    cells = [spelt(columns.table[header]) for header in said]
    ticked = any(c.isin([*_TICKS, ""]).mean() > 0.5 and (c == "2").mean() < 0.1 for c in cells)
    if said:
        return ticked or _named_in(columns, said[0]) is not None
    ranks = [each_value(columns.table[h], rank_of, 0) for h in headed(columns.free, RANK)]
    return len(ranks) == 1 and (ranks[0] != UNKNOWN).mean() > 0.5


def _named_in(columns: Columns, choice: Any) -> Any:
    """The column of options, if the choice is the chosen one's name on each row of its question."""
    said = {*spelt(columns.table[choice])} - {""}
    names = headed([*columns.having("option"), *columns.free], f"{_POSITION}|{NAMES}")
    own = (h for h in names if not said <= _TICKS.keys() and said <= {*spelt(columns.table[h])})
    return next(own, None)


def read(columns: Columns) -> Votes:
    table, rater = columns.table, columns.rater()
    ticks = _ticks(columns)
    ranks = None if ticks is not None else columns.find("rank", RANK)
    if ticks is None and ranks is None:
        raise which("No column clearly says which option was chosen.", "choice", columns.free)
    places = np.zeros(0) if ranks is None else ranks_in(columns, [ranks])[:, 0]
    firsts = places == np.nanmin(places, initial=np.inf) if ticks is None else ticks == 1
    question = _questions(columns, rater, firsts, ranked=ticks is None)
    sizes = np.bincount(question)
    alone = pd.Series(sizes[question] < 2, table.index)
    refuse_rows(alone, "no other row is of its question. Correct it, or delete the row.")
    side = _sides(columns, question)
    columns.give(offers := headed(columns.free, AVAILABLE), "option")
    options, option = _options(columns, question, offers)
    for header in offers:
        option[(counts_in(table[header]) == 0).to_numpy()] = ABSENT
    order = np.lexsort((option if side is None else side, question))
    place = np.arange(len(order)) - (sizes.cumsum() - sizes)[question[order]]

    def by_question(values: Any, blank: float) -> Any:
        spread = np.full((len(sizes), sizes.max()), blank)
        spread[question[order], place] = values[order]
        return spread

    offered, rows = (
        by_question(option, ABSENT),
        table.index[np.unique(question, return_index=True)[1]],
    )
    if ticks is None:
        given = votes.rankings(offered, by_question(places, np.nan))
    else:
        offered[votes.opt_out(columns, options, offered)] = ABSENT
        picked = _picked(by_question(ticks, np.nan), offered, rows)
        given = votes.choices(offered, *picked, sided=side is not None)
        if none := int((picked[0] == NONE).sum()):
            columns.remarks.append(f"In {none:,} of the questions, none of the options was chosen.")
    return as_votes(
        columns, "a row for each option offered", options, pd.Series(given, rows, object)
    )


def _ticks(columns: Columns) -> Floats | None:
    """For each row, 1 if it was chosen, −1 if it was the worst, and else 0 or NaN."""
    worst = columns.find("worst", WORST)
    best = None if worst is None or columns.having("choice") else columns.find("best", BEST)
    if best is None and (
        columns.having("rank") or (best := columns.find("choice", CHOICE)) is None
    ):
        return None
    given = columns.layout.get("codes", {})
    if unknown := {*given.values()} - _MEANT.keys():
        raise ValueError(f"A code means one of {[*_MEANT]}, not {unknown.pop()!r}.")
    codes = {"": np.nan} | _TICKS | {spelling(code): _MEANT[to] for code, to in given.items()}

    def ticked(header: Any) -> Floats:
        said = spelt(columns.table[header])
        for row, cell in columns.table[header][~said.isin(codes)].head(1).to_dict().items():
            raise UnclearTable(
                f"Row {row}: column {header!r} has {cell!r}, and not 1 or 0 for the chosen option.",
                {f"{cell} means {to}": {"codes": {cell: to}} for to in _MEANT},
            )
        return said.map(codes).to_numpy(float)

    if (names := _named_in(columns, best)) is not None:
        said = spelt(columns.table[best])
        return np.where(said == "", np.nan, said == spelt(columns.table[names]))
    ticks = ticked(best)
    last = np.zeros(len(ticks), bool) if worst is None else np.abs(ticked(worst)) == 1
    both = pd.Series(last & (ticks == 1), columns.table.index)
    refuse_rows(both, "one option is both the best and the worst. Correct it.")
    return np.where(last, -1, ticks)


def _questions(columns: Columns, rater: Any, firsts: Any, *, ranked: bool) -> Ints:
    """Each row's question. A question's number may start again with each rater."""
    table = columns.table

    def groups(headers: list[Any]) -> Ints:
        keys = [spelt(table[h]) for h in dict.fromkeys([rater, *headers]) if h is not None]
        return table.groupby(keys, sort=False).ngroup().to_numpy()

    if given := columns.having("question"):
        return groups(given)
    named, found = headed(columns.free, QUESTION), dict[bytes, tuple[Any, Ints]]()
    counters = [header for header in columns.free if names_runs(header) and rater is None]
    single = [[header] for header in [*named, rater, *columns.free] if header is not None]
    for *outer, header in [
        *single,
        *([a, b] for a in counters for b in [*counters, *named] if a != b),
    ]:
        question = groups([*outer, header])
        chosen = np.bincount(question, firsts)
        exact = header in named or chosen.min() >= 1 or (ranked and header == rater)
        exact &= ranked or chosen.max() == 1
        if (
            exact
            and np.median(sizes := np.bincount(question)) > 1
            and (header in named or sizes.min() > 1)
        ):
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
    for header in headed(columns.free, _POSITION):
        said = spelt(columns.table[header])
        side = each_value(
            said, lambda s: int(s) if s.isdecimal() else ord(s) if len(s) == 1 else -1
        )
        within = side.astype(int).groupby(question)
        counted = (within.nunique() == within.size()) & (
            within.max() - within.min() < within.size()
        )
        others = (h for h in columns.free if h != header)
        if (
            counted.all()
            and within.min().nunique() == 1
            and any(_varies(columns.table[h], question) for h in others)
        ):
            columns.give([header], "side")
            return side.to_numpy(int)
    return None


def _varies(column: pd.Series, question: Ints) -> bool:
    return bool((pd.Series(pd.factorize(column)[0]).groupby(question).nunique() > 1).any())


def _options(columns: Columns, question: Ints, offers: list[Any]) -> tuple[pd.DataFrame, Ints]:
    """What describes an option is what varies within a question, and not from row to row alone."""
    table = columns.table
    varying = [h for h in columns.free if _varies(table[h], question)]
    kinds = {c.name: c.kind for c in infer_features(table[varying])}
    own = [h for h in varying if kinds[h] in ("text", "name", "date") and table[h].is_unique]
    own += [h for h in varying if numbers_rows(table[h])]
    names = [h for h in columns.having("option") if h not in offers]
    found = {*(names or [h for h in varying if h not in own]), *columns.having("feature")}
    used = [h for h in table if h in found] or varying[:1]
    if not used:
        raise ValueError("No column says what the options were. Add their names or their features.")
    first = table[used[0]]
    named = len(used) == 1 and columns.given.get(used[0]) != "feature"
    named &= (
        first.dtype.kind not in "iufb"
        or bool(headed(used, f"{NAMES}|{_POSITION}"))
        or names_runs(used[0])
    )
    columns.give(used, "option" if named else "feature")
    # "None of these" may have a row of its own, which says nothing else.
    said = table[used].apply(each_value, args=[lambda c: bool(re.fullmatch(NONES, words(c))), True])
    options, option = numbered(table[used].mask(said.all(axis=1), axis=0), named=named)
    options.attrs = {"units": {h: u for h, u in table.attrs.get("units", {}).items() if h in used}}
    return options, option


def _picked(ticks: Floats, offered: Ints, rows: pd.Index) -> list[Ints]:
    """The best and the worst of each question. A row that describes nothing is "none of these"."""
    picked = []
    for sign, word in ((1, "chosen option"), (-1, "worst option")):
        marked = ticks == sign
        fault = f"its question has more than one {word}. Correct it, or its question's number."
        refuse_rows(pd.Series(marked.sum(1) > 1, rows), fault)
        picked.append(np.where((marked & (offered != ABSENT)).any(1), marked.argmax(1), SKIP))
    declined = (np.isfinite(ticks) | (offered == ABSENT)).all(1) & (picked[0] == SKIP)
    picked[0][declined | ((ticks == 1) & (offered == ABSENT)).any(1)] = NONE
    return picked
