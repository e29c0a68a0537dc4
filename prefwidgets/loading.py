"""Reopening a study of either kind."""

from io import BytesIO
from pathlib import Path

from prefwidgets.files import FilePath
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.storage.journal import parse


def load(source: FilePath | bytes) -> PreferenceStudy | RangeStudy:
    """Reopen a study from its journal alone: a path, or the bytes of an upload."""
    with (
        BytesIO(source) if isinstance(source, bytes) else Path(source).expanduser().open("rb") as f
    ):
        [(_, header)], _ = parse(f.readline(), getattr(f, "name", "the journal"))
    return (
        RangeStudy if header.get("kind") == RangeStudy.state_type.kind else PreferenceStudy
    ).load(source)
