"""What each tuned part of the model and the search is worth: the same runs, with and without it."""

from contextlib import nullcontext
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from prefwidgets.benchmarks.ranges import regions
from prefwidgets.benchmarks.ranges.paper import scores
from prefwidgets.benchmarks.ranges.screens import proposals
from prefwidgets.benchmarks.runner import grid
from prefwidgets.datasets.screens import SCREENS
from prefwidgets.ranges.model.priors import LogNormal

WHOLE = "nothing"
SWITCHES: dict[str, tuple[str, Any]] = {
    "averaging": ("model.fit.DRAWS", 1),
    "the null model": ("model.priors.NULL_WEIGHT", 0),
    "output scales": ("model.fit.FEWEST_TO_JUDGE", 10**9),
    "main effects": ("model.priors.MAIN_EFFECTS", LogNormal(1e-9, 0)),
    "overlap": ("search.tuning.SHORTLIST", 0),
    "widening": ("search.tuning.WIDENING", 1e9),
    "a spread-out start": ("search.tuning.DRAWN", 1),
    "crowding": ("search.tuning.CROWDING", 0),
    "novelty": ("search.tuning.REACH", 0),
    "variations on hits": ("search.tuning.SIBLINGS", 1),
    "steps from the best": ("search.tuning.STEPS", ()),
    "sharing by need": ("search.tuning.HEAD_START", 1e9),
}
"""For each part, the setting that switches it off."""
_PARTS = [WHOLE, *SWITCHES]
JOBS = (
    grid(task=[*SCREENS], without=_PARTS[:8], seed=range(100, 105))
    + grid(task=["lipids"], without=[WHOLE, "crowding"], seed=range(100, 112))
    + grid(task=["ackley", "layeb06"], without=[WHOLE, *_PARTS[9:12]], seed=range(100, 103))
    + grid(task=["esol", "propensity"], without=[WHOLE, _PARTS[12]], seed=range(100, 102))
)


def ablate(task: str, without: str, seed: int) -> list[dict[str, Any]]:
    """Higher is better. `log_chance` is the mean that was given to what then happened."""
    name, value = SWITCHES.get(without, (None, None))
    with patch(f"prefwidgets.ranges.{name}", value) if name else nullcontext():
        if task in SCREENS:
            rows = pd.DataFrame(proposals(task, seed))
            given = rows["probability"].where(rows["hit"] == 1, 1 - rows["probability"])
            score = {"score": rows["hit"].sum(), "log_chance": np.log(given.clip(1e-3)).mean()}
            return [{"family": "screens"} | score]
        if task == "lipids":
            return [{"family": task, "score": regions.measure(task, seed)[0]["hits inside"]}]
        [row] = scores(task, "diverse", seed, rounds=20)
        pool = task in ("esol", "propensity")
        family, column = ("pools", "hardest") if pool else ("functions", "score")
        return [{"family": family, "score": row[column]}]


def summary(table: pd.DataFrame) -> pd.DataFrame:
    """The change from the whole method on the same seeds, as a share of each task's mean score."""
    whole = table[table["without"] == WHOLE].set_index(["task", "seed"])
    table = table.join(whole[["score", "log_chance"]].add_suffix("_whole"), on=["task", "seed"])
    usual = table.groupby("task")["score_whole"].transform("mean")
    changes = pd.DataFrame(
        {
            "score": (table["score"] - table["score_whole"]) / usual,
            "log_chance": table["log_chance"] - table["log_chance_whole"],
        }
    )
    found = changes.groupby([table["family"], table["without"]], sort=False).agg(["mean", "sem"])
    return found.drop(WHOLE, level="without").set_axis([*map("_".join, found.columns)], axis=1)
