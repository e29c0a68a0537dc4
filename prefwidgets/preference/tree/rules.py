"""Splits and paths in plain words, in the user's own names and units."""

import math
from collections.abc import Collection, Sequence

from prefwidgets.domain.features import Feature
from prefwidgets.preference.tree.nodes import Fork, Path
from prefwidgets.preference.tree.splits import Split


def question(split: Split) -> str:
    """Such as "price ≤ 2.5?". Where blanks go is for the branches to say."""
    feature = split.feature
    if split.threshold == math.inf:
        return f"Is {feature.name} known?"
    if feature.kind == "category" and not split.levels:
        return f"Is {feature.name} blank?"
    if feature.kind == "boolean":
        return f"{feature.name}?"
    if feature.levels:
        return f"Is {feature.name} {_either(feature, _yes_levels(split))}?"
    return f"Is {feature.name} ≤ {_bound(feature, split.threshold)}?"


def liked_question(fork: Fork) -> str:
    """Such as "rent ≤ 900?", worded so that yes is the side that won the answers."""
    feature = fork.split.feature
    if feature.kind == "boolean" and not feature.has_blanks:
        return f"{'' if fork.liked else 'not '}{feature.name}?"
    known = _known_values([(fork.split, fork.liked)])
    if known is None:
        return f"{feature.name} is blank?"
    return f"{known}{' or blank' * (blanks_reach(fork) and fork.split.blank == fork.liked)}?"


def blanks_reach(fork: Fork) -> bool:
    """Whether an option can get this far with a blank for the fork's feature."""
    earlier = (step for step in fork.path if step[0].column == fork.split.column)
    return fork.split.feature.has_blanks and all(split.blank == yes for split, yes in earlier)


def rule(path: Path) -> str:
    """The conditions of a path, with those on one feature merged."""
    by_column: dict[int, list[tuple[Split, bool]]] = {}
    for split, answer in path:
        by_column.setdefault(split.column, []).append((split, answer))
    return " and ".join(map(_condition, by_column.values())) or "every option"


def caveat(path: Path, guesses: Collection[Path]) -> str:
    """A sentence to follow a rule, if its path passes any of the forks at `guesses`."""
    unsure = [split.feature.name for k, (split, _) in enumerate(path) if path[:k] in guesses]
    if len(unsure) == len(path):
        return " This is only a guess so far."
    names = " and ".join(map(str, dict.fromkeys(unsure)))
    return f" Its split on {names} is only a guess so far." if unsure else ""


def variance_text(variance: float) -> str:
    """Never 0.00, which would read as certainty."""
    return f"{variance:.2f}" if variance >= 0.005 else f"{variance:.1g}"


def _condition(steps: Sequence[tuple[Split, bool]]) -> str:
    feature = steps[0][0].feature
    known = _known_values(steps)
    if known is None:
        return f"{feature.name} is blank"
    if feature.has_blanks and all(split.blank == answer for split, answer in steps):
        return f"({known} or blank)"
    return known


def _known_values(steps: Sequence[tuple[Split, bool]]) -> str | None:
    """What the steps require of a value that is not blank, or None if no such value passes."""
    feature = steps[0][0].feature
    if feature.levels:
        levels = set(range(len(feature.levels)))
        for split, answer in steps:
            levels = levels & _yes_levels(split) if answer else levels - _yes_levels(split)
        if feature.kind == "category" and not any(answer for _, answer in steps):
            # Worded as a negation, since a category that the tree never saw says no too.
            others = set(range(len(feature.levels))) - levels
            return f"{feature.name} is {_either(feature, others, negated=True)}"
        return f"{feature.name} is {_either(feature, levels)}" if levels else None
    low = max((split.threshold for split, answer in steps if not answer), default=-math.inf)
    high = min((split.threshold for split, answer in steps if answer), default=math.inf)
    if low == math.inf:
        return None
    if (low, high) == (-math.inf, math.inf):
        return f"{feature.name} is known"
    if feature.kind == "boolean":
        return f"{feature.name} is {'yes' if high < math.inf else 'no'}"
    if high == math.inf:
        return f"{feature.name} > {_bound(feature, low)}"
    at_most = f"{feature.name} ≤ {_bound(feature, high)}"
    return at_most if low == -math.inf else f"{_bound(feature, low)} < {at_most}"


def _yes_levels(split: Split) -> set[int]:
    if split.feature.kind == "category":
        return set(split.levels)
    return {code for code in range(len(split.feature.levels)) if code <= split.threshold}


def _either(feature: Feature, levels: set[int], *, negated: bool = False) -> str:
    names = [str(feature.levels[code]) for code in sorted(levels)]
    if not negated:
        return " or ".join(names)
    if len(names) > 1:
        return "neither " + " nor ".join(names)
    return f"not {names[0]}" if names else "known"


def _bound(feature: Feature, threshold: float) -> str:
    """With every digit, so that the printed rule is the applied rule."""
    digits = next(n for n in range(1, 18) if float(f"{threshold:.{n}g}") == threshold)
    return feature.show(feature.value(threshold), digits)
