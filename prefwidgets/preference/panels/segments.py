"""The kinds of taste in a panel, each with its share, its tree, its reasons and its trade-offs."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from string import ascii_uppercase
from typing import Any

import numpy as np
import pandas as pd
import scipy

from prefwidgets.domain.features import Feature, infer_features
from prefwidgets.numerics import Floats
from prefwidgets.preference import frames
from prefwidgets.preference.analysis import Analysis
from prefwidgets.preference.explanation import reasons
from prefwidgets.preference.explanation.reasons import TradeOff
from prefwidgets.preference.tree.model import PreferenceTree
from prefwidgets.preference.tree.reference import LIKELY

FALSE_ALARM = 0.05
"""How often a segment may be described by an attribute that has nothing to do with it."""
SLIGHT = 0.01
"""A rater who is less likely than this to be in a segment is left out of it."""


class Segment:
    """People of one taste. Each rater's answers count by their chance of being among them.

    Attributes:
        name: Its letter.
        share: Of the raters, without the careless.
    """

    def __init__(
        self, name: str, share: float, everyone: Analysis, weights: pd.Series, who: list[str]
    ) -> None:
        self.name, self.share = name, share
        self._everyone, self._weights, self._who = everyone, weights, who

    @cached_property
    def _analysis(self) -> Analysis:
        # Not knowing who is a member loses information (Louis 1982). On simulated panels, keeping
        # this much of it makes the intervals hold.
        left = max((self._weights @ self._weights / self._weights.sum()) ** 3, 0.5)
        weights = (self._weights * left)[self._weights >= SLIGHT * self._weights.max()].to_dict()
        answers = {
            number: answer._replace(times=answer.times * weights[answer.rater])
            for number, answer in self._everyone.answers.items()
            if answer.rater in weights
        }
        return Analysis(self._everyone.domain, answers, self._everyone.settings, {})

    @property
    def tree(self) -> PreferenceTree:
        """The tree for these people."""
        return PreferenceTree._of(self._analysis.tree)

    def reasons(self) -> pd.DataFrame:
        """By feature, as `PreferenceStudy.reasons` gives them."""
        return reasons.reasons(self._analysis)

    def effect(self, feature: Any) -> pd.DataFrame:
        """How much each value of a feature adds for these people.

        Args:
            feature: Its name.

        Returns:
            Each `value`, with its `mean`, and the `low` and `high` of a 90% interval.
        """
        return reasons.effect(self._analysis, feature)

    def trade_off(self, feature: Any, per: Any) -> TradeOff:
        """What one more unit of a feature is worth to these people.

        Args:
            feature: A number or a yes/no feature.
            per: The feature to measure it in, such as the price.

        Returns:
            Its `value`, and the `low` and `high` of a 90% interval.
        """
        return reasons.trade_off(self._analysis, feature, per)

    def ranking(self) -> pd.DataFrame:
        """The options, best first, with the `mean` and `sd` of each."""
        return frames.ranking(self._analysis).drop(columns=["wins", "losses"])

    def score(self, options: pd.DataFrame | Sequence[Any]) -> pd.DataFrame:
        """The utility of any options to these people.

        Args:
            options: Rows with the features, or a list of keys.

        Returns:
            The `mean`, `sd` and `leaf` of each.
        """
        return frames.scores(self._analysis, options)

    @cached_property
    def summary(self) -> str:
        """What weighs most with them, their top options if those have names, and who they are."""
        found, analysis = self.reasons(), self._analysis
        found = found[(found["chance"] > LIKELY) & (found["weight"] >= 0.1)].head(3)
        said = [f"{name} ({row.weight:.0%}): {row.says}" for name, row in found.iterrows()]
        best = map(analysis.described, analysis.order[:3])
        if not said or analysis.domain.named:
            said.append(f"{analysis.wording.best}: {', '.join(best)}")
        return "; ".join([*said, *self._who])

    def __repr__(self) -> str:
        return f"Segment {self.name}, {self.share:.0%} of raters. {self.summary}"


class Segments:
    """The segments, largest first, by their letters or their positions."""

    def __init__(
        self,
        everyone: Analysis,
        members: pd.DataFrame,
        attributes: pd.DataFrame | None,
    ) -> None:
        careful = everyone.survey.population.tastes.careful
        sizes = careful @ members.to_numpy()
        order = np.argsort(-sizes, kind="stable")
        names = pd.Index([*ascii_uppercase[: len(sizes)]], name="segment")
        self.members = members.iloc[:, order].set_axis(names, axis=1)
        """Rater by segment: the chance that they are in it."""
        self.shares = pd.Series(sizes[order] / sizes.sum(), names, name="share")
        """Of the raters, without the careless."""
        self._each: dict[str, Segment] = {}
        for name, share in zip(names, self.shares, strict=True):
            weights = self.members[name] * careful
            self._each[name] = Segment(name, share, everyone, weights, _who(weights, attributes))

    def __getitem__(self, segment: str | int) -> Segment:
        if not isinstance(segment, str):
            return [*self][segment]
        if segment not in self._each:
            raise KeyError(f"There is no segment {segment!r}. There are {[*self._each]}.")
        return self._each[segment]

    def __iter__(self) -> Iterator[Segment]:
        return iter(self._each.values())

    def __len__(self) -> int:
        return len(self._each)

    @property
    def trees(self) -> dict[str, PreferenceTree]:
        """Each segment's tree, by its letter."""
        return {segment.name: segment.tree for segment in self}

    def reasons(self) -> pd.DataFrame:
        """Every segment's reasons, by segment and feature."""
        found = {segment.name: segment.reasons() for segment in self}
        return pd.concat(found, names=["segment"]) if found else pd.DataFrame()

    def trade_off(self, feature: Any, per: Any) -> pd.DataFrame:
        """What one more unit of a feature is worth in each segment.

        Args:
            feature: A number or a yes/no feature.
            per: The feature to measure it in, such as the price.

        Returns:
            By segment: its `share`, and the trade-off's `value`, `low` and `high`.
        """
        found = (segment.trade_off(feature, per) for segment in self)
        rows = [(each.value, each.low, each.high) for each in found]
        worth = pd.DataFrame(rows, self.shares.index, ["value", "low", "high"])
        return self.shares.to_frame().join(worth)

    def __repr__(self) -> str:
        return "\n".join(map(repr, self)) or "No segments: the answers show one kind of taste."


