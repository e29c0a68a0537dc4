"""Any sequence of actions gives the state of a plain model, and no shared byte holds the past."""

import json
import tempfile
import warnings
from copy import deepcopy
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import assume, settings, strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import prefwidgets as pw

MARKER = "xyzzy"
FORMS = st.sampled_from(["frame", "reversed", "csv"])


class Notebook(RuleBasedStateMachine):
    """The model knows a run by its `x`, and holds its `y` now and each `y` that it ever had."""

    options = {"x": (0.0, 1e6)}  # noqa: RUF012

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name, f"{MARKER}.jsonl")
        self.reopen(by_code=True)
        self.now = {"y": {}, "seen": {}, "proposals": {}}
        self.undone, self.done, self.sheets, self.used = [], [], [], set()
        self.values = (k + 0.125 for k in count(1000))

    def teardown(self):
        self.folder.cleanup()

    def change(self, y=(), removed=(), proposals=()):
        new = deepcopy(self.now)
        for x, value in dict(y).items():
            if value not in new["seen"].setdefault(x, set()):
                new["seen"][x].add(value)
                new["y"][x] = value
        for x in removed:
            del new["y"][x]
        new["proposals"].update(proposals)
        if new != self.now:
            self.done, self.undone, self.now = [*self.done, self.now], [], new

    def deliver(self, sheet, form):
        """With no argument where nothing should change, and otherwise as corrections."""
        rows = dict(zip(sheet["x"], sheet["y"], strict=True))
        known = all(y in self.now["seen"].get(x, ()) for x, y in rows.items())
        edits = not known and any(x in self.now["y"] for x in rows)
        source = sheet[::-1] if form == "reversed" else sheet
        if form == "csv":
            source = pw.write_table(sheet, self.path.with_suffix(".csv"))
        with warnings.catch_warnings(action="ignore"):
            self.study.tell(source, **({"replicates": False} if edits else {}))
        self.change(rows)
        self.sheets.append(sheet)

    def some_result(self, data):
        return data.draw(st.sampled_from(range(len(self.now["y"]))))

    @rule()
    def ask(self):
        ((x, number),) = self.study.ask(1)[["x", "proposal"]].to_numpy().tolist()
        assume(x not in self.used)
        self.used.add(x)
        self.change(proposals={number: x})

    @rule(size=st.integers(1, 3), form=FORMS)
    def tell_own_runs(self, size, form):
        xs = [x for x in map(float, range(len(self.used) + size)) if x not in self.used][:size]
        self.used.update(xs)
        ys = [next(self.values) for _ in xs]
        self.deliver(pd.DataFrame({"x": xs, "y": ys, "remark": f"ask {MARKER}"}), form)

    @precondition(lambda self: self.pending())
    @rule(form=FORMS)
    def tell_the_batch(self, form):
        sheet = self.study.sheet()
        self.deliver(sheet.assign(y=[next(self.values) for _ in sheet.index]), form)

    @precondition(lambda self: self.sheets)
    @rule(data=st.data(), form=FORMS, edit=st.booleans())
    def tell_again(self, data, form, edit):
        sheet = data.draw(st.sampled_from(self.sheets)).copy()
        if edit:
            sheet.iloc[data.draw(st.integers(0, len(sheet) - 1)), [*sheet].index("y")] = next(
                self.values
            )
        self.deliver(sheet, form)

    @precondition(lambda self: self.now["y"])
    @rule(data=st.data(), by_call=st.booleans())
    def correct(self, data, by_call):
        sheet, i, y = self.study.results_sheet(), self.some_result(data), next(self.values)
        sheet.iloc[i, [*sheet].index("y")] = y
        with warnings.catch_warnings(action="ignore"):
            told = self.study.correct(sheet.index[i], y=y) if by_call else self.study.tell(sheet)
        assert told.changes[["old", "new"]].iloc[0].tolist() == [
            self.now["y"][sheet["x"].iloc[i]],
            y,
        ]
        self.change({sheet["x"].iloc[i]: y})

    @precondition(lambda self: self.now["y"])
    @rule(data=st.data())
    def remove(self, data):
        row = self.study.results.iloc[self.some_result(data)]
        assert str(row["y"]) in self.study.remove(row.name)
        self.change(removed=[row["x"]])

    @precondition(lambda self: self.done)
    @rule()
    def undo(self):
        self.study.undo()
        self.undone, self.now = [*self.undone, self.now], self.done.pop()

    @precondition(lambda self: self.undone)
    @rule()
    def redo(self):
        self.study.redo()
        self.done, self.now = [*self.done, self.now], self.undone.pop()

    @rule(by_code=st.booleans())
    def reopen(self, by_code):
        again = {"acquisition": "random", "path": self.path, "seed": 0}
        self.study = pw.RangeStudy(self.options, "y", **again) if by_code else pw.load(self.path)

    @rule()
    def share(self):
        shared = self.study.journal_bytes(include=["x"])
        gone = set().union(*self.now["seen"].values()) - {*self.now["y"].values()}
        told = json.dumps([r for r in map(json.loads, shared.splitlines()) if "results" in r])
        assert MARKER.encode() not in shared and not any(str(y) in told for y in gone)
        self.agrees(pw.load(shared))

    def pending(self):
        return [number for number, x in self.now["proposals"].items() if x not in self.now["y"]]

    def agrees(self, study):
        assert sorted(study.results[["x", "y"]].to_numpy().tolist()) == sorted(
            map(list, self.now["y"].items())
        )
        assert study._data.ledger.pending == self.pending()

    @invariant()
    def is_as_the_model_says(self):
        self.agrees(self.study)
        assert (self.study.can_undo, self.study.can_redo) == (bool(self.done), bool(self.undone))


class PoolNotebook(Notebook):
    options = pd.DataFrame({"x": np.arange(400.0)})


Notebook.TestCase.settings = PoolNotebook.TestCase.settings = settings(
    max_examples=15, stateful_step_count=25
)
TestInASpace, TestInAPool = Notebook.TestCase, PoolNotebook.TestCase
