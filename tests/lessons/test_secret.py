from itertools import permutations

import pytest

import prefwidgets as pw

FLATS = pw.datasets.made_up_flats(40)


@pytest.mark.parametrize("seed", range(3))
def test_the_utility_follows_the_rule_that_the_reader_is_told(seed):
    secret = pw.lessons.secret_taste(FLATS, seed)
    sign = 1 if "higher" in str(secret) else -1
    rule = dict(
        zip(
            FLATS.index,
            zip(FLATS[secret.flag], sign * FLATS[secret.number], strict=True),
            strict=True,
        )
    )
    utility = secret.utility.to_dict()
    assert all((rule[a] > rule[b]) == (utility[a] > utility[b]) for a, b in permutations(rule, 2))


def test_the_check_sets_the_secret_beside_the_tree():
    secret, study = pw.lessons.secret_taste(FLATS), pw.PreferenceStudy(FLATS, seed=0)
    assert set(secret.check(study)["split"]) == {"none"}
    pw.Respondent(secret.utility).answer(study, 30)
    table = secret.check(study)
    assert table["in the secret"].equals(table["split"] == "firm")
