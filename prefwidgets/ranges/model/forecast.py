"""What a surrogate expects of new measurements."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from prefwidgets.numerics import Floats
from prefwidgets.tables import require_columns


@dataclass(frozen=True, eq=False)
class Forecast:
    """A Gaussian over the outputs, for each of several designs.

    An output is its mean, plus `loadings` times independent factors, plus a residual of its own.
    For independent outputs the loadings are diagonal. An output never measured has a NaN mean.
    """

    outputs: list[str]
    mean: Floats
    """Designs × outputs."""
    factor_variance: Floats
    """Designs × factors."""
    loadings: Floats
    """Outputs × factors."""
    residual: Floats
    """A variance per output."""

    @classmethod
    def independent(cls, mean: pd.DataFrame, sd: pd.DataFrame) -> Self:
        """The forecast for any model's means and standard deviations, a column per output."""
        count = mean.shape[1]
        variance = sd[mean.columns].to_numpy(float) ** 2
        return cls([*mean.columns], mean.to_numpy(float), variance, np.eye(count), np.zeros(count))

    def __len__(self) -> int:
        return len(self.mean)

    @cached_property
    def variance(self) -> Floats:
        variance = self.factor_variance @ (self.loadings**2).T + self.residual
        return np.where(np.isnan(self.mean), np.nan, variance)

    @property
    def sd(self) -> Floats:
        return np.sqrt(self.variance)

    @property
    def correlated(self) -> bool:
        """Whether two outputs share a factor."""
        return bool((np.count_nonzero(self.loadings, axis=0) > 1).any())

    def standardised(self, outputs: Sequence[str], centre: Floats, unit: Floats) -> Self:
        """The forecast of (y − centre) / unit, for these outputs only."""
        require_columns(outputs, self.outputs)
        columns = [self.outputs.index(name) for name in outputs]
        factors = self.loadings[columns].any(axis=0)
        return replace(
            self,
            outputs=[*outputs],
            mean=(self.mean[:, columns] - centre) / unit,
            factor_variance=self.factor_variance[:, factors],
            loadings=self.loadings[columns][:, factors] / unit[:, None],
            residual=self.residual[columns] / unit**2,
        )

    def principal_terms(self) -> tuple[Floats, Floats]:
        """Means and variances of independent terms whose squares sum to ‖y‖²."""
        if not self.correlated:
            return self.mean, self.variance
        gram = self.loadings.T @ self.loadings
        lengths = np.sqrt(gram.diagonal())
        if np.allclose(gram / np.outer(lengths, lengths), np.eye(len(gram))):  # a whole curve
            axes = self.loadings / lengths
            mean = self.mean @ axes
            variance = self.factor_variance * lengths**2 + self.residual @ axes**2
        else:
            axes, loadings = np.linalg.qr(self.loadings)
            covariance = (loadings * self.factor_variance[:, None]) @ loadings.T
            variance, turns = np.linalg.eigh(covariance + (axes.T * self.residual) @ axes)
            mean = np.einsum("nk,nkj->nj", self.mean @ axes, turns)
        if axes.shape[1] < len(self.outputs):  # what the factors do not span is one more term
            across = np.linalg.norm(self.mean - self.mean @ axes @ axes.T, axis=1)
            left = self.residual @ (1 - (axes**2).sum(1))
            mean = np.column_stack([mean, across])
            variance = np.column_stack([variance, np.full(len(self), left)])
        return mean, np.maximum(variance, 1e-9 * variance.max(1, keepdims=True))
