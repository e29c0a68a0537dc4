"""Tables with a ranking on each row, as forms export them.

Either each option has a column, which holds its rank; or each place has a column, which names an
option; or one cell lists the options in order. A row for each rater and option works too.
"""

import re
from collections.abc import Callable
from itertools import groupby
from operator import itemgetter
from typing import Any, Literal

import pandas as pd

from prefwidgets.domain.table import spelling
from prefwidgets.domain.values import plain
from prefwidgets.preference.imports.votes import (
    IDENTIFIER,
    RATER,
    Votes,
    column_for,
    headed,
    raters_in,
    refuse_rows,
)
from prefwidgets.tables import UnclearTable

Cells = Literal["ranks", "options"]
Places = list[list[Any]]
"""The options in each place, best first, as they were typed."""

_RANK = re.compile(r"(?i)(?:rank |#)?(\d+)(?:\.0)?(?:\.|st|nd|rd|th)?(?: (?:choice|place))?")
_BRACKETED = re.compile(r"(.*?)\s*\[(.+)\]|(.+) - (.+?)")


def read(
    table: pd.DataFrame,
    rater: Any = None,
    cells: Cells | None = None,
    knows: Callable[[Any], bool] | None = None,
) -> Votes:
    """`knows` says whether a cell or a header names one of the study's options, if it has any."""
    rater = column_for(table, "rater", rater, RATER)
    if rater is not None and headed(table, "rank|place|position") and table.shape[1] == 3:
        table = _widened(table, rater)
    rest = table.drop(columns=[h for h in table if h == rater or headed([h], IDENTIFIER)])
    used, rankings = _rankings(rest, cells, knows)
    votes = as_votes(table, pd.Series(rankings, table.index, dtype=object), [*used, rater])
    if rater is not None:
        votes.answers["rater"] = raters_in(table[rater])
    return votes


def _widened(table: pd.DataFrame, rater: Any) -> pd.DataFrame:
    """From a row for each rater, option and rank, to a row for each rater where they first come."""
    rank, *_ = headed(table, "rank|place|position")
    [option] = table.columns.drop([rater, rank])
    refuse_rows(table.duplicated([rater, option]), "its rater has ranked this option already.")
    wide = table.pivot(index=rater, columns=option, values=rank)
    return (
        table[[rater]].drop_duplicates().join(wide.add_prefix("rank [").add_suffix("]"), on=rater)
    )


def as_votes(table: pd.DataFrame, rankings: pd.Series, used: list[Any]) -> Votes:
    """A row with fewer than two options says nothing, and is passed over."""
    rankings = rankings[rankings.map(lambda places: sum(map(len, places)) > 1).astype(bool)]
    typed: dict[Any, Any] = {}
    for option in (option for places in rankings for place in places for option in place):
        typed.setdefault(_hashable(option), (len(typed), option))
    rows = []
    for places in rankings:
        ranking = tuple(tuple(typed[_hashable(each)][0] for each in place) for place in places)
        choice, long = "left" if len(ranking) > 1 else "tie", sum(map(len, ranking)) > 2
        rows.append((ranking[0][0], ranking[-1][-1], choice, ranking * long))
    answers = pd.DataFrame(rows, rankings.index, ["left", "right", "choice", "ranking"])
    names = pd.Series([option for _, option in typed.values()])
    return Votes(table, pd.DataFrame(index=pd.Index(names)), answers, used)


