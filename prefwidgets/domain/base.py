"""The one interface of a table and a space."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from prefwidgets.domain.features import Feature, to_codes
from prefwidgets.numerics import Bools, Floats

Option = Any
"""A table's key as a journal holds it, or a space's (name, value) pairs in order of name."""


@dataclass(frozen=True)
class Former:
    """A table's row as it was shown, before some of its features were edited."""

    key: Option
    was: tuple[tuple[Any, Any], ...]


def key_now(option: Option) -> Option:
    return option.key if isinstance(option, Former) else option


class Domain(ABC):
    """Everything that can be chosen or tried."""

    finite: ClassVar[bool]
    """Whether every option is listed in `positions`. Otherwise there is always another."""
    columns: list[Feature]
    """How each column is understood."""
    features: list[Feature]
    """The columns that are learned from."""
    positions: Mapping[Option, int]
    """The listed options, numbered in order."""
    labels: Sequence[str] | None = None
    """What to call each listed option."""
    keyed: bool = False
    """Whether options have keys that mean something. Otherwise they are known by their content."""
    guessed: bool = False
    """Whether the features were inferred, and not named by the user."""
    profiles: bool = True
    """Whether an option is nothing but its features, as in a conjoint survey."""
    key_column: str | None = None
    """The header under which a sheet gives an option's key, if options have keys."""
    folder: Path | None = None
    """Where the pictures that it names may be read from."""
    naming: Any = None
    """The column that names the options where their keys are mere row numbers."""

    @property
    def named(self) -> bool:
        """Whether its options are things with names, and not only sets of features."""
        return self.keyed or self.naming is not None

    # Finding an option.

    @abstractmethod
    def option(self, given: Any) -> Option:
        """The option that a program or a journal means by a key, a row or a mapping."""

    def find(self, typed: Any) -> Option:
        """The same for a cell that a person typed, in which the spelling may differ."""
        return self.option(typed)

    def knows(self, typed: Any) -> bool:
        """Whether `find` would find it."""
        try:
            self.find(typed)
        except ValueError:
            return False
        return True

    # What may be chosen.

    def check_can_ask(self) -> None:
        """Raise if it is not known which options are possible."""
        return

    @abstractmethod
    def holding(self, fixed: Mapping[str, Any]) -> Self:
        """The same domain, which offers only the options that have these values."""

    def learning(self, names: Collection[str]) -> Self:
        """The same domain, in which these columns are features even if no option varies them."""
        return self

    @abstractmethod
    def offers(self, options: Sequence[Option]) -> Bools:
        """Which options are listed or within the bounds, and meet the constraints."""

    @abstractmethod
    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        """The codes of up to `count` options, drawn evenly from those offered."""

    @abstractmethod
    def at(self, point: Floats) -> Option:
        """An option that is offered and has these codes."""

    # Showing it.

    @abstractmethod
    def stored(self, option: Option) -> Any:
        """As a journal holds it."""

    @abstractmethod
    def public(self, option: Option) -> Any:
        """As the user gave it: their own key, or a dict of values."""

    @abstractmethod
    def series(self, option: Option) -> pd.Series: ...

    @abstractmethod
    def label(self, option: Option) -> str: ...

    def described(self, option: Option) -> str:
        """Its label or, where that is a mere row number, its features."""
        if self.named or not (self.finite and self.features):
            return self.label(option)
        codes = zip(self.features, self.codes_of([option])[0], strict=True)
        return ", ".join(f"{f.name} {f.show(f.value(code))}" for f, code in codes)

    @abstractmethod
    def frame_of(self, options: Sequence[Option], index: pd.Index) -> pd.DataFrame:
        """A row for each, under its key or, where options have none, under `index`."""

    # As the models see it.

    @abstractmethod
    def codes_of(self, options: Sequence[Option]) -> Floats: ...

    def codes_in(self, rows: pd.DataFrame) -> Floats:
        """The codes of any rows that have the features, listed or not."""
        return to_codes(self.features, rows)

    # From one sitting to the next.

    @abstractmethod
    def to_json(self) -> dict[str, Any]: ...

    @abstractmethod
    def matches(self, newer: "Domain") -> dict[Option, Option] | None:
        """Each listed option's key in a newer form, or None for one that was edited or removed.

        The whole answer is None where the two have nothing in common.
        """

    def moved(
        self, option: Option, keys: Mapping[Option, Option], was: Mapping[Any, Any] = {}
    ) -> Option:
        """An earlier table's option in this one, by its new `keys`, or None if it is gone.

        If it was shown with other values than it has now, it is a `Former`.
        """
        return keys.get(option)

    def with_formers(self, options: Iterable[Option]) -> "Domain":
        """The same domain, which also lists the `Former` ones among these, but offers none."""
        return self

    def called(self, option: Option) -> Any:
        """What a user would write for it: its name if it has one, or else its key."""
        return self.public(option)

    def with_rows(self, rows: pd.DataFrame) -> "Domain":
        """The domain with these rows for its own, and their columns in the same roles."""
        raise ValueError("A space has no rows to edit. Pass the new space to the study.")
