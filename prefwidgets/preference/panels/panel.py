"""Several raters: what they like together, the kinds of taste among them, and each one's own."""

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
from prefwidgets.domain.values import plain
from prefwidgets.files import FilePath
from prefwidgets.preference import frames
from prefwidgets.preference.answers.answer import Answer
from prefwidgets.preference.answers.pairs import Pairs
from prefwidgets.preference.crowd.divisive import split_votes
from prefwidgets.preference.crowd.mixture import Directions, Mixtures
from prefwidgets.preference.crowd.model import Crowd
from prefwidgets.preference.crowd.newcomer import newcomer_prior
from prefwidgets.preference.models.posterior import Rows
from prefwidgets.preference.panels.merging import Journals, counterparts, only_name, with_late_name
from prefwidgets.preference.panels.segments import Segments
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.preference.tree.model import PreferenceTree

Source = PreferenceStudy | FilePath | bytes

ANCHORS = 300
"""Raters are compared, and a warm start is given, at this many of the most compared options."""
MOST_SEGMENTS = 12


class Panel:
    """A study's raters, with its answers as they are now. `attributes` has a row for each rater."""

    def __init__(self, study: PreferenceStudy, attributes: pd.DataFrame | None = None) -> None:
        self.study, self.attributes = study, attributes
        self._everyone = study.analysis
        name = only_name(self._everyone.answers.values())
        self._answers: dict[Any, dict[int, Answer]] = defaultdict(dict)
        for number, answer in self._everyone.answers.items():
            who = with_late_name(answer, name)
            self._answers["anonymous" if who is None else who][number] = answer
        self._segments: dict[int | None, Segments] = {}
        if not self._everyone.comparisons:
            raise ValueError("A panel needs answers, and there are none.")

    @classmethod
    def merge(
        cls,
        sources: Mapping[Any, Source] | Iterable[Source] | FilePath,
        attributes: pd.DataFrame | None = None,
    ) -> Self:
        """Merge studies, journals or a folder of them. The sources are left as they are.

        Answers with no rater take their source's key, or its file's name. An answer counts once,
        however many copies or earlier merges hold it. Namesakes are kept apart.
        """
        if isinstance(sources, str | PathLike):
            path = Path(sources).expanduser()
            sources = sorted(path.glob("*.jsonl")) if path.is_dir() else [path]
        named = sources.items() if isinstance(sources, Mapping) else ((None, s) for s in sources)
        journals = Journals()
        for number, (name, source) in enumerate(named, 1):
            study = source if isinstance(source, PreferenceStudy) else PreferenceStudy.load(source)
            stem = Path(study.path or f"rater {number}").stem
            journals.add(stem if name is None else name, study, typed=name is not None)
        if not journals.studies:
            raise ValueError("There is nothing to merge. Give at least one journal.")
        if odd := journals.odd:
            raise ValueError(
                f"Not about the same options as the rest: {', '.join(map(str, odd[:10]))}. "
                "Leave out what is from another study."
            )
        return cls(journals.merged(), attributes)

    @property
    def raters(self) -> list[Any]:
        return [*self._answers]

    @property
    def tree(self) -> PreferenceTree:
        """The tree for everyone."""
        return self._everyone.tree

    @cached_property
    def trees(self) -> dict[Any, PreferenceTree]:
        """A tree for each rater, from their own answers. `score` predicts them far better."""
        return {who: replace(self._everyone, answers=a).tree for who, a in self._answers.items()}

    def of(self, *raters: Any) -> PreferenceStudy:
        """A study of these raters' answers alone."""
        chosen = (self._answers[self._checked(who)] for who in raters)
        return self.study.with_answers(a for answers in chosen for a in answers.values())

    def segments(self, k: int | None = None) -> Segments:
        """The kinds of taste among the raters: as many as the answers bear out, or else `k`.

        Where all share one taste, there are none.
        """
        most = min(len(self._judges), MOST_SEGMENTS)
        if k is not None and (k not in range(1, most + 1) or isinstance(k, bool)):
            raise ValueError(f"k must be a whole number from 1 to {most}, or None, not {k!r}.")
        if k not in self._segments:
            self._segments[k] = self._segmented(k)
        return self._segments[k]

    def _segmented(self, k: int | None) -> Segments:
        members, careless, _ = (
            self._mixtures.best if k is None else self._mixtures.of(int(k))
        ).everyone
        members = members[:, : 0 if k is None and members.shape[1] == 1 else None]
        raters = pd.Index(self._judges, name="rater", tupleize_cols=False)
        return Segments(self._everyone, self._answers, pd.DataFrame(members, raters), 1 - careless)

    def score(self, options: pd.DataFrame | Sequence[Any], rater: Any = None) -> pd.DataFrame:
        """As `study.score`, for everyone or for one rater, who borrows from people like them."""
        scores = frames.scores(self._everyone, options)
        if rater is None or self._checked(rater) not in self._judges or len(self._judges) < 2:
            return scores
        rows, _ = frames.rows_of(self._everyone, options)
        mean, sd = self._mixtures.best.personal(
            self._judges.index(plain(rater)), rows, self._anchors
        )
        scale, average = self._everyone.scale, self._everyone.utilities(self._anchors)[0].mean()
        return scores.assign(mean=average + mean * scale, sd=sd * scale)

    def careless(self) -> pd.DataFrame:
        """The raters whose answers are more likely random than any taste's, with that `chance`."""
        chances = self._mixtures.best.everyone.careless
        counts = [len(self._answers[who]) for who in self._judges]
        raters = pd.Index(self._judges, name="rater", tupleize_cols=False)
        found = pd.DataFrame({"chance": chances, "answers": counts}, raters)
        return found[chances > 0.5].sort_values("chance", ascending=False)

    def agreement(self, raters: Sequence[Any] | None = None) -> pd.DataFrame:
        """The rank correlation between each two raters' own utilities, from −1 to 1."""
        chosen = self.raters if raters is None else [*map(self._checked, raters)]
        return self._own_tastes.reindex(columns=chosen).rank().corr()

    def divisive(self, count: int = 10) -> pd.DataFrame:
        """The pairs that really divide people, and how many chose each side.

        The smaller side must be clearly more than a tenth of the votes, which takes at least three.
        """
        analysis = self._everyone
        votes = split_votes(analysis.pairs, analysis.answers, analysis.rows, self._mixtures)[:count]
        names = {
            side: [analysis.domain.label(analysis.options[k]) for k in votes[side]] for side in "ab"
        }
        return votes.assign(**names)

    def prior(
        self, domain: Domain, attributes: Mapping[str, Any] | None
    ) -> dict[Option, list[float]]:
        """For `warm_start`: by option, a newcomer's expected utility, then the ways to differ."""
        ours = self._everyone.domain
        options = [self._everyone.options[k] for k in self._anchors.ids]
        theirs = ours.namesakes(domain) | counterparts(ours, domain, options)
        if len(theirs.keys() & {*options}) < 2:
            raise ValueError(
                "The panel compared other options than this study's. Use the same table."
            )
        if attributes is not None and self.attributes is None:
            raise ValueError("The panel has no attributes. Make it with Panel(study, attributes).")
        people = None if self.attributes is None else self.attributes.reindex(self._judges)
        prior = newcomer_prior(self._mixtures.best, self._anchors, people, attributes)
        rows = zip(options, prior.round(4).tolist(), strict=True)
        return {theirs[option]: row for option, row in rows if option in theirs}

    def _checked(self, rater: Any) -> Any:
        if plain(rater) not in self._answers:
            raise ValueError(f"There is no rater {rater!r}. Use one such as {self.raters[:5]}.")
        return plain(rater)

    @cached_property
    def _directions(self) -> Directions:
        named = {
            number: answer if answer.rater == who else answer._replace(rater=who)
            for who, answers in self._answers.items()
            for number, answer in answers.items()
            if answer.choice != "skip"
        }
        everyone = self._everyone
        pairs = Pairs.of(named, everyone.numbers)
        return Directions(Crowd(everyone.basis, everyone.rows, pairs), everyone.rows)

    @property
    def _judges(self) -> list[Any]:
        """The raters who did not skip everything."""
        return self._directions.pairs.raters

    @cached_property
    def _mixtures(self) -> Mixtures:
        return Mixtures(self._directions)

    @cached_property
    def _anchors(self) -> Rows:
        rows = self._everyone.rows
        seen = np.bincount(self._everyone.pairs.shown.ravel(), minlength=len(rows.ids))
        return rows.take(np.sort(np.argsort(-seen, kind="stable")[:ANCHORS]))

    @cached_property
    def _own_tastes(self) -> pd.DataFrame:
        return pd.DataFrame(
            self._directions.unaided(self._anchors).T.round(9), columns=self._judges
        )

    def __repr__(self) -> str:
        return f"<Panel: {len(self._answers):,} raters, {len(self._everyone.answers):,} answers>"
