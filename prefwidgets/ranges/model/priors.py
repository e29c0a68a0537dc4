"""What the model believes before it has seen any results.

Inputs lie in the unit cube and the output is standardised, so one set serves every study.
The `range-ablation` benchmark shows what each part is worth.
"""

from typing import NamedTuple


class LogNormal(NamedTuple):
    median: float
    sd: float
    """Of the logarithm."""


LENGTHSCALE = LogNormal(1.2, 0.6)
"""The inputs' common lengthscale, as a multiple of the typical distance between two results."""
SIGNAL = LogNormal(1.0, 1.0)
"""The variance of the part in which all inputs act together."""
NOISE = LogNormal(0.05, 2.0)
"""The variance between repeats of one design."""
MAIN_EFFECTS = LogNormal(0.1, 2.0)
"""The variance of the part in which each input acts alone."""
MAIN_LENGTHSCALE = LogNormal(0.07, 1.0)
"""That part's lengthscale. It is short, since the joint part already holds the smooth trends."""
PAIRS = LogNormal(0.03, 2.0)
"""The variance of the part in which inputs act two by two."""
LEVEL_VARIANCE = 1.0
"""Of the constant mean, which is integrated out."""
LEAST_NOISE = 1e-6

FEW_INPUTS = 16
"""With more, main effects and pairs cost more time than they repay."""
OWN_LENGTHSCALE_SD = 0.7
"""Of each input's log lengthscale about the common one. It shrinks where inputs are many."""

INPUT_BEND_SD = 0.6
OUTPUT_BEND_SD = 0.3
"""A bend of 0 is a linear scale, and one of 2.3 is the logarithm over one decade."""
BEND_SHARE = 0.5
"""The prior allows an input this share of the bend that would space its values evenly."""

CAUTION = 25.0
"""With this many readings, the fitted variances are doubled. With more, they widen less."""

TRUST_IN_THE_MODEL = 3.0
"""The model's own chance counts for this many precedents, where it predicts nothing."""
WINNERS_CURSE, ROUGH = 0.4, 0.5
"""A sure hit, where no result is one, is marked down by this share if the model's typical miss is
so many of the output's sds or more, and by less if it is less."""

OUTLIER_SDS = 5.0
"""A reading is set aside only if the others miss it by this many standard deviations."""
OUTLIER_GAP = 2.0
"""And by this many times their worst miss among the readings that stay."""
OUTLIER_COST = 8.0
"""Minus the log chance that a given reading is a slip. It is high, since a surprise may be real."""
BEYOND_A_FLOOR = 1e-3
"""The chance that a value on which readings pile up is not the end of their range after all."""
