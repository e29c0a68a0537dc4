"""Lab problems whose truth is known everywhere. The spaces' formulas are made up."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets import datasets
from prefwidgets.domain.axes import Interval
from prefwidgets.domain.constraints import Cardinality, Mixture
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Window

BATCH = 6


@dataclass(frozen=True)
class Task:
    options: pd.DataFrame | Mapping[str, Any]
    truth: Callable[[pd.DataFrame], Mapping[str, Any] | pd.DataFrame]
    """The outputs without noise, and NaN where a run fails."""
    bounds: Mapping[str, tuple[float | None, float | None]]
    noise: Mapping[str, float] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    results: int = 60

    def measure(self, rows: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
        truth = self.truth(rows)
        noisy = {k: truth[k] + rng.normal(0, self.noise.get(k, 0), len(rows)) for k in self.bounds}
        return rows.assign(**noisy, failed=pd.DataFrame(noisy).isna().all(axis=1))

    def campaign(self, seed: int) -> RangeStudy:
        """A study with the defaults, from nothing to its last result."""
        target, rng = Window(self.bounds), np.random.default_rng(seed)
        study = RangeStudy(self.options, self.bounds, target, seed=seed, **self.settings)
        for _ in range(self.results // BATCH):
            study.tell(self.measure(study.ask(BATCH), rng))
        return study


def _pool(designs: pd.DataFrame, outputs: pd.DataFrame, *more: Any, **settings: Any) -> Task:
    return Task(designs, lambda rows: outputs.loc[rows.index], *more, **settings)


def lipids() -> Task:
    screen = datasets.load_lipid_particles()
    bounds = {"loading": (0.08, None), "efficiency": (0.35, None), "diameter": (1, 2.5)}
    return _pool(screen.designs, screen.outputs, bounds)


def arylation() -> Task:
    screen = datasets.load_arylation()
    return _pool(screen.designs, screen.outputs, {"yield": (70, None)})


def catalysts() -> Task:
    screen = datasets.load_catalysts()
    best_tenth = screen.outputs["overpotential"].quantile(0.1)
    return _pool(screen.designs, screen.outputs, {"overpotential": (None, best_tenth)})


def slump() -> Task:
    mixes = datasets.load_slump()
    return _pool(
        mixes.designs, mixes.outputs, {"slump": (15, None), "strength": (35, None)}, results=36
    )


def concrete() -> Task:
    screen = datasets.load_boxcrete()
    outputs = screen.outputs.dropna(subset="strength")
    designs, bounds = screen.designs.loc[outputs.index], {"strength": (7000, None)}
    return _pool(designs, outputs, bounds, settings={"fixed": {"age": 28}}, results=42)


def espresso() -> Task:
    machine = datasets.simulated_espresso()
    bounds = {"extraction": (18, 22), "strength": (8, 10)}
    return Task(
        machine.space, machine.truth, bounds, {"extraction": 0.2, "strength": 0.15}, results=36
    )


def paint() -> Task:
    """A mixture with a trace ingredient, and at most two of three resins."""

    def truth(x: pd.DataFrame) -> dict[str, Any]:
        gloss = 40 + 0.9 * x["acrylic"] + 0.3 * x["alkyd"] - 0.5 * x["epoxy"]
        return {"gloss": gloss, "drying": 9 - 70 * x["drier"] + 0.02 * x["water"]}

    resins = dict.fromkeys(["acrylic", "alkyd", "epoxy"], (0, 40))
    space = {"drier": (0.01, 0.09), **resins, "water": (20, 100)}
    rules = [Mixture([*space], 100), Cardinality([*resins], at_most=2)]
    bounds = {"gloss": (55, 70), "drying": (5, 7.5)}
    return Task(space, truth, bounds, {"gloss": 1, "drying": 0.2}, {"constraints": rules}, 42)


def gel() -> Task:
    """An output that spans decades, and a solvent that always fails."""

    def truth(x: pd.DataFrame) -> dict[str, Any]:
        viscosity = 10 ** (0.5 * x["polymer"] + 0.4 * np.log10(x["salt"]) - x["oven"] / 100)
        return {"viscosity": viscosity.where(x["solvent"] != "acetone")}

    space = {
        "polymer": (0, 8),
        "salt": Interval(0.01, 10, log=True),
        "oven": [20, 40, 60],
        "solvent": ["water", "ethanol", "acetone"],
    }
    return Task(space, truth, {"viscosity": (10, 40)}, {"viscosity": 1}, results=42)


TASKS = {
    each.__name__: each
    for each in (lipids, arylation, catalysts, slump, concrete, espresso, paint, gel)
}
