import shutil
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


@pytest.mark.parametrize("shown", [[], ["ab"]])
def test_students_who_start_from_copies_of_one_folder_are_a_person_each(shown):
    journal("start", *shown)
    Path("class").mkdir()
    for name, rater in (("p", None), ("q", "Kim"), ("r", None)):
        student = pw.load(shutil.copy("start.jsonl", f"class/{name}.jsonl"))
        student.add("b", "c", rater)
        pw.load(student.path).add("c", "d", rater)  # on another day
    found = counts(pw.Panel.merge("class"))
    assert [found.pop(name) for name in ("p", "Kim", "r")] == [2, 2, 2]
    assert [*found.values()] == [1] * len(shown)


def test_two_exports_of_one_form_count_once_in_a_merge_and_after_it():
    orders = [[*each] for each in ("abcd", "badc", "dcba", "cabd", "abdc", "bcda", "dabc", "cdab")]
    form = pd.DataFrame(orders, columns=["1st", "2nd", "3rd", "4th"])
    studies = [pw.PreferenceStudy(MENU), pw.PreferenceStudy(MENU)]
    studies[0].add_rankings(form[:6])
    studies[1].add_rankings(form[:7].assign(remark="fine"))
    merged = pw.Panel.merge(studies).study
    assert (len(merged.answers), merged.add_rankings(form), len(merged.raters)) == (7, 1, 8)


def test_a_merge_has_each_feature_that_any_shared_copy_has():
    menu = MENU.assign(salt=[7, 3, 9, 4], phone=[5550101, 5550177, 5550123, 5550140])
    studies = [journal(name, "ab", options=menu) for name in "pq"]
    copies = [
        studies[0].journal_bytes(include=["heat"]),
        studies[1].journal_bytes(include=["salt"]),
    ]
    merged = pw.Panel.merge(copies).study.ranking().sort_index()
    assert merged[["heat", "salt"]].equals(menu[["heat", "salt"]]) and "phone" not in merged
