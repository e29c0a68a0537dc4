"""How likely the answers are under each of many hypotheses: two ways, for few answers and many."""

from dataclasses import dataclass

import numpy as np
import scipy

from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.answers.comparisons import Comparisons
from prefwidgets.preference.models.basis import Basis
from prefwidgets.preference.models.ep import Likelihood, slip_rate
from prefwidgets.preference.models.posterior import Rows

FEW = 100
"""Up to this many answers are taken one by one, at a cost that grows as their cube."""


def are_few(comparisons: Comparisons) -> bool:
    return bool(np.ceil(comparisons.counts).sum() <= FEW)


class SequentialEvidence:
    """Each answer's chance given those before it, with the belief kept Gaussian at every step.

    This is assumed density filtering (Minka 2001, section 3.1), arranged as a Cholesky
    factorisation of the leads' covariance, and run for all hypotheses side by side.
    """

    def __init__(self, basis: Basis, rows: Rows, comparisons: Comparisons) -> None:
        compared, pairs = comparisons.compact()
        self._slips = slip_rate(pairs.counts.sum(), len(compared))
        rows = rows.take(compared)
        # The result depends a little on the order, so the order must not depend on the table's.
        keys = np.column_stack([pairs.tied, rows.codes[pairs.losers], rows.codes[pairs.winners]])
        pairs = pairs[np.lexsort(keys.T)]
        repeats = np.ceil(pairs.counts).astype(np.intp)
        # Nor on who won: the belief would drift along sorted answers, and seem to predict them.
        order = np.random.default_rng(0).permutation(np.repeat(np.arange(len(pairs)), repeats))
        self._powers, pairs = (pairs.counts / repeats)[order], pairs[order]
        self._tied, columns = pairs.tied, basis.at(rows)
        leads = columns[pairs.winners] - columns[pairs.losers]
        self.squared_scores = (~pairs.tied @ leads) ** 2 / (leads**2).sum(0).clip(1e-12)
        # Single precision halves the time, and is ample for weighing.
        self._parts = np.zeros((basis.parts + 1, len(pairs), len(pairs)), dtype=np.float32)
        self._prior_leads = np.zeros((len(pairs), basis.parts + 1))
        for part in np.unique(basis.part):
            own = leads[:, basis.part == part]
            self._parts[part] = own @ own.T
            self._prior_leads[:, part] = own @ basis.prior_z[basis.part == part]
        self._parts[-1] = pairs.lead_covariance(basis.correlation(rows, rows))

    def __call__(self, variances: Floats) -> Floats:
        mean, slips = self._prior_leads @ np.sqrt(variances).T, self._slips
        # Answer by answer by hypothesis. Row i becomes the covariance that answer i removes.
        factor = np.tensordot(self._parts, variances.astype(np.float32), (0, 1))
        chances = np.empty_like(mean)
        for i, (tied, power) in enumerate(zip(self._tied, self._powers, strict=True)):
            row = factor[i, i:] - np.einsum("kjh,kh->jh", factor[:i, i:], factor[:i, i])
            scale = np.sqrt(1 + row[0])
            z = mean[i] / scale
            density = np.exp(-0.5 * z * z) / np.sqrt(2 * np.pi)
            if tied:
                chances[i], slope, curvature = density / scale + 1e-30, -z, 1.0
            else:
                chances[i] = slips + (1 - 2 * slips) * scipy.special.ndtr(z)
                slope = (1 - 2 * slips) * density / chances[i]
                curvature = np.maximum(slope * (slope + z), 0)
            mean[i:] += row * (power * slope / scale)
            factor[i, i:] = row * (np.sqrt(power * curvature) / scale).astype(np.float32)
        return self._powers @ np.log(chances)


@dataclass(frozen=True)
class GaussianEvidence:
    """Many answers make the likelihood of the weights Gaussian, and then the evidence is exact."""

    basis: Basis
    likelihood: Likelihood

    @property
    def squared_scores(self) -> Floats:
        """For each column of the basis, the square of its z-score when taken alone."""
        return self.likelihood.pull**2 / self.likelihood.precision.diagonal().clip(1e-12)

    def __call__(self, variances: Floats) -> Floats:
        return np.array([self._whitened(row)[-1] for row in variances])

    def posterior(self, variances: Floats) -> tuple[Ints, Floats, Floats]:
        """The columns that one hypothesis uses, their mean weights, and R with covariance RᵀR."""
        used, sd, factor, whitened, _ = self._whitened(variances)
        root = scipy.linalg.solve_triangular(factor, np.diag(sd), lower=True, check_finite=False)
        return used, self.basis.prior_z[used] * sd + whitened @ root, root

    def _whitened(self, variances: Floats) -> tuple[Ints, Floats, Floats, Floats, float]:
        precision, pull = self.likelihood
        sd = np.sqrt(variances[self.basis.part[: len(pull)]])
        [used] = np.nonzero(sd)
        if not len(used):
            return used, sd[used], np.zeros((0, 0)), np.zeros(0), 0.0
        sd, prior_z = sd[used], self.basis.prior_z[used]
        precision, pull = precision[used[:, None], used] * sd * sd[:, None], pull[used] * sd
        at_prior = prior_z @ (pull - precision @ prior_z / 2)
        factor, _ = scipy.linalg.lapack.dpotrf(precision + np.eye(len(used)), lower=True)
        whitened, _ = scipy.linalg.lapack.dtrtrs(factor, pull - precision @ prior_z, lower=True)
        evidence = at_prior + whitened @ whitened / 2 - np.log(factor.diagonal()).sum()
        return used, sd, factor, whitened, evidence
