"""What the widget and the report point out unasked: trade-offs, doubts, and what was given."""

from dataclasses import replace

import numpy as np

from prefwidgets.preference.analysis import Analysis
from prefwidgets.preference.explanation.reasons import TradeOff, trade_off
from prefwidgets.preference.tree.reference import FIRM

STEADY = 0.95
"""A feature has a price once this share of draws agree on its direction."""


def given(analysis: Analysis) -> list[str]:
    """What is assumed and required, in words."""
    directions = zip(analysis.domain.features, analysis.directions, strict=True)
    in_words = analysis.wording.direction
    assumed = [f"Assumed of {f.name}: {in_words(f, sign)}." for f, sign in directions if sign]
    return assumed + [f"Required: {each}." for each in analysis.requirements.each]


def trade_offs(analysis: Analysis) -> list[TradeOff]:
    """Each likely reason in terms of one: the weightiest cost or, failing that, any number."""
    features, rising = analysis.domain.features, {}
    for column in np.argsort(-analysis.feature_effects.sizes.sum(1), kind="stable").tolist():
        if analysis.chances[column] > FIRM and features[column].kind != "category":
            slopes = analysis.feature_effects.slopes(column)
            if max(np.mean(slopes > 0), np.mean(slopes < 0)) > STEADY:
                rising[column] = np.mean(slopes > 0) > STEADY
    numbers = [column for column in rising if features[column].kind == "number"]
    if not numbers or not analysis.decided:
        return []
    per = min(numbers, key=lambda column: rising[column])
    return [trade_off(analysis, features[j].name, features[per].name) for j in rising if j != per]


def doubts(analysis: Analysis) -> list[str]:
    """Features that cannot be told apart yet, and assumptions that the answers go against."""
    features = analysis.domain.features
    found = [
        f"The answers cannot yet tell {features[a].name} from {features[b].name}: the two have "
        "moved together, so either could be the reason."
        for a, b in analysis.confounded
    ]
    if any(analysis.directions) and analysis.decided:
        unassuming = replace(analysis, settings={**analysis.settings, "assume": {}})
        found += [
            f"The answers go against the assumption about {feature.name}: by them alone, "
            f"{analysis.wording.direction(feature, -sign)}."
            for j, (feature, sign) in enumerate(zip(features, analysis.directions, strict=True))
            if sign and np.mean(sign * unassuming.feature_effects.slopes(j) < 0) > FIRM
        ]
    return found
