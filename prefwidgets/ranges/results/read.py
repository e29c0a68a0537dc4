"""Reading a sheet of results: which design each row is, and what was measured on it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from prefwidgets.domain.base import Domain
from prefwidgets.domain.features import Feature, as_frame
from prefwidgets.domain.space import Interval, Space
from prefwidgets.domain.table import Table, spelling
from prefwidgets.domain.values import plain
from prefwidgets.ranges.results.ledger import RESULT_ID, STUDY_ID, Design, Result
from prefwidgets.tables import match_columns, numbers, read_table
from prefwidgets.tables.cells import fold
from prefwidgets.tables.columns import keys_as_columns
from prefwidgets.tables.reading import Source, errors_naming, name_of
from prefwidgets.tables.spellings import BLANKS, NO, YES

Rows: TypeAlias = pd.DataFrame | pd.Series | Mapping[str, Any] | list[Mapping[str, Any]]
_FAILED = {"failed", "fail"}
_ROW_LABELS = ("index", "Unnamed: 0")
"""What `to_csv` makes of an unnamed index: keys if the design can vouch for them, else nothing."""


def holds_results(column: pd.Series) -> bool:
    """Whether a column of text has only numbers, blanks and the word "failed"."""
    try:
        return bool(_outputs(column.to_frame())[1].any())
    except ValueError:
        return False


@dataclass(frozen=True)
class SheetReader:
    domain: Domain
    outputs: list[str]
    proposals: Mapping[int, Design]
    study: str
    """What this study writes under `STUDY_ID`. Another's rows keep theirs, as a note."""

    def read(self, source: Rows | Source, **reading: Any) -> list[Result]:
        """A result for each row that has an output or failed. `proposal` may be one never made."""
        if not isinstance(source, pd.DataFrame | pd.Series | Mapping | list):
            name = reading.pop("name", None) or name_of(source)
            frame = self._read_file(source, name=name, **reading)
            with errors_naming(name):
                return [replace(row, source=name) for row in self._results(frame, None)]
        frame = as_frame(source)
        keys = [*frame.index] if isinstance(source, pd.DataFrame | pd.Series) else None
        by_proposal = frame.index.name == "proposal" and frame.index.is_unique
        rows = frame.index.rename(None) if by_proposal else range(1, len(frame) + 1)
        if frame.index.name in ["proposal", *self._columns] and frame.index.name not in frame:
            frame = keys_as_columns(frame)
        return self._results(frame.set_axis(rows), keys)

    @property
    def _columns(self) -> list[Any]:
        return [column.name for column in self.domain.columns]

    @property
    def _key(self) -> list[str]:
        return [*filter(None, [self.domain.key_column])]

    def _read_file(self, source: Source, **reading: Any) -> pd.DataFrame:
        """Labels stay as written. So do outputs that say "failed", as no column of numbers can."""
        labels = [
            column.name
            for column in self.domain.columns
            if any(isinstance(level, str) for level in column.levels) or not column.used
        ]
        text = [*self._key, *labels, "failed", "target", *reading.pop("text", ())]
        source = source.read() if hasattr(source, "read") else source
        written = read_table(source, text=[*text, *self.outputs], **reading)
        marked = [name for name in written if written[name].map(fold).isin(_FAILED).any()]
        return read_table(source, text=[*text, *marked], numbered=True, **reading)

    def _results(self, frame: pd.DataFrame, keys: list[Any] | None) -> list[Result]:
        """`frame` is indexed by the row numbers that messages give; `keys` were its own index."""
        frame, notes = self._respelled(frame)
        values, failed = _outputs(frame[self.outputs])
        if "failed" in frame:
            failed[[_says_failed(cell, row) for row, cell in frame["failed"].items()]] = True
        told = failed | ~np.isnan(values).all(1)
        frame, values, failed = frame[told], values[told], failed[told]
        noted = [self._notes(notes, cells) for cells in frame[notes].to_numpy(object)]
        # Every study numbers its proposals from 1, so another's numbers mean nothing here.
        numbered = zip(_proposal_numbers(frame), noted, strict=True)
        ids = [None if STUDY_ID in note else number for number, note in numbered]
        asked = [self.proposals.get(number or 0) for number in ids]
        if isinstance(self.domain, Table):
            keys = keys and [each for each, kept in zip(keys, told, strict=True) if kept]
            designs = _pool_designs(frame, self.domain, asked, keys)
        else:
            assert isinstance(self.domain, Space)
            designs = _space_designs(frame, self.domain, asked)
        measured = [
            {name: value for name, value in zip(self.outputs, row, strict=True) if value == value}
            for row in values.tolist()
        ]
        return [*map(Result, designs, measured, failed.tolist(), ids, noted)]

    def _respelled(self, frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
        """The frame with our headers as we spell them, and the headers that are the user's own."""
        columns, outputs, key = self._columns, self.outputs, self._key
        frame = frame.rename(columns=lambda header: header if header in columns else str(header))
        ours = [*columns, *key, "proposal", "failed"]
        frame = match_columns(frame, outputs, optional=[*ours, STUDY_ID, RESULT_ID])
        labels = [each for each in _ROW_LABELS if each in frame and each not in ours + outputs]
        if "proposal" in frame:
            ours += ["target", "proposed_for", "probability", *(f"predicted_{o}" for o in outputs)]
        elif labels and key and key[0] not in frame:
            checkable = all(feature.name in frame for feature in self.domain.features)
            frame = frame.rename(columns={labels[0]: key[0]} if checkable else {})
        known = {*ours, *outputs, *labels}
        return frame, [header for header in frame if header not in known]

    def _notes(self, headers: list[str], cells: Iterable[Any]) -> dict[str, Any]:
        notes = {k: plain(v) for k, v in zip(headers, cells, strict=True) if not _is_blank(v)}
        if fold(notes.get(STUDY_ID)) == self.study:
            del notes[STUDY_ID]
        return notes


def _outputs(cells: pd.DataFrame) -> tuple[Any, Any]:
    """The outputs as numbers, and which rows say "failed" in place of one."""
    failed, columns = np.zeros(len(cells), dtype=bool), []
    for _, column in cells.items():
        if not pd.api.types.is_any_real_numeric_dtype(column):
            marked = column.astype(object).map(fold).isin(_FAILED)
            failed |= marked.to_numpy()
            column = column.astype(object).where(~marked & column.notna(), None)
        columns.append(numbers(column).to_numpy())
    return np.column_stack(columns), failed


def _says_failed(cell: Any, row: Any) -> bool:
    word = "" if _is_blank(cell) else fold(cell).removesuffix(".0")
    if word not in {"", "0", "1", "x", *YES, *NO, *_FAILED}:
        raise ValueError(f"Row {row}, column 'failed': write yes or no, not {cell!r}.")
    return word not in {"", "0", *NO}


def _proposal_numbers(frame: pd.DataFrame) -> list[Any]:
    if "proposal" not in frame:
        return [None] * len(frame)
    ids = numbers(frame["proposal"].astype(object).where(frame["proposal"].notna(), None))
    for row, number in ids[ids % 1 > 0].items():
        raise ValueError(f"Row {row}: there is no proposal {number}. Restore its whole number.")
    return [None if np.isnan(number) else int(number) for number in ids]


def _space_designs(frame: pd.DataFrame, space: Space, asked: list[Design]) -> list[Design]:
    """The designs as run: what the sheet says, and where it is silent, what was proposed."""
    if None in asked:
        match_columns(frame, space.dimensions)
    designs = [dict(design or {}) for design in asked]
    for name, dimension in space.dimensions.items():
        if name not in frame:
            continue
        column = numbers(frame[name]) if isinstance(dimension, Interval) else frame[name]
        for design, (row, cell) in zip(designs, column.items(), strict=True):
            if isinstance(dimension, list) and (not _is_blank(cell) or cell in dimension):
                design[name] = _choice(dimension, cell)
            elif not _is_blank(cell):
                design[name] = cell
            elif name not in design:
                raise ValueError(f"Row {row} has no {name!r}. Fill it in, or delete the row.")
    checked = []
    for row, design in zip(frame.index, designs, strict=True):
        with errors_naming(f"Row {row}"):
            checked.append(space.values(space.point(design)))
    return checked


def _pool_designs(
    frame: pd.DataFrame, table: Table, asked: list[Design], index: list[Any] | None
) -> list[Design]:
    header = table.key_column
    named = frame[header].tolist() if header in frame else [None] * len(frame)
    designs = []
    for i, (row, proposed, cell) in enumerate(zip(frame.index, asked, named, strict=True)):
        with errors_naming(f"Row {row}"):
            key = None if cell is pd.NA or plain(cell) in (None, "") else table.find(cell)
        if None not in (key, proposed) and key != proposed:
            raise ValueError(
                f"Row {row} is {key!r}, but its proposal was {proposed!r}. Correct the one that is "
                "wrong, or clear its proposal if another option was run in its place."
            )
        if proposed is None and key is None and (index is None or header in frame):
            raise ValueError(
                f"Row {row} does not say which option it is. Give it a 'proposal' or a {header!r}."
            )
        key = proposed if proposed is not None else key
        designs.append(key if key is not None or index is None else table.find(index[i]))
    _refuse_disagreement(frame, table, designs)
    return designs


def _refuse_disagreement(frame: pd.DataFrame, table: Table, keys: list[Design]) -> None:
    positions = [table.position(key) for key in keys]
    for name in (column.name for column in table.columns if column.kind == "name"):
        own = table.rows[name].iloc[positions]
        for row, cell, right in zip(frame.index, frame.get(name, ()), own, strict=False):
            if not _is_blank(cell) and spelling(cell).lstrip("0") != spelling(right).lstrip("0"):
                raise ValueError(
                    f"Row {row} has {name!r} = {cell!r}, but its key is that of {right!r}. Make "
                    f"the study with label={name!r}, or add a column {table.key_column!r}."
                )
    for feature, expected in zip(table.features, table.codes[positions].T, strict=True):
        if feature.name not in frame:
            continue
        cells = frame[feature.name]
        slack = 1e-6 * (feature.high - feature.low)  # a spreadsheet drops the last digits
        agrees = np.isclose(_codes(feature, cells), expected, 1e-9, slack, equal_nan=True)
        for i in np.flatnonzero(~agrees & cells.notna().to_numpy()):
            raise ValueError(
                f"Row {frame.index[i]} has {feature.name!r} = {plain(cells.iloc[i])!r}, but the "
                f"pool's {keys[i]!r} has {feature.value(expected[i])!r}. Correct the row, or say "
                f"which option it is in a column {table.key_column!r}."
            )


def _codes(feature: Feature, cells: pd.Series) -> Any:
    if feature.levels:
        cells = cells.astype(object).map(lambda cell: _choice(feature.levels, cell))
    return feature.codes(cells)


def _choice(choices: Iterable[Any], cell: Any) -> Any:
    """The choice that a cell spells, or else the cell."""
    matches = [each for each in choices if each == plain(cell)]
    matches = matches or [each for each in choices if fold(each) == fold(cell)]
    return matches[0] if len(matches) == 1 else cell


def _is_blank(cell: Any) -> bool:
    return plain(cell) is None or (isinstance(cell, str) and fold(cell) in BLANKS)
