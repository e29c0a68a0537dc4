"""Which answers of a table the study has already: what the `Matcher` is told about votes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

from prefwidgets.preference.answers.answer import Answer
from prefwidgets.tables import UnclearRows
from prefwidgets.tables.matching import Matcher, Row, grouped

Held = Mapping[int, tuple[Answer, bool]]
"""By number, each answer that came in a table, as it came, and whether it is still in force."""


def match(
    held: Held, answers: Sequence[Answer], rows: Sequence[Any], replace: bool | None
) -> tuple[list[Answer], list[int]]:
    """The answers to add, and the numbers of those that they replace. `rows` name the answers."""
    if replace is False or not (held and answers):
        return [*answers], []
    matcher = Matcher(
        [_row(answer) for answer in answers],
        [_row(answer, number, current) for number, (answer, current) in held.items()],
    )
    _by_version_1(matcher)
    known, doubts, others = matcher.among_votes()
    doubts += [each for each in others if _same_picks(held, answers, each.edits, len(each.lost))]
    # A row may be known, and yet now have another count, or a rater. An id may have a new answer.
    edits = {
        i: n for i, n in matcher.found.items() if held[n][1] and _differs(held[n][0], answers[i])
    }
    edits |= matcher.pair(_own_id, lambda old, _: old.current)
    if replace is None and (doubts or edits):
        raise _question([rows[i] for i in sorted({*edits, *matcher.free})])
    versions = [*doubts, *(each for each in known if each.same)]
    if replace and not versions:  # the user says that it is one, so it is the likeliest
        likeness = [
            (len(each.same) + len(each.edits), len(each.lost) == len(answers))
            for each in [*known, *others]
        ]
        best = max(likeness, default=(0, False))
        versions = [[*known, *others][likeness.index(best)]] if any(best) else []
        matcher.take(versions[0].same if versions else {})
    lost = [row.number for each in versions for row in each.lost] if replace else []
    sheet = versions[0].sheet if versions else held[min(edits.values())][0].sheet if edits else ""
    fresh = [answers[i]._replace(sheet=str(sheet)) for i in sorted({*edits, *matcher.free})]
    return fresh, sorted({*lost, *edits.values()})


def without_copies(
    answers: Sequence[Answer], studies: Mapping[Any, Sequence[Answer]]
) -> dict[str, Answer]:
    """By id, without the rows of a survey that several of these studies have each imported.

    A table of one person's answers is theirs alone, however like another's it is.
    """
    holders = defaultdict[str, set[Any]](set)
    for name, answer in ((name, answer) for name, each in studies.items() for answer in each):
        holders[answer.id].add(name)
    tabled = [answer for answer in answers if answer.imported and not answer.ticket]
    raters = {k: {a.rater for a in each} for k, each in grouped(tabled, lambda a: a.sheet).items()}
    surveys = (answer for answer in tabled if len(raters[answer.sheet]) > 1)
    kept, copies = list[Answer](), set()
    parts = grouped(surveys, lambda answer: (answer.sheet, frozenset(holders[answer.id])))
    for (_, names), table in sorted(parts.items(), key=lambda part: -len(part[1])):
        others = {k: (a, True) for k, a in enumerate(kept) if names.isdisjoint(holders[a.id])}
        try:
            new = {
                answer.id for answer in match(others, [*table], range(1, len(table) + 1), None)[0]
            }
        except UnclearRows:
            raise ValueError(
                f"{min(map(str, names))} has a table of answers much like another journal's. "
                "If they are versions "
                "of one table, merge only the later. If not, add both tables to one study."
            ) from None
        copies |= {answer.id for answer in table} - new
        kept += [answer for answer in table if answer.id in new]
    return {answer.id: answer for answer in answers if answer.id not in copies}


def _row(answer: Answer, number: int = 0, current: bool = True) -> Row:
    labels = {} if answer.rater is None or answer.rater_from == "count" else {"rater": answer.rater}
    for label in answer.row.split(";") if answer.row else ():
        name, _, own = label.partition("=")
        labels[f"{name}="] = own
    return Row(answer, answer.content, labels, answer.sheet, number, current)


def _same_picks(
    held: Held, answers: Sequence[Answer], edits: Mapping[int, list[int]], lost: int
) -> bool:
    """Whether the same people picked all the same sides, as when only a unit has changed."""
    pairs = [(held[number][0], answers[i]) for i, [number] in edits.items()]
    alike = all(a.sided and (a.choice, a.picked) == (b.choice, b.picked) for a, b in pairs)
    return alike and len(pairs) == lost > 3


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
    raters, waiting = (
        {row.item.rater for row in old},
        grouped(old, lambda r: (r.content, r.item.rater)),
    )
    for i in matcher.free if old else ():
        answer = matcher.rows[i].item
        rater = answer.rater if answer.rater in raters or None not in raters else None
        pairs = combinations(answer.options, 2) if answer.ranking else [answer[:2]]
        keys = [(Answer(a, b, answer.choice).content, rater) for a, b in pairs]
        if all(waiting.get(key) for key in keys):
            numbers = [waiting[key].popleft().number for key in keys]
            matcher.take({i: numbers[0]})


def _question(rows: list[Any]) -> UnclearRows:
    how = f"rows {[*dict.fromkeys(rows)][:10]} differ" if rows else "not all of its rows are here"
    return UnclearRows(
        f"It looks like a table that was added before, but {how}.",
        {
            "It is that table's new version, and replaces it": {"replace": True},
            "These are other answers, and both tables count": {"replace": False},
        },
    )
