"""Does a 90% chance that the favourite is the best mean 90%? Measured on simulated tastes."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.benchmarks.runner import Benchmark, grid
from prefwidgets.domain.given import Options
from prefwidgets.numerics import Floats
from prefwidgets.preference.respondent import Respondent
from prefwidgets.preference.study import PreferenceStudy

BINS = [0, 0.2, 0.4, 0.6, 0.8, 1]
TASTES = ["linear", "ideal-point", "rules", "rugged"]
PEOPLE, ANSWERS = 4, 30
RESPONDENTS = {
    "noise 0.05": {"noise": 0.05},
    "noise 0.2": {"noise": 0.2},
    "noise 0.5": {"noise": 0.5},
    "noise 0.2 and slips": {"noise": 0.2, "flips": 0.05},
}


def _taste(kind: str, dimensions: int, rng: np.random.Generator) -> Callable[[Floats], Floats]:
    """Utility on the unit cube. None is drawn from the blend's own prior."""
    weights, centre = rng.normal(size=dimensions), rng.random(dimensions)
    waves = rng.normal(0, 8, (dimensions, dimensions))
    return {
        "linear": lambda x: x @ weights,
        "ideal-point": lambda x: -((x - centre) ** 2) @ np.abs(weights),
        "rules": lambda x: (x > centre) @ weights + 0.1 * x @ centre,
        "rugged": lambda x: np.sin((x - centre) @ waves) @ weights,
    }[kind]


def _person(
    domain: str, taste: str, rng: np.random.Generator
) -> tuple[Options, Callable[[pd.Series], float]]:
    """What a person chooses among, and their utility in standard deviations."""
    dimensions = int(rng.integers(2, 7))
    shape = _taste(taste, dimensions, rng)
    if domain == "space":
        spread = shape(rng.random((1000, dimensions))).std()
        space = {f"x{j}": (0.0, 1.0) for j in range(dimensions)}
        return space, lambda option: float(shape(option[[*space]].to_numpy(float))) / spread
    rows = rng.random((rng.choice([10, 20, 40]), dimensions))
    utility = shape(rows) + 0.3 * shape(rows).std() * rng.normal(size=len(rows))  # its own appeal
    return pd.DataFrame(rows), lambda option: utility[option.name] / utility.std()


def claims(domain: str, taste: str, respondent: str, seed: int) -> list[dict[str, Any]]:
    rng, rows = np.random.default_rng([seed, *f"{taste} {respondent}".encode()]), []
    for person in range(PEOPLE):
        options, utility = _person(domain, taste, rng)
        study = PreferenceStudy(options, seed=person)
        simulated = Respondent(utility, seed=int(rng.integers(2**32)), **RESPONDENTS[respondent])
        for answers in range(10, ANSWERS + 1, 10):
            simulated.answer(study, 10)
            if confidence := study.confidence():
                true = study.ranking().apply(utility, axis="columns")
                regret = true.max() - true.iloc[0]
                rows.append({"answers": answers, "chance": confidence.chance, "regret": regret})
    return rows


def reliability(table: pd.DataFrame) -> pd.DataFrame:
    """By band of the chance claimed: its mean, the share that were right, and their regret."""
    bands = table.assign(right=table["regret"] == 0).groupby(
        pd.cut(table["chance"], BINS, include_lowest=True).rename("band"), observed=True
    )
    return bands[["chance", "right", "regret"]].mean().assign(claims=bands.size())


def _by_domain(table: pd.DataFrame) -> pd.DataFrame:
    return table.groupby("domain")[["chance", "regret"]].apply(reliability)


BENCHMARKS = [
    Benchmark(
        name="confidence",
        about="calibration of the favourite's chance of being the best",
        jobs=grid(domain=["table", "space"], taste=TASTES, respondent=[*RESPONDENTS], seed=[0]),
        measure=claims,
        summarise=_by_domain,
    )
]
