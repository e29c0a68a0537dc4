"""Find your favourite, and the designs that meet your specification, in JupyterLab."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from prefwidgets import datasets, lessons, ranges, text
    from prefwidgets.domain.constraints import Forbid, Linear, Mixture
    from prefwidgets.domain.space import Interval
    from prefwidgets.loading import load
    from prefwidgets.preference.panel import Panel
    from prefwidgets.preference.questions import NothingToAsk
    from prefwidgets.preference.respondent import Respondent
    from prefwidgets.preference.study import PreferenceStudy
    from prefwidgets.preference.tree.model import PreferenceTree
    from prefwidgets.ranges.study import RangeStudy
    from prefwidgets.ranges.targets import Ball, Window
    from prefwidgets.report import write_report
    from prefwidgets.storage.journal import JournalError
    from prefwidgets.tables import read_table, write_table
    from prefwidgets.widgets.choice.widget import ChoiceWidget
    from prefwidgets.widgets.panel.widget import PanelWidget
    from prefwidgets.widgets.range.widget import RangeWidget
    from prefwidgets.widgets.start.widget import start

# Each name is imported on first use, so that a user pays only for the half that they need.
_HOMES = {
    "Forbid": "domain.constraints",
    "Linear": "domain.constraints",
    "Mixture": "domain.constraints",
    "JournalError": "storage.journal",
    "load": "loading",
    "Panel": "preference.panel",
    "NothingToAsk": "preference.questions",
    "Respondent": "preference.respondent",
    "PreferenceStudy": "preference.study",
    "PreferenceTree": "preference.tree.model",
    "RangeStudy": "ranges.study",
    "Ball": "ranges.targets",
    "Window": "ranges.targets",
    "Interval": "domain.space",
    "read_table": "tables",
    "write_table": "tables",
    "ChoiceWidget": "widgets.choice.widget",
    "RangeWidget": "widgets.range.widget",
    "PanelWidget": "widgets.panel.widget",
    "write_report": "report",
    "start": "widgets.start.widget",
}

__all__ = [
    "Ball",
    "ChoiceWidget",
    "Forbid",
    "Interval",
    "JournalError",
    "Linear",
    "Mixture",
    "NothingToAsk",
    "Panel",
    "PanelWidget",
    "PreferenceStudy",
    "PreferenceTree",
    "RangeStudy",
    "RangeWidget",
    "Respondent",
    "Window",
    "datasets",
    "lessons",
    "load",
    "ranges",
    "read_table",
    "start",
    "text",
    "write_report",
    "write_table",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    if name in __all__:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
