"""Each rater's own taste, given each kind that they might be of.

A rater of a kind with the leads d has the leads s·d + Vz. The strength s and the quirks z are
Gaussian, and V holds the main directions in which tastes can differ. Without them, one taste that
people follow loosely would be cut into as many kinds as the data allow.
"""

from typing import NamedTuple

import numpy as np
import scipy

from prefwidgets.numerics import Floats
from prefwidgets.preference.crowd.priors import (
    CARELESS,
    CARELESS_STRENGTH,
    QUIRK_VARIANCE,
    STRENGTH_SD,
)

ROUNDS, LONGEST_STEP = 12, 2.5


class Answered(NamedTuple):
    """Arrays by rater and pair. A rater with fewer pairs is padded with pairs of no weight."""

    design: Floats
    """Kind by rater by pair by direction: the kind's lead, and then V."""
    outcome: Floats
    weight: Floats


class Population(NamedTuple):
    shares: Floats
    """Of each kind, and last of those who answer at random."""
    centres: Floats
    """Kind by direction: the mean of s and z."""
    quirk_variance: float

    @classmethod
    def usual(cls, shares: Floats, directions: int) -> "Population":
        centres = np.eye(1, directions).repeat(len(shares), 0)
        return cls(np.append(shares * (1 - CARELESS), CARELESS), centres, QUIRK_VARIANCE)

    @property
    def variances(self) -> Floats:
        return np.append(STRENGTH_SD**2, np.full(self.centres.shape[1] - 1, self.quirk_variance))


class Tastes(NamedTuple):
    """Laplace's posterior of s and z, by kind and rater."""

    modes: Floats
    covariances: Floats
    chances: Floats
    """Of being of each kind, and last of answering at random."""
    evidence: float

    @property
    def members(self) -> Floats:
        """The chance of each kind, supposing that the rater took care."""
        chances = self.chances[:-1] + 1e-300
        return chances / chances.sum(0)


def tastes(answered: Answered, population: Population, start: Floats | None = None) -> Tastes:
    design, outcome, weight = answered
    centres, variances = population.centres[:, None], population.variances
    modes = centres.repeat(design.shape[1], 1) if start is None else start
    for _ in range(8 if start is None else 2):
        chance = scipy.special.expit(_times(design, modes))
        information = design.swapaxes(2, 3) * (weight * chance * (1 - chance))[:, :, None]
        precisions = information @ design + np.diag(1 / variances)
        covariances = np.linalg.inv(precisions)
        pull = _times(design.swapaxes(2, 3), weight * (outcome - chance))
        step = _times(covariances, pull - (modes - centres) / variances)
        longest = np.abs(_times(design, step)).max(2, keepdims=True, initial=LONGEST_STEP)
        modes = modes + step * LONGEST_STEP / longest
    leads = _times(design, modes)
    fit = (weight * (scipy.special.log_expit(leads) - (1 - outcome) * leads)).sum(2)
    cost = ((modes - centres) ** 2 / variances).sum(2) + np.linalg.slogdet(precisions * variances)[
        1
    ]
    joint = np.vstack([fit - cost / 2, -np.log(2) * weight.sum(1)])
    joint += np.log(population.shares)[:, None]
    total = scipy.special.logsumexp(joint, 0)
    return Tastes(modes, covariances, np.exp(joint - total), total.sum())


def learn(answered: Answered, shares: Floats) -> tuple[Population, float]:
    """The population, by expectation-maximisation, and the log of its evidence."""
    population = Population.usual(shares, answered.design.shape[3])
    usual_shares = Population.usual(np.full(len(shares), 1 / len(shares)), 1).shares
    found = tastes(answered, population)
    for _ in range(ROUNDS):
        members = found.chances[:-1, :, None]
        strays = found.modes - population.centres[:, None]
        shift = (members * strays).sum(1) / (members.sum(1) + 1)
        squares = members * (strays - shift[:, None]) ** 2
        determined = members * (1 - found.covariances.diagonal(0, 2, 3) / population.variances)
        sizes = found.chances.sum(1) + CARELESS_STRENGTH * usual_shares
        population = Population(
            sizes / sizes.sum(),
            population.centres + shift,
            (squares[..., 1:].sum() + QUIRK_VARIANCE) / (determined[..., 1:].sum() + 1),
        )
        found = tastes(answered, population, found.modes)
    return population, found.evidence


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return (matrices @ vectors[..., None])[..., 0]
