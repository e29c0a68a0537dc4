"""`help()` explains every public call, and its examples run."""

import doctest
import inspect
import re

import pytest

import prefwidgets as pw

RESULTS = {"Told", "Segment", "Segments", "Labels", "Forecast", "Model"}
"""Users get these, and do not make them."""
NEEDS_TORCH = {"ToleranceBall", "LogToleranceBall", "qToleranceBall", "Heaviside"}


def members(cls):
    """A constraint is only made and passed on, and a widget's methods answer its page."""
    if cls.__module__.startswith(("prefwidgets.domain", "prefwidgets.ranges.botorch")):
        return []
    ours = [base for base in cls.__mro__ if base.__module__.startswith("prefwidgets")]
    names = {name for base in ours for name in vars(base) if name[0] != "_"}
    return sorted(names & {"serve"} if hasattr(cls, "_esm") else names)


def public():
    for module in (pw, pw.ranges, pw.datasets, pw.lessons, pw.text):
        for name in module.__all__:
            yield pytest.param(module, name, id=f"{module.__name__}.{name}")


def calls(module, name):
    if name in NEEDS_TORCH:
        pytest.importorskip("botorch")
    thing = getattr(module, name)
    found = {name: thing}
    if inspect.isclass(thing):
        found |= {f"{name}.{member}": getattr(thing, member) for member in members(thing)}
    return {name: each for name, each in found.items() if callable(each)}


def faults(call):
    text = inspect.getdoc(call) or ""
    if inspect.isclass(call) and (issubclass(call, Exception) or call.__name__ in RESULTS):
        return [] if text else ["no docstring"]
    signature = inspect.signature(call)
    names = [name for name in signature.parameters if name != "self" and name[0] != "_"]
    explained = " ".join(re.findall(r"^ +([\w*, ]+):", text, re.M))
    missing = [name for name in names if name not in re.findall(r"\w+", explained)]
    returns = not inspect.isclass(call) and signature.return_annotation not in (None, "None")
    missing += ["Returns"] * bool(returns and names and "Returns:" not in text)
    return missing if text else ["no docstring"]


@pytest.mark.parametrize(("module", "name"), [*public()])
def test_help_says_what_goes_in_and_what_comes_back(module, name):
    assert {k: found for k, call in calls(module, name).items() if (found := faults(call))} == {}


@pytest.mark.parametrize(("module", "name"), [*public()])
def test_the_examples_in_help_run(module, name):
    runner, parser = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS), doctest.DocTestParser()
    for title, call in calls(module, name).items():
        runner.run(parser.get_doctest(inspect.getdoc(call) or "", {"pw": pw}, title, None, 0))
    assert runner.failures == 0


@pytest.mark.parametrize(
    "make", [lambda: pw.PreferenceStudy([*"ab"]), lambda: pw.RangeStudy({"x": (0, 1)}, "y")]
)
def test_every_public_member_of_a_study_is_in_the_reference(make):
    """The reference shows each member that has a docstring."""
    study = make()
    members = {name for name in dir(study) if name[0] != "_"} - {"render"}  # an argument, as given
    assert {name for name in members if not getattr(type(study), name).__doc__} == set()
