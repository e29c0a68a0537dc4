"""A study as the widget shows it at one moment, which may be a moment that is still to come."""

from functools import cached_property
from typing import Any

from prefwidgets.preference.answers.answer import Choice
from prefwidgets.preference.explanation import diagnostics
from prefwidgets.preference.explanation.pictures import tree_of
from prefwidgets.preference.questions.strategies import NothingToAsk
from prefwidgets.preference.study import Pair, PreferenceStudy
from prefwidgets.preference.tree.model import PreferenceTree
from prefwidgets.preference.verdict import verdict
from prefwidgets.widgets.base import Json
from prefwidgets.widgets.choice.portraits import Portraits


class Moment:
    """Holds a copy of the study, so that an answer can be tried out before it is given."""

    def __init__(self, study: PreferenceStudy, before: "Moment | None" = None) -> None:
        self.study = type(study)(study.log.fork())
        self._before = before._drawn if before else {}
        self._drawn: dict[bool, PreferenceTree] = {}
        self._found: dict[bool, Json] = {}
        self.next: dict[Choice, Moment] = {}
        """The moments after each answer that has been tried."""

    @cached_property
    def asked(self) -> Pair | NothingToAsk:
        try:
            return self.study.ask()
        except NothingToAsk as nothing:
            return NothingToAsk(str(nothing))

    def after(self, choice: Choice, rater: Any) -> "Moment":
        if choice not in self.next:
            assert isinstance(self.asked, Pair)
            later = Moment(self.study, self)
            later.study.tell(self.asked, choice, rater)
            self.next[choice] = later
        return self.next[choice]

    def found(self, portraits: Portraits, unrestricted: bool) -> Json:
        """The favourite and the tree."""
        if unrestricted not in self._found:
            self._found[unrestricted] = self._find(portraits, unrestricted)
        return self._found[unrestricted]

    def _find(self, portraits: Portraits, unrestricted: bool) -> Json:
        analysis, said, pair = self.study.analysis, verdict(self.study), self.asked
        tree = self._drawn[unrestricted] = tree_of(analysis, unrestricted)
        on_cards = pair if isinstance(pair, Pair) else None
        before = self._before.get(unrestricted, tree)
        found = {
            "svg": self.study.diagram(on_cards, before, unrestricted=unrestricted).svg(),
            "rules": " ".join(tree.rules()),
            "circle": bool(diagnostics.circles(analysis, 1)),
        }
        if said is None or analysis.favourite is None:
            return found | {"why": "Choose a card, and a tree of your reasons grows here."}
        favourite = portraits.named(analysis.options[analysis.favourite])
        return found | said._asdict() | {"favourite": favourite}
