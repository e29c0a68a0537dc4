"""One answer: a choice between two options or from a larger set, or a ranking."""

from collections.abc import Callable, Hashable
from typing import Any, Literal, NamedTuple, Self, get_args

from prefwidgets.domain.base import Option

Choice = Literal["left", "right", "tie", "skip", "none"]
CHOICES: tuple[Choice, ...] = get_args(Choice)
Places = tuple[tuple[Option, ...], ...]


class Answer(NamedTuple):
    """With three options or more, the best is on the left, and the worst or another right."""

    left: Option
    right: Option
    choice: Choice | None
    """None once withdrawn."""
    rater: Any = None
    times: float = 1
    """How often it was given."""
    ranking: Places = ()
    """Of a ranking of three options or more: those in each place, best first."""
    id: str = ""
    """The same in every copy of the study, and in no other answer anywhere."""
    ticket: str | None = None
    """Which asking of which pair it answers, if it was asked for."""
    imported: Choice | bool = False
    """Whether it came in a table. Format version 1 has, in place of True, the choice as it came."""
    offered: tuple[Option, ...] = ()
    """Of a choice among three options or more: all of them."""
    picked: tuple[int, ...] = ()
    """The positions among those of the best, and perhaps of the worst."""
    sided: bool = False
    """Whether its table says where each option was shown."""
    sheet: str = ""
    """The same for the answers of one table, and of its later versions."""
    row: str | None = None
    """Its id in that table. This is never shared."""
    rater_from: Literal["", "hand", "table", "file", "count"] = ""
    """Where the rater's name came from, unless `imported` says so."""

    @property
    def options(self) -> tuple[Option, ...]:
        if self.ranking:
            return tuple(option for place in self.ranking for option in place)
        return self.offered or self[:2]

    @property
    def places(self) -> Places:
        """Its options, best first. Those of one place tie, unless they were merely `offered`."""
        if self.offered:
            ends = [(self.offered[k],) for k in self.picked]
            rest = tuple(each for k, each in enumerate(self.offered) if k not in self.picked)
            return (*ends[:1], rest, *ends[1:])
        return self.ranking or (((self.winner,), (self.loser,)) if self.decisive else (self[:2],))

    @property
    def content(self) -> Hashable:
        """What it says, however it was laid out."""
        if self.ranking or self.offered or not self.decisive:
            return self.decisive or self.choice, *map(frozenset, self.places)
        return self.winner, self.loser

    @property
    def decisive(self) -> bool:
        return self.choice in ("left", "right")

    @property
    def winner(self) -> Option:
        return self.right if self.choice == "right" else self.left

    @property
    def loser(self) -> Option:
        return self.left if self.choice == "right" else self.right

    @property
    def signed(self) -> bool:
        """Whether someone typed the rater's name."""
        return self.rater_from == "hand" or not (self.rater_from or self.imported)

    def about(self, other: Callable[[Option], Option]) -> Self:
        """The same answer, with `other(option)` for each option."""
        answer = type(self)(other(self.left), other(self.right), *self[2:])
        if not (self.ranking or self.offered):
            return answer
        ranking = tuple(tuple(map(other, place)) for place in self.ranking)
        return answer._replace(ranking=ranking, offered=tuple(map(other, self.offered)))

    def in_order(self, name: Callable[[Option], Any]) -> str:
        """A ranking as "Oak > Elm = Ash", and a choice as "Oak > Elm | Ash"."""
        between = " | " if self.offered else " = "
        return " > ".join(between.join(str(name(each)) for each in place) for place in self.places)


def check_choice(choice: Any) -> Choice:
    if not isinstance(choice, str) or choice not in CHOICES:
        raise ValueError(f"An answer is one of {CHOICES}, not {choice!r}.")
    return choice
