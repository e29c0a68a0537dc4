"""What the blend expects of a taste before any answer.

Variances are in units of the noise in an answer. The `ablation` benchmark shows what each is worth.
"""

from typing import NamedTuple

STRENGTHS = (2.0, 20.0, 80.0)
"""The variance of a faint, a clear and a very clear taste, over all the options."""
STRENGTH_CHANCES = (0.06, 0.5, 0.44)
OWN_SHARES = (0.004, 0.15, 1.0)
"""The variance of an option's own appeal, which no feature shows, over that of the taste."""
INTERACTION_SHARE = 0.4
"""The same for all products of two features, in a taste that has them."""
RIPPLE_SHARES = (0.08, 0.4)
"""Of a curved effect's variance, in a smooth taste and in a rugged one."""
BEND_SHARE = 0.4
"""Of a curved effect's variance without its ripples. The rest is a straight line."""
NEIGHBOURHOOD = 0.08
"""How far own appeal reaches in a space, in ranges of a dimension, for each dimension. The more
there are, the farther apart the answers lie, and the broader a pattern must be to show."""
NO_REASON = 0.2
"""The least chance that no feature matters."""
COUNT_DECAY = 0.6
"""Otherwise two reasons are the likeliest number, and each step away is this much less likely."""


class Priors(NamedTuple):
    """Those that differ between a table and a space."""

    own: tuple[float, float, float]
    """The chance of each of `OWN_SHARES`."""
    curved: float
    """The chance that a number's effect is not a straight line."""
    moderation: float
    """How far a curve is expected to bend down at its ends, in prior standard deviations."""
    harmonics: int
    """The finest ripple has this many half waves over a feature's range."""
    interacting: float
    """The chance that the features interact."""
    everything: float
    """The chance that every feature matters, however many there are."""
    openness: float
    """The power by which the hypotheses' variances are averaged. Near 1, a feature that seldom
    matters still counts: that blurs the ranking, but keeps the search from writing it off."""
    selected: float
    """The chance of mattering above which the tree may split on a feature."""
    usual: tuple[float, float, float, float, float]
    """Where variances are lselected, those that all the lines, bends, ripples and products start
    from, and then own appeal."""


TABLE = Priors(
    own=(0.4, 0.3, 0.3),
    curved=0.35,
    moderation=0.0,
    harmonics=8,
    interacting=0.2,
    everything=0.08,
    openness=0.75,
    selected=0.5,
    usual=(12, 6, 2, 4, 6),
)
"""A table holds whatever exists, so more of a good thing is often best, and its rows are real
things with qualities that no column lists."""
SHORT_TABLE, SHORT_TABLE_OWN = 16, (0.1, 0.2, 0.7)
"""With so few rows, a feature can hardly be told from own appeal, and answers about the rows
themselves should not be overruled by it."""
SPACE = Priors(
    own=(0.4, 0.4, 0.2),
    curved=0.7,
    moderation=1.2,
    harmonics=24,
    interacting=0.3,
    everything=0.2,
    openness=1.0,
    selected=0.7,
    usual=(3, 24, 10, 10, 8),
)
"""A space's dimensions were chosen because they may matter, its bounds are drawn around a best
setting that lies somewhere inside, and its points are nothing but their features."""

PRIOR_STRENGTH = 0.6
"""Where variances are lselected from many answers, their prior counts as this many answers."""
WARM_SHARE = 0.05
"""After a warm start, how much of the variance is left for tastes that nobody else has."""
SLIPS = (0.02, 0.1)
"""The least and the most that `slip_rate` allows."""
