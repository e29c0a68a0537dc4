"""Readings that the others make incredible. The model learns nothing from them about other designs.

Nothing here depends on an output's unit or zero.
"""

import numpy as np
from scipy.special import stdtrit

from prefwidgets.numerics import Bools, Floats
from prefwidgets.ranges.model.fit import FEWEST_TO_JUDGE, Fit, Readings, fit_scale
from prefwidgets.ranges.model.gp import GaussianProcess
from prefwidgets.ranges.model.inputs import Inputs
from prefwidgets.ranges.model.kernel import campaigns_of
from prefwidgets.ranges.model.limits import originals, repeated

CHANCE_ALONE = 1e-6
"""The others must miss a reading by more than they would this often: about 5 sds."""
GAP = 2.0
"""And by this many times their worst miss among the readings that stay."""
FAR = 4
"""A reading so many ranges beyond the rest needs no model to be doubted."""
SUSPECT_RANGES, SUSPECT_MISSES = 2, 7
"""Beyond the middle eight tenths of the readings; and as a multiple of the median miss."""


def ranges_beyond(values: Floats, rest: Floats) -> Floats:
    """How far each value is outside the rest, in their ranges, and less where they trail off."""
    low, middle, high = np.quantile(rest, [0, 0.5, 1])
    if not low < middle < high:
        return np.zeros(len(values))
    skew = (high - middle) / (middle - low)
    above, below = (values - high) / max(skew / 2, 1), (low - values) * min(2 * skew, 1)
    return np.maximum(above, below) / (high - low)


def fit_without_outliers(inputs: Inputs, readings: Readings) -> Fit:
    """Outliers inflate the fitted noise, and so hide. The median miss is not inflated."""
    fit, doubtable = fit_scale(inputs, readings), _doubtable(readings)
    if not doubtable.any():
        return fit
    process = fit.process(readings)
    miss = np.abs(process.y - process.leave_one_out()[0]) * doubtable
    suspect = miss > max(SUSPECT_MISSES * np.median(miss[doubtable]), 1)
    suspect[np.argsort(-miss)[_most_outliers(doubtable) :]] = False
    bulk = np.quantile(readings.y, [0.1, 0.5, 0.9])
    suspect |= doubtable & (ranges_beyond(readings.y, bulk) > SUSPECT_RANGES)
    if not suspect.any():
        return fit
    trial = fit_scale(inputs, readings[~suspect])
    if not (odd := find_outliers(trial.process(readings), readings)).any():
        return fit
    return trial if (odd == suspect).all() else fit_scale(inputs, readings[~odd])


def find_outliers(process: GaussianProcess, readings: Readings) -> Bools:
    """The worst miss goes first, since it makes its neighbours look wrong too.

    Outliers must stand clear of the next worst, or else they are the tail of a rough output.
    """
    doubtable, odd = _doubtable(readings), _far_out(readings)
    if not doubtable.any():
        return odd
    limit = -stdtrit(doubtable.sum() - 1, CHANCE_ALONE / 2)
    mean, variance = process.leave_one_out()
    if not (doubtable & ((process.y - mean) ** 2 > limit**2 * variance)).any():
        return odd
    precision, last_sds = process.precision(), 0.0
    worst: list[int] = []
    for _ in range(_most_outliers(doubtable) + 1):
        variance = 1 / np.maximum(precision.diagonal(), 1e-12)
        miss = np.abs(precision @ process.y) * variance
        sds = doubtable * miss / np.sqrt(variance)
        row = int(sds.argmax())
        odd[worst] |= last_sds >= GAP * sds[row]
        if sds[row] < limit or miss[row] < 1:  # 1 is the output's own sd
            break
        worst, last_sds, doubtable[row] = [*worst, row], sds[row], False
        precision -= np.outer(precision[row], precision[row] * variance[row])
    return odd


def _far_out(readings: Readings) -> Bools:
    """A campaign's highest or lowest reading, if it is FAR from the rest."""
    y, odd = readings.y, np.zeros(len(readings.y), dtype=bool)
    for campaign in np.unique(campaigns := campaigns_of(readings.x)):
        own = y[rows := np.flatnonzero(campaigns == campaign)]
        for end in (own.argmax(), own.argmin()) if len(own) > FEWEST_TO_JUDGE else ():
            odd[rows[end]] = ranges_beyond(own[[end]], np.delete(own, end)).item() > FAR
    return odd & _doubtable(readings)


def _doubtable(readings: Readings) -> Bools:
    """The exact readings that neither the user nor a repeat has borne out."""
    y, exact, design = readings.y, readings.side == 0, originals(readings.x)
    borne_out, unusual = readings.confirmed.copy(), np.abs(y - np.median(y))
    for row in np.flatnonzero(repeated(readings.x)):
        borne_out[row] |= (np.abs(y[design == design[row]] - y[row]) < unusual[row] / 2).sum() > 1
    campaigns = campaigns_of(readings.x)  # only enough of its own can overrule a campaign's
    return exact & ~borne_out & (np.bincount(campaigns, exact)[campaigns] >= FEWEST_TO_JUDGE)


def _most_outliers(doubtable: Bools) -> int:
    return 1 + int(doubtable.sum()) // 10
