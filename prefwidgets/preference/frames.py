"""An analysis as the tables that users get: its answers, its ranking, and scores of any options."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pandas as pd
import scipy

from prefwidgets.domain.base import key_now
from prefwidgets.domain.features import as_frame
from prefwidgets.domain.values import plain
from prefwidgets.numerics import Bools, Ints
from prefwidgets.preference.analysis import Analysis
from prefwidgets.preference.crowd.likelihood import LOGITS
from prefwidgets.preference.crowd.logit import Logit
from prefwidgets.preference.models.posterior import Rows

MOST_OFFERED, DRAWS = 2000, 2000


def answers(analysis: Analysis) -> pd.DataFrame:
    """The columns `count` and `ranking` are there only if some answer has one."""
    given, public = analysis.answers.values(), cache(analysis.domain.public)
    columns: dict[str, list[Any]] = {
        "left": [public(a.left) for a in given],
        "right": [public(a.right) for a in given],
        "choice": [a.choice for a in given],
        "winner": [public(a.winner) if a.decisive else None for a in given],
        "loser": [public(a.loser) if a.decisive and len(a.picked) != 1 else None for a in given],
        "rater": [a.rater for a in given],
    }
    if any(a.times != 1 for a in given):
        columns["count"] = [a.times for a in given]
    if any(a.ranking or a.offered for a in given):
        called = cache(analysis.domain.called)
        columns["ranking"] = [a.in_order(called) if a.options[2:] else None for a in given]
    return pd.DataFrame(columns, pd.Index([*analysis.answers], name="answer"), dtype=object)


def ranking(analysis: Analysis) -> pd.DataFrame:
    index = pd.RangeIndex(len(analysis.options), name="option")
    options = analysis.domain.frame_of(analysis.options, index)
    wins, losses = _record(analysis)
    found = _scores(analysis, analysis.rows, options.index).assign(wins=wins, losses=losses)
    clashes = {name: f"{name} (option)" for name in found}
    ranked = pd.concat([found, options.rename(columns=clashes)], axis=1).iloc[analysis.order]
    return ranked.assign(mean=ranked["mean"].cummin())  # equals may differ in the last digit


def scores(analysis: Analysis, options: pd.DataFrame | Sequence[Any]) -> pd.DataFrame:
    return _scores(analysis, *rows_of(analysis, options))


def probability(analysis: Analysis, options: pd.DataFrame | Sequence[Any], rater: Any) -> pd.Series:
    rows, index = rows_of(analysis, options)
    survey, raters, rater = analysis.survey, analysis.pairs.raters, plain(rater)
    if rater is not None and rater not in raters:
        raise ValueError(f"There is no rater {rater!r}. Use one such as {raters[:5]}.")
    if not 0 < len(index) <= MOST_OFFERED:
        raise ValueError(f"Offer from 1 to {MOST_OFFERED:,} options together, not {len(index):,}.")
    none = _none_of_these(analysis, options, rows)
    if analysis.is_survey and len(survey.positions) > 1:
        chances = survey.shares(rows, none, rater if rater in survey.positions else None)
    else:
        draws = analysis.posterior.moments(rows, rows).draws(DRAWS)
        mirrored = np.vstack([draws, 2 * analysis.posterior.mean(rows) - draws])
        if none.any() and isinstance(logit := analysis.posterior, Logit):
            mirrored[:, none] = logit.columns[logit.count] @ logit.weights / LOGITS
        chances = scipy.special.softmax(LOGITS * mirrored, 1).mean(0)
    # An option that is offered twice has the same chance each time.
    same = pd.DataFrame(rows.codes).assign(id=rows.ids.clip(-1))
    chances = pd.Series(chances).groupby([same[c] for c in same], dropna=False).transform("mean")
    return chances.set_axis(index).rename("probability")


def _none_of_these(analysis: Analysis, options: pd.DataFrame | Sequence[Any], rows: Rows) -> Bools:
    """A row of blanks or, failing that, of zeros, as a survey's own table may write it."""
    new = (rows.ids < 0) & analysis.anyone_chose_none
    blank, features = new & np.isnan(rows.codes).all(1), analysis.domain.features
    if blank.any() or not new.any():
        return blank
    cells = as_frame(options)[[feature.name for feature in features]]
    zeros = new & (cells.isin([0, "0"]) | cells.isna()).all(axis=1).to_numpy()
    low, high = np.array([(feature.low, feature.high) for feature in features]).T
    if ((low <= rows.codes[zeros]) & (rows.codes[zeros] <= high)).all(1).any():
        raise ValueError(
            "A row has only zeros. If it is “none of these”, make its cells blank. If it is an "
            "option, add a row of blanks for “none of these”."
        )
    return zeros


def rows_of(analysis: Analysis, options: pd.DataFrame | Sequence[Any]) -> tuple[Rows, pd.Index]:
    """Options as the models see them, and their index. They may be given by their keys alone.

    A row is one of the study's own if it has that one's features and its key, or in a study with no
    keys its features alone. What the answers say of that very option then counts too.
    """
    domain, ours = analysis.domain, analysis.rows
    if isinstance(options, list | tuple | pd.Index) and all(map(pd.api.types.is_scalar, options)):
        options = domain.frame_of([*map(domain.find, options)], pd.Index(options))
    options = as_frame(options)
    codes = domain.codes_in(options)
    by_content = {} if domain.keyed else _by_content(analysis)
    ids = -1 - np.arange(len(codes))
    for k, (key, row) in enumerate(zip(options.index, codes + 0.0, strict=True)):
        own = analysis.numbers.get(plain(key))
        if own is not None and np.array_equal(ours.codes[own], row, equal_nan=True):
            ids[k] = own
        elif len(row):
            ids[k] = by_content.get(row.tobytes(), -1 - k)
    return Rows(codes, ids), options.index


@lru_cache(1)
def _by_content(analysis: Analysis) -> dict[bytes, int]:
    return {row.tobytes(): k for k, row in enumerate(analysis.rows.codes + 0.0)}


def _scores(analysis: Analysis, rows: Rows, index: pd.Index) -> pd.DataFrame:
    mean, sd = analysis.utilities(rows)
    return pd.DataFrame({"mean": mean, "sd": sd, "leaf": analysis.tree.route(rows.codes)}, index)


def _record(analysis: Analysis) -> Ints:
    """Each option's wins and losses. In a ranking it beats every option below it."""
    numbers = {option: analysis.numbers[key_now(option)] for option in analysis.options}
    wins, losses = [0.0] * len(numbers), [0.0] * len(numbers)
    for answer in analysis.answers.values():
        above, below = 0, len(answer.options)
        for place in answer.places:
            below -= len(place)
            for option in place:
                wins[numbers[option]] += answer.times * below
                losses[numbers[option]] += answer.times * above
            above += len(place)
    return np.round([wins, losses]).astype(np.intp)
