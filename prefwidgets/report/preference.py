"""What a preference study's report says and shows."""

from collections.abc import Callable
from html import escape

import pandas as pd

from prefwidgets.preference.explanation.pictures import reasons_in_pictures
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.preference.verdict import verdict
from prefwidgets.report.elements import paragraph


def findings(study: PreferenceStudy) -> list[str]:
    tree = study.diagram(before=study.tree).svg()
    favourite = study._analysis.wording.favourite
    if (said := verdict(study)) is None:
        return [paragraph("No option is ahead yet."), tree]
    return [
        paragraph(f"The {favourite} is {said.favourite}. {said.sure} {said.why}"),
        "<h2>The tree</h2>",
        tree,
        paragraph(said.trust),
        "<h2>Reasons</h2>",
        *reasons(study),
    ]


def reasons(study: PreferenceStudy) -> list[str]:
    shown = reasons_in_pictures(study._analysis)
    effects = "".join(
        _figure(f"{each['name']}: {each['says']}. It is {each['evidence']}.", each["picture"])
        for each in shown["effects"]
    )
    return [
        effects,
        paragraph(shown["others"]),
        *(_figure(each["says"], each["picture"]) for each in shown["tradeOffs"]),
        *map(paragraph, shown["doubts"]),
    ]


def _figure(caption: str, svg: str) -> str:
    style = "display: inline-block; width: 15em; margin: 0 2em 1em 0; vertical-align: top"
    return f'<figure style="{style}">{svg}<figcaption>{escape(caption)}</figcaption></figure>'


def tables(study: PreferenceStudy) -> dict[str, Callable[[], pd.DataFrame]]:
    return {
        "ranking": study.ranking,
        "reasons": study.reasons,
        "rules": lambda: study.tree.leaves,
        "answers": lambda: _labelled(study),
    }


def _labelled(study: PreferenceStudy) -> pd.DataFrame:
    """The answers, with a space's options in words."""
    label, option = study._domain.label, study._domain.option
    return study.answers.map(lambda cell: label(option(cell)) if isinstance(cell, dict) else cell)
