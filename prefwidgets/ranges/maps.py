"""Where a hit is likely: the probability map over a space or a pool."""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from prefwidgets.domain.base import Domain
from prefwidgets.domain.features import Feature, encode
from prefwidgets.domain.space import Space
from prefwidgets.domain.table import Table
from prefwidgets.numerics import Floats, Ints
from prefwidgets.ranges.figures import plotting as plot, slices
from prefwidgets.ranges.figures.marks import Marks, chosen_target, extent, places, settings
from prefwidgets.ranges.figures.outlines import draw_regions
from prefwidgets.ranges.figures.plotting import Hover, Spec, Trace, plotted
from prefwidgets.ranges.figures.slices import Designs, Slice, refine, spread, take_slice
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Target, Window
from prefwidgets.ranges.wording import at_fixed, percent, single_outputs
from prefwidgets.tables import require_columns

LATEST = 20  # results whose settings of the other inputs are tried, besides random ones
MOST_POINTS = 20_000  # of a pool: by then they cover the picture several times over
UNLIKELY = 0.01
CHANCE = "chance of a hit"
SHADES = [
    *("#e9ece2", "#dcebc0", "#c2e3b0", "#9dd5b4", "#74c6bb"),
    *("#50b4c3", "#359cc2", "#2982ba", "#2667ad", "#254e9c"),
]


def _colours(stops: Sequence[float], ticks: list[float]) -> dict[str, Any]:
    key = {"title": {"text": CHANCE, "side": "right"}, "tickformat": ".1~%", "tickvals": ticks}
    scale = {"colorscale": [*zip(stops, SHADES, strict=True)], "cmin": 0, "cmax": 1}
    return scale | {"colorbar": key | {"thickness": 12, "outlinewidth": 0}}


# Both run from 0 to 1 whatever is drawn, so that maps can be compared. In a pool hits may be rare,
# and a candidate with 3% is then well worth telling from one with 0.1%.
SPACE_COLOURS = _colours([(i / 9) ** 1.5 for i in range(10)], [0, 0.1, 0.5, 1])
POOL_COLOURS = _colours([0, 0.001, 0.005, 0.015, 0.05, 0.12, 0.25, 0.45, 0.7, 1], [0, 0.01, 0.1, 1])


@lru_cache(maxsize=8)
def default_axes(domain: Domain, fixed: tuple[Any, ...]) -> list[Any]:
    """The first two inputs that take many values, or else those that take the most."""
    columns = zip(domain.features, np.transpose(spread(domain)), strict=True)
    counts = {f.name: len(np.unique(codes)) for f, codes in columns if f.name not in fixed}
    return sorted(counts, key=lambda name: -min(counts[name], 10))[:2]


@plotted
def probability_map(
    study: RangeStudy,
    target: Target | str | None = None,
    *,
    axes: list[Any] | None = None,
    held: Mapping[str, Any] | None = None,
    method: str = "exact",
    regions: Collection[int] | None = None,
    rough: bool = False,
) -> Spec:
    """Draw the chance of a hit, with the results, proposals and regions on it.

    Args:
        study: Any range study.
        target: A target or its name. By default it is the first.
        axes: One or two inputs. By default they are the first two that take many values.
        held: In a space, the other inputs' values. Without it, each spot shows the best over them.
        method: "exact", or "tb" for the paper's formula.
        regions: The numbers of those to draw, from 1. By default all are, unless the map is rough.
        rough: Whether to be coarser and quicker, as for following a slider.

    Returns:
        A plotly figure.

    Raises:
        ValueError: If there is no such target or input, or an axis is a fixed input.
    """
    target, data = chosen_target(study, target), study._data
    domain, names = data.offer, [each.name for each in data.domain.features]
    axes = default_axes(data.domain, tuple(data.fixed)) if axes is None else axes
    require_columns(axes, names)
    if len(axes) not in (1, 2) or len(set(axes)) < len(axes):
        raise ValueError(f"A map has one input, or two different ones, as its axes: not {axes}.")
    for name in data.fixed.keys() & axes:
        raise ValueError(f"{name!r} is fixed, so it cannot be an axis. Choose another input.")
    view = _Map(study, target, tuple(map(names.index, axes)), method, rough)

    if not data.informs(target):
        caption = "Too little to go on: the map needs two results. Proposals fill the space."
        spec = plot.figure(view.marked, caption, **view.layout)
        return spec if spec["data"] else plot.notice(caption)
    assert isinstance(domain, Table | Space)
    domain.check_can_ask()
    spec = view.of_space(domain, held) if isinstance(domain, Space) else view.of_pool(domain)
    if len(axes) == 2 and (regions or (regions is None and not rough)):
        others = {k: v for k, v in (held or {}).items() if k not in [*axes, *data.fixed]}
        drawn = {
            number: region
            for number, region in enumerate(study.regions(target), 1)
            if regions is None or number in regions
            if not others or region.contains({**region.test, **others}).item()  # the slice cuts it
        }
        draw_regions(spec, drawn, view.features)
    return spec


