"""A study's surrogate as a BoTorch model with the same posterior."""

from functools import reduce
from operator import add
from typing import Any

import numpy as np
import torch
from botorch.models import ModelListGP, SingleTaskGP
from botorch.models.transforms.input import InputTransform
from botorch.posteriors import GPyTorchPosterior
from botorch.settings import validate_input_scaling
from gpytorch import settings
from gpytorch.distributions import MultivariateNormal
from gpytorch.kernels import AdditiveKernel, ConstantKernel, LinearKernel, MaternKernel, ScaleKernel
from gpytorch.means import ZeroMean
from linear_operator import to_linear_operator
from torch import Tensor

from prefwidgets.ranges.model.gp import GaussianProcess
from prefwidgets.ranges.model.kernel import Kernel
from prefwidgets.ranges.model.scales import LINEAR, Scale
from prefwidgets.ranges.model.surrogate import Surrogate


def to_botorch(surrogate: Surrogate) -> ModelListGP:
    """From the unit cube to the outputs in their units. It leaves out failures and placeholders."""
    loadings = np.array([factor.loadings for factor in surrogate.factors])
    if len(loadings) != len(surrogate.outputs) or np.count_nonzero(loadings) != len(loadings):
        raise ValueError(
            "Only a process for each output converts to BoTorch: measure every output, and use "
            "neither curves nor correlated=True."
        )
    processes = [factor.process for factor in surrogate.factors]
    parts = zip(processes, surrogate.output_scales, surrogate.centre, loadings.sum(1), strict=True)
    return ModelListGP(*(Twin(*each) for each in parts)).eval()


class Twin(SingleTaskGP):
    """One process, whose values are (scale.to_latent(y) − centre) / unit."""

    def __init__(self, process: GaussianProcess, scale: Scale, centre: float, unit: float) -> None:
        noise = torch.tensor(process.kernel.noise + process.extra_noise)[:, None]
        with validate_input_scaling(False), settings.min_fixed_noise(double_value=0):
            super().__init__(
                torch.tensor(process.x),
                torch.tensor(process.y)[:, None],
                noise,
                covar_module=_covariance(process.kernel),
                mean_module=ZeroMean(),
                outcome_transform=None,
                input_transform=_KernelColumns(process.kernel),
            )
        self._noise, self._scale, self._centre, self._unit = (
            process.kernel.noise,
            scale,
            centre,
            unit,
        )

    def posterior(
        self,
        X: Tensor,
        output_indices: list[int] | None = None,
        observation_noise: bool | Tensor = False,
        posterior_transform: Any = None,
    ) -> GPyTorchPosterior:
        """The Gaussian with the mean and variance that `study.predict` gives."""
        if observation_noise is True:
            observation_noise = torch.full_like(X[..., :1], self._noise)
        elif observation_noise is not False:
            observation_noise = observation_noise / self._unit**2
        latent = super().posterior(X, output_indices, observation_noise).distribution
        mean, stretch = (
            self._centre + self._unit * latent.mean,
            torch.full_like(latent.mean, self._unit),
        )
        if self._scale != LINEAR:
            mean, variance = self._scale.moments(mean, self._unit * latent.stddev, torch)
            stretch = variance.clamp_min(1e-30).sqrt() / latent.stddev
        covariance = latent.covariance_matrix * stretch[..., None] * stretch[..., None, :]
        posterior = GPyTorchPosterior(MultivariateNormal(mean, to_linear_operator(covariance)))
        return posterior_transform(posterior) if posterior_transform else posterior


class _KernelColumns(InputTransform):
    """The unit cube's columns, and then those of the joint Matérn."""

    transform_on_train = transform_on_eval = transform_on_fantasize = True

    def __init__(self, kernel: Kernel) -> None:
        super().__init__()
        self._kernel = kernel

    def transform(self, X: Tensor) -> Tensor:
        used = X * torch.as_tensor(self._kernel.inputs.used)
        return torch.cat([used, self._kernel.scaled(used, torch)], dim=-1)


def _covariance(kernel: Kernel) -> AdditiveKernel:
    inputs, width = kernel.inputs, len(kernel.inputs.one_hot)

    def matern(variance: float, lengthscale: float, columns: Any) -> ScaleKernel:
        scaled = ScaleKernel(MaternKernel(nu=2.5, active_dims=[*columns])).double()
        scaled.outputscale = torch.tensor(variance)
        scaled.base_kernel.lengthscale = torch.tensor(lengthscale)
        return scaled

    def constant(variance: float) -> ConstantKernel:
        term = ConstantKernel().double()
        term.constant = torch.tensor(np.float64(variance))
        return term

    def main_effects(variance: float) -> AdditiveKernel:
        share = np.float64(variance / inputs.count)
        terms: list[Any] = [matern(share, kernel.main_lengthscale, [j]) for j in inputs.numbers]
        terms += [constant(share)] * inputs.ignored_categories
        if inputs.one_hot.any():
            terms.append(LinearKernel(active_dims=np.flatnonzero(inputs.one_hot).tolist()).double())
            terms[-1].variance = torch.tensor(2 * share)
        return AdditiveKernel(*terms)

    terms = [
        constant(kernel.level),
        matern(kernel.signal, np.sqrt(5), width + np.arange(len(inputs.groups))),
    ]
    if kernel.main_effects:
        terms += [main_effects(kernel.main_effects), main_effects(kernel.pairs) * main_effects(1.0)]
    return reduce(add, terms)
