"""Pictures of the results: against the target, over time, against the model, and as a portfolio."""

from itertools import cycle

import numpy as np
import pandas as pd

from prefwidgets.domain.features import Feature
from prefwidgets.ranges.cost import Cost
from prefwidgets.ranges.figures import plotting as plot
from prefwidgets.ranges.figures.marks import Marks, chosen_target, extent
from prefwidgets.ranges.figures.plotting import Spec, plotted
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Ball, Target
from prefwidgets.ranges.wording import MOST_COLUMNS, at_fixed, number, on_screen, single_outputs
from prefwidgets.tables import numbers, require_columns
from prefwidgets.words import counted

MOST_CURVES = 40  # of each kind: the latest


@plotted
def outputs_figure(
    study: RangeStudy, target: Target | str | None = None, *, axes: list[str] | None = None
) -> Spec:
    """Draw the results, and the target's tolerance region.

    Args:
        study: Any range study.
        target: A target or its name. By default it is the first.
        axes: Two outputs, or one, or a curve's name. By default they are the target's first.

    Returns:
        A plotly figure.

    Raises:
        ValueError: If there is no such target or output.
    """
    target, data, curves = chosen_target(study, target), study._data, study.curves
    aimed_at = [name for name, curve in curves.items() if curve.index.isin(target.outputs).any()]
    axes = axes or aimed_at[:1] or target.outputs[:2]
    if axes[0] in curves:
        return _curves(data, target, curves[axes[0]].sort_values())
    require_columns(axes, single_outputs(data.outputs) if len(axes) > 1 else data.outputs)
    there, marks = at_fixed(data), Marks(data)
    measured = data.values[data.at_fixed][:, [*map(data.outputs.index, axes)]]
    if np.isnan(measured).all(0).any():
        return plot.notice(f"There is no result for {' and '.join(axes)}{there} yet.")

    # One output is drawn against each result's turn.
    turns = np.arange(len(marks.codes), dtype=float) + 1
    xaxis, yaxis = map(plot.axis, ["result", *axes][-2:])
    x, y = [turns, *(marks.outputs[name] for name in axes)][-2:]
    ends = [extent(target, name, column) for name, column in zip(axes, measured.T, strict=True)]
    across, up = np.array([(0.5, len(turns) + 0.5), *ends])[-2:]
    if isinstance(target, Ball) and len(axes) == 2 and set(axes) <= set(target.outputs):
        angles = np.linspace(0, 2 * np.pi, 241)
        ring = np.interp(np.cos(angles), [-1, 1], across), np.interp(np.sin(angles), [-1, 1], up)
        region = plot.area("target", *ring, plot.ORANGE)
    else:
        region = plot.band("target", across, up[0], up[1], plot.ORANGE)
    caption = f"These are the results{there}. " * bool(there)
    caption += "Proposals are drawn where they were predicted. " * bool(data.ledger.pending)
    if set(target.outputs) - set(axes):
        caption += "The target has other outputs too, so a point inside may still miss."
    traces = [region, *marks.traces(target, x, y)]
    return plot.figure(traces, caption.strip(), xaxis=xaxis, yaxis=yaxis)


def _curves(data: Measurements, target: Target, curve: pd.Series) -> Spec:
    values = data.values[:, [*map(data.outputs.index, curve.index)]]
    rows = Marks(data).kinds(target)
    traces = [
        plot.lines(kind, curve, values[rows[kind][-MOST_CURVES:]], colour, opacity=opacity)
        for kind, colour, opacity in [("measured", plot.GREY, 0.55), ("hit", plot.ORANGE, 1)]
    ]
    if isinstance(target, Ball):
        centre = [target.centre.get(name, np.nan) for name in curve.index]
        traces.append(plot.line("target", curve.to_numpy(), np.array(centre), plot.BLUE, 3))
        within = f"ε = {number(target.epsilon)}"
        caption = f"A hit is within {within} of the target, all points together."
    else:
        bounded = curve[curve.index.isin(target.outputs)]
        low, high = np.reshape([extent(target, n, data.frame[n]) for n in bounded.index], (-1, 2)).T
        traces.append(plot.band("target", bounded, low, high, plot.BLUE))
        caption = "A hit stays inside the band."
    return plot.figure(traces, caption, xaxis=plot.axis(str(curve.name)), yaxis=plot.axis("value"))


