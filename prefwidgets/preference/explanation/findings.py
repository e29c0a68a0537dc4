"""What the answers show, in sentences, as the widget and the report give them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from prefwidgets.preference.analysis import Analysis
from prefwidgets.preference.explanation.reasons import (
    TradeOff,
    reasons,
    shape_in_words,
    slopes,
    trade_off,
)
from prefwidgets.preference.questions.strategies import OPENING
from prefwidgets.preference.tree.reference import FIRM, LIKELY

STEADY = 0.95
"""A feature has a price once this share of draws agree on its direction."""


class Findings(NamedTuple):
    reasons: list[str]
    trade_offs: list[TradeOff]
    doubts: list[str]
    """Features that cannot be told apart yet, and assumptions that the answers go against."""
    given: list[str]
    """What is assumed and required."""


def findings(analysis: Analysis) -> Findings:
    table = reasons(analysis)
    likely = table[table["chance"] > LIKELY] if analysis.decided else table.iloc[:0]
    sentences = [
        f"{name} {'matters' if row.chance > FIRM else 'may matter'}: {row.says}."
        for name, row in likely.iterrows()
    ]
    return Findings(sentences, _trade_offs(analysis), _doubts(analysis), given(analysis))


def why(analysis: Analysis) -> str:
    """The weightiest reasons, in one short sentence."""
    table = reasons(analysis)
    for least, start in ((FIRM, "What matters most"), (LIKELY, "What may matter, as a guess")):
        if len(top := table[table["chance"] > least].head(2)):
            briefly = top["says"].str.split(", depending on").str[0]
            named = (f"{name} ({says})" for name, says in briefly.items())
            return f"{start}: {' and '.join(named)}."
    if analysis.domain.finite or analysis.is_survey or len(analysis.answers) <= OPENING:
        return "No reason is clear yet."
    return _leaning(analysis)


def _leaning(analysis: Analysis) -> str:
    """Round a space's favourite, something can plainly matter before any one dimension does."""
    hypotheses, features = analysis.hypotheses, analysis.domain.features
    if hypotheses.weights @ hypotheses.on.any(1) <= LIKELY:
        return "No reason is clear yet."
    weightiest = np.argsort(-analysis.effects.sizes.sum(1), kind="stable")[:2].tolist()
    named = (f"{features[j].name} ({shape_in_words(analysis, j)})" for j in weightiest)
    return f"Where the answers lean, as a first guess: {' and '.join(named)}."


def given(analysis: Analysis) -> list[str]:
    """What is assumed and required, in words."""
    directions = zip(analysis.domain.features, analysis.directions, strict=True)
    in_words = analysis.wording.direction
    assumed = [f"Assumed of {f.name}: {in_words(f, sign)}." for f, sign in directions if sign]
    return assumed + [f"Required: {each}." for each in analysis.requirements.each]


def _trade_offs(analysis: Analysis) -> list[TradeOff]:
    """Each likely reason in terms of one: the weightiest cost or, failing that, any number."""
    features, rising = analysis.domain.features, {}
    for column in np.argsort(-analysis.feature_effects.sizes.sum(1), kind="stable").tolist():
        if analysis.chances[column] > FIRM and features[column].kind != "category":
            share = np.mean(slopes(analysis, column) > 0)
            if max(share, np.mean(slopes(analysis, column) < 0)) > STEADY:
                rising[column] = share > 0.5
    numbers = [column for column in rising if features[column].kind == "number"]
    if not numbers or not analysis.decided:
        return []
    per = min(numbers, key=lambda column: rising[column])
    return [trade_off(analysis, features[j].name, features[per].name) for j in rising if j != per]


def _doubts(analysis: Analysis) -> list[str]:
    features = analysis.domain.features
    doubts = [
        f"The answers cannot yet tell {features[a].name} from {features[b].name}: the two have "
        "moved together, so either could be the reason."
        for a, b in analysis.confounded
    ]
    if any(analysis.directions) and analysis.decided:
        unassuming = replace(analysis, settings={**analysis.settings, "assume": {}})
        doubts += [
            f"The answers go against the assumption about {feature.name}: by them alone, "
            f"{analysis.wording.direction(feature, -sign)}."
            for j, (feature, sign) in enumerate(zip(features, analysis.directions, strict=True))
            if sign and np.mean(sign * slopes(unassuming, j) < 0) > FIRM
        ]
    return doubts
