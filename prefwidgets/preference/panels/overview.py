"""What a panel shows, in words, for its widget and its report."""

from typing import Any

from prefwidgets.preference.explanation.findings import trade_offs
from prefwidgets.preference.explanation.reasons import TradeOff
from prefwidgets.preference.panels.panel import Panel
from prefwidgets.preference.panels.segments import Segment
from prefwidgets.words import counted

NAMED = 12

TELLING = 20
"""With fewer answers each, most careless raters go unnoticed."""


def size(panel: Panel) -> str:
    """Where no answer says who gave it, the number of people is not known."""
    state = panel.study._log.state
    said, times = state.summary(), sum(answer.times for answer in state.answers.values())
    if times != len(state.answers):
        said += f", given {times:,.10g} times in all"
    return f"{counted(len(panel.raters), 'rater')}, {said}" if panel.study.raters else said


def segments(panel: Panel, k: int | None = None) -> dict[str, Any]:
    """A verdict, and each segment with the same trade-offs as everyone, so that they compare."""
    found = panel.segments(k)
    if not found:
        return {"verdict": "These answers do not show more than one kind of taste.", "each": []}
    verdict = f"The answers show {len(found)} kinds of taste."
    verdict = f"The raters in {counted(k, 'segment')}, as you asked." if k else verdict
    usual, likeliest = trade_offs(panel.study._analysis), found.members.idxmax(axis=1)
    likeliest = likeliest.drop(panel.careless().index)
    each = [
        {
            "name": segment.name,
            "share": segment.share,
            "says": segment.summary.split("; "),
            "who": _some([*likeliest.index[likeliest == segment.name]]),
            "tradeOffs": _trade_offs(segment, usual),
        }
        for segment in found
    ]
    return {"verdict": verdict, "each": each}


def _trade_offs(segment: Segment, usual: list[TradeOff]) -> list[str]:
    found = [segment.trade_off(each.of, each.per) for each in usual]
    return clear(found or trade_offs(segment._analysis))


def clear(found: list[TradeOff]) -> list[str]:
    """Only those that can be told, so that the margin of error is less than the value."""
    return [str(each) for each in found if each.high - each.low < 2 * abs(each.value)]


def careless(panel: Panel) -> str:
    if (found := panel.careless()).empty:
        each = len(panel.study.answers) / max(len(panel.raters), 1)
        if each < TELLING:
            return f"With {each:.0f} answers each, a rater who answers at random may not show."
        return "Nobody's answers look random."
    who = _some([f"{name} ({min(chance, 0.99):.0%})" for name, chance in found["chance"].items()])
    return f"These raters' answers are probably random, and count for little in any segment: {who}."


def _some(names: list[Any]) -> str:
    more = f" and {len(names) - NAMED:,} more" if len(names) > NAMED else ""
    return ", ".join(map(str, names[:NAMED])) + more


UNDIVIDED = "No pair has enough votes on both sides to show a real disagreement."
