from itertools import combinations
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, strategies as st

import prefwidgets as pw

CHOICES = st.sampled_from(["left", "right", "tie", "skip"])
STEPS = st.one_of(
    st.tuples(st.just("tell"), CHOICES),
    st.tuples(st.just("change"), st.none() | CHOICES),
    st.tuples(st.sampled_from(["undo", "reopen"]), st.none()),
)
SNACKS = pd.DataFrame({"salt": [1, 4, 2, 8, 5, 7], "kind": [*"aabbcc"]}, [*"uvwxyz"])


@given(st.lists(STEPS, max_size=12), st.booleans(), st.sampled_from(["blend", "tree"]))
def test_any_history_equals_a_fresh_study_of_the_surviving_answers(steps, in_space, strategy):
    options = {"x": (0.0, 1.0), "milk": ["oat", "soy"]} if in_space else SNACKS
    study, history = pw.PreferenceStudy(options, seed=5, strategy=strategy), [[]]
    for step, choice in steps:
        if step == "tell":
            study.tell(pair := study.ask(), choice)
            history.append([*history[-1], (pair, choice)])
        elif step == "change" and history[-1]:
            study.change(study.answers.index[0], choice)
            (pair, _), *others = history[-1]
            history.append([(pair, choice)] * bool(choice) + others)
        elif step == "undo" and len(history) > 1:
            study.undo()
            history.pop()
        elif step == "reopen":
            study = pw.PreferenceStudy.load(study.journal_bytes(shareable=False))
    fresh = pw.PreferenceStudy(options, seed=5, strategy=strategy)
    for pair, choice in history[-1]:
        fresh.tell(pair, choice)
    pd.testing.assert_frame_equal(study.ranking(), fresh.ranking())
    assert study.answers.to_numpy().tolist() == fresh.answers.to_numpy().tolist()
    assert study.ask() == fresh.ask()


def test_a_drawn_seed_is_stored_and_an_undone_pair_is_asked_again(flats, tenant):
    study = pw.PreferenceStudy(flats, path="s.jsonl")
    tenant.answer(study, 3)
    study.tell(pair := study.ask(), "left")
    study.undo()
    resumed = pw.PreferenceStudy(flats, path="s.jsonl")
    assert (resumed.seed, len(resumed.answers), resumed.ask()) == (study.seed, 3, pair)


@pytest.mark.parametrize("label", ["flat", None])
def test_answers_follow_their_options_when_rows_are_added_and_reordered(flats, label):
    def sitting(rows):
        rows.to_csv("flats.csv")
        return pw.PreferenceStudy("flats.csv", label=label, path="s.jsonl")

    def winner(study):
        return study._domain.label(study.answers.loc[1, "winner"])

    first = sitting(flats[:-1])
    first.add(*first._domain.keys[2:4])
    assert winner(sitting(flats[::-1])) == winner(pw.load("s.jsonl")) == "flat 2"
    assert len(pw.load("s.jsonl").ranking()) == len(flats)


@pytest.mark.parametrize("numbered", [False, True])
@pytest.mark.parametrize(
    "edit", [lambda t: t.drop("flat 2"), lambda t: t.replace(t.rent.iloc[2], 1)]
)
def test_an_answered_option_that_is_edited_or_removed_is_named(flats, edit, numbered):
    def sitting(rows):
        return pw.PreferenceStudy(rows.reset_index() if numbered else rows, path="s.jsonl")

    study = sitting(flats)
    study.add(*study._domain.keys[2:4])
    before = Path("s.jsonl").read_bytes()
    with pytest.raises(pw.JournalError, match=r"edited or removed: flat 2\."):
        sitting(edit(flats))
    assert Path("s.jsonl").read_bytes() == before
    pw.load("s.jsonl").withdraw(1)
    assert sitting(edit(flats)).answers.empty


def test_another_studys_journal_is_refused(flats, coffee):
    pw.PreferenceStudy(flats, path="s.jsonl")
    for options in (coffee, SNACKS):
        with pytest.raises(pw.JournalError, match="another study"):
            pw.PreferenceStudy(options, path="s.jsonl")
    with pytest.raises(pw.JournalError, match="another study"):
        pw.RangeStudy(coffee, outputs=["y"], path="s.jsonl")


def test_a_setting_changed_by_hand_stands_until_the_code_changes(flats):
    pw.PreferenceStudy(flats, path="s.jsonl").change_settings(strategy="tree")
    assert pw.PreferenceStudy(flats, path="s.jsonl").settings["strategy"] == "tree"
    assert (
        pw.PreferenceStudy(flats, path="s.jsonl", strategy="random").settings["strategy"]
        == "random"
    )


def test_a_constraint_in_python_is_not_silently_lost(coffee):
    def call():
        return pw.PreferenceStudy(coffee, path="s.jsonl", constraints=[lambda cup: cup.temp < 86])

    call()
    with pytest.raises(ValueError, match="constraint written in Python"):
        pw.load("s.jsonl").ask()
    assert call().ask().left["temp"] < 86


