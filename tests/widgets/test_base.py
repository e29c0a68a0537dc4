import gc
import weakref

import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.widgets.base import Served, StudyView

TEAS = pd.DataFrame(
    {"price": [3, 4, 5], "supplier": ["rang twice", "owes us money", "slow to post"]},
    pd.Index(["assam", "sencha", "oolong"], name="tea"),
)


class Tally(Served):
    def __init__(self):
        super().__init__()
        self.served, self.sent = [], []

    def send(self, message, buffers=None):
        self.sent.append(message)

    def on_add(self, word):
        self.served.append(word)
        return len(self.served)

    def hear(self, number, word, oldest=0, view="v"):
        request = {"view": view, "number": number, "oldest": oldest}
        self._handle(request | {"name": "add", "arguments": {"word": word}}, [])


class Foot(StudyView):
    def state(self):
        return {}


def test_requests_are_served_once_and_in_order_whatever_is_lost_or_repeated():
    tally = Tally()
    for number in (1, 0, 2, 0, 1, 1, 2):
        tally.hear(number, "abc"[number])
    tally.hear(3, "d", oldest=3)
    tally.hear(2, "c")
    assert tally.served == [*"abcd"]
    assert [(each["number"], each["result"]) for each in tally.sent] == [
        (0, 1), (0, 1), (1, 2), (1, 2), (2, 3), (3, 4),
    ]  # fmt: skip


def test_a_widget_is_freed_when_its_last_view_leaves_and_can_be_shown_again():
    tally = Tally()
    for _ in range(2):
        tally._repr_mimebundle_()
        for view in "vw":
            tally.hear(0, "a", view=view)
        for view, is_open in (("v", True), ("w", False)):
            tally._handle({"view": view, "left": True}, [])
            assert (tally.comm is not None) == is_open
    gone = weakref.ref(tally)
    del tally
    gc.collect()
    assert gone() is None


def test_each_rater_undoes_their_own_and_is_told_what(call):
    study = pw.PreferenceStudy(TEAS)
    study.add("assam", "sencha", rater="first")
    study.add("oolong", "sencha", rater="second")
    foot = Foot(study, rater="first")
    assert "assam over sencha" in call(foot, "state")["journal"]["undo"]
    assert "assam over sencha" in call(foot, "undo")
    assert study.answers["rater"].tolist() == ["second"]
    assert "assam over sencha" in call(foot, "redo")


def test_an_earlier_journal_is_offered_except_to_a_visitor(call, monkeypatch):
    pw.PreferenceStudy(TEAS, path="monday.jsonl").add("assam", "sencha")
    foot = Foot(pw.PreferenceStudy(TEAS))
    with monkeypatch.context() as voila:
        voila.setenv("SERVER_SOFTWARE", "voila/0.5")
        assert call(foot, "earlier") == []
        with pytest.raises(ValueError, match="no longer"):
            foot.on_resume("monday.jsonl")
    [[name, holds]] = call(foot, "earlier")
    call(foot, "resume", name=name)
    assert (holds[:8], len(foot.study.answers)) == ("1 answer", 1)


def test_a_column_leaves_only_if_it_is_ticked(call):
    foot = Foot(pw.PreferenceStudy(TEAS))
    rows = call(foot, "disclosure")
    [stays] = [k for k, row in enumerate(rows) if not row["leaves"]]
    assert rows[stays]["column"] == "supplier"
    for download in (foot.on_report, lambda include: foot.on_download_journal(True, include)):
        assert b"owes us" not in download([]).content
        assert b"owes us" in download([stays]).content
