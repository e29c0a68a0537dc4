"""Every release must open the made-up studies in `journals/`. Add files; never edit one."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

import prefwidgets as pw

STORED = {
    path.stem: path.read_bytes()
    for path in sorted(Path(__file__).parents[1].glob("journals/*.jsonl"))
}


def test_choices_from_a_table():
    study = pw.load(STORED["v1-choices-table"])
    dish = study._domain.rows["dish"]
    answers = [
        (k, dish[row.left], dish[row.right], row.choice) for k, row in study.answers.iterrows()
    ]
    assert answers == [
        (2, "soup", "stew", "tie"),
        (3, "pie", "soup", "left"),
        (4, "寿司", "soup", "left"),
    ]
    assert study.features["kind"].tolist() == ["name", "number", "boolean", "ordered", "date"]
    assert (study.seed, study.settings["goal"], len(study._analysis.warm)) == (1, "rank", 4)
    assert study.best()["dish"] in ("pie", "寿司")


def test_choices_from_a_space():
    study = pw.load(STORED["v1-choices-space"])
    assert study.answers["choice"].tolist() == ["left", "skip"]
    assert study.answers.loc[1, "winner"] == {"temp": 90, "shots": 2, "milk": "oat"}
    assert study._domain.dimensions["temp"] == pw.Interval(85, 96, step=0.5, unit="°C")
    assert study._domain.constraints[1] == pw.Forbid({"milk": "none", "shots": 3})
    assert study.ask().left["temp"] <= 96


def test_experiments_in_a_space():
    study = pw.load(STORED["v1-range-space"])
    assert study.results["y"].tolist()[:3] == [1, 2, 3]
    assert study.results["failed"].tolist() == [False, False, False, True]
    assert (study.results["note"].iloc[0], study.pending["proposal"].tolist()) == ("made up", [6])
    assert (study.target("ball").epsilon, study.hits()["target"].tolist()) == (
        0.5,
        ["ball", "window"],
    )
    assert len(study.ask(2)) == 2


def test_experiments_in_a_pool():
    study = pw.load(STORED["v1-range-pool"])
    assert (study.results["y"].tolist(), study.hits().index.tolist()) == ([7.5, 0], ["stew"])
    assert len(study.ask(5)) == 2


@pytest.mark.parametrize("name", ["v2-choices-table", "v2-choices-shared"])
def test_imports_undone_answers_and_requirements(name):
    study = pw.load(STORED[name])
    assert study.answers["choice"].to_dict() == {1: "tie", 3: "left", 4: "left"}
    assert study.answers.loc[3, ["winner", "count"]].tolist() == ["寿司", 3]
    assert study.answers.loc[4, ["rater", "ranking"]].tolist() == ["second", "soup > pie > stew"]
    assert sorted(study.ranking().index) == ["pie", "soup", "stew"]
    assert study._domain.features[0].unit == "€"


def test_limits_corrections_and_fixed_inputs():
    study = pw.load(STORED["v2-range-space"])
    assert study.results["y"].tolist() == [1, 0.05, 3]
    assert study.results["limit_y"].dropna().tolist() == ["<0.1"]
    assert (study.hits().index.tolist(), study.pending["proposal"].tolist()) == ([2], [6])
    assert (study.fixed, study.cost) == ({"age": 28}, {"a": 2})
    assert (study.ask(3)[["a", "b"]].min(axis=1) == 0).all()


def test_larger_choices_and_a_row_that_was_edited_later():
    study = pw.load(STORED["v3-choices-table"])
    assert study.answers["ranking"].tolist()[1:] == [
        "pie > soup | stew",
        "stew | pie | 寿司",
        "stew > pie > soup",
    ]
    assert study.answers["choice"].tolist() == ["left", "left", "none", "left"]
    assert (study.settings["winner_is"], study.ranking().loc["soup", "price"]) == ("tastier", 7)
    assert dict(study._log.state.answers[1].left.was) == {"price": 4}


def test_a_warm_start_and_an_added_input_and_output():
    study = pw.load(STORED["v3-range-space"])
    assert study.results[["b", "y", "z"]].to_numpy().tolist() == [[4, 1, 7], [4, 2.5, 8], [4, 3, 9]]
    assert (study.hits().index.tolist(), len(study._log.state.warm_starts[0].results)) == (
        [1, 2],
        3,
    )


JUNK = st.sampled_from([None, True, -1, 0.5, 10**30, "", "x", [], [[]], [None, 1], {}, {"x": None}])


def spoil(value, data):
    """Replace or drop something anywhere inside a JSON value."""
    if not isinstance(value, list | dict) or not value or data.draw(st.integers(0, 5)) == 0:
        return data.draw(JUNK)
    key = data.draw(st.sampled_from([*value] if isinstance(value, dict) else range(len(value))))
    value[key] = spoil(value[key], data)
    if data.draw(st.integers(0, 4)) == 0:
        del value[key]
    return value


@pytest.mark.parametrize("name", STORED)
@settings(max_examples=120)
@given(data=st.data())
def test_the_reader_meets_any_damaged_line_with_its_own_error(name, data):
    lines = STORED[name].splitlines()
    number = data.draw(st.integers(0, len(lines) - 1))
    if data.draw(st.booleans()):
        cut = data.draw(st.integers(1, len(lines[number]) - 1))
        lines[number] = lines[number][:cut] + b"\xff" + data.draw(st.binary(max_size=4))
        with pytest.raises(pw.JournalError, match=rf"(?i)line {number + 1} "):
            pw.load(b"\n".join(lines) + b"\n")
        return
    lines[number] = json.dumps(spoil(json.loads(lines[number]), data)).encode()
    try:
        study = pw.load(b"\n".join(lines) + b"\n")
    except pw.JournalError as error:
        assert "line " in str(error).lower()
    else:  # it is still a valid record, so it must read as one
        assert len((study.answers if hasattr(study, "answers") else study.results).columns)


def test_a_version_1_file_is_only_ever_appended_to_and_two_writers_can_share_it():
    path = Path("old.jsonl")
    path.write_bytes(old := STORED["v1-choices-table"])
    ann, bo = pw.load(path), pw.load(path)
    before = ann.answers
    assert path.read_bytes() == old
    ann.withdraw(2)
    bo.add(0, 1)
    ann.undo()
    assert path.read_bytes().startswith(old) and path.read_bytes().count(b'"upgrade"') == 1
    assert pw.load(path).answers[:-1].equals(before)
