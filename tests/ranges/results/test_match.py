import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.tables import UnclearRows

pytestmark = pytest.mark.filterwarnings("error")
OLD = pd.DataFrame({"x": [k / 10 for k in range(10)], "y": range(70, 80), "note": "ok"})
SQUARE = {"a": (0.0, 10.0), "b": (0.0, 10.0)}


def counts(told):
    return told.new, told.corrected, told.known


def edited(rows, position, **cells):
    rows = rows.copy()
    for column, cell in cells.items():
        rows.loc[position, column] = cell
    return rows


@pytest.fixture
def study():
    study = pw.RangeStudy({"x": (0, 1)}, "y", seed=0)
    study.tell(OLD)
    return study


@pytest.fixture(params=["frame", "one name", "new names"])
def deliver(request):
    """The same rows mean the same, however they come."""
    names = (f"sheet {k}.xlsx" for k in range(99))
    return {
        "frame": lambda rows: rows,
        "one name": lambda rows: pw.write_table(rows, "sheet.csv"),
        "new names": lambda rows: pw.write_table(rows, next(names)),
    }[request.param]


class TestByContent:
    def test_a_column_that_happens_to_be_unique_names_nothing(self, deliver):
        study = pw.RangeStudy(SQUARE, "y")
        first = pd.DataFrame({"a": [3, 4], "b": [3, 4], "y": [20, 30], "oven": ["left", "right"]})
        study.tell(deliver(first))
        assert counts(study.tell(deliver(edited(first, 1, a=8, b=7)))) == (1, 0, 1)
        assert study.results["a"].tolist() == [3, 4, 8]

    def test_a_growing_sheet_keeps_true_replicates(self, lab, deliver):
        study, rows = lab.study(told=0), lab.measure(lab.designs(3)).iloc[[0, 0, 1]]
        assert counts(study.tell(deliver(rows))) == (3, 0, 0)
        assert counts(study.tell(deliver(rows.iloc[[2, 0, 0, 0]]))) == (1, 0, 3)
        assert repr(study.tell(study.results)) == "0 new, 0 corrected, 4 known already"

    def test_rows_that_differ_only_in_a_note_are_replicates(self, lab):
        study, row = lab.study(told=0), lab.measure(lab.designs(1))
        assert [study.tell(row.assign(day=day)) for day in ("Mon", "Tue", "Mon")] == [1, 1, 0]

    def test_a_row_filled_in_later_does_not_count_twice(self, lab):
        study, rows = lab.study(told=0), lab.measure(lab.designs(3))
        study.tell(rows.assign(z=np.nan))
        assert counts(study.tell(rows)) == (0, 3, 0)
        assert counts(study.tell(rows.assign(z=np.nan))) == (0, 0, 3)

    @pytest.mark.parametrize(
        ("first", "second", "added"),
        [("yes", "no", "maybe"), ("12", "1.5", "B"), ("31.01.2024", "2024-02-01", "soon")],
    )
    def test_a_new_row_that_changes_how_a_note_is_read_doubles_no_other(self, first, second, added):
        study, rows = pw.RangeStudy({"x": (0, 1)}, "y"), f"x,y,lot\n0.1,1,{first}\n0.2,2,{second}\n"
        study.tell(rows.encode())
        more = "".join(f"0.{k},3,{added}\n" for k in range(3, 8))
        assert counts(study.tell((rows + more).encode())) == (5, 0, 2)


