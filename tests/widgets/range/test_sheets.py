"""Results as they go in and out of the range widget."""

import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.widgets.base import File, in_words
from prefwidgets.widgets.range.sheets import PAGE


@pytest.fixture
def study():
    study = pw.RangeStudy({"x": (0.0, 1.0)}, "y", pw.Window({"y": (20, 21)}, name="aim"), seed=0)
    batch = study.ask(12)
    study.tell(batch.assign(y=15 + 10 * batch["x"]))
    return study


def test_pending_chances_follow_the_target(call, study):
    study.ask(1)
    widget = pw.RangeWidget(study)
    assert call(widget, "pending", target="aim")["rows"][0]["chance"] != "< 1%"
    study.set_target(pw.Window({"y": (90, 91)}, name="aim"))
    assert call(widget, "pending", target="aim")["rows"][0]["chance"] == "< 1%"


def test_a_slip_is_doubted_by_its_proposal_until_it_is_corrected(call, study):
    study.ask(3)
    widget = pw.RangeWidget(study)
    rows = [{"proposal": 15, "y": "2010", "failed": False}, {"proposal": 14, "failed": True}]
    assert call(widget, "tell", rows=rows)["remarks"] == []  # it is said once, below
    results = call(widget, "results", page=0)
    assert [row["name"] for row in results["rows"] if row["failed"]] == ["proposal 14"]
    [doubt] = results["doubts"]
    assert call(widget, "finding", target="aim")["says"] == doubt["says"]
    assert doubt["says"].startswith("Check proposal 15: its y of 2010 is")

    told = call(widget, "correct", result=doubt["id"], cells={"y": "20.50"})
    assert told["changes"] == [["proposal 15", "y", "2010", "20.5"]]
    assert call(widget, "pending", target="aim")["doubts"] == []


def test_a_value_that_is_vouched_for_is_no_longer_doubted(call, study):
    widget = pw.RangeWidget(study)
    call(
        widget,
        "tell",
        rows=[{"proposal": int(study.ask()["proposal"].iloc[0]), "y": "900"}],
    )
    [doubt] = call(widget, "results", page=0)["doubts"]
    call(widget, "confirm", result=doubt["id"], output="y")
    assert call(widget, "results", page=0)["doubts"] == []
    assert "proposal 13" in call(widget, "remove", result=doubt["id"])
    assert study.results["y"].max() < 900


def test_a_doubt_is_a_question_and_each_of_its_answers_works():
    first, edited = b"x,y\n0.1,1\n0.5,55\n0.9,9\n", b"x,y\n0.1,1\n0.5,5.5\n0.9,9\n"
    counts = set()
    for answer in range(2):
        widget = pw.RangeWidget(pw.RangeStudy({"x": (0.0, 1.0)}, "y"))
        widget.on_upload_results(File("a.csv", first))
        widget.on_accept()
        asked, _ = widget._serve("upload_results", {"file": File("a.csv", edited)})
        assert "=" not in asked["error"]
        assert len(widget.study.results) == 3
        told, _ = widget._serve("settle", {"question": asked["question"], "option": answer})
        assert "review" in told["result"] and len(widget.study.results) == 3
        widget.on_accept()
        counts.add(len(widget.study.results))
    assert min(counts) == 3 < max(counts)


def test_a_sheet_is_shown_first_and_a_column_with_another_header_gets_its_role():
    widget = pw.RangeWidget(study := pw.RangeStudy({"x": (0.0, 1.0)}, "y"))
    shown = widget.on_upload_results(File("a.csv", b"x,got\n0.1,4\n0.5,6\n"))["review"]
    assert shown["layout"] is None and shown["columns"][1]["examples"] == "4 · 6"
    shown = widget.on_review(1, "y")["review"]
    assert "2 new" in shown["says"] and [c["role"] for c in shown["columns"]] == ["x", "y"]
    assert study.results.empty and study.path is None
    widget.on_accept()
    assert study.results["y"].tolist() == [4, 6]


def test_a_typing_mistake_is_named_by_its_proposal(study):
    study.ask(2)
    with pytest.raises(ValueError, match=r"14.*'l' is not a number") as raised:
        pw.RangeWidget(study).on_tell([{"proposal": 13, "y": "1"}, {"proposal": 14, "y": "l"}])
    assert "pass" not in in_words(raised.value)
    assert len(study.results) == 12


