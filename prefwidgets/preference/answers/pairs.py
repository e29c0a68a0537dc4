"""The pairs that answers imply, as arrays: who gave each, and how much it weighs."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
import scipy

from prefwidgets.domain.base import Option
from prefwidgets.numerics import Bools, Floats, Ints
from prefwidgets.preference.answers.answer import Answer
from prefwidgets.preference.answers.comparisons import Comparisons

GAPS = 20
"""A long ranking is summed over about this many gaps between places, and not over all."""
NEIGHBOURS = 2
"""The weight of neighbours in one person's ranking that nothing contradicts, so that it is not
reordered merely because their features suggest another order."""


@dataclass(frozen=True)
class Pairs:
    """A row for each choice, skips included, and several for a ranking, in the answers' order."""

    shown: Ints
    """The two options, with the winner first if there is one."""
    tied: Bools
    skipped: Bools
    weights: Floats
    answer: Ints
    """The number of the answer that implies it."""
    rater: Ints
    """The position in `raters` of whoever gave it, or −1 if they are not named."""
    raters: list[Any]

    @classmethod
    def of(cls, answers: Mapping[int, Answer], numbers: Mapping[Option, int]) -> Self:
        given = [*answers.values()]
        raters = [each for each in dict.fromkeys(a.rater for a in given) if each is not None]
        position = {rater: k for k, rater in enumerate(raters)}
        broken = {k: _broken(a, numbers) for k, a in enumerate(given) if len(a.options) > 2}
        sizes = np.ones(len(given), np.intp)
        sizes[[*broken]] = [len(pairs) for pairs, _, _ in broken.values()]
        starts = sizes.cumsum() - sizes

        def column(values: list[Any], dtype: type = np.intp) -> Any:
            return np.repeat(np.array(values, dtype), sizes)

        winner = column([numbers[a.winner] for a in given])
        shown = np.column_stack([winner, column([numbers[a.loser] for a in given])])
        choice, shares = column([a.choice for a in given], str), np.ones(len(shown))
        tied = choice == "tie"
        for k, each in broken.items():
            rows = slice(starts[k], starts[k] + sizes[k])
            shown[rows], tied[rows], shares[rows] = each
        if broken and len(raters) < 2 and _agree(shown[~tied & (choice != "skip")], len(numbers)):
            for k in (k for k in broken if given[k].ranking):  # its neighbours come first
                shares[starts[k] : starts[k] + len(given[k].options) - 1] = NEIGHBOURS
        weights = shares * column([a.times for a in given], float)
        rater = column([position.get(a.rater, -1) for a in given])
        skipped = np.isin(choice, ["skip", "none"])
        return cls(shown, tied, skipped, weights, column([*answers]), rater, raters)

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, rows: Any) -> Self:
        *columns, raters = vars(self).values()
        return type(self)(*(column[rows] for column in columns), raters=raters)  # type: ignore[misc]

    @property
    def judged(self) -> Self:
        return self[~self.skipped]

    def comparisons(self) -> Comparisons:
        judged = self.judged
        winners, losers = judged.shown.T
        return Comparisons.tally(winners, losers, judged.tied, judged.weights)


def _agree(wins: Ints, options: int) -> bool:
    """Whether one order of the options has every winner above its loser."""
    beats = scipy.sparse.csr_array((np.ones(len(wins)), wins.T), (options, options))
    return scipy.sparse.csgraph.connected_components(beats, connection="strong")[0] == options


def _broken(answer: Answer, numbers: Mapping[Option, int]) -> tuple[Ints, Bools, Floats]:
    """A ranking's pairs, whether each is tied, and its weight."""
    places = answer.places
    options = np.array([numbers[option] for place in places for option in place])
    place = np.repeat(np.arange(len(places)), [*map(len, places)])
    pairs, weights = _pairs_of_places(len(options))
    tied = np.equal(*place[pairs].T)
    kept = np.not_equal(*options[pairs].T) & ~(tied & bool(answer.picked))
    return options[pairs[kept]], tied[kept], weights[kept]


@cache
def _pairs_of_places(count: int) -> tuple[Ints, Floats]:
    """The pairs of a ranking hang together: an option's net wins vary (n + 1) / 3 times as much as
    in independent answers (Friedman 1937). So each pair weighs the inverse of that."""
    every = np.arange(1, count)
    some = np.unique(np.geomspace(1, count - 1, GAPS).round().astype(np.intp))
    gaps = every if count <= 2 * GAPS else some
    stand_for = np.bincount(np.abs(every[:, None] - gaps).argmin(1), count - every)
    pairs = np.vstack([np.arange(count - gap)[:, None] + [0, gap] for gap in gaps])
    return pairs, np.repeat(stand_for / (count - gaps), count - gaps) * 3 / (count + 1)
