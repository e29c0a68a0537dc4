"""What a preference study's report says and shows."""

from collections.abc import Callable

import pandas as pd

from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.preference.verdict import verdict
from prefwidgets.report.elements import paragraph


def findings(study: PreferenceStudy) -> list[str]:
    said = verdict(study)
    conclusion = (
        f"The favourite is {said.favourite}. {said.sure} {said.share}"
        if said
        else "No favourite yet."
    )
    return [paragraph(conclusion), study.diagram(before=study.tree).svg()]


def tables(study: PreferenceStudy) -> dict[str, Callable[[], pd.DataFrame]]:
    return {
        "ranking": study.ranking,
        "rules": lambda: study.tree.leaves,
        "answers": lambda: _labelled(study),
    }


def _labelled(study: PreferenceStudy) -> pd.DataFrame:
    """The answers, with a space's options in words."""
    label, option = study.domain.label, study.domain.option
    return study.answers.map(lambda cell: label(option(cell)) if isinstance(cell, dict) else cell)
