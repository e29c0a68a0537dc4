"""What each feature does in a survey: whether it matters, how much, and its slope."""

from functools import cached_property

import numpy as np
import scipy

from prefwidgets.numerics import Floats
from prefwidgets.preference.crowd.design import LINE, SIDE
from prefwidgets.preference.crowd.likelihood import LOGITS, normal_draws
from prefwidgets.preference.crowd.logit import TOLD_APART, Logit

DRAWS = 2048
SLABS = np.array([[1.0], [0.1], [0.01]])
"""A feature that matters may have the usual prior variance, or so much of it, with odds in the same
ratio. Beside a weighty feature, a modest one would otherwise seem idle (Lindley's paradox)."""


class SurveyEffects:
    """Draws are in units of the noise, and are the same every time."""

    def __init__(self, model: Logit) -> None:
        self._model, self._design = model, model.design

    @cached_property
    def _draws(self) -> Floats:
        noise = self._model.root @ normal_draws(len(self._model.kind), DRAWS)
        return (self._model.weights + noise.T) / LOGITS

    def of(self, feature: int, codes: Floats) -> Floats:
        """Draw by code: a feature's effect there, beside that of its average option."""
        columns = self._design.columns_of(feature)
        design = self._design.terms[feature](codes) * self._model.scale[columns]
        return self._draws[:, columns] @ design.T

    def slopes(self, feature: int) -> Floats:
        """For each draw, the feature's slope in the straight-line taste that is most like it over
        the questions asked. So a curve that other features could stand for does not tilt it.
        It is NaN for a feature that never differed within a question."""
        line = self._design.first[feature]
        return self._straightened[:, line] * (self._model.scale[line] or np.nan)

    @cached_property
    def _straightened(self) -> Floats:
        fisher, lines = self._model.fisher, np.isin(self._model.kind, [LINE, SIDE])
        precision = fisher[np.ix_(lines, lines)] + np.diag(1 / self._model.prior[lines])
        standing_for = np.linalg.solve(precision, fisher[np.ix_(lines, ~lines)])
        draws = self._draws.copy()
        draws[:, lines] += draws[:, ~lines] @ standing_for.T
        return draws

    @cached_property
    def sizes(self) -> Floats:
        """Feature by feature: how much each one's effect varies between the options of a question
        on the diagonal, and half of that of each two's interaction beside it."""
        (first, second), count = self._design.features, len(self._design.terms)
        weights, width = self._model.weights[: len(first)], len(first)
        alike = (first[:, None] == first) & (second[:, None] == second)
        parts = weights * ((self._model.spread[:width, :width] * alike) @ weights)
        sizes = np.bincount(first * count + second, parts, count**2).reshape(count, count).clip(0)
        return (sizes + sizes.T) / 2

    @cached_property
    def chances(self) -> Floats:
        """That each feature matters, by Savage and Dickey's ratio of densities."""
        model, root, logs = self._model, self._centred_root(), []
        for feature in range(len(self._design.terms)):
            own = np.flatnonzero((self._design.features == feature).any(0))
            unit = root[own] / np.sqrt(model.prior[own])[:, None]
            variances, axes = np.linalg.eigh(unit @ unit.T)
            shift = model.weights[own] / np.sqrt(model.prior[own]) @ axes / variances
            gain = 1 + SLABS * (1 / variances - 1).clip(0)
            each = (shift**2 * SLABS / gain - np.log(gain)).sum(1) / 2
            logs.append(scipy.special.logsumexp(each, b=SLABS[:, 0] / SLABS.sum()))
        chances = scipy.special.expit(logs)
        for _ in range(5):  # among many idle features, each is less likely (Scott and Berger 2010)
            share = (chances.sum() - chances + 1) / (len(chances) + 1)
            chances = scipy.special.expit(logs + scipy.special.logit(share))
        return chances

    def _centred_root(self) -> Floats:
        """Columns of 0 and 1 that spell out one category are each set against their average."""
        model, design, paired = self._model, self._design, np.ravel(self.confounded)
        ticks = [j for j, term in enumerate(design.terms) if term.feature.kind == "boolean"]
        lines = [design.first[j] for j in ticks if j not in paired]
        lines = [k for k in [*lines, len(design.kind)] if model.scale[k]]  # and "none"
        sizes, axes = np.linalg.eigh(model.spread[np.ix_(lines, lines)])
        sums, root = axes[:, sizes < 1e-9 * sizes.max(initial=0)], model.root.copy()
        root[lines] -= sums @ sums.T @ root[lines]
        return root

    @cached_property
    def confounded(self) -> list[tuple[int, int]]:
        """Pairs of features that the questions never varied apart."""
        spread = self._model.spread[np.ix_(self._design.first, self._design.first)]
        together = np.triu(spread**2 > (1 - TOLD_APART) * np.outer(*[spread.diagonal()] * 2), 1)
        return [(a, b) for a, b in np.argwhere(together).tolist()]
