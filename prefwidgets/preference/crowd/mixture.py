"""A population as several normals that share one covariance: its latent classes."""

from typing import Self

import numpy as np
import scipy

from prefwidgets.numerics import Floats
from prefwidgets.preference.crowd.population import Population, Tastes, marginal

ROUNDS, STARTS, REFINEMENTS, MOST_CLASSES = 12, 4, 10, 6
STRENGTH_SD = 0.35
"""How much people who share a taste differ in how firmly they follow it, as a share of it."""
WIDEST = 2
"""People whose weights have more than so many times the usual variance are not of one kind."""
CLASS_EVIDENCE = 5.0
"""The log Bayes factor that one more class needs: "very strong" for Kass and Raftery."""
LAPLACE_ERROR = 0.1
"""By about this much for each weight, a needless class is overrated on made-up surveys."""


class Mixture:
    """Fitted by expectation-maximisation to each rater's Gaussian likelihood.

    People of one class vary by `covariance`, and the classes vary by `between`.
    """

    def __init__(
        self, population: Population, count: int, covariance: Floats, between: Floats, seed: int = 0
    ) -> None:
        self._between = between
        self._population, self.tastes, self.covariance = population, population.sampled, covariance
        self._careful = self.tastes.careful
        self.centres = _spread_out(self.tastes.mean, count, seed)
        self.shares = np.full(count, 1 / count)
        self._climb(ROUNDS)

    @classmethod
    def of(cls, population: Population, count: int) -> Self:
        """With so many classes.

        Within a class the weights vary on their own, and a little in the strength of the whole
        taste. So the classes sum up any other pattern in how people differ.
        """
        plain = np.diag(population.usual) + STRENGTH_SD**2 * np.outer(*[population.mean] * 2)
        # The population's own covariance would favour whatever split these raters suggest.
        between = np.diag(np.maximum(population.usual, population.covariance.diagonal() / 4))
        starts = (cls(population, count, plain, between, seed) for seed in range(STARTS))
        return max(starts, key=lambda mixture: mixture.evidence)._refined()

    @classmethod
    def best(cls, population: Population) -> Self:
        """With as many classes as the answers bear out."""
        best, needed = cls.of(population, 1), CLASS_EVIDENCE + LAPLACE_ERROR * len(population.mean)
        for more in range(2, min(MOST_CLASSES, len(population.sample)) + 1):
            rival, added = cls.of(population, more), more - len(best.shares)
            if (gain := rival.evidence - best.evidence) > added * needed:
                best = rival
            elif gain < 0 or added > 1:
                break
        return best

    def _climb(self, rounds: int) -> None:
        population, prior = self._population, np.linalg.inv(self._between)
        information, shift, _ = marginal(self.tastes, self.covariance)
        for _ in range(rounds):
            fits = self._fits(information, shift)
            members = scipy.special.softmax(fits, 1) * self._careful[:, None]
            self.shares = (members.sum(0) + 1) / (members.sum() + len(self.shares))
            precisions = np.tensordot(members.T, information, 1) + prior
            pulls = members.T @ shift + prior @ population.mean
            self.centres = np.linalg.solve(precisions, pulls[:, :, None])[:, :, 0]
        apart = self.centres - population.mean
        _, narrowing = np.linalg.slogdet(precisions @ self._between)
        occam = (apart @ prior * apart).sum() + narrowing.sum()
        fit = self._careful @ scipy.special.logsumexp(self._fits(information, shift), 1)
        self.evidence = fit - occam / 2
        """Its log, by Laplace's method, up to a constant."""

    def _refined(self) -> Self:
        """Go through the answers again, each rater's near their class, and learn the variances."""
        usual = self._population.usual
        kind = np.unique(usual, return_inverse=True)[1]
        strength = self.covariance - np.diag(usual)
        most = (np.bincount(kind, self._population.covariance.diagonal()) / np.bincount(kind))[kind]
        most = np.minimum(most, WIDEST * usual)
        for left in reversed(range(REFINEMENTS)):
            near = self.members(self.tastes) @ self.centres
            self.tastes = self._population.revisited(near, self.covariance, self.tastes)
            self._climb(2)
            information, shift, _ = marginal(self.tastes, self.covariance)
            if left:  # MacKay's update, of one variance for each kind of weight
                members = self.members(self.tastes) * self._careful[:, None]
                pulls = shift[:, None] - (information @ self.centres.T).swapaxes(1, 2)
                squares = np.tensordot(members, pulls**2) * usual
                determined = np.tensordot(self._careful, information, 1).diagonal() * usual
                total, number = (np.bincount(kind, each)[kind] for each in (squares, determined))
                usual = (usual * total + self._population.usual) / (number + 1)
                self.covariance = np.diag(usual := np.minimum(usual, most)) + strength
        here = (shift * near).sum(1) - np.einsum("rd,rde,re->r", near, information, near) / 2
        self.evidence += self._careful @ (self.tastes.evidence - here)
        return self

    def _fits(self, information: Floats, shift: Floats) -> Floats:
        quadratic = ((information @ self.centres.T) * self.centres.T).sum(1)
        return shift @ self.centres.T - quadratic / 2 + np.log(self.shares)

    def members(self, tastes: Tastes) -> Floats:
        """Rater by class: the chance that they are in it."""
        return scipy.special.softmax(self._fits(*marginal(tastes, self.covariance)[:2]), 1)

    def everyone(self) -> Floats:
        """The same for all. A Gaussian likelihood is rough far from its centre, so the sample's
        answers are gone through again for each class."""
        population, sample = self._population, self._population.sample
        members = self.members(population.tastes)
        if len(self.centres) > 1:
            fits = [population.fitted(sample, c, self.covariance).evidence for c in self.centres]
            members[sample] = scipy.special.softmax(np.transpose(fits) + np.log(self.shares), 1)
        return members

    def personal(self, tastes: Tastes) -> tuple[Floats, Floats, Floats]:
        """For a single rater: their chance of each class, mean in each, and covariance."""
        [information], [shift], [own] = found = marginal(tastes, self.covariance)
        means = self.centres + (shift - self.centres @ information) @ self.covariance
        return scipy.special.softmax(self._fits(*found[:2])[0]), means, own


def _spread_out(points: Floats, count: int, seed: int) -> Floats:
    """Some of the points, each drawn by its squared distance from those before (k-means++)."""
    rng, distances, chosen = np.random.default_rng(seed), np.full(len(points), 1e9), []
    for _ in range(count):
        chosen.append(points[rng.choice(len(points), p=distances / distances.sum())])
        distances = np.minimum(distances, ((points - chosen[-1]) ** 2).sum(1) + 1e-9)
    return np.array(chosen)
