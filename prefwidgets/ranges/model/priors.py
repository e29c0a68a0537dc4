"""The priors of the Gaussian process. Outputs are standardised, and inputs lie in the unit cube.

Each hyperparameter is log-normal, and is given here as (median, sd of its logarithm).
"""

import numpy as np

LENGTHSCALE = 1.0, 1.0
"""The one that all columns share, over the typical distance between designs."""
TREND = 1.0, 0.5
"""How the lengthscales grow along the columns, as they do for principal components."""
SIGNAL = 1.0, 1.0
NOISE = 0.05, 2.0
MAIN_EFFECTS = 0.1, 2.0
"""The variance of the part that adds up one function of each column."""
MAIN_EFFECT_LENGTHSCALE = 0.07, 1.0
PAIRS = 0.03, 2.0
"""The variance of the interactions of two columns."""
MEDIANS, LOG_SDS = np.transpose(
    [LENGTHSCALE, TREND, SIGNAL, NOISE, MAIN_EFFECTS, MAIN_EFFECT_LENGTHSCALE, PAIRS]
)

MEAN_VARIANCE = 1.0
"""Of the constant mean, which is integrated out."""
LEAST_NOISE = 1e-6
ADDITIVE_UP_TO = 16
"""With more columns than this, main effects and pairs cost more time than they repay."""


def column_sd(columns: int) -> float:
    """The sd of each log lengthscale about the shared one. Many columns would overfit."""
    return min(0.7, 2.5 / np.sqrt(columns))
