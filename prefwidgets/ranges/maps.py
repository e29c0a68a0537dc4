"""Where a hit is likely: the probability map over a space or a pool."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.colors import sequential

from prefwidgets.domain.base import Domain
from prefwidgets.domain.features import Feature, to_codes
from prefwidgets.domain.space import Space
from prefwidgets.domain.table import Table
from prefwidgets.numerics import Floats
from prefwidgets.ranges import plotting as plot
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.plotting import Trace, literal
from prefwidgets.ranges.slices import Slice, pool_forecast, rows_of, spread_designs, take_slice
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Target
from prefwidgets.tables import require_columns

LATEST = 20  # results whose settings of the other inputs are tried, besides random ones
MOST_POINTS = 800  # of a pool; more would make the browser lag behind a slider
UNLIKELY = 0.01
CHANCE = "chance of a hit"

# Always 0 to 1, so that maps can be compared, but with more of the colours spent on low chances.
COLOURS: dict[str, Any] = {
    "colorscale": [[(i / 9) ** 1.5, colour] for i, colour in enumerate(sequential.Viridis)],
    "cmin": 0,
    "cmax": 1,
    "colorbar": {
        "title": {"text": CHANCE, "side": "right"},
        "tickformat": ".0%",
        "thickness": 12,
        "outlinewidth": 0,
    },
}


def default_axes(domain: Domain) -> list[Any]:
    """The first two inputs, numbers before choices."""
    return [f.name for f in sorted(domain.features, key=lambda f: f.kind != "number")[:2]]


def probability_map(
    study: RangeStudy,
    target: Target | str | None = None,
    *,
    axes: list[Any] | None = None,
    held: Mapping[str, Any] | None = None,
    method: str = "exact",
) -> go.Figure:
    """The chance of a hit over one or two inputs, with the results and proposals drawn on it.

    In a space, the other inputs are as in `held`; without it, each spot shows the best over them.
    """
    target, domain = plot.chosen_target(study, target), study.domain
    names = [feature.name for feature in domain.features]
    axes = default_axes(domain) if axes is None else axes
    require_columns(axes, names)
    if len(axes) not in (1, 2) or len(set(axes)) < len(axes):
        raise ValueError(f"A map has one input, or two different ones, as its axes: not {axes}.")
    positions = tuple(names.index(name) for name in axes)
    features = [domain.features[position] for position in positions]
    layout = {"xaxis": plot.feature_axis(features[0]), "coloraxis": COLOURS}
    if len(features) == 2:
        layout["yaxis"] = plot.feature_axis(features[1])
    else:
        layout["yaxis"] = plot.axis("chance", range=[-0.03, 1.03], tickformat=".0%")

    if not study.informs(target):
        caption = "Too little to go on: the map needs two results. Proposals fill the space."
        traces = _experiments(study, target, features) if len(features) == 2 else []
        return plot.figure(traces, caption, **layout) if traces else plot.notice(caption)
    if isinstance(domain, Table):
        traces, caption = _pool(study, domain, target, positions, method)
    else:
        assert isinstance(domain, Space)
        grid = _slice(study, domain, positions, held)
        forecast = grid.best(target, method)
        chance = grid.on_grid(target.probability(forecast, method))
        caption = _verdict(chance, held is not None and len(names) > len(axes)) + _about(grid)
        if len(features) == 1:
            return _profile(study, target, features[0], grid, forecast, chance, caption, layout)
        traces = [_heatmap(features, grid, chance)]
        layout["xaxis"]["showgrid"] = layout["yaxis"]["showgrid"] = False
        for name, feature, ticks in zip(("xaxis", "yaxis"), features, grid.ticks, strict=True):
            layout[name]["range"] = _span(feature, ticks, study.results[feature.name])
    if len(features) == 2:
        traces += _experiments(study, target, features)
    return plot.figure(traces, caption, **layout)


def _slice(
    study: RangeStudy, space: Space, axes: tuple[int, ...], held: Mapping[str, Any] | None
) -> Slice:
    if held is None:
        latest = to_codes(space.features, study.results.tail(LATEST))
        settings = tuple(map(tuple, latest)) + spread_designs(space)
    else:
        require_columns(held, space.dimensions)
        any_value = {
            space.features[j].name: space.features[j].value(space.features[j].low) for j in axes
        }
        settings = (tuple(space.point({**held, **any_value})),)
    return take_slice(space, study.surrogate, axes, settings)


def _verdict(chance: Floats, held: bool = False) -> str:
    if np.isnan(chance).all():
        return "The constraints allow no design here."
    if (best := np.nanmax(chance)) < UNLIKELY:
        where = "at these settings of the other inputs" if held else "anywhere"
        return f"A hit is unlikely {where}: the best chance is under {UNLIKELY:.0%}."
    return f"The best chance shown is {plot.percent(best)}."


def _about(grid: Slice) -> str:
    text, settings = "", len(grid.allowed)
    if settings > 1:
        text += f" Each spot shows the best of {settings} settings of the other inputs."
    if grid.allowed.any() and not grid.allowed.any(0).all():
        text += " The constraints rule out the blank parts."
    return text


def _heatmap(features: list[Feature], grid: Slice, chance: Floats) -> Trace:
    smooth = all(f.kind == "number" and not f.log for f in features) and min(chance.shape) > 10
    return {
        "type": "heatmap",
        "x": grid.ticks[0],
        "y": grid.ticks[1],
        "z": chance.astype(np.float32),
        "coloraxis": "coloraxis",
        "zsmooth": "fast" if smooth else False,
        "hoverongaps": False,
        "hovertemplate": f"{_place(features)}{CHANCE}: %{{z:.0%}}<extra></extra>",
    }


def _span(feature: Feature, ticks: Floats, measured: Any) -> list[float]:
    """An axis range that the heatmap fills, stretched to any result outside the bounds."""
    warp = np.log10 if feature.log else np.asarray
    at = warp(ticks)
    first, last = (at[1] - at[0], at[-1] - at[-2]) if len(at) > 1 else (1, 1)
    ends = [at[0] - first / 2, at[-1] + last / 2, *warp(feature.codes(measured))]
    return [float(min(ends)), float(max(ends))]


def _place(features: list[Feature]) -> str:
    return "".join(
        f"{literal(plot.label(feature))}: %{{{letter}}}<br>"
        for feature, letter in zip(features, "xy", strict=False)
    )


def _pool(
    study: RangeStudy, pool: Table, target: Target, axes: tuple[int, ...], method: str
) -> tuple[list[Trace], str]:
    forecast, about = pool_forecast(pool, study.surrogate), ""
    rows = np.argsort(target.log_probability(forecast, method))  # the likeliest are drawn on top
    if len(rows) > MOST_POINTS:
        half = MOST_POINTS // 2
        backdrop = np.linspace(0, len(rows) - 1, half).astype(int)
        rows = rows[np.isin(rows, np.r_[backdrop, rows[-half:]])]
        about = f" Of {len(pool):,} candidates, the likeliest {half} and a sample are drawn."
    chance = target.probability(rows_of(forecast, rows), method)
    place = _place([pool.features[position] for position in axes])
    points = {
        "type": "scatter",
        "mode": "markers",
        "showlegend": False,
        "x": pool.codes[rows, axes[0]],
        "y": pool.codes[rows, axes[1]] if len(axes) == 2 else chance,
        "marker": {
            "color": chance.astype(np.float32),
            "coloraxis": "coloraxis",
            "size": 8 if about else 15,
        },
        "text": [literal(pool.labels[row]) for row in rows],
        "hovertemplate": f"%{{text}}<br>{place}{CHANCE}: %{{marker.color:.0%}}<extra></extra>",
    }
    return [points], _verdict(chance) + about


def _experiments(study: RangeStudy, target: Target, features: list[Feature]) -> list[Trace]:
    x, y = features
    return [
        plot.markers(
            kind, x.codes(rows[x.name]), y.codes(rows[y.name]), plot.hover_texts(study, rows)
        )
        for kind, rows in [*plot.results_by_kind(study, target), ("proposed", study.pending)]
        if len(rows)
    ]


def _profile(
    study: RangeStudy,
    target: Target,
    feature: Feature,
    grid: Slice,
    forecast: Forecast,
    chance: Floats,
    caption: str,
    layout: dict[str, Any],
) -> go.Figure:
    """Over one input: the chance, and above it the first outputs with their bands."""
    x, pending = grid.ticks[0], study.pending
    hover = f"{_place([feature])}{CHANCE}: %{{y:.0%}}<extra></extra>"
    at, hopes = feature.codes(pending[feature.name]), target.probability(study.forecast(pending))
    traces = [
        plot.line("chance", x, chance, plot.ORANGE, hoverinfo=None, hovertemplate=hover),
        plot.markers("proposed", at, hopes, plot.hover_texts(study, pending)),
    ]
    outputs = [name for name in plot.single_outputs(study) if name in target.outputs][:3]
    height = 1 / (len(outputs) + 1)
    layout["yaxis"]["domain"] = [0, height - 0.04]
    for row, name in enumerate(outputs, 1):
        column = forecast.outputs.index(name)
        mean, sd = (grid.on_grid(each[:, column]) for each in (forecast.mean, forecast.sd))
        on = {"yaxis": f"y{row + 1}", "showlegend": row == 1}
        layout[f"yaxis{row + 1}"] = plot.axis(
            name, domain=[row * height, (row + 1) * height - 0.04]
        )
        low, high = plot.extent(target, name, [*mean, *study.results[name]])
        traces += [
            plot.band("target", x, low, high, plot.ORANGE_WASH, **on),
            plot.band("± 2 sd", x, mean - 2 * sd, mean + 2 * sd, plot.BLUE_WASH, **on),
            plot.line("predicted", x, mean, plot.BLUE, **on),
        ]
        for kind, rows in plot.results_by_kind(study, target):
            at, texts = feature.codes(rows[feature.name]), plot.hover_texts(study, rows)
            traces.append(plot.markers(kind, at, rows[name].to_numpy(), texts, **on))
    return plot.figure(traces, caption, **layout)
