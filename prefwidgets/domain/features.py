"""How a column is understood, and the two numeric forms that models work with.

*Codes* have one column per feature: a number as it is, a date in days, a level by its position,
a blank as NaN. The *unit* form scales them to the unit cube, with categories spread one-hot.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from prefwidgets.numerics import Floats
from prefwidgets.tables import measured, refuse_slips, require_columns, unit_of
from prefwidgets.tables.measurements import spelt_like
from prefwidgets.tables.roles import is_id_header, numbers_rows
from prefwidgets.tables.units import SHARE, durations_in_hours, split_header, with_unit
from prefwidgets.tables.values import type_of

Kind = Literal["number", "date", "boolean", "category", "ordered", "name", "text", "picture"]

UNSEEN = -1.0
"""The code of a category that is not among a feature's levels."""

SHOWN_ONLY = ("name", "text", "picture")
_EPOCH, _DAY = pd.Timestamp(0), pd.Timedelta(days=1)
_NAME_HEADER = re.compile(r"(name|title|label)$", re.I)
_TEXT_HEADER = re.compile(
    r"(^|[ _-])(description|text|message|comment|remark|notes)s?\b|^note$", re.I
)
_PICTURE = r"(?is)data:image/.*|.*\.(?:png|jpe?g|gif|webp|svg)(?:\?.*)?"


@dataclass(frozen=True)
class Feature:
    """One column. `low` and `high` are the range of its codes."""

    name: Any
    kind: Kind
    used: bool = True
    levels: tuple[Any, ...] = ()
    low: float = 0.0
    high: float = 1.0
    log: bool = False
    unit: str | None = None
    has_blanks: bool = False

    @property
    def label(self) -> str:
        """Its name, with its unit unless the name has one."""
        name = str(self.name)
        return f"{name} ({self.unit})" if self.unit and not split_header(name)[1] else name

    @property
    def width(self) -> int:
        """How many columns it takes in the unit form."""
        return (len(self.levels) if self.kind == "category" else 1) + self.has_blanks

    def codes(self, values: pd.Series) -> Floats:
        if self.levels:
            levels = pd.Index(self.levels, dtype=object)
            if (codes := levels.get_indexer(values.astype(object))).min(initial=0) < 0:
                codes = levels.get_indexer(spelt_like(values, self.levels).astype(object))
            unseen = UNSEEN if self.kind == "category" else np.nan
            return np.where(values.isna(), np.nan, np.where(codes < 0, unseen, codes))
        if self.kind == "date":
            if pd.api.types.is_numeric_dtype(values) and values.notna().any():
                # pandas would take a spreadsheet's serial number for nanoseconds after 1970.
                raise ValueError(
                    f"Column {self.name!r} should hold dates, not numbers such as "
                    f"{values.dropna().iloc[0]}. Format its cells as dates."
                )
            values = (pd.to_datetime(values, utc=True).dt.tz_localize(None) - _EPOCH) / _DAY
        if self.kind == "boolean" and values.dtype.kind == "O":
            values = spelt_like(values, [False, True])
        if self.kind == "number" and not _plain(values):
            return measured(values, self.unit, [self.low, self.high])["value"].to_numpy()
        return values.astype("Float64").to_numpy(float, na_value=np.nan)

    def value(self, code: float) -> Any:
        """The user's own value for a code."""
        if np.isnan(code):
            return None
        if self.levels:
            return self.levels[int(code)]
        if self.kind == "date":
            return (_EPOCH + code * _DAY).round("ms")
        return bool(code) if self.kind == "boolean" else float(code)

    def show(self, value: Any, digits: int = 6) -> str:
        """A value as a person reads it."""
        if np.ndim(value) == 0 and pd.isna(value):
            return "blank"
        if self.kind == "boolean":
            return "yes" if value else "no"
        if self.kind == "date":
            return str(value).removesuffix(" 00:00:00")
        if self.kind != "number":  # a blank makes floats of a column of whole numbers
            return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
        unit = self.unit
        if isinstance(value, str):  # a limit, such as <0.1
            return with_unit(value, unit) if value[-1:].isdigit() and unit != SHARE else value
        if unit == SHARE:
            value, unit = value * 100, "%"
        digits = max(digits, len(f"{abs(value):.0f}")) if abs(value) < 1e15 else digits
        # 10115 may be a postcode. Such codes have no unit, and are all about as long.
        amount = unit or (self.used and (abs(self.high) > 100 * abs(self.low) or abs(value) >= 1e6))
        marks = "," if amount and abs(value) >= 1e4 else ""
        return with_unit(f"{value + 0.0:{marks}.{digits}g}", unit)

    def to_unit(self, codes: Floats) -> Floats:
        """Codes scaled so that the feature's range is [0, 1]."""
        warp = np.log if self.log else np.asarray
        return (warp(codes) - warp(self.low)) / (warp(self.high) - warp(self.low) or 1.0)

    def from_unit(self, unit: Floats) -> Floats:
        if self.log:
            return self.low * (self.high / self.low) ** unit
        return self.low + unit * (self.high - self.low)


def as_frame(rows: Any) -> pd.DataFrame:
    """A frame, from a frame, one row, a list of rows or a mapping of columns."""
    if isinstance(rows, pd.Series):
        rows = pd.DataFrame([rows]).infer_objects()
    elif isinstance(rows, Mapping) and not any(np.ndim(value) for value in rows.values()):
        rows = [rows]
    return durations_in_hours(pd.DataFrame(rows))


