"""The question that `tell` asks where it would otherwise have to guess."""

from collections.abc import Mapping
from typing import Any

from prefwidgets.tables import UnclearTable


class UnclearRows(UnclearTable):
    """Nothing was recorded. Passing one of `choices` to `tell` as `argument` settles the doubt.

    `answers` gives each choice's meaning, as words that can follow "if".
    """

    def __init__(self, question: str, argument: str, answers: Mapping[Any, str]) -> None:
        self.question, self._meanings = question, answers
        super().__init__(f"{question} {self._advice(argument)}", argument, [*answers])

    @property
    def options(self) -> list[tuple[str, dict[str, Any]]]:
        meanings = self._meanings.items()
        return [(words[0].upper() + words[1:], {self.argument: value}) for value, words in meanings]

    @property
    def advice(self) -> str:
        return self._advice(self.argument)

    def _advice(self, argument: str) -> str:
        ways = (f"{argument}={value!r} if {words}" for value, words in self._meanings.items())
        return f"Nothing was recorded. Pass {', or '.join(ways)}."

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.question, self.argument, self._meanings)
