"""How often the model check trusts a model: of pure noise, and of a real effect."""

from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.benchmarks.runner import Benchmark, grid
from prefwidgets.ranges.study import RangeStudy

REPEATS = 15


def measure(data: str, results: int, inputs: int) -> list[dict[str, Any]]:
    rng, names, rows = np.random.default_rng([results, inputs]), [*"abcdefgh"[:inputs]], []
    for _ in range(REPEATS):
        designs = pd.DataFrame(rng.random((results, inputs)), columns=names)
        y = rng.normal(size=results)
        if data == "effect":
            y += 6 * np.sin(2 * designs["a"]) + 5 * designs["b"]
        told = designs.assign(y=y)
        if data == "noise, each run twice":
            told = pd.concat(
                [told, told.assign(y=y + rng.normal(0, 0.05, results))], ignore_index=True
            )
        study = RangeStudy(dict.fromkeys(names, (0, 1)), "y")
        study.tell(told)
        rows.append({"level": study.check()["y"].level})
    return rows


def summarise(table: pd.DataFrame) -> pd.DataFrame:
    return pd.crosstab([table["data"], table["results"]], table["level"])


MODEL_CHECK = Benchmark(
    name="model-check",
    about="How often the model check trusts noise, and a real effect",
    jobs=grid(data=["noise", "noise, each run twice", "effect"], results=[10, 30], inputs=[2, 8]),
    measure=measure,
    summarise=summarise,
)
