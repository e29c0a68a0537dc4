"""Giving each column of a table of answers its role: as the user said, or as its header says."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from prefwidgets.preference.imports.cells import spelt
from prefwidgets.tables import UnclearTable, match_columns
from prefwidgets.tables.roles import MEANINGS, headed

_NUMBERED = "( ?(id|no|nr|number))?"
_LIKED = "( (preferred|liked|important|item|option))?"
HEADERS = {
    "option": "|(model|option|item|play(er)?|team|system|alternative)?( ?(name|id))?",
    "side": f"(alt(ernative)?|option|concept|profile|position|side){_NUMBERED}",
    "available": "av|avail(able)?",
    "question": "(question|task|q(es)?|(choice )?(set|situation|task)|obs|ch|choice|case|scenario"
    f"|trial|block|round|pair){_NUMBERED}",
    "choice": "choice|winner|chosen|result|outcome|preferred|preference|answer|selected|best|most"
    "|score",
    "winner": "winners?|chosen",
    "loser": "losers?|rejected",
    "tie": "(winner |is )?(ties?|tied|draws?)|(tie )?both ?(bad|good)|equal|same|no preference",
    "best": f"(.* )?(best|most){_LIKED}",
    "worst": f"(.* )?(worst|least){_LIKED}",
    "rank": "rank(ing)?|place|position",
    "rater": "(rater|worker|judge|annotator|voter|respondent|participant)( id)?",
    "count": "counts?|freq(uency)?",
    "perhaps count": "n|times|weights?|votes|voters",
}
"""The words by which a header claims a role."""
ARGUMENTS = ("rater", "question", "choice", "winner", "loser", "count")
"""The roles that have an argument of their own."""
NO_CHOICE = "No column clearly says which option was chosen."


class NoLayout(ValueError):
    """The table has none of the shapes that answers come in."""


class Columns:
    """A table while it is being read. A column has no effect until it has a role."""

    def __init__(self, table: pd.DataFrame, arguments: Mapping[str, Any]) -> None:
        self.table, self.arguments = table, arguments
        given = {h: role for h, role in table.attrs.get("roles", {}).items() if h in table}
        given |= arguments.get("roles", {})
        named = [role for role in ARGUMENTS if not isinstance(arguments.get(role), bool | None)]
        given |= {arguments[role]: role for role in named}
        if unknown := {*given.values()} - MEANINGS.keys():
            raise ValueError(f"There is no role {unknown.pop()!r}. Use one of {[*MEANINGS]}.")
        self.given = {self.header(name): role for name, role in given.items()}
        self.roles = dict(self.given)
        self.barred = {role for role in ARGUMENTS if arguments.get(role) is False}
        """No column has these roles, unless the user gave it one."""
        self.codes: dict[Any, str] = {}
        self.remarks: list[str] = []

    def header(self, name: Any) -> Any:
        return self.table.columns[match_columns(self.table, [name]).columns.get_loc(name)]

    @property
    def free(self) -> list[Any]:
        return [header for header in self.table if header not in self.roles]

    def having(self, *roles: str) -> list[Any]:
        return [header for header in self.table if self.roles.get(header) in roles]

    def claiming(self, *roles: str) -> list[Any]:
        """The free columns whose headers claim one of these roles."""
        return claiming(self.free, *roles)

    def give(self, headers: Sequence[Any], role: str) -> None:
        self.roles |= dict.fromkeys(headers, role)

    def find(self, role: str, pattern: str = "") -> Any:
        """The one column that has this role, or whose header claims it; or else None."""
        claims = [] if role in self.barred else headed(self.free, pattern or HEADERS[role])
        found = self.having(role) or claims
        found = headed(found, role) or found
        if len(found) > 1:
            raise which(f"The columns {found} could each say {MEANINGS[role]}.", role, found)
        self.give(found, role)
        return found[0] if found else None

    def is_text(self, header: Any) -> bool:
        return self.table[header].dtype.kind == "O"

    def spelt(self, header: Any) -> pd.Series:
        return spelt(self.table[header])


def claiming(headers: Sequence[Any], *roles: str) -> list[Any]:
    return headed(headers, "|".join(HEADERS[role] for role in roles))


def which(question: str, role: str, headers: Sequence[Any], none: str = "") -> UnclearTable:
    """Ask which column has a role. `none` says in words that no column does."""
    options: dict[str, Any] = {}
    for header in headers[:12]:
        answer = {role: header} if role in ARGUMENTS else {"roles": {header: role}}
        options[f"{header} says {MEANINGS[role]}"] = answer
    return UnclearTable(question, options | ({none: {role: False}} if none else {}))


def which_roles(question: str, answers: Mapping[str, tuple[Sequence[Any], str]]) -> UnclearTable:
    """Ask a question, each of whose answers gives some columns a role."""
    options = {words: {"roles": dict.fromkeys(*roles)} for words, roles in answers.items()}
    return UnclearTable(question, options)


def used_or_not(question: str, headers: Sequence[Any], role: str, use: str) -> UnclearTable:
    return which_roles(question, {"Leave it out": (headers, "unused"), use: (headers, role)})
