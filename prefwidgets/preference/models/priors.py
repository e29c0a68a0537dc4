"""What the blend expects of a taste before any answer.

Variances are in units of the noise in an answer. The `ablation` benchmark shows what each is worth.
"""

from typing import NamedTuple

STRENGTHS = (2.0, 20.0, 80.0)
"""The variance of a faint, a clear and a very clear taste, over all the options."""
OWN_SHARES = (0.004, 0.15, 1.0)
"""The variance of an option's own appeal, which no feature shows, over that of the taste."""
INTERACTION_SHARE = 0.4
"""The same for all products of two features, in a taste that has them."""
BEND_SHARE = 0.4
"""Of a curved effect's variance without its ripples. The rest is a straight line."""
COUNT_DECAY = 0.6
"""Two reasons are the likeliest number, and each further one is this much less likely."""


class Priors(NamedTuple):
    """Those that differ between a table and a space."""

    strength: tuple[float, float, float]
    """The chance of each of `STRENGTHS`."""
    own: tuple[float, float, float]
    """The chance of each of `OWN_SHARES`."""
    curved: float
    """The chance that a number's effect is not a straight line."""
    ripple_shares: tuple[float, float]
    """Of a curved effect's variance, in a smooth taste and in a rugged one."""
    harmonics: int
    """The finest ripple has this many half waves over a feature's range."""
    interacting: float
    """The chance that the features interact."""
    everything: float
    """The chance that every feature matters, however many there are."""


TABLE = Priors((0.2, 0.5, 0.3), (0.45, 0.3, 0.25), 0.35, (0.05, 0.25), 8, 0.2, 0.12)
"""A table holds whatever exists, so more of a good thing is often best, and its rows are real
things with qualities that no column lists."""
SPACE = Priors((0.2, 0.5, 0.3), (0.8, 0.15, 0.05), 0.7, (0.05, 0.5), 16, 0.5, 0.3)
"""A space's dimensions were chosen because they may matter, its bounds are drawn around a best
setting that lies somewhere inside, and its points are nothing but their features."""

PRIOR_STRENGTH = 0.6
"""Where variances are learned from many answers, their prior counts as this many answers."""
WARM_SHARE = 0.15
"""After a warm start, how much of the variance is left for tastes that nobody else has."""
SLIPS = (0.02, 0.1)
"""The least and the most that `slip_rate` allows."""
