"""P(Σ zₖ² ≤ 1) for independent zₖ ~ N(meanₖ, varianceₖ): the chance of landing in a unit ball.

The sum is one of weighted noncentral χ² terms. Arguments have a row per design and a column
per term. K is the sum's cumulant generating function:
K(s) = Σ s·meanₖ² / Dₖ − ½ log Dₖ, with Dₖ = 1 − 2s·varianceₖ.
"""

import numpy as np
from scipy.special import bdtrc, chndtr, log_ndtr

from prefwidgets.numerics import Floats

# Abate and Whitt's (1995) Euler algorithm: 14 plain terms, then a binomial average of 10 more.
_DAMPING = 12.0  # the aliasing error is exp(−12)
_TERMS = np.arange(25)
_WEIGHTS = (-1.0) ** _TERMS * bdtrc(np.maximum(_TERMS - 15, -1), 10, 0.5) * np.where(_TERMS, 1, 0.5)


def log_between(low: Floats, high: Floats) -> Floats:
    """log P(low ≤ Z ≤ high) for a standard normal, accurate far into either tail."""
    upper_tail = low > -high
    low, high = np.where(upper_tail, -high, low), np.where(upper_tail, -low, high)
    top = log_ndtr(high)
    return top + np.log(-np.expm1(np.minimum(log_ndtr(low) - top, -1e-300)))


def in_ball(mean: Floats, variance: Floats) -> Floats:
    """The probability, to within 0.001."""
    chance = np.exp(log_in_ball(mean, variance))
    if mean.shape[1] > 1:
        open_question = (chance > 1e-3) & (chance < 1 - 1e-3)
        chance[open_question] = _invert(mean[open_question], variance[open_question])
    return chance


def log_in_ball(mean: Floats, variance: Floats) -> Floats:
    """Its logarithm, for ranking: finite and monotone however far away the ball is.

    Exact for one term; otherwise Barndorff-Nielsen's saddlepoint formula, Φ(w + log(u / w) / w),
    whose relative error stays at a few percent in the tail.
    """
    if mean.shape[1] == 1:
        sd = np.sqrt(variance[:, 0])
        return log_between((-1 - mean[:, 0]) / sd, (1 - mean[:, 0]) / sd)
    square, variance = np.ascontiguousarray(mean.T**2), np.ascontiguousarray(variance.T)
    s, d = _saddlepoint(square, variance)
    second = (2 * variance * (variance + 2 * square / d) / d**2).sum(0)
    third = (8 * variance**2 * (variance + 3 * square / d) / d**3).sum(0)
    w = np.sign(s) * np.sqrt(2 * np.abs(s - (s * square / d - np.log(d) / 2).sum(0)))
    u = s * np.sqrt(second)
    central = np.abs(u) < 1e-2  # the formula is 0/0 at the mean, where its limit is skewness / 6
    with np.errstate(divide="ignore", invalid="ignore"):
        return log_ndtr(np.where(central, u + third / second**1.5 / 6, w + np.log(u / w) / w))


def log_noncentral_cdf(x: Floats, degrees: int, noncentrality: Floats) -> Floats:
    """The logarithm of the paper's F_K, for arrays of one shape.

    SciPy's series slows as the noncentrality grows and underflows in the tail, where the
    saddlepoint formula takes over.
    """
    far = (noncentrality > 1e4) | (np.sqrt(noncentrality) - np.sqrt(x) > 6) | (degrees == 1)
    series = np.zeros_like(x)
    series[~far] = chndtr(x[~far], degrees, noncentrality[~far])
    far = ~(series > 1e-100)
    found = np.log(np.where(far, 1, series.clip(0, 1)))
    if far.any():
        mean = np.sqrt(noncentrality[far] / x[far] / degrees)[:, None].repeat(degrees, 1)
        found[far] = log_in_ball(mean, np.ones_like(mean) / x[far, None])
    return found


def _saddlepoint(square: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """The s at which K′(s) = 1, and each Dₖ there. Arguments have a row per term.

    K′^(−½) is concave, so Newton's method on it approaches the root from one side, starting
    where the largest single term equals 1.
    """
    widest = variance.max(0)
    ratio = variance / widest
    alone = variance / 2 + np.sqrt(variance**2 / 4 + square)
    least = ((alone - (1 - ratio)) / ratio).max(0)  # D of the widest term, which stays positive
    for _ in range(30):
        inverse = 1 / (1 - ratio + ratio * least)
        spread, offset = variance * inverse, square * inverse**2
        slope = (spread + offset).sum(0)
        if np.all(slope < 1 + 1e-7):
            break
        least += 2 * slope * (np.sqrt(slope) - 1) / (ratio * inverse * (spread + 2 * offset)).sum(0)
    return (1 - least) / (2 * widest), 1 - ratio + ratio * least


def _invert(mean: Floats, variance: Floats) -> Floats:
    """Invert the Laplace transform of the distribution function.

    The origin moves up to a value that the sum all but never falls below, so that a narrow
    distribution needs no more terms than a wide one.
    """
    square = mean**2
    sd = np.sqrt((2 * variance * (variance + 2 * square)).sum(1))
    floor = np.maximum(
        (np.maximum(np.abs(mean) - 7 * np.sqrt(variance), 0) ** 2).sum(1),
        (square + variance).sum(1) - 8 * sd,
    )[:, None]
    nodes = _DAMPING / 2 + 1j * np.pi * _TERMS
    s = -nodes / (1 - floor)
    exponent = _DAMPING / 2 - s * floor
    for k in range(mean.shape[1]):
        d = 1 - 2 * s * variance[:, k, None]
        exponent += s * square[:, k, None] / d - np.log(d) / 2
    return np.clip((np.exp(exponent) / nodes).real @ _WEIGHTS, 0, 1)
