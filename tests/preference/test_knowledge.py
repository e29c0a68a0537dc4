import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.preference.explanation import findings

FLATS = pw.datasets.made_up_flats(60)


def shown(study):
    sides = [*study.answers["left"], *study.answers["right"]]
    return study._domain.rows.loc[sides] if study._domain.finite else pd.DataFrame(sides)


def test_an_assumption_orders_the_options_before_any_answer():
    study = pw.PreferenceStudy(FLATS, seed=0)
    study.assume({"rent": "less"})
    assert study.ranking()["rent"].is_monotonic_increasing
    assert study.best() is None


@pytest.mark.parametrize("answers", [20, 120])
def test_an_assumption_is_never_reversed_and_answers_against_it_are_pointed_out(answers):
    study = pw.PreferenceStudy(FLATS, seed=0, strategy="random")
    pw.Respondent(FLATS["commute"] / 15 + FLATS["balcony"]).answer(study, answers)
    study.assume({"commute": "less", "balcony": True})
    assert study.effect("commute")["mean"].round(9).is_monotonic_decreasing
    same = FLATS.iloc[[0] * 9].assign(commute=np.linspace(5, 60, 9))
    assert study.score(same)["mean"].round(9).is_monotonic_decreasing
    forks = [node for node in study.tree._fitted.nodes if hasattr(node, "split")]
    assert all(fork.liked for fork in forks if fork.split.feature.name in ("commute", "balcony"))
    doubts = [doubt for doubt in findings.doubts(study._analysis) if "assumption" in doubt]
    assert doubts == [
        "The answers go against the assumption about commute: by them alone, more is better."
    ]


@pytest.mark.parametrize("seed", range(4))
def test_no_step_in_an_assumed_direction_leads_to_a_worse_leaf(seed):
    study = pw.PreferenceStudy(FLATS, seed=seed, strategy="random")
    study.assume({"area": "more", "commute": "less", "balcony": True})
    taste = FLATS["area"] / 30 - FLATS["commute"] / 30 + FLATS["balcony"] + FLATS["floor"] / 4
    pw.Respondent(taste, noise=0.7, seed=seed).answer(study, 80)
    predict = study.tree.predict
    for step in (
        {"area": FLATS["area"] + 20},
        {"commute": FLATS["commute"] - 15},
        {"balcony": True},
    ):
        assert (predict(FLATS.assign(**step)) >= predict(FLATS)).all()


@pytest.mark.parametrize("strategy", ["blend", "tree", "random"])
def test_only_options_that_meet_the_requirements_are_shown_or_ranked(flats, tenant, strategy):
    study = pw.PreferenceStudy(flats, seed=0, strategy=strategy)
    study.require({"rent": (600, None), "size": ("medium", None), "area": ["north", "south"]})
    tenant.answer(study, 20)
    meeting = flats.query("rent >= 600 and size != 'small' and area != 'centre'").index
    assert set(shown(study).index) == set(study.ranking().index) == set(meeting)


@pytest.mark.parametrize("strategy", ["blend", "tree", "random"])
def test_a_narrow_requirement_in_a_space_is_met(coffee, drinker, strategy):
    study = pw.PreferenceStudy(coffee, seed=0, strategy=strategy)
    study.require({"temp": (86, 86.05), "milk": "whole"})
    drinker.answer(study, 14)
    assert len(shown(study).query("86 <= temp <= 86.05 and milk == 'whole'")) == 28


def test_a_requirement_in_mid_study_changes_the_favourite_and_keeps_the_answers(coffee, drinker):
    study = pw.PreferenceStudy(coffee, seed=0)
    drinker.answer(study, 12)
    study.require({"temp": (None, 85.01)})
    drinker.answer(study, 3)
    assert study.best()["temp"] <= 85.01
    assert len(study.answers) == 15


def test_a_column_that_never_varies_takes_an_assumption_and_says_why_it_has_no_effect():
    study = pw.PreferenceStudy(FLATS.assign(lift=True))
    study.assume({"lift": "more", "rent": "less"})
    assert study.settings["assume"] == {"rent": "less"}
    with pytest.raises(ValueError, match="not learned from"):
        study.effect("lift")


def test_both_are_saved_shown_and_undone():
    flats = FLATS.assign(free=pd.date_range("2030-01-01", periods=len(FLATS)))
    study = pw.PreferenceStudy(flats, path="s.jsonl")
    study.assume({"free": "less"})
    study.require({"rent": (None, 1500), "balcony": False, "free": ("2030-01-05", None)})
    assert findings.given(pw.PreferenceStudy(flats, path="s.jsonl")._analysis) == [
        "Assumed of free: earlier is better.",
        "Required: rent must be at most 1500.",
        "Required: balcony must be no.",
        "Required: free must be at least 2030-01-05.",
    ]
    study.require(stored := study.settings["require"])
    assert study.settings["require"] == stored
    study.undo()
    assert len(study.ranking()) == len(flats)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda s: s.assume({"rent": "cheap"}), '"more" or "less"'),
        (lambda s: s.assume({"district": "more"}), "has no order"),
        (lambda s: s.assume(["rent"]), "Give a mapping"),
        (lambda s: s.require({"rnet": (0, 9)}), "Did you mean 'rent'"),
        (lambda s: s.require({"rent": (0, 9)}), "No option meets"),
        (lambda s: s.require({"rent": (900, 800)}), "reversed"),
        (lambda s: s.require({"rent": ("cheap", None)}), "must be a number"),
        (lambda s: s.require({"rooms": [1, 2, 3]}), "takes a range"),
        (lambda s: s.require({"district": "moon"}), "cannot be 'moon'"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(mistake, message):
    study = pw.PreferenceStudy(FLATS)
    with pytest.raises(ValueError, match=message):
        mistake(study)
    assert not study.can_undo
