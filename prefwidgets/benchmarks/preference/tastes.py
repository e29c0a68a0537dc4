"""Simulated people whose reasons are known, and the options that they choose among."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.datasets import load_candy, load_gapminder, made_up_flats
from prefwidgets.numerics import Floats
from prefwidgets.preference.respondent import Respondent
from prefwidgets.preference.study import PreferenceStudy

NOISE = 0.2
WEIGHTS = (1, 0.7, 0.5)
Part = Callable[[Any], Any]


def _uniform(rows: int, columns: int) -> pd.DataFrame:
    return pd.DataFrame(np.random.default_rng(rows).random((rows, columns))).add_prefix("x")


TABLES: dict[str, Callable[[], pd.DataFrame]] = {
    "gapminder": load_gapminder,
    "candy": lambda: load_candy().items,
    "flats": made_up_flats,
    "40 features": lambda: _uniform(300, 40),
    "20 flats": lambda: made_up_flats(20),
}
REPORTED = ["gapminder", "candy", "flats"]


@dataclass(frozen=True)
class Person:
    """`utility` takes one option or a frame of them, and has sd 1 over the table."""

    options: pd.DataFrame
    """A table or, `in_space`, points that only score a study of the whole cube."""
    in_space: bool
    seed: int
    reasons: list[Any]
    """The columns that they really care about."""
    utility: Part

    def meet(self, flips: float = 0) -> tuple[PreferenceStudy, Respondent]:
        """A new study for this person, and the person as its respondent."""
        offered = dict.fromkeys(self.options, (0, 1)) if self.in_space else self.options
        respondent = Respondent(self.utility, noise=NOISE, flips=flips, seed=self.seed)
        return PreferenceStudy(offered, seed=self.seed), respondent

    def regret(self, study: PreferenceStudy) -> float:
        """How far the favourite is below the best of the options."""
        top = 0 if self.in_space else self.utility(self.options).max()
        return float(top - self.utility(study.best()))


def person(table: str, taste: str, seed: int) -> Person:
    """One who cares about a "few" columns, "every" one, two that "interact", or none ("coin").

    One with the taste "appeal" has two reasons, and likes each row of a table for itself too.
    """
    rng = np.random.default_rng([seed, *table.encode()])
    options = _uniform(400, int(rng.integers(4, 8))) if table == "space" else TABLES[table]()
    count = {"few": rng.integers(2, 4), "every": options.shape[1], "coin": 0}.get(taste, 2)
    names = [options.columns[j] for j in rng.permutation(options.shape[1])[:count]]
    if table == "space":
        return Person(options, True, seed, names, _ideal_point(options[names], rng))
    parts = {name: _standardised(_shape(options[name], rng), options[name]) for name in names}
    weights = rng.uniform(0.5, 1, count) if taste == "every" else WEIGHTS
    appeal = pd.Series(rng.normal(size=len(options)) * (taste == "appeal"), options.index)

    def utility(rows: Any) -> Floats:
        each = [part(rows[name]) for name, part in parts.items()]
        if taste == "interact":
            return each[0] * each[1] + (each[0] + each[1]) / 2
        own = np.asarray(appeal.loc[rows.name if isinstance(rows, pd.Series) else rows.index])
        return sum(weight * part for weight, part in zip(weights, each, strict=False)) + own

    return Person(options, False, seed, names, _standardised(utility, options))


def _ideal_point(points: pd.DataFrame, rng: np.random.Generator) -> Part:
    """Each reason is the distance from an ideal, at an end or between 0.25 and 0.75."""
    names, count = [*points], points.shape[1]
    ends, inside = rng.integers(2, size=count), rng.uniform(0.25, 0.75, count)
    ideal = np.where(rng.random(count) < 0.5, ends, inside)

    def distance(rows: Any) -> Floats:
        return np.abs(rows[names].to_numpy(float) - ideal) @ WEIGHTS[:count]

    sd = distance(points).std() or 1
    return lambda rows: -distance(rows) / sd


def _shape(column: pd.Series, rng: np.random.Generator) -> Part:
    """A number counts by its rank, as a slope, a step or a sweet spot. Levels go in any order."""
    values, counts = np.unique(column, return_counts=True)
    if not pd.api.types.is_numeric_dtype(column) or len(values) == 2:
        places = rng.permutation(len(values)).astype(float)
        return lambda x: places[values.searchsorted(x)]
    ranks = (counts.cumsum() - counts / 2) / counts.sum()
    kind = rng.choice(["slope", "step", "sweet spot"], p=[0.6, 0.2, 0.2])
    sign, edge, spot = rng.choice([-1, 1]), rng.uniform(0.3, 0.6), rng.uniform(0.3, 0.7)

    def part(x: Any) -> Floats:
        rank = np.interp(np.asarray(x, float), values, ranks)
        if kind == "sweet spot":
            return -np.abs(rank - spot)
        return sign * (rank if kind == "slope" else 1.0 * (rank > edge))

    return part


def _standardised(function: Part, over: Any) -> Part:
    mean, sd = function(over).mean(), function(over).std() or 1
    return lambda x: (function(x) - mean) / sd


def pairs_right(estimate: Floats, truth: Floats) -> float:
    """Over all unequal pairs, with a draw as half."""
    ours, real = (np.sign((each[:, None] - each).round(9)) for each in (estimate, truth))
    return float(1 + (ours * real)[real != 0].mean()) / 2 if real.any() else 0.5
