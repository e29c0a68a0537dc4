"""The targets that the range widget makes, and how far its sliders reach."""

from dataclasses import replace
from math import floor, hypot, log10
from typing import Any

import numpy as np

from prefwidgets.numerics import Floats
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Ball, Window
from prefwidgets.ranges.wording import single_outputs

WIDE = 300
"""Results that differ by more than this factor get a logarithmic slider."""
SIDES = {"at least": (0, None), "at most": (None, 0), "window": (-1, 1)}
"""Where each shape of window ends, in tolerances from the centre."""


def new_ball(study: RangeStudy, outputs: list[str] | None = None) -> Ball:
    """Around the middle of the results, to start from.

    Several outputs are scaled by their spread now, but a curve's points share one unit already.
    """
    singles, results = single_outputs(study.outputs), study._data.frame
    outputs = outputs or singles or study.outputs
    middle = results[outputs].median().fillna(0)
    spread = {name: float(f"{study.spread[name]:.2g}") for name in outputs}
    centre = {name: round(middle[name], 2 - floor(log10(spread[name]))) for name in outputs}
    if len(outputs) > 1 and singles:
        return Ball(centre, 0.5, spread)
    size = hypot(*results[outputs].std().fillna(0)) or max(spread.values())
    return Ball(centre, float(f"{size / 2:.2g}"))


def reshaped(study: RangeStudy, target: Ball | Window, shape: str) -> Ball | Window:
    """The target as a "ball", or as one of `SIDES`."""
    if isinstance(target, Window):
        middles = np.nanmean(np.array([*target.bounds.values()], dtype=float), axis=1)
        centre = dict(zip(target.outputs, middles, strict=True))
        target = replace(new_ball(study, target.outputs), centre=centre, name=target.name)
    return target if shape == "ball" else Window(_bounds(target, shape), name=target.name)


def _bounds(ball: Ball, shape: str) -> dict[str, Any]:
    def end(name: str, side: int) -> float:
        return float(f"{ball.centre[name] + side * ball.tolerances[name]:.12g}")

    return {n: [None if s is None else end(n, s) for s in SIDES[shape]] for n in ball.outputs}


def with_output(study: RangeStudy, target: Ball | Window, output: str) -> Ball | Window:
    """The target with one output more. What it allows of the others stays the same."""
    ball = new_ball(study, [output])
    if isinstance(target, Window):
        return replace(target, bounds={**target.bounds, **_bounds(ball, "window")})
    scale = {**(target.scale or {}), output: ball.epsilon / target.epsilon}
    return replace(target, centre={**target.centre, **ball.centre}, scale=scale)


def without_output(target: Ball | Window, output: str) -> Ball | Window:
    if target.outputs == [output]:
        raise ValueError("A target needs an output. Tick another before clearing this one.")

    def others(values: Any) -> dict[str, Any]:
        return {name: value for name, value in (values or {}).items() if name != output}

    if isinstance(target, Window):
        return replace(target, bounds=others(target.bounds))
    return replace(target, centre=others(target.centre), scale=others(target.scale) or None)


def reach(values: Floats, spread: float) -> dict[str, Any] | None:
    """The scale of an output's slider: a little beyond the results, or None without any."""
    if np.isnan(values).all():
        return None
    low, median, high = np.nanquantile(values, [0, 0.5, 1]).tolist()
    if 0 < WIDE * low < high and median < high / 10:
        return {"low": low / 2, "high": high * 2, "log": True}
    return {"low": max(low - spread / 2, 0 if low >= 0 else -np.inf), "high": high + spread / 2}
