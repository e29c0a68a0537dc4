"""Nothing that was acknowledged is lost, shown on real processes and files."""

import json
import multiprocessing
import os
import random
import resource
import signal
import time
from pathlib import Path

import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.storage.journal import NotSavedError

OPTIONS = pd.DataFrame({"x": range(30)})
fork = multiprocessing.get_context("fork")  # a fresh interpreter would spend a second on imports
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def opened(path="s.jsonl"):
    return pw.PreferenceStudy(OPTIONS, path=path, seed=0, strategy="random")


def with_answers(count=3):
    study = opened()
    for k in range(count):
        study.add(k, k + 1)
    return study


def write_until_killed(path, pipe):
    study = opened(path)
    while True:
        study.add(0, 1, rater="x" * random.randrange(9000))  # lines that span disk pages
        os.write(pipe, b".")


def test_killed_200_times_a_study_keeps_every_acknowledged_answer():
    rng = random.Random(0)
    for attempt in range(200):
        path = Path(f"{attempt // 5}.jsonl")  # five kills for each journal
        before = len(opened(path).answers) if attempt % 5 else 0
        reader, writer = os.pipe()
        child = fork.Process(target=write_until_killed, args=(path, writer))
        child.start()
        os.close(writer)
        with os.fdopen(reader, "rb") as pipe:
            first = pipe.read(1) if attempt % 5 else b""  # or die while creating the file
            time.sleep(rng.random() * 0.01)
            child.kill()
            child.join()
            acknowledged = len(first + pipe.read())
        assert len(opened(path).answers) - before in (acknowledged, acknowledged + 1)


def answer_forty(rater):
    study = opened()
    for _ in range(40):
        study.tell(study.ask(), "left", rater)


def test_two_processes_on_one_journal_lose_nothing():
    children = [fork.Process(target=answer_forty, args=(rater,)) for rater in "ab"]
    for child in children:
        child.start()
    for child in children:
        child.join()
    assert pw.load("s.jsonl").answers["rater"].value_counts().to_dict() == {"a": 40, "b": 40}


def test_two_studies_see_each_others_records():
    first, second = with_answers(), opened()
    second.undo()
    first.add(7, 8)
    assert first.answers["winner"].tolist() == second.answers["winner"].tolist() == [0, 1, 7]


@pytest.mark.parametrize(("cut", "kept"), [(1, 3), (2, 2), (40, 2)])
def test_a_torn_last_line_loses_only_itself(cut, kept):
    path = with_answers().path
    path.write_bytes(path.read_bytes()[:-cut])
    watcher = opened()
    opened().add(9, 8)
    assert watcher.answers["winner"].tolist() == [*range(kept), 9]
    assert len([json.loads(line) for line in path.read_bytes().splitlines()]) == kept + 2


def in_child(check):
    child = fork.Process(target=check)
    child.start()
    child.join()
    assert child.exitcode == 0


def refused(study):
    with pytest.raises(NotSavedError, match="Not saved"):
        study.add(5, 6)
    assert len(study.answers) == 3


def test_a_full_disk_is_reported_and_leaves_no_half_line():
    study = with_answers()
    before = study.path.read_bytes()

    def check():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 20,) * 2)
        refused(opened())

    in_child(check)
    assert study.path.read_bytes() == before


def test_a_read_only_folder_is_reported_and_can_still_be_read(tmp_path):
    study = with_answers()

    def check():
        if os.getuid() == 0:  # root may write anywhere, so become someone who can only read here
            os.chroot(tmp_path)
            os.setuid(65534)
        refused(pw.PreferenceStudy.load("s.jsonl"))
        with pytest.raises(NotSavedError):
            opened("new.jsonl")

    study.answers  # noqa: B018  (so that the child has nothing left to import)
    study.path.chmod(0o444)
    tmp_path.chmod(0o555)
    in_child(check)
    tmp_path.chmod(0o755)


def test_a_deleted_journal_is_reported_and_can_be_saved_again():
    study = with_answers()
    study.path.unlink()
    refused(study)
    study.save_to("s.jsonl")
    study.add(5, 6)
    assert len(pw.load("s.jsonl").answers) == 4


def test_a_journal_that_was_replaced_is_not_written_to():
    study = with_answers()
    study.path.write_bytes(other := opened("other.jsonl").path.read_bytes())
    with pytest.raises(pw.JournalError, match="replaced or edited"):
        study.add(5, 6)
    assert study.path.read_bytes() == other


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"left": 1,', b'"left', "Line 3 "),
        (b'"left": 1,', b'"left": 77,', "Line 3 .*no option 77"),
        (b'"version": 3', b'"version": 4', "Line 1 .*Upgrade"),
        (b'{"format"', b"name,price", "not a prefwidgets journal"),
    ],
)
def test_damage_is_reported_by_line_and_the_file_is_untouched(old, new, message):
    path = with_answers().path
    path.write_bytes(damaged := path.read_bytes().replace(old, new))
    for reopen in (opened, pw.load):
        with pytest.raises(pw.JournalError, match=message):
            reopen(path)
    assert path.read_bytes() == damaged
