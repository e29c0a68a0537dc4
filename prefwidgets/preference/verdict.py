"""A study's conclusion in words, as its widget and its report give it."""

from typing import NamedTuple

import numpy as np

from prefwidgets.preference.analysis import Analysis
from prefwidgets.preference.explanation.confidence import Confidence, confidence
from prefwidgets.preference.explanation.reasons import reasons, shape_in_words
from prefwidgets.preference.questions.strategies import OPENING
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.preference.tree.reference import FIRM, LIKELY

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
    option = analysis.options[analysis.favourite]
    why, trust = _why(analysis), _trust(analysis, sure)
    if len(study.raters) > 1:  # a survey has nobody to tell that they can stop
        return Verdict(analysis.domain.described(option), "", False, why, trust)
    settled = sure.settled and analysis.settings["goal"] == "best"
    unseen = "" if analysis.favourite in analysis.pairs.shown else "You have not seen it yet. "
    how_sure = unseen + _how_sure(analysis, sure.chance, settled)
    return Verdict(analysis.domain.label(option), how_sure, settled, why, trust)


def _how_sure(analysis: Analysis, chance: float, settled: bool) -> str:
    """In a space no chance is given, for some untried point is always a little better."""
    if settled:
        return f"You can stop: nothing else is likely to be much {analysis.wording.better}."
    if chance < WORTH_STATING or not analysis.domain.finite:
        return f"More answers may well find something {analysis.wording.better}."
    stated = f"{chance:.0%}" if chance < 0.995 else "over 99%"
    return f"Its chance of being the {analysis.wording.best} is {stated}."


def _why(analysis: Analysis) -> str:
    """The weightiest reasons, in one short sentence."""
    table = reasons(analysis)
    for least, start in ((FIRM, "What matters most"), (LIKELY, "What may matter, as a guess")):
        if len(top := table[table["chance"] > least].head(2)):
            briefly = top["says"].str.split(", depending on").str[0]
            named = (f"{name} ({says})" for name, says in briefly.items())
            return f"{start}: {' and '.join(named)}."
    # Round a space's favourite, something can plainly matter before any one dimension does.
    silent = analysis.domain.finite or analysis.is_survey or len(analysis.answers) <= OPENING
    if silent or analysis.hypotheses.weights @ analysis.hypotheses.on.any(1) <= LIKELY:
        return "No reason is clear yet."
    features = analysis.domain.features
    weightiest = np.argsort(-analysis.effects.sizes.sum(1), kind="stable")[:2].tolist()
    named = (f"{features[j].name} ({shape_in_words(analysis, j)})" for j in weightiest)
    return f"Where the answers lean, as a first guess: {' and '.join(named)}."


def _trust(analysis: Analysis, sure: Confidence) -> str:
    firm = [analysis.tree.is_firm(fork) for fork in analysis.tree.forks]
    if not firm:
        return "The tree has no split yet, so it explains nothing."
    if not any(firm):
        return "The tree is only a guess so far: none of its splits is firm."
    count = f"{sum(firm)} of the tree's {len(firm)} splits {'is' if sum(firm) == 1 else 'are'} firm"
    if all(firm):
        count = "Every split of the tree is firm"
    pairs = 5 * round(20 * sure.tree_accuracy)
    return f"{count}. It should order about {pairs}% of pairs rightly, where a coin gets 50%."
