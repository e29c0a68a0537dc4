"""What comes out of a study: its tables, and one HTML page that opens offline."""

from collections.abc import Callable, Collection
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from prefwidgets.files import FilePath, replacing
from prefwidgets.preference.panels.panel import Panel
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.report import panel, preference, ranges
from prefwidgets.report.elements import paragraph, table
from prefwidgets.study import Study

LEFT_OUT = (
    "Columns that the author did not choose to share are left out, or appear as “withheld” ({} in "
    "all). The author can add them when they export."
)
STYLE = """
body { max-width: 62em; margin: 2em auto; padding: 0 1em; font: 15px/1.5 system-ui, sans-serif; }
img, svg { max-width: 100%; height: auto; }
div { max-height: 32em; overflow: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 2px 10px; border-bottom: 1px solid #ccc; text-align: left; }
@media print { div { max-height: none; } }
"""


def tables_of(study: Study[Any]) -> dict[str, Callable[[], pd.DataFrame]]:
    """By name, how to get each table that a study exports."""
    if isinstance(study, PreferenceStudy):
        return preference.tables(study)
    assert isinstance(study, RangeStudy)
    return {"hits": study.hits, "results": study.results_sheet, "batch": study.sheet}


def write_report(
    study: Study[Any] | Panel, path: FilePath, *, include: Collection[Any] = ()
) -> Path:
    """Write one HTML page that opens offline: the findings, the evidence and the settings.

    It holds only what `study.disclosure(include)` says will leave.

    Args:
        study: A study of either kind, or a panel.
        path: A name that ends in .html. A file that is there is replaced.
        include: More columns to share, or a panel's attributes. "rater" shares the raters' names.

    Returns:
        The file's path.

    Raises:
        ValueError: If the name does not end in .html.
    """
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"A report is an HTML file, so its name must end in .html: not {path}.")
    with replacing(path) as scratch:
        scratch.write_text(report_html(study, include), "utf-8")
    return Path(path)


def report_html(study: Study[Any] | Panel, include: Collection[Any] = ()) -> str:
    private: Any = study.study if isinstance(study, Panel) else study
    columns, attributes = study._included(include) if isinstance(study, Panel) else (include, [])
    left_out, shared = (~study.disclosure(include)["leaves"]).sum(), private.shared(columns)
    if isinstance(shared, RangeStudy):
        title, parts = "Range study", ranges.sections(shared)
    elif shared._analysis.comparisons and (shared._analysis.is_survey or shared.raters[1:]):
        people = _attributes(study, shared, attributes)
        title, parts = "Survey", panel.findings(Panel(shared, people))
    else:
        title, parts = "Preference study", preference.findings(shared)
    if left_out:
        parts.append(paragraph(LEFT_OUT.format(left_out)))
    for name, get in tables_of(shared).items():
        rows = ranges.for_reading(shared, get()) if isinstance(shared, RangeStudy) else get()
        parts += [f"<h2>{name.capitalize()}</h2>", table(rows)]
    in_words = shared._log.state.show_setting
    settings = {k: in_words(k, value) for k, value in shared.settings.items() if k != "targets"}
    parts += ["<h2>Settings</h2>", table(pd.Series(settings).to_frame("value"))]
    parts += ["<h2>Columns</h2>", table(shared.features.rename_axis(None))]
    libraries = ["prefwidgets", "numpy", "scipy", "pandas"]
    parts.append(paragraph(f"{date.today()}, " + ", ".join(f"{n} {version(n)}" for n in libraries)))
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f"<style>{STYLE}</style><h1>{title}</h1>\n" + "\n".join(parts) + "</html>"
    )


def _attributes(
    given: Study[Any] | Panel, shared: PreferenceStudy, chosen: list[Any]
) -> pd.DataFrame | None:
    """A panel's, under the names that its raters have in the shared study: perhaps numbers."""
    if not isinstance(given, Panel) or given.attributes is None or not chosen:
        return None
    both = zip(*(each._log.state.answers.values() for each in (given.study, shared)), strict=True)
    names = {ours.rater: theirs.rater for ours, theirs in both}
    return given.attributes.loc[given.attributes.index.isin(names), chosen].rename(names)
