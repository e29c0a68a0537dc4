"""What each tuned part of the model and the search is worth: the same runs, with and without it."""

import warnings
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from prefwidgets.benchmarks.ranges.campaigns import scores
from prefwidgets.benchmarks.ranges.made_up import made_up_screen
from prefwidgets.benchmarks.ranges.screens import load_hunt
from prefwidgets.benchmarks.runner import grid
from prefwidgets.ranges.model import priors
from prefwidgets.ranges.model.priors import LogNormal
from prefwidgets.ranges.search import tuning
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Window

WHOLE = "nothing"
_NONE = LogNormal(1e-9, 0)
SWITCHES: dict[str, dict[str, dict[str, Any]]] = {
    "screens": {
        "curiosity": {"CURIOSITY": 0},
        "overlap": {"SHORTLIST": 0},
        "trials of untried levels": {"TRIALS": (0, 0)},
        "a spread-out start": {"DRAWN": 1},
        "a lengthscale for each input": {"OWN_LENGTHSCALE_SD": 0},
    },
    "awkward process": {
        "input scales": {"INPUT_BEND_SD": 0, "BEND_SHARE": 0},
        "output scales": {"OUTPUT_BEND_SD": 0},
        "outliers": {"OUTLIER_SDS": 1e9},
    },
    "far target": {"widening": {"WIDENING": 1e9}},
    "surfaces": {
        "main effects": {"MAIN_EFFECTS": _NONE},
        "pairs": {"PAIRS": _NONE},
        "novelty": {"REACH": 0},
        "variations on hits": {"SIBLINGS": 1},
        "donated values": {"DONATED": 0},
        "steps from the best": {"STEPS": ()},
    },
    "pools": {"sharing by need": {"HEAD_START": 1e9}},
    "chances": {
        "precedents": {"TRUST_IN_THE_MODEL": 1e9},
        "the winner's curse": {"WINNERS_CURSE": 0},
        "caution": {"CAUTION": 0},
    },
}
"""For each suite of tasks, the parts that it tests, and the settings that switch each off."""
_SEEDS = {"screens": 80, "awkward process": 10, "far target": 20, "surfaces": 12, "pools": 8}
_SEEDS["chances"] = 40
JOBS = [
    job
    for suite, parts in SWITCHES.items()
    for job in grid(suite=[suite], without=[WHOLE, *parts], seed=range(_SEEDS[suite]))
]


def ablate(suite: str, without: str, seed: int) -> list[dict[str, Any]]:
    with ExitStack() as stack, warnings.catch_warnings(action="ignore", category=UserWarning):
        for name, value in SWITCHES[suite].get(without, {}).items():
            stack.enter_context(
                patch.object(priors if name in vars(priors) else tuning, name, value)
            )
        if suite in ("screens", "chances"):
            return [{"score": (_screen if suite == "screens" else _chances)(seed)}]
        if suite in ("surfaces", "pools"):
            tasks = ("ackley", "layeb06") if suite == "surfaces" else ("esol", "propensity")
            [row] = scores(tasks[seed % 2], "diverse", 100 + seed, rounds=20)
            return [{"score": row["score" if suite == "surfaces" else "hardest"]}]
        return [{"score": (_awkward if suite == "awkward process" else _far)(seed)}]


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


def _screen(seed: int) -> float:
    """The share of a made-up screen's hits that is found."""
    hunt = made_up_screen(seed)
    return float(hunt.hits(hunt.by_study(seed).index).sum() / hunt.hits(hunt.output.index).sum())


def _chances(seed: int) -> float:
    """The mean log chance that was given to what happened, on a real table."""
    hunt = load_hunt(("lipid particles", "boxcrete")[seed % 2])
    stated = hunt.by_study(100 + seed)["probability"].dropna().clip(1e-3, 1 - 1e-3)
    return float(np.log(stated.where(hunt.hits(stated.index), 1 - stated)).mean())


def _awkward(seed: int) -> float:
    """The share of hits where an input and the output span decades, and one reading is a slip."""
    rng, target = np.random.default_rng(seed), Window({"y": (20, 40)})

    def measure(rows: pd.DataFrame) -> pd.DataFrame:
        power = 4 * rows["a"] + np.sin(3 * rows["b"]) - 0.5 * np.log10(rows["trace"])
        return rows.assign(y=10 ** (power + rng.normal(0, 0.02, len(rows))))

    space = {"a": (0.0, 1.0), "b": (0.0, 1.0), "trace": (0.001, 10.0)}
    old = pd.DataFrame(rng.random((30, 3)), columns=[*space])
    old = measure(old.assign(trace=10 ** (4 * old["trace"] - 3)))
    old.loc[np.log(old["y"] / 30).abs().idxmin(), "y"] *= 1000
    study = RangeStudy(space, "y", target, seed=seed)
    study.tell(old)
    return float(target.contains(measure(study.ask(12))).mean())


def _far(seed: int) -> float:
    """The share of hits where the target is the top of a hill in six dimensions."""
    top, target = np.random.default_rng(seed).uniform(0.2, 0.8, 6), Window({"y": (0.9, None)})
    study = RangeStudy(dict.fromkeys("abcdef", (0.0, 1.0)), "y", target, seed=seed)
    for _ in range(12):
        batch = study.ask(5)
        study.tell(batch.assign(y=np.exp(-4 * ((batch[[*"abcdef"]] - top) ** 2).sum(axis=1))))
    return len(study.hits()) / len(study.results)
