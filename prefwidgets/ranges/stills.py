"""A range figure as a matplotlib picture, which needs no browser and so shows on GitHub."""

from functools import partial
from html import unescape
from textwrap import fill
from typing import Any

import numpy as np
import plotly.graph_objects as go
from matplotlib import font_manager, pyplot
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import FuncNorm, LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

SYMBOLS = {"circle": ("o", 0.6), "star": ("*", 0.6), "x": ("X", 0.6), "diamond": ("D", 0.35)}
"""matplotlib's name for each marker, and the area at which it looks as large as plotly's."""


def still(figure: go.Figure) -> Figure:
    """Redraw a figure with matplotlib, for a paper or for a notebook that is read with no kernel.

    Args:
        figure: One from `maps` or `charts`.

    Returns:
        A matplotlib figure, with the caption below it.
    """
    layout = figure.layout
    names = sorted({"y", *(trace.yaxis or "y" for trace in figure.data)}, reverse=True)
    # Made outside the context, which would undo the settings of a backend that starts inside it.
    picture = pyplot.figure(figsize=(7, 4), dpi=90, layout="constrained")
    pyplot.close(picture)  # or a notebook would show it twice
    shades = _shades(layout.coloraxis.colorscale) if layout.coloraxis.colorscale else {}
    fonts = _fonts(str([layout.to_plotly_json(), *(trace.name for trace in figure.data)]))
    with pyplot.rc_context({"text.parse_math": False, "font.size": 9, "font.family": fonts}):
        grid = picture.subplots(len(names), squeeze=False, sharex=True)
        panels = dict(zip(names, grid[:, 0], strict=True))
        for trace in figure.data:
            _draw(panels[trace.yaxis or "y"], trace, shades)
        for name, panel in panels.items():
            _label(panel, "y", layout[name.replace("y", "yaxis")])
            panel.spines[["top", "right"]].set_visible(False)
            if not panel.yaxis.get_visible():  # parallel coordinates, which draw their own axes
                panel.set_frame_on(False)
                panel.tick_params(length=0)
        _label(panels["y"], "x", layout.xaxis)
        for note in layout.annotations:
            _annotate(panels["y"], note, layout)
        if shades:
            key = layout.coloraxis.colorbar
            about = {"label": key.title.text, "ticks": key.tickvals, "format": "{x:.0%}"}
            picture.colorbar(ScalarMappable(**shades), ax=grid, **about)
        if any(panel.get_legend_handles_labels()[0] for panel in panels.values()):
            picture.legend(loc="outside upper left", ncols=6, frameon=False)
        picture.supxlabel(fill(layout.meta["caption"], 100), size=9)
    return picture


def _shades(scale: Any) -> dict[str, Any]:
    """Each colour takes as much of the key, however near its chance is to the next."""
    stops, colours = zip(*scale, strict=True)
    even = np.linspace(0, 1, len(stops))
    warps = partial(np.interp, xp=stops, fp=even), partial(np.interp, xp=even, fp=stops)
    shades = LinearSegmentedColormap.from_list("chance", colours)
    return {"cmap": shades, "norm": FuncNorm(warps, 0, 1)}


def _fonts(text: str) -> list[str]:
    """The user's font, and then such installed ones as have the letters that it lacks."""
    families = [*pyplot.rcParams["font.family"]]
    usual = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    lacking = {*map(ord, text)} - usual.get_charmap().keys()
    for font in sorted(font_manager.fontManager.ttflist, key=lambda each: "Sans" not in each.name):
        if lacking and font.weight == 400 and not font.name.startswith("Last Resort"):
            found = set(filter(font_manager.get_font(font.fname).get_char_index, lacking))
            families += [font.name] * bool(found)
            lacking -= found
    return families


def _annotate(panel: Axes, note: Any, layout: Any) -> None:
    sides = (note.x, layout.xaxis), (note.y, layout.yaxis)
    x, y = (10**at if axis.type == "log" else at for at, axis in sides)
    badge = note.bgcolor and {"boxstyle": "circle,pad=0.2", "color": note.bgcolor}
    style = {"ha": "center", "va": "center", "size": 8, "color": note.font.color, "zorder": 4}
    panel.text(x, y, unescape(note.text), bbox=badge, **style)


def _draw(panel: Axes, trace: Any, shades: dict[str, Any]) -> None:
    if trace.type == "heatmap":
        blend: Any = "gouraud" if trace.zsmooth else "nearest"
        panel.pcolormesh(trace.x, trace.y, trace.z, shading=blend, rasterized=True, **shades)
        return
    x, y, line, marker = trace.x, trace.y, trace.line, trace.marker
    label = None if trace.showlegend is False else unescape(trace.name)
    shared: dict[str, Any] = {"label": label, "alpha": trace.opacity}
    if trace.fill:
        panel.fill(x, y, color=trace.fillcolor, linewidth=0, **shared)
    elif trace.mode != "markers":
        style = ("o" if "markers" in trace.mode else "") + ("--" if line.dash else "-")
        panel.plot(x, y, style, color=line.color, linewidth=line.width * 0.75, ms=4, **shared)
    elif marker.coloraxis:
        panel.scatter(x, y, marker.size**2 / 2, marker.color, lw=0, rasterized=True, **shades)
    else:
        symbol, area = SYMBOLS[marker.symbol]
        shared |= {"edgecolors": marker.line.color, "lw": 0.7, "zorder": 3, "clip_on": False}
        panel.scatter(x, y, marker.size**2 * area, marker.color, marker=symbol, **shared)


def _label(panel: Axes, letter: str, axis: Any) -> None:
    side = getattr(panel, f"{letter}axis")
    side.set_visible(axis.visible is not False)
    side.set_label_text(unescape(axis.title.text or ""))
    if axis.type == "log":
        panel.set(**{f"{letter}scale": "log"})
        side.set_major_formatter("{x:g}")  # the default is maths, which is switched off
        side.set_minor_formatter("")
    if axis.tickvals is not None:
        slant = {"rotation": 30, "ha": "right"} if letter == "x" else {}
        side.set_ticks(np.array(axis.tickvals), map(unescape, axis.ticktext), **slant)
    if axis.range and axis.type != "log":
        panel.set(**{f"{letter}lim": axis.range})
    if axis.tickformat:
        side.set_major_formatter(PercentFormatter(1))
