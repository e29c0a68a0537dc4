"""The kernel's half of the range widget. tests/browser has the other half."""

import json

import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.widgets.base import File, in_words


def call(widget, name, /, **arguments):
    """A request as the browser makes it, with the reply as the browser gets it."""
    sent = []
    widget.send = lambda message, *_: sent.append(json.loads(json.dumps(message, allow_nan=False)))
    request = {"number": 0, "oldest": 0}
    widget._replies.clear()
    widget._receive(widget, request | {"view": "v", "name": name, "arguments": arguments}, [])
    assert "error" not in sent[-1], sent[-1]["error"]
    return sent[-1]["result"]


def make(targets=None, size=1.0, count=12):
    study = pw.RangeStudy({"a": (0.0, 1.0), "b": ["p", "q"], "c": [True, False]}, [*"uv"], targets)
    batch = study.ask(count)
    study.tell(batch.assign(u=size * (1 + batch["a"]), v=100 * size * batch["a"] ** 2))
    return study


def look_at_everything(widget):
    state = call(widget, "state")
    for kind in ("map", "outputs", "progress", "trust", "portfolio"):
        figure = call(widget, "figure", kind=kind, target=state["targets"][0], options={})
        assert "caption" in json.loads(figure)["layout"]["meta"]
    assert len(call(widget, "results")["rows"]) == state["result_count"]
    return state


@pytest.mark.parametrize("targets", [[], [pw.Ball({"u": 1.23456789}, 0.1, name="mine")]])
@pytest.mark.parametrize("count", [0, 12])
def test_looking_changes_nothing(targets, count):
    study = make(targets, count=count)
    study.ask(2)
    before, widget = study.journal_bytes(shareable=False), pw.RangeWidget(study)
    state = look_at_everything(widget)
    assert call(widget, "nearest_design", target=state["targets"][0]).keys() == {*"abc"}
    assert study.journal_bytes(shareable=False) == before
    assert study.path is None


def test_a_pool_with_names_dates_and_blanks():
    pool = pd.DataFrame(
        {
            "made": pd.date_range("2024-01-01", periods=12),
            "kind": [*"xyz"] * 4,
            "dose": [np.nan, *range(11)],
        },
        index=[f"lot {i}" for i in range(12)],
    )
    study = pw.RangeStudy(pool, "u", pw.Window({"u": (2, None)}), seed=0)
    study.tell(pd.DataFrame({"u": range(6), "price": 3.5}, pool.index[:6]))
    study.ask(2)
    widget = pw.RangeWidget(study)
    state = look_at_everything(widget)
    assert state["costs"] == ["price"]
    assert [row["design"][0] for row in state["pending"]["rows"]] == [*study.pending.index]
    assert call(widget, "ask", count=9) == "Only 4 designs left to propose."


@pytest.mark.parametrize("size", [1e-8, 1, 1e9])
def test_a_new_ball_is_scaled_by_the_spread_of_that_moment(size):
    study = make(size=size)
    call(pw.RangeWidget(study), "add_target", shape="ball")
    (ball,) = study.targets
    results = study.results[["u", "v"]]
    assert ball.scale == pytest.approx(results.std(ddof=0).to_dict(), rel=0.05, abs=0)
    assert ball.centre == pytest.approx(results.median().to_dict(), rel=0.01, abs=0)
    with pytest.warns(UserWarning, match="far from every other"):
        study.tell({"a": 0.5, "b": "p", "c": True, "u": 50 * size, "v": 0})
    assert study.targets == [ball]
    assert pw.load(study.path).targets == [ball]


def test_adding_or_dropping_an_output_keeps_the_others_tolerances():
    study = make(pw.Ball({"u": 1.5}, 0.125))
    widget = pw.RangeWidget(study)

    def use(output, used):
        call(widget, "use_output", target=study.targets[0].name, output=output, used=used)
        return study.targets[0].tolerances

    both = use("v", True)
    assert both["u"] == 0.125
    assert both["v"] == pytest.approx(study.spread["v"] / 2, rel=0.1)
    assert use("u", False) == {"v": both["v"]}
    with pytest.raises(AssertionError, match="needs an output"):
        use("v", False)


def test_renaming_keeps_a_targets_place_and_never_overwrites_another():
    study = make([pw.Ball({"u": 1}, 1, name="one"), pw.Ball({"u": 2}, 1, name="two")])
    widget = pw.RangeWidget(study)
    first = call(widget, "state")["targets"][0]
    with pytest.raises(AssertionError, match="name of its own"):
        call(widget, "save_target", target=first | {"name": "two"}, replaces="one")
    call(widget, "save_target", target=first | {"name": "three"}, replaces="one")
    assert [target.name for target in study.targets] == ["three", "two"]


def test_a_curve_is_aimed_at_a_result():
    names = [f"bin {i}" for i in range(15)]
    study = pw.RangeStudy({"a": (0.0, 1.0)}, names)
    sizes = np.linspace(0, 1, 6)
    study.tell(pd.DataFrame(np.outer(sizes, range(15)), columns=names).assign(a=sizes))
    widget = pw.RangeWidget(study)
    call(widget, "centre_on", target=look_at_everything(widget)["targets"][0]["name"], position=5)
    assert study.targets[0].centre == dict(zip(names, range(15), strict=True))


def test_another_kind_of_study_is_refused():
    with pytest.raises(ValueError, match="RangeStudy, not a dict"):
        pw.RangeWidget({})


def test_each_batch_downloads_under_a_name_of_its_own():
    study = make()
    study.save_to("lab.jsonl")
    study.ask(3)
    assert call(pw.RangeWidget(study), "export", name="batch.csv") == "lab-batch-13-to-15.csv"


def test_a_mistyped_cell_is_named_without_advice_for_programmers():
    sheet = File("x.csv", b"a,b,c,u,v\n0.1,p,yes,1,1\n0.2,p,no,2,2\n0.3,q,no,3o,3\n")
    with pytest.raises(ValueError) as raised:
        pw.RangeWidget(make()).on_upload_results(sheet)
    assert in_words(raised.value).endswith("is not a number. Correct it, or leave it blank.")


def test_a_typing_mistake_is_named_by_its_proposal():
    study = make()
    study.ask(2)
    with pytest.raises(ValueError, match="Row 14, column 'u': 'l' is not a number"):
        pw.RangeWidget(study).on_tell([{"proposal": 13, "u": "1"}, {"proposal": 14, "u": "l"}])


def test_the_results_table_shows_the_labs_own_columns():
    study = pw.RangeStudy({"x": (0, 1)}, "y")
    study.tell([{"x": 0.5, "y": 1, "run": "R1"}, {"x": 0.25, "y": 2}])
    table = pw.RangeWidget(study).on_results()
    assert (table["header"][-1], [row[-1] for row in table["rows"]]) == ("run", ["", "R1"])
