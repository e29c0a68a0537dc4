"""A study's conclusion in words, as its widget and its report give it."""

from typing import NamedTuple

from prefwidgets.preference.study import PreferenceStudy


class Verdict(NamedTuple):
    favourite: str
    sure: str
    settled: bool
    share: str


def verdict(study: PreferenceStudy) -> Verdict | None:
    """The favourite, how sure it is, and how far the tree can be taken as its explanation."""
    analysis, confidence = study.analysis, study.confidence()
    if confidence is None or analysis.favourite is None:
        return None
    among = "" if study.domain.finite else " of those shown"
    chance = f"{confidence.chance:.0%}" if confidence.chance < 0.995 else "over 99%"
    sure = f"Its chance of being the best{among} is {chance}."
    if analysis.favourite not in analysis.shown:
        sure = f"Predicted from your answers; you have not seen it yet. {sure}"
    share = f"The tree accounts for {confidence.tree_share:.0%} of the ranking."
    if not confidence.in_top_leaf:
        share += " Your favourite is not in its top leaf."
    return Verdict(
        favourite=study.domain.label(analysis.options[analysis.favourite]),
        sure=sure,
        settled=confidence.settled and study.settings["goal"] == "best",
        share=share,
    )
