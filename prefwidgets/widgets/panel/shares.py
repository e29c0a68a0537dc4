"""The share simulator: a few options whose features can be changed, and who would choose each."""

import numpy as np
import pandas as pd

from prefwidgets.domain.features import Feature
from prefwidgets.domain.values import plain
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.widgets.base import Json

MOST_OPTIONS, MOST_LISTED = 5, 500


def market(study: PreferenceStudy) -> Json:
    """The controls, and to start from, the options of the first question.

    Options that have no features are picked by name.
    """
    domain, first = study._domain, next(iter(study._analysis.answers.values()))
    options = [*first.options][:MOST_OPTIONS]
    if not domain.features:
        listed = dict.fromkeys([*options, *[*domain.positions][:MOST_LISTED]])
        controls = [{"label": "option", "choices": [(key, domain.label(key)) for key in listed]}]
        return {"controls": controls, "options": [[key] for key in options]}
    seen = study._analysis.rows.codes.T
    rows = [zip(domain.features, codes, strict=True) for codes in domain.codes_of(options)]
    return {
        "controls": [*map(_control, domain.features, seen)],
        "options": [
            [plain(each.value(np.nan_to_num(c, nan=each.low))) for each, c in row] for row in rows
        ],
    }


def shares(study: PreferenceStudy, options: list[list[Json]]) -> list[float]:
    """Of new people. Where the survey offered "none of these", its share comes last."""
    if not (features := study._domain.features):
        return study.probability([study._domain.public(key) for [key] in options]).tolist()
    none = study._analysis.anyone_chose_none
    offered = pd.DataFrame(options, columns=[each.name for each in features])
    return study.probability(offered.reindex(range(len(options) + none))).tolist()


def _control(feature: Feature, codes: np.ndarray) -> Json:
    codes = np.unique(codes[~np.isnan(codes)])
    if feature.kind == "number":
        step = None if (codes % 1).any() else 1
        scale = {"low": feature.low, "high": feature.high, "step": step}
        return {"label": str(feature.name), "scale": scale}
    values = map(feature.value, range(len(feature.levels)) if feature.levels else codes)
    return {"label": str(feature.name), "choices": [(plain(x), feature.show(x)) for x in values]}
