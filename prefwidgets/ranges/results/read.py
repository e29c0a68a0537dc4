"""Reading a sheet of results: what each row measured, and the ids that it carries."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, TypeAlias, TypeGuard, Unpack

import numpy as np
import pandas as pd

from prefwidgets.domain.features import as_frame
from prefwidgets.domain.values import plain
from prefwidgets.ranges.results.designs import designs_of
from prefwidgets.ranges.results.ledger import Ledger, Result
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.results.quantities import FAILED, WORDS, Quantities, is_blank, says
from prefwidgets.tables import Reading, Source, UnclearRows, errors_naming, numbers, read_table
from prefwidgets.tables.cells import fold
from prefwidgets.tables.columns import match_columns, renamed, require_columns
from prefwidgets.tables.reading import name_of, with_text
from prefwidgets.tables.roles import headed
from prefwidgets.tables.spellings import NO, YES
from prefwidgets.tables.summaries import refuse_summaries
from prefwidgets.tables.units import unit_of
from prefwidgets.words import as_list

Rows: TypeAlias = pd.DataFrame | pd.Series | Mapping[str, Any] | list[Mapping[str, Any]]
MOST_RESULTS = 5000
"""The model holds a square of this size for each output: 200 MB."""
RESULT_ID, STUDY_ID = "result id", "study id"
"""The headers under which a sheet that goes out says whose rows it has."""
_ID = re.compile(r"r(?P<number>\d+)-(?P<study>[0-9a-f]+)-(?P<revision>\d+)")
_FILES = str, PathLike, bytes, bytearray, memoryview
_NOT_FAILED = {"", "0", *NO, *WORDS - FAILED, "ok", "pass", "passed", "success", "done"}


@dataclass(frozen=True, kw_only=True)
class Row(Result):
    """A result as a sheet has it. Its `proposal` is one that this study made, or None."""

    place: Any
    """What a message calls it: its number in the spreadsheet."""
    foreign: bool = False
    """Whether it is from another study, whose numbers mean nothing here."""
    claim: int | None = None
    """The proposal's number as it was written."""
    number: int | None = None
    """The result that its id names."""
    revision: int = 0
    """How often that result had been corrected when the id was written."""


