"""The questions that are asked about a table, where the alternative is a guess."""

from collections.abc import Iterator
from contextlib import contextmanager

from prefwidgets.words import Unclear, as_python


class UnclearTable(Unclear):
    """The table can be read in several ways. Pass one of `choices` as `argument` to say which."""


class UnclearRows(UnclearTable):
    """Some rows are neither plainly new nor plainly known, so nothing was recorded."""

    @property
    def advice(self) -> str:
        ways = (f"{as_python(answer)} if {w[0].lower()}{w[1:]}" for w, answer in self.options)
        return f"Nothing was recorded. Pass {', or '.join(ways)}."


@contextmanager
def errors_naming(place: str | None) -> Iterator[None]:
    """Begin each `ValueError` with the file or row that it is about, if there is one."""
    try:
        yield
    except ValueError as error:
        if place and isinstance(error, Unclear):
            error.question = f"{place}: {error.question}"
        elif place:
            error.args = (f"{place}: {error}",)
        raise
