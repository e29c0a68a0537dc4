import pytest

from prefwidgets.domain.features import Feature
from prefwidgets.preference.wording import wording_of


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
