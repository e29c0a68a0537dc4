"""A simulated respondent on a two-dimensional landscape, with what the models make of it."""

from functools import cache

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from scipy.stats import rankdata, spearmanr

from prefwidgets.datasets.landscapes import LANDSCAPES, Landscape
from prefwidgets.lessons.history import after
from prefwidgets.numerics import Floats
from prefwidgets.preference.respondent import Respondent
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.preference.tree.model import PreferenceTree
from prefwidgets.widgets.explorer.widget import Control, Explorer, Scene

_SIDE = 60
_TICKS = (np.arange(_SIDE) + 0.5) / _SIDE
_GRID = pd.DataFrame({"x": np.tile(_TICKS, _SIDE), "y": np.repeat(_TICKS, _SIDE)})


def autoplay(landscape: str = "branin", strategy: str = "tree", seed: int = 0) -> Explorer:
    """Play forty questions, with the tree's leaves drawn over a simulated person's true taste.

    Args:
        landscape: The taste: "branin", "levy", "holder" or "de-jong".
        strategy: How the questions are chosen, as for a `PreferenceStudy`.
        seed: It fixes the questions and the answers.

    Returns:
        A widget with a slider. Its `scene(count)` is a still.

    Raises:
        ValueError: If there is no such landscape or strategy.
    """
    truth, study = _interviewed(landscape, strategy, 40, seed)

    def scene(count: float) -> Scene:
        then = after(study, count)
        pair, best, shown = then.ask(), then.best(), then._analysis.rows.codes
        figure = Figure((4.4, 4.7), layout="constrained")
        axes = figure.add_subplot(xlabel="x", ylabel="y")
        _paint(axes, -truth.regret(_GRID), "darker is liked more")
        _outline(axes, then.tree, numbered=True)
        axes.plot(*shown.T, "k.", markeredgecolor="white", markersize=8, label="shown")
        axes.plot(*np.transpose([pair.left, pair.right]), "o-", color="#d9730d", label="next pair")
        caption = f"Next: {pair.reason}"
        if best is not None:
            _star(axes, best, 17)
            regret = truth.regret(best)[0]
            caption = f"After {count:g} answers, the favourite is {regret:.2f} sd short. {caption}"
        figure.legend(loc="outside lower center", ncols=3, frameon=False)
        return Scene(caption, figure, then.diagram(pair))

    return Explorer(scene, [Control("Answers", 0, len(study.answers), 0, step=1)], playable=True)


def tree_against_gp(landscape: str = "branin", seed: int = 0) -> Explorer:
    """Set the tree beside BoTorch's PairwiseGP, given the same random comparisons.

    Args:
        landscape: The taste: "branin", "levy", "holder" or "de-jong".
        seed: It fixes the comparisons.

    Returns:
        A widget with a slider. Its `scene(count)` is a still. Both need the `botorch` extra.

    Raises:
        ValueError: If there is no such landscape.
    """
    truth, study = _interviewed(landscape, "random", 100, seed)
    taste = -truth.regret(_GRID)

    @cache
    def scene(count: float) -> Scene:
        then = after(study, count)
        figure = Figure((9.6, 3.5), layout="constrained")
        first, second, third = figure.subplots(1, 3, sharey=True)
        _paint(first, taste, f"true taste ({landscape})")
        findings = []
        for axes, strategy, name in ((second, "tree", "The tree"), (third, "gp", "The GP")):
            then.change_settings(strategy=strategy)
            utility, best = then.score(_GRID)["mean"].to_numpy(), then.ranking().iloc[0][["x", "y"]]
            _paint(axes, utility, name.lower().replace("gp", "Gaussian process"))
            _star(axes, best, 15)
            findings.append(
                f"{name} has rank correlation {spearmanr(utility, taste).statistic:.2f} with the "
                f"truth, and its favourite is {truth.regret(best)[0]:.2f} sd short."
            )
        _outline(second, then.tree, numbered=False)
        return Scene(" ".join(findings), figure)

    return Explorer(scene, [Control("Comparisons", 10, len(study.answers), 40, step=10)])


def _interviewed(
    name: str, strategy: str, count: int, seed: int
) -> tuple[Landscape, PreferenceStudy]:
    if name not in LANDSCAPES:
        raise ValueError(f"There is no landscape {name!r}. Use one of {[*LANDSCAPES]}.")
    study = PreferenceStudy({"x": (0, 1), "y": (0, 1)}, strategy=strategy, seed=seed, max_depth=4)
    truth = LANDSCAPES[name]
    person = Respondent(lambda point: -truth.regret(point)[0], noise=0.1, seed=seed)
    person.answer(study, count)
    return truth, study


def _paint(axes: Axes, utility: Floats, title: str) -> None:
    """By rank, for comparisons say which is better and not by how much."""
    shades = rankdata(utility).reshape(_SIDE, _SIDE)
    axes.imshow(
        shades, "Blues", origin="lower", extent=(0, 1, 0, 1), vmin=0, vmax=1.25 * len(utility)
    )
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.set_title(title, fontsize="medium")


def _star(axes: Axes, best: pd.Series, size: int) -> None:
    axes.plot(*best, "*", color="gold", markeredgecolor="black", markersize=size, label="favourite")


def _outline(axes: Axes, tree: PreferenceTree, *, numbered: bool) -> None:
    for leaf, path in enumerate(tree._fitted.paths):
        box = np.array([[0.0, 1.0], [0.0, 1.0]])
        for split, answer in path:
            box[split.column, int(answer)] = split.threshold
        axes.add_patch(Rectangle(tuple(box[:, 0]), *np.ptp(box, axis=1), fill=False))
        if numbered:
            chip = {"boxstyle": "round,pad=0.15", "color": "white", "alpha": 0.85}
            axes.annotate(
                str(leaf), tuple(box.mean(1)), ha="center", va="center", size=8, bbox=chip
            )
