"""Standard test functions to minimise, each seen through the unit cube."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy import cos, exp, pi, sin, sqrt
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

    def value(self, unit: Floats) -> Floats:
        low, high = np.asarray(self.low), np.asarray(self.high)
        return self.function(low + np.atleast_2d(unit) * (high - low))

    @cached_property
    def sd(self) -> float:
        return float(self.value(np.random.default_rng(0).random((200_000, self.dimensions))).std())

    def regret(self, unit: Floats) -> Floats:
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


def rosenbrock(x: Floats) -> Floats:
    return (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (x[:, :-1] - 1) ** 2).sum(1)


def michalewicz(x: Floats) -> Floats:
    return -(sin(x) * sin(np.arange(1, x.shape[1] + 1) * x**2 / pi) ** 20).sum(1)


def schwefel(x: Floats) -> Floats:
    return (418.9829 - x * sin(sqrt(abs(x)))).sum(1)


def hartmann(x: Floats) -> Floats:
    widths = np.array(
        [
            [10, 3, 17, 3.5, 1.7, 8],
            [0.05, 10, 17, 0.1, 8, 14],
            [3, 3.5, 1.7, 10, 17, 8],
            [17, 8, 0.05, 10, 0.1, 14],
        ]
    )
    centres = 1e-4 * np.array(
        [
            [1312, 1696, 5569, 124, 8283, 5886],
            [2329, 4135, 8307, 3736, 1004, 9991],
            [2348, 1451, 3522, 2883, 3047, 6650],
            [4047, 8828, 8732, 5743, 1091, 381],
        ]
    )
    return -exp(-(widths * (x[:, None] - centres) ** 2).sum(2)) @ np.array([1, 1.2, 3, 3.2])


LANDSCAPES = {
    "branin": Landscape(branin, 2, [-5, 0], [10, 15], 0.397887),
    "levy": Landscape(levy, 2, -10, 10),
    "holder": Landscape(holder, 2, -10, 10, -19.2085),
    "de-jong": Landscape(foxholes, 2, -65.536, 65.536, 0.998004),
    "rosenbrock": Landscape(rosenbrock, 5, -2.048, 2.048),
    "michalewicz": Landscape(michalewicz, 5, 0, pi, -4.687658),
    "schwefel": Landscape(schwefel, 5, -500, 500),
    "hartmann": Landscape(hartmann, 6, 0, 1, -3.32237),
}
