"""The precision of options' own appeal: a weighted graph of who met whom, plus the prior's."""

from functools import cached_property

import numpy as np
import scipy

from prefwidgets.numerics import Floats

DENSE = 500
"""Up to this many options, a Cholesky factor is exact and quicker than iterating."""
BLOCK, TOLERANCE, MOST_STEPS = 16, 1e-3, 200


class Precision:
    """Q = `laplacian` + I / `variance`."""

    def __init__(self, laplacian: "scipy.sparse.csr_array", variance: float) -> None:
        self._laplacian, self._variance = laplacian, variance
        self.diagonal = laplacian.diagonal() + 1 / variance
        self._factor = None
        if len(self.diagonal) <= DENSE:
            dense = laplacian.toarray() + np.eye(len(self.diagonal)) / variance
            self._factor = scipy.linalg.cho_factor(dense)

    def solve(self, right: Floats, start: Floats | None = None) -> Floats:
        """Q⁻¹ `right`. A few columns at a time stay in the cache."""
        if self._factor:
            return scipy.linalg.cho_solve(self._factor, right)
        solution = right / self.diagonal[:, None] if start is None else start.copy()
        for first in range(0, right.shape[1], BLOCK):
            block = np.s_[:, first : first + BLOCK]
            solution[block] = self._improved(right[block].copy(), solution[block].copy())
        return solution

    def _improved(self, right: Floats, solution: Floats) -> Floats:
        """By conjugate gradients, preconditioned by the diagonal."""
        diagonal = self.diagonal[:, None]
        residual = right - self._times(solution)
        direction = residual / diagonal
        size, enough = _dots(residual, direction), TOLERANCE**2 * _dots(right, right / diagonal)
        for _ in range(MOST_STEPS):
            if (size <= enough).all():
                break
            image = self._times(direction)
            step = size / _dots(direction, image).clip(1e-300)
            solution += step * direction
            residual -= step * image
            scaled, before = residual / diagonal, size
            size = _dots(residual, scaled)
            direction = scaled + size / before.clip(1e-300) * direction
        return solution

    @cached_property
    def variances(self) -> Floats:
        """About the diagonal of Q⁻¹, apart from the doubt that all options share.

        A win says less where the loser is itself little known.
        """
        links = self._laplacian.copy()
        links.data = np.minimum(links.data, 0)
        links.data /= links.data / self.diagonal[links.indices] - 1
        return 1 / (links.sum(1) + 1 / self._variance)

    def inverse(self) -> tuple[Floats, Floats]:
        """R and d such that Q⁻¹ is R Rᵀ + diag(d). For many options, only d is kept."""
        count = len(self.diagonal)
        if self._factor:
            return scipy.linalg.solve_triangular(self._factor[0], np.eye(count)), np.zeros(count)
        return np.zeros((count, 0)), self.variances

    def _times(self, vectors: Floats) -> Floats:
        return self._laplacian @ vectors + vectors / self._variance


def _dots(a: Floats, b: Floats) -> Floats:
    return np.einsum("ij,ij->j", a, b)
