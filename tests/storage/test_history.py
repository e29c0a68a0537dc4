"""Undo and redo, for one writer and for several."""

from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, strategies as st

import prefwidgets as pw

SOUPS = pd.DataFrame({"salt": [1, 4, 2, 8]}, ["leek", "pea", "miso", "beet"])


def opened(path="s.jsonl", table=SOUPS, **arguments):
    return pw.PreferenceStudy(table, path=path, seed=0, strategy="random", **arguments)


def test_undo_and_redo_say_what_they_did_old_and_new():
    study = opened()
    study.add("leek", "pea")
    study.change(1, "right")
    study.change_settings(goal="rank")
    assert study.undo() == "Took back the change of goal from best to rank."
    assert "from “leek over pea” to “pea over leek”" in study.undo()
    assert study.undo() == "Took back answer 1 (leek over pea)."
    assert (study.can_undo, study.can_redo, len(study.answers)) == (False, True, 0)
    assert opened().redo() == "Restored answer 1 (leek over pea)."
    assert study.answers["winner"].tolist() == ["leek"]


def test_each_writer_takes_back_their_own():
    ann, bo = opened(), opened()
    ann.add("leek", "pea")
    bo.add("miso", "beet")
    ann.undo()
    assert bo.answers["winner"].to_dict() == {2: "miso"}
    with pytest.raises(ValueError, match="nothing to undo"):
        ann.undo()
    bo.add("pea", "beet")
    ann.redo()
    assert bo.answers["winner"].to_dict() == {1: "leek", 2: "miso", 3: "pea"}


def test_a_rater_takes_back_their_own_in_a_shared_study():
    study = opened()
    study.add("leek", "pea", "first")
    study.add("miso", "beet", "second")
    study.undo("first")
    study.add("pea", "beet", "second")
    assert "leek over pea" in study.redo("first")


def test_accepted_edits_can_be_undone_until_something_rests_on_them():
    ann, bo = opened(), opened()
    ann.add("leek", "pea")
    ann.accept_edits(SOUPS.rename({"leek": "onion"}), {"leek": "onion"})
    ann.undo()
    assert ann.answers["winner"].tolist() == ["leek"]
    ann.redo()
    bo.add("onion", "beet")
    assert not ann.refresh() and not ann.can_undo


@given(st.lists(st.tuples(st.integers(0, 1), st.sampled_from([*"aaauurro"])), max_size=30))
def test_any_steps_by_two_writers_give_what_two_pairs_of_stacks_give(steps):
    Path("s.jsonl").unlink(missing_ok=True)
    studies, done, undone = [opened(), opened()], [[], []], [[], []]
    kept, count = set(), 0
    for who, step in steps:
        if step == "a":
            studies[who].add("leek", "pea")
            kept.add(count := count + 1)
            done[who], undone[who] = [*done[who], count], []
        elif step == "u" and done[who]:
            assert f"answer {done[who][-1]} " in studies[who].undo()
            undone[who].append(done[who].pop())
            kept.remove(undone[who][-1])
        elif step == "r" and undone[who]:
            assert f"answer {undone[who][-1]} " in studies[who].redo()
            done[who].append(undone[who].pop())
            kept.add(done[who][-1])
        elif step == "o":
            assert opened().answers.index.tolist() == sorted(kept)
        assert studies[who].answers.index.tolist() == sorted(kept)
        assert (studies[who].can_undo, studies[who].can_redo) == (any(done[who]), any(undone[who]))


def test_a_study_offers_earlier_journals_of_its_own_options_only():
    opened("monday.jsonl").add("leek", "pea")
    opened("empty.jsonl")
    opened("other.jsonl", pd.DataFrame({"rent": [5, 6]})).add(0, 1)
    Path("junk.jsonl").write_text("[1]\n")
    study = pw.PreferenceStudy(SOUPS[::-1])
    [(path, words)] = study.earlier_journals().items()
    assert path.name == "monday.jsonl" and words.startswith("1 answer,")
    study.resume(path)
    study.add("miso", "beet")
    assert pw.load(path).answers["winner"].tolist() == ["leek", "miso"]


def test_starting_afresh_keeps_the_old_answers_in_another_file():
    study = opened()
    study.add("leek", "pea")
    aside = study.start_afresh()
    study.add("miso", "beet")
    assert [pw.load(p).answers["winner"].tolist() for p in (aside, "s.jsonl")] == [
        ["leek"],
        ["miso"],
    ]


def test_what_was_found_on_opening_is_left_to_a_writer_who_is_still_at_work():
    ann = opened()
    ann.add("leek", "pea")
    bo = opened()
    bo.add("miso", "beet")
    for step in (ann.undo, bo.undo, ann.redo):
        step()
    with pytest.raises(ValueError, match="nothing to undo"):
        bo.undo()
    assert bo.answers["winner"].tolist() == ["leek"]
