"""Tables from real laboratories. The slump test is under CC BY 4.0, and the others under MIT."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from prefwidgets.datasets.sources import GITHUB, Folder, Source

ARYLATION = Source(
    "labs",
    f"{GITHUB}/b-shields/edbo/9b41eac3f6d9e520547702fd5b0c7ef6441625a4/experiments/data",
    {"arylation.csv": "2e07b31fdc537098feb11cbf53dacdbaeffcb946b565144d77edaeb8d97bddfd"},
    {"arylation.csv": "direct_arylation/experiment_index.csv"},
)
OLYMPUS = Source(
    "labs",
    f"{GITHUB}/aspuru-guzik-group/olympus/440b6b58ebfcaa2391cff7e94b570fb4fda98d68/src/olympus/datasets",
    {
        "oer.csv": "3c70049ccfdd11bc05d1777421fc4c724d2b2d4a86c12b8759079609912cfade",
        "lnp3.csv": "69e8847e30f8b8b8720884676cd20d354152b7093309d278ee9910f9924b48ba",
        "oer_plate_3851.csv": "e2212be9cc5c866fa98dcb9513fca63946003f317688cb025bd0d648d8c3caab",
        "crossed_barrel.csv": "b68b93b81cdc44b0a260146a756a55dd71cab4ddbdf171628d51bef6d1e67552",
        "dye_lasers.csv": "3441ee47c3fd12c963a8b506f7085bc483d22858ea29c012ff19f2e996d85c2e",
        "hplc.csv": "9c94222798229c1391f75445f44d9c0ed285e83c1b1e0608ab76b28bf05decef",
    },
    {"oer.csv": "dataset_oer_plate_3496/data.csv"}
    | {
        f"{name}.csv": f"dataset_{name}/data.csv"
        for name in ("lnp3", "oer_plate_3851", "crossed_barrel", "dye_lasers", "hplc")
    },
)
BOXCRETE = Source(
    "labs",
    f"{GITHUB}/facebookresearch/SustainableConcrete/766127666a1bcb55efcfa4e0f63719009a32db93/data",
    {"boxcrete.csv": "a0b16dfe064068e6d13195805d942a86e8999a7e5ef715b3be8230b1228f8770"},
    {"boxcrete.csv": "boxcrete_data.csv"},
)
SLUMP = Source(
    "slump",
    f"{GITHUB}/natalipivnitskaya/Strength-of-Concrete-Analysis/af94fa906c502a30eec879c9c5491cd12c4c9a50/data",
    {"slump_test.data": "6745397c9c9d9aa37c59c554d6d866f7975decddeb3a140a485b0862fca11d70"},
)

# The file gives each reagent as SMILES. These are the names in Shields and others' paper.
REAGENTS = {
    "O=C([O-])C.[K+]": "KOAc",
    "O=C([O-])C.[Cs+]": "CsOAc",
    "O=C([O-])C(C)(C)C.[K+]": "KOPiv",
    "O=C([O-])C(C)(C)C.[Cs+]": "CsOPiv",
    "CC(N(C)C)=O": "DMAc",
    "CC1=CC=C(C)C=C1": "p-xylene",
    "CCCC#N": "BuCN",
    "CCCCOC(C)=O": "BuOAc",
    "CC(C)(C)P(C1=CC=CC=C1)C(C)(C)C": "PPhtBu2",
    "CC(C)C1=CC(C(C)C)=C(C(C(C)C)=C1)C2=C(P(C3CCCCC3)C4CCCCC4)C(OC)=CC=C2OC": "BrettPhos",
    "CC(C1=C(C2=CC=CC=C2P(C3CCCCC3)C4CCCCC4)C(C(C)C)=CC(C(C)C)=C1)C": "XPhos",
    "CC(OC1=C(P(C2CCCCC2)C3CCCCC3)C(OC(C)C)=CC=C1)C": "GorlosPhos",
    "CN(C)C1=CC=CC(N(C)C)=C1C2=CC=CC=C2P(C(C)(C)C)C3=CC=CC=C3": "tBPh-CPhos",
    "CP(C)C1=CC=CC=C1": "PPhMe2",
    "CP(C1=CC=CC=C1)C2=CC=CC=C2": "PPh2Me",
    "C[C@]1(O2)O[C@](C[C@]2(C)P3C4=CC=CC=C4)(C)O[C@]3(C)C1": "CgMe-PPh",
    "FC(F)(F)C1=CC(P(C2=C(C3=C(C(C)C)C=C(C(C)C)C=C3C(C)C)C(OC)=CC=C2OC)"
    "C4=CC(C(F)(F)F)=CC(C(F)(F)F)=C4)=CC(C(F)(F)F)=C1": "JackiePhos",
    "P(C1=CC=CC=C1)(C2=CC=CC=C2)C3=CC=CC=C3": "PPh3",
    "P(C1=CC=CO1)(C2=CC=CO2)C3=CC=CO3": "P(fur)3",
    "P(C1CCCCC1)(C2CCCCC2)C3CCCCC3": "PCy3",
}
CONCRETE_INPUTS = {
    "Mortar or Concrete": "kind",
    "Material Source": "source",
    "Cement (kg/m3)": "cement",
    "Fly Ash (kg/m3)": "fly ash",
    "Slag (kg/m3)": "slag",
    "Water (kg/m3)": "water",
    "HRWR (kg/m3)": "superplasticiser",
    "VMA (oz/cwt)": "viscosity modifier",
    "AE (oz/cwt)": "air entrainer",
    "Fine Aggregate (kg/m3)": "fine aggregate",
    "Coarse Aggregates (kg/m3)": "coarse aggregate",
    "Temp (C)": "temperature",
    "Time": "age",
}
CONCRETE_OUTPUTS = {"Strength (Mean)": "strength", "Slump (in)": "slump", "GWP": "carbon"}


@dataclass(frozen=True)
class Screen:
    """Experiments that were all run, so that a search can be replayed against the truth."""

    designs: pd.DataFrame
    outputs: pd.DataFrame

    def measure(self, batch: pd.DataFrame) -> pd.DataFrame:
        """A batch of its rows, with what the laboratory measured for each."""
        return batch.join(self.outputs)


def load_arylation(folder: Folder = None) -> Screen:
    """1,728 direct arylations: base, ligand, solvent, concentration (M) and temperature (°C).

    The output is the yield in %.

    Args:
        folder: Where its files are, if not in `PREFWIDGETS_DATA`. Otherwise they are downloaded.

    Returns:
        `.designs`, `.outputs`, and `.measure(batch)`, which looks up a batch's outputs.

    Raises:
        DataUnavailable: If the files cannot be had.
    """
    inputs = ["base", "ligand", "solvent", "concentration", "temperature"]
    path = ARYLATION.fetch("arylation.csv", folder)
    screen = _read(path, "reaction", inputs, ["yield"], header=0)
    return Screen(screen.designs.replace(REAGENTS), screen.outputs)


def load_catalysts(folder: Folder = None) -> Screen:
    """2,121 oxygen-evolution catalysts: the shares of six metals, at most four at a time.

    The output is the overpotential in V, where lower is better.

    Args:
        folder: Where its files are, if not in `PREFWIDGETS_DATA`. Otherwise they are downloaded.

    Returns:
        `.designs`, `.outputs`, and `.measure(batch)`, which looks up a batch's outputs.

    Raises:
        DataUnavailable: If the files cannot be had.
    """
    metals = ["Ni", "Fe", "Co", "Mn", "Ce", "La"]
    return _read(OLYMPUS.fetch("oer.csv", folder), "catalyst", metals, ["overpotential"])


def load_lipid_particles(folder: Folder = None) -> Screen:
    """768 lipid nanoparticles that carry a drug, with their loading, efficiency and diameter.

    Args:
        folder: Where its files are, if not in `PREFWIDGETS_DATA`. Otherwise they are downloaded.

    Returns:
        `.designs`, `.outputs`, and `.measure(batch)`, which looks up a batch's outputs.

    Raises:
        DataUnavailable: If the files cannot be had.
    """
    inputs = ["drug", "lipid", "solid lipid", "liquid lipid", "surfactant"]
    outputs = ["loading", "efficiency", "diameter"]
    return _read(OLYMPUS.fetch("lnp3.csv", folder), "recipe", inputs, outputs)


def load_boxcrete(folder: Folder = None) -> Screen:
    """174 concretes and mortars, a row for each mix and age in days. Some outputs are blank.

    Amounts are in kg/m³, and the last two admixtures in oz/cwt. Strength is in psi and slump in
    inches; carbon is the mix's global warming potential.

    Args:
        folder: Where its files are, if not in `PREFWIDGETS_DATA`. Otherwise they are downloaded.

    Returns:
        `.designs`, `.outputs`, and `.measure(batch)`, which looks up a batch's outputs.

    Raises:
        DataUnavailable: If the files cannot be had.
    """
    table = pd.read_csv(BOXCRETE.fetch("boxcrete.csv", folder))
    table.index = pd.Index(table["Mix Name"] + " day " + table["Time"].astype(str), name="specimen")
    table = table.rename(columns=CONCRETE_INPUTS | CONCRETE_OUTPUTS)
    return Screen(table[[*CONCRETE_INPUTS.values()]], table[[*CONCRETE_OUTPUTS.values()]])


def load_slump(folder: Folder = None) -> Screen:
    """I-Cheng Yeh's 103 concrete mixes by number, each of seven ingredients in kg/m³.

    The outputs are slump and flow in cm, and compressive strength after 28 days in MPa.

    Args:
        folder: Where its files are, if not in `PREFWIDGETS_DATA`. Otherwise they are downloaded.

    Returns:
        `.designs`, `.outputs`, and `.measure(batch)`, which looks up a batch's outputs.

    Raises:
        DataUnavailable: If the files cannot be had.
    """
    paste = ["cement", "slag", "fly ash", "water", "superplasticiser"]
    inputs = [*paste, "coarse aggregate", "fine aggregate"]
    path = SLUMP.fetch("slump_test.data", folder)
    return _read(path, "mix", inputs, ["slump", "flow", "strength"], header=0)


def _read(
    path: Path, key: str, inputs: list[str], outputs: list[str], header: int | None = None
) -> Screen:
    """A file with one column more than is named has its rows' keys in the first."""
    table = pd.read_csv(path, header=header, names=[*inputs, *outputs]).rename_axis(key)
    return Screen(table[inputs], table[outputs])
