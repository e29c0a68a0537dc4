"""Reopening a study of either kind."""

from prefwidgets.files import FilePath
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.storage.journal import read_header


def load(source: FilePath | bytes) -> PreferenceStudy | RangeStudy:
    """Reopen a study of either kind from its journal alone.

    Args:
        source: The journal's path, or the bytes of an upload.

    Returns:
        The study, which goes on saving at that path.

    Raises:
        JournalError: If a line is damaged, or the format is newer than this release.

    Example:
        >>> _ = pw.PreferenceStudy(["Chai", "Mint"], path="teas.jsonl").add("Mint", "Chai")
        >>> len(pw.load("teas.jsonl").answers)
        1
    """
    ranges = read_header(source).get("kind") == RangeStudy._state_type.kind
    return (RangeStudy if ranges else PreferenceStudy).load(source)
