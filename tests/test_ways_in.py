"""What must hold for every way in: a table that says the same gives the same study, or a question.

A question is an error that changes nothing. The clean table must never get one.
"""

import warnings
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import prefwidgets as pw

TEAS = ["Chai", "Mint", "Sage", "Lime", "Rose"]
PLACES = ["1st choice", "2nd choice", "3rd choice"]
ASKED = "asked"


@dataclass
class Way:
    make: object
    """From a generator and a row count, a clean table of that many answers or results."""
    kind: str
    coded: tuple = ()
    """The columns in which a stray word is no valid cell."""
    rows: int = 1
    """For each answer."""
    free: bool = True
    """Whether another column that varies is surely no feature."""


def orders(rng, n, size=3):
    return np.array([rng.permutation(TEAS)[:size] for _ in range(n)])


def people(n):
    return [f"P{k // 3}" for k in range(n)]


def winners(rng, n):
    return pd.DataFrame(orders(rng, n, 2), columns=["winner", "loser"])


def counted(rng, n):
    pairs = rng.permutation([(a, b) for a in TEAS for b in TEAS if a != b])[:n]
    return pd.DataFrame(pairs, columns=["winner", "loser"]).assign(count=rng.integers(2, 30, n))


def arena(rng, n):
    table = pd.DataFrame(orders(rng, n, 2), columns=["model_a", "model_b"])
    return table.assign(winner=rng.choice(["model_a", "model_b", "tie"], n), judge=people(n))


