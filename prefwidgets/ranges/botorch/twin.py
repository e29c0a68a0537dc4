"""A study's surrogate as a BoTorch model with the same predictive distribution."""

from copy import copy
from functools import partial
from typing import Any, Self

import numpy as np
import torch
from botorch.models import ModelListGP
from botorch.models.gpytorch import GPyTorchModel
from botorch.models.model import FantasizeMixin, ModelList
from botorch.posteriors import GPyTorchPosterior, Posterior, TransformedPosterior
from gpytorch.distributions import MultitaskMultivariateNormal, MultivariateNormal
from gpytorch.likelihoods import GaussianLikelihood
from linear_operator import to_linear_operator
from linear_operator.utils.cholesky import psd_safe_cholesky
from torch import Tensor

from prefwidgets.ranges.model.surrogate import Surrogate


def to_botorch(surrogate: Surrogate) -> ModelListGP:
    """From the unit cube to the outputs in their units. It leaves out failures and placeholders."""
    if not np.array_equal(surrogate.loadings != 0, np.eye(len(surrogate.outputs))):
        raise ValueError(
            "Only a process for each output converts to BoTorch: measure every output, and use "
            "neither curves nor correlated=True."
        )
    return Twins(*(Twin(surrogate, j) for j in range(len(surrogate.outputs)))).eval()


class _JointPosterior:
    """For one twin, or a list of them, whose errors may be correlated."""

    def posterior(
        self,
        X: Tensor,
        output_indices: list[int] | None = None,
        observation_noise: bool | Tensor = False,
        posterior_transform: Any = None,
    ) -> Posterior:
        """With `observation_noise`, it is the distribution that `study.sample` draws from."""
        models: Any = getattr(self, "models", [self])
        twins = [models[j] for j in output_indices or range(len(models))]
        posterior = GPyTorchPosterior(_latent_normal(twins, X, observation_noise))
        if not all(twin.scale.is_identity for twin in twins):
            posterior = _on_scales(posterior, [twin.scale for twin in twins])
        return posterior_transform(posterior=posterior, X=X) if posterior_transform else posterior


class Twin(_JointPosterior, GPyTorchModel, FantasizeMixin):
    """One output. Its prior is the surrogate's posterior, which fantasies condition further."""

    _num_outputs = 1

    def __init__(self, surrogate: Surrogate, output: int) -> None:
        super().__init__()
        self.surrogate, self.output, self.scale = surrogate, output, surrogate.scales[output]
        self.likelihood = GaussianLikelihood()  # a model list asks for one; `_noise` is used
        self._process = surrogate.factors[output].process
        self._unit = surrogate.loadings[output, output]
        self._noise = self._process.kernel.noise.mean() * self._unit**2
        self._fantasies = torch.empty(0, len(surrogate.structure.fixed) + 2, dtype=torch.float64)
        """A row for each: its design, its latent value and its noise."""

    @property
    def batch_shape(self) -> torch.Size:
        return self._fantasies.shape[:-2]

    def condition_on_observations(self, X: Tensor, Y: Tensor, noise: Tensor | None = None) -> Self:
        latent = self.scale.to_latent(Y.double().contiguous(), torch)
        noise = torch.full_like(latent, self._noise) if noise is None else noise.expand_as(latent)
        new = torch.cat([X.expand(*Y.shape[:-1], -1), latent, noise], -1)
        twin = copy(self)
        twin._fantasies = _one_after_another(self._fantasies, new)
        return twin

    def latent(self, X: Tensor, noise: bool | Tensor) -> tuple[Tensor, Tensor]:
        """The mean and covariance on the output's scale."""
        seen, count = self._fantasies, self._fantasies.shape[-2]
        points = _one_after_another(seen[..., :-2], X.double())
        mean, covariance = self._process.joint(
            self.surrogate.structure.placed(points, torch), torch
        )
        mean = self.surrogate.centre[self.output] + self._unit * mean
        covariance = self._unit**2 * covariance
        if count:
            among = covariance[..., :count, :count] + torch.diag_embed(seen[..., -1])
            gains = torch.linalg.solve(among, covariance[..., :count, count:]).mT
            misses = seen[..., -2] - mean[..., :count]
            mean = mean[..., count:] + (gains @ misses[..., None])[..., 0]
            covariance = covariance[..., count:, count:] - gains @ covariance[..., :count, count:]
        added = noise if torch.is_tensor(noise) else self._noise * (noise or 1e-6)
        return mean, covariance + torch.diag_embed(added * torch.ones_like(mean))


class Twins(_JointPosterior, ModelListGP):
    """All the outputs."""

    def condition_on_observations(self, X: Tensor | list[Tensor], Y: Tensor, **more: Any) -> Self:
        noise = more.get("noise")
        twins = []
        for j, twin in enumerate(self.models):
            own_x = X if torch.is_tensor(X) else X[j]
            own_noise = None if noise is None else noise[..., [j]]
            twins.append(twin.condition_on_observations(own_x, Y[..., [j]], own_noise))
        return type(self)(*twins)

    subset_output = ModelList.subset_output


def _latent_normal(twins: list[Twin], X: Tensor, noise: bool | Tensor) -> MultivariateNormal:
    noises = [noise if isinstance(noise, bool) else noise[..., k] for k in range(len(twins))]
    parts = [twin.latent(X, each) for twin, each in zip(twins, noises, strict=True)]
    means, covariances = zip(*parts, strict=True)
    if len(twins) == 1:
        return MultivariateNormal(means[0], to_linear_operator(covariances[0]))
    outputs, roots = [twin.output for twin in twins], [*map(psd_safe_cholesky, covariances)]
    correlation = twins[0].surrogate.correlation[np.ix_(outputs, outputs)]
    rows = [
        torch.cat([r * a @ b.mT for r, b in zip(row, roots, strict=True)], -1)
        for row, a in zip(correlation, roots, strict=True)
    ]
    joint = to_linear_operator(torch.cat(rows, -2))
    return MultitaskMultivariateNormal(torch.stack(means, -1), joint, interleaved=False)


def _on_scales(latent: Posterior, scales: list[Any]) -> TransformedPosterior:
    def read(draws: Tensor) -> Tensor:
        values = [s.from_latent(draws[..., k].contiguous(), torch) for k, s in enumerate(scales)]
        return torch.stack(values, -1)

    def moment(which: int, mean: Tensor, variance: Tensor) -> Tensor:
        sd = variance.sqrt()
        values = [s.moments(mean[..., k], sd[..., k], torch)[which] for k, s in enumerate(scales)]
        return torch.stack(values, -1)

    return TransformedPosterior(latent, read, partial(moment, 0), partial(moment, 1))


def _one_after_another(first: Tensor, second: Tensor) -> Tensor:
    """The rows of both, whose batches are broadcast."""
    batch = torch.broadcast_shapes(first.shape[:-2], second.shape[:-2])
    return torch.cat([each.expand(*batch, -1, -1) for each in (first, second)], -2)
