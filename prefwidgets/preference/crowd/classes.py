"""Latent classes: k tastes, each rater following one of them or tossing a coin."""

from typing import NamedTuple

import numpy as np
import scipy

from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.answers.pairs import Pairs
from prefwidgets.preference.crowd.model import learned_variances
from prefwidgets.preference.crowd.priors import CARELESS, VARIANCES

STARTS, TRIAL_STEPS, STEPS = 4, 25, 80


class Classes(NamedTuple):
    weights: Floats
    """Column by class: how its taste differs from the common one."""
    shares: Floats
    complexity: float
    """Occam's factor: the log of the evidence is that of the likelihood, less this."""


class ClassFitter:
    """A class's leads are the `common` ones, plus those of `columns` times its own weights."""

    def __init__(self, common: Floats, columns: Floats, kinds: Ints, pairs: Pairs) -> None:
        self._columns, self._kinds = columns, kinds
        packed = pairs.shown @ [len(columns), 1]
        _, first, same = np.unique(packed, return_index=True, return_inverse=True)
        self._incidence = pairs[first].incidence(len(columns))
        self._common = (np.bincount(same, common) / np.bincount(same))[:, None]
        shape = len(pairs.raters), len(first)
        self._met = scipy.sparse.csr_array((pairs.weights, (pairs.rater, same)), shape)
        self._lost = scipy.sparse.csr_array(
            (pairs.weights * (1 - pairs.outcome), (pairs.rater, same)), shape
        )
        self._lost.eliminate_zeros()
        self._coin = np.log(CARELESS / (1 - CARELESS)) - np.log(2) * self._met.sum(1)

    def fit(self, k: int) -> Classes:
        """The best of a few random starts, climbed further while the variances are learned."""
        prior, rng = VARIANCES[self._kinds], np.random.default_rng(k)
        starts = [_start(k, prior, rng) for _ in range(STARTS if k > 1 else 1)]
        trials = [self._climb(start, prior, TRIAL_STEPS) for start in starts]
        point = min(trials, key=lambda point: self._cost(point, prior)[0])
        for _ in range(3):
            left, _ = self._curvature(point, prior)
            variances = learned_variances(
                np.repeat(self._kinds, k), point[:-1].ravel() ** 2, 1 - left.ravel()
            )
            prior = variances[self._kinds]
            point = self._climb(point, prior, STEPS)
        weights, (_, narrowing) = point[:-1], self._curvature(point, prior)
        complexity = (narrowing + (weights**2 / prior[:, None]).sum()) / 2
        return Classes(
            weights,
            scipy.special.softmax(point[-1]),
            complexity + (k - 1) * np.log(len(self._coin)) / 2,
        )

    def _memberships(self, point: Floats) -> tuple[Floats, Floats, float]:
        """The leads by class, each rater's chance of being in each, and the log likelihood."""
        leads = self._common + self._incidence @ (self._columns @ point[:-1])
        joint = (
            self._met @ scipy.special.log_expit(leads)
            - self._lost @ leads
            + point[-1]
            - scipy.special.logsumexp(point[-1])
        )
        joint = np.column_stack([joint, self._coin])
        top = joint.max(1, keepdims=True)
        odds = np.exp(joint - top)
        total = odds.sum(1, keepdims=True)
        return leads, (odds / total)[:, :-1], (top + np.log(total)).sum()

    def _cost(self, point: Floats, prior: Floats) -> tuple[float, Floats]:
        leads, members, likelihood = self._memberships(point)
        residual = (self._met.T @ members) * scipy.special.expit(-leads) - self._lost.T @ members
        pull = point[:-1] / prior[:, None]
        sizes, log_shares = members.sum(0) + 1, point[-1] - scipy.special.logsumexp(point[-1])
        slope = np.vstack(
            [
                pull - self._columns.T @ (self._incidence.T @ residual),
                sizes.sum() * np.exp(log_shares) - sizes,
            ]
        )
        return (pull * point[:-1]).sum() / 2 - likelihood - log_shares.sum(), slope

    def _climb(self, point: Floats, prior: Floats, steps: int) -> Floats:
        """By L-BFGS, in coordinates where the curvature is about 1 in every direction."""
        roots = np.linalg.cholesky(np.linalg.inv(self._hessians(point, prior)))
        unit = np.sqrt(len(self._coin))

        def moved(flat: Floats) -> Floats:
            step = flat.reshape(point.shape)
            return point + np.vstack([np.einsum("kij,jk->ik", roots, step[:-1]), step[-1] / unit])

        def cost(flat: Floats) -> tuple[float, Floats]:
            value, slope = self._cost(moved(flat), prior)
            return value, np.append(np.einsum("kij,ik->jk", roots, slope[:-1]), slope[-1] / unit)

        options = {"maxiter": steps, "gtol": 0.02}
        return moved(
            scipy.optimize.minimize(
                cost, np.zeros(point.size), jac=True, method="L-BFGS-B", options=options
            ).x
        )

    def _hessians(self, point: Floats, prior: Floats) -> Floats:
        leads, members, _ = self._memberships(point)
        information = (
            (self._met.T @ members) * scipy.special.expit(leads) * scipy.special.expit(-leads)
        )
        laplacians = (
            self._incidence.T @ (self._incidence * each[:, None]) for each in information.T
        )
        return np.array(
            [self._columns.T @ (each @ self._columns) for each in laplacians]
        ) + np.diag(1 / prior)

    def _curvature(self, point: Floats, prior: Floats) -> tuple[Floats, float]:
        """The share of each weight's prior variance that is left, and log |prior / posterior|."""
        scaled = self._hessians(point, prior) * prior
        left: Floats = np.linalg.inv(scaled).diagonal(0, 1, 2).T.astype(float)
        return left, np.linalg.slogdet(scaled)[1].sum()


def _start(k: int, prior: Floats, rng: np.random.Generator) -> Floats:
    """A point: each class's weights, and below them the log of its share."""
    weights = rng.standard_normal((len(prior), k)) * np.sqrt(prior)[:, None] / 5
    return np.vstack([weights, np.zeros(k)])
