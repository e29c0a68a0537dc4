import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.tables import UnclearRows

pytestmark = pytest.mark.filterwarnings("ignore:The pool has no row")
LEVELS = {"base": ["KOH", "NaH", "DBU"], "temp": [20, 40, 60], "dose": [1e-9, 1e-8, 1.0]}
POOL = pd.MultiIndex.from_product(LEVELS.values(), names=[*LEVELS]).to_frame(index=False)
NAMED = POOL.set_axis(pd.Index([f"m{k}" for k in POOL.index], name="id"))


def screen(pool=POOL, **settings):
    return pw.RangeStudy(pool, "y", pw.Window({"y": (2, None)}), seed=0, **settings)


@pytest.mark.parametrize("pool", [POOL, NAMED])
@pytest.mark.parametrize("kind", [None, "csv", "xlsx"])
def test_old_runs_are_found_by_their_conditions(pool, kind):
    study, old = screen(pool), pool.iloc[[25, 1, 0, 13]]
    rows = old.reset_index(drop=True).assign(y=range(4), base=lambda r: r["base"].str.lower())
    assert study.tell(pw.write_table(rows, f"old.{kind}") if kind else rows) == 4
    assert study.results.index.tolist() == old.index.tolist()
    assert len(study.ask(99)) == len(pool) - 4


def test_a_name_or_enough_of_the_conditions_will_do():
    pool = pd.DataFrame({"name": [*"abcd"], "x": [1, 2, 3, 3], "weight": [5, 6, 7, 8]})
    study = screen(pool)
    study.tell(pd.DataFrame({"name": ["C"], "y": 1}))
    study.tell({"x": 2, "y": 1})
    assert study.results["name"].tolist() == ["c", "b"]
    with pytest.raises(ValueError, match=r"Row 1: Its conditions are those of \[2, 3\]"):
        study.tell({"x": 3, "y": 1})


def test_rows_with_the_same_conditions_are_asked_about_unless_they_are_mere_copies():
    row = {"x": 3, "y": 1}
    copies = pd.DataFrame({"x": [1, 3, 3]})
    assert screen(copies).tell(row) == 1
    study = screen(copies.set_axis([*"abc"]))
    with pytest.raises(UnclearRows, match=r"those of \['b', 'c'\].*outside=True"):
        study.tell(row)
    assert study.tell(row, outside=True) == 1 and study.tell(study.results_sheet()) == 0


def test_runs_outside_the_pool_are_learned_from_and_never_proposed():
    study = screen(pd.DataFrame({"x": [0.0, 0.25, 0.75, 1.0]}))
    history = pd.DataFrame({"x": [0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9]}).eval("y = 4 * x")
    with pytest.warns(UserWarning, match="no row like outside 0"):
        study.tell(history)
    assert study.predict()[0]["y"].tolist()[1:3] == pytest.approx([1, 3], abs=0.2)
    assert sorted(study.ask(9).index) == [0, 1, 2, 3]


@pytest.mark.parametrize("pool", [POOL, NAMED])
def test_such_runs_come_back_as_they_went_out(pool):
    study = screen(pool, path="study.jsonl")
    key, rows = study._domain.key_column, {"base": ["LiOH", "KOH"], "temp": [20, 50], "dose": 1.0}
    study.tell(pd.DataFrame(rows | {key: ["mine", None], "y": 3}))
    study.tell(study.ask(1).assign(temp=41.5, y=1))
    again = screen(pool, path="study.jsonl")
    assert again.results.index.tolist()[:2] == ["mine", "outside 1"] and again.pending.empty
    assert again.results["temp"].tolist() == [20, 50, 41.5] and len(again.ask(99)) == 26
    for sheet in (again.results, pw.write_table(again.results_sheet(), "results.xlsx")):
        assert repr(again.tell(sheet)) == "0 new, 0 corrected, 3 known already"
    again.correct("outside 1", temp=40)
    assert again.results.index[1] == pool.index[5]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"id": "m99"}, "No single option is called 'm99'"),
        ({"id": "m99", **POOL.loc[3]}, "no 'm99', but 'm3' has its conditions"),
        ({"id": "m4", **POOL.loc[3]}, "'dose' = 1e-09, but the pool's 'm4' has"),
        ({"id": "m3", "base": "NaH"}, "'base' = 'NaH', but the pool's 'm3' has 'KOH'"),
        ({"id": "m3", **POOL.loc[6]}, "'temp' = 60, but the pool's 'm3' has 40"),
        ({"base": "KOH", "temp": None, "dose": 1.0}, "has no 'temp'"),
        ({}, "does not say which option"),
    ],
)
def test_a_row_that_contradicts_itself_or_says_too_little_is_refused(row, message):
    with pytest.raises(ValueError, match=message):
        screen(NAMED).tell(row | {"y": 1})


