"""Real diners' order of sushi that they were never asked about, given other diners' orders."""

import pandas as pd

from prefwidgets.benchmarks.runner import benchmark, grid
from prefwidgets.datasets import diners, load_sushi

REPORTED = 1000
"""The first diners are predicted. Settings were tuned on the others."""


@benchmark("sushi-segments", grid(others=[4000]))
def measure(others: int) -> pd.DataFrame:
    """Know a diner's order of set A and others' of both sets; predict theirs of set B."""
    people = range(REPORTED + others)
    right = diners.predict_with_others(load_sushi(), people[:REPORTED], people[REPORTED:])
    gain = right.sub(right["popularity"], axis=0)
    found = {"pairs right": right.mean(), "gain": gain.mean(), "gain_sem": gain.sem()}
    return pd.DataFrame(found).reset_index(names="method")
