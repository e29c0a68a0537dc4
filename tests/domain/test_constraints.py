from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.domain.constraints import Rule
from prefwidgets.domain.given import as_domain, domain_from_json
from prefwidgets.domain.space import Space
from prefwidgets.domain.withholding import shared

POOL = pd.DataFrame(
    {
        "a": [0, 1, 2, 3, 1],
        "b": [1, 0, np.nan, 1, 2],
        "solvent": ["oil", "oil", "gin", "gin", "oil"],
    }
)


@pytest.mark.parametrize(
    ("rule", "allowed"),
    [
        (pw.Linear({"a": 1, "b": 1}, at_most=3), [0, 1, 4]),
        (pw.Mixture(["a", "b"], 1), [0, 1]),
        (pw.Cardinality(["a", "b"], at_most=1), [0, 1, 2]),
        (pw.Forbid({"a": 1, "solvent": "oil"}), [0, 2, 3]),
        (lambda row: row["solvent"] == "gin", [2, 3]),
    ],
)
def test_a_pool_obeys_every_kind_and_so_do_its_copies(rule, allowed):
    table = as_domain(POOL, constraints=[rule])
    for each in table, domain_from_json(table.to_json()), shared(table, ()), table.with_rows(POOL):
        assert np.flatnonzero(each.offers(each.keys)).tolist() == allowed
    assert "oil" not in repr(shared(table, ()).to_json())


def test_a_pool_holds_fixed_values():
    table = as_domain(POOL, constraints=[pw.Linear({"a": 1}, at_least=1)])
    assert table.holding({"solvent": "oil"}).allowed.tolist() == [False, True, False, False, True]
    assert table.allowed.sum() == 4
    with pytest.raises(ValueError, match=r"No row has a 7\. Use one of \[0, 1, 2, 3\]"):
        table.holding({"a": 7})


@pytest.mark.parametrize("options", [POOL, {"a": (0, 3), "solvent": ["oil", "gin"]}])
@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (pw.Forbid({"solvent": "gni"}), "'gni'. Use one of"),
        (pw.Cardinality(["a", "solvent"], at_most=1), "'solvent' is not a number"),
        (pw.Mixture(["a", "c"]), "no column 'c'"),
        ("a < 2", "A constraint is a"),
    ],
)
def test_a_slip_in_a_constraint_is_named(options, rule, message):
    with pytest.raises(ValueError, match=message):
        as_domain(options, constraints=[rule])


def test_a_new_kind_is_one_class():
    @dataclass(frozen=True)
    class Odd(Rule, kind="odd"):
        column: str
        names = property(lambda self: [self.column])

        def holds(self, rows):
            return rows[self.column].to_numpy() % 2 == 1

    space = domain_from_json(Space({"a": range(6)}, [Odd("a")]).to_json())
    assert {*space.sample(50, np.random.default_rng(0)).ravel()} == {1, 3, 5}
    assert as_domain(POOL, constraints=[Odd("a")]).allowed.sum() == 3


def test_a_number_among_choices_counts_by_its_size_and_is_taken_as_run():
    space = Space({"oven": [60, 20, 25]})
    assert space.features[0].to_unit(space.point({"oven": 25})) == 0.125
    assert space.values(space.point({"oven": 41.5})) == {"oven": 41.5}
    assert space.snap(np.array([[41.5], [43.0]])).tolist() == [[25], [60]]


def test_a_design_as_weighed_is_offered_but_one_outside_is_not():
    space = Space({"a": (0, 70), "b": (0, 70)}, [pw.Mixture(["a", "b"], 100)])
    designs = [{"a": 50.03, "b": 50.01}, {"a": 50, "b": 45}, {"a": 80, "b": 20}]
    assert space.offers(designs).tolist() == [True, False, False]
