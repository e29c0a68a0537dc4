"""What a preference study has found, in the words and pictures of its widget's tabs."""

from collections.abc import Sequence

import numpy as np

from prefwidgets.preference.analysis import Analysis
from prefwidgets.preference.answers.answer import Answer
from prefwidgets.preference.explanation import diagnostics, pictures, svg
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.preference.tree.diagram import leaf_colour
from prefwidgets.preference.tree.fitted import Tree
from prefwidgets.preference.tree.nodes import Leaf
from prefwidgets.preference.tree.rules import liked_question, rule
from prefwidgets.preference.verdict import verdict
from prefwidgets.widgets.base import Json
from prefwidgets.widgets.choice.renderer import Renderer

PAGE = 25
"""How many rows a list has until the person asks for more."""


def conclusion(study: PreferenceStudy, renderer: Renderer) -> Json:
    """The favourite, and what is said of it."""
    analysis, said = study._analysis, verdict(study)
    found = {"circle": bool(diagnostics.circles(analysis, 1))}
    if said is None or analysis.favourite is None:
        return found | {"why": "Choose a card, and a tree of your reasons begins to grow."}
    favourite = renderer.named(analysis.options[analysis.favourite])
    title = analysis.wording.favourite.capitalize()
    return found | said._asdict() | {"favourite": favourite, "title": title}


def ranking(
    analysis: Analysis,
    renderer: Renderer,
    count: int = 4 * PAGE,
    tree: Tree | None = None,
    leaf: int | None = None,
) -> Json:
    """The first options, or the first of one leaf, on the scale that they share with the leaves."""
    tree = tree or analysis.tree
    leaves, reach = tree.option_leaves[analysis.order], pictures.reach(analysis)
    places = np.arange(len(leaves)) if leaf is None else np.flatnonzero(leaves == leaf)
    listed = places[:count]
    mean, sd = analysis.utilities(analysis.rows.take(analysis.order[listed]))
    rows = [
        {
            **renderer.named(analysis.options[analysis.order[place]]),
            "place": place + 1,
            "leaf": int(leaves[place]),
            "colour": leaf_colour(tree, leaves[place]),
            "interval": svg.interval_svg(mean[k], sd[k], tree.mean[leaves[place]], reach),
            "utility": f"{mean[k]:+z.2f} ± {sd[k]:.2f}",
        }
        for k, place in enumerate(listed.tolist())
    ]
    return {"rows": rows, "rest": len(places) - count, "axis": svg.axis_svg(reach)}


def answers(
    analysis: Analysis, renderer: Renderer, numbers: Sequence[int], count: int = PAGE
) -> Json:
    """These answers, the newest first."""
    doubted = {*np.compress(diagnostics.contradicted(analysis), [*analysis.answers])}
    rows = [
        {
            "number": int(number),
            "left": renderer.named((answer := analysis.answers[number]).left),
            "right": renderer.named(answer.right),
            "choice": answer.choice,
            "ranking": bool(answer.ranking or answer.offered) and _in_order(analysis, answer),
            "aside": _aside(answer),
            "doubt": number in doubted and "Your other answers go against this.",
        }
        for number in sorted(numbers, reverse=True)[:count]
    ]
    return {"rows": rows, "rest": len(numbers) - count}


def node(analysis: Analysis, renderer: Renderer, tree: Tree, number: int) -> Json:
    """A leaf's options, or the answers behind a split."""
    picked = tree.nodes[number]
    if isinstance(picked, Leaf):
        wins, losses = tree.leaves.loc[picked.id, ["wins", "losses"]]
        record = f"It won {wins:,} and lost {losses:,} against other leaves."
        says = f"Leaf {picked.id}: {rule(picked.path)}. {record}"
        return {"says": says, "options": ranking(analysis, renderer, PAGE, tree, picked.id)}
    behind = np.compress(diagnostics.parted(analysis, picked), [*analysis.answers])
    says = (
        f"“{liked_question(picked)}” parts the two options of these answers. "
        f"Yes won {picked.agreeing:,}, and no {picked.contradicted:,}."
    ) + " It is only a guess so far." * (not tree.is_firm(picked))
    return {"says": says, "answers": answers(analysis, renderer, behind.tolist())}


def reasons(analysis: Analysis) -> Json:
    return pictures.reasons_in_pictures(analysis) | {"rules": analysis.tree.rules()}


def _in_order(analysis: Analysis, answer: Answer) -> str:
    """An answer about more than a pair, which can be withdrawn but not changed."""
    if answer.choice in ("skip", "none"):
        return f"None of {', '.join(map(analysis.domain.label, answer.options))}"
    if answer.offered:
        return " over ".join(", ".join(map(analysis.domain.label, each)) for each in answer.places)
    return answer.in_order(analysis.domain.label)


def _aside(answer: Answer) -> str:
    """Who gave it, and how often."""
    parts = [] if answer.rater is None else [str(answer.rater)]
    return ", ".join(parts + [f"{answer.times:,g} times"] * (answer.times != 1))
