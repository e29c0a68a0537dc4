"""BoTorch's PairwiseGP with EUBO: `strategy="gp"`, and the peer in the benchmarks."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import numpy as np
import torch
from botorch.acquisition.preference import AnalyticExpectedUtilityOfBestOption
from botorch.exceptions import ModelFittingError
from botorch.fit import fit_gpytorch_mll
from botorch.models.pairwise_gp import PairwiseGP, PairwiseLaplaceMarginalLogLikelihood
from botorch.optim import optimize_acqf

from prefwidgets.domain.features import Feature, encode
from prefwidgets.numerics import Floats
from prefwidgets.preference.answers.comparisons import Comparisons
from prefwidgets.preference.models.posterior import Moments, Rows


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Repeatable, and silent about BoTorch's routine retries."""
    state = np.random.get_state()  # noqa: NPY002  (PairwiseGP starts from NumPy's global generator)
    try:
        with torch.random.fork_rng(devices=[]), warnings.catch_warnings(action="ignore"):
            torch.manual_seed(seed)
            np.random.seed(seed % 2**32)  # noqa: NPY002
            yield
    finally:
        np.random.set_state(state)  # noqa: NPY002


class GaussianProcess:
    """Fitted on creation to points of the unit cube: row i of `winners` beat row i of `losers`."""

    def __init__(self, winners: Floats, losers: Floats, seed: int = 0) -> None:
        points, index = np.unique(np.vstack([winners, losers]), axis=0, return_inverse=True)
        self._seed, self._dimensions = seed, points.shape[1]
        with _seeded(seed):
            self._model = PairwiseGP(torch.tensor(points), torch.tensor(index.reshape(2, -1).T))
            evidence = PairwiseLaplaceMarginalLogLikelihood(self._model.likelihood, self._model)
            with suppress(ModelFittingError):  # BoTorch rolls back to its initial settings
                fit_gpytorch_mll(evidence)
        self._model.eval()

    def moments(self, points: Floats) -> tuple[Floats, Floats]:
        """The mean and covariance of the points' utilities."""
        with _seeded(self._seed), torch.no_grad():
            posterior = self._model.posterior(torch.tensor(points))
            return posterior.mean[:, 0].numpy(), posterior.covariance_matrix.numpy()

    def best_pair(self) -> Floats:
        """The two points of the unit cube with the highest EUBO."""
        bounds = torch.tensor([[0.0], [1.0]], dtype=torch.float64).repeat(1, self._dimensions)
        with _seeded(self._seed):
            eubo = AnalyticExpectedUtilityOfBestOption(pref_model=self._model)
            pair, _ = optimize_acqf(eubo, bounds, q=2, num_restarts=3, raw_samples=512)
        return pair.detach().numpy()


class PairwisePosterior:
    """The process as a study's model. It has no likelihood for ties, and sees only the features."""

    def __init__(
        self, features: Sequence[Feature], unit: Floats, pairs: Comparisons, seed: int
    ) -> None:
        each = pairs[np.repeat(np.arange(len(pairs)), np.ceil(pairs.counts).astype(int))]
        self._features = features
        self.process = GaussianProcess(unit[each.winners], unit[each.losers], seed)

    def mean(self, rows: Rows) -> Floats:
        nothing = rows.take(slice(0))
        return np.concatenate([self.moments(chunk, nothing).mean for chunk in rows.chunks(500)])

    def moments(self, rows: Rows, others: Rows) -> Moments:
        count = len(rows.ids)
        unit = encode(self._features, rows.followed_by(others).codes)
        mean, covariance = self.process.moments(unit)
        covariance = covariance[:count] / 2  # in BoTorch, a lead d wins with Φ(d / √2)
        return Moments(mean[:count] / np.sqrt(2), covariance.diagonal(), covariance[:, count:])
