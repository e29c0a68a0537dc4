"""Eleven real screens in which every experiment was run, for the benchmarks.

They are from EDBO and Olympus (MIT), and from the Doyle lab's collection (CC BY 4.0), whose
README credits each.
"""

from typing import NamedTuple

import pandas as pd

from prefwidgets.datasets.labs import ARYLATION, OLYMPUS
from prefwidgets.datasets.sources import GITHUB, Source

DOYLE = Source(
    "labs",
    f"{GITHUB}/doyle-lab-ucla/ochem-data/e739f4d4d2002218fd225de5e8b2e6c235cabd6b/deebo",
    {
        "amidation.csv": "e77f6a498387888eec63423265d6feb9d8b1ff9299b8afbc3bcc1218a7e5857a",
        "aryl-scope-ligand.csv": "c522309d47837fc8b01219d4a67672837608ae7ed08e1010305ffef1eb363f90",
        "deoxyf.csv": "1c6b0f2401e2d945fc8f0fc0a905249eb2eb7e42fdc92782e85ab2cbb4c90e85",
        "merck-cn.csv": "aee7489f19590dcb3c222269f8cbe614fb08f79544c108f8bbf236e2e339bf3d",
        "nib-etoh.csv": "d5216a673eefbaacc4ae961f4ff6acb73dbc1c83e37d0548fa7eaf84bbe5607c",
        "nib-meoh.csv": "be9fccf4c4bee7fa2b868cbbf5e813d2a29765e4ffc1f92c84b450c8381d5f99",
    },
)


class Layout(NamedTuple):
    source: Source
    file: str
    inputs: list[str] | int
    """Their headers, or how many there are in a file with none. The output then comes next."""
    output: str = "yield"
    sign: int = 1


SCREENS = {
    "amidation": Layout(
        DOYLE,
        "amidation.csv",
        [f"{k}_smiles" for k in ("base", "solvent", "activator", "nucleophile")],
    ),
    "arylation": Layout(
        ARYLATION,
        "arylation.csv",
        ["Base_SMILES", "Ligand_SMILES", "Solvent_SMILES", "Concentration", "Temp_C"],
    ),
    "barrel": Layout(OLYMPUS, "crossed_barrel.csv", 4),
    "deoxyf": Layout(DOYLE, "deoxyf.csv", ["base_smiles", "fluoride_smiles", "substrate_smiles"]),
    "hplc": Layout(OLYMPUS, "hplc.csv", 6),
    "lasers": Layout(OLYMPUS, "dye_lasers.csv", 3),
    "merck": Layout(
        DOYLE, "merck-cn.csv", ["electrophile", "nucleophile", "catalyst", "base"], "relative_count"
    ),
    "nib": Layout(DOYLE, "nib-etoh.csv", ["electrophile_id", "ligand_name"]),
    "oer": Layout(OLYMPUS, "oer.csv", 6, sign=-1),
    "oer3851": Layout(OLYMPUS, "oer_plate_3851.csv", 6, sign=-1),
    "scope": Layout(
        DOYLE,
        "aryl-scope-ligand.csv",
        ["ligand_smiles", "electrophile_smiles", "nucleophile_smiles"],
    ),
}
NIB_IN_METHANOL = SCREENS["nib"]._replace(file="nib-meoh.csv")


def load_screen(layout: Layout) -> pd.DataFrame:
    """The inputs, and then `y`, of which more is better. Repeats are averaged."""
    path, inputs, output = layout.source.fetch(layout.file, None), layout.inputs, layout.output
    if isinstance(inputs, int):
        table = pd.read_csv(path, header=None).add_prefix("x")
        inputs, output = [*table][:inputs], f"x{inputs}"
    else:
        table = pd.read_csv(path)
    return (layout.sign * table.groupby(inputs)[output].mean()).rename("y").reset_index()