class TestDoubt:
    @pytest.mark.parametrize("cell", [{"y": 69}, {"x": 0.25}, {"note": "cloudy"}])
    def test_an_edit_of_ones_own_sheet_is_asked_about(self, study, deliver, cell):
        ((column, value),), before = cell.items(), study.results
        sheet = deliver(edited(OLD, 2, **cell))
        with pytest.raises(UnclearRows, match=f"row [34] has {column} {value} where result 2") as e:
            study.tell(sheet)
        assert study.results.equals(before) and "replicates=False" in str(e.value)
        assert "replicates" not in e.value.question and str(e.value).count("Pass") == 1
        (_, corrections), (_, further_runs) = e.value.options
        assert counts(study.tell(sheet, **further_runs)) == (1, 0, 9)
        study.undo()
        assert counts(study.tell(sheet, **corrections)) == (0, 1, 9)
        assert study.results.loc[2, column] == value and len(study.results) == 10
        assert counts(study.tell(sheet)) == (0, 0, 10)

    def test_one_of_a_triplicate_can_be_corrected(self):
        study = pw.RangeStudy({"x": (0, 1)}, "y")
        study.tell(sheet := pd.DataFrame({"x": 0.5, "y": [5.1, 52, 5.3]}))
        with pytest.raises(UnclearRows):
            study.tell(sheet := edited(sheet, 1, y=5.2))
        study.tell(sheet, replicates=False)
        assert study.results["y"].tolist() == [5.1, 5.2, 5.3]

    def test_a_correction_and_a_replicate_of_one_design_are_told_apart_by_the_user(self, study):
        sheet = pd.concat([edited(OLD, 2, y=69), OLD[2:3].assign(y=71)])
        with pytest.raises(ValueError, match=r"rows \[3, 11\] could correct result 2.*=\[11\]"):
            study.tell(sheet, replicates=False)
        assert counts(study.tell(sheet, replicates=[11])) == (1, 1, 9)
        assert study.results.query("x == 0.2")["y"].tolist() == [69, 71]

    def test_a_whole_column_can_be_corrected(self, study):
        assert counts(study.tell(OLD.assign(y=OLD["y"] + 100), replicates=False)) == (0, 10, 0)

    def test_a_file_whose_notes_all_changed_is_asked_about(self, study):
        sheet = pw.write_table(OLD.assign(note="Okay"), "sheet.csv")
        with pytest.raises(UnclearRows, match="row 2 has note Okay where result 0 has ok"):
            study.tell(sheet)
        assert counts(study.tell(sheet, replicates=False)) == (0, 10, 0)

    @pytest.mark.parametrize("replicates", [3, "yes", [99]])
    def test_an_answer_that_names_no_rows_is_refused(self, study, replicates):
        with pytest.raises(ValueError, match="replicates is True, False, or some of the rows"):
            study.tell(OLD, replicates=replicates)

    @pytest.mark.filterwarnings("ignore:.*far from every other")
    @pytest.mark.parametrize("size", [1, 2, 10])
    @pytest.mark.parametrize("loop", ["noisy", "rounded", "mostly zero", "growing", "numbered"])
    def test_a_loop_that_tells_replicates_is_not_asked(self, loop, size):
        study, rng, told = pw.RangeStudy({"x": (0, 1)}, "y"), np.random.default_rng(0), []
        for k in range(8):
            rows, noise = OLD[:size], rng.normal(size=size)
            told.append(
                {
                    "rounded": rows.assign(y=(rows["y"] + noise).round(1)),
                    "mostly zero": rows.assign(y=(rows["y"] + noise).where(rows["x"] > 0.6, 0)),
                    "numbered": rows.assign(round=k),
                }.get(loop, rows.assign(y=rows["y"] + noise))
            )
            said = str(study.tell(pd.concat(told) if loop == "growing" else told[-1]))
        assert len(study.results) == len(pd.concat(told).drop_duplicates())
        assert ("replicate" in said) == (not said.startswith("0 new"))

    def test_every_row_counts_where_the_user_says_that_they_are_replicates(self):
        study = pw.RangeStudy({"x": (0, 1)}, "grew")
        for grew in (0, 0, 1, 0, 1):
            study.tell({"x": 0.5, "grew": grew}, replicates=True)
        assert study.results["grew"].tolist() == [0, 0, 1, 0, 1]

    def test_one_of_two_rows_changed_is_asked_about(self, deliver):
        study, rows = pw.RangeStudy({"x": (0, 1)}, "y"), OLD[:2]
        study.tell(deliver(rows))
        with pytest.raises(UnclearRows, match="has y 17 where result 1 has 71"):
            study.tell(deliver(edited(rows, 1, y=17)))

    def test_named_runs_whose_readings_all_changed_are_asked_about(self, deliver):
        study, rows = pw.RangeStudy({"x": (0, 1)}, "y"), OLD.assign(Run=range(10))
        study.tell(deliver(rows))
        with pytest.raises(UnclearRows):
            study.tell(deliver(rows.assign(y=rows["y"] / 2)))
        assert study.tell(deliver(rows.assign(x=rows["x"] + 0.05, y=rows["y"] + 0.5))) == 10

    @pytest.mark.parametrize("numbered", [False, True])
    def test_a_loop_with_controls_goes_on(self, numbered):
        study = pw.RangeStudy({"x": (0, 1)}, "y", acquisition="random", seed=0)
        for k in range(6):
            new = study.ask(1)[["x", "proposal"][: 1 + numbered]].assign(y=0)
            study.tell(pd.concat([pd.DataFrame({"x": [0, 1], "y": [0, 1 + k // 2 / 10]}), new]))
        assert study.results["proposal"].dropna().tolist() == [1, 2, 3, 4, 5, 6]


class TestByKey:
    SHEET = OLD.assign(Run=[*"abcdefghij"])

    def test_a_changed_row_is_a_correction_whatever_changed(self, deliver):
        study = pw.RangeStudy({"x": (0, 1)}, "y")
        study.tell(deliver(self.SHEET))
        told = study.tell(deliver(edited(self.SHEET, 2, x=0.25, y=69)[2:3]), key="run")
        assert told.changes.to_numpy().tolist() == [
            ["result 2", "x", 0.2, 0.25],
            ["result 2", "y", 72, 69],
        ]
        assert study.tell(deliver(self.SHEET[:1].assign(Run="k")), key="run") == 1

    def test_a_key_must_be_there_and_must_not_repeat(self, study):
        with pytest.raises(ValueError, match="no column 'lot'"):
            study.tell(self.SHEET, key="lot")
        with pytest.raises(ValueError, match=r"rows \[1, 2, .* the same key, ok"):
            study.tell(self.SHEET, key="note")


class TestByProposal:
    def test_a_replaced_value_is_shown_old_and_new(self, study):
        study.tell((batch := study.ask(2)).assign(y=[75, 76]))
        with pytest.warns(UserWarning, match="y of proposal 2 from 76 to 77.5.*replicates=True"):
            told = study.tell(batch.assign(y=[75, 77.5]))
        assert str(told).splitlines() == [
            "0 new, 1 corrected, 1 known already",
            "Changed y of proposal 2 from 76 to 77.5.",
        ]
        assert study.undo() == "Took back the change of y of proposal 2 from 76 to 77.5."

    def test_replicates_can_share_a_number(self, study):
        batch = study.ask(1)
        assert [study.tell(batch.assign(y=y), replicates=True) for y in (75, 76)] == [1, 1]
        assert study.tell(batch.assign(y=77)) == 1  # the number no longer names one result
        told = study.tell(batch.iloc[[0, 0, 0]].assign(y=[77, 74, 75]), replicates=False)
        assert counts(told) == (0, 1, 2) and study.results["y"].tolist()[10:] == [75, 74, 77]

    def test_a_blank_erases_nothing_and_that_is_said(self, lab):
        study = lab.study(told=0)
        study.tell((batch := study.ask(2)).assign(y=[1, 2], z=np.nan))
        assert counts(study.tell(batch.assign(y=np.nan, z=5))) == (0, 2, 0)
        assert "Kept y of proposal 1 at 1, not blank" in str(study.tell(study.sheet(batch)))
        assert study.results[["y", "z"]].to_numpy().tolist() == [[1, 5], [2, 5]]


class TestAnOldSheet:
    def test_reverses_no_correction(self, deliver):
        study = pw.RangeStudy({"x": (0, 1)}, ["slump", "strength"], seed=0, path="study.jsonl")
        sheet = study.ask(1).assign(slump=145, strength=None)
        study.tell(deliver(sheet))
        study.tell(deliver(sheet.assign(slump=14.5)), replicates=False)
        for rows, strength in ((sheet, 0), (sheet.assign(strength=40), 40)):
            with pytest.warns(UserWarning, match="slump of proposal 1 at 14.5, not 145.*restore="):
                pw.load("study.jsonl").tell(deliver(rows))
            assert study.results[["slump", "strength"]].fillna(0).iloc[0].tolist() == [
                14.5,
                strength,
            ]
        assert study.tell(deliver(sheet), restore=True).changes["new"].tolist() == [145]

    def test_reverses_no_removal(self, study):
        study.remove(2)
        with pytest.warns(UserWarning, match=r"removed earlier: result 2 \(y 72\)"):
            assert study.tell(OLD.assign(verdict="checked")) == 0
        assert study.tell(OLD, restore=True) == 1

    def test_reverses_no_failure(self, lab):
        study = lab.study(told=0)
        study.tell(batch := study.ask(1).assign(y=1, z=0))
        study.fail(1)
        with pytest.warns(UserWarning, match="failed of proposal 1 at yes"):
            study.tell(batch)
        assert study.hits().empty
        study.tell(study.results_sheet().assign(failed=False))
        assert len(study.hits()) == len(study.results) == 1


class TestAnotherStudy:
    @pytest.mark.parametrize("pool", [False, True])
    def test_its_sheets_are_refused_unless_asked_for(self, lab, pool, deliver):
        options = lab.pool(400) if pool else None
        ours, theirs = (lab.study(0, options, seed=k, acquisition="random") for k in (0, 1))
        for study in (ours, theirs):
            study.tell(lab.measure(study.ask(2)).assign(z=study.seed))
            study.ask(2)
        before = ours.results["y"].tolist()
        no_study_id = theirs.results_sheet().drop(columns="study id")
        for sheet in (no_study_id, lab.measure(theirs.sheet())):
            with pytest.raises(UnclearRows, match=r"another study's sheet.*foreign=True"):
                ours.tell(deliver(sheet))
            assert counts(ours.tell(deliver(sheet), foreign=True)) == (2, 0, 0)
            assert counts(ours.tell(deliver(sheet))) == (0, 0, 2)
        assert ours.results["y"].tolist()[:2] == before
        assert ours.pending["proposal"].tolist() == [3, 4]

    @pytest.mark.parametrize("asked", [0, 4])
    def test_its_file_with_no_id_is_known_by_its_proposals(self, lab, asked):
        ours, theirs = lab.study(0), lab.study(0, seed=1)
        ours.ask(asked)
        path = pw.write_table(lab.measure(theirs.ask(4)), "batch.csv")
        with pytest.raises(UnclearRows, match=r"batch.csv: The rows 2, 3.*may be from another"):
            ours.tell(path)
        assert ours.tell(path, foreign=True) == 4 and len(ours.pending) == asked

    def test_its_batch_replaces_no_results(self, lab):
        ours, theirs = lab.study(0), lab.study(0, seed=1)
        ours.tell(lab.measure(ours.ask(4)))
        with pytest.raises(UnclearRows, match="quite other designs"):
            ours.tell(lab.measure(theirs.ask(4)))

    def test_a_program_can_pass_its_results_on(self, lab):
        ours, theirs = lab.study(0), lab.study(0, seed=1)
        theirs.tell(lab.measure(theirs.ask(3)))
        with pytest.warns(UserWarning, match="never made the proposals"):
            assert ours.tell(theirs.results) == 3
        assert ours.ask(1)["proposal"].item() == 4 and ours.tell(theirs.results) == 0


@pytest.mark.parametrize("digits", ["%.2f", "%.3g"])
def test_a_copy_with_fewer_digits_is_asked_about(digits):
    rows = pd.DataFrame(np.random.default_rng(0).uniform(0, 10, (8, 3)), columns=[*"aby"])
    study, copy = pw.RangeStudy(SQUARE, "y"), rows.to_csv(index=False, float_format=digits).encode()
    study.tell(rows)
    with pytest.raises(UnclearRows, match="earlier sheet"):
        study.tell(copy)
    assert counts(study.tell(copy, replicates=False)) == (0, 8, 0)


def test_a_note_that_says_failed_is_asked_about():
    study, sheet = pw.RangeStudy({"x": (0, 1)}, "y"), b"x,y,status\n0.1,55,ok\n0.2,,Failed"
    with pytest.raises(UnclearRows, match="says “failed”") as doubt:
        study.tell(sheet)
    study.tell(sheet, **doubt.value.options[0][1])
    assert study.results["failed"].tolist() == [False, True]


def test_a_row_of_means_under_three_runs_is_asked_about():
    with pytest.raises(ValueError, match="only a summary"):
        pw.RangeStudy({"x": (0, 99)}, "y").tell(b"x,y\n30,5\n40,7\n50,15\n40,9")
