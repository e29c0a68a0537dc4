import pytest

from prefwidgets.datasets.kidney import FILE, load_kidney
from prefwidgets.datasets.sources import DataUnavailable

MADE_UP = """uid,pairid,lalco,ldep,llife,lcrim,ralco,rdep,rlife,rcrim,chosen
7,random,0,1,2,0,4,2,3,1,0
7,attcheck,0,0,1,0,4,0,1,0,0
7,easy1,2,0,1,2,0,2,3,0,1
"""


def test_the_chosen_patient_comes_first_and_checks_are_left_out(tmp_path):
    (tmp_path / FILE).write_text(MADE_UP)
    winners, losers = load_kidney(tmp_path)
    assert winners.loc[7].to_numpy().tolist() == [[0, 1, 2, 0], [0, 2, 3, 0]]
    assert losers.loc[7].to_numpy().tolist() == [[4, 2, 3, 1], [2, 0, 1, 2]]


def test_it_is_never_downloaded(monkeypatch):
    monkeypatch.delenv("PREFWIDGETS_DATA", raising=False)
    with pytest.raises(DataUnavailable, match="in a folder named kidney"):
        load_kidney()
