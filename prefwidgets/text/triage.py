"""Patient message ranking, after DT-PBO (arXiv 2512.14263). Not for clinical use."""

import numpy as np
import pandas as pd

from prefwidgets.preference.tree.model import PreferenceTree

QUESTIONS = {
    "red flag": "Could these symptoms be life-threatening?",
    "actionable": "Does the patient need to be examined by a doctor?",
    "chest pain": "Does the patient have chest pain?",
    "trouble breathing": "Does the patient have trouble breathing?",
    "neurological": "Does the patient have confusion, weakness or slurred speech?",
    "fever": "Does the patient have a fever?",
    "severe": "Are the symptoms severe?",
    "sudden": "Did the problem start suddenly?",
    "long-standing": "Has the problem lasted for weeks or months?",
    "minor": "Is this a minor problem that can be treated at home?",
}
DIRECTIONS = {name: "more" for name in QUESTIONS if name != "long-standing"} | {"minor": "less"}
"""For `study.assume`: a warning sign never makes a message less urgent, nor "minor" more so."""
DIRECT = "Does this patient need urgent medical care?"
"""The model's own score, which a learned ranking is compared with. It is not a feature."""
UNLABELLED = "A feature is blank, so a person must read it."


def comparisons(levels: pd.Series) -> pd.DataFrame:
    """Every pair of messages whose levels differ: `winner` (the lower level), `loser` and `gap`."""
    gaps = levels.to_numpy()[None, :] - levels.to_numpy()[:, None]
    winners, losers = np.nonzero(gaps > 0)
    keys = levels.index
    pairs = pd.DataFrame({"winner": keys[winners], "loser": keys[losers], "gap": gaps[gaps > 0]})
    pairs.attrs["roles"] = {"gap": "unused"}  # or a study would ask whether it is a count
    return pairs


def credit(urgency: pd.Series, pairs: pd.DataFrame) -> pd.Series:
    """For each pair, 1 if its winner is the more urgent, 0 if its loser is, and ½ for a tie."""
    lead = pairs["winner"].map(urgency) - pairs["loser"].map(urgency)
    return ((np.sign(lead.round(9)) + 1) / 2).rename("credit")


def sort_inbox(tree: PreferenceTree, features: pd.DataFrame) -> pd.DataFrame:
    """Messages, most urgent first, each with its leaf's `urgency` and the `rule` that placed it.

    A message that lacks a feature which the tree uses is not placed, and comes before the others.
    """
    leaves = tree.leaves.loc[tree.apply(features)].set_axis(features.index)
    placed = features[list(set(tree.splits["feature"]))].notna().all(axis="columns")
    inbox = pd.DataFrame(
        {"urgency": leaves["mean"].where(placed), "rule": leaves["rule"].where(placed, UNLABELLED)}
    )
    return inbox.sort_values("urgency", ascending=False, na_position="first", kind="stable")
