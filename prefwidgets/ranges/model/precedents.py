"""Correcting a chance by the results so far, as far as the model has been missing them.

Real outputs are not Gaussian: yields crowd below a ceiling, and spectra come in a few patterns. The
results show this. So each is weighed by how likely the model finds it as a new run's outcome, over
how likely it finds it in general, and their weighted share of hits is a second opinion. The weights
do not depend on the target's bounds, so a wider target never has a lower chance.
"""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from prefwidgets.numerics import Bools, Floats
from prefwidgets.ranges.diversity import chunks
from prefwidgets.ranges.model import priors

MOST_PRECEDENTS = 300
"""Of more results, so many are taken at even intervals. It bounds the time of a slider's move."""


class Aim(Protocol):
    """A target, as `ranges.targets` defines it."""

    @property
    def outputs(self) -> list[str]: ...

    def holds(self, values: Floats) -> Bools: ...

    def outside(self, values: Floats) -> Bools: ...


@dataclass(frozen=True, eq=False)
class Precedents:
    """Each array is results × outputs. All but the first are on the model's own scales."""

    values: Floats
    """Blank where there is no reading to believe."""
    latent: Floats
    """Blank for a placeholder too."""
    mean: Floats
    variance: Floats
    """As the other results predict it."""

    def of(self, columns: list[int]) -> Self:
        """Of these outputs, from the results that have them all."""
        rows = np.flatnonzero(~np.isnan(self.values[:, columns]).any(1))
        rows = rows[:: len(rows) // (MOST_PRECEDENTS + 1) + 1]
        return type(self)(*(each[rows][:, columns] for each in vars(self).values()))

    def corrected(self, chance: Floats, mean: Floats, variance: Floats, target: Aim) -> Floats:
        """Of the `chance` that designs with these moments meet the target."""
        latent = np.ma.masked_invalid(self.latent)
        if len(latent) < 2:
            return chance
        misses = np.ma.sqrt(((latent - self.mean) ** 2).mean(0) / latent.var(0)).filled(0)
        hit = target.holds(self.values)
        share, count = self._share(hit, mean, variance)
        count *= min(misses.max(), 1)
        chance = chance + (share - chance) * count / (count + priors.TRUST_IN_THE_MODEL)
        # The designs that look best are also those that a rough model flatters most. An output
        # that is always within its limits does no harm, however badly it is predicted.
        risks = (misses / priors.ROUGH).clip(max=1) * target.outside(self.values).mean(0)
        return chance * (1 - priors.WINNERS_CURSE * risks.max() * (chance - hit.mean()).clip(0))

    def _share(self, hit: Bools, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        """For each design: the weighted share of hits, and how many results it rests on."""
        share, count = np.empty((2, len(mean)))
        usual = np.logaddexp.reduce(self._log_densities(self.mean, self.variance), axis=1)
        for rows in chunks(len(mean), len(hit) // 4):
            logs = self._log_densities(mean[rows], variance[rows])
            logs -= usual[:, None]
            logs -= (top := logs.max(0))
            weights = np.exp(logs.astype(np.float32).clip(-40))  # single precision is quicker
            total = weights.sum(0)
            share[rows] = (hit @ weights / total).clip(max=1)
            # The weights add up to about 1, unless a design promises something never yet seen.
            familiar = np.exp((top + np.log(total)).clip(max=0))
            count[rows] = familiar * total**2 / np.einsum("ij,ij->j", weights, weights)
        return share, count

    def _log_densities(self, mean: Floats, variance: Floats) -> Floats:
        """Results × designs, up to a constant for each result.

        They are flattened where outputs are many, or one result would take all the weight.
        """
        centre, known = self.mean.mean(0), ~np.isnan(self.latent)
        values, mean = np.where(known, self.latent - centre, 0), mean - centre
        by_result = np.hstack([values**2, -2 * values, known]) / (-2 * len(centre) ** 0.25)
        by_design = [1 / variance, mean / variance, mean**2 / variance + np.log(variance)]
        return by_result @ np.hstack(by_design).T
