"""From a file to a study, and back to an earlier study, without code."""

from collections.abc import Callable
from functools import partial
from hashlib import blake2s
from pathlib import Path
from secrets import token_hex
from typing import Any

import ipywidgets

from prefwidgets.preference.panels.panel import Panel
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.tables import SUFFIXES
from prefwidgets.widgets.base import File, Json, Served, in_words, without_python
from prefwidgets.widgets.bundling import bundle
from prefwidgets.widgets.choice.widget import ChoiceWidget
from prefwidgets.widgets.panel.widget import PanelWidget
from prefwidgets.widgets.range.sheets import with_run_numbers
from prefwidgets.widgets.range.widget import RangeWidget
from prefwidgets.widgets.review import ANSWER_ROLES, Review, Reviewing
from prefwidgets.widgets.start.edits import RowEdits
from prefwidgets.widgets.start.folder import AnyStudy, StudyFolder
from prefwidgets.widgets.start.form import SURVEYS, goal_of
from prefwidgets.widgets.start.plan import Plan
from prefwidgets.widgets.start.upload import Upload


def start(folder: str | Path = ".", *, visitors: bool = False) -> ipywidgets.VBox:
    """A widget that lists the studies in a folder, and makes new ones from uploaded tables.

    Args:
        folder: Where uploads and journals are kept.
        visitors: Give each browser a folder of its own in there, for a page that Voilà serves.

    Returns:
        The widget. The open study is its `.study`.

    Example:
        >>> pw.start("my studies").study is None
        True
    """
    return Box(Path(folder).expanduser(), visitors)


class Box(ipywidgets.VBox):
    def __init__(self, folder: Path, visitors: bool) -> None:
        super().__init__()
        self.study: AnyStudy | None = None
        self.nests = True
        self._starter = Starter(self, folder, visitors)

    def _display_(self) -> "Starter":
        """marimo shows no widget inside another, so there the study gets a cell of its own."""
        self.nests = False
        return self._starter


