"""An uploaded table, with what its owner has said about how to read it."""

from pathlib import Path
from typing import Any

from prefwidgets.preference.imports.layouts import kind_of
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.ranges.results.quantities import WORDS
from prefwidgets.study import Study
from prefwidgets.tables import read_table
from prefwidgets.widgets.base import Json
from prefwidgets.words import Unclear, listed


class Upload:
    """`name` is what the user called the file. It is kept under another if that one was taken."""

    def __init__(self, path: Path, name: str, reading: Json) -> None:
        self.path, self.name = path, name
        self.reading = reading if name == path.name else reading | {"name": name}
        sheet = f"-{reading['sheet']}" if reading.get("sheet") else ""
        self.title = Path(name).stem + sheet
        # Percentages are read as they were written, since bounds are typed beside them.
        numbered = read_table(path, words=WORDS, numbered=True, **{"percent": 100} | self.reading)
        self._rows, self.table = numbered.index, numbered.reset_index(drop=True)
        self._is_survey = bool(kind_of(self.table))

    def suits(self, study: Study[Any]) -> bool:
        """Whether this could be a study's table, its results or its answers. The user decides."""
        domain = study._domain
        if isinstance(study, PreferenceStudy) and (self._is_survey or not domain.finite):
            return domain.finite
        names = {column.name for column in domain.columns}
        if domain.keyed:
            names.add(domain.key_column)
        return len(names & {*self.table}) >= len(names) / (2 if domain.finite else 1)

    def ask_about_repeats(self, outputs: list[Any], key: Any) -> None:
        """A logbook's row that is there twice, outputs and all, may have been pasted twice."""
        rows = self.table.drop(columns=[key], errors="ignore")
        if again := self._rows[rows.duplicated() & rows[outputs].notna().any(axis=1)].tolist():
            skipped = [*self.reading.get("skip", ())]
            raise Unclear(
                f"{self.name} has the same as an earlier row, outputs and all, in row "
                f"{listed(again, 8, ', ')}. Is that a further run, or a slip?",
                {"A further run": {"skip": skipped}, "A slip": {"skip": skipped + again}},
            )