@pytest.mark.parametrize("as_file", [False, True])
def test_a_pool_whose_unmeasured_rows_say_so_gives_its_measured_ones(as_file):
    table = POOL.assign(y=["1.5", "PENDING", "2", "failed", *["Pending"] * 23])
    source = pw.write_table(table, "screen.csv") if as_file else table
    study = screen(source)
    assert study.tell(source) == 3 and study.hits().index.tolist() == [2]


def test_a_key_of_two_parts_is_found_in_its_two_columns():
    keys = pd.MultiIndex.from_product([["a", "b"], [1, 2]], names=["plate", "well"])
    study = screen(pd.DataFrame({"x": [1, 2, 3, 4]}, keys))
    study.tell(b"plate,well,y\nb,1,5\na,2,6\n")
    study.correct(("a", 2), y=7)
    assert study.results[["x", "y"]].to_numpy().tolist() == [[3, 5], [2, 7]]
    assert study.tell(pw.write_table(study.results_sheet(), "results.xlsx")).known == 2


@pytest.mark.parametrize(("same", "other"), [(1, 0), (True, False), (1 / 3, 0.5), ("air", "argon")])
def test_a_condition_that_never_varies_in_the_pool_counts_only_where_it_differs(same, other):
    pool = pd.DataFrame({"x": [1, 2, 3], "setting": same})
    study = screen(pool)
    study.tell(pw.write_table(pool.assign(y=1, setting=[same, same, other]), "old.xlsx"))
    assert study.results.index.tolist() == [0, 1, "outside 2"]


def test_an_outside_run_that_lacks_a_feature_is_told_which():
    pool, run = POOL.assign(price=POOL["temp"] / 4), {"base": "KOH", "temp": 33, "dose": 1, "y": 3}
    study = screen(pool, path="screen.jsonl")
    with pytest.raises(ValueError, match=r"add its \['price'\], or make the study with features="):
        study.tell(run)
    assert screen(pool).tell(run | {"price": 8}) == 1
    assert screen(pool, path="screen.jsonl", features=[*LEVELS]).tell(run) == 1


def test_a_result_keeps_the_conditions_that_it_was_run_at():
    pool = pd.DataFrame({"heat": [20, 40, 60]}, pd.Index([*"abc"], name="mix"))
    study = pw.RangeStudy(pool, "y")
    study.tell(pd.DataFrame({"mix": ["a", "b"], "y": [1, 2]}))
    study.accept_edits(pool.assign(heat=[90, 40, 60]))
    assert study.results["heat"].to_dict() == {"a": 20, "b": 40}


def test_a_sheet_that_another_study_has_told_meanwhile_is_not_restored():
    one, other = (pw.RangeStudy({"x": (0, 1)}, "y", path="s.jsonl") for _ in range(2))
    one.tell(row := {"x": 0.5, "y": 2})
    one.undo()
    other.tell(row)
    assert one.redo().startswith("Did not restore") and len(one.results) == 1


def test_the_case_of_a_ring_tells_molecules_apart():
    pool = pd.DataFrame({"m": ["OC1CCCCC1", "CCO", "KOH"] * 2, "t": [1, 1, 1, 2, 2, 2]})
    study = pw.RangeStudy(pool, "y")
    with pytest.warns(UserWarning, match="no row like"):
        study.tell(pd.DataFrame({"m": ["Oc1ccccc1", "koh"], "t": 1, "y": [1, 2]}), outside=True)
    assert study.results["m"].tolist() == ["Oc1ccccc1", "KOH"]
