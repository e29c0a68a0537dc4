"""Whether regions come true, the model check can be believed, and constrained draws are even."""

from prefwidgets.benchmarks.labs.checks import MODEL_CHECK
from prefwidgets.benchmarks.labs.regions import REGIONS
from prefwidgets.benchmarks.labs.sampling import SAMPLING

BENCHMARKS = [REGIONS, MODEL_CHECK, SAMPLING]
