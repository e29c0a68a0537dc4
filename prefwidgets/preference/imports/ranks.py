"""Finding the columns that hold each option's rank, and what their cells mean."""

import re
from collections.abc import Callable, Sequence
from itertools import islice, product
from typing import Any

import numpy as np
import scipy

from prefwidgets.domain.table import spelling
from prefwidgets.numerics import Floats
from prefwidgets.preference.imports.columns import Columns, each_value
from prefwidgets.preference.imports.sides import ORDINALS
from prefwidgets.tables import UnclearTable
from prefwidgets.tables.roles import headed, numbers_rows, words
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


def _as_written(columns: Columns, headers: Sequence[Any]) -> Floats:
    given = {spelling(code): rank for code, rank in columns.layout.get("codes", {}).items()}

    def rank(cell: Any) -> float:
        meant = given.get(spelling(cell), "")
        return rank_of(cell) if meant == "" else np.nan if meant in (None, "skip") else float(meant)

    ranks = [each_value(columns.table[header], rank, np.nan).to_numpy(float) for header in headers]
    return np.column_stack([np.zeros((len(columns.table), 0)), *ranks])


def candidates(columns: Columns) -> list[Any]:
    """The columns whose cells are mostly ranks among so many columns, or one code."""
    if given := columns.having("rank"):
        return given
    free = [h for h in columns.free if not numbers_rows(columns.table[h])]
    found = dict(zip(free, _as_written(columns, free).T, strict=True))

    def plausible(ranks: Floats) -> bool:
        ranks = ranks[~np.isnan(ranks)]
        within = (ranks >= 1) & (ranks <= len(found))
        coded = len({*ranks[~within]}) == 1 and np.isfinite(ranks).all()
        return bool(
            not len(ranks) or within.mean() >= 0.5 or (coded and (within.any() or not ranks.any()))
        )

    while len(kept := {h: ranks for h, ranks in found.items() if plausible(ranks)}) < len(found):
        found = kept
    found = {h: ranks for h, ranks in found.items() if not np.isnan(ranks).all()}
    # N may count the people who gave a ranking. It is an option if their ranks skip without it.
    others = [h for h in found if not headed([h], "counts?|freq(uency)?|n|votes|voters|weights?")]
    skips = [_faults(_as_written(columns, each)[:1000])[0] for each in (others, [*found])]
    options = [*found] if skips[1] < skips[0] else others
    return options if options[1:] else []


def chosen(columns: Columns, headers: list[Any], knows: Callable[[Any], bool]) -> list[Any]:
    """Of the candidates, those that are options. `knows` says which headers surely are."""
    ranks = _as_written(columns, headers)[:1000]
    ranks[~((ranks >= 1) & (ranks <= columns.table.shape[1]))] = np.nan
    sure = np.array([knows(header) or header in columns.given for header in headers])
    if sure.sum() > 1 and not _faults(ranks[:, sure])[0] and any(_faults(ranks)):
        return [header for header, known in zip(headers, sure, strict=True) if known]
    kept, fitting = [*range(len(headers))], list[list[int]]()
    while len(kept) > 2 and (faults := _faults(ranks[:, kept])) != (0, 0):
        without = {k: _faults(ranks[:, [j for j in kept if j != k]]) for k in kept if not sure[k]}
        if not without or (fewest := min(without.values())) >= faults:
            break
        worst = [k for k in without if without[k] == fewest]
        if fewest == (0, 0) or (faults[0] and not fewest[0]):
            fitting = [[j for j in kept if j != k] for k in worst]
        kept.remove(worst[0])
    if not fitting and _faults(ranks)[1] > len(ranks):  # a question's columns stand together
        cuts = product(range(min(len(headers), 12)), repeat=2)
        runs = sorted(([*range(a, len(headers) - b)] for a, b in cuts), key=len, reverse=True)
        fitting = [*islice((r for r in runs if r[2:] and not any(_faults(ranks[:200, r]))), 1)]
    if fitting:
        raise _which(headers, [[headers[k] for k in each] for each in fitting])
    return headers


