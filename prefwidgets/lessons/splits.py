"""How a split is chosen: a threshold, each comparison's Z, and the score."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from prefwidgets.numerics import Floats
from prefwidgets.tables import numbers, require_columns
from prefwidgets.widgets.explorer.widget import Control, Explorer, Scene

COLOURS = {1: "#1769c2", -1: "#d9730d", 0: "#444444"}


def choosing_a_split(winners: pd.DataFrame, losers: pd.DataFrame, feature: str) -> Explorer:
    """Drag a threshold on one numeric feature. Row i of `winners` beat row i of `losers`."""
    require_columns([feature], winners.columns.intersection(losers.columns))
    pairs = np.column_stack([numbers(rows[feature]) for rows in (winners, losers)])
    pairs = pairs[~np.isnan(pairs).any(1)]
    if not 0 < len(pairs) <= 40 or not np.ptp(pairs):
        raise ValueError(f"Give 1 to 40 comparisons in which {feature!r} is known and varies.")
    margin = np.ptp(pairs) / 20
    edges = np.array([pairs.min() - margin, *np.unique(pairs), pairs.max() + margin])
    scores = [abs(_z(pairs, edge).mean()) for edge in edges[:-1]]

    def scene(threshold: float) -> Scene:
        z = _z(pairs, threshold)
        figure = Figure((7.5, 2.4 + 0.22 * len(pairs)), layout="constrained")
        top, bottom = figure.subplots(2, sharex=True, height_ratios=[0.22 * len(pairs) + 0.5, 1.3])
        for row, ((winner, loser), value) in enumerate(zip(pairs, z, strict=True)):
            style = {"color": COLOURS[value], "linestyle": ":" if value else "-"}
            top.plot([loser, winner], [row, row], marker="o", markerfacecolor="white", **style)
            top.plot(winner, row, marker="o", **style)
        top.set_yticks(range(len(z)), [f"Z = {v:+}, straddles" if v else "Z = 0, stays" for v in z])
        top.yaxis.tick_right()
        top.set_title("● winner   ○ loser   ··· straddler", fontsize="medium")
        bottom.stairs(scores, edges, fill=True, color="#a9cdee")
        bottom.plot(threshold, abs(z.mean()), marker="o", color="black", clip_on=False)
        bottom.set(ylabel="score", ylim=(0, 1), xlim=edges[[0, -1]])
        bottom.set_xlabel(feature, parse_math=False)
        for axes in (top, bottom):
            axes.axvline(threshold, color="black")
        left = (pairs <= threshold).all(1).sum()
        caption = (
            f"Is {feature} ≤ {threshold:g}? Z is +1 for {(z > 0).sum()}, −1 for {(z < 0).sum()} "
            f"and 0 for {(z == 0).sum()}, so the score is |{z.sum()}| / {len(z)} = "
            f"{abs(z.mean()):.2f} (the best is {max(scores):.2f}). The straddlers leave. Of the "
            f"rest, the left branch gets {left} and the right {(z == 0).sum() - left}."
        )
        return Scene(caption, figure)

    start = float(f"{edges[0] + 0.8 * np.ptp(edges):.3g}")
    start = min(max(start, edges[0]), edges[-1])
    return Explorer(scene, [Control("Threshold", edges[0] - margin, edges[-1] + margin, start)])


def _z(pairs: Floats, threshold: float) -> Floats:
    """+1 where only the winner goes left, and −1 where only the loser does."""
    return (pairs <= threshold) @ np.array([1, -1])
