from itertools import combinations

import numpy as np
import pandas as pd

import prefwidgets as pw
from prefwidgets.preference.explanation import diagnostics


def test_explanations_contradictions_accuracy_and_new_options():
    rows = pd.DataFrame({"price": np.arange(10.0, 22)}, [*"abcdefghijkl"])
    study = pw.PreferenceStudy(rows, max_depth=1)
    for winner, loser in combinations(rows.index, 2):
        study.add(winner, loser)
    study.add("l", "a")
    why = study.explain("a", "l")
    assert (why.question, len(why.answers)) == ("Is price ≤ 15.5?", 6 * 6 + 1)
    assert why.answers.index[~why.answers["agrees"]].tolist() == [67]
    assert study.explain("a", "b").question is None
    assert study.contradictions().index.tolist() == [67]
    assert 0.65 < study.accuracy()["tree"] < 0.8 < study.accuracy()["ranking"] < 1
    scores = study.score(pd.DataFrame({"price": [10.5, 20.5]}, ["cheap", "dear"]))
    assert scores.loc["cheap", "mean"] > 0 > scores.loc["dear", "mean"]
    assert study.tree.rules()[0].startswith("If price ≤ 15.5, then utility is +")


def test_the_answers_that_a_fork_parts_are_those_that_it_counted(flats, tenant):
    study = pw.PreferenceStudy(flats, seed=0)
    tenant.answer(study, 20)
    study.tell(study.ask(), "skip")
    forks = [node for node in study.unrestricted_tree._fitted.nodes if hasattr(node, "split")]
    counts = [diagnostics.parted(study._analysis, fork).sum() for fork in forks]
    assert counts == [fork.agreeing + fork.contradicted for fork in forks]
    assert len(forks) > 2
