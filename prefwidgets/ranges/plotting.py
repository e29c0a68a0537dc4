"""What the range figures share: their look, their hover text, and keeping users' text as text.

Backgrounds are clear and colours mid-toned, so that a figure suits a light page or a dark one.
A figure's caption, in plain text, is `figure.layout.meta["caption"]`.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from prefwidgets.domain.features import Feature
from prefwidgets.domain.table import Table
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Ball, Target, Window

Trace = dict[str, Any]

BLUE, ORANGE, GREY = "#2f8fdd", "#f0641e", "#8a8f98"
BLUE_WASH, ORANGE_WASH, GREY_WASH = "#2f8fdd38", "#f0641e30", "#8a8f9840"
SERIES = ["#f0641e", "#2f8fdd", "#009e73", "#cc79a7", "#c9a100", "#56b4e9", "#8a8f98"]
MARKERS: dict[str, Trace] = {  # told apart by shape as well as by colour
    "measured": {"symbol": "circle", "size": 7, "color": "#ffffff"},
    "hit": {"symbol": "star", "size": 13, "color": ORANGE},
    "failed": {"symbol": "x", "size": 9, "color": GREY},
    "proposed": {"symbol": "diamond", "size": 10, "color": "#ff9ee5"},
}
MOST_COLUMNS = 8  # of a design, and of its outputs, in a hover text or a portfolio

# plotly reads tags, $…$ as maths and %{…} as a template, but decodes entities only after that.
_ENTITIES = {ord(sign): f"&#{ord(sign)};" for sign in "&<>$%"}


def literal(text: object) -> str:
    """Text that plotly will show as it is."""
    return str(text).translate(_ENTITIES)


def number(value: float, digits: int = 4) -> str:
    return Feature("", "number").show(value, digits)


def percent(chance: float) -> str:
    """A model's chance, which is never a certainty."""
    return "> 99%" if chance > 0.99 else "< 1%" if chance < 0.01 else f"{chance:.0%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def label(feature: Feature) -> str:
    return f"{feature.name} ({feature.unit})" if feature.unit else str(feature.name)


def figure(traces: Sequence[Trace], caption: str, **layout: Any) -> go.Figure:
    clear = "rgba(0,0,0,0)"
    shared = {
        "template": {},
        "paper_bgcolor": clear,
        "plot_bgcolor": clear,
        "margin": {"l": 50, "r": 16, "t": 30, "b": 44},
        "showlegend": True,
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "#ffffff", "font": {"color": "#212121"}, "align": "left"},
        "meta": {"caption": caption},
    }
    drawn = [trace for trace in traces if np.isfinite(trace["y"]).any()]
    return go.Figure(drawn, shared | layout)


def notice(text: str) -> go.Figure:
    """A figure with nothing to draw, which says why."""
    hidden = {"visible": False}
    middle = {"text": "Nothing to draw yet", "showarrow": False, "xref": "paper", "yref": "paper"}
    return figure([], text, xaxis=hidden, yaxis=hidden, annotations=[middle])


def axis(title: str, **settings: Any) -> dict[str, Any]:
    shared = {"gridcolor": GREY_WASH, "zeroline": False, "automargin": True}
    return shared | {"title": {"text": literal(title)}, "exponentformat": "power"} | settings


def feature_axis(feature: Feature, **settings: Any) -> dict[str, Any]:
    """An axis for a feature's codes, labelled in the user's values."""
    if feature.kind == "number":
        return axis(label(feature), type="log" if feature.log else "linear", **settings)
    count = 4 if feature.kind == "date" else int(feature.high - feature.low) + 1
    codes = np.linspace(feature.low, feature.high, count).round()
    texts = [literal(feature.show(feature.value(code))) for code in codes]
    return axis(label(feature), tickvals=codes.tolist(), ticktext=texts, **settings)


def line(name: str, x: Any, y: Any, colour: str, **settings: Any) -> Trace:
    style = {"color": colour, "width": settings.pop("width", 2), "dash": settings.pop("dash", None)}
    trace = {"type": "scatter", "mode": "lines", "name": literal(name), "x": x, "y": y}
    return trace | {"line": style, "hoverinfo": "skip"} | settings


def area(name: str, x: Any, y: Any, colour: str, **settings: Any) -> Trace:
    """The inside of an outline."""
    return line(name, x, y, colour, width=0, fill="toself", fillcolor=colour, **settings)


def band(name: str, x: Any, low: Any, high: Any, colour: str, **settings: Any) -> Trace:
    x, low, high = np.broadcast_arrays(x, low, high)
    known = np.isfinite(low + high)
    x, low, high = x[known], low[known], high[known]
    return area(name, np.r_[x, x[::-1]], np.r_[low, high[::-1]], colour, **settings)


def markers(kind: str, x: Any, y: Any, texts: Sequence[str], **settings: Any) -> Trace:
    marker = MARKERS[kind] | {"line": {"color": "#263238", "width": 1}}
    trace = {"type": "scatter", "mode": "markers", "name": kind, "x": x, "y": y, "marker": marker}
    return trace | {"hovertext": texts, "hoverinfo": "text", "cliponaxis": False} | settings


def chosen_target(study: RangeStudy, target: Target | str | None) -> Target:
    """A target itself, which need not be the study's; or the one named; or the first."""
    if isinstance(target, Target):
        return target
    if target is not None:
        return study.target(target)
    if not study.targets:
        raise ValueError("The study has no target. Pass one, or add one with study.set_target.")
    return study.targets[0]


def extent(target: Target, output: str, values: Any) -> tuple[float, float]:
    """What a target allows of one output. An open side ends a little beyond `values`."""
    low = high = None
    if isinstance(target, Ball) and output in target.centre:
        centre, tolerance = target.centre[output], target.tolerances[output]
        low, high = centre - tolerance, centre + tolerance
    elif isinstance(target, Window):
        low, high = target.bounds.get(output, (None, None))
    seen = np.array([*values, low, high], dtype=float)
    least, most = np.nanmin(seen), np.nanmax(seen)
    margin = (most - least or abs(most) or 1) / 20
    return least - margin if low is None else low, most + margin if high is None else high


def results_by_kind(study: RangeStudy, target: Target) -> Iterator[tuple[str, pd.DataFrame]]:
    """The results under the names of `MARKERS`, each with its place in the order told."""
    results = study.results
    failed = results["failed"].to_numpy()
    hit = target.contains(results).to_numpy() & ~failed
    results["proposal"] = np.arange(1, len(results) + 1)
    for kind, rows in {"measured": ~hit & ~failed, "failed": failed, "hit": hit}.items():
        yield kind, results[rows]


def single_outputs(study: RangeStudy) -> list[str]:
    """The outputs that are not part of a curve."""
    in_curves = {name for curve in study.curves.values() for name in curve.index}
    return [name for name in study.outputs if name not in in_curves]


def hover_texts(study: RangeStudy, rows: pd.DataFrame) -> list[str]:
    """For results or proposals: the design in its own units, and what was measured or expected."""
    columns = []
    if isinstance(pool := study.domain, Table):
        columns.append([pool.labels[pool.position(key)] for key in rows.index])
    for feature in study.domain.features[:MOST_COLUMNS]:
        columns.append([f"{feature.name}: {feature.show(v, 4)}" for v in rows[feature.name]])
    for name in single_outputs(study)[:MOST_COLUMNS]:
        column, sign = (name, "=") if name in rows else (f"predicted_{name}", "≈")
        columns.append([f"{name} {sign} {number(value)}" for value in rows[column]])
    return ["<br>".join(map(literal, lines)) for lines in zip(*columns, strict=True)]
