"""Several raters: what they like together, the kinds of taste among them, and each one's own."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.values import plain
from prefwidgets.domain.versions import namesakes
from prefwidgets.domain.withholding import CHOSEN, NOT_CHOSEN
from prefwidgets.files import FilePath
from prefwidgets.numerics import Floats
from prefwidgets.preference import frames
from prefwidgets.preference.analysis import Analysis
from prefwidgets.preference.crowd.divisive import split_votes
from prefwidgets.preference.crowd.likelihood import LOGITS
from prefwidgets.preference.crowd.mixture import Mixture
from prefwidgets.preference.crowd.newcomer import newcomer_prior
from prefwidgets.preference.crowd.population import Population
from prefwidgets.preference.models.posterior import Rows
from prefwidgets.preference.panels.attributes import indexed_by_rater
from prefwidgets.preference.panels.merging import Journals, by_rater, counterparts
from prefwidgets.preference.panels.segments import Segments
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.preference.tree.model import PreferenceTree
from prefwidgets.words import as_list

Source = PreferenceStudy | FilePath | bytes

ANCHORS = 300
"""Raters are compared, and a warm start is given, at this many of the most compared options."""
MOST_SEGMENTS, MOST_COMPARED = 12, 3000


class Panel:
    """The raters of a study, with its answers as they are now.

    Args:
        study: One whose answers have raters.
        attributes: A row for each rater, such as their age, to describe the segments by. Its
            index, or else one of its columns, has the raters' names as the answers give them.

    Raises:
        ValueError: If the study has no answers, or the attributes' rows are not its raters.

    Example:
        >>> survey = pw.datasets.made_up_survey([{"cost": -2}, {"cost": 2}], raters=20)
        >>> len(pw.Panel(pw.PreferenceStudy.from_choices(survey)).segments())
        2
    """

    def __init__(self, study: PreferenceStudy, attributes: pd.DataFrame | None = None) -> None:
        self.study = study
        self._everyone = study._analysis
        self._answers = by_rater(self._everyone.answers, "anonymous")
        self._segments: dict[int | None, Segments] = {}
        if not self._everyone.comparisons:
            raise ValueError("A panel needs answers, and there are none.")
        self.attributes = (
            None if attributes is None else indexed_by_rater(attributes, self._answers)
        )

    @classmethod
    def merge(
        cls,
        sources: Mapping[Any, Source] | Iterable[Source] | FilePath,
        attributes: pd.DataFrame | None = None,
    ) -> Self:
        """Merge studies, journals or a folder of them. The sources are left as they are.

        Answers with no rater take their source's key, or its file's name. An answer counts once,
        however many copies or earlier merges hold it. Namesakes are kept apart.

        Args:
            sources: Studies, paths or bytes, in a list or by rater; or a folder.
            attributes: A row for each rater, as for `Panel`.

        Returns:
            A panel, whose `study` has all the answers.

        Raises:
            ValueError: If there are no journals, or one is about other options than the rest.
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
        """Everyone who answered."""
        return [*self._answers]

    @property
    def tree(self) -> PreferenceTree:
        """The tree for everyone."""
        return PreferenceTree._of(self._everyone.tree)

    @cached_property
    def trees(self) -> dict[Any, PreferenceTree]:
        """A tree for each rater, from their own answers. `score` predicts them far better."""
        own = {who: replace(self._everyone, answers=a) for who, a in self._answers.items()}
        return {who: PreferenceTree._of(analysis.tree) for who, analysis in own.items()}

    def of(self, *raters: Any) -> PreferenceStudy:
        """Set some raters' answers apart.

        Args:
            *raters: Some of `raters`.

        Returns:
            A study in memory, with their answers alone.

        Raises:
            ValueError: If there is no such rater.
        """
        chosen = (self._answers[self._checked(who)] for who in raters)
        return self.study._with_answers(a for answers in chosen for a in answers.values())

    def segments(self, k: int | None = None) -> Segments:
        """Sum the raters up as kinds of taste.

        Args:
            k: How many, up to 12. By default, as many as the answers bear out, up to 6.

        Returns:
            The segments. Where all share one taste, there are none.

        Raises:
            ValueError: If `k` is more than 12, or than the raters.
        """
        most = min(len(self._judges), MOST_SEGMENTS)
        if k is not None and (k not in range(1, most + 1) or isinstance(k, bool)):
            raise ValueError(f"k must be a whole number from 1 to {most}, or None, not {k!r}.")
        if k not in self._segments:
            population = self._population
            mixture = Mixture.of(population, int(k)) if k else Mixture.best(population)
            members = pd.DataFrame(mixture.everyone(), self._index)
            if k is None and members.shape[1] == 1:
                members = members[[]]
            self._segments[k] = Segments(self._signed, members, self.attributes)
        return self._segments[k]

    def score(self, options: pd.DataFrame | Sequence[Any], rater: Any = None) -> pd.DataFrame:
        """The utility of any options, to everyone or to one rater.

        Args:
            options: Rows with the study's features, or a list of keys.
            rater: One of `raters`, who borrows from people like them where they said little.

        Returns:
            The `mean`, `sd` and `leaf` of each, on the scale of the study's ranking.

        Raises:
            ValueError: If there is no such rater, or a feature is missing.
        """
        scores = frames.scores(self._everyone, options)
        if rater is None or self._checked(rater) not in self._judges or len(self._judges) < 2:
            return scores
        rows, _ = frames.rows_of(self._everyone, options)
        columns = self._population.at(rows) - self._average
        draws = columns @ self._signed.survey.weights(plain(rater)) * self._everyone.scale / LOGITS
        return scores.assign(mean=draws.mean(1), sd=draws.std(1))

    def part_worths(self) -> pd.DataFrame:
        """Each rater's own weights, in log-odds, with what they borrow from people like them.

        Returns:
            A row for each rater. A number has one column, its slope for each unit. A category has
            a column for each level, such as "brand: Acme", beside its average level. Options with
            names have a column each for what their features leave, up to 64 columns in all.
        """
        population, columns = self._population, dict[Any, Floats]()
        design, (weights, own) = population.logit.design, population.part_worths()
        for j, term in enumerate(design.terms):
            name, lines = term.feature.name, weights[:, design.columns_of(j)[: term.lines]]
            if term.feature.kind == "category":
                levels = (f"{name}: {term.feature.value(code)}" for code in term.levels)
                columns |= dict(zip(levels, (lines - lines.mean(1, keepdims=True)).T, strict=True))
            else:
                columns[name] = lines[:, 0]
        for k, appeal in zip(population.options, own.T, strict=True):
            columns[self._everyone.domain.label(self._everyone.options[k])] = appeal
        if population.optional:
            columns["none of these"] = population.tastes.mean @ population.none
        return pd.DataFrame(columns, self._index)

    def careless(self) -> pd.DataFrame:
        """The raters whose answers are more likely random than those of any taste at all.

        Returns:
            By rater: that `chance`, and their number of `answers`.
        """
        counts = [len(self._answers[who]) for who in self._judges]
        chances = 1 - self._population.tastes.careful
        found = pd.DataFrame({"chance": chances, "answers": counts}, self._index)
        return found[chances > 0.5].sort_values("chance", ascending=False)

    def agreement(self, raters: Sequence[Any] | None = None) -> pd.DataFrame:
        """The rank correlation between each two raters' own utilities, from −1 to 1.

        Args:
            raters: Those to compare. By default, all.

        Returns:
            A square table, by rater.

        Raises:
            ValueError: For more than 3,000 raters.
        """
        chosen = self.raters if raters is None else [*map(self._checked, raters)]
        if len(chosen) > MOST_COMPARED:
            raise ValueError(
                f"At most {MOST_COMPARED:,} raters can be compared, and these are {len(chosen):,}. "
                "Pass raters=, or look at the segments."
            )
        judges = [who for who in dict.fromkeys(chosen) if who in self._judges]
        tastes = self._population.unaided(np.array([self._judges[who] for who in judges], np.intp))
        utilities = self._population.at(self._anchors) @ tastes.mean.T
        labels = pd.Index(chosen, tupleize_cols=False)
        ranks = pd.DataFrame(utilities.round(9), columns=judges).reindex(columns=labels).rank()
        unit = ((ranks - ranks.mean()) / ranks.std(ddof=0)).to_numpy()
        return pd.DataFrame((unit.T @ unit / len(unit)).clip(-1, 1), labels, labels)

    def divisive(self, count: int = 10) -> pd.DataFrame:
        """The pairs that really divide people, and how many chose each side.

        The smaller side must be clearly more than a tenth of the votes, which takes at least three.

        Args:
            count: How many pairs to list at most.

        Returns:
            A row for each pair, the most divisive first.
        """
        analysis = self._everyone
        votes = split_votes(analysis.pairs, analysis.answers, self._signed.survey)[:count].copy()
        for side in "ab":
            votes[side] = [analysis.described(k) for k in votes[side]]
        return votes

    def disclosure(self, include: Collection[Any] = ()) -> pd.DataFrame:
        """List what the panel's report would hold: the study's columns, then the attributes.

        Args:
            include: More columns to share. An attribute among them may describe the segments.

        Returns:
            By column: whether it `leaves`, `why`, and an `example`.
        """
        columns, chosen = self._included(include)
        rows = self.study.disclosure(columns)
        if self.attributes is None:
            return rows
        more = [
            (name in chosen, CHOSEN if name in chosen else NOT_CHOSEN, str(example))
            for name, example in self.attributes.iloc[0].items()
        ]
        people = pd.DataFrame(more, self.attributes.columns, rows.columns)
        return pd.concat([rows, people]).rename_axis("column")

    def _included(self, include: Collection[Any]) -> tuple[list[Any], list[Any]]:
        """Those of the names that are the study's, and those that are attributes."""
        names, ours = as_list(include), [column.name for column in self._everyone.domain.columns]
        chosen = [] if self.attributes is None else [n for n in self.attributes if n in names]
        return [name for name in names if name in ours or name not in chosen], chosen

    def _prior(
        self, domain: Domain, attributes: Mapping[str, Any] | None
    ) -> dict[Option, list[float]]:
        """For `warm_start`: by option, a newcomer's expected utility, then the ways to differ."""
        ours = self._everyone.domain
        options = [self._everyone.options[k] for k in self._anchors.ids]
        theirs = namesakes(ours, domain) | counterparts(ours, domain, options)
        if len(theirs.keys() & {*options}) < 2:
            raise ValueError(
                "The panel compared other options than this study's. Use the same table."
            )
        if attributes is not None and self.attributes is None:
            raise ValueError("The panel has no attributes. Make it with Panel(study, attributes).")
        people = None if self.attributes is None else self.attributes.reindex(self._index)
        prior = newcomer_prior(self._population, self._anchors, people, attributes)
        rows = zip(options, prior.round(4).tolist(), strict=True)
        return {theirs[option]: row for option, row in rows if option in theirs}

    def _checked(self, rater: Any) -> Any:
        if plain(rater) not in self._answers:
            raise ValueError(f"There is no rater {rater!r}. Use one such as {self.raters[:5]}.")
        return plain(rater)

    @cached_property
    def _signed(self) -> Analysis:
        """With a rater for every answer. If the study has that, its own models are shared."""
        if all(answer.rater is not None for answer in self._everyone.answers.values()):
            return self._everyone
        each = self._answers.items()
        signed = {n: a._replace(rater=who) for who, own in each for n, a in own.items()}
        return replace(self._everyone, answers={**self._everyone.answers, **signed})

    @property
    def _population(self) -> Population:
        return self._signed.survey.population

    @property
    def _judges(self) -> dict[Any, int]:
        """The raters who did not skip everything, with their positions in the population."""
        return self._signed.survey.positions

    @property
    def _index(self) -> pd.Index:
        return pd.Index([*self._judges], name="rater", tupleize_cols=False)

    @cached_property
    def _average(self) -> Floats:
        return self._population.at(self._everyone.rows.thinned(2000)).mean(0)

    @cached_property
    def _anchors(self) -> Rows:
        rows = self._everyone.rows
        seen = np.bincount(self._everyone.pairs.shown.ravel(), minlength=len(rows.ids))
        return rows.take(np.sort(np.argsort(-seen, kind="stable")[:ANCHORS]))

    def __repr__(self) -> str:
        return f"<Panel: {len(self._answers):,} raters, {len(self._everyone.answers):,} answers>"
