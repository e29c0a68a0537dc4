"""What comes out of a study: its tables, and one HTML page that opens offline."""

from collections.abc import Callable
from datetime import date
from html import escape
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from textwrap import shorten

import pandas as pd

from prefwidgets.files import FilePath, data_uri, replacing
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.preference.verdict import verdict
from prefwidgets.ranges.study import RESERVED, RangeStudy
from prefwidgets.ranges.targets import Ball, Window
from prefwidgets.study import Study

MOST_ROWS = 500
STYLE = """
body { max-width: 62em; margin: 2em auto; padding: 0 1em; font: 15px/1.5 system-ui, sans-serif; }
img, svg { max-width: 100%; height: auto; }
div { max-height: 32em; overflow: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 2px 10px; border-bottom: 1px solid #ccc; text-align: left; }
@media print { div { max-height: none; } }
"""


def tables_of(study: Study) -> dict[str, Callable[[], pd.DataFrame]]:
    """By name, how to get each table that a study exports."""
    if isinstance(study, PreferenceStudy):
        return {
            "ranking": study.ranking,
            "rules": lambda: study.tree.leaves,
            "answers": lambda: _labelled(study),
        }
    assert isinstance(study, RangeStudy)
    return {"hits": study.hits, "results": study.results_sheet, "batch": study.sheet}


def write_report(study: Study, path: FilePath) -> Path:
    """Write the conclusion, the tree or maps, the evidence, the settings and the versions."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"A report is an HTML file, so its name must end in .html: not {path}.")
    with replacing(path) as scratch:
        scratch.write_text(report_html(study), "utf-8")
    return Path(path)


def report_html(study: Study) -> str:
    if isinstance(study, PreferenceStudy):
        title, parts = "Preference study", _preferences(study)
    else:
        assert isinstance(study, RangeStudy)
        title, parts = "Range study", _ranges(study)
    for name, table in _shareable_tables(study).items():
        parts += [f"<h2>{name.capitalize()}</h2>", _table(table)]
    told = {name: str(value) for name, value in study.settings.items() if name != "targets"}
    settings = pd.Series(told, name="value")
    libraries = ["prefwidgets", "numpy", "scipy", "pandas", "botorch"]
    parts += ["<h2>Settings</h2>", _table(settings.to_frame())]
    parts += ["<h2>Columns</h2>", _table(study.features.rename_axis(None))]
    parts.append(
        _paragraph(f"{date.today()}, " + ", ".join(f"{n} {version(n)}" for n in libraries))
    )
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f"<style>{STYLE}</style><h1>{title}</h1>\n" + "\n".join(parts) + "</html>"
    )


def _shareable_tables(study: Study) -> dict[str, pd.DataFrame]:
    """As in a shared journal, notes and columns that are only shown are left out."""
    tables = {name: table() for name, table in tables_of(study).items()}
    naming = getattr(study.domain, "naming", None)
    private = [c.name for c in study.domain.columns if not c.used and c.name != naming]
    if isinstance(study, PreferenceStudy):
        ranking = tables["ranking"]
        shown = [f"{name} (option)" if f"{name} (option)" in ranking else name for name in private]
        return tables | {"ranking": ranking.drop(columns=shown)}
    assert isinstance(study, RangeStudy)
    public = [c.name for c in study.domain.columns if c.name not in private]
    public += [*study.outputs, *RESERVED, *(f"predicted_{name}" for name in study.outputs)]
    tables["batch"] = study.pending
    return {name: table.loc[:, table.columns.isin(public)] for name, table in tables.items()}


def _preferences(study: PreferenceStudy) -> list[str]:
    said = verdict(study)
    conclusion = (
        f"The favourite is {said.favourite}. {said.sure} {said.share}"
        if said
        else "No favourite yet."
    )
    return [_paragraph(conclusion), study.diagram(before=study.tree).svg()]


def _ranges(study: RangeStudy) -> list[str]:
    from prefwidgets.ranges.maps import probability_map
    from prefwidgets.ranges.stills import still

    parts = []
    for target in study.targets:
        hits = len(study.hits(target.name))
        still(probability_map(study, target)).savefig(picture := BytesIO(), format="png", dpi=130)
        source = data_uri("image/png", picture.getvalue())
        parts += [
            _paragraph(
                f"{hits} of {len(study.results)} results meet {target.name}: {_in_words(target)}."
            ),
            f'<img alt="The chance of a hit" src="{source}">',
        ]
    return parts or [_paragraph("No target is set yet.")]


def _in_words(target: Ball | Window) -> str:
    if isinstance(target, Ball):
        parts = [f"{k} {target.centre[k]:g} ± {each:.3g}" for k, each in target.tolerances.items()]
        together = " (each ± holds when the others are on target)" * (len(parts) > 1)
        return shorten(", ".join(parts), 400) + together
    return ", ".join(
        f"{name} {sign} {end:g}"
        for name, ends in target.bounds.items()
        for sign, end in zip("≥≤", ends, strict=True)
        if end is not None
    )


def _labelled(study: PreferenceStudy) -> pd.DataFrame:
    """The answers, with a space's options in words."""
    label, option = study.domain.label, study.domain.option
    return study.answers.map(lambda cell: label(option(cell)) if isinstance(cell, dict) else cell)


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _table(frame: pd.DataFrame) -> str:
    shown = frame.head(MOST_ROWS).astype(object)
    html = shown.where(shown.notna(), "").to_html(border=0, float_format="{:.6g}".format)
    more = _paragraph(f"The first {MOST_ROWS} of {len(frame):,} rows.") * (len(frame) > MOST_ROWS)
    return f'<div tabindex="0">{html}</div>{more}' if len(frame) else _paragraph("None.")
