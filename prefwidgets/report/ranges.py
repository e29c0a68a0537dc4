"""What a range study's report says and shows."""

from collections.abc import Callable
from io import BytesIO
from textwrap import shorten

import pandas as pd

from prefwidgets.files import data_uri
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Ball, Window
from prefwidgets.report.elements import paragraph


def findings(study: RangeStudy) -> list[str]:
    from prefwidgets.ranges.maps import probability_map
    from prefwidgets.ranges.stills import still

    parts = []
    for target in study.targets:
        hits = len(study.hits(target.name))
        still(probability_map(study, target)).savefig(picture := BytesIO(), format="png", dpi=130)
        source = data_uri("image/png", picture.getvalue())
        parts += [
            paragraph(
                f"{hits} of {len(study.results)} results meet {target.name}: {_in_words(target)}."
            ),
            f'<img alt="The chance of a hit" src="{source}">',
        ]
    return parts or [paragraph("No target is set yet.")]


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


def tables(study: RangeStudy) -> dict[str, Callable[[], pd.DataFrame]]:
    return {"hits": study.hits, "results": study.results_sheet, "batch": study.sheet}
