"""From what a user passes to `Votes`: which layout a table is in."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, Literal, TypeAlias, cast

import numpy as np
import pandas as pd

from prefwidgets.domain.base import Domain
from prefwidgets.domain.values import plain
from prefwidgets.files import FilePath
from prefwidgets.preference.imports import exported, long, rankings, square, wide
from prefwidgets.preference.imports.columns import NO_CHOICE, Columns, NoLayout, which
from prefwidgets.preference.imports.sides import sides_of
from prefwidgets.preference.imports.votes import Votes
from prefwidgets.tables import Reading, UnclearTable, errors_naming, read_table, refuse_slips
from prefwidgets.tables.reading import name_of, with_text

Comparisons: TypeAlias = pd.DataFrame | FilePath | bytes | Iterable[Sequence[Any]]
Rankings: TypeAlias = Comparisons | Mapping[Any, Sequence[Any]]
Kind = Literal["choices", "rankings"]

_KEYS = ["winner", "loser", "left", "right", "choice", "model_a", "model_b", "chosen", "rejected"]
"""Columns that are read as they were written, since they hold keys."""


class Arguments(Reading, total=False):
    """How to read a file, and what to say where its own headers and cells leave it unclear."""

    rater: Any
    question: Any
    choice: Any
    winner: Any
    loser: Any
    count: Any
    sides: Sequence[Any]
    codes: Mapping[Any, Any]
    cells: Literal["ranks", "options", "sides"] | None
    roles: Mapping[Any, str]


def read(given: Rankings, kind: Kind, domain: Domain | None, arguments: Arguments) -> Votes:
    """Nothing is recorded. `domain` has the options that the study knows already."""
    for name in arguments.keys() - Arguments.__annotations__.keys():
        raise TypeError(f"There is no argument {name!r}.")
    if arguments.get("cells") not in (None, "ranks", "options", "sides"):
        raise ValueError(f"cells is 'ranks', 'options' or 'sides', not {arguments['cells']!r}.")
    slips: dict[str, UnclearTable] = {}
    if isinstance(given, str | PathLike | bytes):
        reading: Any = {k: v for k, v in arguments.items() if k in Reading.__annotations__}
        named = [arguments.get("winner"), arguments.get("loser"), *arguments.get("sides", ())]
        keys = [*_KEYS, *map(str, filter(None, named))] if kind == "choices" else []
        table = read_table(given, numbered=True, _slips=slips, **with_text(reading, keys))
        people, source = pd.RangeIndex(len(table)), reading.get("name") or name_of(given)
    elif kind == "rankings" and not isinstance(given, pd.DataFrame):
        return _of_lists(given)
    else:
        table = _as_choices(given) if kind == "choices" else cast(pd.DataFrame, given)
        people, source = table.index, "The table"
        table = table.set_axis(range(1, len(table) + 1))
    with errors_naming(source):
        votes = replace(_read(table, arguments, kind, domain), source=source)
        # Words may stand among codes, and in columns that are not used.
        features = [header for header, role in votes.reading.columns.items() if role == "feature"]
        for header in slips.keys() & {*features}:
            raise slips[header]
        refuse_slips(table[features])
    if kind == "choices" or {"rater", "count"} & {*votes.reading.columns.values()}:
        return votes
    # Each row is a person, whom a DataFrame's index names or else only counts.
    origin: Any = "count" if people.dtype.kind in "iu" and people.name is None else "table"
    rows = votes.answers.index
    raters = zip(votes.answers, people.to_flat_index()[table.index.get_indexer(rows)], strict=True)
    signed = [answer._replace(rater=plain(who), rater_from=origin) for answer, who in raters]
    return replace(votes, answers=pd.Series(signed, rows, object))


def _read(table: pd.DataFrame, arguments: Arguments, kind: Kind, domain: Domain | None) -> Votes:
    """The headers say which layout it is, and that layout must then account for every cell."""
    columns = Columns(table, arguments)
    if kind == "choices" and square.fits(table):
        return square.read(columns)
    if exported.fits(columns):
        return exported.read(columns)
    sides = None if columns.having("question") else sides_of(columns)
    answered = sides and wide.has_outcome(columns, sides)
    surely_wide = sides and answered and wide.has_options(columns, sides)
    by_row = kind == "rankings" and arguments.get("cells")
    if long.fits(columns) and not (surely_wide or by_row):
        try:
            return long.read(trial := Columns(table, arguments))
        except UnclearTable as doubt:
            no_questions = doubt.argument == "question" and not trial.claiming("question")
            if not (no_questions and (sides or kind == "rankings")):
                raise
    if sides and (answered or kind == "choices"):
        return wide.read(columns, sides, domain.key_column if domain else None)
    if kind == "rankings":
        return rankings.read(columns, domain.knows if domain else lambda _: False)
    ticks = [h for h in columns.free if table[h].isin([0, 1]).all()]
    if ticks and not columns.having("choice"):
        raise which(NO_CHOICE, "choice", ticks)
    raise NoLayout(
        f"The columns {[*table][:12]} do not show the options and the choice. Pass winner= "
        "and loser=, or sides=(left, right) with choice=, or question= with choice=."
    )


def kind_of(table: pd.DataFrame) -> Kind | None:
    """Which kind of answers a table holds. One of options holds neither."""
    if "rank" in table.attrs.get("roles", {}).values():  # as a PrefLib file says
        return "rankings"
    top = table.reset_index(drop=True)[:600]
    return "choices" if _holds(top, "choices") else "rankings" if _holds(top, "rankings") else None


def _holds(table: pd.DataFrame, kind: Kind) -> bool:
    """Whether it reads as such, or leaves open only what a table of options never would."""
    try:
        votes = _read(table, {"count": False}, kind, None)
    except UnclearTable as doubt:
        if doubt.argument == "choice" and (sides := sides_of(Columns(table, {}))):
            return len(sides.whole) > 1
        coded = doubt.argument == "codes" and kind == "choices"
        return coded or doubt.argument in ("rater", "winner")
    except ValueError:
        return False
    strict = sum(a.decisive and len(a.ranking or a[:2]) == len(a.options) for a in votes.answers)
    recur = len(votes.options) < sum(len(a.options) for a in votes.answers)
    return kind == "choices" or (strict >= 0.8 * len(table) and recur)


def _as_choices(given: Any) -> pd.DataFrame:
    """choix holds comparisons as a list of (winner, loser), or as a square table of wins."""
    table = given
    if not isinstance(given, pd.DataFrame):
        table = pd.DataFrame(given if isinstance(given, Mapping | np.ndarray) else [*given])
    wins = len(table) > 2 or not isinstance(table.columns, pd.RangeIndex)
    if wins and table.index.equals(table.columns):
        return table.rename_axis("winner").reset_index()
    return table.set_axis(["winner", "loser"], axis=1) if [*table] == [0, 1] else table


def _of_lists(given: Mapping[Any, Sequence[Any]] | Iterable[Sequence[Any]]) -> Votes:
    lists = [*given.values()] if isinstance(given, Mapping) else [*given]
    if not all(map(pd.api.types.is_list_like, lists)):
        raise ValueError("Give a list of rankings, each a list: [[best, ..., worst]].")
    raters = {"rater": [*map(plain, given)]} if isinstance(given, Mapping) else {}
    columns = Columns(pd.DataFrame(raters, range(1, len(lists) + 1), dtype=object), {})
    orders = [[[option] for option in each if plain(option) is not None] for each in lists]
    votes = rankings.of_orders(columns, "lists, best first", orders)
    answers = votes.answers.map(lambda answer: answer._replace(rater_from="hand"))
    return replace(votes, answers=answers, source="The rankings")
