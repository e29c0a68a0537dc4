"""The answers in force, and how to take back the last thing done to them."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple, get_args

Choice = Literal["left", "right", "tie", "skip"]
Option = Any
"""A table's key as a journal holds it, or a space's (name, value) pairs in order of name."""


class Answer(NamedTuple):
    left: Option
    right: Option
    choice: Choice | None
    """None once withdrawn."""
    rater: Any = None
    ticket: str | None = None
    """Which asking of which pair it answers, if it was asked for."""
    imported: Choice | None = None
    """The choice as it came in a table, by which the same row is known if it comes again."""

    @property
    def decisive(self) -> bool:
        return self.choice in ("left", "right")

    @property
    def winner(self) -> Option:
        return self.right if self.choice == "right" else self.left

    @property
    def loser(self) -> Option:
        return self.left if self.choice == "right" else self.right


def check_choice(choice: Any) -> Choice:
    if not isinstance(choice, str) or choice not in get_args(Choice):
        raise ValueError(f"An answer is one of {get_args(Choice)}, not {choice!r}.")
    return choice  # type: ignore[return-value]


class AnswerLog:
    """Answers are numbered from 1, and keep their numbers when others are withdrawn."""

    def __init__(self) -> None:
        self.entries: list[Answer] = []
        # For each action: how many entries came before it, and the (number, choice) it replaced.
        self._undo: list[tuple[int, tuple[int, Choice | None] | None]] = []

    def in_force(self) -> dict[int, Answer]:
        return {
            number: answer
            for number, answer in enumerate(self.entries, 1)
            if answer.choice and answer.left is not None and answer.right is not None
        }

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    def extend(self, answers: Iterable[Answer]) -> None:
        self._undo.append((len(self.entries), None))
        self.entries.extend(answers)

    def change(self, number: int, choice: Choice | None) -> None:
        if not 1 <= number <= len(self.entries):
            raise IndexError(f"there is no answer {number}")
        self._undo.append((len(self.entries), (number, self.entries[number - 1].choice)))
        self._set(number, choice)

    def undo(self) -> list[Answer]:
        """Take back the last `extend` or `change`, and return the answers that this removes."""
        count, replaced = self._undo.pop()
        if replaced:
            self._set(*replaced)
        self.entries, removed = self.entries[:count], self.entries[count:]
        return removed

    def rename(self, new_name: Callable[[Option], Option]) -> None:
        """Follow options to their new keys. None is for one that has left the table."""
        self.entries = [
            answer._replace(left=new_name(answer.left), right=new_name(answer.right))
            for answer in self.entries
        ]

    def _set(self, number: int, choice: Choice | None) -> None:
        self.entries[number - 1] = self.entries[number - 1]._replace(choice=choice)
