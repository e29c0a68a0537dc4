"""A joint Gaussian over several outputs, for each of several designs."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from prefwidgets.numerics import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Gaussian:
    """An output is its mean, plus `loadings` times some factors, plus its own residual.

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
    correlation: Floats
    """Factors × factors."""

    def __getitem__(self, rows: Ints | Bools | slice) -> Self:
        return replace(self, mean=self.mean[rows], factor_variance=self.factor_variance[rows])

    @cached_property
    def variance(self) -> Floats:
        """A sum over the pairs of factors that are correlated and meet in an output."""
        a, b = np.nonzero(self.correlation * (abs(self.loadings).T @ abs(self.loadings) > 0))
        weights = self.loadings[:, a] * self.loadings[:, b] * self.correlation[a, b]
        sd = np.sqrt(self.factor_variance)
        shared = (sd[:, a] * sd[:, b]) @ weights.T
        return np.where(np.isnan(self.mean), np.nan, shared + self.residual)

    @cached_property
    def correlated(self) -> bool:
        """Whether two outputs share a factor, or have factors that are correlated."""
        return self.has_correlated_factors or bool((np.count_nonzero(self.loadings, 0) > 1).any())

    @property
    def has_correlated_factors(self) -> bool:
        return bool(np.triu(self.correlation, 1).any())

    def uncorrelated(self) -> Self:
        return replace(self, correlation=np.eye(len(self.correlation)))

    def of(self, columns: list[int]) -> Self:
        """That of these outputs only."""
        factors = self.loadings[columns].any(axis=0)
        loadings, variance = self.loadings[columns][:, factors], self.factor_variance[:, factors]
        among = self.correlation[np.ix_(factors, factors)]
        return type(self)(self.mean[:, columns], variance, loadings, self.residual[columns], among)

    def standardised(self, centre: Floats, unit: Floats) -> Self:
        """That of (y − centre) / unit."""
        mean, loadings = (self.mean - centre) / unit, self.loadings / unit[:, None]
        return replace(self, mean=mean, loadings=loadings, residual=self.residual / unit**2)

    def covariance(self) -> Floats:
        """Designs × outputs × outputs."""
        return self._shared(self.loadings) + np.diag(self.residual)

    def draws(self, normal: Floats, rng: np.random.Generator) -> Floats:
        """Draws × designs × outputs, from standard normals that are draws × designs × factors."""
        normal = normal @ np.linalg.cholesky(self.correlation).T
        values = self.mean + (normal * np.sqrt(self.factor_variance)) @ self.loadings.T
        return rng.normal(values, np.sqrt(self.residual)) if self.residual.any() else values

    def _shared(self, loadings: Floats) -> Floats:
        scaled = loadings * np.sqrt(self.factor_variance)[:, None]
        return scaled @ self.correlation @ scaled.mT

    def principal_terms(self) -> tuple[Floats, Floats]:
        """Means and variances of independent terms whose squares sum to ‖y‖²."""
        if not self.correlated:
            return self.mean, self.variance
        gram = self.loadings.T @ self.loadings
        lengths = np.sqrt(gram.diagonal())
        orthogonal = np.allclose(gram / np.outer(lengths, lengths), np.eye(len(gram)))
        if orthogonal and not self.has_correlated_factors:  # a whole curve
            axes = self.loadings / lengths
            mean = self.mean @ axes
            variance = self.factor_variance * lengths**2 + self.residual @ axes**2
        else:
            axes, loadings = np.linalg.qr(self.loadings)
            covariance = self._shared(loadings) + (axes.T * self.residual) @ axes
            variance, turns = np.linalg.eigh(covariance)
            mean = np.einsum("nk,nkj->nj", self.mean @ axes, turns)
        if axes.shape[1] < len(self.loadings):  # what the factors do not span is one more term
            across = np.linalg.norm(self.mean - self.mean @ axes @ axes.T, axis=1)
            left = self.residual @ (1 - (axes**2).sum(1))
            mean = np.column_stack([mean, across])
            variance = np.column_stack([variance, np.full(len(mean), left)])
        return mean, np.maximum(variance, 1e-9 * variance.max(1, keepdims=True))


def shrunk_correlation(errors: Floats) -> Floats:
    """The columns' correlations, less what luck could give.

    Fisher's z of each is shrunk by the non-negative garrote, at twice its standard error.
    """
    known = (~np.isnan(errors)).astype(float)
    z = np.arctanh(pd.DataFrame(errors).corr().fillna(0).clip(-0.999, 0.999).to_numpy())
    evidence = z**2 * (known.T @ known - 3)
    shrunk = np.tanh(z * (1 - 4 / evidence.clip(4)))
    np.fill_diagonal(shrunk, 0)
    # Pairs that were judged one by one may contradict each other.
    lowest = np.linalg.eigvalsh(shrunk)[0]
    return np.eye(len(shrunk)) + shrunk / max(1, lowest / -0.999)
