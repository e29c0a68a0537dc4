"""Going on with a table that was edited between two sittings."""

from pathlib import Path

import pandas as pd
import pytest

import prefwidgets as pw

FLATS = pd.DataFrame({"name": ["Mill", "Park", "Quay", "Dock"], "rent": [5, 6, 7, 8]})


def sitting(table, label=None, **arguments):
    return pw.PreferenceStudy(table, label, path="s.jsonl", **arguments)


def winners(study):
    return [study._domain.label(key) for key in study.answers["winner"]]


@pytest.fixture(params=["name", None])
def label(request):
    study = sitting(FLATS, request.param)
    study.add(*study._domain.keys[:2])
    study.add(*study._domain.keys[2:])
    return request.param


def test_a_renamed_row_is_asked_about_and_keeps_its_answers(label):
    renamed = FLATS.replace("Mill", "Mill Road")[::-1].reset_index(drop=True)
    before = Path("s.jsonl").read_bytes()
    with pytest.raises(pw.JournalError, match=r"edited=\{'Mill': 'Mill Road'\}"):
        sitting(renamed, label)
    assert Path("s.jsonl").read_bytes() == before
    for _ in range(2):  # the argument may stay in the cell
        study = sitting(renamed, label, edited={"Mill": "Mill Road"})
        assert winners(study) == ["Mill Road", "Quay"]


def test_a_column_changed_throughout_is_one_question(label):
    dearer = FLATS.assign(rent=FLATS["rent"] * 100)
    with pytest.raises(pw.JournalError, match="edited=True"):
        sitting(dearer, label)
    assert winners(sitting(dearer, label, edited=True)) == ["Mill", "Quay"]


def test_withdrawing_a_removed_row_can_be_undone(label):
    study = sitting(FLATS[1:].reset_index(drop=True), label, edited={"Mill": None})
    assert winners(study) == ["Quay"]
    study.undo()
    assert winners(study) == ["Mill", "Quay"]


def test_two_rows_cannot_become_one(label):
    with pytest.raises(ValueError, match="two rows into one"):
        sitting(FLATS[1:].reset_index(drop=True), label, edited={"Mill": "Park"})


def test_a_column_that_is_only_shown_may_change_freely():
    table = FLATS.assign(seen=["a", "a", "b", "b"])
    sitting(table, features=["rent"]).add(0, 1)
    assert winners(sitting(table.assign(seen="c"), features=["rent"])) == ["Mill"]


def test_the_advice_for_a_renamed_row_keeps_its_answers(label):
    twin = pd.DataFrame({"name": ["Yard"], "rent": [5]})  # alike, but there all along
    sitting(table := pd.concat([FLATS, twin], ignore_index=True), label)
    renamed = table.replace("Mill", "Mill Road")
    with pytest.raises(pw.JournalError, match=r"edited=\{'Mill': 'Mill Road'\}") as asked:
        sitting(renamed, label)
    assert winners(sitting(renamed, label, edited=asked.value.edited)) == ["Mill Road", "Quay"]


def test_a_space_with_results_may_change_its_bounds():
    pw.RangeStudy({"x": (0, 1)}, "y", path="s.jsonl").tell({"x": 0.5, "y": 2})
    wider = pw.RangeStudy({"x": (0, 3)}, "y", path="s.jsonl")
    assert wider.results[["x", "y"]].to_numpy().tolist() == [[0.5, 2]]
