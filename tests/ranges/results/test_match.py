import pandas as pd
import pytest

import prefwidgets as pw

OLD = pd.DataFrame({"x": [k / 10 for k in range(10)], "y": range(70, 80), "note": "ok"})


@pytest.fixture
def study():
    study = pw.RangeStudy({"x": (0, 1)}, "y", seed=0)
    study.tell(OLD)
    return study


@pytest.mark.parametrize("name", ["results.csv", "results.xlsx"])
def test_an_edited_results_sheet_corrects_and_counts_nothing_twice(study, name):
    sheet = study.results_sheet().assign(note="cloudy")
    sheet.loc[2, "y"] = 69
    told = study.tell(pw.write_table(sheet[::-1], name))
    assert (told.new, told.corrected) == (0, 10)
    assert study.results["y"].tolist() == [70, 71, 69, *range(73, 80)]
    with pytest.warns(UserWarning, match="from another study"):
        assert pw.RangeStudy({"x": (0, 1)}, "y").tell(name) == 10


def test_an_old_sheet_told_again_reverses_no_correction_and_no_removal(study):
    old_ids = study.results_sheet()
    study.tell(old_ids.assign(y=old_ids["y"].replace(72, 69)))
    study.remove(9)
    study.tell({"x": 0.95, "y": 75})
    again = pw.load(study.save_to("s.jsonl"))
    for sheet in (OLD, pw.write_table(old_ids, "old.xlsx")):
        with pytest.warns(UserWarning, match=r"results \[2, 9\] as they were"):
            assert repr(again.tell(sheet)) == "0 new, 0 corrected, 10 known already"
    assert again.results["y"].tolist() == [70, 71, 69, *range(73, 79), 75]
    assert again.tell(again.results_sheet().replace({"y": {69: 72}})).corrected == 1


def test_a_sheet_filled_in_later_does_not_bring_back_its_typing_mistake():
    study = pw.RangeStudy({"x": (0, 1)}, ["slump", "strength"], seed=0)
    sheet = study.ask(1).assign(slump=145, strength=None)
    study.tell(pw.write_table(sheet, "week.csv"))
    study.tell({"proposal": 1, "slump": 14.5, "strength": None})
    for _ in range(2):
        with pytest.warns(UserWarning, match="The later change stands"):
            study.tell(pw.write_table(sheet.assign(strength=40), "week.csv"))
        assert study.results[["slump", "strength"]].to_numpy().tolist() == [[14.5, 40]]


@pytest.mark.filterwarnings("ignore:The results .* are back to values")
@pytest.mark.parametrize("saved", [False, True])
def test_a_sheet_that_is_edited_back_corrects_back(study, saved):
    sheet = study.ask(1)
    for y in (75, 76, 75):
        study.tell(pw.write_table(sheet.assign(y=y), "week.csv") if saved else sheet.assign(y=y))
        assert study.results["y"].tolist()[10:] == [y]


def test_a_removed_result_stays_removed_when_its_row_is_annotated(study):
    study.remove(2)
    with pytest.warns(UserWarning, match="The later change stands"):
        assert study.tell(OLD.assign(verdict="checked")) == 0


def test_the_id_of_an_undone_result_is_not_that_of_the_next(study):
    study.tell({"x": 0.15, "y": 71})
    sheet = study.results_sheet().tail(1)
    study.undo()
    study.tell({"x": 0.95, "y": 77})
    assert study.tell(sheet) == 1
    assert study.results["y"].tolist()[10:] == [77, 71]


def test_a_correction_that_was_undone_can_be_told_again(study):
    edited = study.results_sheet().assign(note="cloudy")
    for _ in range(2):
        assert study.tell(edited).corrected == 10
        study.undo()


def test_an_edited_row_with_no_id_is_a_replicate_and_says_so(study):
    with pytest.warns(UserWarning, match=r"designs or outputs of the results \[2\]"):
        assert study.tell(OLD.replace({"y": {72: 69}})) == 1


def test_a_lost_decimal_point_is_mentioned(study):
    with pytest.warns(UserWarning, match="y = 785 is far"):
        study.tell({"x": 0.95, "y": 785})


