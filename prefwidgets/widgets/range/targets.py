"""The targets that the range widget makes, and how far its sliders reach."""

from dataclasses import replace
from math import hypot
from typing import Any

import numpy as np

from prefwidgets.domain.features import Feature
from prefwidgets.numerics import Floats
from prefwidgets.ranges.figures.wording import label, single_outputs
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Ball, Window

WIDE = 300
"""Results that differ by more than this factor get a logarithmic slider."""


def new_target(study: RangeStudy, shape: str, outputs: list[str] | None = None) -> Ball | Window:
    """A "ball" or a "window" around the middle of the results, to start from.

    Several outputs are scaled by their spread now, but a curve's points share one unit already.
    """
    if shape != "ball":
        return reshaped(study, new_target(study, "ball", outputs), shape)
    singles, results = single_outputs(study.outputs), study._data.frame
    outputs = outputs or singles or study.outputs
    middle = results[outputs].median().fillna(0)
    spread = {name: float(f"{study.spread[name]:.2g}") for name in outputs}
    centre = {name: _rounded(middle[name], spread[name]) for name in outputs}
    if len(outputs) > 1 and singles:
        return Ball(centre, 0.5, spread)
    size = hypot(*results[outputs].std().fillna(0)) or max(spread.values())
    return Ball(centre, float(f"{size / 2:.2g}"))


def reshaped(study: RangeStudy, target: Ball | Window, shape: str) -> Ball | Window:
    """The target as a "ball", a "window", or a window that is "at least" or "at most"."""
    new = new_target(study, "ball", target.outputs)
    assert isinstance(new, Ball)
    if isinstance(target, Ball):
        centre, half = target.centre, target.tolerances
    else:
        ends = {n: [end for end in each if end is not None] for n, each in target.bounds.items()}
        centre, half = {name: sum(each) / len(each) for name, each in ends.items()}, new.tolerances
    if shape == "ball":
        return replace(new, centre=centre, name=target.name)
    sides = {"at least": (0, None), "at most": (None, 0), "window": (-1, 1)}[shape]
    bounds: Any = {
        name: tuple(None if s is None else float(f"{c + s * half[name]:.12g}") for s in sides)
        for name, c in centre.items()
    }
    return Window(bounds, name=target.name)


def with_output(study: RangeStudy, target: Ball | Window, output: str, used: bool) -> Ball | Window:
    """The target with one output more or fewer. What it allows of the others stays the same."""
    if not used and target.outputs == [output]:
        raise ValueError("A target needs an output. Tick another before clearing this one.")

    def others(values: Any) -> dict[str, Any]:
        return {name: value for name, value in (values or {}).items() if name != output}

    if not used and isinstance(target, Ball):
        return replace(target, centre=others(target.centre), scale=others(target.scale) or None)
    if isinstance(target, Window):
        window = new_target(study, "window", [output])
        assert isinstance(window, Window)
        return replace(target, bounds=others(target.bounds) | dict(window.bounds if used else {}))
    ball = new_target(study, "ball", [output])
    assert isinstance(ball, Ball)
    scale = others(target.scale) | {output: ball.epsilon / target.epsilon}
    return replace(target, centre={**target.centre, **ball.centre}, scale=scale)


def reach(study: RangeStudy) -> list[dict[str, Any]]:
    """For each output, its slider's scale: a little beyond the results, or None without any."""
    data, units, singles = study._data, study.units, single_outputs(study.outputs)
    return [
        {
            "name": name,
            "label": label(Feature(name, "number", unit=units.get(name))),
            "single": name in singles,
            "scale": _scale(column[~np.isnan(column)], data.spread[name]),
        }
        for name, column in zip(data.outputs, data.values.T, strict=True)
    ]


def _scale(values: Floats, spread: float) -> dict[str, Any] | None:
    if not len(values):
        return None
    low, median, high = np.quantile(values, [0, 0.5, 1]).tolist()
    if 0 < WIDE * low < high and median < high / 10:
        return {"low": low / 2, "high": high * 2, "log": True}
    return {"low": max(low - spread / 2, 0 if low >= 0 else -np.inf), "high": high + spread / 2}


def _rounded(value: float, spread: float) -> float:
    return round(float(value), 2 - int(np.floor(np.log10(spread))))
