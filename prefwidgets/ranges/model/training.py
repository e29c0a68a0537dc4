"""What a surrogate is fitted to."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

import numpy as np

from prefwidgets.numerics import Bools, Floats, Ints
from prefwidgets.ranges.model.inputs import Inputs
from prefwidgets.ranges.model.kernel import campaigns_of
from prefwidgets.ranges.model.limits import repeated
from prefwidgets.ranges.model.scales import spaced

ALWAYS_REFIT_UP_TO, GROWTH, MOST_ROWS_FITTED = 50, 1.25, 400


@dataclass(frozen=True, eq=False)
class TrainingData:
    """A row for each result: the study's own, and then those of its warm starts."""

    x: Floats
    """Points of the unit cube, with a last column for the campaign: 0 at the study's fixed values,
    1 at others, and from 2 for the warm starts."""
    y: Floats
    """NaN for a blank."""
    censored: Ints
    """−1 or 1 where the truth lies below or above `y`."""
    confirmed: Bools
    failed: Bools

    def __getitem__(self, rows: Ints | Bools) -> Self:
        return replace(self, **{name: array[rows] for name, array in vars(self).items()})

    def on_one_scale(self) -> Self:
        """A warm start's readings of quite another size, such as fractions, are rescaled to ours.

        Ours may be far narrower than theirs merely because they were aimed. A blank that is
        censored was not detected, so it lies below the least that was, or at 0.
        """
        least = np.nan_to_num(np.fmin.reduce(self.y, axis=0, initial=np.nan))
        y = np.where(np.isnan(self.y) & (self.censored < 0), least, self.y)
        campaigns = campaigns_of(self.x)
        for campaign, column in product(range(2, campaigns.max(initial=0) + 1), y.T):
            rows = (campaigns == campaign) & ~np.isnan(column)
            ours, theirs = column[(campaigns < 2) & ~np.isnan(column)], column[rows]
            if len(np.unique(ours)) > 1 and len(np.unique(theirs)) > 1:
                centre, gaps = np.median(ours), theirs - np.median(theirs)
                ratio = np.abs(ours - centre).mean() / np.abs(gaps).mean()
                if abs(centre - np.median(theirs)) > np.ptp(theirs) or not 1 / 30 < ratio < 10:
                    column[rows] = centre + ratio * gaps
        return replace(self, y=y)


@dataclass(frozen=True, eq=False)
class Structure:
    """All that a model depends on but the results."""

    inputs: Inputs
    outputs: list[str]
    fixed: Floats
    """A point of the unit cube, with NaN for whatever is not fixed."""
    flat_sd: Floats
    """Each output's unit, for as long as all its readings are equal."""
    correlated: bool = False

    def placed(self, points: Any, xp: Any = np) -> Any:
        """Points of the unit cube, with their campaigns."""
        elsewhere = (abs(points - xp.asarray(self.fixed)) > 1e-9).any(-1)
        return xp.concatenate([points, elsewhere[..., None]], -1)


def settled_rows(x: Floats, also: Ints) -> Ints:
    """The results that kernels are fitted to; every result then informs the posterior.

    They change only when a campaign has grown by a quarter, or gains a replicate (the best
    evidence of noise), or one of the rows that are `also` wanted changes.
    """
    campaigns = campaigns_of(x)
    found = [also, np.flatnonzero(repeated(x))[: MOST_ROWS_FITTED // 4]]
    for campaign in (present := np.unique(campaigns)):
        rows, count = np.flatnonzero(campaigns == campaign), ALWAYS_REFIT_UP_TO
        while int(count * GROWTH) <= len(rows):
            count = int(count * GROWTH)
        found.append(rows[spaced(min(count, len(rows)), MOST_ROWS_FITTED // len(present))])
    return np.unique(np.concatenate(found))
