from hashlib import sha256
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from prefwidgets import datasets
from prefwidgets.datasets import candy, labs, messages, pools
from prefwidgets.datasets.sources import Source

BENCHMARKS_ALONE = {"oer_plate_3851.csv", "crossed_barrel.csv", "dye_lasers.csv", "hplc.csv"}


@pytest.mark.parametrize(
    "source",
    [
        candy.SOURCE,
        pools.SOURCE,
        messages.VIGNETTES,
        labs.SLUMP,
        labs.ARYLATION,
        labs.OLYMPUS,
        labs.BOXCRETE,
    ],
)
def test_the_pinned_hashes_are_those_of_the_real_files(source, need_data):
    folder = need_data(source.name)
    here = {file: path for file in source.sha256 if (path := folder / Path(file).name).exists()}
    assert source.sha256.keys() - here.keys() <= BENCHMARKS_ALONE
    for file, path in here.items():
        assert sha256(path.read_bytes()).hexdigest() == source.sha256[file]


def test_candy(need_data):
    data = datasets.load_candy(need_data("candy"))
    assert data.items.shape == (85, 11)
    assert data.winpercent.idxmax() == "Reese's Peanut Butter cup"
    assert data.items.loc["Snickers", ["nuts", "nougat", "fruity"]].tolist() == [True, True, False]


def test_slump(need_data):
    data = datasets.load_slump(need_data("slump"))
    assert data.designs.shape == (103, 7)
    assert data.designs.loc[1, ["cement", "water"]].tolist() == [273, 210]
    assert data.outputs.loc[1].to_dict() == {"slump": 23, "flow": 62, "strength": 34.99}


def test_the_arylation_screen_has_every_combination_of_named_reagents(need_data):
    screen = datasets.load_arylation(need_data("labs"))
    assert screen.designs.nunique().tolist() == [4, 12, 4, 3, 3]
    assert {*screen.designs.iloc[:, :3].to_numpy().ravel()} == {*labs.REAGENTS.values()}
    first = screen.measure(screen.designs.head(1)).iloc[0].tolist()
    assert first == ["KOAc", "BrettPhos", "DMAc", 0.1, 105, 5.47]


def test_the_other_lab_tables(need_data):
    folder = need_data("labs")
    metals = datasets.load_catalysts(folder).designs
    assert len(metals) == 2121 and np.allclose(metals.sum(axis=1), 1)
    assert datasets.load_lipid_particles(folder).designs.nunique().tolist() == [4, 3, 4, 4, 4]
    concrete = datasets.load_boxcrete(folder)
    assert concrete.designs.index.is_unique
    assert concrete.outputs.loc["M1 day 3", ["strength", "carbon"]].tolist() == [7518, 322]


@pytest.mark.parametrize("name", pools.POOLS)
def test_each_target_is_the_output_of_some_row_of_its_pool(name, need_data):
    folder = need_data("range-pools")
    pool, targets = datasets.load_pool(name, folder), datasets.load_targets(name, folder)
    assert pool.features.index.equals(pool.outputs.index)
    assert len(targets.centres) == 5
    for _, centre in targets.centres.iterrows():
        assert (pool.outputs - centre).abs().max(axis=1, skipna=False).min() < 1e-6


def test_the_strongest_band_lies_at_the_peak_of_the_spectrum(need_data):
    pool = datasets.load_pool("tddft", need_data("range-pools"))
    band = 2.4797 + pool.outputs["centre 1"] * (5.1660 - 2.4797)
    assert (band - 1239.84 / pool.spectra.idxmax(axis=1)).abs().median() < 0.02
    assert pool.smiles.index.equals(pool.features.index)


def test_published_scores(need_data):
    scores = datasets.load_published_scores(need_data("range-pools"))
    assert {"task", "acquisition", "mean"} <= set(scores)


def test_unknown_names_list_the_choices():
    for load, choice in [
        (datasets.load_pool, "tddft"),
        (datasets.load_targets, "branin"),
        (datasets.load_gapminder, "2007"),
        (datasets.load_pmr_pool, "dev"),
    ]:
        with pytest.raises(ValueError, match=choice):
            load("nothing")


def test_vignettes(need_data):
    data = datasets.load_vignettes(need_data("triage"))
    assert data.levels.value_counts().to_dict() == {1: 12, 2: 12, 3: 12, 4: 12}
    assert data.levels[data.diagnoses == "Stroke"].tolist() == [1]
    assert not data.messages.str.contains("Emergent|Self-care|Stroke").any()


def test_gapminder():
    countries = datasets.load_gapminder()
    assert countries.shape == (142, 4)
    assert countries["life expectancy"].idxmax() == "Japan"