class _Map:
    """Of one target, over the inputs at the positions `axes`."""

    def __init__(
        self, study: RangeStudy, target: Target, axes: tuple[int, ...], method: str, rough: bool
    ) -> None:
        self.study, self.data, self.target = study, study._data, target
        self.axes, self.method, self.rough = axes, method, rough
        self.inputs = self.data.domain.features
        self.features = [self.inputs[position] for position in axes]
        across, *up = map(plot.feature_axis, self.features)
        chance = plot.axis("chance", range=[-0.03, 1.03], tickformat=".0%")
        self.layout = {"xaxis": across, "yaxis": up[0] if up else chance}
        self.marks = Marks(self.data)
        self.places = places(self.inputs, self.marks.codes, axes)
        self.marked: list[Trace] = self.marks.traces(target, *self.places) if up else []
        """The results and proposals, where there are two axes to place them by."""

    def chance(self, forecast: Forecast) -> Floats:
        return self.target.probability(forecast, self.method, rough=self.rough)

    def rank(self, forecast: Forecast) -> Floats:
        """Greater where a hit is likelier. The box around a ball has a closed form."""
        target = self.target
        gaussian = forecast.is_gaussian(forecast.columns(target.outputs))
        if self.rough and self.method == "exact" and not gaussian:
            target = Window(dict(zip(target.outputs, np.transpose(target.ends()), strict=True)))
        return target.log_probability(forecast, self.method)

    def hover(self, codes: Floats, rows: Ints, chance: Floats) -> Hover:
        def text(point: int) -> str:
            if np.isnan(share := chance.flat[point]):
                return "Ruled out by the constraints"
            design = settings(self.inputs, codes[rows[point]], self.axes)
            return "\n".join([f"{CHANCE}: {percent(share)}", *design])

        return text

    def verdict(self, chance: Floats, held: bool = False) -> str:
        there = at_fixed(self.data)
        if np.isnan(chance).all():
            return "The constraints allow no design here."
        if (best := np.nanmax(chance)) < UNLIKELY:
            where = "at these settings of the other inputs" if held else f"anywhere{there}"
            return f"A hit is unlikely {where}: the best chance is under {UNLIKELY:.0%}."
        return f"The best chance shown{there} is {percent(best)}."

    def of_pool(self, pool: Table) -> Spec:
        chance = self.chance(slices.pool_forecast(pool, self.study.fit()))
        order, caption = np.argsort(chance), self.verdict(chance)  # the likeliest are drawn on top
        if (count := len(order)) > MOST_POINTS:
            half = MOST_POINTS // 2
            caption += f" Of {count:,} candidates, the likeliest {half:,} and a sample are drawn."
            order = order[np.r_[np.linspace(0, count - half - 1, half).astype(int), -half:0]]
        rows, chance = np.flatnonzero(pool.allowed)[order], chance[order]
        x, y, *_ = *places(self.inputs, pool.codes[rows], self.axes), chance
        size = float(np.clip(300 / np.sqrt(len(rows)), 4, 15))
        marker = {"color": chance.astype(np.float32), "coloraxis": "coloraxis", "size": size}
        design = self.hover(pool.codes, rows, chance)
        points: Trace = {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker}
        points["hovertext"] = lambda point: f"{pool.labels[rows[point]]}\n{design(point)}"
        traces = [points | {"showlegend": False}, *self.marked]
        return plot.figure(traces, caption, coloraxis=POOL_COLOURS, **self.layout)

    def of_space(self, space: Space, held: Mapping[str, Any] | None) -> Spec:
        grid = take_slice(space, self.study.fit(), self.axes, self._settings(space, held))
        rows, count = grid.best(self.rank), len(grid.allowed)
        if len(self.axes) == 2 and not self.rough:
            grid = refine(space, self.study.fit(), self.axes, grid, rows)
            rows = grid.best(self.rank)
        chance = grid.on_grid(self.chance(grid.forecast[rows]))
        caption = self.verdict(chance, held is not None and len(self.inputs) > len(self.axes))
        if count > 1:
            caption += f" Each spot shows the best of {count} settings of the other inputs."
        if grid.allowed.any() and not grid.allowed.any(0).all():
            caption += " The constraints rule out the parts with no colour."
        hover = self.hover(grid.codes, rows, chance)
        if len(self.axes) == 1:
            curve = plot.line("chance", grid.ticks[0], chance, plot.ORANGE, hovertext=hover)
            return plot.figure([curve, *self._profile(grid, rows)], caption, **self.layout)
        heatmap: Trace = {"type": "heatmap", "z": chance.astype(np.float32), "hovertext": hover}
        heatmap |= {"coloraxis": "coloraxis", "zsmooth": "fast"}
        for letter, feature, ticks in zip("xy", self.features, grid.ticks, strict=True):
            heatmap[letter] = ticks
            if not _is_continuous(feature, ticks) or np.diff(ticks).std() > 1e-9 * np.ptp(ticks):
                heatmap["zsmooth"] = False  # plotly can blend only cells of one size
            span = _span(feature, ticks, np.concatenate([each[letter] for each in self.marked]))
            self.layout[f"{letter}axis"] |= {"range": span, "showgrid": False}
        return plot.figure([heatmap, *self.marked], caption, coloraxis=SPACE_COLOURS, **self.layout)

    def _settings(self, space: Space, held: Mapping[str, Any] | None) -> Designs:
        """Those of the other inputs that are tried at each spot."""
        if held is None:
            return (*map(tuple, self.data.codes[self.data.at_fixed][-LATEST:]), *spread(space))
        require_columns(held, space.dimensions)
        any_value = {each.name: each.value(each.low) for each in self.features}
        return (tuple(space.point({**held, **self.data.fixed, **any_value})),)

    def _profile(self, grid: Slice, rows: Ints) -> list[Trace]:
        """Over one input: the proposals, and a panel above for each of the first outputs."""
        data, target, marks, [x], [at] = self.data, self.target, self.marks, grid.ticks, self.places
        codes, hover = marks.codes[marks.proposed], marks.hover(marks.proposed)
        hopes = self.chance(self.study.fit().forecast(encode(self.inputs, codes)))
        traces = [plot.markers("proposed", codes[:, self.axes[0]], hopes, hover)]
        outputs = [name for name in single_outputs(data.outputs) if name in target.outputs][:3]
        height, forecast = 1 / (len(outputs) + 1), grid.forecast[rows]
        moments = forecast.mean, forecast.quantile(0.05), forecast.quantile(0.95)
        self.layout["yaxis"]["domain"] = [0, height - 0.04]
        for row, name in enumerate(outputs, 1):
            column = data.outputs.index(name)
            mean, low, high = (grid.on_grid(each[:, column]) for each in moments)
            on: Any = {"yaxis": f"y{row + 1}", "showlegend": row == 1}
            share = [row * height, (row + 1) * height - 0.04]
            self.layout[f"yaxis{row + 1}"] = plot.axis(name, domain=share)
            least, most = extent(target, name, [*mean, *data.values[:, column]])
            traces += [
                plot.band("target", x, least, most, plot.ORANGE, **on),
                plot.band("9 runs in 10", x, low, high, plot.BLUE, **on),
                plot.line("predicted", x, mean, plot.BLUE, **on),
                *marks.traces(target, at, marks.outputs[name], **on)[:-1],  # without the proposals
            ]
        return traces


def _is_continuous(feature: Feature, ticks: Floats) -> bool:
    return feature.kind == "number" and len(ticks) > 10


def _span(feature: Feature, ticks: Floats, marked: Floats) -> list[float]:
    """An axis range that the heatmap fills, stretched to any result outside the bounds."""
    warp = np.log10 if feature.log else np.asarray
    at = warp(ticks)
    first, last = (at[1] - at[0], at[-1] - at[-2]) if len(at) > 1 else (1, 1)
    if _is_continuous(feature, ticks):  # so that a finer grid does not move the axis
        first = last = 0
    ends = np.r_[at[0] - first / 2, at[-1] + last / 2, warp(marked)]
    return [float(np.nanmin(ends)), float(np.nanmax(ends))]
