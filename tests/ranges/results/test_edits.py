import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw

OLD = pd.DataFrame({"x": [k / 10 for k in range(10)], "y": range(70, 80), "z": 1, "note": "ok"})


@pytest.fixture
def study():
    study = pw.RangeStudy({"x": (0, 1)}, ["y", "z"], pw.Window({"y": (75, None)}, "high"), seed=0)
    study.tell(OLD)
    return study


@pytest.mark.parametrize("name", ["results.csv", "results.xlsx"])
def test_an_edited_results_sheet_corrects_erases_and_removes(study, name):
    sheet = study.results_sheet()
    sheet.loc[2, "y"], sheet.loc[3, ["z", "note"]], sheet.loc[4, ["y", "z"]] = 69, None, None
    with pytest.warns(UserWarning, match=r"Removed result 4 \(y 74, z 1\)"):
        told = study.tell(pw.write_table(sheet[::-1], name))
    assert (told.new, told.corrected, told.known) == (0, 3, 7)
    assert sorted(told.changes.to_numpy().tolist()) == [
        ["result 2", "y", 72, 69],
        ["result 3", "note", "ok", None],
        ["result 3", "z", 1, None],
        ["result 4", "y", 74, None],
        ["result 4", "z", 1, None],
    ]
    assert 4 not in study.results.index and np.isnan(study.results.loc[3, "z"])
    assert repr(study.tell(name)) == "0 new, 0 corrected, 10 known already"
    study.undo()
    assert study.results[[*OLD]].equals(OLD.astype({"y": float, "z": float}))


def test_an_old_results_sheet_reverses_and_erases_nothing_but_a_fresh_one_can(study):
    study.correct(3, z=None)
    old = study.results_sheet()
    study.correct(2, y=69)
    study.correct(3, z=2)
    with pytest.warns(UserWarning, match="y of result 2 at 69, not 72"):
        assert study.tell(old).corrected == 0
    assert study.tell(study.results_sheet().replace({"y": {69: 72}})).corrected == 1


def test_a_copied_row_of_the_results_sheet_is_a_replicate(study):
    sheet = study.results_sheet()
    sheet = pd.concat([sheet[2:3].assign(y=71), sheet])
    assert [study.tell(sheet), study.tell(sheet)] == [1, 0] and study.results.loc[2, "y"] == 72


def test_the_id_of_an_undone_result_is_not_that_of_the_next(study):
    study.tell({"x": 0.15, "y": 71, "z": 1})
    sheet = study.results_sheet().tail(1)
    study.undo()
    study.tell({"x": 0.95, "y": 77, "z": 1})
    assert study.tell(sheet) == 1 and study.results["y"].tolist()[10:] == [77, 71]


def test_one_call_corrects_a_result_and_one_removes_it(study):
    study.tell(study.ask(2).assign(y=[75.5, 77], z=1))
    assert str(study.correct(proposal=2, y="73")).endswith("y of proposal 2 from 77 to 73.")
    assert study.correct(0, {"x": 0.05, "failed": True}).changes["new"].tolist() == [0.05, True]
    assert study.remove(proposal=1) == "Removed proposal 1 (y 75.5, z 1)."
    assert study.pending["proposal"].tolist() == [1]
    assert study.undo() == "Took back the removal of proposal 1 (y 75.5, z 1)."
    assert study.redo() == "Restored the removal of proposal 1 (y 75.5, z 1)."


def test_running_such_a_call_again_changes_nothing(study):
    study.ask(1)
    for _ in range(2):
        study.correct(2, y=69)
        study.remove([3, 4])
        study.cancel(1)
    assert len(study._log.records) == 5


def test_a_replicate_in_a_pool_is_named_by_its_id(lab):
    study = lab.study(2, lab.pool())
    study.tell(pd.DataFrame({"id": ["m0"], "y": 9, "z": 9}))
    with pytest.raises(ValueError, match=f"names 2 results.*{study.result_ids[2]}"):
        study.correct("m0", y=1)
    study.correct(study.result_ids[2], id="m7")
    assert study.results.index.tolist() == ["m0", "m1", "m7"]
    assert study.results.loc["m7", "a"] == lab.pool().loc["m7", "a"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda study: study.correct(77, y=1), "no result 77"),
        (lambda study: study.correct(1, yy=1), "Did you mean 'y'"),
        (lambda study: study.correct(1, y="high"), "Row of result 1, column 'y'"),
        (lambda study: study.correct(1), "Say what to change"),
        (lambda study: study.remove(), "by its label"),
        (lambda study: study.remove(proposal=1), "no result of the proposal 1"),
        (lambda study: study.confirm(1, "w"), "no column 'w'"),
    ],
)
def test_a_bad_call_names_the_cause_and_changes_nothing(study, call, message):
    with pytest.raises(ValueError, match=message):
        call(study)
    assert len(study._log.records) == 1


def test_undo_names_results_by_the_numbers_on_the_sheet(study):
    study.ask(3)
    study.fail(3)
    assert study.undo() == "Took back 1 new result: proposal 3 (failed)."
    assert study.undo() == "Took back the proposals 1, 2, 3."
    study.set_target(pw.Window({"y": (76, 78)}, "high"))
    assert study.undo().endswith("from “high” (y at least 75) to “high” (y 76 to 78).")


def test_a_choice_among_hits_follows_their_corrections(study):
    first = pw.PreferenceStudy.from_hits(study, 2, path="choice.jsonl")
    first.add(9, 5)
    study.correct(9, y=78.5)
    again = pw.PreferenceStudy.from_hits(study, 2, path="choice.jsonl")
    assert (again.ranking().loc[9, "y"], again.answers["winner"].item()) == (78.5, 9)
    study.remove(9)
    with pytest.raises(ValueError, match=r"answers about \[9\], which are no longer hits"):
        pw.PreferenceStudy.from_hits(study, 2, path="choice.jsonl")


def test_the_results_sheet_can_move_a_result_to_the_proposal_that_it_was_for(study):
    study.tell(study.ask(2).head(1).assign(y=75, z=1))
    told = study.tell(study.results_sheet().tail(1).assign(proposal=2))
    assert told.changes["column"].tolist() == ["proposal"]
    assert study.pending["proposal"].tolist() == [1]


def test_a_batchs_sheet_does_not_take_back_an_input_that_was_told_as_run(lab):
    study = lab.study(0)
    sheet = study.sheet(study.ask(2))
    study.tell({"proposal": 1, "a": 0.25, "y": 1, "z": None})
    study.tell(sheet.assign(y=[1, 2], z=3))
    assert study.results[["a", "y", "z"]].iloc[0].tolist() == [0.25, 1, 3]
