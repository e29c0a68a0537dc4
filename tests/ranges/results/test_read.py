import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

import prefwidgets as pw
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.tables import table_bytes, write_table


def counts(told):
    return told.new, told.corrected, told.known


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
@pytest.mark.parametrize("pool", [False, True])
def test_a_batch_goes_out_and_comes_back_shuffled(lab, kind, pool):
    study = lab.study(options=lab.pool() if pool else None)
    batch = study.ask(4)
    filled = lab.measure(study.sheet()).assign(cost=[1, 2, 3, 4]).iloc[::-1]
    path = write_table(filled, f"sheet.{kind}")
    assert study.tell(path) == 4 and study.pending.empty
    assert counts(study.tell(path.read_bytes(), name=path.name)) == (0, 0, 4)
    assert counts(study.tell(filled)) == (0, 0, 4)
    told = study.results.tail(4).sort_values("proposal")
    assert told["cost"].tolist() == [1, 2, 3, 4] and "predicted_y" not in told
    assert told["y"].tolist() == pytest.approx((batch["a"] + batch["b"]).tolist())


def test_a_workbook_filled_in_by_hand(lab):
    study = lab.study()
    study.ask(4)
    book = load_workbook(write_table(study.sheet(), "sheet.xlsx"))
    page = book.active
    assert [cell.value for cell in page[1]][-3:] == ["y", "z", "failed"]
    page["I2"], page["J2"], page["I3"], page["K4"] = 1.0, "n/a", "Failed", "x"
    book.save("sheet.xlsx")
    assert study.tell("sheet.xlsx") == 3
    assert study.results["failed"].tail(3).tolist() == [False, True, True]
    assert study.pending["proposal"].tolist() == [4]


def test_labels_come_back_as_they_went_out():
    space = {"code": ["007", "1", "yes", "NA", "=A1"], "size": [1, 2.5], "hot": [True, False]}
    study = RangeStudy(space, "y", seed=0)
    batch = study.ask(20)
    for kind in ("csv", "xlsx"):
        study.tell(table_bytes(batch.drop(columns="proposal").assign(y=range(20)), kind))
    assert study.results[[*space]].equals(batch[[*space]]) and study.pending.empty


def test_an_empty_sheet_tells_nothing(lab):
    study = lab.study(told=0)
    assert study.tell(study.sheet()) == study.tell(study.results) == 0


@pytest.mark.parametrize("keys", [["a 1 ", " b", "c  2"], [("a", 1), ("a", 2), ("b", 1)]])
def test_a_pool_with_awkward_keys_takes_its_own_sheet(lab, keys):
    study = lab.study(0, lab.designs(3).set_axis(pd.Index(keys)))
    study.ask(3)
    assert study.tell(write_table(lab.measure(study.sheet()), "sheet.csv")) == 3


@pytest.mark.parametrize("keys", [[7, 3, 5], ["007", "3", "x"], pd.date_range("2024", periods=3)])
def test_a_pools_rows_are_found_by_key_and_never_by_position(lab, keys):
    study = lab.study(told=0, options=lab.designs(3).set_axis(keys))
    filled = lab.measure(study.ask(3))
    with pytest.raises(ValueError, match="does not say which option"):
        study.tell(table_bytes(filled[["y", "z"]].reset_index(drop=True), "csv"))
    study.tell(table_bytes(filled[["y", "z"]].iloc[::-1], "csv"))
    assert study.tell(filled[["y", "z"]]) == 0 and study.pending.empty
    assert study.results["y"].equals(lab.measure(study.results)["y"])


def test_pool_values_that_disagree_raise(lab):
    study = lab.study(told=0, options=lab.designs(6))
    rows = lab.measure(lab.designs(6)).tail(2)
    with pytest.raises(ValueError, match="but the pool's 0 has"):
        study.tell(rows.assign(key=[0, 1]))
    with pytest.raises(ValueError, match="but its proposal was"):
        study.tell(lab.measure(study.ask(2)).reset_index().assign(proposal=[2, 1]))
    assert study.results.empty and study.tell(rows.round(8)) == 2


