"""Draws from a simplex, whose exact distribution is known, beside BoTorch's hit-and-run."""

from collections.abc import Callable

import numpy as np
from scipy import stats

from prefwidgets.benchmarks.runner import Row, benchmark, grid, timed
from prefwidgets.domain.constraints import Linear
from prefwidgets.domain.space import Space
from prefwidgets.extras import needing
from prefwidgets.numerics import Floats

DRAWS = 1000


def _ours(inputs: int, seed: int) -> Callable[[], Floats]:
    names, rng = [f"x{j}" for j in range(inputs)], np.random.default_rng(seed)
    space = Space(dict.fromkeys(names, (0, 1)), [Linear(dict.fromkeys(names, 1), at_most=1)])
    return lambda: space.sample(DRAWS, rng)


def _botorch(inputs: int, seed: int) -> Callable[[], Floats]:
    with needing("botorch", "This benchmark's peer"):
        import torch
        from botorch.utils.sampling import HitAndRunPolytopeSampler

    ones = torch.ones(1, inputs, dtype=torch.double)
    bounds = torch.cat([0 * ones, ones])
    sampler = HitAndRunPolytopeSampler((ones, ones[:, :1]), bounds=bounds, seed=seed)
    return lambda: sampler.draw(DRAWS).numpy()


def _exact(inputs: int, seed: int) -> Callable[[], Floats]:
    rng = np.random.default_rng(seed)
    return lambda: rng.dirichlet(np.ones(inputs + 1), DRAWS)[:, 1:]


METHODS = {"prefwidgets": _ours, "BoTorch": _botorch, "exact": _exact}


@benchmark("sampling", grid(method=[*METHODS], inputs=[6, 30], seed=range(3)))
def measure(method: str, inputs: int, seed: int) -> Row:
    """How evenly and how quickly a constrained space is drawn from.

    The error is the largest Kolmogorov-Smirnov distance of any input, or of their sum.
    """
    METHODS[method](2, seed)()  # so that imports are not timed
    draw, setting_up = timed(METHODS[method], inputs, seed)
    points, first = timed(draw)
    shares = [*stats.beta(1, inputs).cdf(points.T), stats.beta(inputs, 1).cdf(points.sum(axis=1))]
    error = max(stats.kstest(each, "uniform").statistic for each in shares)
    return {"first seconds": setting_up + first, "later seconds": timed(draw)[1], "error": error}
