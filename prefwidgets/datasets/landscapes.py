"""Standard test functions to minimise, each seen through the unit cube."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy import cos, exp, pi, sin
from numpy.typing import ArrayLike

from prefwidgets.numerics import Floats


@dataclass(frozen=True)
class Landscape:
    """A function on a box, with its known minimum."""

    function: Callable[[Floats], Floats]
    dimensions: int
    low: ArrayLike
    high: ArrayLike
    minimum: float = 0.0

    def value(self, unit: ArrayLike) -> Floats:
        low, high = np.asarray(self.low), np.asarray(self.high)
        return self.function(low + np.atleast_2d(unit) * (high - low))

    @cached_property
    def sd(self) -> float:
        return float(self.value(np.random.default_rng(0).random((200_000, self.dimensions))).std())

    def regret(self, unit: ArrayLike) -> Floats:
        """How far above the minimum each point is, in standard deviations over the box."""
        return (self.value(unit) - self.minimum) / self.sd


def branin(x: Floats) -> Floats:
    a, b = x.T
    valley = b - 5.1 * a**2 / (4 * pi**2) + 5 * a / pi - 6
    return valley**2 + 10 * (1 - 1 / (8 * pi)) * cos(a) + 10


def levy(x: Floats) -> Floats:
    w = 1 + (x - 1) / 4
    body, last = w[:, :-1], w[:, -1]
    middle = ((body - 1) ** 2 * (1 + 10 * sin(pi * body + 1) ** 2)).sum(1)
    return sin(pi * w[:, 0]) ** 2 + middle + (last - 1) ** 2 * (1 + sin(2 * pi * last) ** 2)


def holder(x: Floats) -> Floats:
    return -abs(sin(x[:, 0]) * cos(x[:, 1]) * exp(abs(1 - np.linalg.norm(x, axis=1) / pi)))


def foxholes(x: Floats) -> Floats:
    holes = np.array([(a, b) for b in range(-32, 33, 16) for a in range(-32, 33, 16)])
    depth = np.arange(1, 26) + (((x[:, None] - holes) ** 2) ** 3).sum(2)
    return 1 / (0.002 + (1 / depth).sum(1))


LANDSCAPES = {
    "branin": Landscape(branin, 2, [-5, 0], [10, 15], 0.397887),
    "levy": Landscape(levy, 2, -10, 10),
    "holder": Landscape(holder, 2, -10, 10, -19.2085),
    "de-jong": Landscape(foxholes, 2, -65.536, 65.536, 0.998004),
}
"""All have two dimensions, so that a lesson can draw them."""
