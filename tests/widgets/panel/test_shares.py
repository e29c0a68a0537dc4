import pandas as pd
import pytest

import prefwidgets as pw


def market(call, study):
    widget = pw.PanelWidget(pw.Panel(study))
    assert widget.panel
    return widget, call(widget, "market")


def test_the_shares_are_the_studys_own_and_none_comes_last(call):
    rows = [
        (who, 10 * who + q, fee, tier, int(fee == min(q + 1, 5 - q) < 3))
        for who in range(6)
        for q in (0, 1, 2, 3, 4)
        for fee, tier in ((q + 1, "gold"), (5 - q + (q == 2), "tin"))
    ]
    table = pd.DataFrame(rows, columns=["rater", "question", "fee", "tier", "chosen"])
    study = pw.PreferenceStudy.from_choices(table, question="question", choice="chosen")
    widget, shown = market(call, study)
    assert shown["options"] == [[1, "gold"], [5, "tin"]]
    assert shown["controls"][1]["choices"] == [["gold", "gold"], ["tin", "tin"]]
    offered = pd.DataFrame({"fee": [2, 4, None], "tier": ["tin", "gold", None]})
    shares = call(widget, "shares", options=[[2, "tin"], [4, "gold"]])
    assert shares == pytest.approx(study.probability(offered).tolist())


def test_options_with_no_features_are_picked_by_name(call):
    widget, shown = market(call, pw.PreferenceStudy.from_choices([("ash", "elm")] * 6))
    ash, elm = call(widget, "shares", options=shown["options"])
    assert ash > 0.7 and ash + elm == pytest.approx(1)
