"""The Settings tab: what the person assumes and requires, and how questions are chosen."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from prefwidgets.domain.features import Feature
from prefwidgets.preference.knowledge import SIGNS, requirements_of
from prefwidgets.preference.state import GOALS, STRATEGIES
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.preference.wording import wording_of
from prefwidgets.tables import SUFFIXES, numbers
from prefwidgets.widgets.base import Json

WORDS = {
    "blend": "Default",
    "tree": "Tree (the DT-PBO paper's)",
    "gp": "Gaussian process (BoTorch)",
    "random": "Random",
    "rank": "Rank everything",
}


def describe(study: PreferenceStudy) -> Json:
    wording = wording_of(study.settings)
    words = WORDS | {"best": f"Find the {wording.favourite}"}
    menus = [
        {
            "name": name,
            "label": name.title(),
            "options": [(value, words.get(value, value)) for value in values],
            "chosen": study.settings[name],
        }
        for name, values in (("strategy", STRATEGIES), ("goal", GOALS))
    ]
    features = [_feature(study, each) for each in study._domain.features]
    winner = {"value": study.settings.get("winner_is"), "placeholder": wording.wins}
    return {"menus": menus, "features": features, "winner": winner, "suffixes": ",".join(SUFFIXES)}


def with_entry(study: PreferenceStudy, setting: str, feature: Feature, value: Any) -> Json:
    """The study's `assume` or `require`, with this feature's entry replaced, or removed by None."""
    entries = {**study.settings.get(setting, {}), str(feature.name): value}
    return {name: each for name, each in entries.items() if each is not None}


def typed_ends(feature: Feature, ends: Sequence[str]) -> tuple[Any, ...] | None:
    """The lowest and the highest value, from what was typed. An empty box is no limit."""
    typed = pd.Series([text.strip() or None for text in ends], name=feature.name)
    typed.index = pd.Index(["“at least”", "“at most”"])
    values = typed if feature.kind == "date" else numbers(typed, feature.unit)
    return None if typed.isna().all() else tuple(None if pd.isna(x) else x for x in values)


def ticked_levels(feature: Feature, ticks: Sequence[bool]) -> Any:
    allowed = [level for level, tick in zip(_levels(feature), ticks, strict=True) if tick]
    if not allowed:
        raise ValueError(f"Leave at least one value of {feature.name} ticked.")
    return None if all(ticks) else allowed


def _levels(feature: Feature) -> Sequence[Any]:
    return (False, True) if feature.kind == "boolean" else feature.levels


def _feature(study: PreferenceStudy, feature: Feature) -> Json:
    name = str(feature.name)
    about: Json = {"name": name, "assumed": study.settings.get("assume", {}).get(name)}
    if feature.kind != "category":
        directions = [
            (word, wording_of(study.settings).direction(feature, sign))
            for word, sign in SIGNS.items()
        ]
        about["directions"] = [(None, "not sure"), *directions]
    asked = requirements_of(study._domain.features, study.settings).each
    required = next((each for each in asked if each.feature == feature), None)
    if levels := _levels(feature):
        allowed = required.levels if required else range(len(levels))
        return about | {"levels": [(feature.show(x), k in allowed) for k, x in enumerate(levels)]}
    ends = (required.low, required.high) if required else (-math.inf, math.inf)
    shown = ["" if math.isinf(end) else feature.show(feature.value(end), 15) for end in ends]
    return about | {"ends": shown}
