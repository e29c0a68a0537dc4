"""Which inputs move which output."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from prefwidgets.domain.base import Domain
from prefwidgets.domain.features import encode
from prefwidgets.domain.space import Space
from prefwidgets.numerics import Floats
from prefwidgets.ranges.model.surrogate import Surrogate
from prefwidgets.ranges.results.measurements import Measurements

DESIGNS, DESIGNS_SLOWLY = 1024, 256
CHANCE_ALONE, BINS = 0.01, 4


def find_effects(data: Measurements, surrogate: Surrogate) -> pd.DataFrame:
    """Input by output: the sd of the output, in its own units, as that input alone is varied.

    It is the root of Sobol's total effect by Jansen's (1999) estimate, so an input that matters
    only together with another is counted too.
    """
    inputs = pd.Index([feature.name for feature in data.domain.features], name="input")
    effects = pd.DataFrame(_effects(data.domain, surrogate), inputs, surrogate.outputs, copy=True)
    effects.loc[data.never_varied] = np.nan
    return effects


def firm_inputs(data: Measurements) -> list[Any]:
    """Those by whose levels, or quartiles, some output differs: Kruskal and Wallis's test."""
    ranks, firm = pd.DataFrame(data.values).rank(), []
    for feature, codes in zip(data.domain.features, data.codes.T, strict=True):
        quartiles = np.ceil(BINS * pd.Series(codes).rank(pct=True).to_numpy())
        groups = ranks.groupby(codes if feature.levels else quartiles, dropna=False)
        counts = groups.count()
        statistic = (counts * (groups.mean() - ranks.mean()) ** 2).sum() / ranks.var()
        if (chdtrc((counts > 0).sum() - 1, statistic) < CHANCE_ALONE / len(data.outputs)).any():
            firm.append(feature.name)
    return firm


@lru_cache(maxsize=1)
def _effects(domain: Domain, surrogate: Surrogate) -> Floats:
    def typical(codes: Floats) -> Floats:
        return surrogate.forecast(encode(domain.features, codes)).quantile(0.5)

    rng = np.random.default_rng(0)
    count = DESIGNS_SLOWLY if isinstance(domain, Space) and domain.slow else DESIGNS
    designs = domain.sample(count, rng)
    designs = np.resize(designs, (count, designs.shape[1]))  # a small pool is gone through again
    before, effects = typical(designs), []
    for j, column in enumerate(designs.T):
        varied, possible = designs.copy(), np.ones(count, dtype=bool)
        varied[:, j] = rng.permutation(column)
        if isinstance(domain, Space):  # the other parts of a mixture make room
            varied = domain.snap(varied, keep=[j])
            possible = domain.allows(varied)
        changes = (typical(varied) - before)[possible]
        effects.append(np.sqrt((changes**2).sum(axis=0) / 2 / max(len(changes), 1)))
    return np.array(effects)
