"""Comparisons made elsewhere, as tables of winners and losers or as rankings."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from prefwidgets.domain.base import Domain
from prefwidgets.domain.values import plain
from prefwidgets.files import FilePath
from prefwidgets.preference.answers import Answer, check_choice
from prefwidgets.tables import match_columns, read_table
from prefwidgets.tables.cells import fold

Rankings: TypeAlias = (
    pd.DataFrame | FilePath | Mapping[Any, Sequence[Any]] | Iterable[Sequence[Any]]
)
_EXPORTED = ["left", "right", "choice"]
"""The columns of `study.answers` that say everything, ties and skips too."""


def from_table(
    domain: Domain, table: pd.DataFrame | FilePath, winner: str, loser: str, rater: str | None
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
    answers = []
    rows = zip(table.index, table[sides[0]], table[sides[1]], choices, raters, strict=True)
    for number, left, right, choice, who in rows:
        answers += _answers(domain, f"Row {number} of {source}", [left, right], who, choice)
    return answers


def from_rankings(domain: Domain, rankings: Rankings) -> list[Answer]:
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
    answers = []
    for number, (who, ranking) in enumerate(named, 1):
        if not pd.api.types.is_list_like(ranking):
            raise ValueError("Give a list of rankings, each a list: [[best, ..., worst]].")
        listed = [each for each in ranking if plain(each) is not None]
        answers += _answers(domain, f"Ranking {number}", listed, who, "left")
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


def _answers(
    domain: Domain, where: str, best_first: list[Any], who: Any, choice: Any
) -> list[Answer]:
    try:
        if any(plain(each) is None for each in best_first):
            raise ValueError("An option is blank. Fill it in, or delete the row.")
        options = [*map(domain.find, best_first)]
        if len(set(options)) < len(options):
            raise ValueError("An option is compared with itself. Remove the repeat.")
        check_choice(choice)
    except ValueError as error:
        raise ValueError(f"{where}: {error} Nothing was added.") from None
    return [Answer(a, b, choice, plain(who), imported=choice) for a, b in combinations(options, 2)]
