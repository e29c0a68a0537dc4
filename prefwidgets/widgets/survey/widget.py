"""A survey, in which each visitor has a journal of their own and can come back to it."""

from collections.abc import Callable
from functools import partial
from hashlib import blake2s
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING, Any

from prefwidgets.files import FilePath
from prefwidgets.preference.answers.answer import Choice
from prefwidgets.preference.state import PreferenceState
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.storage.log import Log
from prefwidgets.widgets.base import Json, relayed
from prefwidgets.widgets.bundling import bundle
from prefwidgets.widgets.choice.snapshot import Snapshot
from prefwidgets.widgets.choice.widget import ChoiceWidget
from prefwidgets.widgets.survey.server import PORT, Server

if TYPE_CHECKING:
    from prefwidgets.widgets.survey.live import LivePanel

_SERVERS: dict[Path, Server] = {}
"""By folder, so that running a cell again replaces its server."""


class SurveyWidget(ChoiceWidget):
    """Asks a visitor a set number of questions, and shows them no findings.

    Args:
        study: A study with no path. Each visitor gets a journal of it in `folder`, and a seed.
        question: The heading over the cards.
        introduction: What a visitor reads above their first question.
        length: How many questions each visitor is asked.
        ending: What they read after the last.
        folder: Where the journals go. `Panel.merge(folder)` gathers them.

    Raises:
        ValueError: If the study has a path, or `length` is not a whole number of 1 or more.

    Example:
        >>> pw.SurveyWidget(pw.PreferenceStudy(["tea", "coffee", "cocoa"]), folder="class")
        <SurveyWidget: run this notebook to use it>
    """

    _esm, _css = bundle(__file__)
    _requests = frozenset({"visit", "state", "answer", "undo", "redo"})

    def __init__(
        self,
        study: PreferenceStudy,
        *,
        question: str | None = None,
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
        options = len(study._domain.positions)
        self._length = min(length, options * (options - 1) // 2 or length)
        self._introduction, self._ending = introduction, ending
        self._folder, self._blank = Path(folder).expanduser().resolve(), study._log.fork()
        self._token = token_hex(16)
        # The caller's study stays blank, and so can be served again.
        self.study, self._revision = PreferenceStudy(self._blank.fork(), render=study.render), -1

    def serve(self, *, network: bool | str = False, port: int = PORT) -> "LivePanel":
        """Serve the survey as a web page, until it is stopped or this kernel ends.

        Args:
            network: True lets other devices on this computer's network answer. Where it is on
                several, give its address on the one to use. By default only this computer can.
            port: The port to listen on, if it is free.

        Returns:
            A `PanelWidget` that shows the page's address and QR code, and follows the answers.
            It has `.address`, `.panel` and `.stop()`.

        Raises:
            OSError: If there is no such network.
        """
        from prefwidgets.widgets.survey.live import LivePanel  # late: no visitor needs it

        words: Json = {"question": self._question, "introduction": self._introduction}
        words |= {"ending": self._ending, "length": self._length, "folder": self._folder}
        if earlier := _SERVERS.get(self._folder):
            earlier.stop()
        visit = partial(_visitor, self._blank, self.study.render, words)
        _SERVERS[self._folder] = Server(visit, network, port)
        return LivePanel(_SERVERS[self._folder], self._folder)

    def on_visit(self, token: str) -> bool:
        """The browser keeps a random token, from which come the journal's name and the seed."""
        self._token, log = token, self._blank.fork()
        log.header["id"] = token_hex(6)  # each visitor is a person of their own
        seed = blake2s(f"seed {token}".encode(), digest_size=4).hexdigest()
        log.append("settings", values={"seed": int(seed, 16)}, by="code", final=True)
        self.study._log.continue_from(log)
        self._go_on()
        return True

    @property
    def _journal(self) -> Path:
        name = blake2s(self._token.encode(), digest_size=8).hexdigest()
        return self._folder / f"visitor-{name}.jsonl"

    def _go_on(self) -> None:
        if self.study.path and not self._journal.exists():  # the teacher has removed it
            self.on_visit(self._token)
        elif self._journal.exists() and not self.study.path:
            self.study.resume(self._journal)

    def on_state(self) -> Json:
        """A visitor learns of no path, and undoes nothing but their own answers."""
        self._go_on()
        state, given = super().on_state(), self._given(self.study)
        steps = {"undo": given > 0 and state["journal"]["undo"], "redo": state["journal"]["redo"]}
        survey = {"introduction": self._introduction, "given": given, "length": self._length}
        return state | survey | {"journal": steps}

    def on_undo(self) -> str:
        return super().on_undo() if self._given(self.study) else ""

    def _shown(self, snapshot: Snapshot) -> Json:
        pair = super()._shown(snapshot) if self._given(snapshot.study) < self._length else {}
        return pair if "cards" in pair else {"done": self._ending}

    def _given(self, study: PreferenceStudy) -> int:
        return len(study._log.state.answers) - len(self._blank.state.answers)

    def on_answer(self, pair: str, choice: Choice) -> bool:
        """An answer that comes again, as after a lost reply or from another tab, is ignored."""
        self._go_on()
        wanted = self._given(self.study) < self._length and self._asks(pair)
        return wanted and super().on_answer(pair, choice)

    def _saved(self) -> PreferenceStudy:
        if not self.study.path:
            self._folder.mkdir(parents=True, exist_ok=True)
            self.study.save_to(self._journal)
        return self.study


def _visitor(
    blank: Log[PreferenceState], render: Any, words: Json, token: str, send: Callable[..., None]
) -> SurveyWidget:
    widget = relayed(SurveyWidget, send, PreferenceStudy(blank, render=render), **words)
    widget.on_visit(token)
    return widget
