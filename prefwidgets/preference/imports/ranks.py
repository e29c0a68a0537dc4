"""Finding the columns that hold each option's rank, and what their cells mean."""

import re
from collections.abc import Collection, Sequence
from itertools import product
from typing import Any

import numpy as np
import scipy

from prefwidgets.domain.table import spelling
from prefwidgets.numerics import Floats
from prefwidgets.preference.imports.cells import each_value
from prefwidgets.preference.imports.columns import Columns, claiming
from prefwidgets.preference.imports.sides import ORDINALS
from prefwidgets.tables import UnclearTable
from prefwidgets.tables.roles import numbers_rows, words
from prefwidgets.tables.spellings import BLANKS
from prefwidgets.words import listed

_RANK = re.compile(
    rf"(?:rank |#|no\. ?)?(?:(-?\d+(?:\.5)?)(?:\.|st|nd|rd|th)?|({'|'.join(ORDINALS)}))"
    r"(?: (?:choice|place|preference))?(?: \((?:best|worst|most|least)[^)]*\))?"
)
_UNRANKED = (
    r"(not |un)(ranked|rated|tried|seen|applicable)|none|no (rank|choice|opinion|preference)"
    r"|skip(ped)?|(over|under) ?vote"
)
_SCORED = r"\b(scores?|points|ratings?|stars|1 (is )?(the )?(worst|least|lowest))\b"
_SCORED += r"|\b([2-9]|10) (is )?(the )?(best|most|highest)\b"
UNKNOWN = np.inf


def rank_of(cell: Any) -> float:
    """NaN for a cell that says "not ranked", and `UNKNOWN` for one that is no rank."""
    text = spelling(cell)
    if match := _RANK.fullmatch(text):
        return float(match[1] or ORDINALS.index(match[2]) + 1)
    return np.nan if text in BLANKS or re.fullmatch(_UNRANKED, text) else UNKNOWN


def _given(columns: Columns) -> dict[str, float]:
    """The ranks that the user's `codes` stand for."""
    codes = columns.arguments.get("codes", {}).items()
    return {spelling(code): np.nan if to in (None, "skip") else float(to) for code, to in codes}


def _as_written(columns: Columns, headers: Sequence[Any]) -> Floats:
    given, ranks = _given(columns), np.zeros((len(columns.table), len(headers)))
    for k, header in enumerate(headers):
        cells = columns.table[header]
        ranks[:, k] = each_value(cells, lambda c: given.get(spelling(c), rank_of(c)), np.nan)
    return ranks


def candidates(columns: Columns) -> list[Any]:
    """The columns whose cells are mostly ranks among so many columns, or one code."""
    if given := columns.having("rank"):
        return given
    free = [h for h in columns.free if not numbers_rows(columns.table[h])]
    written = zip(free, _as_written(columns, free).T, strict=True)
    found = {header: ranks[~np.isnan(ranks)] for header, ranks in written}

    def plausible(ranks: Floats) -> bool:
        within = (ranks >= 1) & (ranks <= len(found))
        coded = len({*ranks[~within]}) == 1 and np.isfinite(ranks).all()
        return bool(2 * within.sum() >= len(ranks) or (coded and (within.any() or not ranks.any())))

    while len(kept := {h: ranks for h, ranks in found.items() if plausible(ranks)}) < len(found):
        found = kept
    every = [header for header, ranks in found.items() if len(ranks)]
    # N may count the people who gave a ranking. It is an option if their ranks skip without it.
    others = [h for h in every if not claiming([h], "count", "perhaps count")]
    options = min(others, every, key=lambda each: _faults(_as_written(columns, each)[:1000])[0])
    return options if options[1:] else []


def among(columns: Columns, headers: list[Any], known: Collection[Any]) -> list[Any]:
    """Of the candidates, those that are options. The `known` surely are."""
    ranks = _as_written(columns, headers)[:1000]
    ranks[(ranks < 1) | (ranks > columns.table.shape[1])] = np.nan
    sure = [k for k, header in enumerate(headers) if header in known or header in columns.given]
    if sure[1:] and not _faults(ranks[:, sure])[0] and any(_faults(ranks)):
        return [headers[k] for k in sure]
    if not (subsets := _without_strays(ranks, sure) or _longest_run(ranks)):
        return headers
    fitting = [[headers[k] for k in each] for each in subsets]
    ways = {listed((h for h in headers if h not in each), 5, ", "): each for each in fitting}
    question = f"The rows are rankings without {' or without '.join(ways)}. Which are the options?"
    answers = {f"Leave out {others}": each for others, each in ways.items()} | {"All": headers}
    unused = dict.fromkeys(headers, "unused")
    roles = {way: {"roles": unused | dict.fromkeys(each, "rank")} for way, each in answers.items()}
    raise UnclearTable(question, roles)


