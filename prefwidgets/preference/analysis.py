"""Everything that follows from a set of answers. Each part is worked out when first needed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.features import encode
from prefwidgets.numerics import Bools, Floats, Ints
from prefwidgets.preference.answers import Answer, Choice
from prefwidgets.preference.comparisons import Comparisons
from prefwidgets.preference.models.blend import Blend, WarmStart
from prefwidgets.preference.models.kernel import Kernel
from prefwidgets.preference.models.posterior import (
    LeafPosterior,
    PairwisePosterior,
    Posterior,
    Rows,
)
from prefwidgets.preference.tree.model import PreferenceTree


@dataclass(frozen=True, eq=False)
class Analysis:
    """Options are numbered as in `options`. It depends on nothing but these fields."""

    domain: Domain
    answers: Mapping[int, Answer]
    settings: Mapping[str, Any]
    warm: Mapping[Option, list[float]]
    """Other people's utilities; see `WarmStart`."""

    @cached_property
    def numbers(self) -> Mapping[Option, int]:
        """The options to rank: all of a table's, and of a space's those shown so far."""
        shown = (option for answer in self.answers.values() for option in answer[:2])
        return self.domain.positions or {each: k for k, each in enumerate(dict.fromkeys(shown))}

    @cached_property
    def options(self) -> list[Option]:
        return [*self.numbers]

    @cached_property
    def rows(self) -> Rows:
        return Rows(self.domain.codes_of(self.options), np.arange(len(self.options)))

    @cached_property
    def shown(self) -> Ints:
        """The two options of every answer, with the winner first if there is one."""
        number = self.numbers
        pairs = [(number[answer.winner], number[answer.loser]) for answer in self.answers.values()]
        return np.array(pairs, dtype=np.intp).reshape(-1, 2)

    @cached_property
    def _choices(self) -> NDArray[np.str_]:
        return np.array([answer.choice for answer in self.answers.values()], dtype=str)

    def chose(self, choice: Choice) -> Bools:
        return self._choices == choice

    @cached_property
    def comparisons(self) -> Comparisons:
        judged = ~self.chose("skip")
        winners, losers = self.shown[judged].T
        return Comparisons.tally(winners, losers, self.chose("tie")[judged])

    @cached_property
    def net_wins(self) -> Floats:
        return self.comparisons.net_wins(len(self.options))

    @property
    def decided(self) -> bool:
        """False until some option has won more than it lost: ties and circles put none ahead."""
        return bool(self.net_wins.any())

    @cached_property
    def tree(self) -> PreferenceTree:
        tree = PreferenceTree(self.settings["noise_ratio"], self.settings["max_depth"])
        domain = self.domain
        return tree.fit_codes(domain.features, self.rows.codes, self.comparisons, domain.labels)

    @cached_property
    def kernel(self) -> Kernel:
        return Kernel(self.domain.features, self.rows.codes if self.domain.finite else None)

    @cached_property
    def blend(self) -> Blend:
        comparisons, warm = self.comparisons, None
        if not self.decided:  # a circle says that its options are equal, as ties do
            tied = np.ones(len(comparisons), dtype=bool)
            comparisons = Comparisons(
                comparisons.winners, comparisons.losers, tied, comparisons.counts
            )
        if self.warm:
            ids = [self.numbers.get(each, -(10**9) - k) for k, each in enumerate(self.warm)]
            anchors = Rows(self.domain.codes_of([*self.warm]), np.array(ids))
            warm = WarmStart(anchors, np.array([*self.warm.values()]))
        return Blend(self.kernel, self.tree, comparisons, warm)

    @cached_property
    def posterior(self) -> Posterior:
        """The model by which the strategy ranks options."""
        if self.settings["strategy"] == "tree":
            return LeafPosterior(self.tree)
        if self.settings["strategy"] == "gp":
            unit, pairs = encode(self.tree.features, self.rows.codes), self.comparisons.decisive
            pairs = pairs[(unit[pairs.winners] != unit[pairs.losers]).any(1)]
            if self.decided and pairs:
                return PairwisePosterior(
                    self.tree, pairs, self.settings["seed"] + len(self.answers)
                )
            return LeafPosterior(self.tree)
        return self.blend

    @cached_property
    def mean(self) -> Floats:
        return np.concatenate([self.posterior.mean(chunk) for chunk in self.rows.chunks(5000)])

    @cached_property
    def order(self) -> Ints:
        """Best first. Options that the model cannot tell apart go by their own meetings."""
        _, group = np.unique(self.mean.round(9), return_inverse=True)
        pairs = self.comparisons
        among = pairs[group[pairs.winners] == group[pairs.losers]]
        wins, losses = among.wins(len(group)), among.losses(len(group))
        return np.lexsort((-self.net_wins, -wins, losses > 0, losses > wins, -group))

    @property
    def favourite(self) -> int | None:
        return int(self.order[0]) if self.decided else None

    def utilities(self, rows: Rows) -> tuple[Floats, Floats]:
        """Means and standard deviations, on the scale of the leaves.

        Answers fix only differences. The leaves sum to zero, and any other model is shifted so that
        the average option has the same utility as in the tree; sd is of the lead over that average.
        """
        if isinstance(self.posterior, LeafPosterior):
            mean, variance, _ = self.posterior.moments(rows, rows.take(slice(0)))
            # A lone leaf's variance of 0 is no evidence, so its options keep the prior's.
            return mean, np.sqrt(variance + (len(self.tree.paths) == 1))
        if not len(rows.ids):
            return np.zeros(0), np.zeros(0)
        everyone = self.rows if self.options else rows
        typical = everyone.take(slice(None, None, len(everyone.ids) // 200 + 1))
        centre = self.posterior.moments(typical, typical)
        parts = [self.posterior.moments(chunk, typical) for chunk in rows.chunks(500)]
        mean = np.concatenate([part.mean for part in parts]) - centre.mean.mean()
        variance = np.concatenate([part.variance - 2 * part.covariance.mean(1) for part in parts])
        shift = LeafPosterior(self.tree).mean(typical).mean()
        return mean + shift, np.sqrt((variance + centre.covariance.mean()).clip(0))
