"""From a file to a study, without code."""

import warnings
from hashlib import blake2s
from pathlib import Path
from typing import Any

import ipywidgets

from prefwidgets.files import replacing
from prefwidgets.storage.journal import JournalError
from prefwidgets.storage.resuming import EditedOptions
from prefwidgets.tables import UnclearTable
from prefwidgets.widgets.base import File, Served, in_words
from prefwidgets.widgets.bundling import bundle
from prefwidgets.widgets.choice.widget import ChoiceWidget
from prefwidgets.widgets.range.widget import RangeWidget
from prefwidgets.widgets.start.plan import GOALS, ROLES, Plan


def start(folder: str | Path = ".") -> ipywidgets.VBox:
    """A widget that takes a table, shows how it was understood, and opens the right study.

    The upload and its journal are kept in `folder`. The open study is the widget's `.study`.
    """
    box = ipywidgets.VBox()
    box.children, box.study = [Starter(box, Path(folder))], None
    return box


class Starter(Served):
    """The form at the top of `start`'s box. It puts the study's own widget under itself."""

    _esm, _css = bundle(__file__)

    def __init__(self, box: ipywidgets.VBox, folder: Path) -> None:
        super().__init__()
        self._box, self._folder = box, folder
        self._file: Path | None = None
        self._title = ""
        self._reading: dict[str, Any] = {}
        self._plan: Plan | None = None
        self._doubt: UnclearTable | None = None
        self._edited: str | None = None  # the names of rows that changed since they had records
        self._code: str | None = None  # on show in place of the columns, once the study is open

    def on_upload(self, file: File) -> None:
        self._file, self._reading = self._keep(file), {}
        self._title = _safe_name(file).stem
        self._read()

    def on_settle(self, choice: int) -> None:
        """Answer the reader's question about an ambiguous file."""
        assert self._doubt is not None
        argument, value = self._doubt.argument, self._doubt.choices[choice]
        if argument == "text":
            value = [*self._reading.get("text", []), *self._doubt.choices]
        self._reading[argument] = value
        self._read()

    def on_goal(self, goal: str) -> None:
        self._planned.set_goal(goal)

    def on_role(self, column: str, role: str) -> None:
        self._planned.set_role(column, role)

    def on_keep(self) -> None:
        """Go on with the study, although rows that have records were edited."""
        self._planned.accept_edits()
        self.on_open()

    def on_afresh(self) -> None:
        plan = self._planned
        plan.journal = plan.file.stem
        while plan.path.exists():
            plan.journal += "-new"
        self.on_open()

    def on_open(self) -> None:
        plan, self._edited = self._planned, None
        try:
            study = plan.open()  # an edited copy of yesterday's file resumes yesterday's study
        except EditedOptions as error:
            self._edited = ", ".join(map(str, error.edited))
            return
        except JournalError as error:
            if plan.journal == plan.file.stem:
                raise
            plan.journal = plan.file.stem
            study = plan.open()
            warnings.warn(
                f"This is a new study; the earlier one is untouched. {error}", stacklevel=1
            )
        view = ChoiceWidget if plan.goal == "choose" else RangeWidget
        for old in self._box.children[1:]:
            old.close()
        self._box.children, self._box.study = [self, view(study)], study  # type: ignore[arg-type]
        self._code = plan.code()

    def on_back(self) -> None:
        self._code = self._edited = None

    def on_state(self) -> dict[str, Any]:
        if self._code:
            return {"code": self._code}
        if self._edited:
            return {"edited": self._edited}
        if doubt := self._doubt:
            choices = doubt.choices[:1] if doubt.argument == "text" else doubt.choices
            question = in_words(doubt)
            return {"doubt": {"question": question, "argument": doubt.argument, "choices": choices}}
        if (plan := self._plan) is None:
            return {}
        columns = [
            {
                "name": name,
                "examples": [column.show(value)[:40] for value in plan.table[name].dropna()[:3]],
                "blanks": int(plan.table[name].isna().sum()),
                "role": plan.roles[name],
                "roles": [[role, ROLES[role]] for role in plan.allowed(name)],
            }
            for name, column in plan.columns.items()
        ]
        return {
            "file": self._title + plan.file.suffix,
            "rows": len(plan.table),
            "goal": plan.goal,
            "goals": [*GOALS.items()],
            "resumes": plan.path.exists() and plan.path.name,
            "columns": columns,
        }

    @property
    def _planned(self) -> Plan:
        if self._plan is None:
            raise ValueError("Upload a table first.")
        return self._plan

    def _read(self) -> None:
        assert self._file is not None
        self._plan = self._doubt = self._edited = self._code = None
        try:
            self._plan = Plan(self._file, self._title, self._reading)
        except UnclearTable as doubt:
            self._doubt = doubt

    def _keep(self, file: File) -> Path:
        """Save an upload without replacing another file."""
        name = _safe_name(file)
        if name.suffix.lower() not in (".csv", ".tsv", ".txt", ".xlsx", ".parquet"):
            raise ValueError(
                f"{file.name} is not a CSV, TSV, xlsx or Parquet file. Save it as one."
            )
        self._folder.mkdir(parents=True, exist_ok=True)
        path = self._folder / name
        if path.exists() and path.read_bytes() != file.content:
            path = path.with_stem(f"{path.stem}-{blake2s(file.content, digest_size=4).hexdigest()}")
        if not path.exists():
            with replacing(path) as scratch:
                scratch.write_bytes(file.content)
        return path


def _safe_name(file: File) -> Path:
    return Path(Path(file.name.replace("\\", "/")).name.lstrip("."))