class Sheet:
    """What one call of `RangeStudy.tell` was given, which explains the arguments.

    Attributes:
        rows: Those that have a result, and those that are blank where they had one.
        file: What to call it, if it is one.
        keys: The headers that name a run.
        roles: Each column's, by its header as written.
        notes: The headers that are the user's own.
        units: Those of the columns that had none so far.
    """

    def __init__(
        self,
        data: Measurements,
        study: str,
        source: Rows | Source,
        key: str | Sequence[str] | None,
        roles: Mapping[Any, str] | None,
        foreign: bool | None,
        outside: bool,
        **reading: Unpack[Reading],
    ) -> None:
        self.data, self._study, self.foreign, roles = data, study, foreign, roles or {}
        keys = [*as_list(key or ()), *(header for header in roles if roles[header] == "id")]
        frame, labels = load(data, source, keys, **reading)
        self.file = (reading.get("name") or name_of(source)) if is_file(source) else None
        with errors_naming(self.file):
            headers = {fold(header): str(header) for header in frame}
            self.keys = [headers.get(fold(key), key) for key in keys]
            require_columns(self.keys, headers.values())
            frame, self.roles, self.notes = _with_roles(data, frame, roles)
            self.roles |= {header: "id" for header in self.roles if str(header) in self.keys}
            for name in (name for name in self.notes if name not in map(str, roles)):
                _question_note(data, frame[name])
            quantities = Quantities(data, reading.get("percent"))
            self.rows = [*self._read(self._with_key(frame), quantities, labels, outside)]
            self.units = quantities.new

    def _with_key(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A pool's key of several parts is written as a column for each."""
        pool = self.data.domain
        lacking = pool.keyed and pool.key_column not in frame
        parts = [*pool.frame_of([], pd.Index([])).index.names] if lacking else []
        if len(parts) < 2 or not {*parts} <= {*frame}:
            return frame
        self.notes = [name for name in self.notes if name not in parts]
        return frame.assign(**{str(pool.key_column): [*pd.MultiIndex.from_frame(frame[parts])]})

    def _read(
        self, frame: pd.DataFrame, quantities: Quantities, labels: list[Any], outside: bool
    ) -> Iterator[Row]:
        ledger = self.data.ledger
        outputs, failed = quantities.outputs(frame), failed_rows(frame, self.data.outputs)
        told = failed | np.array([*map(bool, outputs)], dtype=bool)
        refuse_too_many(int(told.sum()))
        stamps = (frame.get(name, [None] * len(frame)) for name in (STUDY_ID, RESULT_ID))
        ids = [*map(self._ids, _proposal_numbers(frame), *stamps)]
        known = ("number" in each or each.get("claim") in ledger.answered for each in ids)
        kept = [i for i, had_one in enumerate(known) if told[i] or had_one]
        frame = frame.iloc[kept] if len(kept) < len(frame) else frame
        asked = [(ledger.design_of(ids[i].get("claim")), labels[i]) for i in kept]
        designs = designs_of(self.data, quantities.conditions(frame), asked, outside)
        cells = (frame[name] for name in self.notes)
        for i, place, design, *noted in zip(kept, frame.index, designs, *cells, strict=True):
            notes = {k: plain(c) for k, c in zip(self.notes, noted, strict=True) if not is_blank(c)}
            proposal = ids[i]["claim"] if ids[i].get("claim") in ledger.proposals else None
            yield Row(design, outputs[i], bool(failed[i]), proposal, notes, place=place, **ids[i])

    def _ids(self, proposal: int | None, study: Any, result: Any) -> dict[str, Any]:
        """The fields of a `Row` that these three cells give."""
        match = _ID.fullmatch(fold(result))
        owner = (match and f"s{match['study']}") if is_blank(study) else fold(study)
        if owner != self._study if owner else self.foreign:
            return {"foreign": True}
        numbered = {part: int(match[part]) for part in ("number", "revision") if match}
        return {"claim": proposal, **numbered}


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
    if isinstance(source, _FILES) or hasattr(source, "read"):
        return True
    kind = type(source).__name__
    raise ValueError(f"Give a DataFrame, a dict for one row, or a file, not {kind}.")


def load(
    data: Measurements, source: Rows | Source, keys: Sequence[str], **reading: Unpack[Reading]
) -> tuple[pd.DataFrame, list[Any]]:
    """The cells under the row numbers that messages give, and each row's label in a DataFrame."""
    columns, keys = data.domain.columns, [*filter(None, [data.domain.key_column]), *keys]
    if is_file(source):
        names = [c.name for c in columns if c.kind in ("name", "text")]
        worded = [c.name for c in columns if any(isinstance(level, str) for level in c.levels)]
        text = [*keys, *names, *worded, "failed", "target", STUDY_ID, RESULT_ID]
        reading = with_text(reading, text)
        numeric = [*data.outputs, *(c.name for c in columns if c.kind == "number" and c.used)]
        frame = read_table(source, numeric=numeric, words=WORDS, numbered=True, **reading)
        return frame, [None] * len(frame)
    for name in reading.keys() - {"percent", "name"}:
        raise TypeError(f"Unexpected argument {name}=. Arguments for reading need a file.")
    refuse_summaries(frame := as_frame(source))
    index, wanted = frame.index, [*keys, "proposal", *(column.name for column in columns)]
    if any(name in wanted and name not in frame for name in index.names):
        frame = frame.reset_index()
    known = index.is_unique and (index.name or not pd.api.types.is_integer_dtype(index))
    places = index.to_flat_index().rename(None) if known else pd.RangeIndex(1, len(frame) + 1)
    own = isinstance(source, pd.DataFrame | pd.Series)
    return frame.set_axis(places), [*index] if own else [None] * len(frame)


def _with_roles(
    data: Measurements, frame: pd.DataFrame, given: Mapping[Any, str]
) -> tuple[pd.DataFrame, dict[Any, str], list[str]]:
    """The frame with our headers as we spell them, the role of each as written, and the notes.

    A role that is `given` may also be the name of an input or an output.
    """
    ours = {column.name: "input" for column in data.domain.columns}
    ids = filter(None, [data.domain.key_column, "proposal", STUDY_ID, RESULT_ID])
    ours |= dict.fromkeys([*data.outputs, "failed"], "output") | dict.fromkeys(ids, "id")
    require_columns(given, frame)
    names = {header: str(header) for header in frame if header not in (*ours, str(header))}
    for header, role in given.items():
        bracket = re.search(r"[(\[]([^()\[\]]+)[)\]]\s*$", str(header))
        if bracket and (unit := data.units.get(role)) and not unit_of(frame[header]):
            raise ValueError(
                f"Column {header!r} may be in {bracket[1]}, which cannot be converted. Give it in "
                f"{unit}, under the header {role!r}."
            )
        if role in ours or (role in ("note", "unused") and header in ours):
            names[header] = role if role in ours else f"{header} ({role})"
        elif role not in ("note", "unused", "id", ours.get(header)):
            raise ValueError(f"A role is 'note', 'unused', 'id' or one of {[*ours]}, not {role!r}.")
    matched = match_columns(renamed(frame, names), data.outputs, optional=ours)
    # The first two are what `to_csv` makes of an index with no name.
    unused = ["index", "Unnamed: 0", *(f"limit_{name}" for name in data.outputs)]
    unused += [names.get(header, header) for header in given if given[header] == "unused"]
    if "proposal" in matched or "proposed_for" in matched:
        unused += ["target", "proposed_for", "probability"]
        unused += [f"predicted_{name}" for name in data.outputs]
    roles = {name: ours.get(name, "unused" if name in unused else "note") for name in matched}
    notes = [name for name in roles if roles[name] == "note"]
    return matched, dict(zip(frame, roles.values(), strict=True)), notes


def _question_note(data: Measurements, column: pd.Series) -> None:
    """Ask about a note that may change what the numbers mean."""
    name = str(column.name)
    as_note = {"It is only a note": {"roles": {name: "note"}}}
    if column.dtype.kind == "O" and says(column, FAILED).any():
        earlier = (fold(result.notes.get(name)) for result in data.results)
        if FAILED.isdisjoint(earlier):
            as_failed = {"It says which runs failed": {"roles": {name: "failed"}}}
            raise UnclearRows(f"Column {name!r} says “failed” in some rows.", as_failed | as_note)
    if headed([name], "(.* )?units?") and column.nunique() > 1:
        fault = f"Column {name!r} has several units. Write each with its number, as in 1.2 g."
        raise UnclearRows(fault, as_note)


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
