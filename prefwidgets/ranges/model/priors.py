"""What the model believes before it has seen any results.

Inputs lie in the unit cube and the output is standardised, so one set serves every study.
The `range-ablation` benchmark shows what each part is worth.
"""

from typing import NamedTuple


class LogNormal(NamedTuple):
    median: float
    sd: float
    """Of the logarithm."""


DISTANCE = LogNormal(1.0, 0.5)
"""A factor on all the distances below: the inverse of a common lengthscale."""
LEVEL_DISTANCE = LogNormal(1.2, 0.5)
RANGE_DISTANCE = LogNormal(1.8, 0.65)
"""In lengthscales, times √d for d inputs: between two levels, and between the ends of a number
whose values are spread evenly."""
DESCRIBED_SHARE, DESCRIBED_SD = 0.7, 0.7
"""Of a category's weight, the share that goes to its molecules or descriptors; and the sd of
each part's log distance, which is wide so that results can show them to be of no use."""

SIGNAL = LogNormal(1.0, 0.9)
"""The variance of the part in which all inputs act together."""
MAIN_EFFECTS = LogNormal(0.35, 1.2)
"""The variance of the part in which each input acts alone."""
MAIN_LENGTHSCALE = LogNormal(0.5, 1.5)
"""That part's lengthscale. Results can make it short, for an input whose effect is jagged. A short
prior would keep a young search at the very values that it has tried."""
NOISE = LogNormal(0.08, 1.8)
"""The variance between repeats of one design."""
CONSTANT = 0.5
"""The variance of the mean, which is integrated out."""
LEAST_NOISE = 1e-6

NULL_WEIGHT, UNSURE = 0.25, 0.1
"""The weight of the null model, in which a design is just another draw from the results, where
the kernels leave a variance well above UNSURE. Where they leave far less, it has none."""

INPUT_WARP_SD = 0.6
OUTPUT_WARP_SD = 0.3
"""A warp of 0 is a linear scale, and one of 2.3 is the logarithm over one decade."""

RELATEDNESS = (1.2, 1.5)
"""The mean and sd of artanh of another campaign's correlation with this one."""
