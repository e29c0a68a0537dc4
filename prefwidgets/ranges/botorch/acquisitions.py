"""The paper's TB and HV as differentiable BoTorch acquisition functions."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import torch
from botorch.acquisition import AcquisitionFunction
from botorch.models.model import Model
from botorch.posteriors import Posterior, TransformedPosterior
from botorch.sampling.get_sampler import get_sampler
from botorch.utils.transforms import average_over_ensemble_models, t_batch_mode_transform
from torch import Tensor

from prefwidgets.ranges.model.chisquare import log_noncentral_cdf
from prefwidgets.ranges.search.acquisitions import SHARPNESS

Values: TypeAlias = float | Sequence[float] | Tensor

_STEP = 1e-6
_DRAWS, _EDGE = 1024, 0.02
"""For a skewed posterior: the draws that are counted, and how softly, in squared radii."""


class ToleranceBall(AcquisitionFunction):
    """TB: the chance that ‖(y − centre) / scale‖ ≤ epsilon, for one design at a time (q = 1).

    For a Gaussian posterior it is the paper's formula, in which the outputs' variances are pooled.
    For a skewed one, such as that of a `Log` transform, it is the share of fixed draws that hit.

    Args:
        model: Any BoTorch model.
        centre: A value for each of its outputs.
        epsilon: The ball's radius.
        scale: Each output's unit, or one for all.
        observation_noise: Whether the chance is that of a new measurement, noise included.

    Raises:
        ValueError: If `centre` or `scale` does not fit the model, or a size is not above 0.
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
            raise ValueError("This scores one design at a time. Use qToleranceBall.")

    @t_batch_mode_transform(expected_q=1)
    @average_over_ensemble_models
    def forward(self, X: Tensor) -> Tensor:
        """The score of each design in a `batch × 1 × d` tensor."""
        return self._score(self._posterior(X)).squeeze(-1)

    def _posterior(self, X: Tensor) -> Posterior:
        return self.model.posterior(X, observation_noise=self.observation_noise)

    def _score(self, posterior: Posterior) -> Tensor:
        return self._log_chance(posterior).exp()

    def _log_chance(self, posterior: Posterior) -> Tensor:
        parts = getattr(posterior, "posteriors", [posterior])
        if any(isinstance(part, TransformedPosterior) for part in parts):
            squares = self._square(get_sampler(posterior, torch.Size([_DRAWS]), seed=0)(posterior))
            inside = torch.nn.functional.logsigmoid((1 - squares) / _EDGE)
            return inside.logsumexp(0) - np.log(_DRAWS)
        variance = (posterior.variance / self.tolerance**2).mean(-1).clamp_min(1e-12)
        noncentrality = self._square(posterior.mean) / variance
        return _LogNoncentralCdf.apply(1 / variance, noncentrality, len(self.centre))

    def _square(self, values: Tensor) -> Tensor:
        return ((values - self.centre) / self.tolerance).square().sum(-1)


class LogToleranceBall(ToleranceBall):
    """log TB, which keeps a slope however far away the ball is.

    Args:
        model, centre, epsilon, scale, observation_noise: As for `ToleranceBall`.
    """

    _log = True  # BoTorch then averages an ensemble's chances, not their logarithms

    def _score(self, posterior: Posterior) -> Tensor:
        return self._log_chance(posterior)


class Heaviside(ToleranceBall):
    """HV: 1 where the mean is inside the ball, and TB outside it.

    Args:
        model, centre, epsilon, scale, observation_noise: As for `ToleranceBall`.
    """

    def _score(self, posterior: Posterior) -> Tensor:
        outside = (1 + torch.tanh((self._square(posterior.mean) - 1) / SHARPNESS)) / 2
        return 1 - outside + outside * super()._score(posterior)


class qToleranceBall(LogToleranceBall):
    """For a batch of different, likely hits: the sum of each design's log TB and log novelty.

    A design's novelty is 1 − exp(−(distance / reach)²) for each other design of the batch and each
    pending one. Distances are in the ranges of the model's training inputs, if it has any.

    Args:
        model: Any BoTorch model.
        y_tgt: The ball's centre: a value for each of the model's outputs.
        epsilon: Its radius.
        reach: Designs closer than this count as alike. It is 0.1·√d unless given.
        X_pending: Designs that are being run, as `n × d`.
        **options: `scale` and `observation_noise`, as for `ToleranceBall`.

    Raises:
        ValueError: As `ToleranceBall` does.
    """

    def __init__(
        self,
        model: Model,
        y_tgt: Values,
        epsilon: float,
        *,
        reach: float | None = None,
        X_pending: Tensor | None = None,
        **options: Any,
    ) -> None:
        super().__init__(model, y_tgt, epsilon, **options)
        self.reach = reach
        self.set_X_pending(X_pending)

    set_X_pending = AcquisitionFunction.set_X_pending

    @t_batch_mode_transform()
    @average_over_ensemble_models
    def forward(self, X: Tensor) -> Tensor:
        """The score of each batch in a `batch × q × d` tensor."""
        chances = self._log_chance(self._posterior(X.unsqueeze(-2))).movedim(X.dim() - 2, -1)
        chances = chances.sum((-1, -2))
        pending = X[..., :0, :] if self.X_pending is None else self.X_pending.to(X)
        points = self._scaled(torch.cat([X, pending.expand(*X.shape[:-2], -1, -1)], -2))
        squares = (points[..., : X.shape[-2], None, :] - points[..., None, :, :]).square().sum(-1)
        reach = self.reach or 0.1 * X.shape[-1] ** 0.5
        novelty = torch.log(1e-9 - torch.expm1(-squares / reach**2)).triu(1).sum((-1, -2))
        return chances + novelty.reshape(*novelty.shape, *[1] * (chances.dim() - novelty.dim()))

    def _scaled(self, X: Tensor) -> Tensor:
        model = getattr(self.model, "models", [self.model])[0]
        if (trained := getattr(model, "train_inputs", None)) is None:
            return X
        seen = trained[0].flatten(end_dim=-2)  # transformed already, since it has predicted
        span = seen.amax(0) - seen.amin(0)
        return model.transform_inputs(X) / torch.where(span > 0, span, 1)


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
