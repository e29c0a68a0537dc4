"""A preference study in pictures, for its widget and its report: the tree, and the reasons."""

import math
from collections.abc import Sequence
from dataclasses import replace
from textwrap import shorten
from typing import Any

import numpy as np

from prefwidgets.domain.base import Option
from prefwidgets.preference.analysis import Analysis
from prefwidgets.preference.explanation import findings, svg
from prefwidgets.preference.explanation.reasons import effect, reasons
from prefwidgets.preference.tree.diagram import Marks, draw, leaf_reach
from prefwidgets.preference.tree.dot import Diagram
from prefwidgets.preference.tree.fitted import Tree
from prefwidgets.preference.tree.reference import LIKELY

MOST_EFFECTS = 6


def tree_diagram(
    analysis: Analysis,
    cards: Sequence[Option] = (),
    before: Tree | None = None,
    *,
    unrestricted: bool = False,
) -> Diagram:
    """The tree, marked with the favourite, two cards, and what differs from `before`.

    By default that is the tree before the last answer.
    """
    tree = tree_of(analysis, unrestricted)
    if before is None:
        earlier = dict([*analysis.answers.items()][:-1])
        before = tree_of(replace(analysis, answers=earlier), unrestricted)
    favourite = None if analysis.favourite is None else int(tree.option_leaves[analysis.favourite])
    held = tree.route(analysis.domain.codes_of(cards)).tolist() if cards else ()
    ends = max(reach(analysis), leaf_reach(tree))
    return draw(tree, Marks(analysis.order, favourite, held, before, ends, analysis.wording))


def tree_of(analysis: Analysis, unrestricted: bool) -> Tree:
    return analysis.unrestricted_tree if unrestricted else analysis.tree


def reach(analysis: Analysis) -> int:
    """The utility at either end of the one scale that the leaves and the ranking are drawn on."""
    if analysis.settings["strategy"] == "tree" or not analysis.options:
        return leaf_reach(analysis.tree)
    ends = (analysis.mean[analysis.order] - analysis.mean.mean()) * analysis.scale
    return max(leaf_reach(analysis.tree), math.ceil(np.abs(ends).max(initial=0)))


def reasons_in_pictures(analysis: Analysis) -> dict[str, Any]:
    """The features that probably matter, their trade-offs and the doubts, as words and SVG."""
    table = reasons(analysis)
    likely = table[(table["chance"] > LIKELY) & analysis.decided].head(MOST_EFFECTS)
    curves = {name: effect(analysis, name) for name in likely.index}
    height = max([0, *(each[["low", "high"]].abs().max(axis=None) for each in curves.values())])
    features = {feature.name: feature for feature in analysis.domain.features}
    effects = [
        {
            "name": str(name),
            "says": row["says"],
            "evidence": f"{row['weight']:.0%} of the weight, "
            f"and {min(row['chance'], 0.99):.0%} likely to matter",
            "picture": svg.effect_svg(features[name], curves[name], height or 1),
        }
        for name, row in likely.iterrows()
    ]
    key = f"Higher, or further right, is {analysis.wording.wins}. Bands and bars are 90% intervals."
    others = [
        f"{says[0].upper()}{says[1:]}: {shorten(', '.join(map(str, rows.index)), 200)}."
        for says, rows in table.drop(likely.index).groupby("says", sort=False)
    ]
    trade_offs = [
        {"says": str(each), "picture": svg.trade_off_svg(each.value, each.low, each.high)}
        for each in findings.trade_offs(analysis)
        if math.isfinite(each.low + each.high)
    ]
    return {
        "effects": effects,
        "others": " ".join([key] * bool(effects) + others),
        "tradeOffs": trade_offs,
        "doubts": findings.doubts(analysis) + findings.given(analysis),
    }
