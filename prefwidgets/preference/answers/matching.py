"""Which answers of a table the study has already: what the `Matcher` is told about votes."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

from prefwidgets.preference.answers.answer import Answer
from prefwidgets.tables import UnclearRows
from prefwidgets.tables.matching import Doubt, Matcher, Row, grouped

Held = Mapping[int, tuple[Answer, bool]]
"""By number, each answer that came in a table, as it came, and whether it is still in force."""
_REPLACE = {
    "It is that table's new version, and replaces it": {"replace": True},
    "These are other answers, and both tables count": {"replace": False},
}


def match(
    held: Held, answers: Sequence[Answer], rows: Sequence[Any], replace: bool | None
) -> tuple[list[Answer], list[int]]:
    """The answers to add, and the numbers of those that they replace. `rows` name the answers."""
    if replace is False or not (held and answers):
        return [*answers], []
    earlier = [_row(answer, number, current) for number, (answer, current) in held.items()]
    matcher = Matcher([*map(_row, answers)], earlier)
    _by_version_1(matcher)
    known, doubts, others = matcher.among_votes()
    doubts += [each for each in others if _same_picks(held, answers, each)]
    # A row may be known, and yet now have another count, or a rater. An id may have a new answer.
    found = matcher.found.items()
    edits = {i: n for i, n in found if held[n][1] and _differs(held[n][0], answers[i])}
    edits |= matcher.pair(_own_id, lambda old, _: old.current)
    if replace is None and (doubts or edits):
        changed = [*dict.fromkeys(rows[i] for i in sorted({*edits, *matcher.free}))]
        how = f"rows {changed[:10]} differ" if changed else "not all of its rows are here"
        raise UnclearRows(f"It looks like a table that was added before, but {how}.", _REPLACE)
    versions = [*doubts, *(each for each in known if each.same)]

    def likeness(table: Doubt) -> tuple[int, bool]:
        return len(table.same) + len(table.edits), len(table.lost) == len(answers)

    if replace and not versions:  # the user says that it is one, so it is the likeliest
        alike = [each for each in [*known, *others] if any(likeness(each))]
        versions = sorted(alike, key=likeness, reverse=True)[:1]
        matcher.take(versions[0].same if versions else {})
    lost = [row.number for each in versions for row in each.lost] if replace else []
    sheet = versions[0].sheet if versions else held[min(edits.values())][0].sheet if edits else ""
    fresh = [answers[i]._replace(sheet=str(sheet)) for i in sorted({*edits, *matcher.free})]
    return fresh, sorted({*lost, *edits.values()})


def _row(answer: Answer, number: int = 0, current: bool = True) -> Row:
    labels = {} if answer.rater is None or answer.rater_from == "count" else {"rater": answer.rater}
    for label in answer.row.split(";") if answer.row else ():
        name, _, own = label.partition("=")
        labels[f"{name}="] = own
    return Row(answer, answer.content, labels, answer.sheet, number, current)


def _same_picks(held: Held, answers: Sequence[Answer], table: Doubt) -> bool:
    """Whether the same people picked all the same sides, as when only a unit has changed."""
    pairs = [(held[number][0], answers[i]) for i, [number] in table.edits.items()]
    alike = all(a.sided and (a.choice, a.picked) == (b.choice, b.picked) for a, b in pairs)
    return alike and len(pairs) == len(table.lost) > 3


def _own_id(row: Row) -> Any:
    """An id that is no mere counter names the same row in any table."""
    return tuple(row.labels.items()) if "=#" in (row.item.row or "") else None


def _differs(old: Answer, new: Answer) -> bool:
    named = old.rater is None and new.rater is not None and new.rater_from != "count"
    return named or (old.times != new.times and not isinstance(old.imported, str))


def _by_version_1(matcher: Matcher) -> None:
    """Such a journal knows nothing of tables, and has each pair of a ranking as an answer."""
    old = [row for row in matcher.held if isinstance(row.item.imported, str)]
    matcher.held = [row for row in matcher.held if not isinstance(row.item.imported, str)]
    raters = {row.item.rater for row in old}
    waiting = grouped(old, lambda row: (row.content, row.item.rater))
    for i in matcher.free if old else ():
        answer = matcher.rows[i].item
        rater = answer.rater if answer.rater in raters or None not in raters else None
        pairs = combinations(answer.options, 2) if answer.ranking else [answer[:2]]
        keys = [(Answer(a, b, answer.choice).content, rater) for a, b in pairs]
        if all(waiting.get(key) for key in keys):
            numbers = [waiting[key].popleft().number for key in keys]
            matcher.take({i: numbers[0]})