def wide(rng, n):
    columns = {
        f"{name}{k}": rng.integers(1, 40, n) / 4 for k in (1, 2, 3) for name in ("price", "wait")
    }
    return pd.DataFrame({"id": np.arange(n) // 3, **columns, "choice": rng.integers(1, 4, n)})


def long(rng, n):
    chosen = (rng.integers(0, 3, n)[:, None] == np.arange(3)).ravel().astype(int)
    ids = {"person": np.repeat(people(n), 3), "task": np.arange(3 * n) // 3 % 3}
    features = {name: rng.integers(1, 40, 3 * n) / 4 for name in ("price", "wait")}
    return pd.DataFrame({**ids, **features, "chosen": chosen})


def best_and_worst(rng, n):
    table = pd.DataFrame(orders(rng, n, 4), columns=[f"tea_{side}" for side in "abcd"])
    ends = np.array([rng.permutation([*"ABCD"])[:2] for _ in range(n)])
    return table.assign(best=ends[:, 0], worst=ends[:, 1])


def ranks(rng, n):
    return pd.DataFrame([rng.permutation(4) + 1 for _ in range(n)], columns=TEAS[:4])


def places(rng, n):
    return pd.DataFrame(orders(rng, n), columns=PLACES)


def lists(rng, n):
    return pd.DataFrame({"Order": [";".join(each) for each in orders(rng, n, 4)]})


def results(rng, n):
    numbers = {"heat": rng.permutation(60)[:n] + 20, "gain": rng.integers(1, 999, n) / 10}
    return pd.DataFrame({"salt": rng.choice(["fine", "coarse"], n), **numbers})


def options(rng, n):
    return results(rng, n).assign(name=[f"mix {k}" for k in range(n)])


WAYS = {
    "winners": Way(winners, "choices"),
    "counted": Way(counted, "choices", ("count",)),
    "arena": Way(arena, "choices", ("winner",)),
    "wide": Way(wide, "choices", ("choice", "price2")),
    "long": Way(long, "choices", ("chosen", "task", "wait"), rows=3, free=False),
    "best and worst": Way(best_and_worst, "choices", ("best", "worst")),
    "ranks": Way(ranks, "rankings", tuple(TEAS[:4])),
    "places": Way(places, "rankings"),
    "lists": Way(lists, "rankings"),
    "results": Way(results, "results", ("salt", "heat", "gain")),
    "pool": Way(results, "pool", ("heat", "gain")),
    "options": Way(options, "options", ("heat",), free=False),
}
POOL = pd.DataFrame(
    [(s, h) for s in ("fine", "coarse") for h in range(20, 80)], columns=["salt", "heat"]
)


def take_in(way, table, study=None):
    with warnings.catch_warnings(action="ignore"):
        if way.kind == "options":
            return pw.PreferenceStudy(table)
        if way.kind in ("choices", "rankings"):
            if study is None:
                return getattr(pw.PreferenceStudy, f"from_{way.kind}")(table)
            (study.add_comparisons if way.kind == "choices" else study.add_rankings)(table)
            return study
        space = POOL if way.kind == "pool" else {"salt": ["fine", "coarse"], "heat": (20, 80)}
        (study := study or pw.RangeStudy(space, "gain")).tell(table)
        return study


def meaning(study):
    """All that the models are given, whatever the order, the headers and the raters' names."""
    if isinstance(study, pw.RangeStudy):
        return Counter(study.results[["salt", "heat", "gain"]].itertuples(index=False, name=None))
    domain, answers = study._domain, study._log.state.answers.values()
    if not answers:
        return Counter(tuple(sorted(row)) for row in domain.codes.tolist())

    def option(key):
        return tuple(sorted(domain.codes_of([key])[0])) if domain.features else key

    sizes = Counter(answer.rater for answer in answers)
    return Counter(
        (a.about(option).content, a.times, a.rater is None or sizes[a.rater]) for a in answers
    )


def outcome(way, table, study=None):
    before = study and len(study._log.records)
    try:
        return meaning(take_in(way, table, study))
    except ValueError as error:
        assert (
            type(error).__module__.startswith(("builtins", "prefwidgets")) and len(str(error)) > 30
        )
        assert before == (study and len(study._log.records))
        return ASKED


def unrelated(rng, n):
    start = datetime(2026, 3, 1) + timedelta(minutes=int(rng.integers(999)))
    return {
        "Siblings": rng.integers(1, 4, n),
        "Year": rng.integers(2023, 2026, n),
        "Manager": rng.choice(["Quill", "Vane", "Orrin"], n),
        "weight": rng.integers(500, 900, n) / 10,
        "No.": np.arange(1, n + 1),
        "Sent": [start + timedelta(seconds=97 * k) for k in range(n)],
    }


def changed(way, table, change, rng):
    kind, pick = change
    if kind == "column":
        name, values = [*unrelated(rng, len(table)).items()][pick % 6 if way.free else 4]
        table = table.copy()
        table.insert(pick % (table.shape[1] + 1), name, values)
        return table
    if kind == "rows":
        return table.iloc[rng.permutation(len(table))].reset_index(drop=True)
    if kind == "columns":
        return table[rng.permutation(table.columns)]
    if kind == "header":
        reworded = [h for h in table if h not in TEAS and (way.kind != "options" or h != "name")]
        return (
            table.rename(columns={reworded[pick % len(reworded)]: "Angabe"}) if reworded else table
        )
    path = Path(f"table.{['csv', 'tsv', 'xlsx', 'parquet', 'txt'][pick % 5]}")
    if path.suffix == ".txt":
        path.write_text(
            "Autumn survey\n\n" + table.to_csv(sep=";", decimal=",", index=False), "utf-16"
        )
    elif path.suffix == ".parquet":
        table.to_parquet(path)
    else:
        pw.write_table(table, path)
    return path


every_way = pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
SEEDS, SIZES = st.integers(0, 10**6), st.integers(9, 18)
CHANGES = st.tuples(
    st.sampled_from(["column", "rows", "columns", "header", "file"]), st.integers(0, 59)
)


@every_way
@settings(max_examples=25)
@given(SEEDS, SIZES, CHANGES)
def test_a_change_that_means_nothing_gives_the_same_study_or_a_question(way, seed, size, change):
    table = way.make(rng := np.random.default_rng(seed), size)
    clean = meaning(take_in(way, table))
    assert clean.total() == size
    allowed = [clean, ASKED] if change[0] in ("column", "header") else [clean]
    assert outcome(way, changed(way, table, change, rng)) in allowed


@pytest.mark.parametrize(
    "way", [w for w in WAYS.values() if w.coded], ids=[k for k in WAYS if WAYS[k].coded]
)
@settings(max_examples=15)
@given(SEEDS, SIZES, st.sampled_from(["soon", "I would not buy a plan", "#REF!", "B or C"]))
def test_a_stray_word_is_asked_about(way, seed, size, word):
    table = way.make(rng := np.random.default_rng(seed), size).astype(object)
    table.loc[rng.integers(len(table)), rng.choice(way.coded)] = word
    assert outcome(way, table) == ASKED


@pytest.mark.parametrize("way", [*WAYS.values()][:-1], ids=[*WAYS][:-1])
@settings(max_examples=25)
@given(SEEDS, SIZES, st.integers(1, 8), CHANGES)
def test_a_then_a_and_b_is_a_and_b_once_or_a_question(way, seed, size, first, change):
    whole = way.make(rng := np.random.default_rng(seed), size)
    study = take_in(way, whole[: first * way.rows])
    assert outcome(way, changed(way, whole, change, rng), study) in [
        meaning(take_in(way, whole)),
        ASKED,
    ]


@pytest.mark.parametrize("way", [*WAYS.values()][:-1], ids=[*WAYS][:-1])
@settings(max_examples=5)
@given(SEEDS)
def test_a_longer_export_needs_no_question(way, seed):
    whole = way.make(np.random.default_rng(seed), 18)
    assert outcome(way, whole, take_in(way, whole[: 12 * way.rows])) == meaning(take_in(way, whole))


MARKERS = st.sampled_from(
    [
        ("Zyxq", lambda k: f"Zyxq {k % 3}"),
        ("555123", lambda k: 5551230 + k * 7 % 10),
        ("1931-0", lambda k: pd.Timestamp(1931, 1 + k * 7 % 9, 5)),
    ]
)


@every_way
@settings(max_examples=4)
@given(SEEDS, MARKERS)
def test_no_marker_leaves_unless_it_was_chosen(way, seed, marker):
    text, cell = marker
    table = way.make(np.random.default_rng(seed), 12)
    table["Zyxq private"] = [*map(cell, range(len(table)))]
    for name in {"id", "judge", "person"} & {*table}:
        table[name] = "Zyxq" + table[name].astype(str)
    try:
        study = take_in(way, pw.write_table(table, "Zyxq.csv"))
    except pw.UnclearTable as doubt:
        assert way.kind in ("choices", "rankings")
        study = getattr(pw.PreferenceStudy, f"from_{way.kind}")("Zyxq.csv", **doubt.options[-1][1])
    copies = [study]
    if isinstance(study, pw.RangeStudy):
        study.correct(study.result_ids[0], {"gain": 5551230})
        study.correct(study.result_ids[0], {"gain": 1})
    else:
        study.add(*study._domain.keys[:2], rater="Zyxq")
        study.undo()
        study.add(*study._domain.keys[:2])
        Path("Zyxq.jsonl").unlink(missing_ok=True)
        copies.append(pw.Panel.merge(study.save_to("Zyxq.jsonl")).study)
    for shared in (each.journal_bytes().decode() for each in copies):
        assert text not in shared and "Zyxq" not in shared and "=#" not in shared
