"""Several raters: a tree for all and for each, where they agree, and a prior for a newcomer."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.features import encode, infer_features, to_codes
from prefwidgets.files import FilePath
from prefwidgets.numerics import Floats
from prefwidgets.preference.answers import Answer
from prefwidgets.preference.comparisons import Comparisons
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.preference.tree.model import PreferenceTree

Source = PreferenceStudy | FilePath | bytes

ANCHORS, COMPONENTS = 300, 10
"""A prior covers this many of the most compared options, and this many principal components."""
LEAD_PER_WIN = 6.0
"""The lead that one win stands for in `_tastes`, in units of the noise."""
ATTRIBUTE_RIDGE = 30.0
"""It takes some dozens of raters with an attribute to move a newcomer's prior far."""


class Panel:
    """A study whose answers name their raters, with optional `attributes`, a row for each rater."""

    def __init__(self, study: PreferenceStudy, attributes: pd.DataFrame | None = None) -> None:
        self.study, self.attributes = study, attributes
        self._analysis = study.analysis
        self._answers: dict[Any, dict[int, Answer]] = defaultdict(dict)
        for number, answer in self._analysis.answers.items():
            self._answers["anonymous" if answer.rater is None else answer.rater][number] = answer
        if not self._analysis.comparisons:
            raise ValueError("A panel needs answers, and there are none.")

    @classmethod
    def merge(
        cls,
        sources: Mapping[Any, Source] | Iterable[Source] | FilePath,
        attributes: pd.DataFrame | None = None,
    ) -> Self:
        """Merge studies, journals or a folder of them. The sources are left as they are.

        Answers with no rater take their source's key, or its file's name. A journal that is given
        twice, or with an earlier copy of itself, counts once. Namesakes are kept apart.
        """
        if isinstance(sources, str | PathLike):
            path = Path(sources).expanduser()
            sources = sorted(path.glob("*.jsonl")) if path.is_dir() else [path]
        named = sources.items() if isinstance(sources, Mapping) else ((None, s) for s in sources)
        studies: dict[Any, PreferenceStudy] = {}
        for number, (name, source) in enumerate(named, 1):
            study = source if isinstance(source, PreferenceStudy) else PreferenceStudy.load(source)
            name = name if name is not None else Path(study.path or f"rater {number}").stem
            if not any(each.continues(study) for each in studies.values()):
                studies = {key: each for key, each in studies.items() if not study.continues(each)}
                studies[f"{name} ({number})" if name in studies else name] = study
        if not studies:
            raise ValueError("There is nothing to merge. Give at least one journal.")
        first, answers, seen = next(iter(studies.values())), [], set[Any]()
        for name, study in studies.items():
            theirs = _translated(name, study, first)
            if not theirs:
                warnings.warn(f"{name} has no answers.", stacklevel=2)
            twins = seen & {answer.rater for answer in theirs}
            seen |= {answer.rater for answer in theirs}
            answers += [
                a._replace(rater=f"{a.rater} ({name})") if a.rater in twins else a for a in theirs
            ]
        return cls(first.with_answers(answers), attributes)

    @property
    def raters(self) -> list[Any]:
        return [*self._answers]

    @property
    def tree(self) -> PreferenceTree:
        """The tree for everyone."""
        return self._analysis.tree

    @cached_property
    def trees(self) -> dict[Any, PreferenceTree]:
        """A tree for each rater."""
        return {who: replace(self._analysis, answers=a).tree for who, a in self._answers.items()}

    def of(self, *raters: Any) -> PreferenceStudy:
        """A study of these raters' answers alone."""
        for rater in set(raters) - self._answers.keys():
            raise ValueError(f"There is no rater {rater!r}. Use one such as {self.raters[:5]}.")
        return self.study.with_answers(a for who in raters for a in self._answers[who].values())

    def agreement(self, raters: Sequence[Any] | None = None) -> pd.DataFrame:
        """The rank correlation between each two raters' estimated utilities, from −1 to 1."""
        tastes = pd.DataFrame(self._tastes.T.round(9), columns=self.raters)
        return tastes[self.raters if raters is None else [*raters]].rank().corr()

    def divisive(self, count: int = 10) -> pd.DataFrame:
        """The pairs whose losing side has the most raters, and how many chose each side."""
        votes: dict[tuple[Option, Option], set[Any]] = defaultdict(set)
        for who, answers in self._answers.items():
            latest = {frozenset(a[:2]): a for a in answers.values() if a.decisive}
            for answer in latest.values():
                votes[answer.winner, answer.loser].add(who)
        number, label = self._analysis.numbers, self._analysis.domain.label
        rows = [
            (label(a), label(b), len(raters), len(votes[b, a]))
            for (a, b), raters in votes.items()
            if number[a] < number[b] and (b, a) in votes
        ]
        rows.sort(key=lambda row: (-min(row[2:]), max(row[2:])))
        return pd.DataFrame(rows[:count], columns=["a", "b", "chose a", "chose b"])

    def prior(
        self, domain: Domain, attributes: Mapping[str, Any] | None
    ) -> dict[Option, list[float]]:
        """For `warm_start`: by option, a newcomer's expected utility and principal components."""
        mean, axes = self._population
        if attributes is not None:
            mean = mean + self._effect_of(attributes)
        prior, own = {}, self._analysis.domain
        for anchor, row in zip(self._anchors, np.column_stack([mean, axes]).round(4), strict=True):
            try:
                prior[domain.option(own.stored(self._analysis.options[anchor]))] = row.tolist()
            except ValueError:
                continue  # the newcomer is not offered this option
        if len(prior) < 2:
            raise ValueError(
                "The panel compared other options than this study's. Use the same keys."
            )
        return prior

    @cached_property
    def _anchors(self) -> list[int]:
        seen = np.bincount(self._analysis.shown.ravel(), minlength=len(self._analysis.options))
        return sorted(np.argsort(-seen, kind="stable")[:ANCHORS].tolist())

    @cached_property
    def _tastes(self) -> Floats:
        """Each rater's utilities at the anchors, by kernel regression on leads of ±1 and 0.

        This is rough beside a fit of the blend, and quick enough for thousands of raters.
        """
        analysis, kernel = self._analysis, self._analysis.kernel
        position = {number: k for k, number in enumerate(analysis.answers)}
        involved = np.union1d(analysis.shown, self._anchors)
        covariance = kernel.for_anyone(analysis.rows.take(involved), analysis.rows.take(involved))
        shown, anchors = involved.searchsorted(analysis.shown), involved.searchsorted(self._anchors)
        tastes = np.zeros((len(self._answers), len(anchors)))
        for taste, answers in zip(tastes, self._answers.values(), strict=True):
            judged = {
                position[k]: a.choice == "tie" for k, a in answers.items() if a.choice != "skip"
            }
            winners, losers = shown[[*judged]].T
            own, pairs = Comparisons.tally(winners, losers, [*judged.values()]).compact()
            leads = pairs.lead_covariance(covariance[np.ix_(own, own)]) + np.diag(1 / pairs.counts)
            weights = pairs.gather(np.linalg.solve(leads, LEAD_PER_WIN * ~pairs.tied), len(own))
            taste[:] = covariance[np.ix_(anchors, own)] @ weights
        return tastes - tastes.mean(1, keepdims=True)

    @cached_property
    def _population(self) -> tuple[Floats, Floats]:
        """The mean taste, shrunk as if one more rater were indifferent, and its principal axes."""
        mean = self._tastes.sum(0) / (len(self._tastes) + 1)
        _, sizes, axes = np.linalg.svd(self._tastes - mean, full_matrices=False)
        return mean, (axes.T * sizes)[:, :COMPONENTS] / np.sqrt(len(self._tastes))

    def _effect_of(self, attributes: Mapping[str, Any]) -> Floats:
        """How such people differ from the mean, by ridge regression on the attributes given."""
        if self.attributes is None:
            raise ValueError("The panel has no attributes. Make it with Panel(study, attributes).")
        known = self.attributes.reindex(self.raters)
        features = [f for f in infer_features(known, [*attributes.keys()]) if f.used]
        rows = encode(features, to_codes(features, known))
        newcomer = encode(features, to_codes(features, pd.DataFrame([dict(attributes)])))[0]
        centred = rows - rows.mean(0)
        ridge = centred.T @ centred + ATTRIBUTE_RIDGE * np.eye(len(newcomer))
        return np.linalg.solve(ridge, newcomer - rows.mean(0)) @ (centred.T @ self._tastes)


def _translated(name: Any, study: PreferenceStudy, first: PreferenceStudy) -> list[Answer]:
    """A study's answers in terms of the first study's options, each with a rater."""
    theirs, ours = study.domain, first.domain
    keys = theirs.matches(ours) or dict.fromkeys(theirs.positions)
    if len(theirs.positions) != len(ours.positions):
        raise ValueError(
            f"{name} has {len(theirs.positions)} options, and the first journal has "
            f"{len(ours.positions)}. Merge only journals about the same options."
        )

    def same(option: Option) -> Option:
        try:
            return ours.option(keys.get(option, theirs.stored(option)))
        except ValueError:
            raise ValueError(
                f"{name} answered about {theirs.label(option)}, which is missing or different "
                "in the first journal. Merge only journals about the same options."
            ) from None

    return [
        Answer(same(a.left), same(a.right), a.choice, name if a.rater is None else a.rater)
        for a in study.analysis.answers.values()
    ]
