"""Are "you can stop" and the favourite's chance of being the best to be believed?"""

from collections.abc import Callable
from colorsys import hls_to_rgb
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.benchmarks.preference.tastes import person
from prefwidgets.benchmarks.runner import Row, benchmark, grid, means
from prefwidgets.numerics import Floats
from prefwidgets.preference.respondent import Respondent
from prefwidgets.preference.study import PreferenceStudy

COLOURS = {"hue": range(360), "lightness": range(20, 91), "border": [True, False]}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def _lab(option: Any) -> Floats:
    """CIELAB, in which the distance between two colours is ΔE, of the manual's hsl(h 70% l%)."""
    rgb = np.array(hls_to_rgb(option["hue"] / 360, option["lightness"] / 100, 0.7))
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    x, y, z = np.cbrt(TO_XYZ @ linear / TO_XYZ.sum(1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def _until_told(study: PreferenceStudy, respondent: Respondent, most: int) -> Row:
    respondent.answer(study, 9)
    for answers in range(10, most + 1):
        respondent.answer(study)
        if (sure := study.confidence()) and sure.settled:
            return {"told": True, "answers": answers}
    return {"told": False, "answers": most}


def seeking_a_colour(seed: int) -> tuple[PreferenceStudy, Respondent, Callable[[], float]]:
    """A study, someone with a colour in mind, and how far their favourite is from that colour."""
    rng = np.random.default_rng(seed)
    wanted = _lab({"hue": rng.integers(360), "lightness": rng.integers(25, 80)})

    def distance(option: Any) -> float:
        return float(np.linalg.norm(_lab(option) - wanted))

    study = PreferenceStudy(COLOURS, seed=seed)
    respondent = Respondent(lambda option: -distance(option), noise=3, seed=seed)
    return study, respondent, lambda: distance(study.best())


def _of_those_told(runs: pd.DataFrame) -> pd.DataFrame:
    told = runs[runs["told"]].groupby("task")
    everyone = runs.groupby("task")["told"].agg(runs="count", told="mean")
    return everyone.assign(answers=told["answers"].median(), far_off=told["far_off"].mean())


@benchmark(
    "stopping", grid(task=["colour", "flats", "space"], seed=range(30)), summarise=_of_those_told
)
def stop(task: str, seed: int) -> Row:
    """How many people are told that they can stop, and how many of those too soon."""
    if task == "colour":
        study, respondent, distance = seeking_a_colour(seed)
        return _until_told(study, respondent, 35) | {"far_off": distance() > 15}
    who = person(task, "few", seed)
    study, respondent = who.meet()
    return _until_told(study, respondent, 40) | {"far_off": who.regret(study) > 0.25}


def _reliability(runs: pd.DataFrame) -> pd.DataFrame:
    """By band of the chance claimed: its mean, and the share that were right."""
    band = pd.cut(runs["chance"], np.linspace(0, 1, 6), include_lowest=True).rename("band")
    space = (runs["table"] == "space").rename("space")
    return means(runs[["chance", "right"]], [space, band]).sort_index()


@benchmark(
    "confidence",
    grid(table=["20 flats", "flats"], taste=["appeal", "every"], seed=range(20)),
    grid(table=["space"], taste=["few"], seed=range(30)),
    summarise=_reliability,
)
def claims(table: str, taste: str, seed: int) -> list[Row]:
    """Calibration of the favourite's chance of being the best.

    After 10, 20 and 30 answers. Every other person slips once in twenty.
    """
    who, rows = person(table, taste, seed), []
    study, respondent = who.meet(flips=0.05 * (seed % 2))
    for _ in range(3):
        respondent.answer(study, 10)
        true = study.ranking().apply(who.utility, axis="columns")
        if sure := study.confidence():
            rows.append({"chance": sure.chance, "right": true.iloc[0] == true.max()})
    return rows
