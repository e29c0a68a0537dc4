"""Numbers and columns as the figures, the widget and the report word them."""

from collections.abc import Mapping
from typing import Any

from prefwidgets.domain.features import Feature
from prefwidgets.ranges.model.curves import find_curves

MOST_COLUMNS = 8  # of a design, and of its outputs, in a hover text or a portfolio


def number(value: float, digits: int = 4) -> str:
    return Feature("", "number").show(value, digits)


def percent(chance: float) -> str:
    """A model's chance, which is never a certainty."""
    return "> 99%" if chance > 0.99 else "< 1%" if chance < 0.01 else f"{chance:.0%}"


def label(feature: Feature) -> str:
    return f"{feature.name} ({feature.unit})" if feature.unit else str(feature.name)


def single_outputs(outputs: list[str]) -> list[str]:
    """Those that are not part of a curve."""
    in_curves = {name for curve in find_curves(outputs).values() for name in curve.index}
    return [name for name in outputs if name not in in_curves]


def at_fixed(features: list[Feature], fixed: Mapping[str, Any]) -> str:
    """Such as " at age 28 d", to end a phrase with; nothing if no input is fixed."""
    values = [
        f"{each.name} {each.show(fixed[each.name])}" for each in features if each.name in fixed
    ]
    return f" at {', '.join(values)}" if values else ""
