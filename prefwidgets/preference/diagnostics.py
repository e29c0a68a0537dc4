"""Checks on the answers and the models: circles, contradictions, explanations and accuracy."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

from prefwidgets.numerics import Bools
from prefwidgets.preference.analysis import Analysis
from prefwidgets.preference.models.posterior import Rows
from prefwidgets.preference.tree.rules import question, rule


def circles(analysis: Analysis, most: int = 10) -> list[list[int]]:
    """The numbers of answers that go round in a circle, each circle within one rater's own.

    The newest answers come first, each with the shortest circle through it.
    """
    by_rater: dict[object, dict[tuple[int, int], int]] = defaultdict(dict)
    for (number, answer), pair in zip(
        analysis.answers.items(), analysis.shown.tolist(), strict=True
    ):
        if answer.decisive:
            by_rater[answer.rater][tuple(pair)] = number
    found: list[list[int]] = []
    for edges in by_rater.values():
        beats = csr_array(
            (np.ones(len(edges)), np.transpose([*edges])), (len(analysis.options),) * 2
        )
        _, component = connected_components(beats, connection="strong")
        for (winner, loser), number in reversed(edges.items()):
            if component[winner] == component[loser] and not any(number in each for each in found):
                _, came_from = breadth_first_order(beats, loser)
                circle, at = [], winner
                while at != loser:
                    circle.append(edges[came_from[at], at])
                    at = came_from[at]
                found.append([number, *reversed(circle)])
                if len(found) == most:
                    return found
    return found


def contradicted(analysis: Analysis) -> Bools:
    """For each answer, whether the ranking puts its loser above its winner."""
    winner, loser = analysis.mean[analysis.shown.T]
    return (loser > winner + 1e-4) & (analysis.chose("left") | analysis.chose("right"))


@dataclass(frozen=True, repr=False)
class Explanation:
    text: str
    question: str | None
    """The split that parts the two options, or None if they share a leaf."""
    answers: pd.DataFrame
    """The answers that this split parts too, and whether each `agrees` with its direction."""

    def __repr__(self) -> str:
        return self.text


def explain(analysis: Analysis, rows: Rows, names: list[str], answers: pd.DataFrame) -> Explanation:
    """Why the tree places two options as it does."""
    tree, (mean, _) = analysis.tree, analysis.utilities(rows)
    ahead = int(mean[1] > mean[0])
    ranked = f"The ranking puts {names[ahead]} ahead by {np.ptp(mean):.2f}."
    ranked = ranked if np.ptp(mean) >= 0.005 else "The ranking has them level."
    leaves = tree.route(rows.codes)
    paths = [tree.paths[leaf] for leaf in leaves]
    if leaves[0] == leaves[1]:
        text = f"Both are in leaf {leaves[0]} ({rule(paths[0])}), so no split parts them. {ranked}"
        return Explanation(text, None, answers.iloc[:0].assign(agrees=True))

    depth = next(k for k, (a, b) in enumerate(zip(*paths, strict=False)) if a != b)
    reached = np.array([path[:depth] == paths[0][:depth] for path in tree.paths])[
        tree.option_leaves
    ]
    split = paths[0][depth][0]
    winner, loser = split.says_yes(tree.codes[:, split.column])[analysis.shown.T]
    behind = (
        reached[analysis.shown].all(1) & (winner != loser) & answers["winner"].notna().to_numpy()
    )
    favoured = bool(winner[behind].mean() > 0.5)
    agrees = winner[behind] == favoured
    yes, no = (0, 1) if paths[0][depth][1] else (1, 0)
    text = (
        f"They part at “{question(split)}”: yes for {names[yes]} (leaf mean "
        f"{tree.mean[leaves[yes]]:+z.2f}), and no for {names[no]} ({tree.mean[leaves[no]]:+z.2f}). "
        f"Answers across that split went {agrees.sum()} to {(~agrees).sum()} for "
        f"{'yes' if favoured else 'no'}. {ranked}"
    )
    return Explanation(text, question(split), answers[behind].assign(agrees=agrees))


def accuracy(analysis: Analysis, folds: int = 5) -> pd.Series:
    """The share of decisive answers that are predicted when held out. A draw counts as half."""
    decisive = [number for number, answer in analysis.answers.items() if answer.decisive]
    if len(decisive) < 2:
        raise ValueError("Held-out accuracy needs at least two decisive answers.")
    position = {number: k for k, number in enumerate(analysis.answers)}
    leads = defaultdict(list)
    for fold in np.array_split(
        np.random.default_rng(0).permutation(decisive), min(folds, len(decisive))
    ):
        held_out = set(fold.tolist())
        # Held-out answers become skips, so that every option keeps its number.
        answers = {
            number: answer._replace(choice="skip") if number in held_out else answer
            for number, answer in analysis.answers.items()
        }
        trained = replace(analysis, answers=answers)
        pairs = analysis.shown[[position[number] for number in held_out]].T
        by_leaf = trained.tree.mean[trained.tree.option_leaves]
        for model, utility in (("tree", by_leaf), ("ranking", trained.mean)):
            leads[model].extend(np.subtract(*utility[pairs]).round(4))
    shares = {model: (1 + np.sign(lead).mean()) / 2 for model, lead in leads.items()}
    return pd.Series(shares, name="held-out accuracy")