def _which(headers: list[Any], sets: list[list[Any]]) -> UnclearTable:
    """Ask about the columns without which the rows are rankings."""
    names = [listed((h for h in headers if h not in each), 5, ", ") for each in sets]
    answers = dict(zip((f"Leave out {name}" for name in names), sets, strict=True)) | {
        "All": headers
    }
    return UnclearTable(
        f"The rows are rankings without {' or without '.join(names)}. Which are the options?",
        {
            say: {"roles": {header: "rank" if header in each else "unused" for header in headers}}
            for say, each in answers.items()
        },
    )


def ranks_in(columns: Columns, headers: Sequence[Any], most: float = np.inf) -> Floats:
    """With NaN for "not ranked". One number outside 1 to `most` is a code for that, if it recurs
    and the other ranks of its rows run on without it."""
    ranks, table = _as_written(columns, headers), columns.table[[*headers]]
    told = [each for each in columns.layout.get("codes", {}).values() if not isinstance(each, str)]
    odd = ((ranks < 1) | (ranks > most) | (ranks == UNKNOWN)) & ~np.isin(
        ranks, [t for t in told if t is not None]
    )
    columns.give(headers, "rank")
    if not odd.any():
        return ranks
    row, column = np.argwhere(odd)[0]
    cell, without = table.iloc[[row], column].tolist()[0], np.where(odd, np.nan, ranks)
    from_zero = not ranks[odd].any() and (len(headers) == 1 or (odd.sum(1) == 1).all())
    one = odd.sum() > 1 and len({*ranks[odd]}) == 1 and np.isfinite(ranks[odd][0])
    if one and not from_zero and not _faults(without[odd.any(1)])[0]:
        columns.codes[cell] = "not ranked"
        return without
    options: dict[str, Any] = {f"{cell} means not ranked": {"codes": {cell: "skip"}}}
    if np.isfinite(ranks[row, column]):
        options[f"{cell} is a rank"] = {"codes": {cell: ranks[row, column].item()}}
    place = f"Row {table.index[row]}, column {headers[column]!r}"
    raise UnclearTable(f"{place}: {cell!r} is not one of the ranks, which start from 1.", options)


def has_gaps(columns: Columns, headers: Sequence[Any]) -> bool:
    ranks = _as_written(columns, headers)
    return bool(_faults(np.where(ranks <= columns.table.shape[1], ranks, np.nan))[0])


def refuse_ratings(columns: Columns, headers: Sequence[Any], ranks: Floats) -> None:
    """A rank may be missing only where an option is."""
    if any(_faults(ranks)) and len(ranks) > 2 and not any(_faults(ranks.T)):
        raise ValueError("Each column is a ranking. Transpose the table, so that each row is one.")
    options: dict[str, Any] = {"They are ranks, and 1 is the best": {"cells": "ranks"}}
    if len(values := np.unique(ranks[~np.isnan(ranks)]).tolist()) <= 20:
        turned = {f"{a:g}": b for a, b in zip(values, values[::-1], strict=True)}
        options["The highest is the best"] = {"cells": "ranks", "codes": turned}
    skipping = (
        _gaps(ranks) > np.isnan(ranks).sum(1) + columns.table[columns.free].isna().all().sum()
    )
    if skipping.any():
        question = f"Row {columns.table.index[skipping.argmax()]} skips a rank, so is no ranking."
    elif (np.diff(np.sort(ranks)) == 0).any(1).sum() > max(len(ranks) / 2, 3):
        question = "Most rows repeat a number, as ratings do."
    elif all(re.search(_SCORED, words(header)) for header in headers):
        question = "The headers speak of scores."
    else:
        return
    raise UnclearTable(f"{question} Are {listed(headers, 12, ', ')} all ranks?", options)


def _gaps(ranks: Floats) -> Floats:
    """For each row, how many more options its ranks imply than it has."""
    at_most = scipy.stats.rankdata(np.nan_to_num(ranks, nan=np.inf), "max", axis=1)
    return np.nan_to_num(ranks - at_most).max(1, initial=0)


def _faults(ranks: Floats) -> tuple[int, int]:
    """How many rows skip a rank, and how many ranks are repeats."""
    return int((_gaps(ranks) > 0).sum()), int((np.diff(np.sort(ranks)) == 0).sum())
