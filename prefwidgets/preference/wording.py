"""What winning a comparison means in a study, in the forms that its sentences need."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from prefwidgets.domain.features import Feature

LONGEST = 40
"""In letters, so that it fits under a diagram's scale."""


class Wording(NamedTuple):
    """By default the winner is the option that is liked more."""

    question: str = "Which do you prefer?"
    wins: str = "liked more"
    """Completes "This option is"."""
    favourite: str = "favourite"
    """Completes "The", to name the first option of the ranking."""
    best: str = "best"
    worst: str = "worst"
    better: str = "better"
    amounts: tuple[str, str] = ("more", "less")
    """Of a number."""

    def direction(self, feature: Feature, sign: float) -> str:
        """Such as "less is better", or "yes is more urgent"."""
        ends = {"boolean": ("yes", "no"), "date": ("later", "earlier")}
        return f"{ends.get(feature.kind, self.amounts)[int(sign < 0)]} is {self.better}"


def wording_of(settings: Mapping[str, Any]) -> Wording:
    """The words for a study's `winner_is` setting. It raises ValueError for a bad one."""
    phrase = settings.get("winner_is")
    if phrase is None:
        return Wording()
    if not isinstance(phrase, str) or not 0 < len(phrase.strip()) <= LONGEST:
        raise ValueError(
            f'winner_is must be a few words, such as "more urgent" or "riskier", of at most '
            f"{LONGEST} letters, not {phrase!r}."
        )
    phrase = " ".join(phrase.split())
    degree, _, quality = phrase.partition(" ")
    extremes = {"more": ("most", "least"), "less": ("least", "most")}
    # Other comparatives, such as "worse" or "dringender", have no superlative that can be derived.
    favourite, best, worst = "top option", "highest", "lowest"
    if quality and degree.lower() in extremes:
        best, worst = (f"{extreme} {quality}" for extreme in extremes[degree.lower()])
        favourite = best
    question = f"Which is {phrase}?"
    return Wording(question, phrase, favourite, best, worst, phrase, ("higher", "lower"))