def with_rankings(
    options: pd.DataFrame, answers: pd.DataFrame, texts: pd.Series
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give the choices that are really rankings their places, and list the options in those."""
    names = {str(name): k for k, name in enumerate(options.index)}
    rankings = [
        tuple(tuple(names.setdefault(each, len(names)) for each in place) for place in places)
        for places in map(places_in, texts)
    ]
    options = options.reindex([*options.index, *[*names][len(options) :]])
    return options, answers.assign(ranking=pd.Series(rankings, answers.index, dtype=object))


def _hashable(option: Any) -> Any:
    return str(option) if isinstance(option, dict) else option


def places_in(text: Any) -> Places:
    """From "Oak > Elm = Ash", or from "Oak;Elm;Ash;" as Microsoft Forms writes it."""
    places = re.split(" > " if " > " in str(text) else ";", str(text)) if plain(text) else []
    return [[name.strip() for name in place.split(" = ")] for place in places if place.strip()]


def rank_columns(table: pd.DataFrame) -> list[Any]:
    """The columns of whole numbers that are no greater than the number of such columns."""
    highest = {}
    for header in table:
        ranks = [_rank(cell) for cell in table[header].dropna().unique()]
        if ranks and all(ranks):
            highest[header] = max(ranks)
    # Blank columns are options that nobody ranked.
    blank = int(table.isna().all().sum())
    while highest and highest[top := max(highest, key=highest.__getitem__)] > len(highest) + blank:
        del highest[top]
    return [*highest] if len(highest) > 1 else []


def place_columns(table: pd.DataFrame, knows: Callable[[Any], bool] | None) -> list[Any]:
    """The columns that hold options: those of the study, or else those of the other columns."""
    values = {header: table[header].dropna().tolist() for header in table}
    if knows is None:
        spelt = {header: {*map(spelling, cells)} for header, cells in values.items()}
        return [h for h in spelt if any(spelt[h] & spelt[other] for other in spelt if other != h)]
    return [h for h, cells in values.items() if any(map(knows, cells[:100]))]


def list_columns(table: pd.DataFrame) -> list[Any]:
    """The columns whose every cell lists options."""
    listed = {h: [*map(places_in, table[h].dropna())] for h in table}
    return [h for h, rows in listed.items() if rows and min(map(len, rows)) > 1]


def looks_ranked(table: pd.DataFrame) -> bool:
    """Whether nearly every row is an order of the same few things, as no table of options is."""
    if ranks := rank_columns(table):
        given = table[ranks].map(_rank).to_numpy().tolist()
        rows = [sorted(filter(None, row)) for row in given]
        return sum(row == [*range(1, len(row) + 1)] for row in rows) >= 0.8 * len(table)
    places = table[place_columns(table, None)].select_dtypes(exclude=["number", "bool"])
    if places.shape[1] > 2:
        return bool((places.nunique(axis=1) == places.count(axis=1)).mean() >= 0.8)
    orders = [
        table[h].dropna().map(lambda text: str(sorted(places_in(text))))
        for h in list_columns(table)
    ]
    return any(each.nunique() == 1 for each in orders)


def _rankings(
    table: pd.DataFrame, cells: Cells | None, knows: Callable[[Any], bool] | None
) -> tuple[list[Any], list[Places]]:
    if cells not in (None, "ranks", "options"):
        raise ValueError(f"cells is 'ranks' or 'options', not {cells!r}.")
    ranks, places = rank_columns(table), place_columns(table, knows)
    names = _names(ranks, knows)
    if cells is None and ranks:
        cells = _what_cells_are(table, ranks, names, places, knows)
    if cells == "ranks":
        if not ranks:
            raise ValueError(
                "No columns hold ranks from 1 upwards. Give each option such a column."
            )
        return ranks, [_by_rank(names, row) for row in table[ranks].to_numpy(object).tolist()]
    if len(places) < 2 and (lists := list_columns(table)):
        _one_question(lists)
        return lists, [*map(places_in, table[lists[0]])]
    # With no place found, every cell is looked up, so that the error can name one.
    places = places if len(places) > 1 else [*table]
    order = [*map(_rank, _names(places, None))]
    places = [h for _, h in sorted(zip(order, places, strict=True))] if all(order) else places
    rows = table[places].to_numpy(object).tolist()
    return places, [[[cell] for cell in row if not pd.isna(cell)] for row in rows]


def _what_cells_are(
    table: pd.DataFrame,
    ranks: list[Any],
    names: list[Any],
    places: list[Any],
    knows: Callable[[Any], bool] | None,
) -> Cells:
    """Small whole numbers are ranks under the options' names, and otherwise the options' keys."""
    are_keys = {*ranks} <= {*places}
    if (
        knows
        and len(places) > 1
        and (not any(map(knows, names)) or isinstance(table.columns, pd.RangeIndex))
    ):
        return "options"
    if are_keys and all(str(name).isdigit() for name in names):
        question = "The numbers could be each option's rank, or the option in each place."
        raise UnclearTable(
            question, {f"The cells are {c}": {"cells": c} for c in ("ranks", "options")}
        )
    given = table[ranks]
    if (given.nunique(axis=1) < given.count(axis=1)).mean() > 0.5 and len(table) > 3:
        question = "Most rows repeat a number, as ratings do. In a ranking, 1 is the best."
        raise UnclearTable(question, {"The cells are ranks": {"cells": "ranks"}})
    return "ranks"


def _names(headers: list[Any], knows: Callable[[Any], bool] | None) -> list[Any]:
    """Forms put the question before each option: "Order [Oak]", or "Order - Oak"."""
    parts = [_BRACKETED.fullmatch(str(header)) for header in headers]
    if not all(parts) or (knows and all(map(knows, headers))):
        return headers
    _one_question([*dict.fromkeys(part[1] or part[3] for part in parts if part)])
    return [part[2] or part[4] for part in parts if part]


def _one_question(questions: list[Any]) -> None:
    if len(questions) > 1:
        raise ValueError(
            f"It has several rankings a row: {questions[:5]}. Keep the columns of one."
        )


def _rank(cell: Any) -> int:
    """0 for a cell that is not a rank."""
    return int(match[1]) if (match := _RANK.fullmatch(str(cell).strip())) else 0


def _by_rank(names: list[Any], row: list[Any]) -> Places:
    ranked = [(rank, name) for name, cell in zip(names, row, strict=True) if (rank := _rank(cell))]
    places = groupby(sorted(ranked, key=itemgetter(0)), itemgetter(0))
    return [[name for _, name in place] for _, place in places]
