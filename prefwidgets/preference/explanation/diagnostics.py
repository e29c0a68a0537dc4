"""Checks on the answers and the models: circles, contradictions, explanations and accuracy."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy

from prefwidgets.domain.base import Option
from prefwidgets.numerics import Bools
from prefwidgets.preference.analysis import Analysis
from prefwidgets.preference.answers.pairs import Pairs
from prefwidgets.preference.tree.nodes import Fork, reaching
from prefwidgets.preference.tree.rules import question, rule


def circles(analysis: Analysis, most: int = 10) -> list[list[int]]:
    """The numbers of answers that go round in a circle, each circle within one rater's own.

    The newest answers come first, each with the shortest circle through it.
    """
    pairs, by_rater = _decisive(analysis), defaultdict[int, dict[tuple[int, ...], int]](dict)
    for rater, number, *pair in np.column_stack([pairs.rater, pairs.answer, pairs.shown]).tolist():
        by_rater[rater][tuple(pair)] = number
    found: list[list[int]] = []
    for edges in by_rater.values():
        wins = np.ones(len(edges)), np.transpose([*edges])
        beats = scipy.sparse.csr_array(wins, (len(analysis.options),) * 2)
        _, component = scipy.sparse.csgraph.connected_components(beats, connection="strong")
        for (winner, loser), number in reversed(edges.items()):
            if component[winner] == component[loser] and not any(number in each for each in found):
                _, came_from = scipy.sparse.csgraph.breadth_first_order(beats, loser)
                circle, at = [], winner
                while at != loser:
                    circle.append(edges[came_from[at], at])
                    at = came_from[at]
                found.append([*dict.fromkeys([number, *reversed(circle)])])
                if len(found) == most:
                    return found
    return found


def contradicted(analysis: Analysis) -> Bools:
    """For each answer, whether the ranking puts its loser above its winner."""
    pairs = _decisive(analysis)
    winner, loser = analysis.mean[pairs.shown.T]
    return np.isin([*analysis.answers], pairs.answer[loser > winner + 1e-4])


def parted(analysis: Analysis, fork: Fork) -> Bools:
    """For each answer, whether both its options reach the fork, and the fork parts them."""
    return np.isin([*analysis.answers], _straddlers(analysis, fork)[0].answer)


def _straddlers(analysis: Analysis, fork: Fork) -> tuple[Pairs, Bools]:
    """The pairs that a fork parts, and whether each was won by its liked side."""
    pairs, codes = _decisive(analysis), analysis.rows.codes
    winner, loser = fork.split.says_yes(codes[:, fork.split.column])[pairs.shown.T]
    across = np.isin(pairs.shown, reaching(fork.path, codes)).all(1) & (winner != loser)
    return pairs[across], winner[across] == fork.liked


def _decisive(analysis: Analysis) -> Pairs:
    return analysis.pairs[~(analysis.pairs.tied | analysis.pairs.skipped)]


@dataclass(frozen=True, repr=False)
class Explanation:
    text: str
    question: str | None
    """The split that parts the two options, or None if they share a leaf."""
    answers: pd.DataFrame
    """The answers that this split parts too, and whether each `agrees` with its direction."""

    def __repr__(self) -> str:
        return self.text


def explain(analysis: Analysis, options: list[Option], answers: pd.DataFrame) -> Explanation:
    """Why the tree places two options as it does."""
    rows = analysis.rows_for(options)
    names = [analysis.with_key(option, analysis.domain.label(option)) for option in options]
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
    fork = next(fork for fork in tree.forks if fork.path == paths[0][:depth])
    pairs, agree = _straddlers(analysis, fork)
    agrees = pd.Series(agree).groupby(pairs.answer).mean() > 0.5  # a ranking holds many pairs
    yes, no = (0, 1) if paths[0][depth][1] else (1, 0)
    asked = question(fork.split)
    text = (
        f"They part at “{asked}”: yes for {names[yes]} (leaf mean "
        f"{tree.mean[leaves[yes]]:+z.2f}), and no for {names[no]} ({tree.mean[leaves[no]]:+z.2f}). "
        f"Answers across that split went {fork.agreeing} to {fork.contradicted} for "
        f"{'yes' if fork.liked else 'no'}"
        f"{'' if tree.is_firm(fork) else ', and it is only a guess so far'}. {ranked}"
    )
    return Explanation(text, asked, answers[answers.index.isin(agrees.index)].assign(agrees=agrees))


def accuracy(analysis: Analysis, folds: int = 5) -> pd.Series:
    """The share of decisive answers that are predicted when held out. A draw counts as half."""
    decisive = [number for number, answer in analysis.answers.items() if answer.decisive]
    if len(decisive) < 2:
        raise ValueError("Held-out accuracy needs at least two decisive answers.")
    judged, leads = _decisive(analysis), defaultdict(list)
    shuffled = np.random.default_rng(0).permutation(decisive)
    for fold in np.array_split(shuffled, min(folds, len(decisive))):
        # Held-out answers become skips, so that every option keeps its number.
        skips = {number: analysis.answers[number]._replace(choice="skip") for number in fold}
        trained = replace(analysis, answers={**analysis.answers, **skips})
        pairs = judged.shown[np.isin(judged.answer, fold)].T
        by_leaf = trained.tree.mean[trained.tree.option_leaves]
        for model, utility in (("tree", by_leaf), ("ranking", trained.mean)):
            leads[model].extend(np.subtract(*utility[pairs]).round(4))
    shares = {model: (1 + np.sign(lead).mean()) / 2 for model, lead in leads.items()}
    return pd.Series(shares, name="held-out accuracy")
