"""How a table would be read, shown before anything is recorded (`shared/review.js` draws it)."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any
from warnings import catch_warnings

import pandas as pd

from prefwidgets.domain.values import plain
from prefwidgets.tables import Reading, read_table
from prefwidgets.tables.roles import MEANINGS, Roles
from prefwidgets.widgets.base import File, Json, Served, in_words, without_python
from prefwidgets.words import Unclear, counted, settled

Outcome = tuple[str, Roles | None]
"""What a table adds, in words, and how it was read."""
ANSWER_ROLES = {k: v for k, v in MEANINGS.items() if k not in ("input", "output", "note")}


def added_in_words(added: Any) -> Outcome:
    """What a table of answers added, apart from how it was read."""
    return added.sentence.removesuffix(repr(added.reading)).strip(), added.reading


def survey_in_words(study: Any) -> Outcome:
    """The same for a study that was just made of one."""
    raters = f" by {counted(len(study.raters), 'rater')}" * bool(study.raters)
    options = counted(len(study._domain.positions), "option")
    return f"{study._log.state.summary()}{raters}, among {options}.", study.reading


@dataclass(frozen=True)
class Review:
    """`trial(**arguments)` records nothing, and says what `accept(**arguments)` would do."""

    file: File
    offered: Mapping[Any, str]
    trial: Callable[..., Outcome]
    accept: Callable[..., Any]
    arguments: Json = field(default_factory=dict)


def examples(column: pd.Series) -> str:
    """Its first few values."""

    def show(cell: Any) -> str:
        if isinstance(cell, bool):
            return "yes" if cell else "no"
        text = f"{cell:.7g}" if isinstance(cell, float) else str(cell).removesuffix("T00:00:00")
        return text if len(text) <= 30 else f"{text[:29]}…"

    return " · ".join(show(plain(cell)) for cell in column.dropna().drop_duplicates().iloc[:3])


class Reviewing(Served):
    """A widget that takes tables. Its request returns `_begin(review, answers)`."""

    def _begin(self, review: Review, answers: Json) -> Json:
        """A table that cannot be read is shown too, since another role may mend that."""
        review = replace(review, arguments=settled(review.arguments, answers))
        with catch_warnings(action="ignore"):
            table = _for_examples(review)
            try:
                says, roles = review.trial(**review.arguments)
            except ValueError as error:
                if table.empty or (isinstance(error, Unclear) and error.options):
                    raise
                says, roles = in_words(error), None
        found = dict(roles.columns) if roles else dict.fromkeys(table)
        found |= review.arguments.get("roles", {})
        found |= {h: h for h in found if found[h] in ("input", "output") and h in review.offered}
        self._review, self._headers = review, [*found]
        columns = [
            {
                "name": str(header),
                "examples": examples(table.get(header, pd.Series())),
                "role": role,
                "roles": [*{role: MEANINGS.get(role or "", "…"), **review.offered}.items()],
            }
            for header, role in found.items()
        ]
        about = {"says": self._reworded(without_python(says)), "layout": roles and _layout(roles)}
        return {"review": about | {"title": review.file.name, "columns": columns}}

    def on_review(self, column: int, role: Any, **answers: Any) -> Json:
        return self._begin(self._review, settled({"roles": {self._headers[column]: role}}, answers))

    def on_accept(self, **answers: Any) -> Any:
        with catch_warnings(action="ignore"):  # the review has shown the remarks
            return self._review.accept(**settled(self._review.arguments, answers))


def _for_examples(review: Review) -> pd.DataFrame:
    """The table, unless it cannot be read. Words among its numbers are for the trial to refuse."""
    reading: Any = {k: v for k, v in review.arguments.items() if k in Reading.__annotations__}
    with suppress(ValueError):
        return read_table(review.file.content, **{"name": review.file.name, "_slips": {}} | reading)
    return pd.DataFrame()


def _layout(roles: Roles) -> str:
    codes = sorted(f"“{code}” is {meaning}." for code, meaning in roles.codes.items())
    return without_python(" ".join([f"Read as {roles.layout}.", *roles.remarks, *codes[:8]]))
