"""The survey's own server, with visitors on this machine."""

import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pandas as pd
import psutil
import pytest
import requests
from simulated_visitor import Visitor

import prefwidgets as pw
from prefwidgets.widgets.survey.server import network_address

BOATS = pd.DataFrame({"sail": range(9)}, [f"boat {k}" for k in range(9)])


@pytest.fixture
def survey():
    study = pw.PreferenceStudy(BOATS, strategy="random", render=lambda boat: f"sail {boat.sail}")
    return pw.SurveyWidget(study, length=4, folder="class")


@pytest.fixture
def live(survey):
    yield (live := survey.serve(port=0))
    live.stop()


def test_thirty_visitors_at_once_lose_no_answer_and_double_none(live):
    people = [Visitor(live.address, f"token {k}") for k in range(30)]
    with ThreadPoolExecutor(30) as pool:
        [*pool.map(lambda k: people[k].answer_all(1 if k % 3 else -1, times=2), range(30))]
    answers = live.panel.study.answers
    kept = answers.groupby("rater")["winner"].agg(list)
    assert sorted(kept) == sorted([winner for winner, _ in each.given] for each in people)
    assert (len(answers), len(kept)) == (120, 30)


def test_by_default_it_is_for_this_computer_and_gives_a_visitor_only_their_own_survey(live):
    listening = psutil.Process(live._server._process.pid).net_connections()
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
    assert live._invitation()["code"] is None
    Visitor(live.address, "first").answer_all(1)
    [journal] = Path("class").glob("*.jsonl")
    for path in (journal.name, f"class/{journal.name}"):
        assert requests.get(f"{live.address}/{path}").status_code == 404
    assert requests.post(live.address, data="not JSON").status_code == 400
    calls = [("state", {}), ("earlier", {}), ("resume", {"name": journal.name})]
    state, *refused = Visitor(live.address, "second").post(*calls)
    assert state["result"]["given"] == 0 and "class" not in str(state["result"]["journal"])
    assert "sail" in state["result"]["pair"]["cards"][0]["picture"]["html"]
    assert [each["error"] for each in refused] == ["That cannot be done from this page."] * 2


def test_serving_again_replaces_the_server_and_a_visitor_goes_on(survey, live):
    visitor = Visitor(address := live.address, "x")
    visitor.answer_all(1)
    again = survey.serve(network="127.0.0.1", port=urlsplit(address).port)
    assert (live.address, again.address) == (None, address)
    assert again._invitation()["code"].startswith("data:image/svg+xml")
    assert Visitor(address, "x").post(("state", {}))[0]["result"]["given"] == 4
    again.stop()
    assert again.address is None


def test_the_network_is_the_one_most_used(monkeypatch):
    cards = {"lo": ("127.0.0.1", 9), "bridge": ("192.0.2.1", 1), "wifi": ("192.0.2.77", 5)}

    def each(describe):
        return lambda **_: {name: describe(*card) for name, card in cards.items()}

    address = each(lambda ip, _: [SimpleNamespace(family=socket.AF_INET, address=ip)])
    monkeypatch.setattr(psutil, "net_if_addrs", address)
    monkeypatch.setattr(psutil, "net_if_stats", each(lambda *_: SimpleNamespace(isup=True)))
    monkeypatch.setattr(psutil, "net_io_counters", each(lambda _, n: SimpleNamespace(bytes_recv=n)))
    assert network_address() == "192.0.2.77"
    del cards["bridge"], cards["wifi"]
    with pytest.raises(OSError, match="on no network"):
        network_address()
