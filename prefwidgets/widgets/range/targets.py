"""The targets that the range widget makes, and how far its sliders reach."""

from dataclasses import replace
from math import hypot
from typing import Any

import numpy as np

from prefwidgets.ranges.plotting import single_outputs
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Ball, Window


def new_target(study: RangeStudy, shape: str, outputs: list[str] | None = None) -> Ball | Window:
    """A "ball" or a "window" around the middle of the results, to start from.

    Several outputs are scaled by their spread now, but a curve's points share one unit already.
    """
    singles = single_outputs(study)
    outputs = outputs or singles or study.outputs
    middle = study.results[outputs].median().fillna(0)
    spread = {name: float(f"{study.spread[name]:.2g}") for name in outputs}
    centre = {name: _rounded(middle[name], spread[name]) for name in outputs}
    if shape == "window":
        half = {name: spread[name] / 2 for name in outputs}
        ends = {n: [_rounded(c + s * half[n], half[n]) for s in (-1, 1)] for n, c in centre.items()}
        return Window({name: (low, high) for name, (low, high) in ends.items()})
    if len(outputs) > 1 and singles:
        return Ball(centre, 0.5, spread)
    size = hypot(*study.results[outputs].std().fillna(0)) or max(spread.values())
    return Ball(centre, float(f"{size / 2:.2g}"))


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
    """For each output, the ends of its slider: a little beyond the results, or None without any."""
    values, spread, singles = study.results[study.outputs], study.spread, single_outputs(study)
    return [
        {
            "name": name,
            "single": name in singles,
            "ends": None if np.isnan(low) else [low - spread[name] / 2, high + spread[name] / 2],
        }
        for name, low, high in zip(study.outputs, values.min(), values.max(), strict=True)
    ]


def _rounded(value: float, spread: float) -> float:
    return round(float(value), 2 - int(np.floor(np.log10(spread))))
