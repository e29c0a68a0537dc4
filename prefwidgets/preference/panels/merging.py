"""Several studies' answers as one set, in which each answer counts once, for one person."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain, count
from typing import Any

import scipy

from prefwidgets.domain.base import Domain, Option
from prefwidgets.preference.answers.answer import Answer
from prefwidgets.preference.study import PreferenceStudy


def counterparts(source: Domain, target: Domain, options: Iterable[Option]) -> dict[Option, Option]:
    """For those of the source's options that the target has too, the target's."""
    if source.finite or target.finite:
        keys = source.matches(target) or {}
        return {option: keys[option] for option in options if keys.get(option) is not None}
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

    def add(self, name: Any, study: PreferenceStudy) -> Any:
        """Returns the name that it is kept under, which no other has."""
        names = chain([name], (f"{name} ({k})" for k in count(2)))
        name = next(each for each in names if each not in self.studies)
        study.refresh()
        self.studies[name] = study
        for first, members in self._groups:
            if (answers := _translated(study, first.domain)) is not None:
                members[name] = answers
                return name
        self._groups.append((study, {name: [*study.log.state.answers.values()]}))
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
        logs = {name: self.studies[name].log for name in members}
        people = _people(members, {name: str(log.header["id"]) for name, log in logs.items()})
        latest: dict[str, Answer | None] = {a.id: None for each in members.values() for a in each}
        for name in sorted(members, key=lambda name: logs[name].time):
            latest.update(dict.fromkeys(logs[name].state.retracted))
            named = zip(members[name], people[name], strict=True)
            latest.update({a.id: a._replace(rater=who, imported=True) for a, who in named})
            if not members[name]:
                warnings.warn(f"{name} has no answers.", stacklevel=3)
        retracted = [own for own, answer in latest.items() if answer is None]
        return first.with_answers(filter(None, latest.values()), retracted)


def _translated(study: PreferenceStudy, domain: Domain) -> list[Answer] | None:
    """A study's answers in terms of the domain's options, or None if it is about others."""
    theirs, answers = study.domain, study.log.state.answers.values()
    if len(theirs.positions) != len(domain.positions):
        return None
    needed = {option for answer in answers for option in answer.options}
    keys = counterparts(theirs, domain, {*needed, *theirs.positions})
    if not needed <= keys.keys() or (theirs.finite and not keys):
        return None
    return [answer.about(keys.__getitem__) for answer in answers]


def _people(
    members: Mapping[Any, list[Answer]], origins: Mapping[Any, str]
) -> dict[Any, list[Any]]:
    """For each study, who gave each answer.

    A rater is one person throughout the copies of one study, and wherever one of their answers
    turns up. Namesakes in different studies are different people.
    """
    families = defaultdict[str, list[Answer]](list)
    for name, answers in members.items():
        families[origins[name]] += answers
    late = {origin: only_name(answers) for origin, answers in families.items()}
    same, nodes = scipy.cluster.hierarchy.DisjointSet(), defaultdict(list)
    giver: dict[str, tuple[str, Any]] = {}
    claims: dict[tuple[str, Any], tuple[int, Any]] = {}
    for name, answers in members.items():
        for answer in answers:
            rater = with_late_name(answer, late[origins[name]])
            nodes[name].append(node := (origins[name], rater))
            same.add(node)
            same.merge(node, giver.setdefault(answer.id, node))
            # A name of their own comes before one from a merge, and that before a file's.
            claims.setdefault(
                node, ((rater is None) + (rater is None or bool(answer.imported)), name)
            )
    called: dict[Any, Any] = {}
    taken: set[Any] = set()
    for node, (_, source) in sorted(claims.items(), key=lambda claim: claim[1][0]):
        if same[node] not in called:
            who = source if node[1] is None else node[1]
            called[same[node]] = who = f"{who} ({source})" if who in taken else who
            taken.add(who)
    return {name: [called[same[node]] for node in nodes[name]] for name in members}
