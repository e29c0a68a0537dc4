import re
from itertools import combinations, pairwise
from pathlib import Path
from xml.etree import ElementTree

import graphviz
import matplotlib
import numpy as np
import pandas as pd
import pytest
from fontTools import afmLib, agl
from hypothesis import given, settings, strategies as st

import prefwidgets as pw
from prefwidgets.domain.features import Feature
from prefwidgets.preference.answers.comparisons import Comparisons
from prefwidgets.preference.tree import captions
from prefwidgets.preference.tree.diagram import Marks, draw
from prefwidgets.preference.tree.fitted import Tree
from prefwidgets.preference.tree.nodes import Fork

PANE = 600, 390
"""What the choice widget gives the tree on a screen of 1366 × 768."""


def widths(font):
    afm = afmLib.AFM(Path(matplotlib.get_data_path(), "fonts/pdfcorefonts", f"{font}.afm"))
    return {agl.toUnicode(name): afm[name][1] / 1000 for name in afm.chars()} | {"\xa0": 0.278}


WIDTHS = widths("Helvetica"), widths("Helvetica-Bold")


def points(shape):
    outline = shape.get("d") or shape.get("points") or f"{shape.get('cx')},{shape.get('cy')}"
    return np.array(re.findall(r"(-?[\d.]+),(-?[\d.]+)", outline), float)


def texts(element):
    return [node.text for node in element.iter() if node.tag.endswith("}text")]


def parts(svg, kind):
    """The text and the (left, top, right, bottom) of each part of one kind, from the top down."""
    found = []
    for group in ElementTree.fromstring(svg).iter():
        if kind in group.get("class", "").split() and len(outline := points(group[0])):
            found.append(("".join(texts(group)), np.append(outline.min(0), outline.max(0))))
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
    said = {f"Leaf 0: {label}", f"{label}?", f"mean {mean:+.2f}", f"variance {variance:.2f}"}
    assert said <= {text.strip() for text in shown}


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
def test_the_dots_and_bars_are_to_scale(answers):
    study = interviewed(answers, strategy="random")
    svg = study.diagram().svg()
    mean, variance = study.tree.leaves[["mean", "variance"]].to_numpy().T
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
    assert [study.tree._fitted.root.split.feature.name for study in studies] == ["a", "b"]
    svg = studies[1].diagram(before=studies[0].tree).svg()
    assert (len(parts(svg, "leaf")), [text[:2] for text, _ in parts(svg, "new")]) == (4, ["a?"])


def test_guesses_are_dashed_and_the_key_says_so():
    study = interviewed(40, strategy="random")
    firm = [
        study.tree._fitted.is_firm(node)
        for node in study.tree._fitted.nodes
        if isinstance(node, Fork)
    ]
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
    svg = study.diagram(unrestricted=True).svg()
    assert (len(parts(svg, "new")), len(parts(svg, "before")), "▲" in svg) == (0, 2, True)


def arrows(svg, kind):
    """The x of the tail and of the tip of each arrow of evidence, from the top down."""
    [group] = [g for g in ElementTree.fromstring(svg).iter() if kind in g.get("class", "").split()]
    ends = [
        (points(line)[0], points(head)[1])
        for line, head in zip(group[::2], group[1::2], strict=True)
    ]
    return np.array([(tail[0], tip[0]) for tail, tip in sorted(ends, key=lambda e: e[0][1])])


def test_each_answer_that_a_split_parts_is_an_arrow_from_loser_to_winner():
    values = np.array([[3, 6], [1, 6], [4, 9], [4, 9], [7, 2]])
    losers, winners = (pd.DataFrame({"x": [*x, 10]}) for x in values.T)
    svg = pw.PreferenceTree(max_depth=1).fit(winners, losers)._repr_svg_()
    assert "4 agree, 1 against, of 6" in parts(svg, "split")[0][0]
    threshold = next(box[0] for _, box in parts(svg, "evidence") if box[2] - box[0] < 2)
    drawn = np.vstack([arrows(svg, "agree"), arrows(svg, "against")])
    assert ((drawn > threshold) == (values > 5)).all()
    assert (np.diff(drawn.ravel()[values.argsort(axis=None)]) > -2).all()


def test_a_million_answers_are_a_few_arrows_in_their_proportion():
    x, codes = [Feature("x", "number")], np.array([[0.0], [1]])
    counts = np.array([750_000.0, 250_000])
    svg = draw(
        Tree(x, codes, Comparisons.tally([1, 0], [0, 1], False, counts), None, 0.25, 5)
    ).svg()
    agree, against = len(arrows(svg, "agree")), len(arrows(svg, "against"))
    assert (agree + against < 20, agree / (agree + against)) == (
        True,
        pytest.approx(0.75, abs=0.05),
    )
    assert "a sample of the answers" in svg


