"""The precision of options' own appeal: a weighted graph of who met whom, plus the prior's."""

import numpy as np
import scipy

from prefwidgets.numerics import Floats

DENSE = 500
"""Up to this many options, a Cholesky factor is exact and quicker than iterating."""
DRAWS, BLOCK, TOLERANCE, MOST_STEPS = 48, 16, 1e-3, 200


class Precision:
    """Q = L + I / `variance`, where L = Aᵀ diag(`information`) A and A is the `incidence`."""

    def __init__(
        self, incidence: "scipy.sparse.csr_array", information: Floats, variance: float
    ) -> None:
        self._rooted, self._variance = (
            scipy.sparse.diags_array(np.sqrt(information)) @ incidence,
            variance,
        )
        self.laplacian = (self._rooted.T @ self._rooted).tocsr()
        self.diagonal = self.laplacian.diagonal() + 1 / variance
        self._factor = None
        if len(self.diagonal) <= DENSE:
            dense = self.laplacian.toarray() + np.eye(len(self.diagonal)) / variance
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

    def variances(self) -> Floats:
        """About the diagonal of Q⁻¹. A win says less where the loser is itself little known."""
        links = self.laplacian.copy()
        links.data = np.minimum(links.data, 0)
        links.data /= links.data / self.diagonal[links.indices] - 1
        return 1 / (links.sum(1) + 1 / self._variance)

    def inverse(self) -> tuple[Floats, Floats]:
        """R and d such that Q⁻¹ is R Rᵀ + diag(d).

        For many options, d is each one's variance given its neighbours, and R holds draws of its
        mean given them (Sidén and others 2018, "Efficient covariance approximations").
        """
        pairs, options = self._rooted.shape
        if self._factor:
            return scipy.linalg.solve_triangular(self._factor[0], np.eye(options)), np.zeros(
                options
            )
        rng = np.random.default_rng(0)
        noise = np.column_stack([self._rooted.T @ rng.standard_normal(pairs) for _ in range(DRAWS)])
        noise += rng.standard_normal(noise.shape) / np.sqrt(self._variance)
        given_neighbours = self.solve(noise) - noise / self.diagonal[:, None]
        return given_neighbours / np.sqrt(DRAWS), 1 / self.diagonal

    def _times(self, vectors: Floats) -> Floats:
        return self.laplacian @ vectors + vectors / self._variance


def _dots(a: Floats, b: Floats) -> Floats:
    return np.einsum("ij,ij->j", a, b)
