"""Small SVG charts of utilities, effects and trade-offs.

They take their text's colour from the page around them, and so suit a light or a dark one.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from prefwidgets.domain.features import Feature
from prefwidgets.numerics import Floats
from prefwidgets.preference.tree.dot import DISLIKED, LIKED
from prefwidgets.preference.tree.text import Text, xml_text

WIDTH = 180
MOST_LEVELS = 8
"""A category with more levels is drawn by its best and its worst."""


def interval_svg(mean: float, sd: float, leaf_mean: float, reach: int) -> str:
    """An option's mean ± sd, as a leaf's is drawn, with a tick at its leaf's mean."""
    low, middle, high, tick = _across([mean - sd, mean, mean + sd, leaf_mean], -reach, reach)
    zero, leaf = _line(WIDTH / 2, 0, WIDTH / 2, 26), _line(tick, 4, tick, 22, opacity=0.9)
    return _svg(26, zero, leaf, _interval(low, middle, high, 13, mean > 0))


def axis_svg(reach: int) -> str:
    marks = _text(f"−{reach}", 0, 13, size=14), _text(f"+{reach}", WIDTH, 13, "end", 14)
    return _svg(18, *marks, _text("0", WIDTH / 2, 13, "middle", 14))


def effect_svg(feature: Feature, effect: pd.DataFrame, reach: float) -> str:
    """Utility against a feature, with its 90% interval: a curve, or a row for each level."""
    if feature.kind not in ("number", "date"):
        return _levels_svg(feature, effect, reach)
    effect = effect.dropna()
    unit, half = feature.to_unit(feature.codes(effect["value"])), len(effect) // 2
    skewed = abs(unit[half] - 0.5) > 0.3  # most options would crowd one end, so go by their ranks
    x = _across(np.linspace(0, 1, len(unit)) if skewed else unit, 0, 1)
    low, mean, high = (34 - 32 * (effect[k] / reach).clip(-1, 1) for k in ("low", "mean", "high"))
    band = _points(x, low) + " " + _points(x[::-1], high[::-1])
    first, middle, last = (feature.show(value, 3) for value in effect["value"].iloc[[0, half, -1]])
    return _svg(
        80,
        _line(0, 34, WIDTH, 34),
        f'<polygon points="{band}" fill="{LIKED}" opacity="0.22"/>',
        f'<polyline points="{_points(x, mean)}" fill="none" stroke="{LIKED}" stroke-width="2"/>',
        _text(first, 0, 78),
        _text(last, WIDTH, 78, "end"),
        (_line(x[half], 10, x[half], 66) + _text(middle, x[half], 8, "middle")) * int(skewed),
    )


def _levels_svg(feature: Feature, effect: pd.DataFrame, reach: float) -> str:
    if feature.kind == "category":
        effect = effect.sort_values("mean", ascending=False)
    if len(effect) > MOST_LEVELS:
        effect = effect.iloc[np.r_[: MOST_LEVELS // 2, -MOST_LEVELS // 2 : 0]]
    height, parts = max(26 * len(effect), 80), []
    for k, row in enumerate(effect.itertuples()):
        y = height * (k + 0.5) / len(effect) + 6
        low, mean, high = _across([row.low, row.mean, row.high], -reach, reach)
        [name] = Text(feature.show(row.value), 10).wrapped(WIDTH, 1)
        parts += [_text(name.words, 0, y - 8), _line(WIDTH / 2, y - 6, WIDTH / 2, y + 6, 0.5)]
        parts.append(_interval(low, mean, high, y, row.mean > 0))
    return _svg(height, *parts)


def trade_off_svg(value: float, low: float, high: float) -> str:
    """An estimate and its interval, on a line that shows how far they are from nothing."""
    way = np.sign(value) or 1  # the sentence beside it gives a size, with "more" or "less"
    marks = way * np.array([low, value, high, 0])
    start, middle, end, zero = _across(marks, marks.min(), marks.max())
    axis = _line(0, 9, WIDTH, 9), _line(zero, 3, zero, 15, 0.7), _text("0", zero, 26, "middle")
    return _svg(28, *axis, _interval(start, middle, end, 9, liked=True))


def _across(values: ArrayLike, low: float, high: float) -> Floats:
    return np.interp(np.asarray(values, float), [low, high], [4, WIDTH - 4])


def _svg(height: float, *parts: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" '
        f'fill="currentColor" aria-hidden="true">{"".join(parts)}</svg>'
    )


def _line(x1: float, y1: float, x2: float, y2: float, opacity: float = 0.2) -> str:
    path = f"M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}"
    return f'<path d="{path}" stroke="currentColor" opacity="{opacity}"/>'


def _points(xs: Iterable[float], ys: Iterable[float]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))


def _interval(low: float, middle: float, high: float, y: float, liked: bool) -> str:
    path, colour = f"M{low:.1f} {y:.1f}H{high:.1f}", LIKED if liked else DISLIKED
    bar = f'<path d="{path}" stroke="{colour}" stroke-width="6" stroke-linecap="round"/>'
    return bar + f'<circle cx="{middle:.1f}" cy="{y:.1f}" r="3.5"/>'


def _text(words: str, x: float, y: float, anchor: str = "start", size: int = 10) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text {place} font-size="{size}" opacity="0.8">{xml_text(words)}</text>'
