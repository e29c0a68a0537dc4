"""Comparisons made elsewhere, as tables of winners and losers or as rankings."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from prefwidgets.domain.table import Table
from prefwidgets.domain.values import plain
from prefwidgets.files import FilePath
from prefwidgets.preference.catalogue import Catalogue
from prefwidgets.preference.state import Answer, Option, check_choice
from prefwidgets.tables import match_columns, read_table
from prefwidgets.tables.cells import fold

Rankings: TypeAlias = (
    pd.DataFrame | FilePath | Mapping[Any, Sequence[Any]] | Iterable[Sequence[Any]]
)
_EXPORTED = ["left", "right", "choice"]
"""The columns of `study.answers` that say everything, ties and skips too."""


def from_table(
    catalogue: Catalogue, table: pd.DataFrame | FilePath, winner: str, loser: str, rater: str | None
) -> list[Answer]:
    """One answer a row. A column called rater is used if it is there."""
    if isinstance(table, pd.DataFrame):
        source, table = "the table", table.set_axis(range(1, len(table) + 1))
    else:
        keys = [winner, loser, *_EXPORTED]  # are read as written
        source, table = Path(table).name, read_table(Path(table), text=keys, numbered=True)
    exported = winner == "winner" and {*_EXPORTED} <= {*map(fold, table.columns)}
    sides = _EXPORTED if exported else [winner, loser]
    table = match_columns(table, [*sides, *filter(None, [rater])], optional=["rater"])
    choices = table["choice"].map(fold) if exported else ["left"] * len(table)
    raters = table.get(rater or "rater", [None] * len(table))
    reader, answers = _Reader(catalogue), []
    rows = zip(table.index, table[sides[0]], table[sides[1]], choices, raters, strict=True)
    for number, left, right, choice, who in rows:
        answers += reader.answers(f"Row {number} of {source}", [left, right], who, choice)
    return answers


def from_rankings(catalogue: Catalogue, rankings: Rankings) -> list[Answer]:
    """Every pair that each ranking implies."""
    named: Iterable[tuple[Any, Sequence[Any]]]
    if isinstance(rankings, str | PathLike):
        rankings = match_columns(read_table(Path(rankings)), [], optional=["rater"])
        rankings = rankings.set_index("rater") if "rater" in rankings else rankings
    if isinstance(rankings, pd.DataFrame):
        named = zip(rankings.index, rankings.to_numpy().tolist(), strict=True)
    elif isinstance(rankings, Mapping):
        named = rankings.items()
    else:
        named = ((None, ranking) for ranking in rankings)
    reader, answers = _Reader(catalogue), []
    for number, (who, ranking) in enumerate(named, 1):
        if not pd.api.types.is_list_like(ranking):
            raise ValueError("Give a list of rankings, each a list: [[best, ..., worst]].")
        listed = [each for each in ranking if plain(each) is not None]
        answers += reader.answers(f"Ranking {number}", listed, who, "left")
    return answers


def not_yet_imported(answers: list[Answer], earlier: Iterable[Answer]) -> list[Answer]:
    """Rows are matched by content and count, so a re-run adds none and true repeats survive."""

    def content(answer: Answer) -> tuple[Any, ...]:
        return answer.left, answer.right, answer.imported, answer.rater

    known, new = Counter(content(answer) for answer in earlier if answer.imported), []
    for answer in answers:
        known[content(answer)] -= 1
        if known[content(answer)] < 0:
            new.append(answer)
    return new


class _Reader:
    """Finds options as people type them: by key or title, in any case, with stray spaces."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def answers(self, where: str, best_first: list[Any], who: Any, choice: Any) -> list[Answer]:
        try:
            options = [self._option(each) for each in best_first]
            if len(set(options)) < len(options):
                raise ValueError("An option is compared with itself. Remove the repeat.")
            check_choice(choice)
        except ValueError as error:
            raise ValueError(f"{where}: {error} Nothing was added.") from None
        rater = plain(who)
        return [Answer(a, b, choice, rater, None, choice) for a, b in combinations(options, 2)]

    def _option(self, given: Any) -> Option:
        table = self._catalogue.domain
        if plain(given) is None:
            raise ValueError("An option is blank. Fill it in, or delete the row.")
        if not isinstance(table, Table) or given in table:
            return self._catalogue.option(given)
        if len(keys := self._spellings.get(fold(given), set())) == 1:
            return next(iter(keys))
        near = get_close_matches(str(given), table.labels, n=1)
        hint = f"Did you mean {near[0]!r}?" if near else f"Use a key such as {table.keys[:3]}."
        raise ValueError(f"No single option is called {given!r}. {hint}")

    @cached_property
    def _spellings(self) -> dict[str, set[Option]]:
        table, spellings = self._catalogue.domain, dict[str, set[Option]]()
        assert isinstance(table, Table)
        for key, label in zip(table.keys, table.labels, strict=True):
            for spelling in (key, label):
                spellings.setdefault(fold(spelling), set()).add(key)
        return spellings
