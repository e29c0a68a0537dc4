"""Reading a sheet of results: what each row measured, and the ids that it carries."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, TypeAlias, TypeGuard, Unpack

import numpy as np
import pandas as pd

from prefwidgets.domain.base import Domain
from prefwidgets.domain.features import as_frame
from prefwidgets.domain.values import plain
from prefwidgets.ranges.results.designs import designs_of
from prefwidgets.ranges.results.ledger import Ledger, Result
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.results.quantities import FAILED, WORDS, Quantities, is_blank, says
from prefwidgets.tables import (
    Reading,
    Source,
    UnclearRows,
    match_columns,
    numbers,
    read_table,
    require_columns,
    unit_of,
)
from prefwidgets.tables.cells import fold
from prefwidgets.tables.reading import with_text
from prefwidgets.tables.roles import headed
from prefwidgets.tables.spellings import NO, YES
from prefwidgets.tables.summaries import refuse_summaries

Rows: TypeAlias = pd.DataFrame | pd.Series | Mapping[str, Any] | list[Mapping[str, Any]]
MOST_RESULTS = 5000
"""The model holds a square of this size for each output: 200 MB."""
RESULT_ID, STUDY_ID = "result id", "study id"
"""The headers under which a sheet that goes out says whose rows it has."""
_ID = re.compile(r"r(?P<number>\d+)-(?P<study>[0-9a-f]+)-(?P<revision>\d+)")
_NOT_FAILED = {"", "0", *NO, *WORDS - FAILED, "ok", "pass", "passed", "success", "done"}
_FILES = str, PathLike, bytes, bytearray, memoryview
_ROW_LABELS = ("index", "Unnamed: 0")
"""What `to_csv` makes of an index with no name."""


@dataclass(frozen=True)
class Row:
    place: Any
    """What a message calls it: its number in the spreadsheet."""
    result: Result
    """Its `proposal` is as written, and may be one that this study never made."""
    foreign: bool
    """Whether it is from another study, whose numbers mean nothing here."""
    number: int | None = None
    """The result that its id names."""
    revision: int = 0
    """How often that result had been corrected when the id was written."""


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]
    notes: list[str]
    """The headers that are the user's own."""
    units: Mapping[str, str]
    """Those of the columns that had none so far."""
    roles: dict[Any, str]
    """By header, as it was written."""


def result_id(ledger: Ledger, study: str, number: int) -> str:
    return f"r{number}-{study[1:]}-{len(ledger.earlier.get(number, ()))}"


def holds_results(column: pd.Series) -> bool:
    """Whether a column of text has only numbers, blanks and words such as "failed"."""
    try:
        numbers(column.mask(words := says(column, WORDS)))
    except ValueError:
        return False
    return bool(words.any())


def refuse_too_many(count: int) -> None:
    if count > MOST_RESULTS:
        raise ValueError(
            f"A study holds at most {MOST_RESULTS:,} results, and this would make {count:,}. Tell "
            "it those that bear on your targets, or the mean of each design's replicates."
        )


def is_file(source: Rows | Source) -> TypeGuard[Source]:
    if isinstance(source, pd.DataFrame | pd.Series | Mapping | list):
        return False
    if not (isinstance(source, _FILES) or hasattr(source, "read")):
        kind = type(source).__name__
        raise ValueError(f"Give a DataFrame, a dict for one row, or a file, not {kind}.")
    return True


def load(
    data: Measurements, source: Rows | Source, keys: Sequence[str], **reading: Unpack[Reading]
) -> tuple[pd.DataFrame, list[Any] | None]:
    """The cells under the row numbers that messages give, and a frame's own index."""
    columns, key = data.domain.columns, [*filter(None, [data.domain.key_column])]
    if is_file(source):
        labels = [c.name for c in columns if c.kind in ("name", "text") or _has_words(c.levels)]
        text = [*key, *keys, *labels, "failed", "target", STUDY_ID, RESULT_ID]
        reading = with_text(reading, text)
        numeric = [*data.outputs, *(c.name for c in columns if c.kind == "number" and c.used)]
        return read_table(source, numeric=numeric, words=WORDS, numbered=True, **reading), None
    for name in reading.keys() - {"percent", "name"}:
        raise TypeError(f"Unexpected argument {name}=. Arguments for reading need a file.")
    frame = as_frame(source)
    refuse_summaries(frame)
    index = frame.index
    wanted = [*key, *keys, "proposal", *(column.name for column in columns)]
    if any(name in wanted and name not in frame for name in index.names):
        frame = frame.reset_index()
    known = index.is_unique and (index.name or not pd.api.types.is_integer_dtype(index))
    places = index.to_flat_index().rename(None) if known else pd.RangeIndex(1, len(frame) + 1)
    own = isinstance(source, pd.DataFrame | pd.Series)
    return frame.set_axis(places), [*index] if own else None


