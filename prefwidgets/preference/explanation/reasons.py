"""What matters to a person, how it matters, and what one thing is worth in another."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.features import Feature
from prefwidgets.numerics import Floats
from prefwidgets.preference.analysis import Analysis
from prefwidgets.preference.knowledge import column_of
from prefwidgets.preference.models.effects import DRAWS
from prefwidgets.preference.models.posterior import Rows
from prefwidgets.preference.tree.reference import FIRM, LIKELY
from prefwidgets.preference.tree.splits import roundest

INTERVAL = (0.05, 0.95)
POINTS = 33
PEAKED = 0.3
"""A curve has a sweet spot if both its ends are below its top by this share of its height. A
third of that will do if they are very probably below it."""
UNCLEAR, IRRELEVANT = "not clear yet", "no sign that it matters"


def reasons(analysis: Analysis) -> pd.DataFrame:
    """By feature, weightiest first: the `chance` that it matters, its `weight`, and what it `says`.

    The weights are shares of the variance that the features explain. In a survey that is the
    variance between the options of one question.
    """
    features, sizes = analysis.domain.features, analysis.feature_effects.sizes.sum(1)
    columns = {
        "chance": analysis.chances,
        "weight": sizes / sizes.sum() if sizes.sum() > 1e-12 else 0 * sizes,
        "says": [_says(analysis, column) for column in range(len(features))],
    }
    table = pd.DataFrame(columns, pd.Index([f.name for f in features], name="feature"))
    return table.sort_values(["weight", "chance"], ascending=False, kind="stable")


def effect(analysis: Analysis, name: Any) -> pd.DataFrame:
    """How much each `value` of a feature adds to an option's utility, with a 90% interval.

    It is in the unit of the leaves, and zero for the average option.
    """
    column = column_of(analysis.domain, name)
    codes = _grid(analysis, column)
    draws = analysis.feature_effects.of(column, codes) * analysis.scale
    mean, (low, high) = draws.mean(0), np.quantile(draws, INTERVAL, axis=0)
    values = [analysis.domain.features[column].value(code) for code in codes]
    # Where a feature almost surely does nothing, a rare draw can carry the mean past an end.
    return pd.DataFrame({"value": values, "mean": mean.clip(low, high), "low": low, "high": high})


@dataclass(frozen=True, repr=False)
class TradeOff:
    """How much of `per` one more unit of `of` is worth, with a 90% interval.

    It is negative where more is disliked. An end is infinite if `per` may not matter at all.
    """

    of: Any
    per: Any
    value: float
    low: float
    high: float
    sentence: str = field(compare=False)

    def __repr__(self) -> str:
        return self.sentence


def trade_off(analysis: Analysis, of: Any, per: Any) -> TradeOff:
    """The ratio of two features' average slopes over the options."""
    features = analysis.domain.features
    a, b = column_of(analysis.domain, of), column_of(analysis.domain, per)
    if a == b:
        raise ValueError(f"A trade-off is between two features, and {of!r} is given twice.")
    for name in (features[j].name for j in (a, b) if features[j].kind == "category"):
        raise ValueError(
            f"{name!r} has no units to trade. For what each of its values is worth, "
            f"use effect({name!r})."
        )
    gain, price = analysis.feature_effects.slopes(a), analysis.feature_effects.slopes(b)
    price = price * np.sign(np.sign(price).sum())
    known = price > 0
    ratios = gain / np.where(known, price, 1)
    # A draw in which the second feature is worth nothing, or turns round, leaves the ratio open.
    low = np.quantile(np.where(known | (gain > 0), ratios, -np.inf), INTERVAL[0], method="lower")
    high = np.quantile(np.where(known | (gain < 0), ratios, np.inf), INTERVAL[1], method="higher")
    value = np.median(ratios[known]) if known.any() else np.nan
    numbers = float(value), float(low), float(high)
    sample = analysis.basis.shapes[a].sample
    step = float(10 ** np.floor(np.log10(sample.std() or 1)))
    step = step if (sample % 1).any() else max(step, 1)
    sentence = _in_words(features[a], step, features[b], *numbers)
    return TradeOff(features[a].name, features[b].name, *numbers, sentence)


