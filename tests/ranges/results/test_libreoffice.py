"""A study's sheets are opened and saved again by LibreOffice, and mean what they did."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import prefwidgets as pw

OFFICE = shutil.which("soffice")
FORMATS = {
    "xlsx": "xlsx",
    "xls": "xls",
    "ods": "ods",
    "csv": "csv:Text - txt - csv (StarCalc):59,34,76",
}


def studies():
    rng = np.random.default_rng(0)
    space = {"x": (0.0, 1.0), "code": ["007", "1", "=A1", "Café"], "hot": [True, False]}
    pool = pd.DataFrame({"x": rng.random(12) / 3, "made": pd.date_range("2024", periods=12)})
    pool = pool.set_axis(pd.Index([f"{k:03}" for k in range(12)], name="lot"))
    for name, options in {"space": space, "pool": pool}.items():
        study = pw.RangeStudy(options, ["y", "z"], pw.Ball({"y": 0.5}, 0.2), seed=0)
        about = {"day": pd.Timestamp("2024-02-01"), "remark": "-5 °C; wet"}
        study.tell(study.ask(3).assign(y=rng.random(3) / 7, z=[1e-7 / 3, "<0.1", "n.d."], **about))
        study.fail(3)
        yield name, study


@pytest.mark.skipif(not OFFICE, reason="LibreOffice is not installed")
@pytest.mark.parametrize("kind", FORMATS)
def test_sheets_survive_a_real_spreadsheet(kind, tmp_path_factory, tmp_path):
    made = dict(studies())
    for name, study in made.items():
        pw.write_table(study.sheet(study.ask(2)).assign(y=[0.25, "failed"]), f"{name} batch.xlsx")
        pw.write_table(study.results.drop(columns="proposal"), f"{name} plain.xlsx")
        pw.write_table(study.results_sheet().assign(z=[2, "<0.1", "n.d."]), f"{name} edited.xlsx")
    profile = f"-env:UserInstallation={(tmp_path_factory.getbasetemp() / 'office').as_uri()}"
    convert = ["--headless", "--convert-to", FORMATS[kind], "--outdir", "saved"]
    subprocess.run([OFFICE, profile, *convert, *tmp_path.glob("*.xlsx")], check=True, timeout=120)
    for name, study in made.items():
        plain, edited, batch = (
            study.tell(f"saved/{name} {sheet}.{kind}") for sheet in ("plain", "edited", "batch")
        )
        assert repr(plain) == "0 new, 0 corrected, 3 known already"
        assert edited.changes[["result", "column", "new"]].to_numpy().tolist() == [
            ["proposal 1", "z", 2]
        ]
        assert batch == 2 and study.pending.empty and study.results["failed"].iloc[-1]
