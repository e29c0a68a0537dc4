"""The choice widget: two cards, the tree, the ranking and the answers."""

import warnings
from contextlib import suppress
from io import BytesIO
from typing import Any

import ipywidgets
import traitlets
from IPython.display import Image, display
from IPython.utils.capture import capture_output

from prefwidgets.preference.answers import Choice
from prefwidgets.preference.panel import Panel
from prefwidgets.preference.questions import NothingToAsk
from prefwidgets.preference.state import GOALS, STRATEGIES
from prefwidgets.preference.study import Pair, PreferenceStudy
from prefwidgets.preference.tree.model import PreferenceTree
from prefwidgets.preference.verdict import verdict
from prefwidgets.widgets.base import File, StudyView
from prefwidgets.widgets.bundling import bundle
from prefwidgets.widgets.choice import findings
from prefwidgets.widgets.choice.cards import cards

LISTED = 20
"""How many answers are listed until the person asks for older ones."""
WORDS = {
    "blend": "Blend (fewest questions)",
    "tree": "Tree (the DT-PBO paper's)",
    "gp": "Gaussian process (BoTorch)",
    "random": "Random",
    "best": "Find my favourite",
    "rank": "Rank everything",
}


class ChoiceWidget(StudyView[PreferenceStudy]):
    """Asks a study's questions, and redraws its tree after each answer.

    Args:
        study: The study to show. It holds all the state.
        question: The heading over the cards.
        rater: The name to record with each answer.
        cards_only: Show nothing but the cards, so that the findings cannot sway a respondent.
    """

    _esm, _css = bundle(__file__)
    _rendered: Any = traitlets.List().tag(sync=True, **ipywidgets.widget_serialization)

    def __init__(
        self,
        study: PreferenceStudy,
        *,
        question: str = "Which do you prefer?",
        rater: Any = None,
        cards_only: bool = False,
    ) -> None:
        if not isinstance(study, PreferenceStudy):
            raise ValueError(
                "ChoiceWidget shows a study: pw.ChoiceWidget(pw.PreferenceStudy(...))."
            )
        super().__init__(study)
        self._question, self._rater, self._cards_only = question, rater, cards_only
        self._rendered = [ipywidgets.Output(), ipywidgets.Output()] if study.render else []
        self._rendered_pair: Pair | None = None
        self._drawn: list[PreferenceTree] = []  # the last two, to show what a change did

    def state(self) -> dict[str, Any]:
        study, pair, found = self.study, None, None
        try:
            with suppress(NothingToAsk):
                pair = study.ask()
            found = None if self._cards_only else self._findings(pair)
            if pair and pair != self._rendered_pair:
                self._render(pair)
        except Exception as error:  # the answers are safe, so say what failed and go on asking
            warnings.warn(f"Your answers are saved, but this failed: {error!r}", stacklevel=1)
            with suppress(NothingToAsk):
                pair = study.ask(at_random=True)
        return {
            "question": self._question,
            "cardsOnly": self._cards_only,
            "pair": pair and cards(study.domain, pair),
            "count": len(study.analysis.answers),
            "canUndo": study.can_undo,
            "settings": [
                {
                    "name": name,
                    "label": name.title(),
                    "options": [(value, WORDS.get(value, value)) for value in values],
                    "chosen": study.settings[name],
                }
                for name, values in (("strategy", STRATEGIES), ("goal", GOALS))
            ],
            "answers": [] if self._cards_only else findings.answers(study, LISTED),
            "found": found,
        }

    def _findings(self, pair: Pair | None) -> dict[str, Any]:
        study = self.study
        if study.tree not in self._drawn:
            self._drawn = [*self._drawn[-1:], study.tree]
        before = self._drawn[0] if len(self._drawn) == 2 else None
        return {
            "svg": study.diagram(pair, before).svg(),
            "rules": study.tree.rules(),
            "verdict": (said := verdict(study)) and said._asdict(),
            "ranking": findings.ranking(study),
            **findings.doubts(study),
        }

    def _render(self, pair: Pair) -> None:
        self._rendered_pair = None
        for output in self._rendered:
            output.outputs = ()  # so that a failure cannot leave the last pair's picture on show
        for output, option in zip(self._rendered, (pair.left, pair.right), strict=False):
            assert self.study.render is not None
            with capture_output(stderr=False) as captured:
                if (shown := self.study.render(option)) is not None:
                    display(_as_picture(shown))
            printed = [{"output_type": "stream", "name": "stdout", "text": captured.stdout}]
            output.outputs = printed * bool(captured.stdout) + [
                {"output_type": "display_data", "data": each.data, "metadata": each.metadata}
                for each in captured.outputs
            ]
        self._rendered_pair = pair

    def on_answer(self, pair: str, choice: Choice) -> None:
        """An answer counts only for the pair that was on screen."""
        current = self.study.ask()
        if current.id != pair:
            self._changed()
            warnings.warn(
                "That pair was answered or replaced meanwhile. Here is the next.", stacklevel=1
            )
            return
        self.study.ensure_saved()
        self.study.tell(current, choice, self._rater)

    def on_undo(self) -> None:
        self.study.ensure_saved()
        self.study.undo()

    def on_change(self, number: int, choice: Choice | None) -> None:
        self.study.ensure_saved()
        self.study.change(number, choice)

    def on_settings(self, **values: Any) -> None:
        self.study.change_settings(**values)

    def on_answers(self, count: int) -> list[dict[str, Any]]:
        return findings.answers(self.study, count)

    def on_explain(self, first: int, second: int) -> dict[str, Any]:
        """Of two options, by their places in the ranking."""
        analysis, public = self.study.analysis, self.study.domain.public
        a, b = (public(analysis.options[analysis.order[place]]) for place in (first, second))
        explanation = self.study.explain(a, b)
        listed = findings.answers(self.study, len(analysis.answers))
        behind = [row for row in listed if row["number"] in explanation.answers.index]
        return {"text": explanation.text, "answers": behind[:LISTED]}

    def on_accuracy(self) -> dict[str, float]:
        return self.study.accuracy().to_dict()

    def on_add_comparisons(self, file: File) -> None:
        self.study.ensure_saved()
        with file.on_disk() as path:
            warnings.warn(f"{self.study.add_comparisons(path)} comparisons were new.", stacklevel=1)

    def on_warm_start(self, file: File) -> None:
        panel = Panel.merge({file.name: file.content})
        self.study.ensure_saved()
        self.study.warm_start(panel)
        warnings.warn(f"Starting from the tastes in {file.name}.", stacklevel=1)


def _as_picture(shown: Any) -> Any:
    """Jupyter draws a Matplotlib figure only at the end of a cell, so draw it here."""
    figure = getattr(shown, "figure", None)
    if not hasattr(figure, "savefig"):
        return shown
    from matplotlib import pyplot

    figure.savefig(png := BytesIO(), format="png", bbox_inches="tight")  # type: ignore[union-attr]
    pyplot.close(figure)
    return Image(png.getvalue())
