"""From an uploaded table and a few choices to a study, and to the Python that does the same."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from pprint import pformat
from typing import Any

from prefwidgets.domain.features import Feature, infer_features
from prefwidgets.domain.table import Table
from prefwidgets.loading import load
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.ranges.results.read import holds_results
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.storage.journal import JournalError
from prefwidgets.storage.resuming import EditedOptions
from prefwidgets.tables import read_table

ROLES = {
    "number": "Learn from it: a number",
    "date": "Learn from it: a date",
    "boolean": "Learn from it: yes or no",
    "category": "Learn from it: a category",
    "key": "The name of each row",
    "shown": "Only show it",
    "output": "An output that I measure",
    "failed": "Says which experiments failed",
}
LEARNED = ("number", "date", "boolean", "category")
GOALS = {
    "choose": "Find which row I like best",
    "space": "Find new designs that meet a specification",
    "pool": "Find which rows meet a specification",
}


@dataclass
class Plan:
    """`goal` is "choose", "space" (anywhere in the table's ranges) or "pool" (only its rows)."""

    file: Path
    journal: str
    """How the journal's name starts."""
    reading: dict[str, Any]
    """Arguments for `read_table`."""
    goal: str = "choose"
    roles: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.table = read_table(self.file, **self.reading)
        kept = self.reading.get("text", [])
        self.columns = {c.name: c for c in infer_features(self.table.drop(columns=kept))}
        self.columns |= {name: Feature(name, "text", used=False) for name in kept}
        self.columns = {name: self.columns[name] for name in self.table}
        self.roles = {name: c.kind if c.used else "shown" for name, c in self.columns.items()}
        names = [
            name for name, c in self.columns.items() if c.kind == "name" and self._unique(name)
        ]
        if names:  # a name in words makes a better title than an id
            self.roles[min(names, key=lambda name: self.table[name].dtype.kind in "if")] = "key"
        with suppress(JournalError):  # opening the study will report it
            self._recall()

    def _recall(self) -> None:
        """Take the goal and the roles of the study that this file was last opened as."""
        stems = (self.file.stem, self.journal)
        saved = {self._path(stem, goal): (stem, goal) for stem in stems for goal in GOALS}
        if not (found := [path for path in saved if path.exists()]):
            return
        path = max(found, key=lambda path: (saved[path][0] == stems[0], path.stat().st_mtime))
        study = load(path)
        roles = dict.fromkeys(study.settings.get("outputs", ()), "output")
        roles |= {f.name: "category" if f.levels else f.kind for f in study.domain.features}
        if not roles.keys() <= self.columns.keys():
            return
        if isinstance(study.domain, Table):
            roles[study.domain.rows.index.name] = "key"
        known = self.columns if saved[path][1] == "space" else study.features.index
        self.roles = {
            name: roles.get(name, "shown" if name in known or role == "key" else role)
            for name, role in self.roles.items()
        }
        self.journal = saved[path][0]
        self.set_goal(saved[path][1])

    @property
    def path(self) -> Path:
        return self._path(self.journal, self.goal)

    def _path(self, stem: str, goal: str) -> Path:
        return self.file.with_name(f"{stem}-{goal}.jsonl")

    def allowed(self, name: str) -> list[str]:
        """The roles that a column can take."""
        if self.goal != "choose" and name.casefold() == "failed":
            return ["failed"]
        kind, numeric = self.columns[name].kind, self.table[name].dtype.kind in "if"
        possible = {
            "number": numeric and kind != "boolean",
            "date": kind == "date" and self.goal != "space",
            "boolean": kind == "boolean",
            "category": kind != "date",
            "key": self._unique(name),
            "shown": True,
            "output": self.goal != "choose" and (numeric or holds_results(self.table[name])),
        }
        return [role for role in ROLES if possible.get(role)]

    def set_goal(self, goal: str) -> None:
        self.goal = goal
        for name, role in self.roles.items():
            if role not in (allowed := self.allowed(name)):
                self.roles[name] = "shown" if "shown" in allowed else allowed[0]

    def set_role(self, name: str, role: str) -> None:
        if role not in self.allowed(name):
            raise ValueError(
                f"{name!r} cannot be used as {role!r}. Use one of {self.allowed(name)}."
            )
        if role == "key":
            self.roles |= dict.fromkeys(self._having("key"), "shown")
        self.roles[name] = role

    def open(self) -> PreferenceStudy | RangeStudy:
        """The study, resumed if its journal is beside the file. `code` must do the same."""
        table = self.table.astype(self._conversions())
        if self.goal == "choose":
            return PreferenceStudy(table, **self._arguments())
        options = self._space() if self.goal == "space" else table
        study = RangeStudy(options, **self._arguments())
        study.tell(table)
        return study

    def accept_edits(self) -> None:
        """Keep the records of edited rows, and withdraw the answers about removed ones."""
        study, table = load(self.path), self.table.astype(self._conversions())
        table = table.drop(columns=self._having("output", "failed"))
        try:
            study.accept_edits(table)
        except EditedOptions as error:
            study.accept_edits(table, error.edited)

    def code(self) -> str:
        arguments = "".join(f"    {name}={value!r},\n" for name, value in self._arguments().items())
        reading = "".join(f", {name}={value!r}" for name, value in self.reading.items())
        lines = [
            "import prefwidgets as pw",
            "",
            f"table = pw.read_table({self.file.as_posix()!r}{reading})",
        ]
        if self._conversions():
            lines.append(f"table = table.astype({self._conversions()!r})")
        if self.goal == "choose":
            lines += [
                f"study = pw.PreferenceStudy(\n    table,\n{arguments})",
                "pw.ChoiceWidget(study)",
            ]
            return "\n".join(lines)
        options = "space" if self.goal == "space" else "table"
        if self.goal == "space":
            lines.append(f"space = {pformat(self._space(), sort_dicts=False)}")
        return "\n".join(
            [
                *lines,
                f"study = pw.RangeStudy(\n    {options},\n{arguments})",
                "study.tell(table)",
                "pw.RangeWidget(study)",
            ]
        )

    def _arguments(self) -> dict[str, Any]:
        arguments: dict[str, Any] = {}
        if self.goal != "choose":
            if not self._having("output"):
                raise ValueError(f"Mark at least one column as “{ROLES['output']}”.")
            arguments["outputs"] = self._having("output")
        if self.goal != "space":
            for key in self._having("key"):
                arguments["label"] = key
            arguments["features"] = self._having(*LEARNED)
        return arguments | {"path": self.path.as_posix()}

    def _conversions(self) -> dict[str, str]:
        return {
            n: "category" for n in self._having("category") if self.columns[n].kind != "category"
        }

    def _space(self) -> dict[str, Any]:
        space: dict[str, Any] = {}
        for name in self._having(*LEARNED):
            values = self.table[name].dropna()
            if self.roles[name] != "number":
                space[name] = sorted(values.unique().tolist(), key=str)
            elif values.dtype.kind == "i":
                space[name] = range(int(values.min()), int(values.max()) + 1)
            else:
                space[name] = (float(values.min()), float(values.max()))
        return space

    def _having(self, *roles: str) -> list[str]:
        return [name for name, role in self.roles.items() if role in roles]

    def _unique(self, name: str) -> bool:
        return self.table[name].is_unique and not self.table[name].hasnans