def generated(seed, leaves):
    """A tree of any shape, with long names, blanks, categories and dates."""
    rng = np.random.default_rng(seed)

    def name():
        words = ["Waiting", "time", "of", "WMWMWM", "household", "(m²)", "Durchschnittseinkommen"]
        return " ".join(rng.choice(words, rng.integers(1, 12)))

    rows = pd.DataFrame(
        {
            f"{name()} 1": rng.lognormal(12, 2, 90).round(),
            f"{name()} 2": np.where(rng.random(90) < 0.2, np.nan, rng.normal(size=90)),
            f"{name()} 3": rng.random(90) < 0.5,
            f"{name()} 4": rng.choice([f"{name()[:40]} {k}" for k in range(5)], 90),
            f"{name()} 5": pd.Timestamp("2030") + pd.to_timedelta(rng.integers(0, 99, 90), "D"),
        },
        [f"{name()} {k}" for k in range(90)],
    )
    pairs = np.sort(rng.integers(0, 90, (rng.choice([30, 3000]), 2)))
    tree = pw.PreferenceTree(max_leaves=leaves).fit(rows.iloc[pairs[:, 0]], rows.iloc[pairs[:, 1]])
    before = pw.PreferenceTree(2.0, max_leaves=max(leaves - 1, 1))
    before.fit(rows.iloc[pairs[:, 0]], rows.iloc[pairs[:, 1]])
    cards = rng.integers(0, len(tree._fitted.paths), 2).tolist()
    return tree, draw(tree._fitted, Marks(favourite=0, cards=cards, before=before._fitted)).svg()


def text_box(text):
    """By Helvetica's own metrics, not by the diagram's estimate."""
    size, widths = float(text.get("font-size")), WIDTHS[text.get("font-weight") == "bold"]
    width = size * sum(widths.get(letter, 0.6 if letter in "≤−²" else 1) for letter in text.text)
    left = float(text.get("x")) - width / 2 * (text.get("text-anchor") == "middle")
    return np.array(
        [left, float(text.get("y")) - 0.72 * size, left + width, float(text.get("y")) + 0.2 * size]
    )


def overlap(a, b, by=0.3):
    return (a[:2] + by < b[2:]).all() and (b[:2] + by < a[2:]).all()


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([2, 4, 6, 7, 8, 8, 8, 20]))
def test_the_geometry_of_generated_trees(seed, leaves):
    tree, svg = generated(seed, leaves)
    root = ElementTree.fromstring(svg)
    labels = [each for each in root.iter() if each.tag.endswith("}text") and each.text.strip()]
    assert min(float(each.get("font-size")) for each in labels) >= 11
    if leaves <= 8:
        assert (np.array(root.get("viewBox").split()[2:], float) <= PANE).all()
    numbers = [int(re.search(r"Leaf (\d+):", text)[1]) for text, _ in parts(svg, "leaf")]
    assert numbers == [*range(len(tree._fitted.paths))]

    boxes = [box for kind in ("split", "leaf") for _, box in parts(svg, kind)]
    written = [text_box(each) for each in labels]
    assert not any(overlap(*two) for each in (boxes, written) for two in combinations(each, 2))
    for label in written:  # wholly inside a box, or clear of it
        assert all(
            (box[:2] < label[:2]).all() and (label[2:] < box[2:]).all()
            for box in boxes
            if overlap(box, label)
        )
    for group in root.iter():
        kinds = set(group.get("class", "").split())
        if "branch" in kinds:
            corners = points(group[0])
            for ends in pairwise(corners):
                line = np.append(np.min(ends, 0), np.max(ends, 0))
                assert not any(overlap(line, each) for each in boxes + written)
        elif kinds & {"sd", "axis", "evidence"} and "key" not in kinds:
            line = np.append(points(group[0]).min(0), points(group[0]).max(0))
            assert not any(overlap(line, each) for each in written)
    [(_, start)] = parts(svg, "start")
    assert start[0] < min(box[0] for box in boxes)
    [(_, first)] = parts(svg, "number-0")
    assert (start[2], start[1::2].mean()) == pytest.approx((first[0], first[1::2].mean()), abs=1)


def test_a_long_name_is_shortened_before_its_value_is():
    name = "The colour of the wrapper as it was described to us by the shop, " * 3
    winners, losers = (pd.DataFrame({name: [each] * 3}) for each in ("dark green", "red"))
    lines = captions.of_split(pw.PreferenceTree().fit(winners, losers)._fitted.root, False, 200, 2)
    asked = " ".join(line[0].words for line in lines)
    assert asked.startswith("The colour") and asked.endswith("is dark green?")


def test_a_question_speaks_of_blanks_only_where_they_can_reach_it():
    winners = pd.DataFrame({"x": [7, 7, 7, 8, 8, 9]})
    losers = pd.DataFrame({"x": [np.nan, np.nan, 1, 1, 2, 7]})
    root = pw.PreferenceTree().fit(winners, losers)._fitted.root
    asked = [captions.of_split(fork, False, 300, 2)[0][0].words for fork in (root, root.above)]
    assert ["blank" in each for each in asked] == [True, False]


def test_a_leaf_whose_options_meet_no_requirement_says_so():
    study = pw.PreferenceStudy(pd.DataFrame({"size": [1, 2, 8, 9]}), seed=0)
    study.add(0, 3)
    study.require({"size": (8, None)})
    assert "Leaf 0: all ruled out" in study.diagram().source
