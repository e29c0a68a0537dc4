"""How often the model check trusts a model: of pure noise, and of a real effect."""

import numpy as np
import pandas as pd

from prefwidgets.benchmarks.runner import Row, benchmark, grid
from prefwidgets.ranges.study import RangeStudy

KINDS, REPEATS = ["noise", "noise, each run twice", "effect"], 15


def summary(table: pd.DataFrame) -> pd.DataFrame:
    return pd.crosstab([table["data"], table["results"]], table["level"])


@benchmark("model-check", grid(data=KINDS, results=[10, 30], inputs=[2, 8]), summarise=summary)
def measure(data: str, results: int, inputs: int) -> list[Row]:
    """How often the model check trusts noise, and a real effect."""
    rng, names, rows = np.random.default_rng([results, inputs]), [*"abcdefgh"[:inputs]], []
    for _ in range(REPEATS):
        designs = pd.DataFrame(rng.random((results, inputs)), columns=names)
        y = rng.normal(size=results)
        if data == "effect":
            y += 6 * np.sin(2 * designs["a"]) + 5 * designs["b"]
        told = designs.assign(y=y)
        if data == "noise, each run twice":
            again = designs.assign(y=y + rng.normal(0, 0.05, results))
            told = pd.concat([told, again], ignore_index=True)
        study = RangeStudy(dict.fromkeys(names, (0, 1)), "y")
        study.tell(told)
        rows.append({"level": study.check()["y"].level})
    return rows
