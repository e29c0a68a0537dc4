import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw

SPACE = {"cement": (0.0, 1.0), "age": [7, 28, 56]}
POOL = pd.DataFrame({"cement": np.linspace(0, 1, 21).repeat(3), "age": [7, 28, 56] * 21})
TARGET = pw.Window({"strength": (3.3, 3.7)}, "strong")


def cure(mixes):
    return mixes.assign(strength=2 * mixes["cement"] + mixes["age"] / 14)


def concrete(options, **settings):
    return pw.RangeStudy(options, "strength", TARGET, seed=0, path="study.jsonl", **settings)


@pytest.mark.parametrize("options", [SPACE, POOL])
def test_hits_and_proposals_are_for_the_fixed_values_which_can_change(options):
    study = concrete(options, fixed={"age": 28})
    study.tell(cure(POOL[::2]).assign(strength=lambda rows: rows["strength"].clip(upper=3.5)))
    assert {*study.hits()["age"]} == {*study.ask(3)["age"]} == {28}
    study.set_fixed({"age": 56})
    assert {*study.hits()["age"]} == {*study.ask(3)["age"]} == {56}
    assert concrete(options, fixed={"age": 28}).fixed == concrete(options).fixed == {"age": 56}
    study.undo()
    assert study.undo() == "Took back the change of fixed from age = 28 to age = 56."
    assert concrete(options, fixed={}).fixed == {}


def test_a_prediction_is_for_the_fixed_values_unless_it_gives_others():
    study = concrete(SPACE, fixed={"age": 28})
    study.tell(cure(POOL[::2]))
    rows = [{"cement": 0.5}, {"cement": 0.5, "age": 7}]
    means = [study.predict(row)[0]["strength"].item() for row in rows]
    assert means == pytest.approx([3, 1.5], abs=0.05)


@pytest.mark.filterwarnings("ignore:The pool has no row")
def test_a_pool_with_one_age_learns_from_runs_at_others():
    study = concrete(POOL.query("age == 28"), fixed={"age": 28})
    study.tell(cure(pd.DataFrame({"cement": np.linspace(0, 1, 20), "age": [14, 21, 35, 42] * 5})))
    assert study.hits().empty and TARGET.contains(cure(study.ask(2))).all()


@pytest.mark.parametrize("options", [SPACE, POOL])
def test_the_cost_is_saved_and_can_change(options):
    study = concrete(options, cost={"cement": 10})
    study.tell(cure(POOL))
    assert study.portfolio(2)["cost"].iloc[0] == 10 * study.hits()["cement"].min()
    study.set_cost({"cement": -1})
    assert pw.load("study.jsonl").portfolio(2)["cement"].iloc[0] == study.hits()["cement"].max()
    assert study.undo().endswith("cost from cement = 10 to cement = -1.")


@pytest.mark.parametrize("options", [SPACE, POOL])
@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"fixed": {"ages": 28}}, "Did you mean 'age'"),
        ({"fixed": {"age": "old"}}, "'old'"),
        ({"fixed": 28}, "fixed= maps inputs"),
        ({"cost": "price"}, "no column 'price'"),
        ({"cost": {"cement": "dear"}}, "must be a number"),
        ({"descriptors": {"age": [1, 2]}}, "maps a category to a DataFrame"),
    ],
)
def test_a_bad_setting_is_refused_at_the_start_and_later(options, setting, message):
    with pytest.raises(ValueError, match=message):
        concrete(options, **setting)
    with pytest.raises(ValueError, match=message):
        (study := concrete(options)).change_settings(**setting)
    assert not study.can_undo


def test_descriptors_are_saved_and_refit_the_model():
    table = pd.DataFrame({"size": [1.5, 2.5], "charge": [0, 1]}, ["small", "large"])
    study = concrete({"grain": ["small", "large"], "x": (0, 1)}, descriptors={"grain": table})
    pd.testing.assert_frame_equal(pw.load("study.jsonl").descriptors["grain"], table)
    study.fit()
    study.set_cost({"x": 1})
    assert not study.fit_due
    study.change_settings(descriptors={"grain": table[["size"]]})
    assert study.fit_due


def test_pending_proposals_show_todays_chances(lab):
    study = lab.study()
    batch = study.ask(2)
    study.set_targets(pw.Ball({"y": 5}, 0.1, name="far"))
    assert (study.pending["probability"] < 0.01).all() and (batch["probability"] > 0.5).all()
    assert study.pending["target"].tolist() == ["far", "far"]
    pd.testing.assert_frame_equal(study.proposals, batch)


@pytest.mark.parametrize("setting", [{"fixed": {1: 4}}, {"cost": {0: 0.5}}])
def test_a_setting_on_a_numbered_column_says_how_to_name_it(setting):
    pool = pd.DataFrame([[1, 4], [2, 4], [3, 9]])
    with pytest.raises(ValueError, match=r"pool\.rename\(columns=str\)"):
        pw.RangeStudy(pool, "y", **setting)
    assert len(pw.RangeStudy(pool.rename(columns=str), "y", **setting).ask(2)) == 2