def test_a_pool_of_mixed_columns_round_trips():
    pool = pd.DataFrame(
        {
            "name": ["a", "b", "c", "d"],
            "solvent": ["NA", "water", None, "water"],
            "dry": [True, False, True, False],
            "made": pd.date_range("2024", periods=4),
            "mass": [1.5, np.nan, 2, 3],
        }
    )
    study = RangeStudy(pool, "y", label="name", seed=0)
    sheet = study.ask(4).assign(y=range(4))
    assert [study.tell(table_bytes(sheet, kind)) for kind in ("xlsx", "csv")] == [4, 0]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: rows.rename(columns={"y": "yy"}), "Did you mean 'yy'"),
        (lambda rows: rows.assign(y=[1, "high"]), "Row 2, column 'y': 'high' is not a number"),
        (lambda rows: rows.assign(y=[1, np.inf]), "not a finite number"),
        (lambda rows: rows.assign(a=[0.5, np.nan]), "Row 2 has no 'a'"),
        (lambda rows: rows.drop(columns="b"), "no column 'b'"),
        (lambda rows: rows.assign(failed=["no", "perhaps"]), "write yes or no"),
        (lambda rows: rows.to_numpy(), "Give a DataFrame, a dict for one row, or a file"),
        (lambda rows: rows.assign(proposal=1.5), "no proposal 1.5"),
    ],
)
def test_a_bad_sheet_changes_nothing(lab, spoil, message):
    study = lab.study(told=0, path="study.jsonl")
    before = study.path.read_bytes()
    with pytest.raises(ValueError, match=message):
        study.tell(spoil(lab.measure(lab.designs(2))))
    assert study.results.empty and study.path.read_bytes() == before


@pytest.mark.parametrize("pool", [False, True])
def test_the_row_labels_that_pandas_saves_do_no_harm(lab, pool):
    study, rows = lab.study(0, lab.designs(6) if pool else None), lab.measure(lab.designs(6))
    rows.tail(3).to_csv("first.csv")
    rows.iloc[::-1].set_axis(range(5, -1, -1) if pool else range(6)).to_csv("second.csv")
    assert [study.tell("first.csv"), study.tell("second.csv"), study.tell(rows.head(0))] == [
        3,
        3,
        0,
    ]
    assert "index" not in study.results


@pytest.mark.parametrize(
    ("row", "message"),
    [(",oat,2", "Row 5 has no 'dose'"), ("0.5,soy,2", "Row 5: 'milk' cannot be 'soy'")],
)
def test_an_error_names_the_file_and_the_row_as_a_spreadsheet_shows_it(row, message):
    study = RangeStudy({"dose": (0.0, 1.0), "milk": ["oat", "whole"]}, "y")
    with pytest.raises(ValueError, match=f"^week.csv: {message}"):
        study.tell(f"Week 1\n\ndose,milk,y\n0.1,oat,1\n{row}\n".encode(), name="week.csv")


def test_more_results_than_the_limit_are_refused(lab, monkeypatch):
    with pytest.raises(ValueError, match="at most 5,000 results, and this would make 200,000"):
        lab.study(told=200_000)
    monkeypatch.setattr("prefwidgets.ranges.results.read.MOST_RESULTS", 13)
    with pytest.raises(ValueError, match="this would make 14"):
        (study := lab.study()).tell(lab.measure(lab.designs(2, seed=1)))
    assert len(study.results) == 12


def test_a_sheet_that_lacks_an_output_is_told_to_add_it():
    study, row = pw.RangeStudy({"a": (0, 1)}, ["yield", "purity"]), {"a": 0.3, "yield": 41}
    with pytest.raises(ValueError, match=r"no column 'purity'\. Add it"):
        study.tell(row)
    assert study.tell(row | {"purity": None}) == 1


def test_a_held_input_may_be_logged_as_it_was_measured():
    space, target = {"a": (0.0, 1.0), "rh": (20.0, 80.0)}, pw.Window({"y": (0, None)})
    study = pw.RangeStudy(space, "y", target, fixed={"rh": 50}, seed=0)
    with pytest.warns(UserWarning, match="proposal 3 ran at others"):
        study.tell(study.ask(3).assign(rh=[50.3, 49.6, 55], y=1))
    assert study.hits()["rh"].tolist() == [50.3, 49.6]


@pytest.mark.parametrize(
    ("notes", "fault"),
    [({"unit": ["mg", "g", "mg", "g"]}, "several units"), ({"s": [*"abc", "Mean"]}, "sums up")],
)
def test_a_column_of_units_or_a_row_of_means_is_not_passed_over(notes, fault):
    rows = pd.DataFrame({"x": [3, 4, 5, 4], "y": [41, 43, 48, 44], **notes})
    with pytest.raises(ValueError, match=fault):
        pw.RangeStudy({"x": (0, 9)}, "y").tell(rows)
