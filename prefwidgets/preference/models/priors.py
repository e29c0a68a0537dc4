"""What the default model expects of a taste before any answer.

Variances are in units of the noise in an answer.
"""

from typing import NamedTuple

STRENGTHS = (2.0, 20.0, 80.0)
"""The variance of a faint, a clear and a very clear taste, over all the options."""
STRENGTH_CHANCES = (0.06, 0.47, 0.47)
OWN_SHARES = (0.004, 0.15, 1.0)
"""The variance of an option's own appeal, which no feature shows, over that of the taste."""
INTERACTION_SHARE = 0.4
"""The same for all products of two features, in a taste that has them."""
CURVE_SHARES = (4 / 11, 4 / 11, 3 / 11)
"""The shares of a curve's variance that its line, its parabola and its cosines have."""
LENGTHSCALE = 0.08
"""How far own appeal reaches in a space, in ranges of a dimension, for each dimension. The more
there are, the farther apart the answers lie, and the broader a pattern must be to show."""
NO_REASON = 0.25
"""The least chance that no feature matters."""
COUNT_DECAY = 0.6
"""Otherwise two reasons are the likeliest number, and each step away is this much less likely."""
CURVED = 0.3
"""The chance that a number's effect is not a straight line."""
EVERYTHING = 0.07
"""The chance that every feature matters, however many there are."""


class Priors(NamedTuple):
    """Those that differ between a table and a space."""

    concavity: float
    """How far a parabola is expected to bend down at its ends, in prior standard deviations."""
    harmonics: int
    """The fastest cosine has this many half periods over a feature's range."""
    interacting: float
    """The chance that the features interact. In a space, own appeal does most of that."""
    power: float
    """Of the mean by which the hypotheses' variances are averaged. Near 1, a feature that seldom
    matters still counts: that blurs the ranking, but keeps the search from writing it off."""
    own: tuple[float, float, float] = (1 / 3, 1 / 3, 1 / 3)
    """The chance of each of `OWN_SHARES`."""


TABLE = Priors(concavity=0.0, harmonics=8, interacting=0.25, power=0.75)
"""A table holds whatever exists, so more of a good thing is often best."""
SPACE = Priors(concavity=2.5, harmonics=24, interacting=0.05, power=1.0)
"""A space's bounds are drawn around a best setting that lies somewhere inside."""
SHORT_TABLE, SHORT_TABLE_OWN = 16, (0.1, 0.2, 0.7)
"""With so few rows, a feature can hardly be told from own appeal, and answers about the rows
themselves should not be overruled by it."""

PRIOR_STRENGTH = 0.6
"""Where variances are learned from many answers, their prior counts as this many answers."""
WARM_SHARE = 0.05
"""After a warm start, how much of the variance is left for tastes that nobody else has."""
SLIPS = (0.02, 0.1)
"""The least and the most that `slip_rate` allows."""
