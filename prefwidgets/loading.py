"""Reopening a study of either kind."""

from prefwidgets.files import FilePath
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.storage.journal import read_header


def load(source: FilePath | bytes) -> PreferenceStudy | RangeStudy:
    """Reopen a study from its journal alone: a path, or the bytes of an upload."""
    ranges = read_header(source).get("kind") == RangeStudy.state_type.kind
    return (RangeStudy if ranges else PreferenceStudy).load(source)
