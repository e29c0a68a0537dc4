"""Any sequence of actions gives the state that a list of snapshots does."""

from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from hypothesis import settings, strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import prefwidgets as pw

PAIRS = [*permutations("abc", 2)]


class Study(RuleBasedStateMachine):
    """The reference holds, after each action, the answers by number and the row ids imported."""

    def __init__(self):
        super().__init__()
        self.folder = TemporaryDirectory()
        self.study = pw.PreferenceStudy([*"abc"], path=Path(self.folder.name, "s.jsonl"))
        self.done, self.undone, self.issued, self.copies = [({}, frozenset())], [], 0, []

    def teardown(self):
        self.folder.cleanup()

    def act(self, new=(), changed=(), ids=()):
        answers, known = self.done[-1]
        answers = answers | dict(enumerate(new, self.issued + 1)) | dict(changed)
        self.done.append(({n: a for n, a in answers.items() if a}, known | {*ids}))
        self.issued, self.undone = self.issued + len(new), []

    @rule(pair=st.sampled_from(PAIRS), tie=st.booleans())
    def add(self, pair, tie):
        self.study.add(*pair, tie=tie)
        self.act([(*pair, "tie" if tie else "left")])

    @rule(ids=st.lists(st.integers(0, 11), min_size=1, max_size=4, unique=True))
    def deliver(self, ids):
        rows = pd.DataFrame([(k, *PAIRS[k % 3]) for k in ids], columns=["id", "winner", "loser"])
        new = [k for k in ids if k not in self.done[-1][1]]
        assert self.study.add_comparisons(rows) == len(new)
        if new:
            self.act([(*PAIRS[k % 3], "left") for k in new], ids=new)

    @precondition(lambda self: self.done[-1][0])
    @rule(pick=st.integers(0, 9), choice=st.sampled_from(["left", "right", "skip", None]))
    def change(self, pick, choice):
        answers = [*self.done[-1][0].items()]
        number, (left, right, _) = answers[pick % len(answers)]
        self.study.change(number, choice)
        self.act(changed={number: choice and (left, right, choice)})

    @precondition(lambda self: len(self.done) > 1)
    @rule()
    def undo(self):
        self.study.undo()
        self.undone.append(self.done.pop())

    @precondition(lambda self: self.undone)
    @rule()
    def redo(self):
        self.study.redo()
        self.done.append(self.undone.pop())

    @rule()
    def reopen(self):
        self.study = pw.PreferenceStudy([*"abc"], path=self.study.path)

    @rule(shareable=st.booleans())
    def hand_in(self, shareable):
        self.copies.append(self.study.journal_bytes(shareable=shareable))

    @precondition(lambda self: any(a[2] != "skip" for a in self.done[-1][0].values()))
    @rule(latest_first=st.booleans())
    def merge(self, latest_first):
        sources = [*self.copies, self.study.journal_bytes()]
        panel = pw.Panel.merge(sources[::-1] if latest_first else sources)
        merged = panel.study.answers[["left", "right", "choice"]].itertuples(index=False)
        assert sorted(map(tuple, merged)) == sorted(self.done[-1][0].values())
        assert len(panel.raters) == 1
        self.copies.append(panel.study.journal_bytes())

    @invariant()
    def agrees(self):
        assert {n: a[:3] for n, a in self.study._log.state.answers.items()} == self.done[-1][0]
        assert (self.study.can_undo, self.study.can_redo) == (len(self.done) > 1, bool(self.undone))


TestStudy = Study.TestCase
TestStudy.settings = settings(max_examples=20, stateful_step_count=16)
