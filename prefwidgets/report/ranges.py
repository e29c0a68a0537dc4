"""What a range study's report says and shows."""

import warnings
from collections.abc import Callable
from html import escape
from io import BytesIO

import pandas as pd

from prefwidgets.files import data_uri
from prefwidgets.ranges.explanation.regions import USUAL_CHANCE
from prefwidgets.ranges.figures.wording import number
from prefwidgets.ranges.findings import (
    EFFECTS,
    effects_table,
    findings as found,
    lost_constraint,
    regions_table,
    set_point_in_words,
    tally,
    usual_stray,
)
from prefwidgets.ranges.model.molecules import structure_svg
from prefwidgets.ranges.results.read import RESULT_ID, STUDY_ID
from prefwidgets.ranges.settings import target_in_words
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Ball, Window
from prefwidgets.report.elements import paragraph, table

MOST_DRAWN = 12  # of one input's molecules


def findings(study: RangeStudy) -> list[str]:
    parts: list[str] = []
    for target in study.targets:
        together = isinstance(target, Ball) and len(target.outputs) > 1
        parts += [
            f"<h2>{escape(str(target.name))}</h2>",
            paragraph(
                f"{tally(study, target)}. The target is {target_in_words(target)}."
                + " Each ± holds when the other outputs are on target." * together
            ),
            *(paragraph(each.says) for each in found(study, target) if each.about != "regions"),
        ]
        if lost := lost_constraint(study):
            parts.append(paragraph(lost))
        else:
            parts += [
                _map(study, target),
                *(_recipe(study, target) if study._data.informs(target) else ()),
            ]
    if any(map(study._data.informs, study.targets)):
        parts += _model(study)
    return (parts or [paragraph("No target is set yet.")]) + _molecules(study)


def _recipe(study: RangeStudy, target: Ball | Window) -> list[str]:
    regions = study.regions(target)
    parts = ["<h3>Regions</h3>"]
    parts.append(table(regions_table(study, regions)) if regions else paragraph(regions.advice))
    if regions and regions[0].worst < USUAL_CHANCE:
        for safe in study.regions(target, throughout=True)[:1]:
            parts.append(paragraph(f"For {USUAL_CHANCE:.0%} or more throughout: {safe}."))
    stray = {} if study._domain.finite else usual_stray(study)
    return [*parts, paragraph(set_point_in_words(study, target, stray))]


def _molecules(study: RangeStudy) -> list[str]:
    """Those of the hits."""
    drawn = [
        f'<figure><img alt="" src="{data_uri("image/svg+xml", svg.encode())}">'
        f"<figcaption>{escape(name)}: {escape(smiles)}</figcaption></figure>"
        for name in study.molecules
        for smiles in study.hits()[name].dropna().unique()[:MOST_DRAWN]
        if (svg := structure_svg(smiles))
    ]
    return ["<h2>Molecules in the hits</h2>", *drawn] if drawn else []


def _model(study: RangeStudy) -> list[str]:
    check = study.check()
    return [
        "<h2>Effects</h2>",
        paragraph(EFFECTS),
        table(effects_table(study).rename_axis(None).map(lambda size: number(size, 2))),
        "<h2>Model check</h2>",
        *map(paragraph, [*check.table["says"], check.chances_say]),
    ]


def _map(study: RangeStudy, target: Ball | Window) -> str:
    """As SVG whose text is text, so that the reader's own fonts draw it, in any script."""
    from matplotlib import rc_context  # late, since exporting a table needs no picture

    from prefwidgets.ranges.maps import probability_map
    from prefwidgets.ranges.stills import still

    picture, svg = still(probability_map(study, target)), BytesIO()
    with rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        picture.savefig(svg, format="svg", dpi=130)
    return f'<img alt="The chance of a hit" src="{data_uri("image/svg+xml", svg.getvalue())}">'


def tables(study: RangeStudy) -> dict[str, Callable[[], pd.DataFrame]]:
    return {"hits": study.hits, "results": study.results_sheet, "batch": study.sheet}


def for_reading(study: RangeStudy, rows: pd.DataFrame) -> pd.DataFrame:
    """One of those tables without the columns that only a study reads, or that hold nothing."""
    limits = {name: f"limit_{name}" for name in study.outputs if f"limit_{name}" in rows}
    rows = rows.assign(**{k: rows[v].where(rows[v].notna(), rows[k]) for k, v in limits.items()})
    ours = [RESULT_ID, STUDY_ID, "proposed_for", *limits.values()]
    ours += ["failed"] * (not rows["failed"].any())
    rows = rows.drop(columns=ours, errors="ignore").dropna(axis=1, how="all")
    return rows if study._domain.finite else rows.set_axis(rows.index + 1)
