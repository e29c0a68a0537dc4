"""Everything that follows from a set of answers. Each part is worked out when first needed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from typing import Any

import numpy as np

from prefwidgets.domain.base import Domain, Option, key_now
from prefwidgets.domain.features import encode
from prefwidgets.extras import needing
from prefwidgets.numerics import Bools, Floats, Ints
from prefwidgets.preference.answers.answer import Answer
from prefwidgets.preference.answers.comparisons import Comparisons
from prefwidgets.preference.answers.pairs import Pairs
from prefwidgets.preference.crowd.effects import SurveyEffects
from prefwidgets.preference.crowd.logit import Logit
from prefwidgets.preference.crowd.survey import Survey
from prefwidgets.preference.knowledge import SIGNS, Requirements, requirements_of
from prefwidgets.preference.models.basis import Basis
from prefwidgets.preference.models.effects import Effects
from prefwidgets.preference.models.evidence import GaussianEvidence, SequentialEvidence, are_few
from prefwidgets.preference.models.gp import UtilityGP, WarmStart
from prefwidgets.preference.models.hypotheses import Hypotheses, weigh
from prefwidgets.preference.models.posterior import LeafPosterior, Moments, Posterior, Rows
from prefwidgets.preference.tree.fitted import Tree
from prefwidgets.preference.tree.guided import GuidedTree
from prefwidgets.preference.wording import Wording, wording_of

TYPICAL = 200
TOO_EARLY = 6
"""With fewer answers than this, any two features may have moved together by chance."""


@dataclass(frozen=True, eq=False)
class Analysis:
    """Options are numbered as in `options`. It depends on nothing but these fields."""

    domain: Domain
    answers: Mapping[int, Answer]
    settings: Mapping[str, Any]
    warm: Mapping[Option, list[float]]
    """Other people's utilities; see `WarmStart`."""
    weighed: Hypotheses | None = None
    """To be taken as they are, and not weighed again by these answers."""

    @cached_property
    def numbers(self) -> Mapping[Option, int]:
        """The options to rank: all of a table's, and of a space's those shown so far."""
        shown = (option for answer in self.answers.values() for option in answer.options)
        return self.domain.positions or {each: k for k, each in enumerate(dict.fromkeys(shown))}

    @cached_property
    def options(self) -> list[Option]:
        return [*self.numbers]

    @cached_property
    def rows(self) -> Rows:
        return Rows(self.domain.codes_of(self.options), np.arange(len(self.options)))

    @cached_property
    def anyone_chose_none(self) -> bool:
        return any(answer.choice == "none" for answer in self.answers.values())

    def rows_for(self, options: Sequence[Option]) -> Rows:
        """Of any options, among these or not."""
        ids = [self.numbers.get(option, -1 - k) for k, option in enumerate(options)]
        return Rows(self.domain.codes_of(options), np.array(ids))

    def described(self, k: int) -> str:
        return self.with_key(self.options[k], self.domain.described(self.options[k]))

    def with_key(self, option: Option, name: str) -> str:
        """A name that is a number would be taken for the key, so the two are told apart."""
        naming, key = self.domain.naming, self.domain.public(option)
        misleads = naming is not None and name.replace(",", "").isdecimal() and name != str(key)
        return f"{naming} {name} (key {key})" if misleads else name

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs.of(self.answers, self.numbers)

    @cached_property
    def comparisons(self) -> Comparisons:
        return self.pairs.comparisons()

    @cached_property
    def decided(self) -> bool:
        """False until some option has won more than it lost: ties and circles put none ahead."""
        return bool(self.comparisons.net_wins(len(self.options)).round(9).any())

    # What was known beforehand.

    @cached_property
    def directions(self) -> tuple[int, ...]:
        """For each feature, +1 or −1 where a direction is assumed, and otherwise 0."""
        signs = {name: SIGNS.get(word, 0) for name, word in self.settings.get("assume", {}).items()}
        features = self.domain.features
        return tuple(signs.get(str(f.name), 0) * (f.kind != "category") for f in features)

    @cached_property
    def requirements(self) -> Requirements:
        return requirements_of(self.domain.features, self.settings)

    @cached_property
    def allowed(self) -> Bools:
        """Whether each option meets the requirements and, in a table, the constraints."""
        offered = self.domain.offers(self.options) if self.domain.finite else True
        return self.requirements.allows(self.rows.codes) & offered

    @cached_property
    def wording(self) -> Wording:
        """Many people have no one favourite."""
        wording, several = wording_of(self.settings), len(self.pairs.raters) > 1
        return wording._replace(favourite="top option") if several else wording

    # The models.

    @cached_property
    def basis(self) -> Basis:
        return _basis(self.domain, self.directions)

    @cached_property
    def _telling(self) -> Comparisons:
        """The comparisons, with a circle saying that its options are equal, as ties do."""
        pairs = self.comparisons
        return pairs if self.decided else replace(pairs, tied=np.ones(len(pairs), dtype=bool))

    @cached_property
    def survey(self) -> Survey:
        return Survey(self.domain, self.rows, self.answers.values(), self.numbers, self.directions)

    @cached_property
    def is_survey(self) -> bool:
        """Whether the survey's model takes the place of the one for a person's interview."""
        return self.survey.applies(warm=bool(self.warm))

    @property
    def few(self) -> bool:
        """Whether the hypotheses are weighed first, answer by answer, and the model built on them.

        With many answers the model is fitted first, and they are weighed by its likelihood.
        """
        return not self.is_survey and are_few(self.comparisons)

    @cached_property
    def hypotheses(self) -> Hypotheses:
        """Which features matter, by these answers alone."""
        if self.weighed:
            return self.weighed
        if are_few(self.comparisons):
            return weigh(self.basis, SequentialEvidence(self.basis, self.rows, self._telling))
        return weigh(self.basis, GaussianEvidence(self.basis, self._personal.likelihood))

    @property
    def chances(self) -> Floats:
        return self.survey.effects.chances if self.is_survey else self.hypotheses.chances

    @cached_property
    def effects(self) -> Effects:
        return Effects(self.hypotheses, self._personal, self.typical)

    @property
    def feature_effects(self) -> Effects | SurveyEffects:
        return self.survey.effects if self.is_survey else self.effects

    @property
    def confounded(self) -> list[tuple[int, int]]:
        """Pairs of features that the answers cannot yet tell apart."""
        early = self.comparisons.counts.sum() < TOO_EARLY
        return [] if early else self.feature_effects.confounded

    @property
    def _own_model(self) -> UtilityGP | Logit:
        """Without any warm start, so that other people's reasons are never given as these."""
        return self.survey.logit if self.is_survey else self._personal

    @cached_property
    def _personal(self) -> UtilityGP:
        hypotheses = self.hypotheses if self.few else None
        return UtilityGP(self.basis, self.rows, self._telling, hypotheses)

    @cached_property
    def own_mean(self) -> Floats:
        return self._means(self._own_model)

    @cached_property
    def model(self) -> UtilityGP | Logit:
        """The default model."""
        if not self.warm or self.is_survey:
            return self._own_model
        warm = WarmStart(self.rows_for([*self.warm]), np.array([*self.warm.values()]))
        return UtilityGP(self.basis, self.rows, self._telling, None, warm)

    @cached_property
    def tree(self) -> Tree:
        """Guided by the model, unless the strategy is the paper's."""
        if self.settings["strategy"] == "tree":
            return self.unrestricted_tree
        return self._grown(GuidedTree, self.settings["max_leaves"])

    @cached_property
    def unrestricted_tree(self) -> Tree:
        return self._grown(Tree, None)

    def _grown(self, kind: type[Tree], max_leaves: int | None) -> Tree:
        labels = None if self.is_survey and not self.domain.named else self.domain.labels
        given = self.domain.features, self.rows.codes, self.comparisons, labels
        settings = self.settings["noise_ratio"], self.settings["max_depth"], max_leaves
        return kind(*given, *settings, reference=self)

    @cached_property
    def posterior(self) -> Posterior:
        """The model by which the strategy ranks options."""
        if self.settings["strategy"] == "tree":
            return LeafPosterior(self.tree)
        if self.settings["strategy"] == "gp" and self.decided:
            unit, pairs = encode(self.domain.features, self.rows.codes), self.comparisons.decisive
            if pairs := pairs[(unit[pairs.winners] != unit[pairs.losers]).any(1)]:
                with needing("botorch", 'strategy="gp"'):
                    from prefwidgets.preference.models.pairwise_gp import PairwisePosterior

                seed = self.settings["seed"] + len(self.answers)
                return PairwisePosterior(self.domain.features, unit, pairs, seed)
        return self.model

    # The ranking.

    @cached_property
    def mean(self) -> Floats:
        """Of each option, in units of the noise."""
        own = isinstance(self.posterior, UtilityGP | Logit) and not self.warm
        return self.own_mean if own else self._means(self.posterior)

    def _means(self, posterior: Posterior) -> Floats:
        return np.concatenate([posterior.mean(chunk) for chunk in self.rows.chunks(2000)])

    @cached_property
    def order(self) -> Ints:
        """The allowed options, best first. Those that the model has level go by their meetings."""
        _, group = np.unique(self.mean.round(9), return_inverse=True)
        pairs = self.comparisons
        among = pairs[group[pairs.winners] == group[pairs.losers]]
        wins, losses = among.wins(len(group)), among.losses(len(group))
        net_wins = pairs.net_wins(len(group)).round(9)
        order = np.lexsort((-net_wins, -wins, losses > 0, losses > wins, -group))
        return order[self.allowed[order]]

    @property
    def favourite(self) -> int | None:
        return int(self.order[0]) if self.decided and len(self.order) else None

    @cached_property
    def typical(self) -> Rows:
        """Some options from all over the table or the space."""
        if not self.domain.finite:
            return Rows.untried(self.domain.sample(TYPICAL, np.random.default_rng(0)))
        return self.rows.thinned(TYPICAL)

    # One scale for the ranking, the effects and the leaves. Its zero is the average option.

    @cached_property
    def _average(self) -> tuple[Rows, Moments]:
        """Some options whose average stands for that of them all."""
        rows = self.rows.thinned(TYPICAL) if self.options else self.typical
        return rows, self.posterior.moments(rows, rows)

    @cached_property
    def scale(self) -> float:
        """Turns units of the noise into the paper's unit, which `noise_ratio` sets.

        There utilities have a prior variance of 1, so a taste that varies more is shrunk to that.
        """
        mean, variance, covariance = self._average[1]
        spread = np.sqrt(max(mean.var() + variance.mean() - covariance.mean(), 1e-12))
        return float(min(np.sqrt(2 * self.settings["noise_ratio"]), 1 / spread))

    def utilities(self, rows: Rows) -> tuple[Floats, Floats]:
        """The mean and standard deviation of each option's lead over the average option."""
        if isinstance(self.posterior, LeafPosterior):
            leaves = self.tree.route(rows.codes)
            # A lone leaf's variance of 0 is no evidence, so its options keep the prior's.
            lone = not self.tree.forks
            return self.tree.mean[leaves], np.sqrt(self.tree.variance[leaves] + lone)
        if not len(rows.ids):
            return np.zeros(0), np.zeros(0)
        average, centre = self._average
        parts = [self.posterior.moments(chunk, average) for chunk in rows.chunks(500)]
        mean = np.concatenate([part.mean for part in parts])
        mean -= (self.mean if self.options else centre.mean).mean()
        variance = np.concatenate([part.variance - 2 * part.covariance.mean(1) for part in parts])
        sd = np.sqrt((variance + centre.covariance.mean()).clip(0))
        return mean * self.scale, sd * self.scale

    def averages(self, groups: Ints) -> tuple[Floats, Floats]:
        """The mean and covariance of each group's average of those leads.

        In a long table the covariance is that of an even sample from each group.
        """
        sizes, (rows, moments) = np.bincount(groups), self._average
        if len(rows.ids) < len(groups):
            members = (self.rows.take(np.flatnonzero(groups == k)) for k in range(len(sizes)))
            rows = reduce(Rows.followed_by, (m.thinned(TYPICAL // len(sizes) + 1) for m in members))
            moments = self.posterior.moments(rows, rows)
        shares = np.eye(len(sizes))[groups[rows.ids]]
        contrasts = (shares / shares.sum(0)) @ (np.eye(len(sizes)) - sizes[:, None] / len(groups))
        mean = np.bincount(groups, self.mean - self.mean.mean()) / sizes
        return mean * self.scale, contrasts.T @ moments.covariance @ contrasts * self.scale**2


@lru_cache(maxsize=8)
def _basis(domain: Domain, directions: tuple[int, ...]) -> Basis:
    """It does not depend on the answers, so it is kept from one to the next."""
    if not domain.finite:
        return Basis(domain.features, None, directions)
    same = np.array([domain.positions.get(key_now(o), k) for o, k in domain.positions.items()])
    return Basis(domain.features, domain.codes_of([*domain.positions]), directions, same)
