from pathlib import Path

import pandas as pd
import pytest

import prefwidgets as pw

MENU = pd.DataFrame({"heat": [1.0, 2, 3, 4]}, [*"abcd"])


def journal(name, *answers, options=MENU):
    study = pw.PreferenceStudy(options, path=f"{name}.jsonl")
    for answer in answers:
        study.add(*answer)
    return study


def counts(panel):
    return panel.study.answers["rater"].value_counts().to_dict()


def test_a_merged_journal_and_its_originals_count_once():
    ann, _ = journal("ann", "ab", "bc"), journal("bo", "ba", options=MENU[::-1])
    pw.Panel.merge(".").study.export("all.jsonl")
    ann.add("c", "d")
    ann.withdraw(1)
    assert counts(pw.Panel.merge(".")) == {"ann": 2, "bo": 1}


def test_a_student_who_names_themselves_late_is_one_person():
    study = journal("x", "ab", "bc")
    study.export("early.jsonl")
    pw.Panel.merge("early.jsonl").study.export("class.jsonl")
    study.add("c", "d", rater="Kim")
    assert counts(pw.Panel.merge(".")) == {"Kim": 3}
    assert pw.Panel(study).raters == ["Kim"]


def test_a_copy_that_was_set_aside_is_the_same_person():
    study = journal("ann", "ab")
    kept = study.journal_bytes(shareable=False)
    study.add("b", "c")
    study.restore(kept)
    study.add("c", "d")
    assert len([*Path().glob("*.jsonl")]) == 2
    assert [*counts(pw.Panel.merge(".")).values()] == [3]


def test_namesakes_and_equal_answers_stay_apart():
    studies = [journal(name, ("a", "b", "Kim")) for name in "pq"]
    with pytest.warns(UserWarning, match="r has no answers"):
        assert counts(pw.Panel.merge([*studies, journal("r")])) == {"Kim": 1, "Kim (q)": 1}


@pytest.mark.parametrize("other", [MENU + 1, MENU[:3], MENU.rename(columns={"heat": "salt"})])
def test_the_odd_journal_is_named_even_when_it_comes_first(other):
    studies = [journal("odd", "ab", options=other), journal("p", "ab"), journal("q", "ba")]
    with pytest.raises(ValueError, match=r"as the rest: odd\."):
        pw.Panel.merge(studies)


def test_rows_with_no_keys_are_merged_by_content():
    rows = MENU.reset_index(drop=True)
    studies = [
        journal("p", (0, 3), options=rows),
        journal("q", (3, 0), options=rows[::-1].reset_index(drop=True)),
    ]
    assert pw.Panel.merge(studies).study.answers["winner"].tolist() == [0, 0]
