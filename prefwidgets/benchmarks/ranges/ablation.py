"""What each tuned part of the model and the search is worth: the same runs, with and without it."""

import warnings
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

import pandas as pd

from prefwidgets.benchmarks.ranges.suites import SUITES
from prefwidgets.benchmarks.runner import grid
from prefwidgets.ranges.model import priors
from prefwidgets.ranges.model.priors import LogNormal
from prefwidgets.ranges.search import tuning

WHOLE = "nothing"
_NONE = LogNormal(1e-9, 0)
SWITCHES: dict[str, dict[str, dict[str, Any]]] = {
    "screens": {"overlap": {"SHORTLIST": 0}},
    "levels": {"trials of untried levels": {"TRIALS": (0, 0)}},
    "first batch": {"a spread-out start": {"DRAWN": 1}},
    "awkward process": {
        "input scales": {"INPUT_BEND_SD": 0, "BEND_SHARE": 0},
        "output scales": {"OUTPUT_BEND_SD": 0},
        "outliers": {"OUTLIER_SDS": 1e9},
    },
    "predictions": {
        "a lengthscale for each input": {"OWN_LENGTHSCALE_SD": 0},
        "main effects": {"MAIN_EFFECTS": _NONE},
    },
    "far target": {"widening": {"WIDENING": 1e9}},
    "one batch": {"steps from the best": {"STEPS": ()}},
    "surfaces": {
        "novelty": {"REACH": 0},
        "variations on hits": {"SIBLINGS": 1},
        "donated values": {"DONATED": 0},
        "pairs": {"PAIRS": _NONE},
    },
    "pools": {"sharing by need": {"HEAD_START": 1e9}},
    "spectra": {"precedents": {"TRUST_IN_THE_MODEL": 1e9}},
    "chances": {"caution": {"CAUTION": 0}},
    "high chances": {"the winner's curse": {"WINNERS_CURSE": 0}, "curiosity": {"CURIOSITY": 0}},
}
"""For each suite of tasks, the parts that it tests, and the settings that switch each off."""
JOBS = [
    job
    for suite, parts in SWITCHES.items()
    for job in grid(suite=[suite], without=[WHOLE, *parts], seed=range(SUITES[suite][1]))
]


def ablate(suite: str, without: str, seed: int) -> list[dict[str, Any]]:
    with ExitStack() as stack, warnings.catch_warnings(action="ignore", category=UserWarning):
        for name, value in SWITCHES[suite].get(without, {}).items():
            module = priors if name in vars(priors) else tuning
            stack.enter_context(patch.object(module, name, value))
        return [{"score": SUITES[suite][0](seed)}]


def summary(table: pd.DataFrame) -> pd.DataFrame:
    """The mean score, and its change from the whole method's on the same seeds."""
    whole = table[table["without"] == WHOLE].set_index(["suite", "seed"])["score"]
    table = table.join(whole.rename("whole"), on=["suite", "seed"])
    groups = table.assign(change=table["score"] - table["whole"]).groupby(
        ["suite", "without"], sort=False
    )
    return groups.agg(
        score=("score", "mean"),
        change=("change", "mean"),
        standard_error=("change", "sem"),
    )
