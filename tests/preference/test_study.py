import subprocess
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.preference import analysis, confidence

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
    study = pw.PreferenceStudy(pd.DataFrame({"x": [1.0, 2, 3, 4, 5]}), seed=0, strategy="gp")
    pw.Respondent(lambda row: row["x"]).answer(study, 4)
    assert study.best()["x"] == 5
    study = pw.PreferenceStudy(coffee, seed=0, strategy="gp")
    study.tell(study.ask(), "left")
    assert "Gaussian process" in study.ask().reason
    assert 85 <= study.ask().left["temp"] <= 96


@pytest.mark.parametrize("strategy", QUICK)
def test_the_drawn_tree_is_the_papers_whatever_the_strategy(flats, tenant, strategy):
    study = pw.PreferenceStudy(flats, seed=1, strategy=strategy)
    tenant.answer(study, 25)
    study.tell(study.ask(), "tie")
    decisive = study.answers.dropna(subset="winner")
    alone = pw.PreferenceTree().fit(flats.loc[decisive["winner"]], flats.loc[decisive["loser"]])
    columns = ["mean", "variance", "wins", "losses"]
    pd.testing.assert_frame_equal(study.tree.leaves[columns], alone.leaves[columns])


def test_qeubo_picks_the_two_leaves_with_the_best_expected_maximum(coffee, drinker):
    study = pw.PreferenceStudy(coffee, seed=3, strategy="tree")
    drinker.answer(study, 12)
    tree, pair = study.tree, study.ask()
    draws = np.random.default_rng(0).multivariate_normal(tree.mean, tree.covariance, 200_000)
    value = {each: draws[:, each].max(1).mean() for each in combinations(range(len(tree.mean)), 2)}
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


def test_a_pair_waits_until_it_is_told_and_is_told_once(flats):
    study = pw.PreferenceStudy(flats, seed=0, path="s.jsonl")
    pair = study.ask()
    study.add(*flats.index.difference([*key(pair)])[:2])
    assert study.ask() == pair == pw.PreferenceStudy.load("s.jsonl").ask()
    study.tell(pair, "left", rater="first")
    with pytest.raises(ValueError, match="already told"):
        study.tell(pair, "right")
    assert study.answers.loc[2, ["winner", "rater"]].tolist() == [pair.left.name, "first"]


@pytest.mark.parametrize("strategy", QUICK)
def test_a_circle_gives_equal_utilities_and_can_be_mended(strategy):
    study = pw.PreferenceStudy(pd.DataFrame({"x": [1, 2, 9]}, [*"ABC"]), strategy=strategy)
    for winner, loser in ("AB", "BC", "CA"):
        study.add(winner, loser)
    assert study.ranking()["mean"].tolist() == pytest.approx([0, 0, 0])
    [circle] = study.circles()
    assert circle["winner"].tolist() == ["C", "A", "B"]
    study.change(3, "right")
    assert (study.circles(), study.best().name) == ([], "A")


def test_ties_alone_give_one_leaf_and_no_favourite(flats):
    study = pw.PreferenceStudy(flats, seed=0)
    for _ in range(8):
        study.tell(study.ask(), "tie")
    assert (len(study.tree.leaves), study.best(), study.confidence()) == (1, None, None)


def test_a_tie_pulls_two_options_together():
    study = pw.PreferenceStudy(pd.DataFrame({"x": [1, 5, 9]}, [*"ABC"]))
    study.add("A", "B")
    apart = np.ptp(study.ranking().loc[["A", "C"], "mean"])
    study.add("A", "C", tie=True)
    assert np.ptp(study.ranking().loc[["A", "C"], "mean"]) < apart / 2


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


@pytest.mark.parametrize("strategy", [*QUICK, "gp"])
def test_of_two_rows_with_the_same_features_the_preferred_ranks_higher(strategy):
    study = pw.PreferenceStudy(pd.DataFrame({"x": [1, 1, 2]}, [*"abc"]), strategy=strategy)
    study.add("b", "a")
    order = study.ranking().index.tolist()
    assert order.index("b") < order.index("a")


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


