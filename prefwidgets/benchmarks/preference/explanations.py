"""Is the "why" true? Splits, reasons and trade-offs, for people whose tastes are known."""

import numpy as np
import pandas as pd

from prefwidgets.benchmarks.preference.tastes import (
    NOISE,
    REPORTED,
    TABLES,
    Person,
    pairs_right,
    person,
)
from prefwidgets.benchmarks.runner import Row, benchmark, grid, means
from prefwidgets.preference.respondent import Respondent
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.preference.tree.model import PreferenceTree


def _of_tree(tree: PreferenceTree, who: Person) -> Row:
    names, firm = tree.splits["feature"], tree.splits["firm"]
    real = names.isin(who.reasons)
    return {
        "splits": len(names),
        "true": real.sum(),
        "firm": firm.sum(),
        "firm_true": (firm & real).sum(),
        "any_firm": firm.any(),
        "named": len({*who.reasons} & {*names}) / max(len(who.reasons), 1),
        "tree_pairs": pairs_right(tree.predict(who.options).to_numpy(), who.utility(who.options)),
    }


def judged(study: PreferenceStudy, who: Person) -> Row:
    """How true a study's tree, ranking and favourite are."""
    sure, ranked = study.confidence(), study.score(who.options)["mean"].to_numpy()
    return _of_tree(study.tree, who) | {
        "tree_pairs_stated": sure.tree_accuracy if sure else 0.5,
        "ranking_pairs": pairs_right(ranked, who.utility(who.options)),
        "regret": who.regret(study),
    }


def _by_table(runs: pd.DataFrame) -> pd.DataFrame:
    """With the true splits as shares of all that were drawn, and of the firm ones."""
    together = runs[runs["table"].isin(REPORTED)].assign(table="three tables")
    summary = means(pd.concat([runs, together]), ["tree", "taste", "table"])
    summary["true"] /= summary["splits"]
    summary["firm_true"] /= summary["firm"]
    return summary.drop(columns=["true_sem", "firm_true_sem"]).sort_index()


@benchmark(
    "reasons",
    grid(table=[*REPORTED, "space"], taste=["few"], seed=range(60)),
    grid(table=[*REPORTED, "space"], taste=["coin"], seed=range(40)),
    grid(table=REPORTED, taste=["every", "interact"], seed=range(20)),
    grid(table=["40 features"], taste=["few"], seed=range(20)),
    summarise=_by_table,
)
def explanation(table: str, taste: str, seed: int) -> list[Row]:
    """Whether the tree's splits are real reasons."""
    who = person(table, taste, seed)
    study, respondent = who.meet()
    respondent.answer(study, 30 if who.in_space else 25)
    unrestricted = _of_tree(study.unrestricted_tree, who)
    return [{"tree": "default"} | judged(study, who), {"tree": "unrestricted"} | unrestricted]


_AVERAGES = {"error": "median", "covered": "mean", "bounded": "mean", "effect_covered": "mean"}


@benchmark(
    "trade-offs",
    grid(table=["flats"], appeal=[0, 0.3], seed=range(40)),
    summarise=lambda runs: runs.groupby(["table", "appeal"]).agg(_AVERAGES),
)
def trade_offs(table: str, appeal: float, seed: int) -> list[Row]:
    """The error of a trade-off after 40 answers, and how often intervals hold.

    The taste is linear in three numbers' own units, and the first is the currency. Each option may
    also have an `appeal` of its own, with this sd.
    """
    options, rng = TABLES[table](), np.random.default_rng([seed, *table.encode()])
    numbers = options.select_dtypes("number")
    numbers = numbers.iloc[:, rng.permutation(numbers.shape[1])[:3]]
    slopes = np.append(-1, rng.choice([-1, 1], 2) * rng.uniform(0.5, 1, 2)) / numbers.std()
    slopes /= (numbers @ slopes).std()
    study = PreferenceStudy(options, seed=seed)
    utility = numbers @ slopes + rng.normal(0, appeal, len(numbers))
    Respondent(utility, noise=NOISE, seed=seed).answer(study, 40)
    rows, currency = [], slopes.index[0]
    for name, slope in slopes.iloc[1:].items():
        found, truth = study.trade_off(name, currency), -slope / slopes[currency]
        effect = study.effect(name)
        real = slope * (effect["value"] - numbers[name].mean())
        real *= study.ranking()["mean"].std()  # the truth has sd 1, and the study its own unit
        rows.append(
            {
                "error": abs(found.value / truth - 1),
                "covered": found.low <= truth <= found.high,
                "bounded": np.isfinite([found.low, found.high]).all(),
                "effect_covered": real.between(effect["low"], effect["high"]).mean(),
            }
        )
    return rows
