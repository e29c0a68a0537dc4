import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw

pytest.importorskip("sklearn")
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

ROWS = np.random.default_rng(0).uniform(100, 200, (120, 2, 2))
ORDER = ROWS.sum(2).argsort(1)[:, :, None]
LOSERS, WINNERS = (
    pd.DataFrame(x, columns=[*"ab"]) for x in np.take_along_axis(ROWS, ORDER, 1).swapaxes(0, 1)
)


def test_the_score_is_the_share_of_pairs_right_with_a_draw_as_half():
    tree = pw.PreferenceTree().fit(pd.DataFrame({"x": [9]}), pd.DataFrame({"x": [1]}))
    assert (
        tree.score(pd.DataFrame({"x": [8, 7, 9, 2]}), pd.DataFrame({"x": [0, 3, 6, 7]})) == 2.5 / 4
    )


def test_a_clone_has_the_settings_and_not_the_fit():
    copy = clone(pw.PreferenceTree(0.5, 2, 3).fit(WINNERS, LOSERS))
    assert copy.get_params() == {"noise_ratio": 0.5, "max_depth": 2, "max_leaves": 3}
    with pytest.raises(ValueError, match="not fitted"):
        copy.predict(WINNERS)
    for bad, message in (({"depth": 1}, "no parameter 'depth'"), ({"max_leaves": 0}, "whole")):
        with pytest.raises(ValueError, match=message):
            copy.set_params(**bad)
    assert copy.max_leaves == 3


def test_cross_validation_scores_the_pairs_that_it_holds_out():
    halves = slice(60), slice(60, None)
    by_hand = [
        pw.PreferenceTree().fit(WINNERS[seen], LOSERS[seen]).score(WINNERS[new], LOSERS[new])
        for new, seen in (halves, halves[::-1])
    ]
    assert cross_val_score(pw.PreferenceTree(), WINNERS, LOSERS, cv=2).tolist() == by_hand
    search = GridSearchCV(pw.PreferenceTree(), {"max_depth": [1, 4]}).fit(WINNERS, LOSERS)
    assert search.best_params_ == {"max_depth": 4}
    assert search.predict(WINNERS).equals(search.best_estimator_.predict(WINNERS))


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_a_pipeline_that_transforms_only_the_winners_is_refused(output):
    scaler = StandardScaler().set_output(transform=output)
    search = GridSearchCV(pw.PreferenceTree(), {"max_depth": [1]})
    for last in (pw.PreferenceTree(), search, make_pipeline(make_pipeline(search))):
        with pytest.raises(ValueError, match="not the losers"):
            make_pipeline(scaler, last).fit(WINNERS.to_numpy(), LOSERS.to_numpy())
    alone = make_pipeline("passthrough", pw.PreferenceTree()).fit(WINNERS, LOSERS)
    assert alone.score(WINNERS, LOSERS) > 0.8


def test_the_tree_does_not_import_scikit_learn():
    code = (
        "import sys, prefwidgets as pw; tree = pw.PreferenceTree().set_params(max_depth=1);"
        "assert tree.fit([[1]], [[2]]).score([[1]], [[2]]) == 1 and 'sklearn' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
