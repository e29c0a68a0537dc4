"""The BoTorch side: TB and HV as acquisition functions, and a study's surrogate as a model."""

from collections.abc import Sequence
from functools import reduce
from math import lgamma, log, pi, sqrt
from operator import add
from typing import Any, TypeAlias

import numpy as np
import torch
from botorch.acquisition import AcquisitionFunction
from botorch.models import ModelListGP, SingleTaskGP
from botorch.models.model import Model
from botorch.models.transforms import Standardize
from botorch.settings import validate_input_scaling
from botorch.utils.probability.utils import log_ndtr
from botorch.utils.safe_math import logdiffexp
from botorch.utils.transforms import average_over_ensemble_models, t_batch_mode_transform
from gpytorch.constraints import GreaterThan
from gpytorch.kernels import AdditiveKernel, ConstantKernel, MaternKernel, ScaleKernel
from gpytorch.likelihoods import GaussianLikelihood
from gpytorch.means import ZeroMean
from scipy.stats import ncx2
from torch import Tensor

from prefwidgets.ranges.model.gp import GaussianProcess
from prefwidgets.ranges.model.priors import MEAN_VARIANCE
from prefwidgets.ranges.model.surrogate import Surrogate
from prefwidgets.ranges.search.acquisitions import SHARPNESS
from prefwidgets.ranges.targets import noncentral_cdf

Values: TypeAlias = float | Sequence[float] | Tensor

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(64)


class ToleranceBall(AcquisitionFunction):
    """TB: the chance that ‖(y − centre) / scale‖ ≤ epsilon, with the outputs' variances pooled.

    `model` is any BoTorch model, and `centre` has a value for each of its outputs. The variance is
    that of a new measurement, unless `observation_noise` is false. It scores one design at a
    time (q = 1).
    """

    def __init__(
        self,
        model: Model,
        centre: Values,
        epsilon: float,
        *,
        scale: Values = 1.0,
        observation_noise: bool = True,
    ) -> None:
        super().__init__(model)
        middle, unit = (torch.as_tensor(v, dtype=torch.float64).flatten() for v in (centre, scale))
        if len(middle) != model.num_outputs or len(unit) not in (1, len(middle)):
            raise ValueError(
                f"The model has {model.num_outputs} outputs. Give a centre and a scale for each."
            )
        if not (epsilon > 0 and (unit > 0).all()):
            raise ValueError(f"epsilon and scale must be above 0, not {epsilon} and {scale}.")
        self.register_buffer("centre", middle)
        self.register_buffer("tolerance", epsilon * unit)
        self.observation_noise = observation_noise
        self.X_pending = None

    def set_X_pending(self, X_pending: Tensor | None = None) -> None:
        if X_pending is not None:
            raise ValueError("This scores one design at a time. Use q=1, or RangeStudy.ask(n).")

    @t_batch_mode_transform(expected_q=1)
    @average_over_ensemble_models
    def forward(self, X: Tensor) -> Tensor:
        """The score of each design in a `batch × 1 × d` tensor."""
        posterior = self.model.posterior(X, observation_noise=self.observation_noise)
        tolerance = self.tolerance.to(X)
        square = ((posterior.mean - self.centre.to(X)) / tolerance).square().sum(-1)
        variance = (posterior.variance / tolerance**2).mean(-1).clamp_min(1e-12)
        return self._score(square, variance).squeeze(-1)

    def _score(self, square: Tensor, variance: Tensor) -> Tensor:
        return _NoncentralCdf.apply(1 / variance, square / variance, len(self.centre))


class LogToleranceBall(ToleranceBall):
    """log TB, which keeps a slope however far away the ball is. Arguments are those of TB."""

    _log = True  # BoTorch then averages an ensemble's chances, not their logarithms

    def _score(self, square: Tensor, variance: Tensor) -> Tensor:
        sd, distance = variance.double().sqrt(), square.double().clamp_min(1e-30).sqrt()
        return _log_within(1 / sd, distance / sd, len(self.centre)).to(square)


class Heaviside(ToleranceBall):
    """HV: 1 where the mean is inside the ball, and TB outside it. Arguments are those of TB."""

    def _score(self, square: Tensor, variance: Tensor) -> Tensor:
        outside = (1 + torch.tanh((square - 1) / SHARPNESS)) / 2
        return 1 - outside + outside * super()._score(square, variance)