def to_codes(features: Sequence[Feature], rows: pd.DataFrame) -> Floats:
    """The rows as codes, one column per feature."""
    require_columns([feature.name for feature in features], rows.columns)
    codes = np.empty((len(rows), len(features)))
    for j, feature in enumerate(features):
        codes[:, j] = feature.codes(rows[feature.name])
    return codes


def encode(features: Sequence[Feature], codes: Floats) -> Floats:
    """Codes in the unit form. A blank sits mid-range and raises a flag column of its own."""
    columns = [np.empty((len(codes), 0))]
    for feature, column in zip(features, codes.T, strict=True):
        blank = np.isnan(column)[:, None]
        if feature.kind == "category":
            # Scaled so that two categories are as far apart as the two ends of a number's range.
            columns.append((column[:, None] == np.arange(len(feature.levels))) / np.sqrt(2))
        else:
            columns.append(np.where(blank, 0.5, feature.to_unit(column)[:, None]))
        if feature.has_blanks:
            columns.append(blank / 2)
    return np.hstack(columns)


def decode(features: Sequence[Feature], unit: Floats) -> Floats:
    """The codes nearest to points in the unit form; `Space.snap` then puts them on the grid."""
    blocks = np.split(unit, np.cumsum([feature.width for feature in features])[:-1], axis=1)
    return np.column_stack(
        [
            block.argmax(1) if feature.kind == "category" else feature.from_unit(block[:, 0])
            for feature, block in zip(features, blocks, strict=True)
        ]
    ).astype(float)


def infer_features(
    rows: pd.DataFrame, chosen: Sequence[Any] | None = None, *, names_from: int = 3
) -> list[Feature]:
    """Understand every column. Those that only identify a row, or never vary, are not used.

    Text that differs in nearly every row is a name once it has `names_from` values. A column in
    `chosen` is learned from, whatever it looks like.
    """
    if chosen is not None:
        require_columns(chosen, rows.columns)
    features = []
    for name in rows.columns:
        column, wanted = rows[name], None if chosen is None else name in chosen
        kind = _kind(column, names_from, alone=rows.shape[1] == 1)
        if wanted and kind in SHOWN_ONLY:
            kind = "number" if pd.api.types.is_numeric_dtype(column) else "category"
        elif wanted is None and kind in ("category", "name") and not _names_rows(str(name)):
            refuse_slips(rows[[name]])
        unit = rows.attrs.get("units", {}).get(name)
        feature = Feature(name, kind, used=False, unit=unit, has_blanks=bool(column.isna().any()))
        if wanted is not False and kind not in SHOWN_ONLY:
            feature = _with_range(feature, column)
        features.append(feature)
    return features


def _kind(column: pd.Series, names_from: int, *, alone: bool) -> Kind:
    values, header = column.dropna(), str(column.name)
    if column.dtype == object and any(isinstance(value, list | dict | set) for value in values):
        return "text"
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "ordered" if column.cat.ordered else "category"
    content = type_of(values)
    if (
        content in ("number", "text")
        and numbers_rows(values)
        and (is_id_header(header) or not alone)
    ):
        return "name"
    if content == "number" and _are_phone_numbers(values):
        return "name"
    if content != "text":
        ticks = set(values.unique()) in ({0, 1}, {1}) and not unit_of(column)
        return "boolean" if ticks else content
    text = values.astype(str)
    if text.str.fullmatch(_PICTURE).mean() > 0.5:
        return "picture"
    if text.str.len().mean() > 60 or _TEXT_HEADER.search(header):
        return "text"
    distinct = text.nunique()
    if _NAME_HEADER.search(header) and distinct > 0.7 * len(text):
        return "name"
    nearly_unique = distinct == len(text) or distinct > max(6, 0.8 * len(text))
    return "name" if nearly_unique and distinct >= names_from else "category"


def _with_range(feature: Feature, column: pd.Series) -> Feature:
    """The feature with its levels and range, and used if it varies."""
    if feature.kind == "ordered":
        feature = replace(feature, levels=tuple(column.cat.categories))
    elif feature.kind == "category":
        feature = replace(feature, levels=tuple(sorted(column.dropna().unique().tolist(), key=str)))
    codes = feature.codes(column)
    known = codes[~np.isnan(codes)]
    if not len(known) or not (np.ptp(known) or feature.has_blanks):
        return replace(feature, levels=())
    return replace(feature, low=float(known.min()), high=float(known.max()), used=True)


def _names_rows(header: str) -> bool:
    return bool(is_id_header(header) or _NAME_HEADER.search(header))


def _are_phone_numbers(values: pd.Series) -> bool:
    """Or account numbers or bar codes: whole, of nine digits or more, and alike in length."""
    if not (pd.api.types.is_any_real_numeric_dtype(values) and len(values) and values.min() >= 1e8):
        return False
    whole, rounded = (values % 1 == 0).all(), (values % 100 == 0).mean() > 0.5
    return bool(whole and not rounded and np.ptp(np.log10(values.to_numpy(float)) // 1) == 0)


def _plain(values: pd.Series) -> bool:
    """Whether there is nothing to read or convert, as with the rows of a search."""
    has_unit = values.name in values.attrs.get("units", ())
    return values.dtype.kind in "biuf" and not has_unit and not np.isinf(values).any()
