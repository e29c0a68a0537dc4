import sys
from itertools import combinations, starmap

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import prefwidgets as pw
from prefwidgets.preference.questions.candidates import candidates_for
from prefwidgets.preference.questions.learning import about_the_contenders, about_the_reasons
from prefwidgets.preference.questions.strategies import expected_maximum

QUICK = ["blend", "tree", "random"]


def key(pair):
    return frozenset(side.name or tuple(side) for side in (pair.left, pair.right))


@pytest.mark.parametrize("strategy", ["blend", "tree"])
def test_the_favourite_is_found_in_a_table(flats, taste, tenant, strategy):
    study = pw.PreferenceStudy(flats, seed=0, strategy=strategy)
    assert study.best() is None
    tenant.answer(study, 30)
    ranking = study.ranking()
    assert study.best().name == ranking.index[0] == taste.idxmax()
    assert ranking["mean"].round(8).is_monotonic_decreasing
    assert ranking["leaf"].equals(study.tree.apply(flats)[ranking.index])


def test_the_favourite_is_found_in_a_space(coffee, drinker):
    study = pw.PreferenceStudy(coffee, seed=0)
    drinker.answer(study, 20)
    assert (study.best()["milk"], study.best()["temp"]) == ("oat", pytest.approx(92, abs=0.7))
    assert set(study.ranking()["shots"]) <= {1, 2, 3}


def test_the_gaussian_process_interviews_on_a_table_and_in_a_space(coffee):
    pytest.importorskip("botorch")
    study = pw.PreferenceStudy(pd.DataFrame({"x": [1.0, 2, 3, 4, 5]}), seed=0, strategy="gp")
    pw.Respondent(lambda row: row["x"]).answer(study, 4)
    assert study.best()["x"] == 5
    study = pw.PreferenceStudy(coffee, seed=0, strategy="gp")
    study.tell(study.ask(), "left")
    assert "Gaussian process" in study.ask().reason
    assert 85 <= study.ask().left["temp"] <= 96


def test_qeubo_picks_the_two_leaves_with_the_best_expected_maximum(coffee, drinker):
    study = pw.PreferenceStudy(coffee, seed=3, strategy="tree")
    drinker.answer(study, 12)
    tree, pair = study.tree, study.ask()
    draws = np.random.default_rng(0).multivariate_normal(
        tree._fitted.mean, tree._fitted.covariance, 200_000
    )
    value = {
        each: draws[:, each].max(1).mean()
        for each in combinations(range(len(tree._fitted.mean)), 2)
    }
    asked = tuple(sorted(tree.apply(pd.DataFrame([pair.left, pair.right]))))
    assert value[asked] == pytest.approx(max(value.values()), abs=0.003)


def test_on_a_table_the_best_leaf_is_searched_first(flats):
    study = pw.PreferenceStudy(flats, seed=0, strategy="tree")
    study.add("flat 0", "flat 1")
    pair = study.ask()
    top = study.tree.leaves["mean"].idxmax()
    assert study.tree.apply(flats.loc[[pair.left.name, pair.right.name]]).tolist() == [top, top]


@pytest.mark.parametrize("goal", ["best", "rank"])
@pytest.mark.parametrize("strategy", QUICK)
@pytest.mark.parametrize("options", [pd.DataFrame({"x": range(6)}, [*"abcdef"]), {"x": range(6)}])
def test_every_pair_is_asked_once_and_then_nothing(options, strategy, goal):
    study, seen = pw.PreferenceStudy(options, seed=0, strategy=strategy, goal=goal), set()
    for choice in ["left", "skip", "right", "tie", "left"] * 3:
        seen.add(key(study.ask()))
        study.tell(study.ask(), choice)
    assert len(seen) == 15
    with pytest.raises(pw.NothingToAsk):
        study.ask()


@pytest.mark.parametrize("strategy", QUICK)
@pytest.mark.parametrize("in_space", [False, True])
def test_twenty_skips_give_twenty_pairs_and_no_option_keeps_returning(
    flats, tenant, coffee, drinker, in_space, strategy
):
    study = pw.PreferenceStudy(coffee if in_space else flats, seed=0, strategy=strategy)
    (drinker if in_space else tenant).answer(study, 4)
    pairs = []
    for _ in range(20):
        pairs.append(key(study.ask()))
        study.tell(study.ask(), "skip")
    assert len(set(pairs)) == 20
    assert pd.Series([option for pair in pairs for option in pair]).value_counts().max() <= 4


