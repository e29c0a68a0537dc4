import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import prefwidgets as pw

pytestmark = pytest.mark.filterwarnings("ignore:The pool has no row")
PLACES = ["note", "header", "solvent", "new solvent", "name", "key", "file", "target", "removed"]


@settings(max_examples=15)
@given(st.sets(st.sampled_from(PLACES), min_size=1), st.text("abcxyzé雪", min_size=1, max_size=3))
def test_a_marker_in_text_that_was_not_chosen_is_in_no_shared_byte(places, tail):
    def text(place):
        return f"{place} MARK{tail}" if place in places else place

    pool = pd.DataFrame({"x": range(8), "solvent": [text("solvent"), "water"] * 4})
    pool["name"] = [f"{text('name')} {k}" for k in range(8)]
    study = pw.RangeStudy(pool, "y", pw.Window({"y": (0, 2)}, text("target")), seed=0)
    study.tell(study.ask(2).assign(y=1, **{text("header"): text("note")}))
    outsiders = pd.DataFrame({"x": 20, "solvent": [text("solvent"), text("new solvent")], "y": 2})
    outsiders = outsiders.assign(name=text("name"), key=[None, text("key")])
    study.tell(outsiders.to_csv(index=False).encode(), name=f"{text('file')}.csv")
    study.tell({"x": 30, "solvent": "water", "y": 3, "kept": text("removed")})
    study.correct(study.result_ids[-1], kept="fine")
    study.set_targets(pw.Window({"y": (0, 3)}, "final"))

    assert b"MARK" in study.journal_bytes(shareable=False) or places == {"file"}
    copy = pw.load(shared := study.journal_bytes(include=["kept", "x"]))
    assert b"MARK" not in shared
    assert copy.results["y"].tolist() == study.results["y"].tolist()
    assert copy.results["kept"].iloc[-1] == "fine"
    assert (copy._data.codes == study._data.codes).all()


def test_a_copy_keeps_limits_units_and_confirmations_but_no_past(lab):
    study = lab.study(told=0)
    study.tell(study.ask(3).head(2).assign(y=["<1 g", "765.25 g"], z=0))
    study.cancel(3)
    study.confirm(proposal=1, output="z")
    study.remove(proposal=2)
    copy = pw.load(shared := study.journal_bytes())
    assert b"765.25" not in shared and copy.proposals["proposal"].tolist() == [1, 2]
    assert copy.results["limit_y"].tolist() == ["<1"] and copy.units == {"y": "g"}
    assert copy._data.confirmed.tolist() == [[False, True]]
    copy.tell(copy.ask(1).assign(y=1, z=1))
    assert copy.results.index.tolist() == [0, 2] and copy.results["proposal"].tolist() == [1, 4]
