"""Pictures of the results: against the target, over time, against the model, and as a portfolio."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.features import Feature
from prefwidgets.ranges.cost import Cost
from prefwidgets.ranges.figures import plotting as plot
from prefwidgets.ranges.figures.marks import Marks, experiments
from prefwidgets.ranges.figures.plotting import Spec, plotted
from prefwidgets.ranges.figures.wording import (
    MOST_COLUMNS,
    at_fixed,
    number,
    on_screen,
    single_outputs,
)
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Ball, Target
from prefwidgets.tables import numbers, require_columns
from prefwidgets.words import counted

MOST_CURVES = 40  # of each kind: the latest


@plotted
def outputs_figure(
    study: RangeStudy, target: Target | str | None = None, *, axes: list[str] | None = None
) -> Spec:
    """The results and the tolerance region. `axes` is two outputs, or one, or a curve's name."""
    target, data, curves = plot.chosen_target(study, target), study._data, study.curves
    if axes is None:
        aimed_at = [name for name, curve in curves.items() if curve.index[0] in target.outputs]
        axes = aimed_at[:1] or target.outputs[:2]
    if axes[0] in curves:
        return _curves(data, target, curves[axes[0]])
    require_columns(axes, single_outputs(data.outputs) if len(axes) > 1 else data.outputs)
    there = at_fixed(data.domain.features, data.fixed)
    measured = data.values[data.at_fixed][:, [*map(data.outputs.index, axes)]]
    if np.isnan(measured).all(0).any():
        return plot.notice(f"There is no result for {' and '.join(axes)}{there} yet.")

    ends = [plot.extent(target, n, column) for n, column in zip(axes, measured.T, strict=True)]
    if len(axes) == 1:
        ends.insert(0, (0.5, len(data.values) + len(data.ledger.pending) + 0.5))
    if isinstance(target, Ball) and len(axes) == 2 and set(axes) <= set(target.outputs):
        turn = np.linspace(0, 2 * np.pi, 241)
        x, y = np.cos(turn), np.sin(turn)
    else:
        x, y = np.array([-1, 1, 1, -1, -1]), np.array([-1, -1, 1, 1, -1])
    x, y = (low + (high - low) * (t + 1) / 2 for t, (low, high) in zip((x, y), ends, strict=True))
    traces = [plot.area("target", x, y, plot.ORANGE_WASH)]
    for each in experiments(data, target):
        x, y = [each.turns, *map(each.output, axes)][-2:]
        traces.append(plot.markers(each.kind, x, y, each.hover))
    caption = f"These are the results{there}. " * bool(there)
    caption += "Proposals are drawn where they were predicted. " * bool(data.ledger.pending)
    if set(target.outputs) - set(axes):
        caption += "The target has other outputs too, so a point inside may still miss."
    xaxis, yaxis = map(plot.axis, ["result", *axes][-2:])
    return plot.figure(traces, caption.strip(), xaxis=xaxis, yaxis=yaxis)


def _curves(data: Measurements, target: Target, curve: pd.Series) -> Spec:
    curve, traces = curve.sort_values(), []
    names, x = [*curve.index], curve.to_numpy()
    columns = [*map(data.outputs.index, names)]
    for each in experiments(data, target):
        if colour := {"measured": plot.GREY_LINE, "hit": plot.ORANGE}.get(each.kind):
            values = each.values[-MOST_CURVES:, columns]
            broken = np.column_stack([values, np.full(len(values), np.nan)])  # one trace for all
            at = np.tile([*x, np.nan], len(values))
            traces.append(plot.line(each.kind, at, broken.ravel(), colour, width=1))
    if isinstance(target, Ball):
        centre = [target.centre.get(name, np.nan) for name in names]
        traces.append(plot.line("target", x, np.array(centre), plot.BLUE, width=3))
        caption = (
            f"A hit is within ε = {number(target.epsilon)} of the target, all points together."
        )
    else:
        bounded = curve[curve.index.isin(target.outputs)]
        ends = np.reshape([plot.extent(target, n, data.frame[n]) for n in bounded.index], (-1, 2))
        traces.append(
            plot.band("target", bounded.to_numpy(), ends[:, 0], ends[:, 1], plot.BLUE_WASH)
        )
        caption = "A hit stays inside the band."
    return plot.figure(traces, caption, xaxis=plot.axis(str(curve.name)), yaxis=plot.axis("value"))


