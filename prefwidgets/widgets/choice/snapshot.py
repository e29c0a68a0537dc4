"""A study as the widget shows it, now or after an answer that has not been given yet."""

from functools import cached_property
from typing import Any

from prefwidgets.preference.answers.answer import Choice
from prefwidgets.preference.explanation import diagnostics
from prefwidgets.preference.questions.strategies import NothingToAsk
from prefwidgets.preference.study import Pair, PreferenceStudy
from prefwidgets.preference.tree.model import PreferenceTree
from prefwidgets.preference.verdict import verdict
from prefwidgets.preference.wording import wording_of
from prefwidgets.widgets.base import Json
from prefwidgets.widgets.choice.renderer import Renderer

NEEDS_CODE = (
    "This study's options are drawn or limited by code in the notebook that made it, so open it "
    "there to give more answers. What was found so far is all here."
)


class Snapshot:
    """Holds a copy of the study, so that an answer can be tried out before it is given."""

    def __init__(self, study: PreferenceStudy, before: "Snapshot | None" = None) -> None:
        self.study = type(study)(study._log.fork())
        self._before = before._drawn if before else {}
        self._drawn: dict[bool, PreferenceTree] = {}
        self._found: dict[bool, Json] = {}
        self.next: dict[Choice, Snapshot] = {}
        """The snapshots after each answer that has been tried."""

    @cached_property
    def asked(self) -> Pair | NothingToAsk:
        try:
            self.study._domain.check_can_ask()
        except ValueError:
            return NothingToAsk(NEEDS_CODE)
        try:
            return self.study.ask()
        except NothingToAsk as nothing:
            return NothingToAsk(str(nothing))

    def after(self, choice: Choice, rater: Any) -> "Snapshot":
        if choice not in self.next:
            assert isinstance(self.asked, Pair)
            later = Snapshot(self.study, self)
            later.study.tell(self.asked, choice, rater)
            self.next[choice] = later
        return self.next[choice]

    def found(self, renderer: Renderer, unrestricted: bool) -> Json:
        """The favourite and the tree."""
        if unrestricted not in self._found:
            self._found[unrestricted] = self._find(renderer, unrestricted)
        return self._found[unrestricted]

    def _find(self, renderer: Renderer, unrestricted: bool) -> Json:
        analysis, said, pair = self.study._analysis, verdict(self.study), self.asked
        tree = self.study.unrestricted_tree if unrestricted else self.study.tree
        self._drawn[unrestricted] = tree
        on_cards = pair if isinstance(pair, Pair) else None
        before = self._before.get(unrestricted, tree)
        found = {
            "svg": self.study.diagram(on_cards, before, unrestricted=unrestricted).svg(),
            "rules": " ".join(tree.rules()),
            "circle": bool(diagnostics.circles(analysis, 1)),
        }
        if said is None or analysis.favourite is None:
            return found | {"why": "Choose a card, and a tree of your reasons begins to grow."}
        favourite = renderer.named(analysis.options[analysis.favourite])
        title = wording_of(analysis.settings).favourite.capitalize()
        return found | said._asdict() | {"favourite": favourite, "title": title}
