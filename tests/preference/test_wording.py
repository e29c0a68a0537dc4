import re

import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw
from prefwidgets.domain.features import Feature
from prefwidgets.preference.verdict import verdict
from prefwidgets.preference.wording import wording_of
from prefwidgets.report.preference import findings


@pytest.mark.parametrize(
    ("phrase", "favourite", "worst", "falling"),
    [
        (None, "favourite", "worst", "less is better"),
        (" more  urgent", "most urgent", "least urgent", "lower is more urgent"),
        ("less risky", "least risky", "most risky", "lower is less risky"),
        ("worse", "top option", "lowest", "lower is worse"),
    ],
)
def test_a_comparative_gives_every_form(phrase, favourite, worst, falling):
    words = wording_of({"winner_is": phrase})
    said = words.favourite, words.worst, words.direction(Feature("age", "number"), -1)
    assert said == (favourite, worst, falling)


@pytest.mark.parametrize("phrase", [" ", 3, "much " * 9])
def test_what_is_no_short_phrase_is_refused(phrase):
    with pytest.raises(ValueError, match="more urgent"):
        wording_of({"winner_is": phrase})


def test_a_triage_study_never_speaks_of_liking():
    rng = np.random.default_rng(0)
    cases = pd.DataFrame({"bleeding": rng.random(40) < 0.5, "pulse": rng.integers(50, 150, 40)})
    study, said = pw.PreferenceStudy(cases, seed=0, winner_is="more urgent"), []
    for _ in range(24):
        said.append(study.ask().reason)
        pw.Respondent(2 * cases["bleeding"] + cases["pulse"] / 50).answer(study)
    text = " ".join([*said, *verdict(study)[:2], *findings(study)])
    assert not re.search(r"\blik(ed?|ing)\b|avourite|better|\bbest|taste", text)
    for phrase in ("The most urgent is", "yes is more urgent", "higher is more urgent"):
        assert phrase in text
