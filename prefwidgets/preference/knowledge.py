"""What a person knows beforehand: the directions that they assume, and what they require.

Both are settings, held as JSON can hold them: by each feature's name as text.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.base import Domain
from prefwidgets.domain.features import Feature
from prefwidgets.domain.space import Space
from prefwidgets.domain.values import plain
from prefwidgets.numerics import Bools, Floats
from prefwidgets.tables import require_columns

SIGNS = {"more": 1, "less": -1}


def column_of(domain: Domain, name: Any) -> int:
    """The position of a feature, or an error that says why there is none."""
    names = [str(feature.name) for feature in domain.features]
    if _is_idle(domain, name):
        raise ValueError(
            f"The column {name!r} is not learned from. If it varies between the options, list it "
            "in features= when you make the study."
        )
    require_columns([str(name)], names)
    return names.index(str(name))


def _is_idle(domain: Domain, name: Any) -> bool:
    return any(str(column.name) == str(name) and not column.used for column in domain.columns)


def checked_directions(domain: Domain, given: Mapping[Any, Any]) -> dict[str, str]:
    """The `assume` setting for what a user wrote."""
    directions = {}
    for name, word in _entries(given, '{"rent": "less"}'):
        if _is_idle(domain, name):
            continue  # it has no effect, so it has none in the wrong direction
        feature = domain.features[column_of(domain, name)]
        if feature.kind == "category":
            raise ValueError(
                f"{name!r} has no order, so it has no direction. To rule some of its values out, "
                f"use require({{{name!r}: {[*feature.levels[:1]]}}})."
            )
        if feature.kind == "boolean" and isinstance(plain(word), bool):
            word = "more" if word else "less"
        if not isinstance(word, str) or word not in SIGNS:
            raise ValueError(f'The direction of {name!r} must be "more" or "less", not {word!r}.')
        directions[str(name)] = word
    return directions


@dataclass(frozen=True)
class Requirement:
    """A feature's codes must be among `levels`, if there are any, or else within the bounds."""

    column: int
    feature: Feature
    low: float = -np.inf
    high: float = np.inf
    levels: tuple[float, ...] = ()

    def allows(self, codes: Floats) -> Bools:
        """A blank is not known to meet it, so it does not."""
        values = codes[:, self.column]
        if self.levels:
            return np.isin(values, self.levels)
        return (values >= self.low) & (values <= self.high)

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """Random codes of a space's dimension that meet it."""
        if self.levels:
            return rng.choice(self.levels, count)
        ends = np.clip([self.low, self.high], self.feature.low, self.feature.high)
        low, high = self.feature.to_unit(ends)
        return self.feature.from_unit(rng.uniform(low, high, count))

    def stored(self) -> Any:
        values = [plain(self.feature.value(code)) for code in self.levels]
        if self.feature.kind == "boolean" and len(values) == 1:
            return values[0]
        ends = (self.low, self.high)
        return values or [plain(self.feature.value(x)) if np.isfinite(x) else None for x in ends]

    def __str__(self) -> str:
        feature = self.feature
        low, high, *levels = (
            feature.show(feature.value(code)) if np.isfinite(code) else None
            for code in (self.low, self.high, *self.levels)
        )
        if levels or low == high:
            return f"{feature.name} must be {' or '.join(map(str, levels or [low]))}"
        if low and high:
            return f"{feature.name} must be from {low} to {high}"
        return f"{feature.name} must be {f'at least {low}' if low else f'at most {high}'}"


@dataclass(frozen=True)
class Requirements:
    each: tuple[Requirement, ...]

    def allows(self, codes: Floats) -> Bools:
        return np.all([np.ones(len(codes), bool), *(r.allows(codes) for r in self.each)], axis=0)

    def sample(self, space: Space, count: int, rng: np.random.Generator) -> Floats:
        """Random points of a space that meet them; fewer than `count` if they are rare."""
        if not self.each:
            return space.sample(count, rng)
        points = space.sample(8 * count, rng)
        for requirement in self.each:  # a narrow range would seldom be met by luck
            missed = ~requirement.allows(points)
            points[missed, requirement.column] = requirement.draw(int(missed.sum()), rng)
        points = space.snap(points)
        return points[space.allows(points) & self.allows(points)][:count]