def test_a_shared_journal_has_no_shown_only_column(flats):
    rows = flats.assign(message=[f"private {k}" for k in range(len(flats))])
    pw.PreferenceStudy(rows[:-1], path="s.jsonl").add("flat 0", "flat 1")
    study = pw.PreferenceStudy(rows, features=[*flats], path="s.jsonl")
    assert b"private" not in study.export("shared.jsonl").read_bytes()
    pd.testing.assert_frame_equal(
        pw.load("shared.jsonl").ranking(), study.ranking().drop(columns="message")
    )
    with pytest.raises(pw.JournalError, match="already exists"):
        study.export("s.jsonl")


def test_an_upload_restores_a_study_and_sets_other_answers_aside(flats, tenant):
    yesterday, today = pw.PreferenceStudy(flats), pw.PreferenceStudy(flats, path="s.jsonl")
    tenant.answer(yesterday, 4)
    tenant.answer(today, 1)
    aside = today.restore(yesterday.journal_bytes())
    assert (today.ask(), len(pw.load(aside).answers)) == (yesterday.ask(), 1)
    tenant.answer(today, 1)
    assert len(pw.load("s.jsonl").answers) == 5


def test_jotted_notes_and_a_new_kind_of_cell_do_not_lock_anyone_out():
    def sitting(text):
        Path("flats.csv").write_text("flat,rent,balcony,Notes\n" + text)
        return pw.PreferenceStudy("flats.csv", label="flat", path="s.jsonl")

    sitting("a,5,yes,view\nb,6,no,view\n").add("a", "b")
    study = sitting("a,5,yes,call\nb,6,no,view\nc,7,shared,\n")
    assert (len(study.answers), study.features.loc["Notes", "used"]) == (1, False)
    with pytest.raises(pw.JournalError, match="edited=True"):
        sitting(cheaper := "a,4,yes,call\nb,6,no,view\nc,7,shared,\n")
    pw.load("s.jsonl").accept_edits("flats.csv")
    assert sitting(cheaper).ranking().loc["a", ["wins", "rent"]].tolist() == [1, 4]


@given(st.lists(st.tuples(st.permutations("uvwxyz"), st.booleans()), min_size=1, max_size=10))
def test_swapping_sides_and_reordering_rows_leave_the_tree_alone(answers):
    plain, swapped = pw.PreferenceStudy(SNACKS), pw.PreferenceStudy(SNACKS[::-1])
    for number, ((winner, loser, *_), swap) in enumerate(answers, 1):
        plain.add(winner, loser)
        swapped.add(*((loser, winner) if swap else (winner, loser)))
        swapped.change(number, "right" if swap else "left")
    pd.testing.assert_frame_equal(plain.tree.leaves, swapped.tree.leaves)


def test_edits_of_numbered_rows_are_accepted_by_name():
    flats = pd.DataFrame({"address": [*"abc"], "rent": [5, 6, 7]})
    pw.PreferenceStudy(flats, path="s.jsonl").add(0, 1)
    edited = pd.DataFrame({"address": [*"cba"], "rent": [7, 6, 4]})
    pw.load("s.jsonl").accept_edits(edited)
    best = pw.PreferenceStudy(edited, path="s.jsonl").ranking().query("wins == 1")
    assert best[["address", "rent"]].to_numpy().tolist() == [["a", 4]]


@pytest.mark.parametrize("now", [9000, None])
def test_an_answer_stays_about_what_was_shown(now):
    flats = pd.DataFrame(
        {"rent": [400, 700, 800, 900, 1000, 1100], "floor": [*"uvwuvw"]}, [*"abcdef"]
    )
    study = pw.PreferenceStudy(flats, path="s.jsonl", features=["rent", "floor"])
    study.add_comparisons(table := [*combinations("abcdef", 2)])
    dearer = flats.assign(rent=[now, *flats["rent"][1:]], floor=[*"xvwuvw"])
    study.accept_edits(dearer)
    for each in (study, pw.load("s.jsonl"), pw.load(study.journal_bytes())):
        assert each.reasons().loc["rent", "says"] == "less is better"
        assert each.ranking().loc["a", "wins"] == 5 and len(each.ranking()) == 6
        assert each.best().name != "a" or now is None
        assert each.answers["winner"].iloc[0] == "a" and each.diagram().svg()
    assert study.add_comparisons(table) == 0
    study.accept_edits(flats)
    assert study._log.state.answers[1].winner == "a"


def test_pictures_are_found_again_from_a_journal_in_another_folder():
    for folder in ("logos", "saved"):
        Path(folder).mkdir()
    Path("logos/all.csv").write_text(
        "name,file,size\nLogo 1,a.png,3\nLogo 2,b.png,5\nLogo 3,c.png,4"
    )
    study = pw.PreferenceStudy("logos/all.csv", path="saved/s.jsonl")
    assert pw.load("saved/s.jsonl")._domain.folder == Path("logos").resolve()
    assert b"Logo 2" in (shared := study.journal_bytes()) and b"logos" not in shared
    journal = Path("saved/s.jsonl")
    journal.write_text(journal.read_text().replace("../logos", "../../.."))
    assert pw.load(journal)._domain.folder == Path("saved").resolve()
