import pytest
from pandas.testing import assert_frame_equal

import prefwidgets as pw
from prefwidgets.ranges.model import surrogate

PATH = "study.jsonl"


@pytest.mark.parametrize("pool", [False, True])
def test_a_resumed_study_asks_what_an_unbroken_one_does(lab, pool):
    options = lab.pool(200) if pool else None
    unbroken = lab.study(45, options)
    lab.study(45, options, path=PATH)
    for _ in range(4):
        resumed = pw.load(PATH)
        batch = unbroken.ask(6)
        assert_frame_equal(resumed.ask(6), batch)
        for study in (unbroken, resumed):
            study.tell(lab.measure(batch).head(5))
    again = lab.study(45, options, path=PATH, seed=None)
    assert_frame_equal(again.results, unbroken.results)
    assert_frame_equal(again.pending, unbroken.pending)


def test_a_result_is_saved_though_the_fit_raises(lab, monkeypatch):
    study = lab.study(path=PATH)
    with monkeypatch.context() as patch:
        patch.setattr(surrogate, "fit_without_outliers", lambda *data: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            study.ask(1)
    assert len(pw.load(PATH).results) == 12 and study.ask(1)["proposal"].item() == 1


def test_a_torn_last_line_loses_only_itself(lab):
    study = lab.study(path=PATH)
    study.tell(lab.measure(study.ask(2)))
    study.path.write_bytes(study.path.read_bytes()[:-20])
    again = pw.load(PATH)
    assert (len(again.results), len(again.pending)) == (12, 2)


def test_two_studies_on_one_path_lose_nothing(lab):
    one, two = lab.study(path=PATH), lab.study(path=PATH)
    first, second = one.ask(2), two.ask(2)
    assert second["proposal"].tolist() == [3, 4]
    two.tell(lab.measure(first))
    one.tell(lab.measure(second))
    assert len(one.results) == len(two.results) == 16 and two.pending.empty


def test_targets_set_by_hand_stand_until_the_code_changes(lab):
    moved, other = pw.Ball({"y": 1.5}, 0.2, name="line"), pw.Window({"z": (0, 1)}, "up")
    lab.study(path=PATH).set_target(moved)
    assert lab.study(path=PATH).targets == [moved]
    assert lab.study(path=PATH, targets=None).targets == [moved]
    assert lab.study(path=PATH, targets=[other]).targets == [other]


def test_every_change_by_hand_can_be_undone_even_after_a_restart(lab):
    study = lab.study(told=3, path=PATH)
    batch, states = study.ask(3), []
    for change in (
        lambda: study.set_target(pw.Window({"z": (0, 1)})),
        lambda: study.tell(lab.measure(batch.head(1))),
        lambda: study.remove_target("line"),
        lambda: study.fail(2),
        lambda: study.cancel(3),
        lambda: study.remove([0, 3]),
    ):
        states.append((study.targets, study.results, study.pending))
        change()
    assert study.results.index.tolist() == [1, 2, 4] and study.pending["proposal"].tolist() == [1]
    for targets, results, pending in reversed(states):
        pw.load(PATH).undo()
        assert_frame_equal(study.results, results)
        assert_frame_equal(study.pending, pending)
        assert study.targets == targets
    assert "proposals 1, 2, 3" in study.undo() and study.pending.empty
    study.undo()
    with pytest.raises(ValueError, match="nothing to undo"):
        study.undo()


def test_a_bad_or_unchanged_target_is_not_recorded(lab):
    study = lab.study(told=0)
    study.set_targets(study.targets)
    study.targets[0].centre["y"] = 99
    with pytest.raises(ValueError, match="no column 'w'"):
        study.set_target(pw.Ball({"w": 1}, 1))
    assert study.targets == [lab.target] and not study.can_undo


def test_another_studys_journal_is_refused_untouched(lab):
    path = lab.study(path=PATH).path
    before = path.read_bytes()
    for space, outputs in ((lab.space, ["y", "w"]), ({"c": (0.0, 1.0)}, ["y", "z"])):
        with pytest.raises(ValueError, match="belongs to another study"):
            pw.RangeStudy(space, outputs, path=PATH)
    assert path.read_bytes() == before


def test_results_follow_their_rows_when_a_pool_is_reordered(lab):
    pool = lab.designs(10)
    study = lab.study(4, pool, path=PATH)
    pending = study.ask(2)
    again = lab.study(0, pool.iloc[::-1].reset_index(drop=True), path=PATH)
    assert again.results["y"].equals(lab.measure(again.results)["y"])
    assert again.pending["a"].tolist() == pending["a"].tolist()
    with pytest.raises(ValueError, match="edited or removed"):
        lab.study(0, pool.tail(8).reset_index(drop=True), path=PATH)


def test_an_export_holds_no_shown_only_column(lab):
    study = lab.study(0, lab.pool().assign(name=lambda rows: "secret " + rows.index))
    study.tell(lab.measure(study.ask(3)).assign(note="private"))
    copy = study.export("shared.jsonl")
    assert b"secret" not in copy.read_bytes() and b"private" not in copy.read_bytes()
    assert pw.load(copy).results["y"].equals(study.results["y"])