@plotted
def progress_figure(study: RangeStudy) -> Spec:
    """Each target's count of hits as the results came in."""
    data, traces, counts = study._data, [], []
    if not len(data.values) or not study.targets:
        return plot.notice("Hits are counted once there is a target and a result.")
    for target, colour in zip(study.targets, cycle(plot.SERIES), strict=False):
        hits = np.cumsum([0, *data.meeting(target)])
        x, y = np.arange(len(hits)).repeat(2)[1:], hits.repeat(2)[:-1]  # a staircase
        traces.append(plot.line(str(target.name), x, y, colour, hoverinfo="x+y+name"))
        counts.append(f"{target.name}: {counted(int(hits[-1]), 'hit')}")
    caption = f"{'; '.join(counts)}, in {counted(len(data.values), 'result')}."
    yaxis = plot.axis("hits so far", rangemode="tozero")
    return plot.figure(traces, caption, xaxis=plot.axis("results"), yaxis=yaxis)


@plotted
def trust_figure(study: RangeStudy, output: str | None = None) -> Spec:
    """Each result against what was predicted without it. `output` may be a curve's name."""
    output = output or [*single_outputs(study.outputs), *study.curves][0]
    require_columns([output], [*study.outputs, *study.curves])
    check = study.check()[output]
    rows = np.flatnonzero(check.held_out["predicted"].notna()).tolist()
    if not rows:
        return plot.notice(check.says)
    x, y, low, high = check.held_out[["measured", "predicted", "low", "high"]].to_numpy()[rows].T
    ends = np.array([x.min(), x.max()])
    bars = {"array": high - y, "arrayminus": y - low, "color": plot.GREY_LINE, "width": 0}
    hover = Marks.of_results("measured", study._data, rows).hover
    traces = [
        plot.line("perfect", ends, ends, plot.BLUE, dash="dash"),
        plot.markers("measured", x, y, hover, error_y=bars),
    ]
    shown = check.held_out.attrs["output"]  # of a curve, the point that varies most
    xaxis, yaxis = (plot.axis(f"{how} {shown}") for how in ("measured", "predicted"))
    return plot.figure(traces, check.says, xaxis=xaxis, yaxis=yaxis)


@plotted
def portfolio_figure(
    study: RangeStudy,
    k: int = 5,
    *,
    target: str | None = None,
    cost: Cost | None = None,
) -> Spec:
    """`study.portfolio` in parallel coordinates. An axis spans the space, or else the results."""
    hits, results = study.portfolio(k, target=target, cost=cost), study._data.frame
    if hits.empty:
        return plot.notice("There is no hit yet. Run more experiments, or widen the target.")
    features = [f for f in study._domain.features if f.name not in study.fixed][:MOST_COLUMNS]
    for name in single_outputs(study.outputs)[:MOST_COLUMNS]:
        if results[name].notna().any():
            features.append(_spanning(results[name]))
    if cost := cost or study.cost:
        name = cost if isinstance(cost, str) else "cost"
        hits[name] = numbers(hits[name])
        if name not in [feature.name for feature in features]:
            features.append(_spanning(hits[name]))

    x, pool = np.arange(len(features)), study._domain
    heights = np.column_stack([f.to_unit(f.codes(hits[f.name])) for f in features])
    posts = np.tile([0, 1, np.nan], len(x))
    traces = [plot.line("", x.repeat(3), posts, plot.GREY, width=1, showlegend=False)]
    for (key, hit), y, colour in zip(hits.iterrows(), heights, cycle(plot.SERIES), strict=False):
        name = (
            on_screen(f"result {key}")
            if pd.isna(hit["proposal"])
            else f"proposal {hit['proposal']}"
        )
        name = pool.label(pool.option(key)) if pool.finite else name
        texts = [f"{name}, {f.name}: {f.show(hit[f.name], 4)}" for f in features]
        hover = texts.__getitem__
        traces.append(plot.line(name, x, y, colour, mode="lines+markers", hovertext=hover))
    ends: list[dict[str, Any]] = [
        {"x": j, "y": y, "text": f.show(f.value(code), 3), "showarrow": False}
        for j, f in enumerate(features)
        for y, code in _labelled(f, hits[f.name])
    ]
    names = {"tickvals": x.tolist(), "ticktext": [str(feature.name) for feature in features]}
    return plot.figure(
        traces,
        f"{counted(len(hits), 'hit')}, as different as can be{', cheapest first' * bool(cost)}.",
        xaxis=plot.axis("", showgrid=False, range=[-0.4, len(x) - 0.6], **names),
        yaxis={"visible": False, "range": [-0.12, 1.12]},
        annotations=ends,
        margin={"l": 10, "r": 10, "t": 30, "b": 30},
    )


def _labelled(feature: Feature, values: pd.Series) -> list[tuple[float, float]]:
    """The heights and codes to label on an axis: a number's ends, or each level that is drawn."""
    if not feature.levels:
        return [(-0.06, feature.low), (1.06, feature.high)]
    codes = np.unique(feature.codes(values.dropna()))
    return [(float(feature.to_unit(code)) + 0.04, code) for code in codes if code >= 0]


def _spanning(values: pd.Series) -> Feature:
    return Feature(values.name, "number", low=values.min(), high=values.max())
