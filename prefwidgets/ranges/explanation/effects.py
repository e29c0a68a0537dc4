"""Which inputs move which output."""

from functools import lru_cache

import numpy as np
import pandas as pd

from prefwidgets.domain.base import Domain
from prefwidgets.domain.features import encode
from prefwidgets.domain.space import Space
from prefwidgets.numerics import Floats
from prefwidgets.ranges.model.surrogate import Surrogate

DESIGNS, DESIGNS_SLOWLY = 1024, 256


def find_effects(domain: Domain, surrogate: Surrogate) -> pd.DataFrame:
    """Input by output: the sd of the output, in its own units, as that input alone is varied.

    It is the root of Sobol's total effect by Jansen's (1999) estimate, so an input that matters
    only together with another is counted too.
    """
    inputs = pd.Index([feature.name for feature in domain.features], name="input")
    return pd.DataFrame(_effects(domain, surrogate), inputs, surrogate.outputs, copy=True)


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
