"""Several studies' answers as one set, in which each answer counts once, for one person."""

import warnings
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from functools import reduce
from itertools import chain, combinations, count, pairwise
from operator import itemgetter
from typing import Any

import scipy

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.withholding import revealed
from prefwidgets.preference.answers.answer import Answer
from prefwidgets.preference.answers.matching import match
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.storage.history import writer_of
from prefwidgets.tables import UnclearRows
from prefwidgets.tables.matching import grouped

Members = Mapping[Any, list[Answer]]


def counterparts(source: Domain, target: Domain, options: Iterable[Option]) -> dict[Option, Option]:
    """For those of the source's options that the target has too, the target's."""
    if source.finite or target.finite:
        keys = source.matches(target) or {}
        found = {option: target.moved(option, keys) for option in options}
        return {option: now for option, now in found.items() if now is not None}
    stored = {option: source.stored(option) for option in options}
    return {option: target.option(each) for option, each in stored.items() if target.knows(each)}


def by_rater(answers: Mapping[Any, Answer], nobody: Any = None) -> dict[Any, dict[Any, Answer]]:
    """Where one person gave their name, the answers that they gave before that are theirs too."""
    names = {answer.rater for answer in answers.values() if not answer.imported} - {None}
    late = names.pop() if len(names) == 1 else nobody
    found: dict[Any, dict[Any, Answer]] = {}
    for key, answer in answers.items():
        unsigned = nobody if answer.imported else late
        found.setdefault(unsigned if answer.rater is None else answer.rater, {})[key] = answer
    return found


class Journals:
    """Studies by name, sorted as they come into those that are about the same options."""

    def __init__(self) -> None:
        self.studies: dict[Any, PreferenceStudy] = {}
        self._groups: list[dict[Any, list[Answer]]] = []
        """For each kind, its studies' answers, in terms of the first one's options."""
        self._typed: set[Any] = set()

    def add(self, name: Any, study: PreferenceStudy, *, typed: bool = False) -> None:
        """`typed` says that the user gave the name. A file's name is never shared."""
        name = _unused([name], self.studies)
        study.refresh()
        self.studies[name] = study
        self._typed.update([name] * typed)
        for members in self._groups:
            if (answers := _translated(study, self._first(members)._domain)) is not None:
                members[name] = answers
                return
        self._groups.append({name: [*study._log.state.answers.values()]})

    def _first(self, members: Members) -> PreferenceStudy:
        return self.studies[next(iter(members))]

    @property
    def odd(self) -> list[Any]:
        """Those about other options than most are. `merged` leaves them out."""
        members = max(self._groups, key=len, default={})
        return [name for name in self.studies if name not in members]

    def merged(self) -> PreferenceStudy:
        """Where copies differ about an answer, the latest stands."""
        members = max(self._groups, key=len)
        logs = {name: self.studies[name]._log for name in members}
        latest: dict[str, Answer | None] = {a.id: None for each in members.values() for a in each}
        for name in sorted(members, key=lambda name: logs[name].time):
            latest.update(dict.fromkeys(logs[name].state.retracted))
            latest.update({answer.id: answer for answer in members[name]})
            if not members[name]:
                warnings.warn(f"{name} has no answers.", stacklevel=3)
        retracted = [own for own, answer in latest.items() if answer is None]
        answers = [*filter(None, latest.values())]
        standing = {answer.id for answer in answers} - _copies(answers, members)
        held = {name: [a for a in each if a.id in standing] for name, each in members.items()}
        people, first = _named(held, _people(held), self._typed), self._first(members)
        domain = reduce(revealed, (log.state.domain for log in logs.values()), first._domain)
        signed = (a._replace(**people[a.id]) for a in answers if a.id in standing)
        return first._with_answers(signed, retracted, domain)


def _unused(names: list[Any], taken: Container[Any]) -> Any:
    numbered = (f"{names[0]} ({k})" for k in count(2))
    return next(name for name in chain(names, numbered) if name not in taken)


