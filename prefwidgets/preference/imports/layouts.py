"""From what a user passes to `Votes`, and which layouts a table could be in."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, cast

import numpy as np
import pandas as pd

from prefwidgets.domain.base import Domain
from prefwidgets.domain.values import plain
from prefwidgets.files import FilePath
from prefwidgets.preference.imports import choices, rankings
from prefwidgets.preference.imports.choices import Layout
from prefwidgets.preference.imports.rankings import Cells
from prefwidgets.preference.imports.sides import find_sides
from prefwidgets.preference.imports.votes import IDENTIFIER, RATER, Votes, headed
from prefwidgets.tables import Reading, UnclearTable, errors_naming, read_table
from prefwidgets.tables.reading import with_text

Comparisons: TypeAlias = pd.DataFrame | FilePath | bytes | Iterable[Sequence[Any]]
Rankings: TypeAlias = Comparisons | Mapping[Any, Sequence[Any]]

_KEYS = ["winner", "loser", "left", "right", "choice", "model_a", "model_b", "chosen", "rejected"]
"""Columns that are read as they were written, since they hold keys."""


class Arguments(Layout, Reading, total=False):
    """How to read a file, and how its choices are laid out."""


def layouts(table: pd.DataFrame) -> list[str]:
    """Which of "choices" (options by their features), "comparisons" (by name) and "rankings" a
    table could hold. A table of options is none of them."""
    found, top = [], table.head(200).reset_index(drop=True)
    try:
        found.append("choices" if choices.read(top, None, {}).options.shape[1] else "comparisons")
    except ValueError as error:
        sides = find_sides([*table])
        if sides and (headed(table, choices.OUTCOME) or _asks_for_the_choice(error, sides.headers)):
            found.append("comparisons" if choices.names_options(top, sides) else "choices")
    with suppress(ValueError):
        rest = top.drop(columns=headed(top, f"{RATER}|{IDENTIFIER}"))
        if not found and rankings.looks_ranked(rest) and len(rankings.read(top).answers):
            found.append("rankings")
    return found


def _asks_for_the_choice(error: ValueError, paired: list[Any]) -> bool:
    return isinstance(error, UnclearTable) and len(paired) > 2


def read_comparisons(
    given: Comparisons, domain: Domain | None, rater: Any, arguments: Arguments
) -> Votes:
    layout = cast(Layout, {k: v for k, v in arguments.items() if k in Layout.__annotations__})
    reading = cast(Reading, {k: v for k, v in arguments.items() if k not in layout})
    if not isinstance(given, pd.DataFrame | str | PathLike | bytes):
        given = pd.DataFrame(given if isinstance(given, Mapping | np.ndarray) else [*given])
    if isinstance(given, pd.DataFrame):
        given = _as_winners_and_losers(given)
    named = [layout.get("winner"), layout.get("loser"), *layout.get("sides", ())]
    table, source = _table(given, reading, [*_KEYS, *map(str, filter(None, named))])
    with errors_naming(source):
        votes = choices.read(table, rater, layout, domain.key_column if domain else None)
    return replace(votes, source=source)


def _as_winners_and_losers(table: pd.DataFrame) -> pd.DataFrame:
    """choix holds comparisons as a list of (winner, loser), or as a square table of wins."""
    square = len(table) > 2 or not isinstance(table.columns, pd.RangeIndex)
    if square and table.index.equals(table.columns):
        wins = table.rename_axis("winner").melt(None, None, "loser", "count", ignore_index=False)
        return wins[wins["count"] > 0].reset_index()
    return table.set_axis(["winner", "loser"], axis=1) if [*table] == [0, 1] else table


def read_rankings(
    given: Rankings, domain: Domain | None, rater: Any, cells: Cells | None, reading: Reading
) -> Votes:
    if not isinstance(given, pd.DataFrame | str | PathLike | bytes):
        return _listed(given)
    table, source = _table(given, reading, [])
    with errors_naming(source):
        votes = rankings.read(table, rater, cells, domain.knows if domain else None)
    if "rater" in votes.answers:
        return replace(votes, source=source)
    index = given.index if isinstance(given, pd.DataFrame) else pd.RangeIndex(len(table))
    people = pd.Series([*map(plain, index)], table.index, dtype=object)[votes.answers.index]
    counted = pd.api.types.is_integer_dtype(index) and (np.diff(index) == 1).all()
    if counted and index.name is None:
        return replace(votes, source=source, numbering=people)
    return replace(votes, source=source, answers=votes.answers.assign(rater=people))


def _listed(given: Mapping[Any, Sequence[Any]] | Iterable[Sequence[Any]]) -> Votes:
    named = [*given.items()] if isinstance(given, Mapping) else [(None, each) for each in given]
    if not all(pd.api.types.is_list_like(ranking) for _, ranking in named):
        raise ValueError("Give a list of rankings, each a list: [[best, ..., worst]].")
    rows = pd.RangeIndex(1, len(named) + 1)
    places = [[[each] for each in ranking if plain(each) is not None] for _, ranking in named]
    table = pd.DataFrame({"ranking": [str(plain(each)) for each in places]}, rows)
    votes = rankings.as_votes(table, pd.Series(places, rows, dtype=object), ["ranking"])
    raters = pd.Series([plain(rater) for rater, _ in named], rows, dtype=object)
    return replace(
        votes,
        source="The rankings",
        answers=votes.answers.assign(rater=raters[votes.answers.index]),
    )


def _table(
    given: pd.DataFrame | FilePath | bytes, reading: Reading, keys: list[str]
) -> tuple[pd.DataFrame, str]:
    """The table under the row numbers that its author sees, and what to call it."""
    for name in reading.keys() - Reading.__annotations__.keys():
        raise TypeError(f"There is no argument {name!r}.")
    if isinstance(given, pd.DataFrame):
        return given.set_axis(range(1, len(given) + 1)), "The table"
    reading = with_text(reading, keys)
    if isinstance(given, bytes):
        return read_table(given, numbered=True, **reading), reading.get("name") or "The file"
    return read_table(Path(given), numbered=True, **reading), Path(given).name
