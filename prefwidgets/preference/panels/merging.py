"""Several studies' answers as one set, in which each answer counts once, for one person."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import reduce
from itertools import chain, combinations, count, pairwise
from operator import itemgetter
from typing import Any

import scipy

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.withholding import revealed
from prefwidgets.preference.answers.answer import Answer
from prefwidgets.preference.answers.matching import without_copies
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.storage.history import writer_of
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


def only_name(answers: Iterable[Answer]) -> Any:
    """Where one person gave their name, the answers that they gave before that are theirs too."""
    names = {answer.rater for answer in answers if not answer.imported} - {None}
    return names.pop() if len(names) == 1 else None


def with_late_name(answer: Answer, name: Any) -> Any:
    return name if answer.rater is None and not answer.imported else answer.rater


@dataclass
class Journals:
    """Studies by name, sorted as they come into those that are about the same options."""

    studies: dict[Any, PreferenceStudy] = field(default_factory=dict)
    _groups: list[tuple[PreferenceStudy, dict[Any, list[Answer]]]] = field(default_factory=list)
    """The first study of each kind, and all such studies' answers in terms of its options."""
    _typed: set[Any] = field(default_factory=set)

    def add(self, name: Any, study: PreferenceStudy, *, typed: bool = False) -> Any:
        """Returns the name that it is kept under, which no other has.

        `typed` says that the user gave the name. A file's name is never shared.
        """
        names = chain([name], (f"{name} ({k})" for k in count(2)))
        name = next(each for each in names if each not in self.studies)
        study.refresh()
        self.studies[name] = study
        self._typed.update([name] * typed)
        for first, members in self._groups:
            if (answers := _translated(study, first._domain)) is not None:
                members[name] = answers
                return name
        self._groups.append((study, {name: [*study._log.state.answers.values()]}))
        return name

    def remove(self, name: Any) -> None:
        del self.studies[name]
        for _, members in self._groups:
            members.pop(name, None)
        self._groups = [group for group in self._groups if group[1]]

    @property
    def odd(self) -> list[Any]:
        """Those about other options than most are. `merged` leaves them out."""
        members = self._largest[1] if self.studies else {}
        return [name for name in self.studies if name not in members]

    @property
    def _largest(self) -> tuple[PreferenceStudy, dict[Any, list[Answer]]]:
        return max(self._groups, key=lambda group: len(group[1]))

    def merged(self) -> PreferenceStudy:
        """Where copies differ about an answer, the latest stands."""
        first, members = self._largest
        logs = {name: self.studies[name]._log for name in members}
        latest: dict[str, Answer | None] = {a.id: None for each in members.values() for a in each}
        for name in sorted(members, key=lambda name: logs[name].time):
            latest.update(dict.fromkeys(logs[name].state.retracted))
            latest.update({answer.id: answer for answer in members[name]})
            if not members[name]:
                warnings.warn(f"{name} has no answers.", stacklevel=3)
        retracted = [own for own, answer in latest.items() if answer is None]
        standing = without_copies([*filter(None, latest.values())], members)
        held = {name: [a for a in each if a.id in standing] for name, each in members.items()}
        people = _named(held, _people(held), self._typed)
        domain = reduce(revealed, (log.state.domain for log in logs.values()), first._domain)
        return first._with_answers(
            (a._replace(**people[a.id]) for a in standing.values()), retracted, domain
        )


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


def _people(members: Members) -> Any:
    """The answers' ids, in a disjoint set for each person.

    A person is a chain of answers, each of which follows the last in some journal. Where copies of
    one journal go on differently, as when a class starts from one folder, so do different people,
    unless the same open study wrote both.
    """
    following, holders = defaultdict[str, set[str]](set), defaultdict[str, set[Any]](set)
    tabled = set()
    for name, answers in members.items():
        late = only_name(answers)
        for rater, own in grouped(answers, lambda a: with_late_name(a, late)).items():  # noqa: B023
            for before, after in pairwise(own):
                following[before.id].add(after.id)
            for answer in own:
                holders[answer.id].add((name, rater))
            tabled |= {a.id for a in own if a.imported and a.rater is not None}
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
    called, taken = {}, set()
    for _, person, source, rater, origin in sorted(claims, key=itemgetter(0)):
        if person not in called:
            who = source if rater is None else rater
            names = chain([who, f"{who} ({source})"], (f"{who} ({k})" for k in count(2)))
            taken.add(name := next(each for each in names if each not in taken))
            with_file = name != who and origin == "hand" and source not in typed
            called[person] = {"rater": name, "rater_from": "file" if with_file else origin}
    return {own: called[people[own]] for own in people}