def _without_strays(ranks: Floats, sure: list[int]) -> list[list[int]]:
    """The sets of columns that are rankings, once the worst are dropped one by one."""
    kept, fitting = [*range(ranks.shape[1])], []
    while len(kept) > 2 and any(faults := _faults(ranks[:, kept])):
        rests = [[j for j in kept if j != k] for k in kept if k not in sure]
        left = [_faults(ranks[:, rest]) for rest in rests]
        if (fewest := min(left, default=faults)) >= faults:
            break
        kept = rests[left.index(fewest)]
        if not any(fewest) or (faults[0] and not fewest[0]):
            fitting = [rest for rest, each in zip(rests, left, strict=True) if each == fewest]
    return fitting


def _longest_run(ranks: Floats) -> list[list[int]]:
    """Many repeats may mean several questions, each of whose columns stand together."""
    count = ranks.shape[1]
    cuts = product(range(min(count, 12)), repeat=2) if _faults(ranks)[1] > len(ranks) else ()
    runs = sorted(([*range(a, count - b)] for a, b in cuts), key=len, reverse=True)
    return next(([run] for run in runs if run[2:] and not any(_faults(ranks[:200, run]))), [])


def ranks_in(columns: Columns, headers: Sequence[Any], most: float = np.inf) -> Floats:
    """With NaN for "not ranked". One number outside 1 to `most` is a code for that, if it recurs
    and the other ranks of its rows run on without it."""
    ranks, told = _as_written(columns, headers), [*_given(columns).values()]
    odd = ((ranks < 1) | (ranks > most) | (ranks == UNKNOWN)) & ~np.isin(ranks, told)
    columns.give(headers, "rank")
    if not odd.any():
        return ranks
    row, column = np.argwhere(odd)[0]
    cell, code = columns.table[headers[column]].tolist()[row], ranks[row, column].item()
    without = np.where(odd, np.nan, ranks)
    from_zero = code == 0 and (len(headers) == 1 or (odd.sum(1) == 1).all())
    recurs = code != UNKNOWN and odd.sum() > 1 and (ranks[odd] == code).all()
    if recurs and not from_zero and not _faults(without[odd.any(1)])[0]:
        columns.codes[cell] = "not ranked"
        return without
    answers = {f"{cell} means not ranked": {"codes": {cell: "skip"}}}
    answers |= {} if code == UNKNOWN else {f"{cell} is a rank": {"codes": {cell: code}}}
    place = f"Row {columns.table.index[row]}, column {headers[column]!r}"
    raise UnclearTable(f"{place}: {cell!r} is not one of the ranks, which start from 1.", answers)


def has_gaps(columns: Columns, headers: Sequence[Any]) -> bool:
    ranks = _as_written(columns, headers)
    return bool(_gaps(np.where(ranks <= columns.table.shape[1], ranks, np.nan)).any())


def refuse_ratings(columns: Columns, headers: Sequence[Any], ranks: Floats) -> None:
    """A rank may be missing only where an option is."""
    if any(_faults(ranks)) and len(ranks) > 2 and not any(_faults(ranks.T)):
        raise ValueError("Each column is a ranking. Transpose the table, so that each row is one.")
    missing = np.isnan(ranks).sum(1) + columns.table[columns.free].isna().all().sum()
    if (skipping := _gaps(ranks) > missing).any():
        question = f"Row {columns.table.index[skipping.argmax()]} skips a rank, so is no ranking."
    elif (np.diff(np.sort(ranks)) == 0).any(1).sum() > max(len(ranks) / 2, 3):
        question = "Most rows repeat a number, as ratings do."
    elif all(re.search(_SCORED, words(header)) for header in headers):
        question = "The headers speak of scores."
    else:
        return
    answers: dict[str, Any] = {"They are ranks, and 1 is the best": {"cells": "ranks"}}
    if len(values := np.unique(ranks[~np.isnan(ranks)]).tolist()) <= 20:
        turned = {f"{a:g}": b for a, b in zip(values, values[::-1], strict=True)}
        answers["The highest is the best"] = {"cells": "ranks", "codes": turned}
    raise UnclearTable(f"{question} Are {listed(headers, 12, ', ')} all ranks?", answers)


def _gaps(ranks: Floats) -> Floats:
    """For each row, how many more options its ranks imply than it has."""
    at_most = scipy.stats.rankdata(np.nan_to_num(ranks, nan=np.inf), "max", axis=1)
    return np.nan_to_num(ranks - at_most).max(1, initial=0)


def _faults(ranks: Floats) -> tuple[int, int]:
    """How many rows skip a rank, and how many ranks are repeats."""
    return int((_gaps(ranks) > 0).sum()), int((np.diff(np.sort(ranks)) == 0).sum())
