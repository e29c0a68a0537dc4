from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

pytest.importorskip("rdkit")

from rdkit import Chem, DataStructs
from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

import prefwidgets as pw
from prefwidgets.ranges.model.molecules import structure_svg, tanimoto
from prefwidgets.report.page import report_html

CORES = {"c1ccccc1": 10, "C1CCOCC1": 50, "C(=O)N(C)C": 90}
LIBRARY = pd.DataFrame(
    [("C" * k + core, y + k) for k in range(1, 9) for core, y in CORES.items()], columns=["m", "y"]
)
"""Made up: the core decides the output."""
HIGH = pw.Window({"y": (70, None)}, "high")


def test_the_similarity_is_rdkits():
    smiles = (*LIBRARY["m"], "O=C([O-])C.[K+]")
    prints = [
        GetMorganGenerator(2).GetSparseCountFingerprint(Chem.MolFromSmiles(s)) for s in smiles
    ]
    theirs = [DataStructs.BulkTanimotoSimilarity(each, prints) for each in prints]
    assert tanimoto("m", smiles) == pytest.approx(np.array(theirs))


@pytest.mark.parametrize("options", [LIBRARY[["m"]], {"m": [*LIBRARY["m"]]}], ids=["pool", "space"])
def test_an_untried_molecule_is_predicted_from_those_like_it(options):
    study = pw.RangeStudy(options, "y", HIGH, molecules="m", path="s.jsonl", seed=0)
    study.tell(LIBRARY.head(12))
    assert study.predict(LIBRARY.tail(12))[0]["y"].corr(LIBRARY["y"]) > 0.95
    assert pw.load("s.jsonl").ask(3)["m"].str.endswith("N(C)C").all()
    assert "Molecules in the hits" in report_html(study)


def test_molecules_that_the_pool_lacks_are_predicted_and_learned_from():
    pool, others = LIBRARY.head(12), LIBRARY.tail(12)
    study = pw.RangeStudy(pool, "y", molecules="m")
    study.tell(pool)
    assert study.predict(others)[0]["y"].corr(others["y"]) > 0.9
    (study := pw.RangeStudy(pool, "y", molecules="m")).warm_start(others)
    assert study.predict()[0]["y"].corr(pool["y"]) > 0.9
    with pytest.raises(ValueError, match="'C1CC'"):
        study.predict({"m": "C1CC"})


def test_structures_that_say_nothing_lose_their_weight():
    rng = np.random.default_rng(0)
    rows = LIBRARY.merge(pd.DataFrame({"x": [0, 1]}), how="cross")
    shares = []
    for y in (rows["y"], rng.normal(size=24).repeat(2)):
        study = pw.RangeStudy(rows, "y", molecules="m")
        study.tell(rows.assign(y=y + rng.normal(0, 0.1, 48)))
        identity, structure = study.fit().factors[0].process.kernel.weights.mean(0)[1:]
        shares.append(structure / (identity + structure))
    assert shares[0] > 0.85 and shares[1] < 0.6


@pytest.mark.parametrize(
    ("column", "molecules", "message"),
    [
        (["CCO", "C1CC", "CO gas", "N"], "m", "'m' should hold SMILES.*'C1CC', 'CO gas'"),
        ([1.5, 2, 3, 4], "m", "not a column of SMILES"),
        (["C", "N", "O", "S"], "n", "no column 'n'"),
    ],
)
def test_what_is_not_smiles_is_named(column, molecules, message):
    with pytest.raises(ValueError, match=message):
        pw.RangeStudy(pd.DataFrame({"m": column, "x": [0, 1, 0, 1]}), "y", molecules=molecules)


def test_a_drawing_has_a_line_for_each_bond():
    paths = ElementTree.fromstring(structure_svg("CCCC")).iter("{http://www.w3.org/2000/svg}path")
    assert sum("bond" in each.get("class", "") for each in paths) == 3
    assert structure_svg("<b>") is None


def test_one_molecule_written_two_ways_is_run_once():
    pool = pd.DataFrame({"m": ["CC(C)O", "OC(C)C", "CN", "CCCl"]})
    study = pw.RangeStudy(pool, "y", HIGH, molecules="m")
    study.tell(pool.assign(y=[80, None, 5, None]))
    assert study.ask(4)["m"].tolist() == ["CCCl"]
    assert study.predict()[0]["y"][1] == pytest.approx(study.predict()[0]["y"][0])


def test_a_space_predicts_a_molecule_that_it_does_not_list():
    listed = ["CCCCO", "CCCCCCO", "c1ccccc1Cl", "Cc1ccccc1Cl"]
    study = pw.RangeStudy({"m": listed, "t": (0.0, 1.0)}, "y", HIGH, molecules="m")
    study.tell(pd.DataFrame({"m": listed, "t": 0.5, "y": [80, 85, 10, 5]}))
    alcohol, arene = study.predict(pd.DataFrame({"m": ["CCCCCO", "Clc1ccccc1Cl"], "t": 0.5}))[0][
        "y"
    ]
    assert alcohol > 55 > 35 > arene
