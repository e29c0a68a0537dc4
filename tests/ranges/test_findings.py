import re
from base64 import b64decode
from html import unescape

import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.ranges.findings import effects_table, findings
from prefwidgets.report.page import report_html

WIDE = pw.Window({"y": (1.0, None)}, name="wide")


def topics(study):
    return [each.about for each in findings(study, study.targets[0])]


def test_a_value_to_check_comes_before_the_best_region(lab):
    study = lab.study(30, targets=[WIDE])
    assert topics(study) == ["regions"]
    with pytest.warns(UserWarning, match="far from"):
        study.tell({"a": 0.5, "b": 0.5, "y": 1000, "z": 0})
    assert topics(study) == ["results", "regions"]


def test_an_input_that_gives_the_output_away_is_said_first(lab):
    pool = lab.pool().assign(reading=lambda rows: rows["a"] + rows["b"])
    assert topics(lab.study(30, pool, targets=[WIDE]))[0] == "check"


def test_untried_choices_are_named():
    study = pw.RangeStudy({"salt": [*"abcdefghij"]}, "y", WIDE)
    study.tell(pd.DataFrame({"salt": ["a", "b"], "y": [0.1, 0.2]}))
    assert [*findings(study, WIDE)][-1].says == "Not tried yet: salt c, d, e, f, g, h and 2 more."


def test_the_weightiest_input_comes_first(lab):
    study, rows = lab.study(0), lab.designs(20)
    study.tell(rows.assign(y=rows["b"] + rows["a"] / 10, z=rows["b"]))
    assert [*effects_table(study).index] == ["b", "a"]


def test_the_report_has_the_regions_and_its_maps_names_are_text(lab):
    names = {"a": "温度 <b>", "b": "時間"}
    study = pw.RangeStudy(dict.fromkeys(names.values(), (0.0, 1.0)), ["y", "z"], WIDE, seed=0)
    study.tell(lab.measure(lab.designs(30)).rename(columns=names))
    page = report_html(study)
    svg = b64decode(re.search(r'image/svg\+xml;base64,([^"]*)', page)[1]).decode()
    assert {*names.values()} <= {*map(unescape, re.findall(r"<text[^>]*>([^<]*)</text>", svg))}
    assert "<b>" not in page
    assert "Set point: " in page and not {"result id", "proposed_for", "failed"} & {
        *re.findall("<th>(.*?)</th>", page)
    }
    for sentence in (study.regions()[0].says, study.check()["y"].says):
        assert sentence in unescape(page)
