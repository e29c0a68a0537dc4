"""From what a user passes to `Votes`: which layout a table is in."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeAlias, cast

import numpy as np
import pandas as pd

from prefwidgets.domain.base import Domain
from prefwidgets.domain.values import plain
from prefwidgets.files import FilePath
from prefwidgets.preference.imports import exported, long, rankings, square, wide
from prefwidgets.preference.imports.columns import Columns, Layout, NoLayout, which
from prefwidgets.preference.imports.votes import Votes, as_votes
from prefwidgets.tables import Reading, UnclearTable, errors_naming, read_table, refuse_slips
from prefwidgets.tables.reading import with_text
from prefwidgets.tables.roles import headed

Comparisons: TypeAlias = pd.DataFrame | FilePath | bytes | Iterable[Sequence[Any]]
Rankings: TypeAlias = Comparisons | Mapping[Any, Sequence[Any]]
Kind = Literal["choices", "rankings"]

_KEYS = ["winner", "loser", "left", "right", "choice", "model_a", "model_b", "chosen", "rejected"]
"""Columns that are read as they were written, since they hold keys."""


class Arguments(Layout, Reading, total=False):
    """How to read a file, and how its answers are laid out."""


def read(given: Rankings, kind: Kind, domain: Domain | None, arguments: Arguments) -> Votes:
    """Nothing is recorded. `domain` has the options that the study knows already."""
    for name in arguments.keys() - Arguments.__annotations__.keys():
        raise TypeError(f"There is no argument {name!r}.")
    if arguments.get("cells") not in (None, "ranks", "options", "sides"):
        raise ValueError(f"cells is 'ranks', 'options' or 'sides', not {arguments['cells']!r}.")
    layout = cast(Layout, {k: v for k, v in arguments.items() if k in Layout.__annotations__})
    slips: dict[str, UnclearTable] = {}
    if isinstance(given, str | PathLike | bytes):
        reading = cast(Reading, {k: v for k, v in arguments.items() if k not in layout})
        named = [layout.get("winner"), layout.get("loser"), *layout.get("sides", ())]
        reading = with_text(reading, [*_KEYS, *map(str, filter(None, named))] * (kind == "choices"))
        table = read_table(
            given if isinstance(given, bytes) else Path(given),
            numbered=True,
            _slips=slips,
            **reading,
        )
        source = reading.get("name") or (
            "The file" if isinstance(given, bytes) else Path(given).name
        )
        people = pd.RangeIndex(len(table))
    elif kind == "rankings" and not isinstance(given, pd.DataFrame):
        return _listed(given)
    else:
        table = pd.DataFrame(
            given if isinstance(given, pd.DataFrame | Mapping | np.ndarray) else [*given]
        )
        table.attrs = getattr(given, "attrs", {})
        table = _as_winners_and_losers(table) if kind == "choices" else table
        people, source = table.index, "The table"
        table = table.set_axis(range(1, len(table) + 1))
    with errors_naming(source):
        votes = replace(_read(Columns(table, layout), kind, domain), source=source)
        # Words may stand among codes, and in columns that are not used.
        features = [header for header, role in votes.reading.columns.items() if role == "feature"]
        for header in slips.keys() & {*features}:
            raise slips[header]
        refuse_slips(table[features])
    personal = kind == "rankings" and not {"rater", "count"} & {*votes.reading.columns.values()}
    return (
        _with_people(votes, pd.Series(people.to_flat_index(), table.index), people)
        if personal
        else votes
    )


def _read(columns: Columns, kind: Kind, domain: Domain | None) -> Votes:
    """The headers say which layout it is, and that layout must then account for every cell."""
    if kind == "choices" and square.fits(columns.table):
        return square.read(columns)
    sides = None if columns.having("question") else wide.sides_of(columns)
    answered = sides is not None and wide.has_outcome(columns, sides)
    # One set of numbered columns, such as x1 and x2, may as well be two features.
    is_wide = sides and (
        sides.whole[1:] or "sides" in columns.layout or wide.is_named(columns, sides)
    )
    if (
        long.fits(columns)
        and not (is_wide and answered)
        and (kind == "choices" or not columns.layout.get("cells"))
    ):
        try:
            return long.read(trial := Columns(columns.table, columns.layout))
        except UnclearTable as doubt:
            if (
                doubt.argument != "question"
                or not (sides or kind == "rankings")
                or headed(trial.free, long.QUESTION)
            ):
                raise
    if sides and (answered or kind == "choices"):
        if listing := exported.listing(columns, sides):
            return exported.read(columns, sides, listing)
        return wide.read(columns, sides, domain.key_column if domain else None)
    if kind == "rankings":
        return rankings.read(columns, domain.knows if domain else lambda _: False)
    ticks = [h for h in columns.free if columns.table[h].isin([0, 1]).all()]
    if ticks and not columns.having("choice"):
        raise which("No column clearly says which option was chosen.", "choice", ticks)
    raise NoLayout(
        f"The columns {[*columns.table][:12]} do not show the options and the choice. Pass winner= "
        "and loser=, or sides=(left, right) with choice=, or question= with choice=."
    )


def layouts(table: pd.DataFrame) -> list[str]:
    """Whether a table holds "choices" (options by their features), "comparisons" (by name) or
    "rankings". A table of options is none of them."""
    if "rank" in table.attrs.get("roles", {}).values():  # as a PrefLib file says
        return ["rankings"]
    top = table.set_axis(range(len(table)))[:600]
    for kind in cast(list[Kind], ["choices", "rankings"]):
        try:
            votes = _read(columns := Columns(top, {"count": False}), kind, None)
        except UnclearTable as doubt:
            sides = wide.sides_of(Columns(top, {}))
            paired = doubt.argument == "choice" and sides and len(sides.whole) > 1
            if (
                paired
                or doubt.argument in ("rater", "winner")
                or (doubt.argument == "codes" and kind == "choices")
            ):
                return [kind]
        except ValueError:
            continue
        else:
            if kind == "choices":
                return ["choices" if votes.options.shape[1] else "comparisons"]
            strict = sum(
                len(a.ranking or "ab") == len(a.options) and a.decisive for a in votes.answers
            )
            if strict >= 0.8 * len(columns.table) and len(votes.options) < sum(
                len(a.options) for a in votes.answers
            ):
                return [kind]
    return []


def _as_winners_and_losers(table: pd.DataFrame) -> pd.DataFrame:
    """choix holds comparisons as a list of (winner, loser), or as a square table of wins."""
    wins = len(table) > 2 or not isinstance(table.columns, pd.RangeIndex)
    if wins and table.index.equals(table.columns):
        return table.rename_axis("winner").reset_index()
    return table.set_axis(["winner", "loser"], axis=1) if [*table] == [0, 1] else table


def _with_people(votes: Votes, labels: pd.Series, index: pd.Index) -> Votes:
    """Each row is a person, whom a DataFrame's index names or else only counts."""
    counts = pd.api.types.is_integer_dtype(index) and index.name is None
    origin: Any = "count" if counts else "table"
    named = zip(votes.answers, map(plain, labels[votes.rows]), strict=True)
    return replace(votes, answers=[a._replace(rater=who, rater_from=origin) for a, who in named])


def _listed(given: Mapping[Any, Sequence[Any]] | Iterable[Sequence[Any]]) -> Votes:
    named = [*given.items()] if isinstance(given, Mapping) else [(None, each) for each in given]
    if not all(pd.api.types.is_list_like(ranking) for _, ranking in named):
        raise ValueError("Give a list of rankings, each a list: [[best, ..., worst]].")
    rows = pd.RangeIndex(1, len(named) + 1)
    options, answers = rankings.listed(
        [[[each] for each in ranking if plain(each) is not None] for _, ranking in named]
    )
    answers = [answer and answer._replace(rater_from="hand") for answer in answers]
    raters = pd.DataFrame({"rater": [plain(rater) for rater, _ in named]}, rows, dtype=object)
    columns = Columns(raters if isinstance(given, Mapping) else raters[[]], {})
    votes = as_votes(columns, "lists, best first", options, pd.Series(answers, rows, object), True)
    return replace(votes, source="The rankings")
