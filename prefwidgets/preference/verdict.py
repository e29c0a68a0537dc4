"""A study's conclusion in words, as its widget and its report give it."""

from typing import NamedTuple

from prefwidgets.preference.analysis import Analysis
from prefwidgets.preference.explanation.confidence import Confidence, confidence
from prefwidgets.preference.explanation.findings import why
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.preference.tree.nodes import Fork
from prefwidgets.preference.wording import Wording

WORTH_STATING = 0.2
"""A lower chance of being the best would read as a verdict against the favourite."""


class Verdict(NamedTuple):
    favourite: str
    sure: str
    settled: bool
    why: str
    trust: str


def verdict(study: PreferenceStudy) -> Verdict | None:
    """The favourite, how sure that is, the reasons, and how far to believe the tree."""
    analysis = study._analysis
    if (sure := confidence(analysis)) is None or analysis.favourite is None:
        return None
    if len(study.raters) > 1:  # a survey has nobody to tell that they can stop
        leading = analysis.domain.described(analysis.options[analysis.favourite])
        return Verdict(leading, "", False, why(analysis), _trust(analysis, sure))
    settled = sure.settled and analysis.settings["goal"] == "best"
    chance = sure.chance if analysis.domain.finite else None
    unseen = "" if analysis.favourite in analysis.shown else "You have not seen it yet. "
    return Verdict(
        favourite=analysis.domain.label(analysis.options[analysis.favourite]),
        sure=unseen + _how_sure(chance, settled, analysis.wording),
        settled=settled,
        why=why(analysis),
        trust=_trust(analysis, sure),
    )


def _how_sure(chance: float | None, settled: bool, wording: Wording) -> str:
    """In a space no chance is given, for some untried point is always a little better."""
    if settled:
        return f"You can stop: nothing else is likely to be much {wording.better}."
    if chance is None or chance < WORTH_STATING:
        return f"More answers may well find something {wording.better}."
    stated = f"{chance:.0%}" if chance < 0.995 else "over 99%"
    return f"Its chance of being the {wording.best} is {stated}."


def _trust(analysis: Analysis, sure: Confidence) -> str:
    tree = analysis.tree
    firm = [tree.is_firm(node) for node in tree.nodes() if isinstance(node, Fork)]
    if not firm:
        return "The tree has no split yet, so it explains nothing."
    if not any(firm):
        return "The tree is only a guess so far: none of its splits is firm."
    count = f"{sum(firm)} of the tree's {len(firm)} splits {'is' if sum(firm) == 1 else 'are'} firm"
    if all(firm):
        count = "Every split of the tree is firm"
    pairs = 5 * round(20 * sure.tree_accuracy)
    return f"{count}. It should order about {pairs}% of pairs rightly, where a coin gets 50%."
