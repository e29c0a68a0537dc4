"""The default model: a Gaussian process whose prior averages the hypotheses about a taste.

An option's utility is its row of the basis times some weights, plus an appeal of its own.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from prefwidgets.numerics import Floats
from prefwidgets.preference.answers.comparisons import Comparisons
from prefwidgets.preference.models import priors
from prefwidgets.preference.models.basis import Basis
from prefwidgets.preference.models.ep import Likelihood, propagate
from prefwidgets.preference.models.hypotheses import Hypotheses
from prefwidgets.preference.models.posterior import Moments, Rows
from prefwidgets.threads import one_thread


class WarmStart(NamedTuple):
    """Other people's utilities at some options: their mean, then their principal components."""

    options: Rows
    utilities: Floats


class UtilityGP:
    """Fitted on creation, to comparisons between `rows`.

    The weights' variances are averages over the `hypotheses`. Without those, they are learned.
    """

    @one_thread()
    def __init__(
        self,
        basis: Basis,
        rows: Rows,
        comparisons: Comparisons,
        hypotheses: Hypotheses | None,
        warm: WarmStart | None = None,
    ) -> None:
        compared, pairs = comparisons.compact()
        self._basis, self._compared, self._warm = basis, rows.take(compared), None
        first = np.unique(basis.identify(self._compared), return_index=True)[1]
        self._owners = self._compared.take(first)
        """The compared options, without other versions of the same one."""
        self._whiten = None
        """Turns likeness to the compared options into columns with independent weights."""
        if basis.in_space:
            alike = _definite(basis.correlation(self._owners, self._owners))
            self._whiten = np.linalg.inv(np.linalg.cholesky(alike)).T
        variances, own = basis.default_variances, basis.default_own
        if hypotheses:
            by_part = hypotheses.average_variances()
            variances, own = by_part[basis.part], by_part[-1]
        if warm:
            among = _definite(basis.covariance(warm.options, warm.options))
            if basis.in_space:  # a curve through every point would swing wildly between them
                among += basis.default_own * np.eye(len(among))
            self._warm = warm.options, np.linalg.solve(among, warm.utilities)
            variances, own = variances * priors.WARM_SHARE, own * priors.WARM_SHARE
        components = warm.utilities.shape[1] - 1 if warm else 0
        # The columns are the basis, other people's components, and then the compared options.
        sizes = [components, len(first)]
        variances = np.append(variances, np.repeat([1.0, own], sizes))
        prior_z = np.append(basis.prior_z, np.zeros(sum(sizes)))
        groups = np.append(basis.part + 2, np.repeat([0, 1], sizes))
        learned = None if hypotheses else groups
        base, columns = self._columns(self._compared)
        while True:
            prior = prior_z * np.sqrt(variances)
            self._fit = propagate(pairs, columns, base + columns @ prior, variances, learned)
            self._weights = prior + self._fit.shift
            if not (against := (prior_z > 0) & (self._weights < 0)).any():
                break
            variances = np.where(against, 0, variances)  # an assumed direction is never reversed
        self._fitted = base + columns @ self._weights
        self._own = self._fit.variances[-1] if len(compared) else own

    @one_thread()
    def mean(self, rows: Rows) -> Floats:
        if np.array_equal(rows.ids, self._compared.ids):  # as in a space, with no skips
            return self._fitted
        base, columns = self._columns(rows)
        return base + columns @ self._weights

    @one_thread()
    def moments(self, rows: Rows, others: Rows) -> Moments:
        count, both = len(rows.ids), rows if others is rows else rows.followed_by(others)
        ours, theirs = slice(count), slice(len(both.ids) - len(others.ids), None)
        base, columns = self._columns(both)
        left, right = self._fit.explained(columns)
        shared = columns[:, : columns.shape[1] - len(self._owners.ids)]
        scaled = shared[ours] * self._fit.variances[: shared.shape[1]]
        variance = (scaled * shared[ours]).sum(1) - (left * right)[ours].sum(1) + self._own
        covariance = scaled @ shared[theirs].T - left[ours] @ right[theirs].T
        covariance += self._own * self._basis.correlation(rows, others)
        return Moments((base + columns @ self._weights)[ours], variance, covariance)

    @cached_property
    def likelihood(self) -> Likelihood:
        """What the answers say of the weights of the basis."""
        with one_thread():
            return self._fit.likelihood(len(self._basis.part))

    def _columns(self, rows: Rows) -> tuple[Floats, Floats]:
        """Other people's mean at the rows, and the rows' columns."""
        utilities = np.zeros((len(rows.ids), 1))
        if self._warm:
            anchors, weights = self._warm
            utilities = self._basis.covariance(rows, anchors) @ weights
        own = self._basis.correlation(rows, self._owners)
        own = own if self._whiten is None else own @ self._whiten
        return utilities[:, 0], np.hstack([self._basis.at(rows), utilities[:, 1:], own])


def _definite(covariance: Floats) -> Floats:
    """Two points of a space can be so close that it could not be inverted."""
    return covariance + 1e-6 * np.eye(len(covariance))
