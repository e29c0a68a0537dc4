"""A study as the widget shows it, now or after an answer that has not been given yet."""

from functools import cached_property
from typing import Any

from prefwidgets.preference.answers.answer import Choice
from prefwidgets.preference.questions.strategies import NothingToAsk
from prefwidgets.preference.study import Pair, PreferenceStudy
from prefwidgets.preference.tree.model import PreferenceTree
from prefwidgets.widgets.base import Json
from prefwidgets.widgets.choice import findings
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
    def asked(self) -> Pair | str:
        """The pair, or why there is none."""
        try:
            self.study._domain.check_can_ask()
        except ValueError:
            return NEEDS_CODE
        try:
            return self.study.ask()
        except NothingToAsk as nothing:
            return str(nothing)

    def after(self, choice: Choice, rater: Any) -> "Snapshot":
        if choice not in self.next:
            later = Snapshot(self.study, self)
            later.study.tell(self.study.ask(), choice, rater)
            self.next[choice] = later
        return self.next[choice]

    def found(self, renderer: Renderer, unrestricted: bool) -> Json:
        """The verdict, and the tree with the cards and what has changed marked."""
        if unrestricted not in self._found:
            tree = self.study.unrestricted_tree if unrestricted else self.study.tree
            self._drawn[unrestricted] = tree
            pair = self.asked if isinstance(self.asked, Pair) else None
            before = self._before.get(unrestricted, tree)
            svg = self.study.diagram(pair, before, unrestricted=unrestricted).svg()
            drawn = {"svg": svg, "rules": " ".join(tree.rules())}
            self._found[unrestricted] = drawn | findings.conclusion(self.study, renderer)
        return self._found[unrestricted]
