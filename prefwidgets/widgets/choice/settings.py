"""The Settings tab: what the person assumes and requires, and how questions are chosen."""

from collections.abc import Sequence
from itertools import compress
from math import isinf
from typing import Any

import pandas as pd

from prefwidgets.domain.features import Feature
from prefwidgets.preference.knowledge import SIGNS, Requirement, requirements_of
from prefwidgets.preference.state import STRATEGIES
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.preference.wording import wording_of
from prefwidgets.tables import SUFFIXES, numbers
from prefwidgets.widgets.base import Json


def describe(study: PreferenceStudy) -> Json:
    wording = wording_of(study.settings)
    return {
        "features": [_feature(study, each) for each in study._domain.features],
        "strategies": [*STRATEGIES],
        "chosen": {name: study.settings.get(name) for name in ("strategy", "goal", "winner_is")},
        "favourite": wording.favourite,
        "wins": wording.wins,
        "suffixes": ",".join(SUFFIXES),
    }


def typed_ends(feature: Feature, ends: Sequence[str]) -> tuple[Any, ...]:
    """The lowest and the highest value, from what was typed. An empty box is no limit."""
    cells = [text.strip() or None for text in ends]
    typed = pd.Series(cells, ["“at least”", "“at most”"], name=feature.name)
    values = typed if feature.kind == "date" else numbers(typed, feature.unit)
    return tuple(None if pd.isna(x) else x for x in values)


def ticked(feature: Feature, ticks: Sequence[bool]) -> list[Any] | None:
    """The levels that are allowed, or None for no limit."""
    if not any(ticks):
        raise ValueError(f"Leave at least one value of {feature.name} ticked.")
    return None if all(ticks) else [*compress(_levels(feature), ticks)]


def _levels(feature: Feature) -> Sequence[Any]:
    return (False, True) if feature.kind == "boolean" else feature.levels


def _feature(study: PreferenceStudy, feature: Feature) -> Json:
    name, direction = str(feature.name), wording_of(study.settings).direction
    about: Json = {"name": name, "assumed": study.settings.get("assume", {}).get(name)}
    if feature.kind != "category":
        about["directions"] = [(word, direction(feature, sign)) for word, sign in SIGNS.items()]
    [required] = requirements_of([feature], study.settings).each or [Requirement(0, feature)]
    if levels := _levels(feature):
        allowed = required.levels or range(len(levels))
        return about | {"levels": [(feature.show(x), k in allowed) for k, x in enumerate(levels)]}
    ends = required.low, required.high
    return about | {"ends": ["" if isinf(x) else feature.show(feature.value(x), 15) for x in ends]}
