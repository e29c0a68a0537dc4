"""Does a 90% chance that the favourite is the best mean 90%? Measured on simulated tastes."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from prefwidgets.benchmarks.runner import Benchmark, grid
from prefwidgets.domain.given import Options
from prefwidgets.numerics import Floats
from prefwidgets.preference.respondent import Respondent
from prefwidgets.preference.study import PreferenceStudy

BINS = [0, 0.2, 0.4, 0.6, 0.75, 0.85, 0.95, 1]
TASTES = ["linear", "ideal-point", "rules", "rugged"]
PEOPLE, ANSWERS = 15, 60
NOTICEABLE = 0.25
"""A gain in utility, in standard deviations, that would have been worth more questions."""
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
        own = []
        for answers in range(5, ANSWERS + 1, 5):
            simulated.answer(study, 5)
            if confidence := study.confidence():
                true = study.ranking().apply(utility, axis="columns")
                claim = {"chance": confidence.chance, "settled": confidence.settled}
                found = {"utility": true.iloc[0], "regret": true.max() - true.iloc[0]}
                own.append({"answers": answers} | claim | found)
        rows += [row | {"gain": own[-1]["utility"] - row["utility"]} for row in own]
    return rows


def reliability(table: pd.DataFrame) -> pd.DataFrame:
    """The chance claimed and the share right: by bin, by respondent near 90%, and if settled."""
    table = table.assign(right=table["regret"] == 0, improved=table["gain"] > NOTICEABLE)
    bins = pd.cut(table["chance"], BINS, include_lowest=True)
    groups = {f"chance up to {bin.right}": part for bin, part in table.groupby(bins)}
    for respondent, part in table[table["chance"].between(0.85, 0.95)].groupby("respondent"):
        groups[f"near 0.9, {respondent}"] = part
    for settled, part in table[table["answers"] <= ANSWERS / 2].groupby("settled"):
        groups[f"{'settled' if settled else 'not settled'} by half-way"] = part
    columns = ["chance", "right", "regret", "improved"]
    means = {name: part[columns].mean() for name, part in groups.items()}
    return pd.DataFrame(means).T.assign(claims=[len(part) for part in groups.values()])


def reliability_plot(table: pd.DataFrame) -> Figure:
    figure = Figure((8, 4.2), layout="constrained")
    for axes, (domain, claimed) in zip(
        figure.subplots(1, 2), table.groupby("domain"), strict=False
    ):
        axes.set(title=f"in a {domain}", xlabel="chance claimed", ylabel="share that were the best")
        axes.plot([0, 1], [0, 1], color="0.7")
        for respondent, part in claimed.groupby("respondent"):
            curve = reliability(part).filter(like="chance up to", axis=0).query("claims >= 10")
            axes.plot(curve["chance"], curve["right"], marker="o", label=f"{respondent}")
        axes.legend()
    return figure


def _by_domain(table: pd.DataFrame) -> pd.DataFrame:
    return table.groupby("domain").apply(reliability)


BENCHMARKS = [
    Benchmark(
        name="confidence",
        about="calibration of the favourite's chance of being the best",
        jobs=grid(
            domain=["table", "space"], taste=TASTES, respondent=[*RESPONDENTS], seed=range(2)
        ),
        measure=claims,
        summarise=_by_domain,
        plot=reliability_plot,
    )
]
