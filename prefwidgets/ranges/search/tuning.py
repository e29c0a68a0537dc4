"""The search's settings. The `range-ablation` benchmark shows what each is worth."""

REACH = 0.25
"""Of the typical distance between designs: beyond it a design is wholly new. In a cube, 0.1·√d."""
DUPLICATE = 0.1
"""Of the reach: the paper's acquisitions keep a batch's designs this far apart where they can."""
LEAST_NOVELTY_OF_A_ROW = 0.7
"""A pool's row is a thing of its own, so even a close neighbour of a hit is worth finding."""
CURIOSITY, HALF_LIFE = 1.5, 20
"""The power of a design's uncertainty in its worth: results from new ground keep chances true.
It halves with each HALF_LIFE results, as less is left to learn."""
FAMILIAR = 0.1
"""In sds of the output. Uncertainty well below this makes no difference."""
WIDENING = 0.5
"""Until its first hit, a target reaches to this many sds of the misses from the closest result."""
HEAD_START = 5
"""In a pool, a hit is worth 1 / (the target's hits + this)."""
SHORTLIST = 16
"""For each design of a batch, how many candidates are compared for what they would teach."""
TRIALS = (0.4, 0.2)
"""The share of a batch that goes to untried levels, before a target's first hit and after."""
DRAWN = 30
"""Before there is a model, each design is the most remote of this many."""

SAMPLES, SIBLINGS, SIBLING_STEP = 300, 1000, 0.4
"""In a space, the search starts from random points and from variations on known hits."""
STEPS, PARENTS, CHILDREN = (0.15, 0.04, 0.01), 3, 16
"""It then takes ever smaller steps, in the unit cube, from the best few points for each turn."""
DONATED = 0.4
"""The share of children that take a value from a measured design."""
