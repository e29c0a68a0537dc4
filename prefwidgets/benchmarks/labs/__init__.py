"""Whether regions come true, and whether the model check can be believed."""

from prefwidgets.benchmarks.labs.checks import MODEL_CHECK
from prefwidgets.benchmarks.labs.regions import REGIONS

BENCHMARKS = [REGIONS, MODEL_CHECK]
