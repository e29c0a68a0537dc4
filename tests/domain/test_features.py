import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.domain.features import Feature, infer_features
from prefwidgets.domain.given import as_domain
from prefwidgets.domain.table import Table


@pytest.mark.parametrize("header", ["Note", "My notes", "Comments (private)", "agent_remark"])
def test_remarks_are_not_shared(header, tmp_path):
    flats = pd.DataFrame({"rent": [1, 2, 3], header: ["call the owner", "ok", "ok"]})
    pw.PreferenceStudy(flats, seed=0).export(tmp_path / "shared.jsonl", include=["rent"])
    shared = (tmp_path / "shared.jsonl").read_text(encoding="utf-8")
    assert "rent" in shared
    assert "call the owner" not in shared


@pytest.mark.parametrize("header", ["district", "top note", "memory", "remarkable", "メモリ"])
def test_a_category_with_a_rare_level_is_learned_from(header):
    (feature,) = infer_features(pd.DataFrame({header: ["Old Town East", "North", "North"]}))
    assert (feature.kind, feature.used) == ("category", True)


def test_only_a_note_that_is_not_learned_from_may_change():
    flats = pd.DataFrame({"comments": [3, 5], "my notes": ["ok", "ok"]}, ["a", "b"])
    edited = pd.DataFrame({"comments": [3, 6], "my notes": ["damp", "ok"]}, ["a", "b"])
    assert Table(flats).matches(Table(edited)) == {"a": "a", "b": None}


def test_serial_numbers_are_not_taken_for_dates_in_1970():
    with pytest.raises(ValueError, match="'day' should hold dates, not numbers such as 45322"):
        Feature("day", "date").codes(pd.Series([45322, 45323]))


def test_named_columns_are_found_in_any_letter_case():
    mixes = pd.DataFrame({"MIX": ["a", "b"], "Water": [1, 2], "Strength": [30, 40]})
    pool = as_domain(mixes, label="mix", outputs=["strength"])
    assert (pool.keys, [feature.name for feature in pool.features]) == (["a", "b"], ["Water"])
    assert [feature.name for feature in as_domain(mixes, features=["water"]).features] == ["water"]


def test_values_are_shown_as_they_were_written():
    content = (
        "postcode,phone,area,share,lead\n02139,7700900123,54 m²,12%,<0.1\n"
        "10115,7700900456,41.5 m²,7.5%,0.4\n"
    )
    rows = pw.read_table(content.encode())
    features = infer_features(rows)
    shown = [[each.show(rows[each.name][row]) for each in features] for row in rows.index]
    assert shown == [
        ["02139", "7700900123", "54 m²", "12%", "<0.1"],
        ["10115", "7700900456", "41.5 m²", "7.5%", "0.4"],
    ]
    assert [feature.name for feature in features if feature.used][-3:] == ["area", "share", "lead"]
    assert not features[1].used


def test_a_feature_converts_other_rows_to_its_own_unit():
    (mass,) = infer_features(pw.read_table(b"mass\n500 g\n800 g\n"))
    assert mass.codes(pw.read_table(b"mass\n0.6 kg\n")["mass"]).tolist() == [600]


def test_a_column_that_was_kept_as_text_is_not_a_slip():
    rows = pw.read_table(b"rooms\n1\n2\n2\n3\nloft\n", text=["rooms"])
    assert infer_features(rows)[0].levels == ("1", "2", "3", "loft")


def test_zeros_and_ones_are_yes_and_no_unless_they_are_amounts():
    rows = pd.DataFrame({"decaf": [0, 1], "salt (g)": [0, 1], "unused": [0, 0]})
    assert [feature.kind for feature in infer_features(rows)] == ["boolean", "number", "number"]


@pytest.mark.parametrize(
    ("header", "values", "used"),
    [
        ("Exp no", [3, 1, 2], False),
        ("Run #", [11, 12, 14], False),
        ("Versuch", range(1, 10), False),
        ("rooms", [1, 2, 3], True),
        ("carbon number", [5, 6, 7], True),
        ("refractive index", [1.3, 1.5, 1.4], True),
    ],
)
def test_a_column_that_counts_the_rows_is_no_feature(header, values, used):
    rows = pd.DataFrame({header: values, "heat": np.arange(len(values)) % 2 * 5})
    assert [column.used for column in infer_features(rows)] == [used, True]


def test_a_label_has_its_unit_once():
    assert Feature("time", "number", unit="m").label == "time (m)"
    assert Feature("time (m)", "number", unit="m").label == "time (m)"
    assert Feature("time", "number").label == "time"