class Starter(Reviewing):
    """The top of `start`'s box. It puts the open study's own widget under itself.

    Its steps are the list of studies, the pick of one for an upload, the form, the edited rows and
    the open study.
    """

    _esm, _css = bundle(__file__)
    _reworded = staticmethod(with_run_numbers)

    def __init__(self, box: Box, folder: Path, visitors: bool) -> None:
        super().__init__()
        self._box, self._visitors = box, folder if visitors else None
        self._folder = StudyFolder(folder / token_hex(16) if visitors else folder)
        self.on_home()

    def on_visit(self, token: str) -> None:
        """The browser keeps a random token. The folder's name does not give it away."""
        if self._visitors:
            self._folder = StudyFolder(
                self._visitors / blake2s(token.encode(), digest_size=16).hexdigest()
            )

    def on_home(self) -> None:
        self._upload: Upload | None = None
        self._plan: Plan | None = None
        self._edits: RowEdits | None = None
        self._name = self._code = ""
        self._show(None)

    # The list of studies.

    def on_pick(self, name: str) -> None:
        study = self._folder.study(name)
        self.on_home()
        self._show(study)

    def on_rename(self, name: str, new: str) -> None:
        if new != name:
            self._folder.rename(name, new)

    def on_afresh(self, name: str) -> str:
        aside = self._folder.study(name).start_afresh()
        self.on_pick(name)
        return f"Started afresh. What was recorded is now the study {aside.stem}." if aside else ""

    def on_roles(self, name: str) -> None:
        plan = Plan.of(self._folder.study(name))
        self.on_home()
        self._plan, self._name = plan, self._folder.free_name(name)

    def on_undo(self) -> str:
        """For a survey, whose panel only shows it."""
        said = self._folder.study(self._name).undo()
        self.on_pick(self._name)
        return said

    # An upload.

    def on_upload(self, file: File, **answers: Any) -> None:
        path = self._folder.keep(file)
        if path.suffix == ".jsonl":
            self.on_pick(path.stem)
            return
        upload = Upload(path, Path(file.name).name, answers)
        self.on_home()
        self._upload = upload
        if not self._listed(upload.suits):
            self.on_use(None)

    def on_use(self, name: str | None) -> None:
        """Say which study the upload is for: None for a new one."""
        assert self._upload
        earlier = None if name is None else self._folder.study(name)
        self._plan = Plan(self._upload.table, self._upload, earlier)
        self._name = self._folder.free_name(self._upload.title)

    # The form.

    def on_goal(self, goal: str) -> None:
        self._planned.form.goal = goal

    def on_name(self, name: str) -> None:
        self._name = name

    def on_role(self, column: int, role: str) -> None:
        self._planned.form.set_role([*self._planned.form.columns][column], role)

    def on_limit(self, column: int, part: str, value: Any) -> None:
        self._planned.form.set_limit([*self._planned.form.columns][column], part, value)

    def on_row(self, doubt: int, position: int | None) -> None:
        assert self._edits
        self._edits.settle(doubt, position)

    def on_back(self) -> None:
        self._edits = None

    def on_apart(self) -> None:
        """Leave the earlier study as it is, and make a new one."""
        self._planned.earlier = self._edits = None

    def on_open(self, **answers: Any) -> Json | str | None:
        plan = self._planned
        if plan.form.goal in SURVEYS and (upload := self._upload):
            file = File(upload.name, upload.path.read_bytes())
            review = Review(file, ANSWER_ROLES, plan.trial, self._open, upload.reading)
            return self._begin(review, answers)
        if self._edits is None and (edits := plan.row_edits()) and edits.doubts:
            self._edits = edits
            return None
        return self._open(**answers)

    def _open(self, **answers: Any) -> str:
        plan = self._planned
        plan.answers = answers
        plan.ask_about_repeats()
        if study := plan.continued:
            news = plan.go_on(study, self._edits or plan.row_edits())
        else:
            study, news = plan.begin(self._folder.new_path(self._name))
        assert study.path
        lines = plan.code(self._folder.path(study.path.stem))
        self.on_home()
        self._show(study, lines)
        return self._reworded(without_python(news))

    @property
    def _planned(self) -> Plan:
        if self._plan is None:
            raise ValueError("Upload a table first.")
        return self._plan

    # What is on show.

    def _show(self, study: AnyStudy | None, lines: list[str] | None = None) -> None:
        views = []
        if study and study.path:
            view, last = _view_of(study)
            views = [view()] if self._box.nests else []
            self._name = study.path.stem
            lines = lines or [f"study = pw.load({self._folder.path(self._name).as_posix()!r})"]
            self._code = "\n".join(["import prefwidgets as pw", "", *lines, last])
        closing = self._box.children[1:]
        self._box.children, self._box.study = [self, *views], study
        for each in closing:
            each.close()

    def on_state(self) -> Json:
        return {"accept": ",".join([*SUFFIXES, ".jsonl"])} | self._step()

    def _step(self) -> Json:
        if study := self._box.study:
            about = {"name": self._name, "code": self._code, "roles": _has_roles(study)}
            undo = isinstance(self._box.children[-1], PanelWidget) and study.can_undo
            return {"step": "study", "nests": self._box.nests, "undo": undo} | about
        if self._edits:
            return {"step": "edits", "rows": self._edits.state()}
        if plan := self._plan:
            earlier = plan.earlier and plan.earlier.path and plan.earlier.path.stem
            return {
                "step": "form",
                "title": self._upload.name if self._upload else earlier,
                "name": self._name,
                "earlier": earlier,
                "continues": plan.continued is not None,
                "losses": plan.losses(),
            } | plan.form.state(surveys=self._upload is not None)
        if self._upload:
            studies = self._listed(self._upload.suits)
            return {"step": "pick", "title": self._upload.name, "studies": studies}
        return {"step": "home", "studies": self._listed(lambda _: True)}

    def _listed(self, wanted: Callable[[AnyStudy], bool]) -> list[Json]:
        rows = []
        for name in self._folder.names():
            try:
                if wanted(study := self._folder.study(name)):
                    holds = {"holds": study._log.state.summary(), "goal": goal_of(study)}
                    about = {"changed": self._folder.changed(name), "roles": _has_roles(study)}
                    rows.append({"name": name} | holds | about)
            except (OSError, ValueError) as error:
                if not self._upload:
                    rows.append({"name": name, "holds": in_words(error), "damaged": True})
        return rows


def _view_of(study: AnyStudy) -> tuple[Callable[[], Served], str]:
    """What makes a study's widget, and the same as Python."""
    if isinstance(study, RangeStudy):
        return partial(RangeWidget, study), "pw.RangeWidget(study)"
    if len(study.raters) > 1 or _is_survey(study):
        # It would keep an upload nowhere. The list of studies adds one to the journal.
        return partial(PanelWidget, Panel(study), uploads=False), "pw.PanelWidget(pw.Panel(study))"
    return partial(ChoiceWidget, study), "pw.ChoiceWidget(study)"


def _has_roles(study: AnyStudy) -> bool:
    """A choice in a space was never a table, and a survey's options are only part of one."""
    return isinstance(study, RangeStudy) or (study._domain.finite and not _is_survey(study))


def _is_survey(study: PreferenceStudy) -> bool:
    """Whether its options, and all its answers, came from a table of choices."""
    imported = [answer.imported for answer in study._log.state.answers.values()]
    return bool(imported) and all(imported) and not study._domain.named
