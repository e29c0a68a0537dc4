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
    correlation: Floats | None = None
    """Factors × factors. None if they are independent."""

    def __getitem__(self, rows: Ints | Bools | slice) -> Self:
        return replace(self, mean=self.mean[rows], factor_variance=self.factor_variance[rows])

    @cached_property
    def variance(self) -> Floats:
        if self.correlation is None or not self._mixed:
            variance = self.factor_variance @ (self.loadings**2).T + self.residual
        else:
            variance = self.covariance().diagonal(axis1=1, axis2=2)
        return np.where(np.isnan(self.mean), np.nan, variance)

    @property
    def correlated(self) -> bool:
        """Whether two outputs share a factor, or have factors that are correlated."""
        return self.correlation is not None or bool((np.count_nonzero(self.loadings, 0) > 1).any())

    @property
    def _mixed(self) -> bool:
        return bool((np.count_nonzero(self.loadings, 1) > 1).any())

    def of(self, columns: list[int]) -> Self:
        """That of these outputs only."""
        factors = self.loadings[columns].any(axis=0)
        loadings, variance = self.loadings[columns][:, factors], self.factor_variance[:, factors]
        among = None if self.correlation is None else self.correlation[np.ix_(factors, factors)]
        among = among if among is not None and np.triu(among, 1).any() else None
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
        if self.correlation is not None:
            normal = normal @ np.linalg.cholesky(self.correlation).T
        values = self.mean + (normal * np.sqrt(self.factor_variance)) @ self.loadings.T
        return rng.normal(values, np.sqrt(self.residual)) if self.residual.any() else values

    def _shared(self, loadings: Floats) -> Floats:
        scaled = loadings * np.sqrt(self.factor_variance)[:, None]
        return (scaled if self.correlation is None else scaled @ self.correlation) @ scaled.mT

    def principal_terms(self) -> tuple[Floats, Floats]:
        """Means and variances of independent terms whose squares sum to ‖y‖²."""
        if not self.correlated:
            return self.mean, self.variance
        gram = self.loadings.T @ self.loadings
        lengths = np.sqrt(gram.diagonal())
        orthogonal = np.allclose(gram / np.outer(lengths, lengths), np.eye(len(gram)))
        if orthogonal and self.correlation is None:  # a whole curve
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


def shrunk_correlation(errors: Floats) -> Floats | None:
    """The columns' correlations, less what luck could give. None if that leaves nothing.

    Fisher's z of each is shrunk by the non-negative garrote, at twice its standard error.
    """
    known = (~np.isnan(errors)).astype(float)
    z = np.arctanh(pd.DataFrame(errors).corr().fillna(0).clip(-0.999, 0.999).to_numpy())
    evidence = z**2 * (known.T @ known - 3)
    shrunk = np.tanh(z * (1 - 4 / evidence.clip(4)))
    np.fill_diagonal(shrunk, 0)
    if not shrunk.any():
        return None
    # Pairs that were judged one by one may contradict each other.
    return np.eye(len(shrunk)) + shrunk * min(1, -0.999 / np.linalg.eigvalsh(shrunk)[0])
