"""What a surrogate expects of new measurements."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from prefwidgets.numerics import Bools, Floats, Ints
from prefwidgets.ranges.diversity import chunks
from prefwidgets.ranges.model.gaussian import Gaussian
from prefwidgets.ranges.model.limits import Placeholder
from prefwidgets.ranges.model.scales import LINEAR, Scale
from prefwidgets.tables import require_columns


@dataclass(frozen=True, eq=False)
class Forecast:
    """For each of several designs: a latent Gaussian, read on each output's own scale.

    `mean`, `sd` and `quantile` are in the user's units, with a column for each output, and are
    those of a run that does not fail. They are NaN for an output that was never measured.
    """

    outputs: list[str]
    latent: Gaussian
    scales: Sequence[Scale]
    placeholders: Mapping[int, Placeholder]
    success: Floats
    """The chance that a run does not fail."""

    @classmethod
    def independent(cls, mean: pd.DataFrame, sd: pd.DataFrame) -> Self:
        """Make a forecast from a model of your own.

        Args:
            mean: A row for each design, and a column for each output.
            sd: The standard deviations, likewise.

        Returns:
            A forecast of independent Gaussians, for a target's `probability`.
        """
        count, variance = mean.shape[1], sd[mean.columns].to_numpy(float) ** 2
        identity = np.eye(count)
        latent = Gaussian(mean.to_numpy(float), variance, identity, np.zeros(count), identity)
        return cls([*mean.columns], latent, [LINEAR] * count, {}, np.ones(len(mean)))

    def __len__(self) -> int:
        return len(self.success)

    def __getitem__(self, rows: Ints | Bools | slice) -> Self:
        return replace(self, latent=self.latent[rows], success=self.success[rows])

    @property
    def mean(self) -> Floats:
        return self._moments[0]

    @property
    def variance(self) -> Floats:
        return self._moments[1]

    @property
    def sd(self) -> Floats:
        return np.sqrt(self.variance)

    @property
    def log_success(self) -> Floats:
        return np.log(np.maximum(self.success, 1e-300))

    def quantile(self, share: float) -> Floats:
        """Give the value below which a share of new measurements would fall.

        Args:
            share: Between 0 and 1.

        Returns:
            A row for each design, and a column for each output.
        """
        values = np.column_stack([self._quantile(j, share) for j in range(len(self.outputs))])
        for j, (owner, value) in self.placeholders.items():
            absent = np.minimum(self._at_floor(owner), 1 - 1e-12)
            low, high = (self._quantile(j, (share - a) / (1 - absent)) for a in (absent, 0))
            values[:, j] = np.clip(value, low, high)
        return values

    def columns(self, outputs: Sequence[str]) -> list[int]:
        """Find some outputs among its columns.

        Args:
            outputs: Their names.

        Returns:
            Their positions.

        Raises:
            ValueError: If one is unknown.
        """
        require_columns(outputs, self.outputs)
        return [self.outputs.index(name) for name in outputs]

    def read(self, latent: Floats) -> Floats:
        """Turn latent values into readings.

        Args:
            latent: An array whose last axis is the outputs'.

        Returns:
            The same shape, in the user's units.
        """
        values = np.stack([*map(Scale.from_latent, self.scales, np.moveaxis(latent, -1, 0))], -1)
        for j, (owner, value) in self.placeholders.items():
            values[values[..., owner] <= self.scales[owner].floor, j] = value
        return values

    def is_gaussian(self, columns: Sequence[int]) -> bool:
        """Say whether some outputs are their latent values.

        Args:
            columns: Their positions.

        Returns:
            True if none has a scale, a limit or a placeholder of its own.
        """
        return all(self.scales[j].is_identity and j not in self.placeholders for j in columns)

    @cached_property
    def _moments(self) -> tuple[Floats, Floats]:
        mean, variance = self.latent.mean.copy(), self.latent.variance.copy()
        for j, scale in enumerate(self.scales):
            for rows in () if scale.is_identity else chunks(len(mean), 100):
                sd = np.sqrt(variance[rows, j])
                mean[rows, j], variance[rows, j] = scale.moments(mean[rows, j], sd)
        for j, (owner, value) in self.placeholders.items():
            absent, gap = self._at_floor(owner), value - mean[:, j]
            mean[:, j] += absent * gap
            variance[:, j] = (1 - absent) * (variance[:, j] + absent * gap**2)
        return mean, variance

    def _quantile(self, j: int, share: Floats | float) -> Floats:
        deviation = np.sqrt(self.latent.variance[:, j]) * ndtri(np.clip(share, 0, 1))
        return self.scales[j].from_latent(self.latent.mean[:, j] + deviation)

    def _at_floor(self, j: int) -> Floats:
        scale = self.scales[j]
        gap = scale.to_latent(np.array(scale.floor)) - self.latent.mean[:, j]
        chance = ndtr(gap / np.sqrt(self.latent.variance[:, j]))
        if j not in self.placeholders:
            return chance
        owner, value = self.placeholders[j]
        return chance + self._at_floor(owner) * ((value == scale.floor) - chance)
