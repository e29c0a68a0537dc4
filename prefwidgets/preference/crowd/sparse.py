"""The precision of options' own appeal: a weighted graph of who met whom, plus the prior's."""

from functools import cached_property

import numpy as np
import scipy

from prefwidgets.numerics import Floats

DENSE = 500
"""Up to this many options, a Cholesky factor is exact and quicker than iterating."""
TOLERANCE, MOST_STEPS = 1e-3, 200


class Precision:
    """Q = `laplacian` + I / `variance`."""

    def __init__(self, laplacian: "scipy.sparse.csr_array", variance: float) -> None:
        self._laplacian, self._variance = laplacian, variance
        self._matrix = laplacian + scipy.sparse.eye_array(laplacian.shape[0]) / variance
        self.diagonal = self._matrix.diagonal()
        dense = len(self.diagonal) <= DENSE
        self._factor = scipy.linalg.cho_factor(self._matrix.toarray()) if dense else None

    def solve(self, right: Floats, start: Floats) -> Floats:
        """Q⁻¹ `right`. For many options, by conjugate gradients, preconditioned by the diagonal."""
        if self._factor:
            return scipy.linalg.cho_solve(self._factor, right)
        if right.ndim > 1:
            return np.column_stack([*map(self.solve, right.T, start.T)])
        jacobi, cg = scipy.sparse.diags_array(1 / self.diagonal), scipy.sparse.linalg.cg
        return cg(self._matrix, right, start, rtol=TOLERANCE, maxiter=MOST_STEPS, M=jacobi)[0]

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
