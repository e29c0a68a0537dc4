"""Made-up panels whose kinds of taste, careless raters and trade-offs are known."""

from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.benchmarks.runner import Row, benchmark, grid
from prefwidgets.datasets import made_up_survey
from prefwidgets.preference.panels.panel import Panel
from prefwidgets.preference.study import PreferenceStudy

ONE = [{"cost": -1.5, "size": 1.0, "colour": 0.0}]
TWO = [{"cost": -2.0, "size": 0.7, "colour": 0.0}, {"cost": -0.8, "size": 1.8, "colour": 0.0}]
THREE = [*TWO, {"cost": -1.0, "size": 0.5, "colour": 2.0}]
PANELS: dict[str, dict[str, Any]] = {
    "one": {"tastes": ONE},
    "one, loosely held": {"tastes": ONE, "quirks": 0.6},
    "one, a tenth careless": {"tastes": ONE, "careless": 15, "answers": 30},
    "two": {"tastes": TWO},
    "three": {"tastes": THREE},
}


@benchmark("segments", grid(panel=[*PANELS], seed=range(200, 220)))
def measure(panel: str, seed: int) -> Row:
    """How often the kinds of taste, the careless and the trade-offs are found."""
    settings: dict[str, Any] = {"raters": 150, "answers": 15, "quirks": 0.2} | PANELS[panel]
    choices = made_up_survey(**settings, seed=seed)
    study = PreferenceStudy.from_choices(choices.drop(columns="kind"), seed=seed)
    people, kinds = Panel(study), choices.groupby("rater")["kind"].first()
    segments, flagged = people.segments(), kinds.index.isin(people.careless().index)
    truths = [taste["size"] / -taste["cost"] for taste in settings["tastes"]]
    found = [(study.trade_off("size", "cost"), truths[0])] * (len(truths) == 1)
    for segment in segments:
        kind = segments.members[segment.name][kinds >= 0].groupby(kinds).sum().idxmax()
        found.append((segment.trade_off("size", "cost"), truths[kind]))
    held = [worth.low <= truth <= worth.high for worth, truth in found]
    return {
        "kinds right": max(len(segments), 1) == len(truths),
        "interval holds": np.mean(held or [0]),
        "careless found": pd.Series(flagged[kinds < 0]).mean(),
        "careful accused": flagged[kinds >= 0].mean(),
    }
