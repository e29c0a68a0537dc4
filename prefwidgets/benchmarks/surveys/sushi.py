"""Real diners' order of sushi that they were never asked about, given other diners' orders."""

from time import process_time
from typing import Any

import pandas as pd

from prefwidgets.benchmarks.runner import Benchmark, grid
from prefwidgets.datasets.diners import predict_with_others
from prefwidgets.datasets.sushi import load_sushi

REPORTED = 1000
"""The first diners are predicted. Settings were tuned on the others."""


def measure(others: int) -> list[dict[str, Any]]:
    sushi, start = load_sushi(), process_time()
    right = predict_with_others(sushi, range(REPORTED), range(REPORTED, REPORTED + others))
    gain = right.sub(right["popularity"], axis=0)
    found = {"pairs right": right.mean(), "gain": gain.mean(), "error of gain": gain.sem()}
    table = pd.DataFrame(found).assign(seconds=process_time() - start)
    return table.reset_index(names="method").to_dict("records")


BENCHMARK = Benchmark(
    name="sushi-segments",
    about="know a diner's order of set A and others' of both sets; predict theirs of set B",
    jobs=grid(others=[4000]),
    measure=measure,
    summarise=lambda table: table.set_index(["others", "method"]),
)
