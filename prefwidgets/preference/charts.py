"""A preference study's ranking, weights and effects as plotly figures.

Backgrounds are clear and colours mid-toned, so that a figure suits a light page or a dark one.
A figure's caption, in plain text, is `figure.layout.meta["caption"]`.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.special import ndtri

from prefwidgets.preference.explanation.reasons import INTERVAL
from prefwidgets.preference.knowledge import column_of
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.preference.tree.dot import LIKED, LINE
from prefwidgets.preference.tree.reference import LIKELY
from prefwidgets.preference.tree.text import Text
from prefwidgets.words import for_plotly

LABEL_WIDTH = 320
WASH, GRID = "rgba(61,139,212,0.22)", "rgba(138,143,152,0.25)"


def ranking_figure(study: PreferenceStudy, top: int = 20) -> go.Figure:
    """The best options, each with its mean utility and a 90% interval.

    Args:
        study: Any preference study.
        top: The most options to draw.

    Returns:
        A plotly figure of `study.ranking()`.

    Raises:
        ValueError: If `top` is below 1.
    """
    if top < 1:
        raise ValueError(f"top must be at least 1, not {top!r}.")
    analysis, ranking = study._analysis, study.ranking()
    names = [analysis.domain.described(analysis.options[k]) for k in analysis.order[:top]]
    mean, half = ranking["mean"].iloc[:top], ndtri(INTERVAL[1]) * ranking["sd"].iloc[:top]
    caption = f"The first {len(names):,} of {len(ranking):,} options, with 90% intervals."
    return _by_row(_intervals(mean, mean - half, mean + half), names, _utility(study), caption)


def weights_figure(study: PreferenceStudy) -> go.Figure:
    """Each feature's share of the taste, and how it matters.

    Args:
        study: Any preference study.

    Returns:
        A plotly figure of `study.reasons()`.
    """
    table = study.reasons()
    bars = go.Bar(
        x=table["weight"],
        y=np.arange(len(table)),
        orientation="h",
        marker_color=np.where(table["chance"] > LIKELY, LIKED, LINE),
        text=[*map(for_plotly, table["says"])],
        textposition=np.where(table["weight"] > 0.5, "inside", "outside"),
        constraintext="none",
        hovertext=[f"{min(chance, 0.99):.0%} likely to matter" for chance in table["chance"]],
        hoverinfo="x+text",
    )
    shares = _axis("share of what the features explain", tickformat=".0%", range=[0, 1])
    figure = _by_row(bars, table.index, shares, "A grey feature has not been shown to matter.")
    return figure.update_yaxes(showgrid=False)


def effect_figure(study: PreferenceStudy, feature: Any) -> go.Figure:
    """What a feature adds to utility: a curve for a number or a date, or else a row for each level.

    Args:
        study: Any preference study.
        feature: Its name.

    Returns:
        A plotly figure of `study.effect(feature)`.

    Raises:
        ValueError: If the study does not learn from such a feature.
    """
    domain, table = study._analysis.domain, study.effect(feature).dropna()
    column = domain.features[column_of(domain, feature)]
    value, mean, low, high = (table[name] for name in ("value", "mean", "low", "high"))
    caption = f"The effect of {column.name}, with a 90% interval. Zero is the average option."
    if column.kind not in ("number", "date"):
        names = map(column.show, value)
        return _by_row(_intervals(mean, low, high), names, _utility(study), caption)
    x, y = [*value, *value[::-1]], [*low, *high[::-1]]
    band = go.Scatter(x=x, y=y, mode="none", fill="toself", fillcolor=WASH, hoverinfo="skip")
    curve = go.Scatter(x=value, y=mean, mode="lines", line_color=LIKED, hoverinfo="x+y")
    across = _axis(column.label, type="log" if column.log else "-", zeroline=False)
    return _figure([band, curve], caption, xaxis=across, yaxis=_utility(study), height=320)


def _intervals(mean: pd.Series, low: pd.Series, high: pd.Series) -> go.Scatter:
    bars = {"array": high - mean, "arrayminus": mean - low, "width": 0, "color": LIKED}
    dots = {"mode": "markers", "marker": {"size": 8, "color": LIKED}, "hoverinfo": "x+y"}
    return go.Scatter(x=mean, y=np.arange(len(mean)), error_x=bars, **dots)


def _by_row(trace: Any, names: Iterable[Any], across: dict[str, Any], caption: str) -> go.Figure:
    """Rows go by number, for plotly would merge two with the same name."""
    labels = [for_plotly(Text(str(name)).wrapped(LABEL_WIDTH, 1)[0].words) for name in names]
    rows = _axis("", tickvals=trace.y, ticktext=labels, autorange="reversed", zeroline=False)
    return _figure([trace], caption, xaxis=across, yaxis=rows, height=100 + 24 * len(labels))


def _figure(traces: list[Any], caption: str, **layout: Any) -> go.Figure:
    clear = {"template": {}, "paper_bgcolor": "rgba(0,0,0,0)", "plot_bgcolor": "rgba(0,0,0,0)"}
    shared = {"margin": {"l": 50, "r": 16, "t": 16, "b": 44}, "meta": {"caption": caption}}
    return go.Figure(traces, clear | shared | layout | {"showlegend": False})


def _utility(study: PreferenceStudy) -> dict[str, Any]:
    return _axis(f"utility: higher is {study._analysis.wording.wins}")


def _axis(title: str, **settings: Any) -> dict[str, Any]:
    shared = {"gridcolor": GRID, "zerolinecolor": LINE, "automargin": True}
    return shared | {"title": {"text": for_plotly(title)}} | settings
