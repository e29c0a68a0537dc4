"""The search's settings. The `range-ablation` benchmark shows what each is worth."""

REACH, REACH_IN_A_POOL = 0.25, 0.7
"""Of the typical distance between designs: beyond it a design is wholly new."""
DUPLICATE = 0.1
"""Of the reach: the paper's acquisitions keep a batch's designs this far apart where they can."""
CROWDING = 1.2
"""A pool's row is a thing of its own, so a hit's neighbour loses at most this, times the share of
results that are hits. Where hits are rare each counts, and where they come easily their range."""
HEAD_START = 5
"""In a pool, a hit is worth 1 / (the target's hits + this)."""
SHORTLIST = 16
"""For each design of a batch, how many candidates are compared for what they would teach."""
DRAWN = 30
"""Before there is a model, each design is the most remote of this many."""

SAMPLES, SIBLINGS, SIBLING_STEP = 300, 1000, 0.4
"""In a space, the search starts from random points and from variations on known hits."""
STEPS, PARENTS, CHILDREN = (0.15, 0.04, 0.01), 3, 16
"""It then takes ever smaller steps, in the unit cube, from the best few points for each turn."""
