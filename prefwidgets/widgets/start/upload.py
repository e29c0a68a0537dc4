"""An uploaded table, with what its owner has said about how to read it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from prefwidgets.domain.table import Table
from prefwidgets.preference.imports.layouts import layouts
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.ranges.results.quantities import WORDS
from prefwidgets.tables import read_table
from prefwidgets.widgets.start.folder import AnyStudy
from prefwidgets.words import Unclear, listed


class Upload:
    """`name` is what the user called the file. It is kept under another if that one was taken."""

    def __init__(self, path: Path, name: str, reading: Mapping[str, Any]) -> None:
        self.path, self.name = path, name
        self.reading = {**reading, "name": name} if name != path.name else {**reading}
        # Percentages are read as they were written, since bounds are typed beside them.
        given: dict[str, Any] = {"percent": 100} | self.reading
        numbered = read_table(path, words=WORDS, numbered=True, **given)
        self._rows, self.table = numbered.index, numbered.reset_index(drop=True)
        self.is_survey = bool(layouts(self.table))

    @property
    def title(self) -> str:
        return "-".join(
            [Path(self.name).stem, *map(str, filter(None, [self.reading.get("sheet")]))]
        )

    def suits(self, study: AnyStudy) -> bool:
        """Whether this could be a study's table, its results or its answers. The user decides."""
        domain = study._domain
        if self.is_survey and isinstance(study, PreferenceStudy):
            return domain.finite
        names = {column.name for column in domain.columns}
        if isinstance(domain, Table):
            names |= set() if domain.numbered else {domain.key_column}
            return 2 * len(names & {*self.table}) >= len(names)
        return not isinstance(study, PreferenceStudy) and names <= {*self.table}

    def ask_about_repeats(self, outputs: list[Any], key: Any) -> None:
        rows = self.table.drop(columns=[key], errors="ignore")
        again = self._rows[rows.duplicated() & rows[outputs].notna().any(axis=1)].tolist()
        if again:
            skipped = [*self.reading.get("skip", ())]
            raise Unclear(
                f"{self.name} has the same as an earlier row, outputs and all, in row "
                f"{listed(again, 8, ', ')}. Is that a further run, or a slip?",
                {"A further run": {"skip": skipped}, "A slip": {"skip": skipped + again}},
            )

    def code(self) -> str:
        cells = self.table.to_numpy(object).flat
        words = sorted(WORDS & {cell.casefold() for cell in cells if isinstance(cell, str)})
        needed: dict[str, Any] = {"words": words} if words else {}
        if "%" in self.table.attrs.get("units", {}).values():
            needed["percent"] = 100
        return call("table = pw.read_table", repr(self.path.as_posix()), needed | self.reading)


def call(function: str, first: str, arguments: Mapping[str, Any]) -> str:
    """A call as Python, with a line for each argument if it is long."""
    parts = [first, *(f"{name}={value!r}" for name, value in arguments.items())]
    line = f"{function}({', '.join(parts)})"
    return line if len(line) <= 88 else f"{function}(\n    " + ",\n    ".join(parts) + ",\n)"
