"""Wording that messages share, and the error that asks a question."""

import re
from collections.abc import Iterable, Mapping
from typing import Any


def counted(count: int, noun: str) -> str:
    """As in "1 answer" and "2,000 answers"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(parts: Iterable[object], most: int = 12, between: str = "; ") -> str:
    every = [*parts]
    more = [f"and {len(every) - most:,} more"] * (len(every) > most)
    return between.join([*map(str, every[:most]), *more])


def for_plotly(text: str) -> str:
    """Text that a figure shows as typed.

    plotly reads tags, $…$ as maths and %{…} as a template, but decodes entities only after that.
    """
    return re.sub("[&<>$%]", lambda sign: f"&#{ord(sign[0])};", text).replace("\n", "<br>")


class Unclear(ValueError):
    """A question that is asked in place of a guess. Nothing was changed.

    Attributes:
        question: The doubt in plain words, which name no argument.
        options: Each answer in words, with the keyword arguments that give it.
    """

    def __init__(self, question: str, options: Mapping[str, dict[str, Any]] | None = None) -> None:
        super().__init__(question)
        self.question, self.options = question, [*(options or {}).items()]

    @property
    def argument(self) -> str:
        """The argument that settles it."""
        return next((name for _, answer in self.options for name in answer), "")

    @property
    def choices(self) -> list[Any]:
        """The values that `argument` may be given."""
        return [answer[self.argument] for _, answer in self.options if self.argument in answer]

    @property
    def advice(self) -> str:
        """The options as Python."""
        return f"Or pass {' or '.join(as_python(answer) for _, answer in self.options)}."

    def __str__(self) -> str:
        return f"{self.question} {self.advice}" if self.options else self.question


def as_python(arguments: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in arguments.items())


def settled(arguments: Mapping[str, Any], answer: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments with one of an error's options. Answers about single columns add up."""
    both = {**arguments, **answer}
    for name in arguments.keys() & answer.keys():
        if isinstance(answer[name], Mapping):
            both[name] = {**arguments[name], **answer[name]}
        elif name == "text":
            both[name] = [*as_list(arguments[name]), *as_list(answer[name])]
    return both


def as_list(names: Any) -> list[Any]:
    """One name or several."""
    return [names] if isinstance(names, str) else [*names]