@pytest.fixture
def made_up_survey(tmp_path):
    """One invented respondent, in the survey's layout."""
    files = {
        "sushi3.idata": "".join(f"{i}\ts{i}\t0\t1\t11\t0.5\t2\t1.5\t0.8\n" for i in range(100)),
        "sushi3.udata": "77\t1\t5\t300\t26\t6\t1\t13\t3\t0\t1\n",
        "sushi3a.5000.10.order": "10 1\n0 10 9 8 7 6 5 4 3 2 1 0\n",
        "sushi3b.5000.10.order": "100 1\n0 10 9 8 7 6 5 4 3 2 1 0\n",
        "sushi3b.5000.10.score": "0 4" + " -1" * 98 + "\n",
    }
    with ZipFile(tmp_path / "survey.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(f"sushi3-2016/{name}", content)
    return tmp_path / "survey.zip"


def test_sushi_codes_become_words(made_up_survey, monkeypatch):
    monkeypatch.delenv("PREFWIDGETS_DATA", raising=False)
    monkeypatch.setattr(Source, "download", lambda *_: made_up_survey)
    data = datasets.load_sushi()
    assert data.items.loc["s0"].tolist() == [True, False, "vegetables", 3.5, 2, 1.5, 0.8]
    person = ["female", "60+", "Kinki", "west", "Kanto and Shizuoka", "east", True]
    assert data.respondents.loc[0].tolist() == person
    assert data.orders_a.loc[0, :5].tolist() == ["s29", "s26", "s8", "s7", "s6"]
    assert data.orders_b.loc[0, :5].tolist() == ["s9", "s8", "s7", "s6", "s5"]
    assert data.scores_b.loc[0].dropna().to_dict() == {"s0": 0, "s1": 4}


def test_the_real_sushi_survey(need_data):
    data = datasets.load_sushi(need_data("sushi3-2016"))
    assert data.orders_a.shape == data.orders_b.shape == (5000, 10)
    assert (data.orders_a[1].mode()[0], data.orders_a[10].mode()[0]) == ("toro", "kappa_maki")
    assert data.items.loc["toro", "oiliness"] > 3 > 1 > data.items.loc["kappa_maki", "oiliness"]


def save_split(split, **columns):
    Path("data").mkdir()
    pd.DataFrame(columns).to_parquet(f"data/{split}-00000-of-00001.parquet")


def test_pmr_pairs_name_each_post_once():
    sides = {"chosen": ["a", "b"], "rejected": ["b", "c"], "difficulty": ["hard", "easy"]}
    save_split("test", chosen_level=[1, 2.5], rejected_level=[2.5, 6], **sides)
    data = datasets.load_pmr_pairs(".")
    assert dict(zip(data.messages, data.levels, strict=True)) == {"a": 1, "b": 2.5, "c": 6}
    assert data.pairs.to_numpy().tolist() == [[0, 1, "hard"], [1, 2, "easy"]]


def test_a_pmr_inbox_keeps_only_the_message():
    save_split("INBOX_B", text=["### Record:\nage 40\n### Patient Message:\nHello"], level=["3"])
    data = datasets.load_pmr_inbox("INBOX_B", ".")
    assert (data.messages.tolist(), data.levels.tolist()) == (["Hello"], [3])


def test_another_pmr_layout_is_named():
    save_split("dev", text=["a"], levels=[1])
    with pytest.raises(ValueError, match="no column 'level'"):
        datasets.load_pmr_pool("dev", ".")


def test_the_made_up_inbox_has_stored_answers_to_the_present_questions():
    inbox = datasets.made_up_inbox()
    table = datasets.stored_labels(inbox.messages).table
    assert table.shape == (32, 10)
    assert table.notna().all(axis=None)
    assert table.loc[inbox.messages.str.contains("pressure in my chest"), "chest pain"].item()
    with pytest.raises(ValueError, match="stored for message 'm01'"):
        datasets.stored_labels(inbox.messages + " Edited.")


def test_espresso_is_repeatable_and_noisy():
    machine = datasets.simulated_espresso()
    shot = {"grind": 8, "temperature": 92.0, "water": 40, "roast": "dark"}
    batch = pd.DataFrame([shot] * 400).assign(proposal=range(400))
    measured = machine.measure(batch)
    assert list(measured) == [*machine.space, "proposal", *machine.outputs]
    pd.testing.assert_frame_equal(machine.measure(batch[5:9]), measured[5:9])
    assert not measured.equals(datasets.simulated_espresso(seed=1).measure(batch))
    errors = measured[machine.outputs] - machine.truth(batch)
    np.testing.assert_allclose(errors.std(), [0.2, 0.15], rtol=0.15)
    assert machine.measure(batch[:0]).empty
