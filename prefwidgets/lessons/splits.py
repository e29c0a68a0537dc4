"""How a split is chosen: a threshold, each comparison's Z, and the score."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from prefwidgets.numerics import Floats
from prefwidgets.tables import numbers, require_columns
from prefwidgets.widgets.explorer.widget import Control, Explorer, Scene

COLOURS = {1: "#1769c2", -1: "#d9730d", 0: "#444444"}


def choosing_a_split(winners: pd.DataFrame, losers: pd.DataFrame, feature: str) -> Explorer:
    """Drag a threshold, and see each comparison's Z and the consistency score.

    Args:
        winners: The option that won each comparison.
        losers: The option that it beat, row for row.
        feature: A column of numbers in both.

    Returns:
        A widget with a slider. Its `scene(threshold)` is a still.

    Raises:
        ValueError: Unless the feature is known in 1 to 40 comparisons, and varies.
    """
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
        figure = Figure((7.5, 1.7 + 0.16 * len(pairs)), layout="constrained")
        curve, rows = figure.subplots(2, sharex=True, height_ratios=[1, 0.16 * len(pairs) + 0.2])
        for row, ((winner, loser), value) in enumerate(zip(pairs, z, strict=True)):
            style = {"color": COLOURS[value], "linestyle": ":" if value else "-"}
            rows.annotate(
                "", (winner, row), (loser, row), arrowprops={"arrowstyle": "-|>", **style}
            )
        labels = [f"Z = {value:+}, straddles" if value else "Z = 0, stays" for value in z]
        rows.set_yticks(range(len(z)), labels, size="small")
        rows.set_ylim(-0.7, len(z) - 0.3)
        rows.yaxis.tick_right()
        rows.set_xlabel(f"{feature}: each arrow goes from a loser to its winner", parse_math=False)
        curve.stairs(scores, edges, fill=True, color="#a9cdee")
        curve.plot(threshold, abs(z.mean()), marker="o", color="black", clip_on=False)
        curve.set(ylabel="score", ylim=(0, 1), xlim=edges[[0, -1]])
        for axes in (curve, rows):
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
    low, high = (float(f"{x:.12g}") for x in (edges[0] - margin, edges[-1] + margin))  # as typed
    return Explorer(scene, [Control("Threshold", low, high, start)])


def _z(pairs: Floats, threshold: float) -> Floats:
    """+1 where only the winner goes left, and −1 where only the loser does."""
    return (pairs <= threshold) @ np.array([1, -1])
