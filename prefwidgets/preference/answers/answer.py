"""One answer: a choice between two options, or a ranking of several."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, Self, get_args

from prefwidgets.domain.base import Option

Choice = Literal["left", "right", "tie", "skip"]
CHOICES: tuple[Choice, ...] = get_args(Choice)


class Answer(NamedTuple):
    """A ranking has its best option on the left and its worst on the right."""

    left: Option
    right: Option
    choice: Choice | None
    """None once withdrawn."""
    rater: Any = None
    times: float = 1
    """How often it was given."""
    ranking: tuple[tuple[Option, ...], ...] = ()
    """Of three options or more: those in each place, best first."""
    id: str = ""
    """The same in every copy of the study, and in no other answer anywhere."""
    ticket: str | None = None
    """Which asking of which pair it answers, if it was asked for."""
    imported: Choice | bool = False
    """Whether it came in a table. Format version 1 has, in place of True, the choice as it came."""

    @property
    def options(self) -> tuple[Option, ...]:
        return tuple(option for place in self.ranking for option in place) or self[:2]

    @property
    def decisive(self) -> bool:
        return self.choice in ("left", "right")

    @property
    def winner(self) -> Option:
        return self.right if self.choice == "right" else self.left

    @property
    def loser(self) -> Option:
        return self.left if self.choice == "right" else self.right

    def about(self, other: Callable[[Option], Option]) -> Self:
        """The same answer, with `other(option)` for each option."""
        ranking = self.ranking and tuple(tuple(map(other, place)) for place in self.ranking)
        return self._replace(left=other(self.left), right=other(self.right), ranking=ranking)

    def in_order(self, name: Callable[[Option], Any]) -> str:
        """Its ranking, as "Oak > Elm = Ash"."""
        return " > ".join(" = ".join(str(name(each)) for each in place) for place in self.ranking)


def check_choice(choice: Any) -> Choice:
    if not isinstance(choice, str) or choice not in CHOICES:
        raise ValueError(f"An answer is one of {CHOICES}, not {choice!r}.")
    return choice