@plotted
def progress_figure(study: RangeStudy) -> Spec:
    """Draw each target's count of hits as the results came in.

    Args:
        study: Any range study.

    Returns:
        A plotly figure.
    """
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
    """Draw each result against what was predicted without it, with a 90% bar.

    Args:
        study: Any range study.
        output: An output's or a curve's name. By default it is the first.

    Returns:
        A plotly figure.

    Raises:
        ValueError: If there is no such output.
    """
    verdict = study.check()[output or [*single_outputs(study.outputs), *study.curves][0]]
    rows = np.flatnonzero(verdict.held_out["predicted"].notna())
    if not len(rows):
        return plot.notice(verdict.says)
    x, y, low, high = verdict.held_out[["measured", "predicted", "low", "high"]].to_numpy()[rows].T
    ends = np.array([x.min(), x.max()])
    traces = [
        plot.line("perfect", ends, ends, plot.BLUE, dash="dash"),
        plot.lines("", x[:, None], np.c_[low, high], plot.GREY, opacity=0.55, showlegend=False),
        plot.markers("measured", x, y, Marks(study._data).hover(rows)),
    ]
    shown = verdict.held_out.attrs["output"]  # of a curve, the point that varies most
    xaxis, yaxis = (plot.axis(f"{how} {shown}") for how in ("measured", "predicted"))
    return plot.figure(traces, verdict.says, xaxis=xaxis, yaxis=yaxis)


@plotted
def portfolio_figure(
    study: RangeStudy, k: int = 5, *, target: str | None = None, cost: Cost | None = None
) -> Spec:
    """Draw `study.portfolio` in parallel coordinates. An axis spans the space, or else the results.

    Args:
        study: Any range study.
        k: The most hits to draw.
        target: A target's name. None is all of them.
        cost: A column, or prices of the inputs. By default it is the study's.

    Returns:
        A plotly figure.

    Raises:
        ValueError: If there is no such target or column.
    """
    hits, domain = study.portfolio(k, target=target, cost=cost), study._domain
    if hits.empty:
        return plot.notice("There is no hit yet. Run more experiments, or widen the target.")
    outputs = study._data.frame[single_outputs(study.outputs)[:MOST_COLUMNS]]
    features = [f for f in domain.features if f.name not in study.fixed][:MOST_COLUMNS]
    features += [_spanning(values) for _, values in outputs.items() if values.notna().any()]
    if cost := cost or study.cost:
        name = cost if isinstance(cost, str) else "cost"
        hits[name] = numbers(hits[name])
        if name not in [feature.name for feature in features]:
            features.append(_spanning(hits[name]))

    x = np.arange(len(features))
    heights = np.column_stack([f.to_unit(f.codes(hits[f.name])) for f in features])
    traces = [plot.lines("", x[:, None], [0, 1], plot.GREY, showlegend=False)]
    for (key, hit), y, colour in zip(hits.iterrows(), heights, cycle(plot.SERIES), strict=False):
        name = f"result {key}" if pd.isna(hit["proposal"]) else f"proposal {hit['proposal']}"
        name = domain.label(domain.option(key)) if domain.finite else on_screen(name)
        hover = [f"{name}, {f.name}: {f.show(hit[f.name], 4)}" for f in features].__getitem__
        traces.append(plot.line(name, x, y, colour, mode="lines+markers", hovertext=hover))
    notes = [
        plot.note(f.show(f.value(code), 3), j, y)
        for j, f in enumerate(features)
        for y, code in _labelled(f, hits[f.name])
    ]
    names = {"tickvals": x.tolist(), "ticktext": [str(feature.name) for feature in features]}
    return plot.figure(
        traces,
        f"{counted(len(hits), 'hit')}, as different as can be{', cheapest first' * bool(cost)}.",
        xaxis=plot.axis("", showgrid=False, range=[-0.4, len(x) - 0.6], **names),
        yaxis={"visible": False, "range": [-0.12, 1.12]},
        annotations=notes,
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