class _NoncentralCdf(torch.autograd.Function):
    """F_K(x; λ), which torch lacks. ∂F/∂x is the density p_K, and ∂F/∂λ = −p_{K+2}."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, noncentrality: Tensor, degrees: int) -> Tensor:
        ctx.arrays = [each.detach().double().cpu().numpy() for each in (x, noncentrality)]
        ctx.degrees = degrees
        return torch.as_tensor(noncentral_cdf(ctx.arrays[0], degrees, ctx.arrays[1])).to(x)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, Tensor, None]:
        x, noncentrality = ctx.arrays
        by_x, by_noncentrality = (
            torch.as_tensor(np.exp(ncx2.logpdf(x, ctx.degrees + more, noncentrality))).to(upstream)
            for more in (0, 2)
        )
        return upstream * by_x, -upstream * by_noncentrality, None


def _log_within(radius: Tensor, distance: Tensor, degrees: int) -> Tensor:
    """log P(‖z‖ ≤ radius) for a normal z of unit variances whose mean is `distance` from 0.

    Along the mean, z must lie within a chord of the ball. Across it, z's length has a χ
    distribution, which is integrated as radius · sin(angle) over the angles that carry any mass.
    """

    def log_chord(half: Tensor) -> Tensor:
        return logdiffexp(log_ndtr(-half - distance), log_ndtr(half - distance))

    if degrees == 1:
        return log_chord(radius)
    widest = (8 + 1.5 * sqrt(degrees)) / (radius * radius.maximum(distance)).sqrt()
    widest = widest.detach().clamp_max(pi / 2)
    nodes, weights = (
        radius.new_tensor(each / 2).view(-1, *[1] * radius.ndim) for each in (_NODES + 1, _WEIGHTS)
    )
    across, half = radius * (widest * nodes).sin(), radius * (widest * nodes).cos()
    constant = (degrees - 3) / 2 * log(2) + lgamma((degrees - 1) / 2)
    density = (degrees - 2) * across.log() - across**2 / 2 - constant
    return (density + log_chord(half) + (half * widest * weights).log()).logsumexp(0)


def to_botorch(surrogate: Surrogate) -> ModelListGP:
    """The same posterior as a BoTorch model, from the unit cube to the outputs in their units."""
    loadings = surrogate.loadings
    if loadings.shape[0] != loadings.shape[1] or np.count_nonzero(loadings) != len(loadings):
        raise ValueError(
            "Only a process for each output converts to BoTorch: measure every output, and use "
            "neither curves nor correlated=True."
        )
    parts = zip(surrogate.processes, surrogate.centre, loadings.diagonal(), strict=True)
    return ModelListGP(*(as_single_task(*each) for each in parts)).eval()


def as_single_task(process: GaussianProcess, centre: float, unit: float) -> SingleTaskGP:
    kernel, dimensions = process.kernel, process.x.shape[1]

    def matern(variance: float, lengthscales: Any, **where: Any) -> ScaleKernel:
        scaled = ScaleKernel(MaternKernel(nu=2.5, **where)).double()
        scaled.outputscale = torch.tensor(variance)
        scaled.base_kernel.lengthscale = torch.tensor(lengthscales)
        return scaled

    def main_effects(variance: float) -> AdditiveKernel:
        share, width = variance / dimensions, kernel.additive_lengthscale
        return AdditiveKernel(*(matern(share, width, active_dims=[j]) for j in range(dimensions)))

    level = ConstantKernel().double()
    level.constant = torch.tensor(MEAN_VARIANCE)
    terms = [level, matern(kernel.signal, kernel.lengthscales, ard_num_dims=dimensions)]
    if kernel.additive:
        terms += [main_effects(kernel.additive), main_effects(kernel.pairwise) * main_effects(1.0)]
    likelihood = GaussianLikelihood(noise_constraint=GreaterThan(0.0, transform=None)).double()
    likelihood.noise = torch.tensor(kernel.noise)
    # BoTorch standardises by the sample sd, and the kernel is for the study's own scaling.
    scaling = Standardize(1)
    y = torch.tensor(centre + unit * process.y)[:, None]
    scaling(y)
    scaling.means, scaling.stdvs = y.new_tensor([[centre]]), y.new_tensor([[unit]])
    scaling._stdvs_sq = scaling.stdvs**2
    with validate_input_scaling(False):
        model = SingleTaskGP(
            torch.tensor(process.x),
            torch.tensor(process.y)[:, None],
            likelihood=likelihood,
            covar_module=reduce(add, terms),
            mean_module=ZeroMean(),
            outcome_transform=None,
        )
    model.outcome_transform = scaling.eval()
    return model
