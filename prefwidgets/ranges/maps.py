"""Where a hit is likely: the probability map over a space or a pool."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from prefwidgets.domain.base import Domain
from prefwidgets.domain.features import Feature, encode
from prefwidgets.domain.space import Space
from prefwidgets.domain.table import Table
from prefwidgets.numerics import Floats
from prefwidgets.ranges.figures import plotting as plot
from prefwidgets.ranges.figures.marks import experiments, places, settings
from prefwidgets.ranges.figures.outlines import outlines
from prefwidgets.ranges.figures.plotting import Hover, Spec, Trace, plotted
from prefwidgets.ranges.figures.slices import (
    Scorer,
    Slice,
    pool_forecast,
    refine,
    spread_designs,
    take_slice,
)
from prefwidgets.ranges.figures.wording import at_fixed, percent, single_outputs
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Target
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
    return {
        "colorscale": [*zip(stops, SHADES, strict=True)],
        "cmin": 0,
        "cmax": 1,
        "colorbar": key | {"thickness": 12, "outlinewidth": 0},
    }


# Both run from 0 to 1 whatever is drawn, so that maps can be compared. In a pool hits may be rare,
# and a candidate with 3% is then well worth telling from one with 0.1%.
SPACE_COLOURS = _colours([(i / 9) ** 1.5 for i in range(10)], [0, 0.1, 0.5, 1])
POOL_COLOURS = _colours([0, 0.001, 0.005, 0.015, 0.05, 0.12, 0.25, 0.45, 0.7, 1], [0, 0.01, 0.1, 1])


@lru_cache(maxsize=8)
def default_axes(domain: Domain, fixed: tuple[Any, ...] = ()) -> list[Any]:
    """The first two inputs that take many values, or else those that take the most."""
    codes = domain.codes if isinstance(domain, Table) else np.array(spread_designs(domain))
    counts = {f.name: len(np.unique(c)) for f, c in zip(domain.features, codes.T, strict=True)}
    return sorted((n for n in counts if n not in fixed), key=lambda n: -min(counts[n], 10))[:2]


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
    """A plotly figure of the chance of a hit, with the results, proposals and regions on it.

    `axes` are one or two inputs. In a space, the others are as in `held`; without it, each spot
    shows the best over them. `regions` are the numbers of those to draw, from 1; by default all.
    A `rough` map is coarser and quicker, for following a slider, and by default has no regions.
    """
    target, data = plot.chosen_target(study, target), study._data
    domain, names = data.offer, [each.name for each in data.domain.features]
    axes = default_axes(data.domain, tuple(data.fixed)) if axes is None else axes
    require_columns(axes, names)
    if len(axes) not in (1, 2) or len(set(axes)) < len(axes):
        raise ValueError(f"A map has one input, or two different ones, as its axes: not {axes}.")
    for name in data.fixed.keys() & axes:
        raise ValueError(f"{name!r} is fixed, so it cannot be an axis. Choose another input.")
    view = _Map(study, tuple(map(names.index, axes)), Scorer(target, method, rough))

    if not data.informs(target):
        caption = "Too little to go on: the map needs two results. Proposals fill the space."
        spec = plot.figure(view.marks(), caption, **view.layout())
        return spec if spec["data"] else plot.notice(caption)
    assert isinstance(domain, Table | Space)
    domain.check_can_ask()
    spec = view.of_pool(domain) if isinstance(domain, Table) else view.of_space(domain, held)
    if len(axes) == 2 and (regions or (regions is None and not rough)):
        found = dict(enumerate(study.regions(target), 1))
        wanted = {number: found[number] for number in found if regions is None or number in regions}
        lines, numbers = outlines(wanted, view.features, held)
        spec["data"] += lines
        spec["layout"]["annotations"] = numbers
    return spec


@dataclass(frozen=True)
class _Map:
    study: RangeStudy
    axes: tuple[int, ...]
    scorer: Scorer

    @property
    def inputs(self) -> list[Feature]:
        return self.study._domain.features

    @property
    def features(self) -> list[Feature]:
        return [self.inputs[position] for position in self.axes]

    def layout(self) -> dict[str, Any]:
        across, *up = map(plot.feature_axis, self.features)
        chance = plot.axis("chance", range=[-0.03, 1.03], tickformat=".0%")
        return {"xaxis": across, "yaxis": up[0] if up else chance}

    def marks(self) -> list[Trace]:
        """The results and proposals, where there are two axes to place them by."""
        return [
            plot.markers(each.kind, x, y, each.hover)
            for each in experiments(self.study._data, self.scorer.target)
            if len(self.axes) == 2
            for x, y in [places(self.inputs, each.codes, self.axes)]
        ]

    def hover(self, codes: Floats, rows: Any, chance: Floats) -> Hover:
        def text(point: int) -> str:
            if np.isnan(share := chance.flat[point]):
                return "Ruled out by the constraints"
            design = settings(self.inputs, codes[rows[point]], self.axes)
            return "\n".join([f"{CHANCE}: {percent(share)}", *design])

        return text

    def verdict(self, chance: Floats, held: bool = False) -> str:
        there = at_fixed(self.inputs, self.study._data.fixed)
        if np.isnan(chance).all():
            return "The constraints allow no design here."
        if (best := np.nanmax(chance)) < UNLIKELY:
            where = "at these settings of the other inputs" if held else f"anywhere{there}"
            return f"A hit is unlikely {where}: the best chance is under {UNLIKELY:.0%}."
        return f"The best chance shown{there} is {percent(best)}."

    def of_pool(self, pool: Table) -> Spec:
        forecast, about = pool_forecast(pool, self.study.fit()), ""
        chance = self.scorer.chance(forecast)
        order = np.argsort(chance)  # the likeliest are drawn on top
        if len(order) > MOST_POINTS:
            half = MOST_POINTS // 2
            about = f" Of {len(order):,} candidates, the likeliest {half:,} and a sample are drawn."
            order = order[np.r_[np.linspace(0, len(order) - half - 1, half).astype(int), -half:0]]
        rows, chance = np.flatnonzero(pool.allowed)[order], chance[order]
        x, y, *_ = *places(self.inputs, pool.codes[rows], self.axes), chance
        size = float(np.clip(300 / np.sqrt(len(rows) or 1), 4, 15))
        design = self.hover(pool.codes, rows, chance)
        points = {
            "type": "scatter",
            "mode": "markers",
            "showlegend": False,
            "x": x,
            "y": y,
            "marker": {"color": chance.astype(np.float32), "coloraxis": "coloraxis", "size": size},
            "hovertext": lambda point: f"{pool.labels[rows[point]]}\n{design(point)}",
        }
        traces, caption = [points, *self.marks()], self.verdict(chance) + about
        return plot.figure(traces, caption, coloraxis=POOL_COLOURS, **self.layout())

    def of_space(self, space: Space, held: Mapping[str, Any] | None) -> Spec:
        grid = self._slice(space, held)
        rows, count = grid.best(self.scorer), len(grid.allowed)
        if len(self.axes) == 2 and not self.scorer.rough:
            grid = refine(space, self.study.fit(), self.axes, grid, rows)
            rows = grid.best(self.scorer)
        chance = grid.on_grid(self.scorer.chance(grid.forecast[rows]))
        caption = self.verdict(chance, held is not None and len(self.inputs) > len(self.axes))
        if count > 1:
            caption += f" Each spot shows the best of {count} settings of the other inputs."
        if grid.allowed.any() and not grid.allowed.any(0).all():
            caption += " The constraints rule out the parts with no colour."
        hover = self.hover(grid.codes, rows, chance)
        if len(self.axes) == 1:
            return self._profile(grid, rows, chance, hover, caption)
        even = all(
            len(at) > 10 and np.allclose(np.diff(at), at[1] - at[0], atol=0) for at in grid.ticks
        )
        heatmap = {
            "type": "heatmap",
            "x": grid.ticks[0],
            "y": grid.ticks[1],
            "z": chance.astype(np.float32),
            "coloraxis": "coloraxis",
            "zsmooth": even and all(each.kind == "number" for each in self.features) and "fast",
            "hovertext": hover,
        }
        marks, layout = self.marks(), self.layout()
        for letter, feature, ticks in zip("xy", self.features, grid.ticks, strict=True):
            span = _span(feature, ticks, np.concatenate([each[letter] for each in marks]))
            layout[f"{letter}axis"] |= {"range": span, "showgrid": False}
        return plot.figure([heatmap, *marks], caption, coloraxis=SPACE_COLOURS, **layout)

    def _slice(self, space: Space, held: Mapping[str, Any] | None) -> Slice:
        data = self.study._data
        if held is None:
            latest = data.codes[data.at_fixed][-LATEST:]
            designs = tuple(map(tuple, latest)) + spread_designs(space)
        else:
            require_columns(held, space.dimensions)
            any_value = {each.name: each.value(each.low) for each in self.features}
            designs = (tuple(space.point({**held, **data.fixed, **any_value})),)
        return take_slice(space, self.study.fit(), self.axes, designs)

    def _profile(self, grid: Slice, rows: Any, chance: Floats, hover: Hover, caption: str) -> Spec:
        """Over one input: the chance, and above it the first outputs with their bands."""
        data, target, layout, x = self.study._data, self.scorer.target, self.layout(), grid.ticks[0]
        *results, proposed = experiments(data, target)
        expected = self.study.fit().forecast(encode(self.inputs, proposed.codes))
        hopes = self.scorer.chance(expected)
        traces = [
            plot.line("chance", x, chance, plot.ORANGE, hovertext=hover),
            plot.markers("proposed", proposed.codes[:, self.axes[0]], hopes, proposed.hover),
        ]
        outputs = [name for name in single_outputs(data.outputs) if name in target.outputs][:3]
        height, forecast = 1 / (len(outputs) + 1), grid.forecast[rows]
        moments = forecast.mean, forecast.quantile(0.05), forecast.quantile(0.95)
        layout["yaxis"]["domain"] = [0, height - 0.04]
        for row, name in enumerate(outputs, 1):
            column = data.outputs.index(name)
            mean, low, high = (grid.on_grid(each[:, column]) for each in moments)
            on = {"yaxis": f"y{row + 1}", "showlegend": row == 1}
            share = [row * height, (row + 1) * height - 0.04]
            layout[f"yaxis{row + 1}"] = plot.axis(name, domain=share)
            wanted = plot.extent(target, name, [*mean, *data.values[:, column]])
            traces += [
                plot.band("target", x, *wanted, plot.ORANGE_WASH, **on),
                plot.band("9 runs in 10", x, low, high, plot.BLUE_WASH, **on),
                plot.line("predicted", x, mean, plot.BLUE, **on),
            ]
            for each in results:
                [at] = places(self.inputs, each.codes, self.axes)
                traces.append(plot.markers(each.kind, at, each.output(name), each.hover, **on))
        return plot.figure(traces, caption, **layout)


def _span(feature: Feature, ticks: Floats, marked: Floats) -> list[float]:
    """An axis range that the heatmap fills, stretched to any result outside the bounds."""
    warp = np.log10 if feature.log else np.asarray
    at = warp(ticks)
    first, last = (at[1] - at[0], at[-1] - at[-2]) if len(at) > 1 else (1, 1)
    if feature.kind == "number" and len(at) > 10:  # so that a finer grid does not move the axis
        first = last = 0
    ends = np.r_[at[0] - first / 2, at[-1] + last / 2, warp(marked)]
    return [float(np.nanmin(ends)), float(np.nanmax(ends))]