def test_an_answer_outlives_a_failed_fit(flats, monkeypatch):
    study = pw.PreferenceStudy(flats, path="s.jsonl")
    pair = study.ask()
    with monkeypatch.context() as broken:
        broken.setattr(analysis, "Blend", lambda *_: 1 / 0)
        study.tell(pair, "left")
        with pytest.raises(ZeroDivisionError):
            study.ask()
    study.tell(study.ask(), "right")
    assert len(pw.PreferenceStudy.load("s.jsonl").answers) == 2


@pytest.mark.parametrize("strategy", QUICK)
def test_tiny_and_featureless_tables(strategy):
    with pytest.raises(ValueError, match="only one option"):
        pw.PreferenceStudy(pd.DataFrame({"x": [1]}))
    rows = pd.DataFrame({"name": ["tea", "coffee", "milk"], "constant": 1})
    study = pw.PreferenceStudy(rows, strategy=strategy)
    assert not study.features["used"].any()
    pw.Respondent(pd.Series([1, 2, 0])).answer(study, 5)
    assert study.ranking()["name"].tolist() == ["coffee", "tea", "milk"]
    assert "coffee" in study.diagram().svg()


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


def test_in_a_space_the_chance_counts_every_point_shown():
    study = pw.PreferenceStudy({"x": (0, 1), "y": (0, 1)}, seed=0)
    pw.Respondent(lambda point: point["x"] + point["y"]).answer(study, 5)
    mean, _, covariance = study.analysis.blend.moments(study.analysis.rows, study.analysis.rows)
    draws = np.random.default_rng(1).multivariate_normal(mean, covariance, 100_000)
    share = np.mean(draws.argmax(1) == study.analysis.favourite)
    odds = (share / (1 - share)) ** confidence.SHARPNESS / confidence.CROWDING
    assert study.confidence().chance == pytest.approx(odds / (1 + odds), abs=0.05)


def test_confidence_grows_until_it_says_to_stop():
    study = pw.PreferenceStudy(pd.DataFrame({"x": range(8)}), seed=0)
    study.add(4, 3)
    early = study.confidence()
    for _ in range(6):
        for other in range(7):
            study.add(7, other)
    late = study.confidence()
    assert (early.chance < 0.6, early.settled) == (True, False)
    assert (late.chance > 0.95, late.settled, late.in_top_leaf) == (True, True, True)
    by_leaf = study.tree.leaves["mean"][study.ranking()["leaf"]].to_numpy()
    assert late.tree_share == pytest.approx(
        np.corrcoef(by_leaf, study.ranking()["mean"])[0, 1] ** 2
    )


def test_explanations_contradictions_accuracy_and_new_options():
    rows = pd.DataFrame({"price": np.arange(10.0, 22)}, [*"abcdefghijkl"])
    study = pw.PreferenceStudy(rows, max_depth=1)
    study.add_rankings([rows.index])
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


def test_the_tree_and_its_study_never_import_torch():
    program = (
        "import sys, prefwidgets as pw\n"
        "study = pw.PreferenceStudy({'x': (0, 1)}, path='s.jsonl')\n"
        "pw.Respondent(lambda option: option['x']).answer(study, 3)\n"
        "pw.ChoiceWidget(pw.load('s.jsonl')).state()\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda s: s.tell(s.ask(), "both"), "one of"),
        (lambda s: s.add("flat 0", "flat 99"), "no option 'flat 99'"),
        (lambda s: s.add("flat 0", "flat 0"), "itself"),
        (lambda s: s.change(4, "left"), "no answer 4"),
        (lambda s: s.undo(), "nothing to undo"),
        (lambda s: s.change_settings(strategy="best"), "strategy must be"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(flats, mistake, message):
    study = pw.PreferenceStudy(flats, path="s.jsonl")
    before = study.path.read_bytes()
    with pytest.raises(ValueError, match=message):
        mistake(study)
    assert study.path.read_bytes() == before


@pytest.mark.parametrize(("key", "fault"), [("", "is blank"), ("a", "'a' repeats")])
def test_a_bad_key_in_a_file_is_named_by_its_row(key, fault, tmp_path):
    (tmp_path / "flats.csv").write_text(f"Flats\n\nname,rent\na,1\n{key},2\n")
    with pytest.raises(ValueError, match=f"^flats.csv: Row 5, column 'name': the key {fault}"):
        pw.PreferenceStudy(tmp_path / "flats.csv", label="name")
