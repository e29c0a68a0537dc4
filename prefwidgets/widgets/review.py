"""How a table would be read, shown before anything is recorded (`shared/review.js` draws it)."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from warnings import catch_warnings

import pandas as pd

from prefwidgets.domain.values import plain
from prefwidgets.tables import Reading, read_table
from prefwidgets.tables.roles import MEANINGS, Roles
from prefwidgets.widgets.base import File, Json, Served, in_words, without_python
from prefwidgets.words import Unclear, counted, settled

ANSWER_ROLES = {k: v for k, v in MEANINGS.items() if k not in ("input", "output", "note")}


def added_in_words(added: Any) -> tuple[str, Roles | None]:
    """What a table of answers added, apart from how it was read."""
    return added.sentence.removesuffix(repr(added.reading)).strip(), added.reading


def survey_in_words(study: Any) -> tuple[str, Roles | None]:
    """The same for a study that was just made of one."""
    raters = f" by {counted(len(study.raters), 'rater')}" * bool(study.raters)
    options = counted(len(study._domain.positions), "option")
    return f"{study._log.state.summary()}{raters}, among {options}.", study.reading


@dataclass
class Review:
    """`trial(**arguments)` records nothing, and says what `accept(**arguments)` would do."""

    file: File
    offered: Mapping[Any, str]
    trial: Callable[..., tuple[str, Roles | None]]
    accept: Callable[..., Any]
    arguments: Json = field(default_factory=dict)
    headers: list[Any] = field(default_factory=list)

    def shown(self, answers: Json) -> Json:
        """A table that cannot be read is shown too, since another role may mend that."""
        arguments, table = settled(self.arguments, answers), pd.DataFrame()
        reading: Any = {k: v for k, v in arguments.items() if k in Reading.__annotations__}
        with catch_warnings(action="ignore"):
            with suppress(ValueError):  # only for examples. Words among numbers are the trial's.
                given = {"name": self.file.name, "_slips": {}} | reading
                table = read_table(self.file.content, **given)
            try:
                says, roles = self.trial(**arguments)
            except ValueError as error:
                if table.empty or (isinstance(error, Unclear) and error.options):
                    raise
                says, roles = in_words(error), None
        found = {**(roles.columns if roles else dict.fromkeys(table)), **arguments.get("roles", {})}
        found |= {h: h for h in found if found[h] in ("input", "output") and h in self.offered}
        self.arguments, self.headers = arguments, [*found]
        columns = [
            {
                "name": str(header),
                "examples": examples(table.get(header, pd.Series())),
                "role": role,
                "roles": [*({role: MEANINGS.get(role or "", "…")} | {**self.offered}).items()],
            }
            for header, role in found.items()
        ]
        about = {"says": without_python(says), "layout": roles and _layout(roles)}
        return about | {"title": self.file.name, "columns": columns}


def examples(column: pd.Series) -> str:
    """Its first few values."""

    def show(cell: Any) -> str:
        if isinstance(cell, bool):
            return "yes" if cell else "no"
        text = f"{cell:.7g}" if isinstance(cell, float) else str(cell).removesuffix("T00:00:00")
        return text if len(text) <= 30 else f"{text[:29]}…"

    return " · ".join(show(plain(cell)) for cell in column.dropna().drop_duplicates().iloc[:3])


def _layout(roles: Roles) -> str:
    codes = sorted(f"“{code}” is {meaning}." for code, meaning in roles.codes.items())
    return without_python(" ".join([f"Read as {roles.layout}.", *roles.remarks, *codes[:8]]))


class Reviewing(Served):
    """A widget that takes tables. Its request returns `_begin(review, answers)`."""

    _review: Review

    def _begin(self, review: Review, answers: Json) -> Json:
        self._review = review
        return self._with(answers)

    def on_review(self, column: int, role: Any, **answers: Any) -> Json:
        return self._with(settled({"roles": {self._review.headers[column]: role}}, answers))

    def on_accept(self, **answers: Any) -> Any:
        with catch_warnings(action="ignore"):  # the review has shown the remarks
            return self._review.accept(**settled(self._review.arguments, answers))

    def _with(self, answers: Json) -> Json:
        shown = self._review.shown(answers)
        return {"review": shown | {"says": self._reworded(shown["says"])}}
