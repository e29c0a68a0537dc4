"""Molecules that are written as SMILES: how alike they are, and their drawings."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.linalg import solve
from scipy.sparse import csr_array

from prefwidgets.domain.features import Feature
from prefwidgets.extras import needing
from prefwidgets.numerics import Floats
from prefwidgets.ranges.model import priors

MOST_MOLECULES = 5000
"""In one column. The model holds a square of this size: 200 MB."""
RADIUS = 2


@lru_cache(maxsize=16)
def tanimoto(column: str, smiles: Sequence[Any]) -> Floats:
    """The Tanimoto similarity of each two molecules' Morgan count fingerprints."""
    if len(smiles) > MOST_MOLECULES:
        raise ValueError(
            f"{column!r} has {len(smiles):,} different molecules, and a study takes at most "
            f"{MOST_MOLECULES:,}. Give it fewer, or columns of descriptors in their place."
        )
    require_smiles(column, smiles)
    return _similarities(smiles, smiles)


@lru_cache(maxsize=16)
def same_molecules(smiles: Sequence[Any]) -> Floats | None:
    """1 for each two that are one molecule, as CCO and OCC are. None if all differ."""
    from rdkit.Chem import MolToSmiles

    kinds = np.unique([MolToSmiles(_parse(each)) for each in smiles], return_inverse=True)[1]
    return None if kinds.max() + 1 == len(smiles) else (kinds[:, None] == kinds).astype(float)


def require_smiles(column: str, smiles: Iterable[Any]) -> None:
    if invalid := [each for each in smiles if not _fragments(each)]:
        raise ValueError(
            f"Column {column!r} should hold SMILES, but these are not valid: "
            f"{', '.join(map(repr, invalid[:10]))}. Correct them, or leave it out of molecules=."
        )


def kriging_weights(feature: Feature, smiles: Sequence[Any]) -> Floats:
    """Molecules that are not among a feature's levels, each as a weighted sum of those that are.

    Its weights are those by which the prior would predict its effect from theirs.
    """
    table, share = tanimoto(str(feature.name), feature.levels), priors.DESCRIBED_SHARE
    covariance = share * table + (1 - share) * np.eye(len(table))
    return solve(covariance, share * _similarities(feature.levels, smiles), assume_a="pos").T


@lru_cache(maxsize=1024)
def structure_svg(smiles: str, width: int = 160, height: int = 110) -> str | None:
    """A molecule's drawing, on a white ground. None if the text is not valid SMILES."""
    if (molecule := _parse(smiles)) is None:
        return None
    from rdkit.Chem.Draw import rdMolDraw2D

    canvas = rdMolDraw2D.MolDraw2DSVG(width, height)
    rdMolDraw2D.PrepareAndDrawMolecule(canvas, molecule)
    canvas.FinishDrawing()
    drawing = canvas.GetDrawingText()
    return drawing[drawing.index("<svg") :]


def _similarities(ours: Sequence[Any], theirs: Sequence[Any]) -> Floats:
    """The k-th copy of a fragment is a bit of its own, so one sparse product gives Σ min(a, b)."""
    bits: dict[tuple[int, int], int] = {}
    cells = [
        (row, bits.setdefault((fragment, copy), len(bits)))
        for row, each in enumerate([*ours, *theirs])
        for fragment, count in _fragments(each).items()
        for copy in range(count)
    ]
    shape = len(ours) + len(theirs), len(bits)
    present = csr_array((np.ones(len(cells)), np.transpose(cells)), shape)
    a, b = present[: len(ours)], present[len(ours) :]
    shared = (a @ b.T).toarray()
    return shared / (a.sum(1)[:, None] + b.sum(1) - shared)


@lru_cache(maxsize=2 * MOST_MOLECULES)
def _fragments(smiles: Any) -> dict[int, int]:
    if (molecule := _parse(smiles)) is None:
        return {}
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

    generator = GetMorganGenerator(radius=RADIUS, includeChirality=True)
    return generator.GetSparseCountFingerprint(molecule).GetNonzeroElements()


def _parse(smiles: Any) -> Any:
    with needing("molecules", "molecules="):
        from rdkit import Chem, rdBase

    # RDKit would read "CO gas" as methanol with the name "gas".
    if len(words := str(smiles).split()) != 1 or not words[0].isascii():
        return None
    with rdBase.BlockLogs():
        return Chem.MolFromSmiles(words[0])
