"""The choice widget: two cards, beside the tree and the rest of what has been found."""

import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from prefwidgets.preference.answers.answer import Choice
from prefwidgets.preference.explanation import diagnostics
from prefwidgets.preference.explanation.pictures import tree_of
from prefwidgets.preference.study import Pair, PreferenceStudy
from prefwidgets.preference.wording import wording_of
from prefwidgets.widgets.base import File, Json, in_words
from prefwidgets.widgets.bundling import bundle
from prefwidgets.widgets.choice import findings, settings
from prefwidgets.widgets.choice.cards import cards
from prefwidgets.widgets.choice.renderer import Renderer
from prefwidgets.widgets.choice.snapshot import NEEDS_CODE, Snapshot
from prefwidgets.widgets.review import ANSWER_ROLES, Outcome, Review, added_in_words
from prefwidgets.widgets.study_view import StudyView

MOST_COMPARISONS_AHEAD = 2000
"""With more, the study is a survey to read, and fitting it four times over would hold that up."""


class ChoiceWidget(StudyView[PreferenceStudy]):
    """Asks a study's questions, and redraws its tree after each answer.

    Args:
        study: The study to show. It holds all the state.
        question: The heading over the cards. By default it follows the study's `winner_is`.
        rater: The name to record with each answer.
        cards_only: Show nothing but the cards, so that the findings cannot sway a respondent.

    Raises:
        ValueError: If `study` is not a `PreferenceStudy`.

    Example:
        >>> pw.ChoiceWidget(pw.PreferenceStudy(["tea", "coffee", "cocoa"]))
        <ChoiceWidget: run this notebook to use it>
    """

    _esm, _css = bundle(__file__)

    def __init__(
        self,
        study: PreferenceStudy,
        *,
        question: str | None = None,
        rater: Any = None,
        cards_only: bool = False,
    ) -> None:
        if not isinstance(study, PreferenceStudy):
            raise ValueError(
                "ChoiceWidget shows a study: pw.ChoiceWidget(pw.PreferenceStudy(...))."
            )
        super().__init__(study, rater)
        self._question, self._cards_only = question, cards_only
        self._renderer = Renderer(study)
        self._snapshot, self._revision = Snapshot(study), study._log.revision

    def close(self) -> None:
        with suppress(AttributeError):  # Python closes a widget whose study was refused, too
            self._renderer.close()
        super().close()

    @property
    def _now(self) -> Snapshot:
        self.study.refresh()
        if self._revision != self.study._log.revision:
            self._snapshot = Snapshot(self.study, self._snapshot)
            self._revision = self.study._log.revision
        return self._snapshot

    # Asking.

    def state(self) -> Json:
        try:
            pair = self._shown(self._now)
        except Exception as error:  # the answers are safe, so say what failed and go on asking
            problem = f"Your answers are saved, but this pair is a random one. {in_words(error)}"
            warnings.warn(problem, stacklevel=1)
            self.study.ask(at_random=True)
            self._snapshot = Snapshot(self.study, self._snapshot)
            pair = self._shown(self._snapshot)
        self.study._log.amend(question=self._snapshot.study._log.state.question)
        skips = sum(each.choice == "skip" for each in self.study._log.state.answers.values())
        return {
            "question": self._question or wording_of(self.study.settings).question,
            "cardsOnly": self._cards_only,
            "pair": pair,
            "count": self.study._log.state.summary() + f" ({skips:,} skipped)" * bool(skips),
        }

    def _shown(self, snapshot: Snapshot) -> Json:
        if self._renderer.is_missing and not self.study._domain.finite:  # no name, only numbers
            return {"done": NEEDS_CODE}
        if isinstance(pair := snapshot.asked, str):
            return {"done": "That was the last pair. Thank you." if self._cards_only else pair}
        shown = cards(self.study._domain, pair, self._renderer)
        return shown | {"reason": None if self._cards_only else pair.reason}

    def on_ahead(self, pair: str, choice: Choice) -> Json | None:
        """What this answer would lead to. A failure is reported only once it is given."""
        now = self._now
        with suppress(Exception):
            if self._asks(pair) and len(now.study._analysis.pairs) <= MOST_COMPARISONS_AHEAD:
                later = now.after(choice, self._rater)
                found = None if self._cards_only else later.found(self._renderer, False)
                return {"pair": self._shown(later), "found": found}
        return None

    def on_answer(self, pair: str, choice: Choice) -> bool:
        """An answer counts only for the pair that was on screen."""
        with self._saved()._log.writing():
            if not self._asks(pair):
                raise ValueError("That answer was not counted, as its pair had been replaced.")
            now = self._now
            self.study._log.amend(question=now.study._log.state.question)
            self.study.tell(self.study.ask(), choice, self._rater)
            if choice in now.next:  # it is worked out already
                self._snapshot, self._revision = now.next[choice], self.study._log.revision
        return True

    def _asks(self, pair: str) -> bool:
        return isinstance(asked := self._now.asked, Pair) and asked.id == pair

    # Looking at what was found.

    @property
    def _fitted(self) -> PreferenceStudy:
        if self._cards_only:
            raise ValueError("This widget shows only the cards.")
        return self._now.study

    def on_findings(self, unrestricted: bool = False) -> Json | None:
        return None if self._cards_only else self._now.found(self._renderer, unrestricted)

    def on_node(self, number: int, unrestricted: bool = False) -> Json:
        analysis = self._fitted._analysis
        return findings.node(analysis, self._renderer, tree_of(analysis, unrestricted), number)

    def on_reasons(self) -> Json:
        return findings.reasons(self._fitted._analysis)

    def on_ranking(self, count: int = findings.PAGE) -> Json:
        analysis = self._fitted._analysis
        if not (analysis.comparisons or analysis.warm):
            return {"rows": []}
        return findings.ranking(analysis, self._renderer, count)

    def on_answers(self, count: int = findings.PAGE) -> Json:
        analysis = self._fitted._analysis
        listed = findings.answers(analysis, self._renderer, [*analysis.answers], count)
        for circle in diagnostics.circles(analysis, 1):
            listed["circle"] = findings.answers(analysis, self._renderer, circle)
        return listed

    def on_explain(self, first: int, second: int) -> Json:
        """Of two options, by their places in the ranking."""
        study = self._fitted
        options = (study._analysis.options[study._analysis.order[at]] for at in (first, second))
        explanation = study.explain(*map(study._domain.public, options))
        behind = findings.answers(study._analysis, self._renderer, [*explanation.answers.index])
        return {"text": explanation.text, "answers": behind}

    def on_accuracy(self) -> str:
        tree, ranking = self._fitted.accuracy()[["tree", "ranking"]]
        return f"The tree predicts {tree:.0%}, and the ranking {ranking:.0%}. Guessing gives 50%."

    def on_settings(self) -> Json:
        return settings.describe(self.study)

    # Changing.

    def on_change(self, number: int, choice: Choice | None) -> str:
        return self._saved().change(number, choice)

    def on_set(self, name: str, value: Any) -> None:
        self._saved().change_settings(**{name: value})

    def on_assume(self, column: int, direction: str | None) -> None:
        name = str(self.study._domain.features[column].name)
        self._saved().assume(self.study.settings.get("assume", {}) | {name: direction})

    def on_require(
        self, column: int, ends: Sequence[str] = (), allowed: Sequence[bool] = ()
    ) -> None:
        feature = self.study._domain.features[column]
        limit = settings.typed_ends(feature, ends) if ends else settings.ticked(feature, allowed)
        self._saved().require(self.study.settings.get("require", {}) | {str(feature.name): limit})

    def on_add_comparisons(self, file: File, **answers: Any) -> Json:
        def add(study: PreferenceStudy, **arguments: Any) -> Outcome:
            return added_in_words(study.add_comparisons(file.content, name=file.name, **arguments))

        review = Review(
            file,
            ANSWER_ROLES,
            trial=lambda **arguments: add(self._fork(), **arguments),
            accept=lambda **arguments: add(self._saved(), **arguments)[0],
        )
        return self._begin(review, answers)

    def on_warm_start(self, file: File) -> str:
        from prefwidgets.preference.panels.panel import Panel  # late: the first cards need not wait

        panel = Panel.merge({file.name: file.content})
        self._saved().warm_start(panel)
        return f"Starting from the tastes in {file.name}."

    def _reworded(self, message: str) -> str:
        """Numbers are never used twice, so beside the count of answers they would look wrong."""
        return re.sub(r"\banswer \d+ \(", "the answer (", message)