def _translated(study: PreferenceStudy, domain: Domain) -> list[Answer] | None:
    """A study's answers in terms of the domain's options, or None if it is about others."""
    theirs, answers = study._domain, study._log.state.answers.values()
    if len(theirs.positions) != len(domain.positions):
        return None
    needed = {option for answer in answers for option in answer.options}
    keys = counterparts(theirs, domain, {*needed, *theirs.positions})
    if not needed <= keys.keys() or (theirs.finite and not keys):
        return None
    return [answer.about(keys.__getitem__) for answer in answers]


def _copies(answers: list[Answer], members: Members) -> set[str]:
    """The ids of the repeats, where several studies have each imported the rows of one survey.

    A table of one person's answers is theirs alone, however like another's it is.
    """
    holders = defaultdict[str, set[Any]](set)
    for name, own in members.items():
        for answer in own:
            holders[answer.id].add(name)
    sheets = grouped((a for a in answers if a.imported and not a.ticket), lambda a: a.sheet)
    surveys = (a for each in sheets.values() if len({a.rater for a in each}) > 1 for a in each)
    parts = grouped(surveys, lambda answer: (answer.sheet, frozenset(holders[answer.id])))
    kept, copies = list[Answer](), set()
    for (_, names), table in sorted(parts.items(), key=lambda part: -len(part[1])):
        others = {k: (a, True) for k, a in enumerate(kept) if names.isdisjoint(holders[a.id])}
        try:
            new, _ = match(others, [*table], range(len(table)), None)
        except UnclearRows:
            raise ValueError(
                f"{min(map(str, names))} has a table of answers much like another journal's. "
                "If they are versions of one table, merge only the later. If not, add both tables "
                "to one study."
            ) from None
        copies |= {answer.id for answer in table} - {answer.id for answer in new}
        kept += [answer for answer in table if answer.id not in copies]
    return copies


def _people(members: Members) -> Any:
    """The answers' ids, in a disjoint set for each person.

    A person is a chain of answers, each of which follows the last in some journal. Where copies of
    one journal go on differently, as when a class starts from one folder, so do different people,
    unless the same open study wrote both.
    """
    following, holders = defaultdict[str, set[str]](set), defaultdict[str, set[Any]](set)
    tabled = set()
    for name, answers in members.items():
        for rater, own in by_rater({answer.id: answer for answer in answers}).items():
            for before, after in pairwise(own):
                following[before].add(after)
            for each in own:
                holders[each].add((name, rater))
            tabled |= {a.id for a in own.values() if a.imported and a.rater is not None}
    same = scipy.cluster.hierarchy.DisjointSet(holders)
    for last, nexts in following.items():
        parted = any(holders[a].isdisjoint(holders[b]) for a, b in combinations(nexts, 2))
        for each in nexts:
            if not parted or last in tabled or writer_of(last) == writer_of(each) != "":
                same.merge(last, each)
    return same


def _named(members: Members, people: Any, typed: set[Any]) -> dict[str, dict[str, Any]]:
    """For each answer's id, its `rater` and `rater_from`. No two people have one name."""
    claims = []
    for source, answers in members.items():
        for answer in answers:
            origin = "hand" if answer.signed else answer.rater_from or "table"
            if answer.rater is None:
                origin = "hand" if source in typed else "file"
            # Their own name is best, then that of a journal which they end, then any other.
            own = answer.rater is not None and origin in ("hand", "table")
            rank = 0 if own else 3 if answer.rater is not None else 1 + (answer is not answers[-1])
            claims.append((rank, people[answer.id], source, answer.rater, origin))
    called, taken = {}, set[Any]()
    for _, person, source, rater, origin in sorted(claims, key=itemgetter(0)):
        if person not in called:
            who = source if rater is None else rater
            taken.add(name := _unused([who, f"{who} ({source})"], taken))
            with_file = name != who and origin == "hand" and source not in typed
            called[person] = {"rater": name, "rater_from": "file" if with_file else origin}
    return {own: called[people[own]] for own in people}
