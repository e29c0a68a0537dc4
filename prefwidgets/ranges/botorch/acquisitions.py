"""The paper's TB and HV as differentiable BoTorch acquisition functions."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import torch
from botorch.acquisition import AcquisitionFunction
from botorch.models.model import Model
from botorch.posteriors import TransformedPosterior
from botorch.utils.transforms import average_over_ensemble_models, t_batch_mode_transform
from torch import Tensor

from prefwidgets.ranges.model.chisquare import log_noncentral_cdf
from prefwidgets.ranges.search.acquisitions import SHARPNESS

Values: TypeAlias = float | Sequence[float] | Tensor

_STEP = 1e-6


class ToleranceBall(AcquisitionFunction):
    """TB: the chance that ‖(y − centre) / scale‖ ≤ epsilon, with the outputs' variances pooled.

    `model` is any Gaussian BoTorch model, and `centre` has a value for each of its outputs. The
    variance is that of a new measurement, unless `observation_noise` is false. It scores one design
    at a time (q = 1).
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
        parts = getattr(posterior, "posteriors", [posterior])
        if any(isinstance(part, TransformedPosterior) for part in parts):
            raise ValueError(
                "This model's outcome transform, such as Log, makes its predictions skewed, and "
                "the formula holds only for Gaussian ones. Transform the outputs yourself, and "
                "give centre and epsilon in those units. Or use RangeStudy, which finds the scale."
            )
        tolerance = self.tolerance.to(X)
        square = ((posterior.mean - self.centre.to(X)) / tolerance).square().sum(-1)
        variance = (posterior.variance / tolerance**2).mean(-1).clamp_min(1e-12)
        return self._score(square, variance).squeeze(-1)

    def _score(self, square: Tensor, variance: Tensor) -> Tensor:
        return self._log_score(square, variance).exp()

    def _log_score(self, square: Tensor, variance: Tensor) -> Tensor:
        return _LogNoncentralCdf.apply(1 / variance, square / variance, len(self.centre))


class LogToleranceBall(ToleranceBall):
    """log TB, which keeps a slope however far away the ball is. Arguments are those of TB."""

    _log = True  # BoTorch then averages an ensemble's chances, not their logarithms

    def _score(self, square: Tensor, variance: Tensor) -> Tensor:
        return self._log_score(square, variance)


class Heaviside(ToleranceBall):
    """HV: 1 where the mean is inside the ball, and TB outside it. Arguments are those of TB."""

    def _score(self, square: Tensor, variance: Tensor) -> Tensor:
        outside = (1 + torch.tanh((square - 1) / SHARPNESS)) / 2
        return 1 - outside + outside * super()._score(square, variance)


class _LogNoncentralCdf(torch.autograd.Function):
    """log F_K(x; λ), which torch lacks. Its densities underflow, so slopes are differences."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, noncentrality: Tensor, degrees: int) -> Tensor:
        ctx.arrays = [each.detach().double().cpu().numpy() for each in (x, noncentrality)]
        ctx.degrees = degrees
        return torch.as_tensor(log_noncentral_cdf(ctx.arrays[0], degrees, ctx.arrays[1])).to(x)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, Tensor, None]:
        (x, centre), step = ctx.arrays, _STEP * (1 + ctx.arrays[1])
        low, high = np.maximum(centre - step, 0), centre + step
        wider, narrower, farther, nearer = log_noncentral_cdf(
            np.stack([x * (1 + _STEP), x * (1 - _STEP), x, x]),
            ctx.degrees,
            np.stack([centre, centre, high, low]),
        )
        slopes = (wider - narrower) / (2 * _STEP * x), (farther - nearer) / (high - low)
        by_x, by_noncentrality = (upstream * torch.as_tensor(s).to(upstream) for s in slopes)
        return by_x, by_noncentrality, None
