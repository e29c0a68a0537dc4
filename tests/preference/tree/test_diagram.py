import re
from itertools import combinations
from xml.etree import ElementTree

import graphviz
import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.preference.tree.nodes import Fork


def texts(element):
    return [node.text for node in element.iter() if node.tag.endswith("}text")]


def parts(svg, kind):
    """The text and the (left, top, right, bottom) of each part of one kind, from the top down."""
    found = []
    for group in ElementTree.fromstring(svg).iter():
        if kind in group.get("class", "").split():
            shape = group[0].attrib
            outline = shape.get("d") or shape.get("points") or f"{shape['cx']},{shape['cy']}"
            points = np.array(re.findall(r"(-?[\d.]+),(-?[\d.]+)", outline), float)
            found.append(("".join(texts(group)), np.append(points.min(0), points.max(0))))
    return sorted(found, key=lambda part: part[1][1])


def interviewed(answers, **settings):
    rng = np.random.default_rng(answers)
    names = ["load", "積載量とても長い名前", "a name that goes on for so long that it must wrap"]
    vans = pd.DataFrame(rng.integers(0, 99, (60, 3)), [f"Van {k}" for k in range(60)], names)
    study = pw.PreferenceStudy(vans, seed=0, **settings)
    pw.Respondent(vans @ [1, -0.8, 0.6], noise=5).answer(study, answers)
    return study


@pytest.mark.parametrize(
    "label", ['"a" <b>&amp;', "\\N \\ {x} $y$", "寿司 ]]> -->", "<title>x</title>"]
)
def test_labels_show_as_typed_with_no_graphviz_program(label, monkeypatch):
    monkeypatch.setenv("PATH", "")
    rows = pd.DataFrame({label: [True, False]}, index=[label, "other"])
    tree = pw.PreferenceTree().fit(rows[:1], rows[1:])
    assert isinstance(tree.to_graphviz(), graphviz.Digraph)
    shown = texts(ElementTree.fromstring(tree._repr_svg_()))
    mean, variance = tree.leaves.loc[0, ["mean", "variance"]]
    assert {label, f"{label}?", f"mean {mean:+.2f}", f"variance {variance:.2f}"} <= set(shown)


@pytest.mark.parametrize(
    ("winners", "losers", "asked"),
    [
        ([1, 2], [8, 9], "x ≤ 5?"),
        ([8, 9], [1, 2], "x > 5?"),
        ([False], [True], "not x?"),
        ([1, np.nan], [9, 9.5], "x ≤ 5 or blank?"),
        ([1, 1], [9, np.nan], "blank: no"),
    ],
)
def test_a_split_reads_towards_what_is_liked_which_is_drawn_above(winners, losers, asked):
    tree = pw.PreferenceTree(max_depth=1).fit(*(pd.DataFrame({"x": x}) for x in (winners, losers)))
    [(question, _)] = parts(svg := tree._repr_svg_(), "split")
    assert asked in question
    assert [text[:6] for text, _ in parts(svg, "leaf")] == ["mean +", "mean -"]


@pytest.mark.parametrize("answers", [6, 25, 120])
def test_no_two_boxes_overlap_and_the_dots_and_bars_are_to_scale(answers):
    study = interviewed(answers, strategy="random")
    svg = study.diagram().svg()
    boxes = [box for kind in ("split", "leaf") for _, box in parts(svg, kind)]
    assert not any(
        (a[:2] < b[2:]).all() and (b[:2] < a[2:]).all() for a, b in combinations(boxes, 2)
    )
    ids = [int(re.search(r"(?:Leaf |#)(\d+):", text)[1]) for text, _ in parts(svg, "leaf")]
    mean, variance = study.tree.leaves.loc[ids, ["mean", "variance"]].to_numpy().T
    dots = [box[0] for _, box in parts(svg, "mean")]
    slope, zero = np.polyfit(mean, dots, 1)
    assert dots == pytest.approx(zero + slope * mean, abs=0.2)
    bars = [box[2] - box[0] for _, box in parts(svg, "sd")]
    assert bars == pytest.approx(2 * slope * np.sqrt(variance), abs=0.3)


def test_a_split_that_only_moved_is_not_new():
    rows = pd.DataFrame({"a": [True, True, False, False], "b": [True, False, True, False]})
    studies = [pw.PreferenceStudy(rows, strategy="tree") for _ in "ab"]
    for study, (second, third) in zip(studies, ((1, 2), (2, 1)), strict=True):
        for pair in [(0, third), (second, 3)] * 3 + [(0, second), (third, 3)]:
            study.add(*pair)
    assert [study.tree.root.split.feature.name for study in studies] == ["a", "b"]
    svg = studies[1].diagram(before=studies[0].tree).svg()
    assert (len(parts(svg, "leaf")), [text[:2] for text, _ in parts(svg, "new")]) == (4, ["a?"])


def test_guesses_are_dashed_and_the_key_says_so():
    study = interviewed(40, strategy="random")
    firm = [study.tree.is_firm(node) for node in study.tree.nodes() if isinstance(node, Fork)]
    svg = study.diagram().svg()
    assert 0 < firm.count(False) == svg.count("stroke-dasharray") < len(firm)
    assert "only a guess" in svg


def test_the_pair_the_favourite_and_the_last_change_are_marked():
    study = pw.PreferenceStudy(pd.DataFrame({"x": [1, 2, 3]}, [*"abc"]), seed=0)
    assert "No evidence yet" in study.diagram().svg()
    study.add("a", "c")
    svg = study.diagram(study.ask()).svg()
    assert "★ a" in parts(svg, "leaf")[0][0]
    assert (len(parts(svg, "new")), "◀" in svg, "▶" in svg) == (3, True, True)
    study.add("a", "c")
    svg = study.diagram().svg()
    assert (len(parts(svg, "new")), len(parts(svg, "before")), "▲" in svg) == (0, 2, True)