def _in_words(of: Feature, step: float, per: Feature, value: float, low: float, high: float) -> str:
    if not np.isfinite([low, high]).all():
        return f"The answers cannot yet say what {of.name} is worth in {per.name}."
    sign = -1 if value < 0 else 1
    if of.kind == "boolean":
        step, gain = 1, f"{'Having' if sign > 0 else 'Avoiding'} “{of.name}”"
    else:
        step = step if of.kind == "number" else max(step, 1)
        gain = f"A {'rise' if sign > 0 else 'fall'} of {_amount(of, step)} in {of.name}"
    middle, *ends = (float(f"{sign * step * x:.2g}") for x in (value, low, high))
    between = " and ".join(f"{end + 0:,.12g}" for end in sorted(ends))
    return f"{gain} is worth about {_amount(per, middle)} in {per.name}, between {between}."


def _amount(feature: Feature, size: float) -> str:
    if feature.kind == "number":
        return feature.show(size)
    unit = "day" if feature.kind == "date" else "step"
    return f"{size:,.12g} {unit}{'s' * (size != 1)}"


def _grid(analysis: Analysis, column: int) -> Floats:
    """Every code that a feature takes or, if they are many, some that are spread as they are."""
    feature = analysis.domain.features[column]
    if feature.kind not in ("number", "date"):
        return np.arange(len(feature.levels) or 2, dtype=float)
    values = analysis.basis.shapes[column].sample
    if not analysis.domain.finite:  # on its own steps
        values = np.append(analysis.typical.codes[:, column], [feature.low, feature.high])
    if len(np.unique(values)) > POINTS:
        values = np.quantile(values, np.linspace(0, 1, POINTS), method="nearest")
    return np.unique(values)


def _says(analysis: Analysis, column: int) -> str:
    features, chance = analysis.domain.features, analysis.chances[column]
    if analysis.directions[column]:
        return analysis.wording.direction(features[column], analysis.directions[column])
    if chance <= LIKELY or not analysis.decided:
        return IRRELEVANT if chance < 0.2 and analysis.decided else UNCLEAR
    sizes = analysis.feature_effects.sizes[column]
    partner = np.where(np.arange(len(sizes)) == column, -1, sizes).argmax()
    shared = sizes[partner] if partner != column else 0
    if shared > 2 * sizes[column]:
        return f"depends on {features[partner].name}"
    depending = f", depending on {features[partner].name}" if shared > sizes[column] / 4 else ""
    return shape_in_words(analysis, column) + depending


def _curves(analysis: Analysis, column: int, codes: Floats) -> Floats:
    """Draws of a feature's effect. In a space they go through the favourite, and so include what
    only the points near it share."""
    if analysis.domain.finite or analysis.is_survey or analysis.warm:
        return analysis.feature_effects.of(column, codes)
    points = analysis.rows.codes[[analysis.mean.argmax()] * len(codes)]
    points[:, column] = codes
    rows = Rows.untried(points)
    return analysis.model.moments(rows, rows).draws(DRAWS)


def shape_in_words(analysis: Analysis, column: int) -> str:
    """Such as "less is better" or "best near 70", if the feature matters."""
    feature, wording = analysis.domain.features[column], analysis.wording
    codes = _grid(analysis, column)
    draws = _curves(analysis, column, codes)
    curve = draws.mean(0)
    if np.ptp(curve) < 1e-9:
        return "whether it is known matters" if feature.has_blanks else UNCLEAR
    if feature.kind == "category":
        best, worst = (feature.levels[k] for k in (curve.argmax(), curve.argmin()))
        return f"{best} is {wording.best}, {worst} {wording.worst}"
    for word, heights in ((wording.best, draws), (wording.worst, -draws)):
        top = heights.mean(0).argmax()
        drops = heights[:, [top]] - heights[:, [0, -1]]
        drop, sure = drops.mean(0).min() / np.ptp(curve), (drops > 0).all(1).mean() > FIRM
        # A survey's curve is free to turn at a value that was hardly ever offered.
        if drop > (PEAKED / 3 if sure else np.inf if analysis.is_survey else PEAKED):
            if feature.kind == "ordered" or (len(codes) < POINTS / 2 and not (codes % 1).any()):
                return f"{word} at {feature.show(feature.value(codes[top]))}"
            near = roundest(codes[top - 1], codes[top + 1])
            return f"{word} near {feature.show(feature.value(near))}"
    return wording.direction(feature, curve[-1] - curve[0])
