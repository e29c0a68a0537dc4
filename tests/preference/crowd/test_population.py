import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.special import log_softmax, softmax

import prefwidgets as pw

MEAN, SD, PEOPLE, QUESTIONS = np.array([-1.0, 1.5]), np.array([0.4, 1.5]), 300, 12


@pytest.fixture(scope="module")
def survey():
    rng = np.random.default_rng(3)
    tastes = rng.normal(MEAN, SD, (PEOPLE, 2))
    x = np.stack([rng.integers(n, size=(PEOPLE, QUESTIONS, 3)) for n in (5, 2)], 3)
    chosen = ((x * tastes[:, None, None]).sum(3) + rng.gumbel(size=x.shape[:3])).argmax(2)
    table = pd.DataFrame(
        x.reshape(-1, 6), columns=[f"{f}{k}" for k in "123" for f in ("fare", "seat")]
    )
    table = table.assign(choice=chosen.ravel() + 1, id=np.arange(len(table)) // QUESTIONS)
    return pw.PreferenceStudy.from_choices(table), x, chosen, tastes


@pytest.fixture(scope="module")
def prior():
    return np.random.default_rng(0).normal(MEAN, SD, (20_000, 2))


def test_part_worths_and_chances_are_near_each_raters_exact_posterior(survey, prior):
    study, x, chosen, _ = survey
    worths, options = pw.Panel(study).part_worths(), pd.DataFrame({"fare": [1, 3], "seat": [0, 1]})
    exact, errors = [], []
    for who in range(40):
        logs = log_softmax(x[who] @ prior.T, 1)[np.arange(QUESTIONS), chosen[who]]
        exact.append((weights := softmax(logs.sum(0))) @ prior)
        errors.append(
            study.probability(options, who) - weights @ softmax(prior @ options.T.to_numpy(), 1)
        )
    assert worths.shape == (PEOPLE, 2)
    assert np.abs(worths["fare"][:40] - np.array(exact)[:, 0]).mean() < 0.07
    assert np.abs(worths["seat"][:40] - np.array(exact)[:, 1]).mean() < 0.2
    assert np.abs(errors).mean() < 0.035


def test_shares_of_new_people_move_most_between_options_that_are_alike(survey):
    options = pd.DataFrame({"fare": [2.5, 2.5, 2.5, 1], "seat": [1, 1, 1, 0]}, [*"wxyz"])
    for offered in (options, options[2:]):
        truth = softmax(survey[-1] @ offered.T.to_numpy(), 1).mean(0)
        assert survey[0].probability(offered).to_dict() == pytest.approx(
            dict(zip(offered.index, truth, strict=True)), abs=0.025
        )
    with pytest.raises(ValueError, match="no rater 'x'"):
        survey[0].probability(options, "x")


def test_none_of_these_has_a_share_of_its_own():
    rng = np.random.default_rng(0)
    price = rng.integers(1, 6, (1500, 2))
    felt = np.column_stack([3 - price, np.zeros(1500)]) + rng.gumbel(size=(1500, 3))
    table = pd.DataFrame(price, columns=["price_a", "price_b"]).assign(rater=np.arange(1500) // 10)
    with pytest.warns(UserWarning, match="Passed over"):
        study = pw.PreferenceStudy.from_choices(
            table.assign(choice=np.take(["A", "B", "None"], felt.argmax(1)))
        )
    shares = study.probability(pd.DataFrame({"price": [2, 4, None]}))
    assert shares.tolist() == pytest.approx(softmax([1, -1, 0]), abs=0.04)


def test_one_persons_chances_follow_their_ranking():
    study = pw.PreferenceStudy(pd.DataFrame({"x": range(6)}, [*"abcdef"]))
    assert study.probability(["a", "f"]).tolist() == pytest.approx([0.5, 0.5])
    study.add_comparisons([*combinations("abcdef", 2)])
    chances = study.probability(pd.DataFrame({"x": [4.5, 0.5, 2.5]}))
    assert chances.sum() == pytest.approx(1) and chances[1] > 0.6 > chances[2] > chances[0]


@pytest.mark.parametrize("answers", [["ab", "ca", "de", "bd"], ["cabed"], ["cab", "bed"]])
def test_raters_who_all_answer_alike_give_the_ranking_of_their_answers_unnamed(answers):
    named, unnamed = (
        pw.PreferenceStudy(pd.DataFrame({"x": [3, 1, 2, 9, 5]}, [*"abcde"])) for _ in "12"
    )
    for order in answers:
        named.add_rankings({k: [*order] for k in range(4)}, replace=False)
        unnamed.add_rankings([[*order]] * 4, replace=False)
    assert named.ranking().index.equals(unnamed.ranking().index)


def test_a_consistent_dissenter_is_not_called_random():
    rng, countries = np.random.default_rng(0), pw.datasets.load_gapminder()
    wealth = countries.select_dtypes("number").iloc[:, -1]
    pairs = [wealth.sample(2, random_state=rng).sort_values().index for _ in range(250)]
    rows = [(*pair[:: 1 if k < 25 else -1], k // 25) for k, pair in enumerate(pairs)]
    study = pw.PreferenceStudy(countries)
    study.add_comparisons(pd.DataFrame(rows, columns=["winner", "loser", "rater"]))
    panel = pw.Panel(study)
    assert (
        panel.careless().empty and panel.segments().members["B"].round().tolist() == [1] + [0] * 9
    )


def test_a_segment_is_described_by_who_is_in_it(tmp_path):
    choices = pw.datasets.made_up_survey([{"a": 2, "b": 0.5}, {"a": -2, "b": 0.5}], 40)
    people = pd.DataFrame({"town": ["Ayr", "Bude"] * 20, "shoe": np.arange(40) // 2 % 5})
    choices["rater"], people.index = (
        "p" + choices["rater"].astype(str),
        "p" + people.index.astype(str),
    )
    panel = pw.Panel(pw.PreferenceStudy.from_choices(choices.drop(columns="kind")), people)
    said = repr(panel.segments())
    assert re.search(r"more is better; town is Ayr for (99|100)%, against [01]% of", said)
    assert "shoe" not in said
    report = pw.write_report(panel, tmp_path / "survey.html", include=["town"]).read_text("utf-8")
    assert "town is Bude for" in report and "<td>p17" not in report
    assert not re.search("favourite|can stop|Option \\d", report, re.I)
    assert report.index("What decided") < report.index("The tree") < report.index("Segments")


def test_agreement_is_refused_for_too_many_raters_and_given_for_a_few(monkeypatch, survey):
    monkeypatch.setattr("prefwidgets.preference.panels.panel.MOST_COMPARED", 10)
    with pytest.raises(ValueError, match="At most 10 raters"):
        pw.Panel(survey[0]).agreement()
    assert np.diag(pw.Panel(survey[0]).agreement([3, 8])) == pytest.approx(1)


def alike(seed, levels):
    rng, size = np.random.default_rng(seed), 400
    rows = pd.DataFrame({f"{f}_{s}": rng.integers(1, 6, size) for s in "AB" for f in "pq"})
    rows[["brand_A", "brand_B"]] = np.char.add("b", rng.integers(0, levels, (size, 2)).astype(str))
    chose = rows["p_B"] - rows["p_A"] + rng.logistic(size=size) > 0
    return rows.assign(choice=np.where(chose, "A", "B"), rater=np.arange(size) // 20)


@pytest.mark.parametrize(("seed", "levels"), [(7, 30), (7, 200), (3, 200)])
def test_many_idle_levels_make_no_segments(seed, levels):
    assert pw.Panel(pw.PreferenceStudy.from_choices(alike(seed, levels))).segments().shares.empty


def test_a_feature_that_never_differs_within_a_question_has_no_trade_off():
    rows = alike(0, 2).assign(q_B=lambda rows: rows["q_A"])
    assert "cannot yet say" in repr(pw.PreferenceStudy.from_choices(rows).trade_off("q", "p"))


@pytest.mark.parametrize("seed", range(3))
def test_a_class_that_is_split_on_one_feature_has_two_kinds_of_taste(seed):
    choices = pw.datasets.made_up_survey([{"heat": -2}, {"heat": 2}], raters=20, seed=seed)
    segments = pw.Panel(pw.PreferenceStudy.from_choices(choices)).segments()
    assert segments.shares.round(1).tolist() == [0.5, 0.5]


def with_a_row_of_zeros(fees, raters=30):
    """Two plans and, as the third row of each question, neither."""
    rng, rows = np.random.default_rng(0), []
    for question in range(300):
        plans = [(rng.choice(fees), rng.choice([-1, 1, 2])) for _ in range(2)] + [(0, 0)]
        liked = [1 + speed - (fee - np.mean(fees)) / 5 for fee, speed in plans[:2]] + [0]
        best = np.argmax(liked + rng.gumbel(size=3))
        rows += [(question % raters, question, *p, int(k == best)) for k, p in enumerate(plans)]
    table = pd.DataFrame(rows, columns=["rater", "question", "fee", "speed", "chosen"])
    with pytest.warns(UserWarning, match="none of"):
        return pw.PreferenceStudy.from_choices(table, seed=0)


@pytest.mark.parametrize("raters", [1, 30])
def test_a_row_of_zeros_is_none_of_these_in_shares_as_on_import(raters):
    study = with_a_row_of_zeros([20, 25, 30], raters)
    offered = pd.DataFrame({"fee": [20, 30, 0], "speed": [2, 1, 0]})
    shares = study.probability(offered)
    assert shares.equals(study.probability(offered[:2].reindex(range(3))))
    assert shares[2] == pytest.approx(1 / np.exp([4, 1, 0]).sum(), abs=0.02)


def test_a_row_of_zeros_that_could_be_an_option_is_asked_about():
    study = with_a_row_of_zeros([0, 5, 10])
    offered = pd.DataFrame({"fee": [10, 0], "speed": [1, 0]})
    with pytest.raises(ValueError, match="only zeros"):
        study.probability(offered)
    shares = study.probability(offered.reindex(range(3)))
    assert shares[1] > 2 * shares[2]
