"""From a file to a study, and back to an earlier study, without code."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from hashlib import blake2s
from pathlib import Path
from secrets import token_hex
from typing import Any

import ipywidgets

from prefwidgets.loading import load
from prefwidgets.preference.panels.panel import Panel
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.storage.journal import JournalError, read_header
from prefwidgets.tables import SUFFIXES
from prefwidgets.widgets.base import File, Json, Served, in_words, without_python
from prefwidgets.widgets.bundling import bundle
from prefwidgets.widgets.choice.widget import ChoiceWidget
from prefwidgets.widgets.folder import Folder
from prefwidgets.widgets.panel.widget import PanelWidget
from prefwidgets.widgets.range.sheets import with_run_numbers
from prefwidgets.widgets.range.widget import RangeWidget
from prefwidgets.widgets.review import ANSWER_ROLES, Review, Reviewing
from prefwidgets.widgets.start.code import as_code
from prefwidgets.widgets.start.edits import RowEdits
from prefwidgets.widgets.start.form import SURVEYS, AnyStudy, goal_of
from prefwidgets.widgets.start.plan import Plan
from prefwidgets.widgets.start.upload import Upload
from prefwidgets.words import counted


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
        self._folder = Folder(folder / token_hex(16) if visitors else folder, _load)
        self.on_home()

    def on_visit(self, token: str) -> None:
        """The browser keeps a random token. The folder's name does not give it away."""
        if self._visitors:
            name = blake2s(token.encode(), digest_size=16).hexdigest()
            self._folder = Folder(self._visitors / name, _load)

    def on_home(self) -> None:
        self._upload: Upload | None = None
        self._plan: Plan | None = None
        self._edits: RowEdits | None = None
        views = self._box.children[1:]
        self._box.children, self._box.study = [self], None
        for each in views:
            each.close()

    # The list of studies.

    def on_pick(self, name: str) -> None:
        self._show(self._folder.study(name), name)

    def on_rename(self, name: str, new: str) -> None:
        if new != name:
            self._folder.move(name, self._folder.new_path(new))

    def on_afresh(self, name: str) -> str:
        aside = self._folder.study(name).start_afresh()
        self.on_pick(name)
        return f"Started afresh. What was recorded is now the study {aside.stem}." if aside else ""

    def on_roles(self, name: str) -> None:
        plan = Plan(self._folder.free_path(name).stem, None, self._folder.study(name))
        self.on_home()
        self._plan = plan

    def on_undo(self) -> str:
        """For a survey, whose panel only shows it."""
        said = self._folder.study(self._name).undo()
        self.on_pick(self._name)
        return said

    # An upload.

    def on_upload(self, file: File, **answers: Any) -> None:
        if file.name.endswith(".jsonl"):
            load(file.content)  # so that a damaged one is not kept
            self.on_pick(self._folder.keep(file.name, file.content).stem)
            return
        if not file.name.lower().endswith(SUFFIXES):
            raise ValueError(
                f"{file.name} is not a CSV, Excel, LibreOffice or Parquet file. Save it as one."
            )
        upload = Upload(self._folder.keep(file.name, file.content), Path(file.name).name, answers)
        self.on_home()
        self._upload = upload
        if not self._listed():
            self.on_use(None)

    def on_use(self, name: str | None) -> None:
        """Say which study the upload is for: None for a new one."""
        assert self._upload
        earlier = None if name is None else self._folder.study(name)
        self._plan = Plan(self._folder.free_path(self._upload.title).stem, self._upload, earlier)

    # The form.

    def on_goal(self, goal: str) -> None:
        self._planned.form.goal = goal

    def on_name(self, name: str) -> None:
        self._planned.name = name

    def on_role(self, column: int, role: str) -> None:
        form = self._planned.form
        form.set_role([*form.columns.values()][column], role)

    def on_limit(self, column: int, part: str, value: Any) -> None:
        [*self._planned.form.columns.values()][column].set_limit(part, value)

    def on_row(self, doubt: int, position: int | None) -> None:
        assert self._edits
        self._edits.settle(doubt, position)

    def on_back(self) -> None:
        self._edits = None

    def on_apart(self) -> None:
        """Leave the earlier study as it is, and make a new one."""
        self._planned.earlier = self._edits = None

    def on_open(self, **answers: Any) -> Json | str | None:
        plan, form, upload = self._planned, self._planned.form, self._upload
        if upload and form.goal in SURVEYS:
            file = File(upload.name, upload.path.read_bytes())
            review = Review(file, ANSWER_ROLES, plan.trial, self._open, upload.reading)
            return self._begin(review, answers)
        if self._edits is None and (edits := plan.row_edits()) and edits.doubts:
            self._edits = edits
            return None
        if upload and "skip" not in answers:
            upload.ask_about_repeats(form.having("output"), form.one("key"))
        return self._open(**answers)

    def _open(self, **answers: Any) -> str:
        plan, upload = self._planned, self._upload
        if study := plan.continued:
            news = plan.go_on(study, self._edits or plan.row_edits(), answers)
        else:
            study, news = plan.begin(self._folder.new_path(plan.name), answers)
        assert study.path
        path = self._folder.path(study.path.stem)
        lines = as_code(plan.form, upload, plan.telling(answers), path) if upload else None
        self._show(study, path.stem, lines)
        return self._reworded(without_python(news))

    @property
    def _planned(self) -> Plan:
        if self._plan is None:
            raise ValueError("Upload a table first.")
        return self._plan

    # What is on show.

    def _show(self, study: AnyStudy, name: str, lines: list[str] | None = None) -> None:
        self.on_home()
        view, last = _view_of(study)
        lines = lines or [f"study = pw.load({self._folder.path(name).as_posix()!r})"]
        self._name, self._code = name, "\n".join(["import prefwidgets as pw", "", *lines, last])
        self._box.study = study
        if self._box.nests:
            self._box.children = [self, view()]

    def on_state(self) -> Json:
        if study := self._box.study:
            about = {"name": self._name, "code": self._code, "roles": _has_roles(study)}
            undo = isinstance(self._box.children[-1], PanelWidget) and study.can_undo
            return {"step": "study", "nests": self._box.nests, "undo": undo} | about
        if self._edits:
            return {"step": "edits", "rows": self._edits.state()}
        if plan := self._plan:
            return {
                "step": "form",
                "file": self._upload and self._upload.name,
                "earlier": plan.earlier and plan.earlier.path and plan.earlier.path.stem,
                "rows": counted(len(plan.form.table), "row"),
                "name": plan.name,
                "continues": plan.continued is not None,
                "losses": plan.losses(),
                "goal": plan.form.goal,
                "columns": [each.state(plan.form.goal) for each in plan.form.columns.values()],
            }
        if self._upload:
            return {"step": "pick", "file": self._upload.name, "studies": self._listed()}
        return {"step": "home", "suffixes": SUFFIXES, "studies": self._listed()}

    def _listed(self) -> list[Json]:
        """All the studies, or those that the upload could be for, with the latest in front."""
        rows, upload = [], self._upload
        for file in sorted(self._folder.versions(), key=lambda file: -file.changed_ns):
            try:
                study = self._folder.read(file)
                if study and (not upload or upload.suits(study)):
                    changed = f"{datetime.fromtimestamp(file.changed_ns / 1e9):%Y-%m-%d %H:%M}"
                    about = {"changed": changed, "goal": goal_of(study), "roles": _has_roles(study)}
                    rows.append({"name": file.name, "holds": study._log.state.summary()} | about)
            except (OSError, ValueError) as error:
                if not upload:
                    rows.append({"name": file.name, "holds": in_words(error), "damaged": True})
        return rows


def _load(path: Path) -> AnyStudy | None:
    try:
        read_header(path)
    except (OSError, JournalError):  # other programs write JSON Lines too
        return None
    return load(path)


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
