"""What a range study's report says and shows."""

import warnings
from collections.abc import Callable
from html import escape
from io import BytesIO

import pandas as pd

from prefwidgets.files import data_uri
from prefwidgets.ranges.figures.wording import number
from prefwidgets.ranges.findings import (
    EFFECTS,
    NO_REGION,
    effects_table,
    findings as found,
    regions_table,
    tally,
)
from prefwidgets.ranges.settings import target_in_words
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Ball, Window
from prefwidgets.report.elements import paragraph, table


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
            _map(study, target),
        ]
        if study.informs(target):
            regions = regions_table(study, target)
            parts += ["<h3>Regions</h3>", table(regions) if len(regions) else paragraph(NO_REGION)]
    if any(map(study.informs, study.targets)):
        parts += _model(study)
    return parts or [paragraph("No target is set yet.")]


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
