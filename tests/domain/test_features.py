import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.domain.features import Feature, infer_features
from prefwidgets.domain.given import as_domain
from prefwidgets.domain.table import Table


@pytest.mark.parametrize(
    "header", ["Note", "My notes", "Comments (private)", "agent_remark"]
)
def test_remarks_are_not_shared(header, tmp_path):
    flats = pd.DataFrame({"rent": [1, 2, 3], header: ["call the owner", "ok", "ok"]})
    pw.PreferenceStudy(flats, seed=0).export(tmp_path / "shared.jsonl")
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
