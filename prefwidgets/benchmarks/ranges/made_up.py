"""Made-up screens of four kinds, on which the search's settings were chosen."""

import itertools

import numpy as np
import pandas as pd
from scipy.special import expit

from prefwidgets.benchmarks.ranges.screens import Hunt
from prefwidgets.numerics import Floats

Random = np.random.Generator


def reaction(rng: Random) -> Hunt:
    """Every combination of reagents and conditions. Yields saturate, and many may be 0."""
    shapes = [([3, 10, 5], [3, 4]), ([4, 20, 3, 4], []), ([3, 4, 10, 6, 4], []), ([8, 6, 5], [5])]
    designs, merit = _factorial(rng, *shapes[rng.integers(4)], interactions=rng.uniform(0.3, 0.8))
    merit += rng.normal(0, rng.uniform(0.1, 0.35), len(merit))
    made = 100 * expit(rng.uniform(1, 2.2) * merit - rng.uniform(0, 2))
    read = made + rng.normal(0, 1.5, len(made)) - rng.choice([0, 3])
    return Hunt(designs, pd.Series(read.clip(0), name="y"))


def library(rng: Random) -> Hunt:
    """Molecules from building blocks, with many levels of each."""
    levels = [[12, 12, 10], [16, 4, 4, 6], [25, 8, 8]][rng.integers(3)]
    designs, merit = _factorial(rng, levels, [], interactions=rng.uniform(0.2, 0.6))
    return _measured(rng, designs, merit)


def plate(rng: Random) -> Hunt:
    """Mixtures on a lattice, with a limit on how many parts one has."""
    parts, steps, most = [(5, 12, 5), (7, 8, 3), (6, 9, 4)][rng.integers(3)]
    recipes = itertools.combinations_with_replacement(range(parts), steps)
    counts = [np.bincount(each, minlength=parts) for each in recipes if len({*each}) <= most]
    x = np.array(counts, dtype=float) / steps
    merit = _smooth(rng, x ** rng.uniform(0.5, 1), 0.6) + 0.3 * _smooth(rng, x, 0.2)
    return _measured(rng, pd.DataFrame(x).add_prefix("x"), merit)


def process(rng: Random) -> Hunt:
    """A thousand random settings of four to seven dials."""
    x = rng.random((1000, rng.integers(4, 8)))
    return _measured(rng, pd.DataFrame(x).add_prefix("x"), _smooth(rng, x, 0.6))


def made_up_screen(seed: int) -> Hunt:
    return (reaction, library, plate, reaction, process)[seed % 5](np.random.default_rng(seed))


def _factorial(
    rng: Random, categories: list[int], numbers: list[int], interactions: float
) -> tuple[pd.DataFrame, Floats]:
    """Main effects of unequal sizes, in which a few levels are very poor, and their products."""
    sizes = categories + numbers
    codes = np.indices(sizes).reshape(len(sizes), -1)
    weights = rng.lognormal(0, 0.6, len(sizes))
    weights[len(categories) :] *= 0.4

    def effect(j: int) -> Floats:
        if j < len(categories):
            by_level = rng.normal(size=sizes[j]) - rng.exponential(rng.uniform(0, 1.5), sizes[j])
        else:
            by_level = np.vander(np.linspace(-1, 1, sizes[j]), 3) @ rng.normal(0, [0.5, 1, 0])
        return weights[j] * _standard(by_level)[codes[j]]

    merit = np.zeros(codes.shape[1])
    for order, size in ((1, 1), (2, interactions), (3, 0.6 * interactions)):
        groups = [*itertools.combinations(range(len(sizes)), order)] * min(order**2, 3)
        merit += size * _standard(np.sum([np.prod([*map(effect, g)], 0) for g in groups], 0))
    designs = pd.DataFrame(codes.T).add_prefix("x")
    kinds = dict.fromkeys(designs.columns[: len(categories)], "category")
    return designs.astype(kinds), _standard(merit)


def _smooth(rng: Random, x: Floats, lengthscale: float) -> Floats:
    """A random function, from random Fourier features, in which some inputs matter more."""
    rates = rng.standard_t(5, (x.shape[1], 60)) * rng.lognormal(0, 0.5, (x.shape[1], 1))
    return _standard(np.cos(x @ rates / lengthscale + rng.uniform(0, 7, 60)) @ rng.normal(size=60))


def _measured(rng: Random, designs: pd.DataFrame, merit: Floats) -> Hunt:
    """With noise, and skewed one way or the other."""
    noisy, skew = merit + rng.normal(0, rng.uniform(0.05, 0.35), len(merit)), rng.uniform(-0.7, 0.7)
    return Hunt(designs, pd.Series(np.exp(skew * noisy) / skew, name="y"))


def _standard(values: Floats) -> Floats:
    return (values - values.mean()) / values.std()