def test_every_result_is_on_some_page_with_its_limits_and_notes(call):
    count = PAGE + 7
    study, x = pw.RangeStudy({"x": (0.0, 1.0)}, "y"), np.linspace(0, 1, count)
    study.tell(
        pd.DataFrame({"x": x, "y": ["<0.02", *x[1:]], "run": [f"R{i}" for i in range(count)]})
    )
    widget = pw.RangeWidget(study)
    rows = [row for page in (0, 5) for row in call(widget, "results", page=page)["rows"]]
    assert [row["notes"] for row in rows] == [[f"R{i}"] for i in reversed(range(count))]
    assert rows[-1]["values"] == ["<0.02"]


def test_a_run_has_one_name_in_every_table_and_message(call):
    study = pw.RangeStudy({"x": (0.0, 9.0)}, "y")
    study.tell(pd.DataFrame({"x": range(4), "y": [1, 2, 3, 4]}))
    widget = pw.RangeWidget(study)
    assert call(widget, "results", page=0)["rows"][-1]["name"] == "run 1"
    told = call(widget, "correct", result=study.result_ids[0], cells={"y": "1.5"})
    refused, _ = widget._serve("correct", {"result": study.result_ids[0], "cells": {"y": "l"}})
    said = [told["changes"][0][0], refused["error"], call(widget, "state")["journal"]["undo"]]
    said += [call(widget, "remove", result=study.result_ids[0]), call(widget, "undo")]
    assert all("run 1" in each and "result 0" not in each for each in said), said


def test_every_cell_of_a_result_can_be_corrected_and_corrected_back(call):
    points = [f"bin {k}" for k in range(15)]
    study = pw.RangeStudy({"t": (0.0, 9.0), "pot": [*"pq"], "lid": [True, False]}, points)
    notes = {f"note {k}": "as was" for k in range(10)}
    study.tell({"t": 2.0, "pot": "p", "lid": True, **dict.fromkeys(points, 1.5), **notes})
    widget, before = pw.RangeWidget(study), study.results
    cells = call(widget, "cells", result=study.result_ids[0])
    assert {cell["name"] for cell in cells} == {"t", "pot", "lid", *points, *notes}
    changed = {"t": "3", "pot": "q", "lid": "no", "bin 14": "2.5", "note 9": "mended"}
    call(widget, "correct", result=study.result_ids[0], cells=changed)
    assert study.results[[*changed]].iloc[0].tolist() == [3, "q", False, 2.5, "mended"]
    back = {cell["name"]: cell["text"] for cell in cells if cell["name"] in changed}
    assert call(widget, "correct", result=study.result_ids[0], cells=back)["kept"] == []
    pd.testing.assert_frame_equal(study.results, before)


def test_a_pools_result_is_moved_to_the_candidate_that_was_really_run(call):
    pool = pd.DataFrame({"name": ["Ash", "Elm", "Oak"], "dose": [1, 2, 4]})
    study = pw.RangeStudy(pool, "y", label="name")
    study.tell(pd.DataFrame({"name": ["Ash"], "y": [3.5]}))
    output, key = call(widget := pw.RangeWidget(study), "cells", result=study.result_ids[0])
    assert (output["text"], key["text"]) == ("3.5", "Ash")
    call(widget, "correct", result=study.result_ids[0], cells={key["name"]: "oak"})
    assert study.results[["dose", "y"]].to_dict("index") == {"Oak": {"dose": 4, "y": 3.5}}


def test_a_pools_result_is_named_by_its_proposal_and_its_candidate(call):
    pool = pd.DataFrame({"dose": range(6), "salt": [*"aabbcc"]}, [f"lot {i}" for i in range(6)])
    study = pw.RangeStudy(pool, "y", pw.Window({"y": (2, None)}, name="aim"), seed=0)
    batch = study.ask(2)
    study.tell(batch.assign(y=batch["dose"]))
    with pytest.warns(UserWarning, match="pool has no row"):
        study.tell({"dose": 2.5, "salt": "a", "y": 2.5}, outside=True)
    widget = pw.RangeWidget(study)
    names = [row["name"] for row in call(widget, "results", page=0)["rows"]]
    assert names[1:] == [f"proposal {n}: {batch.index[n - 1]}" for n in (2, 1)]
    assert call(widget, "figure", kind="map", options={})["data"]
