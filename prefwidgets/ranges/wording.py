"""Numbers and columns as the model check, the figures, the widget and the report word them."""

import re

from prefwidgets.domain.features import Feature
from prefwidgets.ranges.model.curves import find_curves
from prefwidgets.ranges.results.measurements import Measurements

MOST_COLUMNS = 8  # of a design, and of its outputs, in a hover text or a portfolio


def number(value: float, digits: int = 4) -> str:
    return Feature("", "number").show(value, digits)


def percent(chance: float) -> str:
    """A model's chance, which is never a certainty."""
    return "> 99%" if chance > 0.99 else "< 1%" if chance < 0.01 else f"{chance:.0%}"


def on_screen(name: str) -> str:
    """A result's name. Python's labels count from 0, and people count runs from 1."""
    return re.sub(r"^result (\d+)$", lambda match: f"run {int(match[1]) + 1}", name)


def single_outputs(outputs: list[str]) -> list[str]:
    """Those that are not part of a curve."""
    in_curves = {name for curve in find_curves(outputs).values() for name in curve.index}
    return [name for name in outputs if name not in in_curves]


def named_outputs(outputs: list[str]) -> dict[str, list[str]]:
    """The single outputs and then the curves, each with the columns that it stands for."""
    curves = {name: [*curve.index] for name, curve in find_curves(outputs).items()}
    return {name: [name] for name in single_outputs(outputs)} | curves


def at_fixed(data: Measurements) -> str:
    """Such as " at age 28 d", to end a phrase with; nothing if no input is fixed."""
    fixed = [each for each in data.domain.features if each.name in data.fixed]
    values = ", ".join(f"{each.name} {each.show(data.fixed[each.name])}" for each in fixed)
    return values and f" at {values}"
