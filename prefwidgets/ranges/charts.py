"""Pictures of the results: against the target, over time, against the model, and as a portfolio."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from prefwidgets.domain.features import Feature
from prefwidgets.ranges import plotting as plot
from prefwidgets.ranges.plotting import counted, literal
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Ball, Target
from prefwidgets.tables import numbers, require_columns

MOST_CURVES = 40  # of each kind: the latest


def outputs_figure(
    study: RangeStudy, target: Target | str | None = None, *, axes: list[str] | None = None
) -> go.Figure:
    """The results and the tolerance region. `axes` is two outputs, or one, or a curve's name."""
    target, singles = plot.chosen_target(study, target), plot.single_outputs(study)
    if axes is None:
        curves = [name for name, curve in study.curves.items() if curve.index[0] in target.outputs]
        axes = curves[:1] or target.outputs[:2]
    if axes[0] in study.curves:
        return _curves(study, target, study.curves[axes[0]])
    require_columns(axes, singles if len(axes) > 1 else study.outputs)
    results, pending = study.results, study.pending
    if results[axes].isna().all().any():
        return plot.notice(f"There is no result for {' and '.join(axes)} yet.")

    ends = [plot.extent(target, name, results[name]) for name in axes]
    if len(axes) == 1:
        ends.insert(0, (0.5, len(results) + len(pending) + 0.5))
    if isinstance(target, Ball) and len(axes) == 2 and set(axes) <= set(target.outputs):
        turn = np.linspace(0, 2 * np.pi, 241)
        x, y = np.cos(turn), np.sin(turn)
    else:
        x, y = np.array([-1, 1, 1, -1, -1]), np.array([-1, -1, 1, 1, -1])
    x, y = (low + (high - low) * (t + 1) / 2 for t, (low, high) in zip((x, y), ends, strict=True))
    traces = [plot.area("target", x, y, plot.ORANGE_WASH)]

    expected = pending.assign(**{name: pending[f"predicted_{name}"] for name in axes})
    expected["proposal"] = len(results) + 1 + np.arange(len(pending))
    across, up = ["proposal", *axes][-2:]
    for kind, rows in [*plot.results_by_kind(study, target), ("proposed", expected)]:
        texts = plot.hover_texts(study, pending if kind == "proposed" else rows)
        traces.append(plot.markers(kind, rows[across].to_numpy(), rows[up].to_numpy(), texts))
    caption = "Proposals are drawn where they were predicted. " * (len(pending) > 0)
    if set(target.outputs) - set(axes):
        caption += "The target has other outputs too, so a point inside may still miss."
    xaxis = plot.axis(across if len(axes) == 2 else "result")
    return plot.figure(traces, caption.strip(), xaxis=xaxis, yaxis=plot.axis(up))


def _curves(study: RangeStudy, target: Target, curve: pd.Series) -> go.Figure:
    curve, traces = curve.sort_values(), []
    names, x = [*curve.index], curve.to_numpy()
    for kind, rows in plot.results_by_kind(study, target):
        values = rows[names].tail(MOST_CURVES).to_numpy()
        broken = np.column_stack([values, np.full(len(values), np.nan)])  # one trace, many lines
        colour = plot.ORANGE if kind == "hit" else f"{plot.GREY}80"
        if kind != "failed":
            at = np.tile([*x, np.nan], len(values))
            traces.append(plot.line(kind, at, broken.ravel(), colour, width=1))
    if isinstance(target, Ball):
        centre = [target.centre.get(name, np.nan) for name in names]
        traces.append(plot.line("target", x, np.array(centre), plot.BLUE, width=3))
        caption = (
            f"A hit is within ε = {plot.number(target.epsilon)} of the target, all points together."
        )
    else:
        results = study.results
        bounded = curve[curve.index.isin(target.outputs)]
        ends = np.reshape([plot.extent(target, n, results[n]) for n in bounded.index], (-1, 2))
        traces.append(
            plot.band("target", bounded.to_numpy(), ends[:, 0], ends[:, 1], plot.BLUE_WASH)
        )
        caption = "A hit stays inside the band."
    return plot.figure(traces, caption, xaxis=plot.axis(str(curve.name)), yaxis=plot.axis("value"))


def progress_figure(study: RangeStudy) -> go.Figure:
    """Each target's count of hits as the results came in."""
    results, traces, counts = study.results, [], []
    if results.empty or not study.targets:
        return plot.notice("Hits are counted once there is a target and a result.")
    for target, colour in zip(study.targets, cycle(plot.SERIES), strict=False):
        hits = np.cumsum([0, *(target.contains(results) & ~results["failed"])])
        x, y = np.arange(len(hits)).repeat(2)[1:], hits.repeat(2)[:-1]  # a staircase
        traces.append(plot.line(str(target.name), x, y, colour, hoverinfo="x+y+name"))
        counts.append(f"{target.name}: {counted(hits[-1], 'hit')}")
    caption = f"{'; '.join(counts)}, in {counted(len(results), 'result')}."
    yaxis = plot.axis("hits so far", rangemode="tozero")
    return plot.figure(traces, caption, xaxis=plot.axis("results"), yaxis=yaxis)


