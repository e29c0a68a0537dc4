"""A joint Gaussian over several outputs, for each of several designs."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from prefwidgets.numerics import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Gaussian:
    """An output is its mean, plus `loadings` times independent factors, plus its own residual.

    For independent outputs the loadings are diagonal. An output never measured has a NaN mean.
    """

    mean: Floats
    """Designs × outputs."""
    factor_variance: Floats
    """Designs × factors."""
    loadings: Floats
    """Outputs × factors."""
    residual: Floats
    """A variance per output."""

    def __getitem__(self, rows: Ints | Bools | slice) -> Self:
        return replace(self, mean=self.mean[rows], factor_variance=self.factor_variance[rows])

    @cached_property
    def variance(self) -> Floats:
        variance = self.factor_variance @ (self.loadings**2).T + self.residual
        return np.where(np.isnan(self.mean), np.nan, variance)

    @property
    def correlated(self) -> bool:
        """Whether two outputs share a factor."""
        return bool((np.count_nonzero(self.loadings, axis=0) > 1).any())

    def of(self, columns: list[int]) -> Self:
        """That of these outputs only."""
        factors = self.loadings[columns].any(axis=0)
        loadings, variance = self.loadings[columns][:, factors], self.factor_variance[:, factors]
        return type(self)(self.mean[:, columns], variance, loadings, self.residual[columns])

    def standardised(self, centre: Floats, unit: Floats) -> Self:
        """That of (y − centre) / unit."""
        mean, loadings = (self.mean - centre) / unit, self.loadings / unit[:, None]
        return type(self)(mean, self.factor_variance, loadings, self.residual / unit**2)

    def covariance(self) -> Floats:
        """Designs × outputs × outputs."""
        shared = (self.loadings * self.factor_variance[:, None]) @ self.loadings.T
        return shared + np.diag(self.residual)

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
        if axes.shape[1] < len(self.loadings):  # what the factors do not span is one more term
            across = np.linalg.norm(self.mean - self.mean @ axes @ axes.T, axis=1)
            left = self.residual @ (1 - (axes**2).sum(1))
            mean = np.column_stack([mean, across])
            variance = np.column_stack([variance, np.full(len(mean), left)])
        return mean, np.maximum(variance, 1e-9 * variance.max(1, keepdims=True))
