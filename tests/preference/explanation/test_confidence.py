import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.preference.verdict import verdict


def test_in_a_space_the_chance_counts_every_point_shown():
    study = pw.PreferenceStudy({"x": (0, 1), "y": (0, 1)}, seed=0)
    pw.Respondent(lambda point: point["x"] + point["y"]).answer(study, 5)
    mean, _, covariance = study._analysis.model.moments(study._analysis.rows, study._analysis.rows)
    draws = np.random.default_rng(1).multivariate_normal(mean, covariance, 100_000)
    share = np.mean(draws.argmax(1) == study._analysis.favourite)
    assert study.confidence().chance == pytest.approx(share, abs=0.05)


def test_confidence_grows_until_it_says_to_stop():
    study = pw.PreferenceStudy(pd.DataFrame({"x": range(8)}), seed=0)
    study.add(4, 3)
    early = study.confidence()
    for _ in range(6):
        for other in range(7):
            study.add(7, other)
    late = study.confidence()
    assert (early.chance < 0.6, early.settled) == (True, False)
    assert (late.chance > 0.95, late.settled) == (True, True)
    by_leaf = study.tree.leaves["mean"][study.ranking()["leaf"]].to_numpy()
    assert late.tree_share == pytest.approx(
        np.corrcoef(by_leaf, study.ranking()["mean"])[0, 1] ** 2
    )


def test_the_trees_stated_accuracy_is_near_its_true_one():
    flats = pw.datasets.made_up_flats(80)
    taste = (flats["area"] / 30 + flats["balcony"]).to_numpy()
    study = pw.PreferenceStudy(flats, seed=1)
    pw.Respondent(pd.Series(taste, flats.index)).answer(study, 40)
    ours = study.tree.predict(flats).to_numpy()
    agree = [
        np.sign((ours[a] - ours[b]) * (taste[a] - taste[b])) for a, b in combinations(range(80), 2)
    ]
    assert study.confidence().tree_accuracy == pytest.approx((1 + np.mean(agree)) / 2, abs=0.07)


@pytest.mark.parametrize("in_space", [False, True])
def test_the_verdicts_words_agree_from_the_first_answer_to_the_last(
    flats, tenant, coffee, drinker, in_space
):
    study, said = pw.PreferenceStudy(coffee if in_space else flats, seed=0), []
    for count in (1, 4, 10, 15, 20):
        (drinker if in_space else tenant).answer(study, count)
        said.append(verdict(study))
    for each in said:
        assert ("You can stop" in each.sure) == each.settled
        stated = re.findall(r"(\d+)%", each.sure)
        assert not stated or (int(stated[0]) >= 20 and not each.settled and not in_space)
    assert (said[0].why, said[0].settled) == ("No reason is clear yet.", False)
    assert "only a guess" in said[0].trust
    assert said[-1].settled
    assert ("temp (best near 9" if in_space else "rent (less is better)") in said[-1].why


def test_one_can_stop_once_a_gain_of_a_quarter_sd_is_unlikely():
    study, rng = pw.PreferenceStudy([*"abcde"], seed=0), np.random.default_rng(0)
    judged = []
    for loser in "bcde" * 6:
        study.add("a", loser)
        mean, _, covariance = study._analysis.model.moments(
            study._analysis.rows, study._analysis.rows
        )
        draws = rng.multivariate_normal(mean, covariance, 20_000)
        risk = np.mean(draws.max(1) - draws[:, 0] > draws.var(1).mean() ** 0.5 / 4)
        if abs(risk - 0.13) > 0.025:  # beyond the error of the study's own draws
            judged.append((study.confidence().settled, risk < 0.13))
    assert set(judged) == {(False, False), (True, True)}