def test_a_favourite_that_always_wins_meets_only_different_points():
    study, favourite = pw.PreferenceStudy({"x": (0.0, 1.0)}, seed=0), {"x": 0.5}
    for k in range(30):
        study.add(favourite, {"x": 0.5 + (-0.6) ** (k + 2)})
        pair = study.ask()
        assert f"{pair.left['x']:.3f}" != f"{pair.right['x']:.3f}"
        study.tell(
            pair, "left" if abs(pair.left["x"] - 0.5) < abs(pair.right["x"] - 0.5) else "right"
        )
    assert np.isfinite(study.ranking()[["mean", "sd"]]).all(axis=None)
    assert study.best()["x"] == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("strategy", QUICK)
def test_an_impossible_option_is_never_shown(strategy):
    space = {"a": (0.0, 1.0), "b": (0.0, 1.0), "milk": ["oat", "none"], "foam": [True, False]}
    rules = [pw.Linear({"a": 1, "b": 1}, at_most=1), pw.Forbid({"milk": "none", "foam": True})]
    rules.append(lambda cup: cup["a"] < 0.8)
    study = pw.PreferenceStudy(space, seed=0, strategy=strategy, constraints=rules)
    study.add(*({"a": a, "b": 1, "milk": "none", "foam": True} for a in (1, 0.9)))
    pw.Respondent(lambda cup: cup["a"] + cup["b"] + cup["foam"]).answer(study, 12)
    shown = pd.DataFrame([*study.answers["left"][1:], *study.answers["right"][1:]])
    assert shown.query("a + b > 1.000001 or a >= 0.8 or (milk == 'none' and foam)").empty


def test_ranking_everything_beats_random_questions(flats, taste):
    def correlation(**settings):
        studies = [pw.PreferenceStudy(flats, seed=seed, **settings) for seed in range(6)]
        for study in studies:
            pw.Respondent(taste).answer(study, 25)
        return np.mean([s.ranking()["mean"].corr(taste, method="spearman") for s in studies])

    assert correlation(goal="rank") > correlation(strategy="random")


def test_eubo_matches_monte_carlo():
    draws = np.random.default_rng(0).multivariate_normal([0.3, 0.5], [[1, 0.4], [0.4, 0.5]], 10**6)
    expected = draws.max(1).mean()
    assert expected_maximum(0.3, 0.5, 1 + 0.5 - 0.8) == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize("seed", range(4))
def test_ten_options_take_nine_questions_whatever_their_features_suggest(seed):
    rng = np.random.default_rng(seed)
    study = pw.PreferenceStudy(pd.DataFrame(rng.random((10, 3))), seed=seed)
    order = rng.permutation(10)
    pw.Respondent.from_order(order).answer(study, 9)
    assert study.best().name == order[0]


@pytest.mark.parametrize("in_space", [False, True])
def test_a_question_depends_only_on_the_seed_and_the_answers(
    flats, tenant, coffee, drinker, in_space
):
    options, person = (coffee, drinker) if in_space else (flats, tenant)
    study = pw.PreferenceStudy(options, seed=2, path="s.jsonl")
    person.answer(study, 13)
    for _ in range(3):
        person.answer(study)
        assert pw.load("s.jsonl").ask() == study.ask()


def test_the_gaussian_process_repeats_itself_and_leaves_the_global_generator_alone():
    pytest.importorskip("botorch")

    def means(global_seed):
        np.random.seed(global_seed)  # noqa: NPY002
        study = pw.PreferenceStudy(pd.DataFrame({"x": [1.0, 2, 4, 8]}), seed=0, strategy="gp")
        for winner, loser in ((1, 0), (2, 3), (1, 3)):
            study.add(winner, loser)
        found = study._analysis.mean.tolist()
        assert np.random.random() == np.random.RandomState(global_seed).random()  # noqa: NPY002
        return found

    assert means(1) == means(2)


