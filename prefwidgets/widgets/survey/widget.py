"""A survey for Voilà, in which each visitor has a journal of their own and can come back to it."""

from hashlib import blake2s
from pathlib import Path

from prefwidgets.files import FilePath
from prefwidgets.preference.answers.answer import Choice
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.widgets.base import Json
from prefwidgets.widgets.bundling import bundle
from prefwidgets.widgets.choice.moment import Moment
from prefwidgets.widgets.choice.widget import ChoiceWidget


class SurveyWidget(ChoiceWidget):
    """Asks a visitor a set number of questions, and shows them no findings.

    Args:
        study: A study with no path. Each visitor gets a journal of it in `folder`.
        question: The heading over the cards.
        introduction: What a visitor reads above their first question.
        length: How many questions each visitor is asked.
        ending: What they read after the last.
        folder: Where the journals go. `Panel.merge(folder)` gathers them.
    """

    _esm, _css = bundle(__file__)

    def __init__(
        self,
        study: PreferenceStudy,
        *,
        question: str = "Which do you prefer?",
        introduction: str = "",
        length: int = 12,
        ending: str = "Thank you. Your answers are saved, and you can close this page.",
        folder: FilePath = ".",
    ) -> None:
        super().__init__(study, question=question, cards_only=True)
        if study.path:
            raise ValueError("Each visitor gets their own journal, so give the study no path=.")
        if not isinstance(length, int) or length < 1:
            raise ValueError(f"length must be a whole number of 1 or more, not {length!r}.")
        options = len(study.domain.positions)
        self._length = min(length, options * (options - 1) // 2 or length)
        self._introduction, self._ending = introduction, ending
        self._folder, self._blank = Path(folder).expanduser(), study.log.fork()
        self._journal: Path | None = None

    def on_visit(self, token: str) -> bool:
        """The browser keeps a random token. The journal's name does not give it away."""
        name = blake2s(token.encode(), digest_size=8).hexdigest()
        self._journal = self._folder / f"visitor-{name}.jsonl"
        self.study.log.continue_from(self._blank.fork())
        self._go_on()
        return True

    def _go_on(self) -> None:
        if self._journal and self._journal.exists() and not self.study.path:
            self.study.resume(self._journal)

    def state(self) -> Json:
        given = self._given(self.study)
        survey = {"introduction": self._introduction, "given": given, "length": self._length}
        return super().state() | survey

    def _shown(self, moment: Moment) -> Json:
        if self._given(moment.study) >= self._length or "done" in (pair := super()._shown(moment)):
            return {"done": self._ending}
        return pair

    def _given(self, study: PreferenceStudy) -> int:
        return len(study.log.state.answers) - len(self._blank.state.answers)

    def on_answer(self, pair: str, choice: Choice) -> bool:
        self._go_on()  # they may have begun in another tab
        if self._given(self.study) >= self._length:
            raise ValueError("That answer was not counted, as the survey was already complete.")
        if self._journal and not self.study.path:
            self._folder.mkdir(parents=True, exist_ok=True)
            self.study.save_to(self._journal)
        return super().on_answer(pair, choice)
