"""Related campaigns: warm starts, and results at other fixed values. The data are made up."""

import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.ranges.findings import related_campaigns

RNG = np.random.default_rng(0)
LEVELS = {"ligand": [f"L{k}" for k in range(12)], "base": [*"pqrstu"], "heat": range(20, 101, 20)}
POOL = pd.MultiIndex.from_product(LEVELS.values(), names=LEVELS).to_frame(index=False)
MERIT = sum(POOL[k].map(dict(zip(v, RNG.normal(size=12), strict=False))) for k, v in LEVELS.items())
Y = (50 + 10 * MERIT + RNG.normal(0, 3, len(POOL))).rename("y")
TOP = pw.Window({"y": (Y.quantile(0.95), None)}, "top")
OLD = POOL.assign(y=Y - 8 + RNG.normal(0, 3, len(POOL))).sample(80, random_state=1)
KINDS = {"related": OLD, "upside down": OLD.assign(y=100 - OLD["y"])}
KINDS["unrelated"] = OLD.assign(y=RNG.permutation(OLD["y"]))


def campaign(kind, way, rounds=4):
    if way == "fixed":
        study = pw.RangeStudy(POOL.assign(year=2025), "y", TOP, seed=0, fixed={"year": 2025})
        with pytest.warns(UserWarning, match="pool has no row"):
            study.tell(KINDS[kind].assign(year=2024))
    else:
        study = pw.RangeStudy(POOL, "y", TOP, seed=0)
        if kind:
            study.warm_start(KINDS[kind])
    for _ in range(rounds):
        study.tell(study.ask(5).join(Y))
    return study


@pytest.mark.parametrize("way", ["warm start", "fixed"])
@pytest.mark.parametrize(
    ("kind", "gain", "words"), [("related", 1.5, "go with"), ("upside down", 1, "run against")]
)
def test_a_campaign_helps_whichever_way_up_it_is(way, kind, gain, words):
    study = campaign(kind, way)
    assert len(study.hits()) >= max(gain * len(campaign(None, None).hits()), 6)
    assert words in next(related_campaigns(study))


def test_an_unrelated_campaign_is_learned_to_be_so():
    study = campaign("unrelated", "warm start", rounds=8)
    assert np.corrcoef(study.predict()[0]["y"], Y)[0, 1] > 0.6 and len(study.hits()) >= 5


def test_the_check_is_of_the_results_at_the_fixed_values_alone():
    assert campaign("upside down", "fixed", rounds=0).check()["y"].level == "unknown"
    assert campaign("upside down", "fixed", rounds=2).check()["y"].held_out["low"].count() == 10


def test_a_warm_start_gives_no_hit_and_is_saved_shown_and_undone():
    study = pw.RangeStudy(POOL, "y", TOP, path="new.jsonl", seed=0)
    assert "80 earlier results" in study.warm_start(OLD.assign(y=OLD["y"] + 30))
    assert "already" in study.warm_start(OLD.assign(y=OLD["y"] + 30))
    assert study.hits().empty and study.results.empty and "warm start from 80" in repr(study)
    pd.testing.assert_frame_equal(pw.load("new.jsonl").probability(), study.probability())
    assert study.undo() == "Took back the warm start from 80 results."
    assert study.probability().isna().all(axis=None)


def test_a_study_a_journal_and_a_file_give_the_same():
    old = pw.RangeStudy(POOL, ["y", "z"], path="old.jsonl")
    old.tell(OLD.assign(z=1))
    OLD.rename(columns=str.upper).to_csv("old.csv", sep=";", index=False)
    found = []
    for source in (OLD, old, "old.jsonl", old.journal_bytes(shareable=False), "old.csv"):
        (study := pw.RangeStudy(POOL, ["y", "w"], TOP)).warm_start(source)
        found.append(study.probability()["top"].to_numpy())
    assert np.ptp(found, axis=0).max() < 1e-4 < found[0].std()


def test_only_designs_and_outputs_are_kept_and_withheld_inputs_stay_withheld():
    pool = POOL.assign(vendor=["Zorvex", "Quill"] * (len(POOL) // 2))
    study = pw.RangeStudy(pool, "y", TOP)
    study.warm_start(pool.join(OLD["y"], how="inner").assign(chemist="Marbo"))
    assert b"Marbo" not in study.journal_bytes(shareable=False)
    assert b"Zorvex" not in study.journal_bytes()
    assert study.shared().probability().corrwith(study.probability()).item() > 0.9


@pytest.mark.parametrize(
    ("earlier", "message"),
    [
        (OLD.drop(columns="base"), "no column 'base'"),
        (OLD.rename(columns={"y": "other"}), "none of the outputs"),
        (OLD.assign(y=np.nan), "no results"),
        (OLD.sample(2001, replace=True, ignore_index=True), "at most 2,000"),
        (3, "Give a DataFrame"),
        (None, "this study itself"),
    ],
)
def test_a_bad_warm_start_names_the_cause_and_changes_nothing(earlier, message):
    study = pw.RangeStudy(POOL, "y", TOP)
    with pytest.raises(ValueError, match=message):
        study.warm_start(study if earlier is None else earlier)
    assert not study.can_undo


@pytest.mark.parametrize("factor", [0.01, 100])
def test_a_campaign_on_another_scale_lends_its_shape_and_overrules_nothing(factor):
    study = pw.RangeStudy(POOL, "y", TOP)
    study.tell(POOL.assign(y=Y).sample(6, random_state=0))
    alone = (study.predict()[0]["y"] - Y).abs().mean()
    study.warm_start(OLD.assign(y=factor * OLD["y"]))
    assert study.outliers().empty and (study.predict()[0]["y"] - Y).abs().mean() < 0.7 * alone


def test_a_studys_units_are_converted_and_its_other_fixed_values_left_out():
    old = pw.RangeStudy({"t": pw.Interval(0, 3, unit="h"), "age": [7, 28]}, "y", fixed={"age": 28})
    hours = np.linspace(0, 3, 10)
    old.tell(pd.DataFrame({"t": [*hours, 1], "age": [28] * 10 + [7], "y": [*hours, 9]}))
    study = pw.RangeStudy({"t": pw.Interval(0, 180, unit="min")}, "y")
    assert "10 earlier results" in study.warm_start(old)
    study.tell(pd.DataFrame({"t": [30, 60, 150], "y": [0.5, 1, 2.5]}))
    assert study.predict({"t": 120})[0]["y"].item() == pytest.approx(2, abs=0.1)
