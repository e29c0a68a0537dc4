"""The question that the reader asks where it would otherwise have to guess."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

_MEANINGS: dict[str, Callable[[Any], str]] = {
    "sheet": lambda name: f"Use the sheet {name}",
    "header": lambda row: f"The column names are in row {row}" if row else "There are no names",
    "units": lambda row: f"Row {row} holds units",
    "skip": lambda rows: f"Leave out row {', '.join(map(str, rows))}" if rows else "Keep every row",
    "decimal": lambda mark: f"The decimal mark is “{mark}”",
    "percent": lambda whole: f"50% is {whole / 2:g}",
    "separator": lambda mark: (
        "Tabs separate columns" if mark == "\t" else f"“{mark}” separates columns"
    ),
    "dayfirst": lambda yes: "The day comes first" if yes else "The month comes first",
    "text": lambda _: "Read that column as text",
    "replace": lambda yes: "Replace the earlier table" if yes else "Count both tables",
    "new_options": lambda _: "Add them as new options",
    "choice": lambda header: f"The choice is in {header}",
    "rater": lambda header: f"{header} says who answered",
    "count": lambda header: f"{header} is the count",
    "cells": lambda what: f"The cells are {what}",
    "codes": lambda codes: ", ".join(f"{code} is {meaning}" for code, meaning in codes.items()),
}


class UnclearTable(ValueError):
    """The file can be read in several ways. Passing one of `choices` as `argument` says which."""

    def __init__(
        self, message: str, argument: str = "", choices: Sequence[object] = (), **others: object
    ) -> None:
        super().__init__(message)
        self.argument, self.choices = argument, list(choices)
        values = [self.choices] if argument == "text" else self.choices
        self._answers = [*others.items(), *((argument, value) for value in values)]

    @property
    def options(self) -> list[tuple[str, dict[str, Any]]]:
        """Each answer in words, for a button, with the argument that gives it."""
        return [
            (_MEANINGS[name](value) if name in _MEANINGS else f"{name}: {value}", {name: value})
            for name, value in self._answers
        ]

    @property
    def advice(self) -> str:
        return f"Or pass {' or '.join(f'{name}={value!r}' for name, value in self._answers)}."


@contextmanager
def errors_naming(place: str) -> Iterator[None]:
    """Begin each `ValueError` with the file or row that it is about."""
    try:
        yield
    except ValueError as error:
        advice = f" {error.advice}" if isinstance(error, UnclearTable) and error.choices else ""
        error.args = (f"{place}: {str(error).removesuffix(advice)}{advice}",)
        raise