def trust_figure(study: RangeStudy, output: str | None = None) -> go.Figure:
    """Each result against what the others predict for it. `output` may be a curve's name."""
    output = output or [*plot.single_outputs(study), *study.curves][0]
    require_columns([output], [*study.outputs, *study.curves])
    names = [*study.curves[output].index] if output in study.curves else [output]
    results = study.results
    known = (results[names].notna().all(axis=1) & ~results["failed"]).to_numpy()
    if known.sum() < 5:
        return plot.notice(f"Checking the model takes five results for {output}.")
    measured, mean, sd = (
        frame.loc[known, names].to_numpy() for frame in (results, *study.leave_one_out())
    )
    covered = np.mean(np.abs(measured - mean) <= 1.96 * sd)
    variation = np.sum((measured - measured.mean(0)) ** 2)
    explained = 1 - np.sum((measured - mean) ** 2) / variation if variation else 0.0
    if covered < 0.8:
        verdict = "Do not trust the chances yet: the model is surer than it should be."
    elif explained < 0.5:
        verdict = "The model predicts little so far, but its error bars say so."
    else:
        verdict = "The model can be trusted near the results."
    caption = (
        f"{verdict} Leaving out one result at a time, it explains {max(explained, 0):.0%} of the "
        f"variation in {output}, and {covered:.0%} of results fall within their 95% bars."
    )
    shown = measured.var(0).argmax()  # of a curve, the point that varies most
    x, y, bars = measured[:, shown], mean[:, shown], 1.96 * sd[:, shown]
    ends = np.array([x.min(), x.max()])
    error = {"array": bars, "color": plot.GREY, "thickness": 1, "width": 0}
    traces = [
        plot.line("perfect", ends, ends, plot.BLUE, dash="dash"),
        plot.markers("measured", x, y, plot.hover_texts(study, results[known]), error_y=error),
    ]
    xaxis, yaxis = (plot.axis(f"{how} {names[shown]}") for how in ("measured", "predicted"))
    return plot.figure(traces, caption, xaxis=xaxis, yaxis=yaxis)


def portfolio_figure(
    study: RangeStudy,
    k: int = 5,
    *,
    target: str | None = None,
    cost: str | Mapping[str, float] | None = None,
) -> go.Figure:
    """`study.portfolio` in parallel coordinates. An axis spans the space, or else the results."""
    hits, results = study.portfolio(k, target=target, cost=cost), study.results
    if hits.empty:
        return plot.notice("There is no hit yet. Run more experiments, or widen the target.")
    features = study.domain.features[: plot.MOST_COLUMNS]
    for name in plot.single_outputs(study)[: plot.MOST_COLUMNS]:
        if results[name].notna().any():
            features.append(_spanning(results[name]))
    if cost is not None:
        name = cost if isinstance(cost, str) else "cost"
        hits[name] = numbers(hits[name])
        if name not in [feature.name for feature in features]:
            features.append(_spanning(hits[name]))

    x, pool = np.arange(len(features)), study.domain
    heights = np.column_stack([f.to_unit(f.codes(hits[f.name])) for f in features])
    posts = np.tile([0, 1, np.nan], len(x))
    traces = [plot.line("", x.repeat(3), posts, plot.GREY, width=1, showlegend=False)]
    for (key, hit), y, colour in zip(hits.iterrows(), heights, cycle(plot.SERIES), strict=False):
        name = pool.label(key) if pool.finite else f"result {key}"
        texts = [literal(f"{name}, {f.name}: {f.show(hit[f.name], 4)}") for f in features]
        hover = {"hoverinfo": "text", "hovertext": texts, "mode": "lines+markers"}
        traces.append(plot.line(name, x, y, colour, **hover))
    ends: list[dict[str, Any]] = [
        {"x": j, "y": y, "text": literal(f.show(f.value(code), 3)), "showarrow": False}
        for j, f in enumerate(features)
        for y, code in ((-0.05, f.low), (1.05, f.high))
    ]
    names = [literal(feature.name) for feature in features]
    return plot.figure(
        traces,
        f"{counted(len(hits), 'hit')}, as different as can be{', cheapest first' * bool(cost)}.",
        xaxis=plot.axis("", tickvals=x.tolist(), ticktext=names, showgrid=False),
        yaxis={"visible": False},
        annotations=ends,
        margin={"l": 10, "r": 10, "t": 30, "b": 30},
    )


def _spanning(values: pd.Series) -> Feature:
    return Feature(values.name, "number", low=values.min(), high=values.max())
