import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.tables import reading

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("unit", ["mL", None])
def test_units_are_converted_to_the_studys_or_to_the_first_told(unit):
    study = pw.RangeStudy({"water": pw.Interval(100, 900, unit=unit)}, "time", path="s.jsonl")
    study.tell(b"water,time\n250 mL,30 min\n300 mL,45 min\n")
    pw.load("s.jsonl").tell(b"water (L),time (h)\n0.4,1.5\n")
    study.tell({"water": "0.5 L", "time": 10})
    assert study.results["water"].tolist() == [250, 300, 400, 500]
    assert study.results["time"].tolist() == [30, 45, 90, 10]
    assert study.units == {"water": "mL", "time": "min"}
    with pytest.raises(ValueError, match="'water' is in kg, but the study's is in mL"):
        study.tell(b"water,time\n1 kg,5\n")


def test_a_unit_that_cannot_be_that_of_the_bounds_is_refused():
    with pytest.raises(ValueError, match="'water' is in L, with no value between"):
        pw.RangeStudy({"water": (100, 900)}, "y").tell(b"water,y\n0.4 L,1\n")


@pytest.mark.parametrize("rows", [b"x,y\n1,85%\n2,40%\n", {"x": [1, 2], "y": ["85%", "40%"]}])
def test_a_percentage_is_as_written_unless_the_target_could_be_a_share(rows):
    study = pw.RangeStudy({"x": (0, 5)}, "y", pw.Window({"y": (80, None)}))
    study.tell(rows)
    assert study.hits()["y"].tolist() == [85]
    study = pw.RangeStudy({"x": (0, 5)}, "y", pw.Window({"y": (0.8, None)}))
    with pytest.raises(ValueError, match=r"percent=100.*percent=1\b"):
        study.tell(rows)
    study.tell(rows, percent=1)
    assert study.hits()["y"].tolist() == [0.85]


@pytest.fixture
def traces():
    study = pw.RangeStudy({"x": (0, 5)}, ["lead", "tin"], seed=0)
    study.tell(b"x,lead,tin\n1,0.4,<0.3\n2,<0.4,<0.4\n3,n.d.,0\n4,>9,0\n")
    return study


@pytest.mark.parametrize(
    ("target", "hits"),
    [
        (pw.Window({"lead": (None, 0.4)}), [1, 2, 3]),
        (pw.Window({"lead": (None, 0.3)}), [3]),
        (pw.Window({"lead": (0.1, 0.5)}), [1]),
        (pw.Window({"lead": (9, None)}), [4]),
        (pw.Window({"lead": (8, 10)}), []),
        (pw.Ball({"lead": 0, "tin": 0}, 0.5), [1, 3]),
        (pw.Ball({"lead": 0, "tin": 0.4}, 0.5), [3]),
    ],
)
def test_a_limit_is_a_hit_only_if_all_that_it_could_be_is(traces, target, hits):
    traces.set_targets(target)
    assert traces.hits()["x"].tolist() == hits


def test_limits_reach_the_model_and_come_back_as_written(traces):
    assert traces._data.censored[:, 0].tolist() == [0, -1, -1, 1]
    np.testing.assert_array_equal(traces._data.limited[:, 0], [0.4, 0.4, np.nan, 9])
    assert traces.results["limit_lead"].tolist()[1:] == ["<0.4", "n.d.", ">9"]
    for rows in (traces.results, traces.results_sheet()):
        for source in (rows, pw.write_table(rows, "results.xlsx")):
            assert repr(traces.tell(source)) == "0 new, 0 corrected, 4 known already"


def test_a_number_that_was_not_offered_is_taken_as_run():
    study = pw.RangeStudy({"oven": [20, 40, 60], "x": (0, 1)}, "y", seed=0)
    study.tell(study.ask(1).assign(oven=41.5, y=1))
    assert study.results["oven"].item() == 41.5 and study.pending.empty
    assert {*study.ask(9)["oven"]} == {20, 40, 60}


def test_a_choice_that_was_not_offered_is_asked_about():
    study = pw.RangeStudy({"milk": ["oat", "whole"], "x": (0, 1)}, "y", seed=0)
    rows = pd.DataFrame({"milk": ["Oat", "goat"], "x": 0.5, "y": [1, 2]})
    with pytest.raises(ValueError, match=r"Row 2.*Did you mean 'oat'\?.*outside=True"):
        study.tell(rows)
    assert [study.tell(rows, outside=True), study.tell(rows)] == [2, 0]
    assert study.results["milk"].tolist() == ["oat", "goat"]
    assert {*study.ask(6)["milk"]} == {"oat", "whole"}


def test_a_file_is_parsed_once(monkeypatch):
    parsed, parse = [], reading._sheet
    monkeypatch.setattr(reading, "_sheet", lambda *given: parsed.append(1) or parse(*given))
    assert pw.RangeStudy({"x": (0, 5)}, "y").tell(b"x,y\n1,2\n2,failed\n") == 2 and parsed == [1]