def checked_requirements(domain: Domain, given: Mapping[Any, Any]) -> dict[str, Any]:
    """The `require` setting for what a user wrote. It must leave something to choose between."""
    entries = _entries(given, '{"rent": (None, 1500), "balcony": True}')
    read = (_read(domain.features, column_of(domain, name), x) for name, x in entries)
    wanted = Requirements(tuple(r for r in read if r.levels or np.isfinite([r.low, r.high]).any()))
    if isinstance(domain, Space):
        met = len(np.unique(wanted.sample(domain, 64, np.random.default_rng(0)), axis=0))
    else:
        met = int(wanted.allows(domain.codes_of([*domain.positions])).sum())
    if wanted.each and met < 2:
        raise ValueError(
            f"{'Only one option meets' if met else 'No option meets'} all of this: "
            f"{'; '.join(map(str, wanted.each))}. Loosen a requirement, so that two or more do."
        )
    return {str(each.feature.name): each.stored() for each in wanted.each}


def requirements_of(features: Sequence[Feature], settings: Mapping[str, Any]) -> Requirements:
    """Those in force. One lapses if its column, or its every level, is edited out of the table."""
    stored, found = settings.get("require") or {}, []
    for column, feature in enumerate(features):
        wanted = stored.get(str(feature.name))
        if wanted and feature.levels:
            wanted = [level for level in feature.levels if plain(level) in plain(wanted)]
        if wanted not in (None, []):
            found.append(_read(features, column, wanted))
    return Requirements(tuple(found))


def _entries(given: Mapping[Any, Any], example: str) -> list[tuple[Any, Any]]:
    if not isinstance(given, Mapping):
        raise ValueError(f"Give a mapping such as {example}, not {given!r}.")
    return [(name, value) for name, value in given.items() if value is not None]


def _read(features: Sequence[Feature], column: int, wanted: Any) -> Requirement:
    """A number takes a range, and anything else a list. One with an order takes a tuple too."""
    feature = features[column]
    values = [*wanted] if pd.api.types.is_list_like(wanted) else [wanted]
    ranged = feature.kind == "ordered" and isinstance(wanted, tuple) and len(wanted) == 2
    if feature.kind not in ("number", "date") and not ranged:
        if not values:
            raise ValueError(f"No value of {feature.name!r} is allowed. List at least one.")
        return Requirement(column, feature, levels=tuple(_code(feature, x) for x in values))
    ends = values if pd.api.types.is_list_like(wanted) else 2 * values
    if len(ends) != 2:
        raise ValueError(
            f"{feature.name!r} takes a range (low, high), with None for an open end, not {wanted}."
        )
    low = -np.inf if ends[0] in (None, -np.inf) else _code(feature, ends[0])
    high = np.inf if ends[1] in (None, np.inf) else _code(feature, ends[1])
    if low > high:
        raise ValueError(f"The range of {feature.name!r} is reversed. Put the lower end first.")
    if ranged:
        levels = (float(code) for code in range(len(feature.levels)) if low <= code <= high)
        return Requirement(column, feature, levels=tuple(levels))
    return Requirement(column, feature, low, high)


def _code(feature: Feature, value: Any) -> float:
    if feature.levels or feature.kind == "boolean":
        levels = [plain(level) for level in feature.levels or (False, True)]
        if plain(value) not in levels:
            raise ValueError(f"{feature.name!r} cannot be {value!r}. Use one of {levels[:30]}.")
        return float(levels.index(plain(value)))
    try:
        code = float(feature.codes(pd.Series([value]))[0])
    except (ValueError, TypeError):
        code = np.nan
    if np.isnan(code):
        raise ValueError(f"A limit on {feature.name!r} must be a {feature.kind}, not {value!r}.")
    return code
