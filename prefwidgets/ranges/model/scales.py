"""The scale on which a number is modelled: linear, logarithmic or between, with any floor.

A *bend* θ takes u in [0, 1] to log(1 + (e^θ − 1)·u) / θ. At 0 it changes nothing; at
log(high / low) it is the logarithm of the number itself; below 0 it spreads the top instead.
`xp` is NumPy, or torch for the BoTorch twin.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from prefwidgets.numerics import Floats

MOST_BEND = 25.0
_SLIGHT_BEND = 0.5
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(48)
_BENDS = np.linspace(-12, 12, 25)


def bend(unit: Any, amount: Any, xp: Any = np) -> Any:
    """Numbers in [0, 1] on a bent scale, which goes on straight beyond both ends."""
    amount = xp.where(abs(amount) < 1e-9, 1e-9, amount)
    inside, rate = unit.clip(0, 1), xp.expm1(amount)
    return (xp.log1p(rate * inside) + rate * (unit - inside) / (1 + rate * inside)) / amount


def evening_bend(unit: Floats) -> float:
    """The bend under which the distinct values among these are spaced most evenly."""
    values = np.unique(unit[~np.isnan(unit)])
    if len(values) < 3:
        return 0.0
    values = values[:: len(values) // 64 + 1]
    bent = bend(values[:, None], _BENDS)
    bent -= bent.mean(0)
    return float(_BENDS[(np.arange(len(values)) @ bent / bent.std(0)).argmax()])


@dataclass(frozen=True)
class Scale:
    """An increasing map from an output's own units to the *latent* value, which is Gaussian.

    It is ± the logarithm of the distance from `origin`, between the distances `near` and `far`,
    and straight beyond them. A latent value past the `floor` or the `ceiling` is read as that.
    """

    sign: int = 0
    """0 for a linear scale, 1 where the origin lies below the readings, and −1 above."""
    origin: float = 0.0
    near: float = 1.0
    far: float = 1.0
    floor: float = -np.inf
    ceiling: float = np.inf

    @classmethod
    def bent(cls, amount: float, low: float, high: float) -> Self:
        """For readings from `low` to `high`."""
        if not amount:
            return cls()
        near, sign = (high - low) / np.expm1(abs(amount)), int(np.sign(amount))
        return cls(sign, low - near if sign > 0 else high + near, near, near + high - low)

    @classmethod
    def nearest_plain(cls, amount: float, low: float, high: float) -> Self:
        """The same, but linear or the plain logarithm wherever that is nearly as good."""
        if abs(amount) < _SLIGHT_BEND:
            return cls()
        if high > 10 * low > 0 and amount > np.log(high / low) - 1:
            return cls(1, 0.0, low / 1e3, high * 1e3)
        return cls.bent(amount, low, high)

    def __str__(self) -> str:
        shape = ("linear", "bent to spread low values", "bent to spread high values")[self.sign]
        ends = {"floor": self.floor, "ceiling": self.ceiling}
        limits = [f"a {name} at {end:g}" for name, end in ends.items() if np.isfinite(end)]
        shape = "logarithmic" if self.sign > 0 and self.origin == 0 else shape
        return f"{shape}, with {' and '.join(limits)}" if limits else shape

    def to_latent(self, values: Floats) -> Floats:
        if not self.sign:
            return values
        distance = self.sign * (values - self.origin)
        inside = np.clip(distance, self.near, self.far)
        stretch = np.where(distance < self.near, self.near, self._outer_stretch)
        return self.sign * (np.log(inside) + (distance - inside) / stretch)

    def from_latent(self, latent: Any, xp: Any = np) -> Any:
        if self.sign:
            inside = (self.sign * latent).clip(np.log(self.near), np.log(self.far))
            beyond = self.sign * latent - inside
            straight = self.near * beyond.clip(max=0) + self._outer_stretch * beyond.clip(min=0)
            latent = self.origin + self.sign * (xp.exp(inside) + straight)
        return latent.clip(self.floor, self.ceiling)

    def moments(self, mean: Any, sd: Any, xp: Any = np) -> tuple[Any, Any]:
        """The mean and variance of the readings whose latent values have this mean and sd."""
        nodes, weights = xp.asarray(_NODES), xp.asarray(_WEIGHTS / _WEIGHTS.sum())
        values = self.from_latent(mean[..., None] + sd[..., None] * nodes, xp)
        first = (values @ weights).clip(self.floor, self.ceiling)
        return first, (values - first[..., None]) ** 2 @ weights

    def log_slope(self, values: Floats) -> Floats:
        """log d latent / d value, which turns a latent density into one in the user's units."""
        return -np.log(np.clip(self.sign * (values - self.origin), self.near, self.far))

    @property
    def _outer_stretch(self) -> float:
        """Units per latent unit beyond `far`: the mean of those inside. The far end's own would
        turn a little doubt into absurd values."""
        return float((self.far - self.near) / np.log(self.far / self.near))

    def latent_bounds(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """The latent values that are read as between `low` and `high`."""
        holds_floor = (low <= self.floor) & (self.floor <= high)
        holds_ceiling = (low <= self.ceiling) & (self.ceiling <= high)
        return (
            np.where(holds_floor, -np.inf, self.to_latent(low)),
            np.where(holds_ceiling, np.inf, self.to_latent(high)),
        )


LINEAR = Scale()