def _has_words(levels: Iterable[Any]) -> bool:
    return any(isinstance(level, str) for level in levels)


@dataclass(frozen=True)
class SheetReader:
    data: Measurements
    study: str
    """What this study writes under `STUDY_ID`."""
    foreign: bool
    """Whether to take a row that names no study for another study's."""
    outside: bool
    percent: int | None

    def read(self, frame: pd.DataFrame, index: list[Any] | None, given: Mapping[Any, str]) -> Sheet:
        """A row for each that has a result, and for each that is blank where it had one."""
        data, quantities = self.data, Quantities(self.data, self.percent)
        frame, roles = self._with_roles(frame, given)
        notes = [name for name, role in zip(frame, roles.values(), strict=True) if role == "note"]
        for name in {*notes} - {*map(str, given)}:
            if frame[name].dtype.kind == "O" and (says(frame[name], FAILED)).any():
                _ask_if_failed(name, data)
            if headed([name], "(.* )?units?") and frame[name].nunique() > 1:
                raise UnclearRows(
                    f"Column {name!r} has several units. Write each with its number, as in 1.2 g.",
                    {"It is only a note": {"roles": {name: "note"}}},
                )
        if data.domain.keyed and data.domain.key_column not in frame:
            frame, notes = _with_compound_key(frame, notes, data.domain)
        outputs, failed = quantities.outputs(frame), failed_rows(frame, data.outputs)
        told = failed | np.array([*map(bool, outputs)], dtype=bool)
        refuse_too_many(int(told.sum()))
        proposals, foreign, ids = self._ids(frame)
        answered = data.ledger.answered
        kept = [i for i in range(len(frame)) if told[i] or ids[i] or proposals[i] in answered]
        frame = frame.iloc[kept] if len(kept) < len(frame) else frame
        asked = [data.ledger.design_of(proposals[i]) for i in kept]
        labels = index and [index[i] for i in kept]
        designs = designs_of(data, quantities.conditions(frame), asked, labels, self.outside)
        noted = _notes(frame, notes)
        results = (
            Result(design, outputs[i], bool(failed[i]), proposals[i], note)
            for i, design, note in zip(kept, designs, noted, strict=True)
        )
        rows = zip(kept, frame.index, results, strict=True)
        written = [Row(at, result, foreign[i], *ids[i]) for i, at, result in rows]
        return Sheet(written, notes, quantities.new, roles)

    def _with_roles(
        self, frame: pd.DataFrame, given: Mapping[Any, str]
    ) -> tuple[pd.DataFrame, dict[Any, str]]:
        """The frame with our headers as we spell them, and the role of each header as written.

        A role that is `given` may also be the name of an input or an output.
        """
        domain, outputs, headers = self.data.domain, self.data.outputs, [*frame]
        ours = {column.name: "input" for column in domain.columns}
        ours |= dict.fromkeys([*outputs, "failed"], "output")
        ours |= dict.fromkeys(
            filter(None, [domain.key_column, "proposal", STUDY_ID, RESULT_ID]), "id"
        )
        require_columns(given, headers)
        names = {header: header if header in ours else str(header) for header in headers}
        for header, role in given.items():
            if role in ours or (role in ("note", "unused") and header in ours):
                names[header] = role if role in ours else f"{header} ({role})"
            elif role not in ("note", "unused", "id", ours.get(header)):
                raise ValueError(
                    f"A role is 'note', 'unused', 'id' or one of {[*ours]}, not {role!r}."
                )
        units = {names[k]: unit for k in headers if (unit := unit_of(frame[k])) and names[k] != k}
        frame = frame.rename(columns=names)
        frame.attrs["units"] = {**frame.attrs.get("units", {}), **units}
        frame = match_columns(frame, outputs, optional=ours)
        unused = [*_ROW_LABELS, *(f"limit_{name}" for name in outputs)]
        if "proposal" in frame or "proposed_for" in frame:
            unused += [
                "target",
                "proposed_for",
                "probability",
                *(f"predicted_{o}" for o in outputs),
            ]
        roles = {
            header: ours.get(
                name, "unused" if name in unused or given.get(header) == "unused" else "note"
            )
            for header, name in zip(headers, frame, strict=True)
        }
        return frame, roles

    def _ids(self, frame: pd.DataFrame) -> tuple[list[Any], list[bool], list[tuple[int, ...]]]:
        """Each row's proposal, whether it is foreign, and its result's number and revision."""
        proposals, foreign, ids = _proposal_numbers(frame), [], list[tuple[int, ...]]()
        written = (frame.get(name, [None] * len(frame)) for name in (STUDY_ID, RESULT_ID))
        for i, (study, result) in enumerate(zip(*written, strict=True)):
            match = _ID.fullmatch(fold(result))
            owner = (match and f"s{match['study']}") if is_blank(study) else fold(study)
            foreign.append(owner != self.study if owner else self.foreign)
            named = match and not foreign[-1]
            ids.append((int(match["number"]), int(match["revision"])) if match and named else ())
            proposals[i] = None if foreign[-1] else proposals[i]
        return proposals, foreign, ids


