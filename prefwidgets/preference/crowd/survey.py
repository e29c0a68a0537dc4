"""Which studies are surveys, and what a survey's model predicts of one rater or of new people."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from prefwidgets.domain.base import Domain, Option
from prefwidgets.numerics import Floats
from prefwidgets.preference.answers.answer import Answer
from prefwidgets.preference.crowd.design import SIDE
from prefwidgets.preference.crowd.effects import SurveyEffects
from prefwidgets.preference.crowd.likelihood import Choices, normal_draws
from prefwidgets.preference.crowd.logit import Logit
from prefwidgets.preference.crowd.mixture import Mixture
from prefwidgets.preference.crowd.population import Population
from prefwidgets.preference.models.posterior import Rows

MANY = 600
"""One person's model solves a dense system of the options or of the pairs, whichever are fewer."""
CLEAR = 3
"""A lean to one side is there once it is this many standard errors from none."""
CLASSES, DRAWS = 10, 512


@dataclass(frozen=True, eq=False)
class Survey:
    """Each part is fitted when it is first needed."""

    domain: Domain
    rows: Rows
    answers: Collection[Answer]
    numbers: Mapping[Option, int]
    directions: Sequence[int]

    def applies(self, *, warm: bool) -> bool:
        """Whether the answers are a survey's. Otherwise they are one person's interview.

        This is the only place where that is decided. An interview is pairs, and perhaps one
        ranking, with no lean to one side. Raters who all say the very same are as one person.
        """
        judged = [answer for answer in self.answers if answer.choice != "skip"]
        if len(judged) > MANY < len({option for answer in judged for option in answer.options}):
            return True
        if any(answer.offered or answer.choice == "none" for answer in judged):
            return not warm
        said = defaultdict[Any, set[Any]](set)
        for answer in judged:
            said[answer.rater].add(answer.content)
        said.pop(None, None)
        rankings = {answer.content for answer in judged if answer.ranking}
        if len({*map(frozenset, said.values())}) > 1 or len(rankings) > 1:
            return not warm
        longest = max((len(answer.options) for answer in judged), default=0)
        sided = not warm and any(answer.sided for answer in judged)
        return longest > MANY or (sided and self._leans)

    @property
    def _leans(self) -> bool:
        sides = (self.logit.kind == SIDE) & (self.logit.scale > 0)
        errors = np.linalg.norm(np.diff(self.logit.root[sides], axis=0), axis=1)
        return bool((abs(np.diff(self.logit.weights[sides])) > CLEAR * errors).any())

    @cached_property
    def choices(self) -> Choices:
        return Choices.of(self.answers, self.numbers)

    @cached_property
    def logit(self) -> Logit:
        return Logit(self.domain, self.rows, self.choices, self.directions)

    @cached_property
    def effects(self) -> SurveyEffects:
        return SurveyEffects(self.logit)

    @cached_property
    def population(self) -> Population:
        return Population(self.logit, named=self.domain.named)

    @cached_property
    def positions(self) -> dict[Any, int]:
        """Of each rater, in the `population`."""
        return {rater: k for k, rater in enumerate(self.choices.raters)}

    @cached_property
    def _shape(self) -> Mixture:
        count, covariance = min(CLASSES, len(self.positions)), self.population.covariance
        return Mixture(self.population, count, covariance / 2, covariance)

    def weights(self, rater: Any = None) -> Floats:
        """Weight by draw: of one rater, or of a new person.

        Tastes are seldom quite normal, so half the draws come from a mixture of several normals.
        """
        population, mixture = self.population, self._shape
        mean, covariance = population.mean, population.covariance
        shares, means, within = mixture.shares, mixture.centres, mixture.covariance
        if rater is not None:
            tastes = population.of(self.positions[rater])
            [mean], [covariance] = tastes.mean, tastes.covariance
            shares, means, within = mixture.personal(tastes)
        noise = normal_draws(len(mean), DRAWS)
        # Each draw has its mirror image in the same class.
        quantiles = (np.arange(DRAWS // 2) + 0.5) / (DRAWS // 2)
        classes = np.tile(np.searchsorted(shares.cumsum()[:-1], quantiles), 2)
        normal = mean[:, None] + np.linalg.cholesky(covariance) @ noise
        return np.hstack([normal, means[classes].T + np.linalg.cholesky(within) @ noise])

    @cached_property
    def _attentive(self) -> float:
        """The share of choices that follow a taste, by maximum likelihood. The rest are even."""
        shares, weights = np.linspace(0.5, 0.99, 50), self.weights()[:, :: DRAWS // 64]
        fits = np.zeros(len(shares))
        for sets, columns in self.population.answered:
            first = scipy.special.softmax(sets.sign[:, None, None] * columns @ weights, 1).mean(2)
            mixed = shares[:, None] * first[:, 0] + (1 - shares[:, None]) / first.shape[1]
            fits += np.log(mixed) @ sets.won[:, 0]
        return shares[fits.argmax()]

    def shares(self, rows: Rows, none: Any, rater: Any = None) -> Floats:
        """The chance that each option is chosen. Those marked in `none` are "none of these".

        Where that could be chosen and is not among them, these are shares of those who choose.
        Someone careless chooses evenly.
        """
        population = self.population
        columns = np.where(none[:, None], population.none, population.at(rows))
        if population.optional and not none.any():
            columns = np.vstack([columns, population.none])
        chances = scipy.special.softmax(columns @ self.weights(rater), 0).mean(1)[: len(none)]
        if rater is None:
            careful = self._attentive
        else:
            [careful] = population.of(self.positions[rater]).careful
        return careful * chances / chances.sum() + (1 - careful) / len(chances)