def test_without_botorch_the_strategy_gives_the_install_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "prefwidgets.preference.models.pairwise_gp", raising=False)
    study = pw.PreferenceStudy({"x": (0, 1)}, strategy="gp")
    study.add({"x": 0}, {"x": 1})
    with pytest.raises(ImportError, match=r'pip install ".\[botorch\]"'):
        study.ask()


def test_the_last_digit_of_a_score_does_not_decide_the_sides(flats):
    candidates = candidates_for(pw.PreferenceStudy(flats)._analysis, np.random.default_rng(0))
    pool, scores = np.array([5, 2]), np.array([[0, 1 + 1e-15], [1, 0]])
    assert {candidates.best_new_pair(pool, pool, each) for each in (scores, scores.T)} == {(2, 5)}


def subjects(study, respondent, count):
    """What each of the next questions says that it is about."""
    words = {"whole ranking": "ranking", "which is the": "contenders", "likeliest": "duel"}
    found = []
    for _ in range(count):
        reason = study.ask().reason
        found.append(next((kind for key, kind in words.items() if key in reason), "reasons"))
        respondent.answer(study)
    return found


def test_a_long_table_is_asked_about_its_contenders_from_the_third_question():
    flats = pw.datasets.made_up_flats()
    study = pw.PreferenceStudy(flats, seed=0)
    asked = subjects(study, pw.Respondent(12 * flats["area"] - flats["rent"]), 18)
    assert asked[2:12] == ["contenders", *["ranking", "reasons", "contenders"] * 3]
    assert asked[12:] == ["duel", "reasons", "contenders", "duel", "ranking", "contenders"]


def test_the_contenders_question_removes_the_most_doubt_about_who_is_best():
    table = pd.DataFrame(np.random.default_rng(0).random((20, 3)), columns=[*"abc"])
    study = pw.PreferenceStudy(table, seed=0, strategy="random")
    pw.Respondent(table["a"] + table["b"] / 2).answer(study, 6)
    analysis, rng = study._analysis, np.random.default_rng(1)
    mean, _, covariance = analysis.model.moments(analysis.rows, analysis.rows)
    draws = rng.multivariate_normal(mean, covariance, 20_000)
    chances = np.bincount(draws.argmax(1), minlength=20) / len(draws)
    leads = (draws - mean) - ((draws - mean) @ chances)[:, None]

    def removed(first, second):
        wins = norm.cdf(draws[:, first] - draws[:, second])
        return (wins @ leads / len(draws)) ** 2 @ chances / (wins.mean() * (1 - wins.mean()))

    first, second, _ = about_the_contenders(analysis, candidates_for(analysis, rng))
    assert removed(first, second) > 0.9 * max(starmap(removed, combinations(range(20), 2)))


def test_the_reasons_question_says_most_about_which_hypothesis_is_true():
    table = pd.DataFrame(np.random.default_rng(0).random((20, 3)), columns=[*"abc"])
    study = pw.PreferenceStudy(table, seed=0, strategy="random")
    pw.Respondent(table["a"] + table["b"] / 2).answer(study, 5)
    analysis, rng = study._analysis, np.random.default_rng(1)
    effects, columns, wins = analysis.effects, analysis.basis(analysis.rows.codes), []
    for (used, mean, root), own in zip(
        effects._components, effects.hypotheses.variances[:, -1], strict=True
    ):
        weights = mean + rng.standard_normal((1000, len(used))) @ root
        utility = weights @ columns[:, used].T + rng.normal(0, own**0.5, (1000, 20))
        wins.append(0.02 + 0.96 * norm.cdf(utility[:, :, None] - utility[:, None]).mean(0))
    joint = np.stack([wins, 1 - np.array(wins)]) * effects.hypotheses.weights[:, None, None]
    apart = joint.sum(0, keepdims=True) * joint.sum(1, keepdims=True)
    information = (joint * np.log(joint / apart)).sum((0, 1))

    first, second, _ = about_the_reasons(analysis, candidates_for(analysis, rng))
    assert information[first, second] > 0.9 * information.max()
