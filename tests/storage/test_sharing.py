"""A shared journal and a report hold the present state, and only the text that was chosen."""

import stat
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import prefwidgets as pw

SECRET = "qzx"


def flats(remarks=("quiet", "quiet", "loud", "loud", "quiet", "loud")):
    return pd.DataFrame(
        {
            "name": [f"{SECRET} {k}" for k in range(6)],
            "rent": [5, 6, 7, 8, 9, 4],
            f"on {SECRET}": [f"{SECRET} {each}" for each in remarks],
        }
    )


def everything_shared(study, **arguments):
    report = pw.write_report(study, "report.html", **arguments).read_bytes()
    return study.journal_bytes(**arguments) + report


@settings(max_examples=12)
@given(st.lists(st.sampled_from("abcdef"), min_size=6, max_size=6), st.booleans(), st.booleans())
def test_unchosen_text_is_in_no_shared_byte_however_it_repeats(remarks, keyed, ordered):
    table = flats(remarks)
    if ordered:
        table = table.astype({f"on {SECRET}": pd.CategoricalDtype(ordered=True)})
    study = pw.PreferenceStudy(table.rename_axis("flat") if keyed else table, seed=0)
    for winner, loser in ((0, 2), (1, 3), (4, 5)):
        study.add(winner, loser)
    assert SECRET.encode() not in everything_shared(study)
    ours, theirs = (each.ranking()["mean"] for each in (study, pw.load(study.journal_bytes())))
    pd.testing.assert_series_equal(ours.sort_index(), theirs.sort_index(), atol=1e-5)


def test_chosen_text_leaves_and_the_disclosure_says_which():
    study = pw.PreferenceStudy(flats())
    assert study.disclosure()["leaves"].tolist() == [False, False, False]
    assert study.disclosure(["name"])["leaves"].tolist() == [True, False, False]
    shared = everything_shared(study, include=["name"])
    assert b"qzx 3" in shared and b"loud" not in shared
    assert b"qzx loud" in pw.PreferenceStudy(flats(), features=[f"on {SECRET}"]).journal_bytes()
    with pytest.raises(ValueError, match="Did you mean 'name'"):
        study.export("copy.jsonl", include=["nam"])
    assert not Path("copy.jsonl").exists()


def test_a_guess_is_still_a_guess_after_reopening():
    pw.PreferenceStudy(flats(), path="s.jsonl")
    assert SECRET.encode() not in pw.load("s.jsonl").journal_bytes()


def test_a_shared_copy_has_no_past():
    study = pw.PreferenceStudy(flats(), features=["rent", f"on {SECRET}"], path="s.jsonl")
    study.add(0, 1)
    study.add(2, 3, rater="withdrew")
    study.withdraw(2)
    study.add(4, 5, rater="undid")
    study.undo()
    shared = everything_shared(pw.PreferenceStudy(flats(), features=["rent"], path="s.jsonl"))
    assert not any(word in shared for word in (SECRET.encode(), b"withdrew", b"undid"))


def test_a_copy_finds_its_rows_again_though_all_that_told_them_apart_stayed_behind():
    table = flats().assign(rent=[5, 5, 5, 6, 6, 6])
    study, later = pw.PreferenceStudy(table), pw.PreferenceStudy(table)
    study.add(2, 3)
    later.restore(study.journal_bytes())
    assert later._domain.label(later.answers.loc[1, "winner"]) == "qzx 2"
    with pytest.raises(pw.JournalError):  # in another order, twins cannot be told apart
        pw.PreferenceStudy(table[::-1].reset_index(drop=True)).restore(study.journal_bytes())


def test_a_replaced_file_keeps_its_permissions():
    study = pw.PreferenceStudy(flats(), path="s.jsonl")
    study.add(0, 1)
    sheet = pw.write_table(study.ranking(), "ranking.csv")
    for path in (study.path, sheet):
        path.chmod(0o640)
    aside = study.restore(pw.PreferenceStudy(flats()).journal_bytes())
    pw.write_table(study.ranking(), sheet)
    assert {stat.S_IMODE(path.stat().st_mode) for path in (study.path, sheet, aside)} == {0o640}


def test_descriptors_of_levels_that_the_study_lacks_stay_behind():
    library = pd.DataFrame({"size": [1.5, 9.0, 2.5]}, ["small", SECRET, "large"])
    study = pw.RangeStudy({"grain": ["small", "large"]}, "y", descriptors={"grain": library})
    assert SECRET.encode() not in everything_shared(study)
    pd.testing.assert_frame_equal(study.shared().descriptors["grain"], library.drop(SECRET))
    assert SECRET in study.descriptors["grain"].index


def test_a_report_says_its_settings_in_words():
    study = pw.PreferenceStudy(flats())
    study.require({"rent": (None, 7)})
    assert b"rent must be at most 7" in everything_shared(study).split(b"<h2>Settings")[1]


def light(design):
    return design["a"] + design["b"] < 1


def test_a_choice_under_a_function_is_reported_and_can_be_read_again():
    study = pw.PreferenceStudy({"a": (0, 1), "b": (0, 1)}, path="s.jsonl", constraints=[light])
    for a in (0.3, 0.5, 0.7):
        study.add({"a": a, "b": 0.1}, {"a": a - 0.25, "b": 0.1})
    assert light(study.shared().ask().left)
    for each in (study, pw.load("s.jsonl")):
        assert b"<h2>Ranking" in everything_shared(each)
        assert each.reasons().index[0] == "a"


def test_a_search_under_a_function_is_reported_and_can_be_read_again():
    target, space = pw.Window({"y": (0, 0.6)}), {"a": (0, 1), "b": (0, 1)}
    study = pw.RangeStudy(space, "y", target, path="s.jsonl", seed=0, constraints=[light])
    study.tell(study.ask(6).assign(y=lambda rows: rows["a"]))
    assert b"<h2>Effects" in everything_shared(study)
    assert study.shared().ask(4).apply(light, axis=1).all()
    reopened = pw.load("s.jsonl")
    assert reopened.portfolio(2).equals(study.portfolio(2))
    with pytest.raises(ValueError, match="constraint written in Python"):
        reopened.ask()