def test_a_row_is_not_attached_by_position_to_an_option_of_another_name():
    study = pw.RangeStudy(pd.DataFrame({"name": [*"abc"], "x": [1, 2, 3]}), "y")
    with pytest.raises(ValueError, match="'name' = 'c', but its key is that of 'a'"):
        study.tell(pd.DataFrame({"name": ["c"], "y": [1.0]}))


def test_a_batch_from_the_widget_aims_at_the_target_on_its_map(study):
    widget = pw.RangeWidget(study)
    shown = widget.state()["targets"]
    widget.on_ask(2)
    assert widget.state()["targets"] == shown
    assert (study.pending["probability"] > 0.5).all()


def test_hits_become_a_choice_that_learns_from_designs_and_costs(study):
    study.tell(study.results_sheet().assign(cost=range(10)))
    study.set_target(pw.Window({"y": (75, None)}))
    choice = pw.PreferenceStudy.from_hits(study, 3)
    assert choice.features.query("used").index.tolist() == ["x", "cost"]
    assert (choice.ranking()["y"] >= 75).sum() == 3


def test_a_choice_among_hits_resumes_after_another_round(study):
    study.set_target(pw.Window({"y": (73, None)}))
    first = pw.PreferenceStudy.from_hits(study, 2, path="choice.jsonl")
    first.add(9, 3)
    study.tell(pd.DataFrame({"x": [0.01, 1.0], "y": 75}))
    study.tell(study.results_sheet().replace({"y": {79: 78.5}}))
    study.set_target(pw.Window({"y": (74, None)}, "another"))
    again = pw.PreferenceStudy.from_hits(study, 2, path="choice.jsonl")
    assert (sorted(again.ranking().index), again.answers["winner"].item()) == ([3, 9, 10, 11], 9)
    assert again.best()["y"] == 78.5
    study.remove(9)
    with pytest.raises(ValueError, match=r"answers about \[9\], which are no longer hits"):
        pw.PreferenceStudy.from_hits(study, 2, path="choice.jsonl")


def test_a_study_resumes_in_wider_bounds_with_its_results(study):
    wider = pw.RangeStudy({"x": (0, 2)}, "y", path=study.save_to("s.jsonl"))
    assert (len(wider.results), pw.load("s.jsonl").domain.features[0].high) == (10, 2)


@pytest.mark.parametrize(("column", "value"), [("x", 0.25), ("y", 69)])
def test_an_edit_of_a_named_run_in_the_original_sheet_is_a_correction(column, value):
    study = pw.RangeStudy({"x": (0, 1)}, "y")
    study.tell(sheet := OLD.assign(run=[*"abcdefghij"]))
    sheet.loc[2, column] = value
    told = study.tell(sheet)
    assert (told.new, told.corrected, study.results.loc[2, column]) == (0, 1, value)
    assert study.tell(pd.concat([sheet, sheet[2:3].assign(y=71)])) == 1  # a true replicate


def test_an_edited_design_with_no_name_is_pointed_out(study):
    with pytest.warns(UserWarning, match=r"outputs of the results \[2\]"):
        study.tell(OLD.replace({"x": {0.2: 0.25}}))


def test_a_reversed_correction_and_a_wholesale_one_are_pointed_out(study):
    sheet = study.ask(3).assign(y=[70, 86, 72])
    study.tell(sheet)
    study.tell(sheet.assign(y=[70, 68, 72]))
    with pytest.warns(UserWarning, match=r"results \[11\] are back to values"):
        study.tell(sheet)
    with pytest.warns(UserWarning, match=r"Every output of the results \[10, 11, 12\]"):
        study.tell(sheet.assign(y=[70.5, 85.5, 72.5]))


def test_a_whole_batch_in_another_unit_is_pointed_out(study):
    study.tell({"x": 0.95, "y": 40})
    with pytest.warns(UserWarning, match=r"y = 0\.77 is far from every other"):
        study.tell(study.ask(3).assign(y=[0.77, 0.62, 0.78]))
