"""What each feature does to utility, with the doubt about whether it matters at all."""

from functools import cached_property
from itertools import combinations

import numpy as np

from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.models.basis import PRODUCT
from prefwidgets.preference.models.evidence import GaussianEvidence
from prefwidgets.preference.models.gp import UtilityGP
from prefwidgets.preference.models.hypotheses import Hypotheses
from prefwidgets.preference.models.posterior import Rows
from prefwidgets.threads import one_thread

COMPONENTS, DRAWS = 32, 1024
TOGETHER = 0.7
"""Two features move together where their effects on the answers correlate above this."""
OPEN = 0.12
"""The least chance of "this one and not that one", each way, that leaves the matter open."""


class Effects:
    """The posterior of the basis's weights: a Gaussian for each of some typical hypotheses.

    It is on the scale that the `model` gives to the `typical` options.
    """

    @one_thread()
    def __init__(self, hypotheses: Hypotheses, model: UtilityGP, typical: Rows) -> None:
        self._all, self._model, self._typical = hypotheses, model, typical
        self.basis = hypotheses.basis
        self.hypotheses = hypotheses.typical(COMPONENTS)
        evidence = GaussianEvidence(self.basis, model.likelihood)
        self._components = [evidence.posterior(row) for row in self.hypotheses.variances]
        self.means = np.zeros((len(self._components), len(self.basis.part)))
        """Hypothesis by column."""
        for row, (used, mean, _) in zip(self.means, self._components, strict=True):
            row[used] = mean

    @cached_property
    def draws(self) -> Floats:
        """Draw by column. They are the same every time."""
        rng, blocks = np.random.default_rng(0), []
        for (used, mean, root), share in zip(
            self._components, self.hypotheses.weights, strict=True
        ):
            noise = rng.standard_normal((round(share * DRAWS / 2), len(used))) @ root
            blocks.append(np.zeros((2 * len(noise), len(self.basis.part))))
            blocks[-1][:, used] = mean + np.vstack([noise, -noise])
        draws = np.vstack(blocks)
        draws = np.where(self.basis.prior_z > 0, draws.clip(0), draws)
        return draws * self._stretch(draws)

    def _stretch(self, draws: Floats) -> float:
        """Answers that agree say little of a taste's overall size, so two fits can differ in it.

        This is the ranking's slope on the effects, drawn towards 1 as far as those are uncertain.
        """
        columns = self.basis.at(self._typical)
        columns = columns - columns.mean(0)
        mean, total = columns @ draws.mean(0), ((draws[::8] @ columns.T) ** 2).sum(1).mean()
        return 1 + float((self._model.mean(self._typical) - mean) @ mean / (total or 1))

    def of(self, feature: int, codes: Floats) -> Floats:
        """Draw by code: a feature's effect there, beside that of its average option."""
        return self.draws[:, self._columns(feature)] @ self.basis.shapes[feature](codes).T

    def slopes(self, feature: int) -> Floats:
        """For each draw, the slope of the straight line that best fits a feature's effect."""
        shape = self.basis.shapes[feature]
        centred = shape.sample - shape.sample.mean()
        per_column = centred @ shape.at_sample / (centred @ centred or 1)
        return self.draws[:, self._columns(feature)] @ per_column

    def leads(self, first: Floats, second: Floats) -> tuple[Floats, Floats]:
        """Under each hypothesis, the mean and variance of each first option's lead over each second
        one, both given by their codes."""
        first, second = self.basis(first), self.basis(second)
        mean = (self.means @ first.T)[:, :, None] - (self.means @ second.T)[:, None]
        variance = np.empty_like(mean)
        for each, (used, _, root) in zip(variance, self._components, strict=True):
            a, b = first[:, used] @ root.T, second[:, used] @ root.T
            each[:] = (a * a).sum(1)[:, None] + (b * b).sum(1) - 2 * a @ b.T
        return mean, variance + 2 * self.hypotheses.variances[:, -1, None, None]

    @cached_property
    def sizes(self) -> Floats:
        """Feature by feature: the variance of each one's mean effect on the diagonal, and half of
        that of each two's interaction beside it."""
        basis, mean = self.basis, self.draws.mean(0)
        count = len(basis.shapes)
        by_part = np.bincount(basis.part, mean**2, basis.parts)
        by_part = by_part / np.bincount(basis.part, minlength=basis.parts).clip(1)
        sizes = np.zeros((count, count))
        sizes[*basis.pairs.T] = by_part[PRODUCT * count :] / 2
        for j, shape in enumerate(basis.shapes):
            sizes[j, j] = np.mean((shape.at_sample @ mean[self._columns(j)]) ** 2) / 2
        return sizes + sizes.T

    @cached_property
    def confounded(self) -> list[tuple[int, int]]:
        """Pairs of features that move together, so that either could be the reason."""
        on, weights = self._all.on, self._all.weights
        alone = (on.T * weights) @ ~on
        mean, found = self.hypotheses.weights @ self.means, []
        [likely] = np.nonzero(self._all.chances > OPEN)
        for a, b in combinations(likely.tolist(), 2):
            neither = 1 - self._all.chances[a] - alone[b, a]
            if neither < 2 * OPEN and min(alone[a, b], alone[b, a]) > OPEN:
                columns = np.append(self._columns(a), self._columns(b))
                both = mean[columns] * (self.basis.feature[columns] == [[a], [b]])
                overlap = both @ self._model.likelihood.precision[np.ix_(columns, columns)] @ both.T
                if overlap[0, 1] > TOGETHER * np.sqrt(overlap.diagonal().clip(0).prod()):
                    found.append((a, b))
        return found

    def _columns(self, feature: int) -> Ints:
        return np.flatnonzero(self.basis.feature == feature)
