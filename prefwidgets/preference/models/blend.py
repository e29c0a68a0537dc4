"""The default model: a Gaussian process whose kernel adds the tree's leaves to smooth parts."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from prefwidgets.numerics import Floats
from prefwidgets.preference.comparisons import Comparisons
from prefwidgets.preference.models.ep import Approximation, propagate
from prefwidgets.preference.models.kernel import Kernel, Points
from prefwidgets.preference.models.posterior import Moments, Rows
from prefwidgets.preference.models.priors import PRIOR_STRENGTH, PRIOR_VARIANCES, WARM_SHARE
from prefwidgets.preference.tree.model import PreferenceTree
from prefwidgets.threads import one_thread

LIMIT = 3000
"""The blend needs at most this many options compared, or this many different pairs."""


class WarmStart(NamedTuple):
    """Other people's utilities at some options: their mean, then the main ways that they differ."""

    options: Rows
    utilities: Floats


class Blend:
    """Fitted on creation. The comparisons are between the options that the tree was given."""

    @one_thread()
    def __init__(
        self,
        kernel: Kernel,
        tree: PreferenceTree,
        comparisons: Comparisons,
        warm: WarmStart | None = None,
    ) -> None:
        self._kernel, self._tree = kernel, tree
        self._noise = np.sqrt(2 * tree.noise_ratio)
        compared, pairs = comparisons.compact()
        if min(len(compared), len(pairs)) > LIMIT:
            raise ValueError(
                f"The answers compare more than {LIMIT:,} options, which is this model's limit. "
                'They are saved: use study.change_settings(strategy="tree"), which has none.'
            )
        usual, self._warm = kernel.usual, None
        if warm:
            among = kernel.for_anyone(warm.options, warm.options)
            self._warm = warm.options, np.linalg.solve(among, warm.utilities)
            usual = usual * WARM_SHARE
        self._compared, mean, self._components = self._prior(Rows(tree.codes[compared], compared))
        parts, usual = kernel.parts(self._compared), np.append(usual, [1.0] * bool(warm))
        if warm:
            parts = chain(parts, [self._components @ self._components.T])
        if pairs:
            # The leaves were chosen to fit these very answers, so a good fit earns them nothing.
            strength = np.where(
                np.arange(len(usual)) == [*PRIOR_VARIANCES].index("leaf"), 1e6, PRIOR_STRENGTH
            )
            self._posterior = propagate(pairs, mean, parts, usual, strength)
        else:
            self._posterior = Approximation(usual, np.zeros(0), np.zeros((0, 0)), None)

    @one_thread()
    def mean(self, rows: Rows) -> Floats:
        points, mean, components = self._prior(rows)
        variances, weights = self._posterior.variances, self._posterior.weights
        mean = mean + self._kernel.weighted(
            points, self._compared, variances[: len(PRIOR_VARIANCES)], weights
        )
        return (mean + variances[-1] * components @ (weights @ self._components)) * self._noise

    @one_thread()
    def moments(self, rows: Rows, others: Rows) -> Moments:
        count, posterior = len(rows.ids), self._posterior
        points, mean, components = self._prior(rows.followed_by(others))
        cross = self._covariance(points, components, self._compared, self._components)
        left, right = posterior.explained(cross)
        variance = self._kernel.within(points, posterior.variances[: len(PRIOR_VARIANCES)])
        variance += posterior.variances[-1] * (components**2).sum(1) - (left * right).sum(1)
        covariance = self._covariance(points, components, points[count:], components[count:])
        covariance -= left @ right[count:].T
        return Moments(
            (mean + cross @ posterior.weights)[:count] * self._noise,
            variance[:count] * self._noise**2,
            covariance[:count] * self._noise**2,
        )

    def _prior(self, rows: Rows) -> tuple[Points, Floats, Floats]:
        """The rows as the kernel sees them, other people's mean there, and their ways to differ."""
        points = self._kernel.points(rows.codes, self._tree.route(rows.codes), rows.ids)
        utilities = np.zeros((len(rows.ids), 1))
        if self._warm:
            anchors, weights = self._warm
            utilities = self._kernel.for_anyone(rows, anchors) @ weights
        return points, utilities[:, 0], utilities[:, 1:]

    def _covariance(
        self, a: Points, a_components: Floats, b: Points, b_components: Floats
    ) -> Floats:
        variances = self._posterior.variances
        shared = self._kernel.between(a, b, variances[: len(PRIOR_VARIANCES)])
        return shared + variances[-1] * a_components @ b_components.T if self._warm else shared