def _who(weights: pd.Series, attributes: pd.DataFrame | None) -> list[str]:
    """The attributes in which the members differ from the other raters by more than chance."""
    people = pd.DataFrame() if attributes is None else attributes.reindex(weights.index)
    found: list[tuple[float, str]] = []
    for feature in (each for each in infer_features(people) if each.used):
        known = people[feature.name].notna()
        found += _contrasts(feature, feature.codes(people[feature.name][known]), weights[known])
    least = -scipy.special.ndtri(FALSE_ALARM / 2 / max(len(found), 1))
    return [words for z, words in sorted(found, reverse=True)[:3] if z > least]


def _contrasts(feature: Feature, codes: Floats, inside: pd.Series) -> Iterator[tuple[float, str]]:
    """How many standard errors the members are from the rest, and that in words."""
    is_number = feature.kind in ("number", "date")
    for level in [0] if is_number else np.unique(codes):
        values = codes if is_number else 1.0 * (codes == level)
        if values.std() and inside.std():
            z = np.corrcoef(values, inside)[0, 1] * np.sqrt(len(values))
            ours, theirs = (np.average(values, weights=each) for each in (inside, 1 - inside))
            if is_number:
                ours, theirs = (feature.show(feature.value(each), 3) for each in (ours, theirs))
                yield abs(z), f"{feature.name} averages {ours}, against {theirs} for the rest"
            else:
                said = f"{feature.name} is {feature.show(feature.value(level))}"
                yield z, f"{said} for {ours:.0%}, against {theirs:.0%} of the rest"
