import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.report.page import report_html


def test_a_new_output_is_blank_so_far_unless_it_was_noted(lab):
    study = lab.study(0, path="s.jsonl")
    study.tell(lab.measure(lab.designs(4)).assign(pH=[7, 6.5, "cloudy", None]))
    batch = study.ask(2)
    study.add_output("pH")
    assert study.results["pH"].fillna(0).tolist() == [7, 6.5, 0, 0]
    assert study.results["pH (note)"].dropna().tolist() == ["cloudy"]
    study.tell(lab.measure(batch).assign(pH=8))
    assert lab.study(0, path="s.jsonl").results["pH"].count() == 4
    assert study.ask(1)["predicted_pH"].between(6, 9).all()
    with pytest.raises(ValueError, match="cannot lose an output"):
        study.change_settings(outputs=["y"])
    with pytest.raises(ValueError, match="is an input"):
        study.add_output("a")


def test_a_new_input_had_its_usual_value_so_far_and_survives_a_restart(lab):
    study = lab.study(path="s.jsonl", constraints=[lambda row: row["a"] < 0.9])
    study.ask(1)
    with pytest.raises(ValueError, match="cannot be 'z'"):
        study.add_input("salt", ["K", "Na"], so_far="z")
    study.add_input("salt", ["K", "Na"], so_far="K")
    assert {*study.results["salt"], *study.pending["salt"]} == {"K"} and len(study.results) == 12
    assert study.undo() == "Took back the new input salt." and "salt" not in study.results
    study.redo()
    resumed = lab.study(0, path="s.jsonl", constraints=[lambda row: row["a"] < 0.9])
    assert resumed.untried() == {"salt": ["Na"]} and len(resumed.ask(6)["salt"]) == 6


@pytest.mark.parametrize("values", [(0.0, 5.0), ["K", "Na"]])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_resuming_with_more_inputs_and_outputs_keeps_the_results(lab, values):
    old = lab.study(20, path="s.jsonl")
    old.tell(lab.measure(old.ask(3).head(2)))
    study = pw.RangeStudy(lab.space | {"c": values}, ["y", "z", "w"], path="s.jsonl")
    pd.testing.assert_frame_equal(study.results[[*old.results]], old.results)
    assert study.results[["c", "w"]].isna().all(axis=None) and len(study.hits()) >= 2
    ends = study.probability({"a": 0.5, "b": 0.5, "c": [*values]})["line"]
    assert ends[0] == ends[1] and 0 < ends[0] < 0.8 and len(study.portfolio(2)) == 2
    assert study.effects()["y"].isna().tolist() == [False, False, True]
    study.tell(lab.measure(study.pending).assign(c=values[0], w=1))
    study.tell(lab.measure(study.ask(4)).assign(w=2))
    assert study.probability({"a": 0.5, "b": 0.5, "c": values[0]})["line"].item() > 0.5
    study.correct(0, c=values[1])
    assert study.results["c"].count() == 6 and len(study.portfolio(2)) == 2
    assert "Regions" in report_html(pw.load("s.jsonl"))


def test_notes_are_read_as_results_are_and_one_that_cannot_be_is_not_guessed(lab):
    study, notes = lab.study(0), {"t": ["20", "1.5 h", "long", None], "w": ["<2", "3", 4, None]}
    study.tell(lab.measure(lab.designs(4)).assign(**notes))
    study.add_input("t", pw.Interval(0, 99, unit="min"), so_far=5)
    study.add_output("w")
    assert study.results["t"].fillna(-1).tolist() == [20, 90, -1, 5]
    assert study.results["w"][1:3].tolist() == [3, 4] and study.results["limit_w"][0] == "<2"


def test_a_pool_gains_an_input_as_a_column(lab):
    pool = lab.pool()
    lab.study(12, pool, path="s.jsonl")
    study = lab.study(0, pool.assign(c=range(40)), path="s.jsonl")
    assert study.results["c"].tolist() == [*range(12)]
    with pytest.raises(ValueError, match="as a column"):
        study.add_input("d", (0, 1), 0)
