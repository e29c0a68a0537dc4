"""What the range figures share: their format and their look.

A figure is described once, as a `Spec`. `plotted` turns that into a plotly figure, `still` turns
the plotly figure into a matplotlib one, and the widget paints the `Spec` on a canvas. So that these
have little to know, every trace is a heatmap, or else a `line`, an `area` or `markers`.

Backgrounds are clear and colours mid-toned, so that a figure suits a light page or a dark one.
A figure's caption, in plain text, is `figure.layout.meta["caption"]`.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, ParamSpec

import numpy as np
import plotly.graph_objects as go

from prefwidgets.domain.features import Feature
from prefwidgets.numerics import Floats
from prefwidgets.words import for_plotly

P = ParamSpec("P")
Trace = dict[str, Any]
Spec = dict[str, Any]
"""plotly's `data` and `layout`, but all text is plain, and `hovertext` is a `Hover`."""
Hover = Callable[[int], str]
"""Words one point of a trace. Thousands are drawn in each frame of a drag, and few are read."""

BLUE, ORANGE, GREY, RUST = "#2f8fdd", "#f0641e", "#8a8f98", "#c2410c"
GRID, CLEAR = "rgba(138,143,152,0.25)", "rgba(0,0,0,0)"
SERIES = [ORANGE, BLUE, "#009e73", "#cc79a7", "#c9a100", "#56b4e9", GREY]
MARKERS: dict[str, Trace] = {  # told apart by shape as well as by colour
    "measured": {"symbol": "circle", "size": 6, "color": "#ffffff"},
    "hit": {"symbol": "star", "size": 12, "color": "#ff9838"},
    "failed": {"symbol": "x", "size": 9, "color": GREY},
    "proposed": {"symbol": "diamond", "size": 9, "color": "#ff9ee5"},
}


def plotted(describe: Callable[P, Spec]) -> Callable[P, go.Figure]:
    """Make a function give a plotly figure. `inspect.unwrap` has the one that gives the `Spec`."""

    @wraps(describe)
    def draw(*args: P.args, **kwargs: P.kwargs) -> go.Figure:
        spec = describe(*args, **kwargs)
        for trace in spec["data"]:
            if hover := trace.get("hovertext"):
                points = np.asarray(trace.get("z", trace["x"]))
                texts = np.array([hover(point) for point in range(points.size)], dtype=object)
                trace |= {"hovertext": texts.reshape(points.shape).tolist(), "hoverinfo": "text"}
        return go.Figure(_escaped(spec))

    return draw


def _escaped(value: Any, text: bool = False) -> Any:
    if isinstance(value, dict):
        return {k: _escaped(v, k == "name" or k.endswith("text")) for k, v in value.items()}
    if isinstance(value, list):
        return [_escaped(each, text) for each in value]
    return for_plotly(value) if text else value


def figure(traces: Sequence[Trace], caption: str, **layout: Any) -> Spec:
    shared = {
        "template": {},
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "margin": {"l": 50, "r": 16, "t": 30, "b": 44},
        "showlegend": True,
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
        "hoverlabel": {"bgcolor": "#ffffff", "font": {"color": "#212121"}, "align": "left"},
        "meta": {"caption": caption},
    }
    return {"data": [t for t in traces if np.isfinite(t["y"]).any()], "layout": shared | layout}


def notice(text: str) -> Spec:
    """A figure with nothing to draw, which says why."""
    hidden = {"visible": False, "range": [-1, 1]}
    return figure([], text, xaxis=hidden, yaxis=hidden, annotations=[note("Nothing to draw yet")])


def note(text: str, x: float = 0, y: float = 0, **settings: Any) -> dict[str, Any]:
    """Text on a figure. On a log axis, plotly places it by its power of ten."""
    return {"text": text, "x": float(x), "y": float(y), "showarrow": False} | settings


def axis(title: str, **settings: Any) -> dict[str, Any]:
    shared = {"gridcolor": GRID, "zeroline": False, "automargin": True}
    return shared | {"title": {"text": str(title)}, "exponentformat": "power"} | settings


def feature_axis(feature: Feature) -> dict[str, Any]:
    """An axis for a feature's codes, labelled in the user's values."""
    if feature.kind == "number":
        return axis(feature.label, type="log" if feature.log else "linear")
    count = 4 if feature.kind == "date" else int(feature.high - feature.low) + 1
    codes = np.linspace(feature.low, feature.high, count).round()
    texts = [feature.show(feature.value(code)) for code in codes]
    return axis(feature.label, tickvals=codes.tolist(), ticktext=texts)


def line(name: str, x: Any, y: Any, colour: str, width: float = 2, **settings: Any) -> Trace:
    style = {"color": colour, "width": width, "dash": settings.pop("dash", None)}
    trace = {"type": "scatter", "mode": "lines", "name": name, "x": x, "y": y}
    return trace | {"line": style, "hoverinfo": "skip"} | settings


def lines(name: str, x: Any, y: Any, colour: str, width: float = 1, **settings: Any) -> Trace:
    """A line for each row of `x` and `y`. They are one trace, which NaN breaks."""
    points: Floats = np.array(np.broadcast_arrays(x, y), dtype=float)
    x, y = np.insert(points, points.shape[2], np.nan, axis=2).reshape(2, -1)
    return line(name, x, y, colour, width, **settings)


def area(name: str, x: Any, y: Any, colour: str, **settings: Any) -> Trace:
    """The inside of an outline."""
    return line(name, x, y, colour, 0, fill="toself", fillcolor=colour, opacity=0.2, **settings)


def band(name: str, x: Any, low: Any, high: Any, colour: str, **settings: Any) -> Trace:
    points = np.array(np.broadcast_arrays(x, low, high))
    x, low, high = points[:, np.isfinite(points).all(axis=0)]
    return area(name, np.r_[x, x[::-1]], np.r_[low, high[::-1]], colour, **settings)


def markers(kind: str, x: Any, y: Any, hover: Hover, **settings: Any) -> Trace:
    marker = MARKERS[kind] | {"line": {"color": "#263238", "width": 1}}
    trace = {"type": "scatter", "mode": "markers", "name": kind, "x": x, "y": y, "marker": marker}
    return trace | {"hovertext": hover, "cliponaxis": False} | settings
