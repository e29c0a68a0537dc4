import gc
import weakref

import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.widgets.base import Served, in_words, without_python
from prefwidgets.widgets.study_view import StudyView
from prefwidgets.words import Unclear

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


class Asker(Served):
    def on_read(self, title, **answers):
        if "sheet" not in answers:
            raise Unclear("Which sheet?", {"May": {"sheet": 5}, "June": {"sheet": 6}})
        if len(text := answers.get("text", ())) < 2:
            raise Unclear("Is that text?", {"Yes": {"text": [f"column {len(text)}"]}})
        return [title, answers]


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


def test_a_question_gets_a_button_for_each_option_and_the_answers_add_up():
    def settle(reply, option):
        return asker._serve("settle", {"question": reply["question"], "option": option})[0]

    asker = Asker()
    first, _ = asker._serve("read", {"title": "log"})
    assert (first["error"], first["options"]) == ("Which sheet?", ["May", "June"])
    last = settle(settle(settle(first, 1), 0), 0)
    assert last["result"] == ["log", {"sheet": 6, "text": ["column 0", "column 1"]}]
    assert "replaced" in settle(first, 0)["error"]


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("It is blank. Fill it in, or choose a label= column.", "It is blank. Fill it in."),
        ("It is another's. Open it with pw.load(path), or give up.", "It is another's."),
        ("Kept 5. It stands, unless you pass restore=True.", "Kept 5. It stands."),
        ("Row 2 is odd. See `outliers()`. Nothing was lost.", "Row 2 is odd. Nothing was lost."),
        ("Row 2 is odd. Is 'n=3 (dry)' meant?", "Row 2 is odd. Is 'n=3 (dry)' meant?"),
    ],
)
def test_advice_for_programmers_is_left_off_the_screen(message, shown):
    assert without_python(message) == shown


def test_a_journal_that_is_gone_is_reported_without_python():
    study = pw.PreferenceStudy(TEAS, path="gone.jsonl")
    study.path.unlink()
    with pytest.raises(OSError, match=r"save_to\(") as raised:
        study.add("assam", "sencha")
    assert "Not saved" in in_words(raised.value) and "save_to" not in in_words(raised.value)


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


def test_each_students_shared_file_has_a_name_of_its_own():
    students = [pw.PreferenceStudy(TEAS, path=f"{desk}/lesson.jsonl") for desk in "ab"]
    assert len({Foot(each).on_download_journal(True).name for each in students}) == 2


def test_a_column_leaves_only_if_it_is_ticked(call):
    foot = Foot(pw.PreferenceStudy(TEAS))
    rows = call(foot, "disclosure")
    stays = [row["column"] for row in rows].index("supplier")
    assert not rows[stays]["leaves"]
    for download in (foot.on_report, lambda include: foot.on_download_journal(True, include)):
        assert b"owes us" not in download([]).content
        assert b"owes us" in download([stays]).content