def _with_compound_key(
    frame: pd.DataFrame, notes: list[str], pool: Domain
) -> tuple[pd.DataFrame, list[str]]:
    """A key of several parts is written as a column for each."""
    parts = [*pool.frame_of([], pd.Index([])).index.names]
    if len(parts) == 1 or not {*parts} <= {*frame}:
        return frame, notes
    keys = [*frame[parts].itertuples(index=False, name=None)]
    return frame.assign(**{str(pool.key_column): keys}), [n for n in notes if n not in parts]


def _notes(frame: pd.DataFrame, headers: list[str]) -> list[dict[str, Any]]:
    notes: list[dict[str, Any]] = [{} for _ in frame.index]
    for header in headers:
        for note, cell in zip(notes, frame[header], strict=True):
            if not is_blank(cell):
                note[header] = plain(cell)
    return notes


def _ask_if_failed(header: str, data: Measurements) -> None:
    if not any(fold(each.notes.get(header)) in FAILED for each in data.ledger.results.values()):
        roles = {"It says which runs failed": "failed", "It is only a note": "note"}
        raise UnclearRows(
            f"Column {header!r} says “failed” in some rows.",
            {words: {"roles": {header: role}} for words, role in roles.items()},
        )


def failed_rows(frame: pd.DataFrame, outputs: list[str]) -> Any:
    """Which rows say "failed" in place of an output, or yes under "failed"."""
    failed = np.zeros(len(frame), dtype=bool)
    for name, dtype in frame.dtypes.items():
        if dtype.kind == "O" and name in outputs:
            failed |= says(frame[name], FAILED)
    for i, (row, cell) in enumerate(frame["failed"].items() if "failed" in frame else ()):
        word = "" if is_blank(cell) else fold(cell).removesuffix(".0")
        if word not in {"1", "x", *YES, *FAILED, *_NOT_FAILED}:
            raise ValueError(f"Row {row}, column 'failed': write yes or no, not {cell!r}.")
        failed[i] |= word not in _NOT_FAILED
    return failed


def _proposal_numbers(frame: pd.DataFrame) -> list[Any]:
    if "proposal" not in frame:
        return [None] * len(frame)
    written = numbers(frame["proposal"])
    for row, number in written.items():
        if number == number and not (number % 1 == 0 and 0 <= number < 1e9):
            raise ValueError(f"Row {row}: there is no proposal {number:g}. Restore its number.")
    return [None if np.isnan(number) else int(number) for number in written]
