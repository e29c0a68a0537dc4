"""The priors of the blend. Variances are in units of the noise in an answer."""

PRIOR_VARIANCES = {
    "trend": (6.0, 0.6),  # more is better, or worse
    "moderation": (0.6, 6.0),  # extremes are worse, or better
    "curve": (3.0, 4.0),  # each feature has a sweet spot
    "ripple": (0.6, 5.0),  # or several
    "broad": (6.0, 4.0),  # features interact, at three scales
    "medium": (2.0, 3.0),
    "fine": (0.6, 2.0),
    "leaf": (0.6, 0.2),  # options in one leaf are alike
    "own": (12.0, 0.02),  # what the features do not say
}
"""Each part's usual variance in a table and in a space, in units of the noise in an answer.

A table holds whatever exists, so more of a good thing is often best, and its rows are real things
with qualities that no column lists. The bounds of a space are drawn around a best setting that lies
somewhere inside, and its points are nothing but their features.
"""

CURVE, RIPPLE = 0.25, 0.06
"""Lengthscales along one feature, whose range is 1."""
BROAD = 0.35
"""The broadest joint lengthscale, over √(number of features). Each next is half as long."""

PRIOR_STRENGTH = 0.6
"""How many answers' worth of evidence holds each part of the kernel to its usual variance."""
WARM_SHARE = 0.15
"""After a warm start, how much of the usual variance is left for tastes that nobody else has."""
SLIPS = (0.01, 0.1)
"""The least and the most that `slip_rate` allows."""
