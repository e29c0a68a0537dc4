"""Answers as a journal holds them: a row each, or many at once in columns."""

from collections.abc import Iterable
from itertools import repeat
from math import inf
from operator import itemgetter
from typing import Any

from prefwidgets.domain.base import Domain, Option
from prefwidgets.domain.values import plain
from prefwidgets.preference.answers.answer import Answer, check_choice
from prefwidgets.storage.journal import Record

_USUAL = Answer._field_defaults | {"imported": True}
"""A "table" record leaves out each column that would hold nothing else."""


def as_row(answer: Answer, domain: Domain) -> Record:
    """For an "answers" record."""
    row = {"left": domain.stored(answer.left), "right": domain.stored(answer.right)}
    given = {"choice": answer.choice, "rater": answer.rater, "ticket": answer.ticket}
    return row | {name: value for name, value in given.items() if value is not None}


def as_table(answers: Iterable[Answer], domain: Domain) -> Record:
    """For a "table" record. Its `columns` give each option as a position in `names`."""
    names: dict[Option, int] = {}
    rows = [answer.about(lambda option: names.setdefault(option, len(names))) for answer in answers]
    columns = {field: [*map(itemgetter(k), rows)] for k, field in enumerate(Answer._fields)}
    for field, usual in _USUAL.items():
        if columns[field].count(usual) == len(rows):
            del columns[field]
    return {"names": [*map(domain.stored, names)], "columns": columns}


def ids_in(record: Record) -> list[str]:
    """A new answer takes its id from its record. One that was copied keeps its own."""
    if record["type"] == "answers":
        ids = [row.get("id") for row in record["answers"]]
    else:
        ids = record["columns"].get("id") or [None] * len(record["columns"]["left"])
    return [str(own or f"{record['id']}.{k}") for k, own in enumerate(ids, 1)]


def answers_in(record: Record, domain: Domain, last: int) -> dict[int, Answer]:
    """A record's answers by number, going on from the `last` unless it gives its own."""
    ids = ids_in(record)
    read = _rows if record["type"] == "answers" else _columns
    answers = read(record, domain, ids)
    for choice in {answer.choice for answer in answers}:
        check_choice(choice)
    if any(answer.left == answer.right or not 0 < answer.times < inf for answer in answers):
        raise ValueError("an option is compared with itself, or an answer has no count")
    if any(not 0 <= k < len(answer.offered) for answer in answers for k in answer.picked):
        raise ValueError("an option is picked that was not offered")
    numbers = record.get("numbers", range(last + 1, last + 1 + len(ids)))
    return dict(zip(map(int, numbers), answers, strict=True))


def _rows(record: Record, domain: Domain, ids: list[str]) -> list[Answer]:
    return [
        Answer(
            domain.option(row["left"]),
            domain.option(row["right"]),
            row["choice"],
            plain(row.get("rater")),
            id=own,
            ticket=plain(row.get("ticket")),
            imported=plain(row.get("imported", False)),
        )
        for row, own in zip(record["answers"], ids, strict=True)
    ]


def _columns(record: Record, domain: Domain, ids: list[str]) -> list[Answer]:
    options, columns = [*map(domain.option, record["names"])], record["columns"]
    fields: dict[str, Iterable[Any]] = {
        field: map(plain, columns[field]) if field in columns else repeat(usual, len(ids))
        for field, usual in _USUAL.items()
    }
    sheets = zip(fields["sheet"], ids, strict=True)
    fields |= {"id": ids, "sheet": (sheet or own.rpartition(".")[0] for sheet, own in sheets)}
    rows = zip(columns["left"], columns["right"], columns["choice"], *fields.values(), strict=True)
    return [Answer._make(row).about(options.__getitem__) for row in rows]
