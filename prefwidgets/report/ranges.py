"""What a range study's report says and shows."""

import warnings
from collections.abc import Iterator
from html import escape
from io import BytesIO

import pandas as pd

from prefwidgets.files import data_uri
from prefwidgets.ranges import findings
from prefwidgets.ranges.explanation.regions import USUAL_CHANCE
from prefwidgets.ranges.model.molecules import structure_svg
from prefwidgets.ranges.results.read import RESULT_ID, STUDY_ID
from prefwidgets.ranges.settings import target_in_words
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Ball, Window
from prefwidgets.ranges.wording import number
from prefwidgets.report.elements import paragraph, table

MOST_DRAWN = 12  # of one input's molecules


def sections(study: RangeStudy) -> list[str]:
    parts = [part for target in study.targets for part in _target(study, target)]
    if any(map(study._data.informs, study.targets)):
        parts += _model(study)
    return (parts or [paragraph("No target is set yet.")]) + _molecules(study)


def _target(study: RangeStudy, target: Ball | Window) -> Iterator[str]:
    about = f"{findings.tally(study, target)}. The target is {target_in_words(target)}."
    if isinstance(target, Ball) and len(target.outputs) > 1:
        about += " Each ± holds when the other outputs are on target."
    yield f"<h2>{escape(str(target.name))}</h2>"
    yield paragraph(about)
    yield from (paragraph(f.says) for f in findings.findings(study, target) if f.about != "regions")
    lost = findings.lost_constraint(study)
    yield paragraph(lost) if lost else _map(study, target)
    if lost or not study._data.informs(target):
        return

    regions = study.regions(target)
    rows = [(region.says, region._test_in_words) for region in regions]
    numbered = pd.DataFrame(rows, range(1, len(rows) + 1), ["region", "to test it, run"])
    yield "<h3>Regions</h3>"
    yield table(numbered) if regions else paragraph(regions.advice)
    if regions and regions[0].worst < USUAL_CHANCE:
        for safe in study.regions(target, throughout=True)[:1]:
            yield paragraph(f"For {USUAL_CHANCE:.0%} or more throughout: {safe}.")
    stray = {} if study._domain.finite else findings.usual_stray(study)
    yield paragraph(findings.set_point_in_words(study, target, stray))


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
    effects = findings.effects_table(study).rename_axis(None).map(number, digits=2)
    check = study.check()
    verdicts = [*check.table["says"], check.chances_say]
    parts = ["<h2>Effects</h2>", paragraph(findings.EFFECTS), table(effects)]
    return [*parts, "<h2>Model check</h2>", *map(paragraph, verdicts)]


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


def for_reading(study: RangeStudy, rows: pd.DataFrame) -> pd.DataFrame:
    """An exported table without the columns that only a study reads, or that hold nothing."""
    limits = {name: f"limit_{name}" for name in study.outputs if f"limit_{name}" in rows}
    rows = rows.assign(**{k: rows[v].where(rows[v].notna(), rows[k]) for k, v in limits.items()})
    ours = [RESULT_ID, STUDY_ID, "proposed_for", *limits.values()]
    ours += ["failed"] * (not rows["failed"].any())
    rows = rows.drop(columns=ours, errors="ignore").dropna(axis=1, how="all")
    return rows if study._domain.finite else rows.set_axis(rows.index + 1)
