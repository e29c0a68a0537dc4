"""Every kind of answer as choices from sets, and their likelihood: the multinomial logit.

An option is chosen with a chance in proportion to exp(utility). A ranking chooses again from what
is left (Plackett 1975), the worst is chosen by negated utilities, and a tie shares its win. "None
of these" is one more option, and the side on which an option was shown adds to its utility.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
import scipy

from prefwidgets.domain.base import Option
from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.answers.answer import Answer

LOGITS = 1.702
"""Log-odds in one unit of the noise, in which a lead d wins with probability Φ(d)."""
MOST_SIDES, CHUNK = 12, 40_000


class Sets(NamedTuple):
    """Choices among as many options each. Arrays are by choice and option, best first."""

    options: Ints
    sides: Ints
    """Where each was shown, from 1, or 0 if that is not known."""
    won: Floats
    """How often each was chosen."""
    stages: Floats
    """How many choices were made among each option and those after it."""
    sign: Floats
    rater: Ints
    """−1 for nobody in particular."""

    @property
    def sizes(self) -> Ints:
        """How many options are left at each stage."""
        return np.arange(self.options.shape[1], 0, -1)

    def take(self, rows: Any) -> "Sets":
        return Sets(*(column[rows] for column in self))

    def expected(self, utilities: Floats) -> tuple[Floats, Floats, Floats]:
        """Averaged over draws of the utilities, on the last axis: each choice's log-likelihood,
        its gradient, and its information."""
        draws, stages = utilities.shape[2], self.stages[:, :, None]
        signed = utilities * self.sign[:, None, None]
        if signed.shape[1] == 2:
            return self._of_two(signed[:, 0] - signed[:, 1])
        signed = (signed - signed.max(1, keepdims=True)).clip(-300)
        odds = np.exp(signed)
        left = odds[:, ::-1].cumsum(1)[:, ::-1]
        fit = (self.won * signed.mean(2) - self.stages * np.log(left).mean(2)).sum(1)
        wins = (odds * (stages / left).cumsum(1)).mean(2)
        together = np.triu((odds * (stages / left**2).cumsum(1)) @ odds.swapaxes(1, 2), 1) / draws
        together += together.swapaxes(1, 2)
        information = together.sum(2)[:, :, None] * np.eye(odds.shape[1]) - together
        return fit, (self.won - wins) * self.sign[:, None], information

    def _of_two(self, leads: Floats) -> tuple[Floats, Floats, Floats]:
        """The same for pairs, several times as fast."""
        chance, (first, second) = scipy.special.expit(leads.clip(-300)), self.won.T
        fit = (first + second) * np.log(chance).mean(1) - second * leads.mean(1)
        pull = (first - (first + second) * chance.mean(1)) * self.sign
        information, lead = (first + second) * (chance * (1 - chance)).mean(1), [1, -1]
        return fit, np.outer(pull, lead), information[:, None, None] * np.outer(lead, lead)


class Choices(NamedTuple):
    """All the answers. "None of these" has the number after the last option's."""

    sets: list[Sets]
    raters: list[Any]
    """Those who are named, and did not skip everything."""

    @classmethod
    def of(cls, answers: Collection[Answer], numbers: Mapping[Option, int]) -> Self:
        answers = [answer for answer in answers if answer.choice != "skip"]
        named = dict.fromkeys(answer.rater for answer in answers if answer.rater is not None)
        raters = {who: k for k, who in enumerate(named)}
        optional = {answer.sheet for answer in answers if answer.choice == "none"}
        # Where one side always wins, the table lists the winner first.
        picks = {(a.sheet, a.choice, a.picked[:1]) for a in answers if a.sided and a.decisive}
        outcomes = Counter(sheet for sheet, *_ in picks)
        kinds = defaultdict[tuple[Any, ...], list[Answer]](list)
        for a in answers:
            shape = len(a.offered), tuple(map(len, a.ranking)), a.picked, a.choice
            kinds[*shape, a.sheet in optional, outcomes[a.sheet] > 1].append(a)
        parts = defaultdict(list)
        for (_, *form, known), alike in kinds.items():
            count, times = len(alike[0].options), np.array([[a.times] for a in alike], float)
            shown = np.fromiter((numbers[each] for a in alike for each in a.options), np.intp)
            shown = np.insert(shown.reshape(-1, count), count, len(numbers), 1)
            rater, ones = np.array([raters.get(a.rater, -1) for a in alike]), np.ones(len(alike))
            for order, won, stages, sign in _choices(count, *form):
                sides = (np.array(order) + 1) % (count + 1) * (known and count <= MOST_SIDES)
                each = shown[:, order], np.tile(sides, (len(alike), 1)), times * won, times * stages
                parts[len(order)].append(Sets(*each, sign * ones, rater))
        pieces = []
        for size in sorted(parts):
            sets = Sets(*map(np.concatenate, zip(*parts[size], strict=True)))
            step = max(CHUNK // size**2, 1)  # so that a piece fits the cache
            pieces += [sets.take(slice(k, k + step)) for k in range(0, len(sets.rater), step)]
        return cls(pieces, [*raters])

    def by(self, raters: Ints) -> list[Sets]:
        """These raters' choices, with the raters numbered anew."""
        number = np.full(len(self.raters) + 1, -1)
        number[raters] = np.arange(len(raters))
        parts = (each.take(number[each.rater] >= 0) for each in self.sets)
        return [each._replace(rater=number[each.rater]) for each in parts if len(each.rater)]

    def column(self, name: str) -> Any:
        """One of the `Sets`' arrays, with an entry for each option of each choice."""
        parts = ((getattr(each, name), each.options.shape) for each in self.sets)
        spread = [np.broadcast_to(values.T, shape[::-1]).T.ravel() for values, shape in parts]
        return np.concatenate([np.zeros(0, np.intp), *spread])


def _choices(
    count: int, sizes: tuple[int, ...], picked: tuple[int, ...], choice: str, optional: bool
) -> list[tuple[list[int], list[float], list[float], int]]:
    """An answer's choices: the positions of the options, `won`, `stages` and `sign` of each."""
    everyone = [*range(count + optional)]
    if sizes or choice == "tie":
        *places, last = sizes or (count,)
        won = [1.0] * sum(places) + [1 - 1 / last] * last  # the last of all chooses nothing
        stages = [size * (k == 0) for size in places for k in range(size)]
        return [(everyone[:count], won, [*stages, last - 1, *[0] * (last - 1)], 1)]
    best = count if choice == "none" else picked[0] if picked else int(choice == "right")
    orders = [([best, *(k for k in everyone if k != best)], 1)]
    orders += [([worst, *(k for k in range(count) if k not in picked)], -1) for worst in picked[1:]]
    first = [1.0] + [0.0] * count
    return [(order, first[: len(order)], first[: len(order)], sign) for order, sign in orders]


def indicators(labels: Ints, count: int) -> "scipy.sparse.csr_array":
    """A row for each label, with 1 in its column, unless it is −1."""
    [rows] = np.nonzero(labels >= 0)
    return scipy.sparse.csr_array((np.ones(len(rows)), (rows, labels[rows])), (len(labels), count))


@cache
def normal_draws(dimensions: int, least: int) -> Floats:
    """Dimension by draw: evenly spread, with a mean of 0 and, if they can, no correlation."""
    half = max(least // 2, min(2 ** int(np.log2(dimensions + 1) + 1), 64))
    quantiles = scipy.special.ndtri((np.arange(half) + 0.5) / half)
    draws = np.random.default_rng(0).permuted(np.tile(quantiles, (dimensions, 1)), axis=1)
    if half > dimensions + 1:
        draws = np.linalg.solve(np.linalg.cholesky(draws @ draws.T / half), draws)
    return np.hstack([draws, -draws])
