"""A space to search: intervals, whole numbers and choices, under constraints."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from prefwidgets.domain.axes import Axis, Box, Choices, Interval, grid
from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.constraints import (
    Constraint,
    Forbid,
    Function,
    as_rules,
    meeting,
    rules_from_json,
    rules_to_json,
)
from prefwidgets.domain.corners import NO_OPTION
from prefwidgets.domain.features import UNSEEN, Feature
from prefwidgets.domain.polytope import Polytope
from prefwidgets.domain.sampling import MOST_LISTED, Sampler, sampler_for
from prefwidgets.domain.values import plain
from prefwidgets.numerics import Bools, Floats
from prefwidgets.tables import require_columns

__all__ = ["Interval", "Space"]

ROUNDS, FEW, MOST_TRIED = 12, 32, 100_000
"""A sample is drawn again so many times to fill it, and beyond that only until it has a few."""


class Space(Domain):
    """Named dimensions and their constraints. Points are rows of codes (see `features`)."""

    finite = False

    def __init__(
        self,
        dimensions: Mapping[str, Any],
        constraints: Sequence[Constraint] = (),
        fixed: Mapping[str, Any] | None = None,
    ) -> None:
        if not dimensions:
            raise ValueError('The space is empty. Name a dimension: {"temp": (85.0, 96.0)}.')
        self.dimensions = {name: _dimension(name, given) for name, given in dimensions.items()}
        self.features = [_feature(name, each) for name, each in self.dimensions.items()]
        self.columns, self.positions = self.features, {}
        self.constraints = as_rules(constraints, self.dimensions)
        self._lost = [r for r in self.constraints if isinstance(r, Function) and not r.function]
        """The functions of a reopened journal. It is read without them, and refuses to ask."""
        self._rules = [rule for rule in self.constraints if rule not in self._lost]
        axes = {f.name: _axis(f, self.dimensions[f.name]) for f in self.features}
        self._whole = [axis.whole for axis in axes.values()]
        axes |= {name: Choices(np.array([code])) for name, code in self._codes(fixed or {}).items()}
        self.axes = [*axes.values()]
        """The codes that each input may take."""
        self._polytope = Polytope.of(axes, self.constraints)
        self._held: dict[tuple[tuple[str, Any], ...], Self] = {}
        for rule in self.constraints:  # a misspelt choice must not pass for one that never occurs
            if isinstance(rule, Forbid):
                self._codes(rule.values)
            elif not isinstance(rule, Function):
                rule.holds(self.frame(self._polytope.low[None]))

    # What may be chosen.

    def check_can_ask(self) -> None:
        for rule in self._lost:
            rule.code()

    def holding(self, fixed: Mapping[str, Any]) -> Self:
        if (key := tuple(self._codes(fixed).items())) and key not in self._held:
            self._held[key] = type(self)(self.dimensions, self.constraints, fixed)
        return self._held.get(key, self)

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        """Even draws from what is allowed. Fewer, if a function or a `Forbid` leaves very few."""
        if len(found := self._allowed_draws(self._sampler, count, rng)) or not count:
            return found
        if (listed := self.listed(MOST_LISTED)) is None:
            raise ValueError(
                "None of the many options that were tried meets the constraints. Loosen one, or "
                "write a function as pw.Linear, pw.Mixture or pw.Cardinality, which need no luck."
            )
        if not len(listed):
            raise ValueError(NO_OPTION)
        return rng.choice(listed, count)

    def sample_inside(
        self, box: Box, known: Floats, count: int, rng: np.random.Generator
    ) -> Floats:
        """The same within a box, however small, that holds the allowed points `known`."""
        return self._allowed_draws(self._sampler.inside(box, known), count, rng)

    def _allowed_draws(self, sampler: Sampler, count: int, rng: np.random.Generator) -> Floats:
        found, tried = np.empty((0, len(self.features))), 0
        while len(found) < (count if tried < ROUNDS * count else min(count, FEW)):
            if tried > MOST_TRIED + ROUNDS * count:
                break
            points = sampler.sample(max(count, tried // 2), rng)
            found, tried = np.vstack([found, points[self.allows(points)]]), tried + len(points)
        return found[:count]

    @cached_property
    def _sampler(self) -> Sampler:
        return sampler_for(self._polytope, self.allows) if self.slow else Sampler(self._polytope)

    @property
    def slow(self) -> bool:
        """Whether each point must be put to a function of the user's."""
        return any(isinstance(rule, Function) for rule in self._rules)

    def listed(self, most: int) -> Floats | None:
        """Every allowed point, or None if the grid has more than `most`."""
        points = grid(self._polytope.axes, most)
        return None if points is None else points[self.allows(points)]

    def from_uniform(self, uniform: Floats) -> Floats:
        """Snapped points for numbers in [0, 1), one per dimension, with every level as likely."""
        return self.snap(self._polytope.from_uniform(uniform))

    def snap(self, points: Floats, keep: Sequence[int] = ()) -> Floats:
        """Nearby points on the grid, with totals made up and few enough parts; see `allows`.

        The columns in `keep` stay as they are.
        """
        return self._polytope.snap(points, keep)

    def allows(self, points: Floats) -> Bools:
        """Which points meet every constraint."""
        if not self._rules:
            return np.ones(len(points), dtype=bool)
        return meeting(self._rules, self.frame(points))

    def offers(self, options: Sequence[Option]) -> Bools:
        points = self.codes_of(options)
        low, high = np.array([(axis.lo, axis.hi) for axis in self.axes]).T
        blank = [dict(each).get(f.name) is None for each in options for f in self.features]
        within = np.isclose(points, points.clip(low, high), rtol=1e-9, atol=0)
        inside = (within | np.array(blank, dtype=bool).reshape(points.shape)).all(axis=1)
        rules = [rule.as_made() for rule in self._rules]
        inside[inside] = meeting(rules, self.frame(points[inside]))
        return np.asarray(inside)

    # From codes to the user's values, and back.

    def values(self, point: Floats) -> dict[str, Any]:
        """One point in the user's own labels and units."""
        return {
            f.name: int(code) if whole and f.kind == "number" and code % 1 == 0 else f.value(code)
            for f, whole, code in zip(self.features, self._whole, point, strict=True)
        }

    def frame(self, points: Floats) -> pd.DataFrame:
        columns: dict[str, Any] = {}
        for f, whole, codes in zip(self.features, self._whole, points.T, strict=True):
            if f.levels:
                columns[f.name] = np.array(f.levels, dtype=object)[codes.astype(int)]
            elif whole and not (codes % 1).any():
                columns[f.name] = codes.astype(bool if f.kind == "boolean" else int)
            else:
                columns[f.name] = codes
        return pd.DataFrame(columns)

    def point(self, values: Mapping[str, Any]) -> Floats:
        """The codes of one option. Its numbers may lie outside the bounds."""
        require_columns(self.dimensions, values.keys())
        return np.array([self._code(feature, values[feature.name]) for feature in self.features])

    def at(self, point: Floats) -> Option:
        return tuple(sorted((name, plain(x)) for name, x in self.values(point).items()))

    def option(self, given: Any) -> Option:
        if not isinstance(given, Mapping | pd.Series):
            names = [*self.dimensions]
            raise ValueError(f"An option in a space is a mapping of {names}, not {given!r}.")
        return self.at(self.point(given))

    def stored(self, option: Option) -> dict[str, Any]:
        values = dict(option)
        return {name: values.get(name) for name in self.dimensions}

    public = stored

    def series(self, option: Option) -> pd.Series:
        return pd.Series(self.stored(option))

    def label(self, option: Option) -> str:
        values = dict(option)
        return ", ".join(f"{f.name} {f.show(values.get(f.name))}" for f in self.features)

    def frame_of(self, options: Sequence[Option], index: pd.Index) -> pd.DataFrame:
        return pd.DataFrame([*map(dict, options)], index, [*self.dimensions])

    def codes_of(self, options: Sequence[Option]) -> Floats:
        rows, codes = [*map(dict, options)], np.empty((len(options), len(self.features)))
        for j, feature in enumerate(self.features):
            values = [row.get(feature.name) for row in rows]  # blank from before it was an input
            places = {level: place for place, level in enumerate(feature.levels)}
            codes[:, j] = [places.get(value, UNSEEN) for value in values] if places else values
        return codes

    def codes_in(self, rows: pd.DataFrame) -> Floats:
        codes = super().codes_in(rows)
        for feature, column in zip(self.features, codes.T, strict=True):
            impossible = np.isnan(column) | (feature.log & (column <= 0))
            impossible |= bool(feature.levels) & (column < 0)
            for row in np.flatnonzero(impossible):
                self.point(rows.iloc[row])  # raises, with the reason
        return codes

    def matches(self, newer: Domain) -> dict[Option, Option] | None:
        """A space goes on as another in which each of its points can still be written."""
        kept = {feature.name: feature for feature in newer.features}
        holds = kept.keys() >= self.dimensions.keys() and all(
            kept[each.name].kind == each.kind and set(kept[each.name].levels) >= set(each.levels)
            for each in self.features
        )
        return {} if holds and not newer.finite else None

    def to_json(self) -> dict[str, Any]:
        return {
            "space": {
                name: asdict(each) if isinstance(each, Interval) else each
                for name, each in self.dimensions.items()
            },
            "constraints": rules_to_json(self.constraints),
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        dimensions = {
            name: Interval(**each) if isinstance(each, dict) else each
            for name, each in stored["space"].items()
        }
        return cls(dimensions, rules_from_json(stored["constraints"]))

    def _codes(self, values: Mapping[str, Any]) -> dict[str, float]:
        require_columns(values, self.dimensions)
        return {f.name: self._code(f, values[f.name]) for f in self.features if f.name in values}

    def _code(self, feature: Feature, value: Any) -> float:
        choices = self.dimensions[feature.name]
        if isinstance(choices, list) and feature.kind != "number":
            if value not in choices:
                raise ValueError(f"{feature.name!r} cannot be {value!r}. Use one of {choices}.")
            return float(feature.levels.index(value) if feature.levels else value)
        if not isinstance(value, Real) or not math.isfinite(value):
            raise ValueError(f"{feature.name!r} needs a number, not {value!r}.")
        if feature.log and value <= 0:
            raise ValueError(f"{feature.name!r} is on a log scale, so it must be above 0.")
        return float(value)


def _dimension(name: str, given: Any) -> Interval | list[Any]:
    try:
        if not isinstance(name, str):
            raise ValueError("Its name must be text.")
        if isinstance(given, Interval):
            return given
        if isinstance(given, tuple) and len(given) == 2:
            return Interval(*given)
        if isinstance(given, range) and len(given) > 1:
            return Interval(*sorted([given[0], given[-1]]), step=abs(given.step))
        if not isinstance(given, list | range) or not given:
            raise ValueError(f"Use (low, high), a range or a list of choices, not {given!r}.")
        choices = [each.item() if isinstance(each, np.generic) else each for each in given]
        if not all(isinstance(each, str | int | float) and each == each for each in choices):
            raise ValueError("Its choices must be text, numbers or booleans, and none blank.")
        if len(set(choices)) < len(choices):
            raise ValueError("A choice is listed twice. Remove the repeat.")
    except ValueError as error:
        raise ValueError(f"Dimension {name!r}: {error}") from None
    return choices


def _feature(name: str, given: Interval | list[Any]) -> Feature:
    if isinstance(given, Interval):
        low, high = float(given.lo), float(given.hi)
        return Feature(name, "number", low=low, high=high, log=given.log, unit=given.unit)
    if any(isinstance(choice, str) for choice in given):
        return Feature(name, "category", levels=tuple(given), high=len(given) - 1.0)
    boolean = all(isinstance(choice, bool) for choice in given)
    low, high = float(min(given)), float(max(given))
    return Feature(name, "boolean" if boolean else "number", low=low, high=high)


def _axis(feature: Feature, given: Interval | list[Any]) -> Axis:
    if isinstance(given, Interval):
        return given
    return Choices(np.array(range(len(given)) if feature.levels else sorted(given), dtype=float))
