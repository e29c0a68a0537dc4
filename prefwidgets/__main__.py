"""`python -m prefwidgets` copies out the tutorials or, with `--survey`, serves a survey."""

import argparse
import json
import re
from contextlib import suppress
from importlib.metadata import files
from pathlib import Path
from time import sleep
from urllib.parse import quote

import prefwidgets as pw

EXTRAS = {"molecules": "molecule", "botorch": r'(?i)botorch|\\"gp\\"'}
"""Each extra, and what shows that a notebook needs it."""


def main() -> None:
    parser = argparse.ArgumentParser("python -m prefwidgets", description="Copy out the tutorials.")
    parser.add_argument("folder", nargs="?", type=Path, help="where the copies or the answers go")
    parser.add_argument("--survey", metavar="TABLE", help="serve a survey of its rows instead")
    parser.add_argument("--network", action="store_true", help="let other devices answer it")
    parser.add_argument(
        "--colab",
        metavar="ADDRESS",
        help="make the copies for Google Colab, given this project's address on GitHub",
    )
    parser.add_argument("--branch", default="main", help="where the copies for Colab will be")
    given = parser.parse_args()
    if given.survey:
        try:
            serve(given.survey, given.folder or Path("answers"), given.network)
        except (OSError, ValueError) as error:
            parser.error(str(error))
        return
    given.folder = given.folder or Path("prefwidgets-tutorials")
    github = re.fullmatch(r"https://github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?", given.colab or "")
    if given.colab and (not github or given.folder.is_absolute()):
        parser.error(
            "In a clone, run: python -m prefwidgets colab --colab https://github.com/OWNER/NAME"
        )
    for name, notebook in tutorials().items():
        copy = given.folder / name
        if github:
            if name.startswith("apps/"):  # those are for Voilà
                continue
            notebook = for_colab(notebook, f"https://github.com/{github[1]}@{given.branch}")
            place = quote(f"{github[1]}/blob/{given.branch}/{copy.as_posix()}")
            print(f"https://colab.research.google.com/github/{place}")
        if not copy.exists():  # it may hold someone's work
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(notebook, "utf-8")
    if github:
        print(f"These links work once you have committed and pushed the folder {given.folder}.")
    else:
        print(f"Open the first with: jupyter lab {given.folder / '01-first-steps.ipynb'}")


def serve(table: str, folder: Path, network: bool) -> None:
    live = pw.SurveyWidget(pw.PreferenceStudy(table), folder=folder).serve(network=network)
    if code := live._server.qr_code:
        code.terminal(compact=True)
    print(
        f"The survey is at {live.address}, {'on this network' if network else 'on this computer'}."
    )
    print(f"Watch it in a notebook, with pw.PanelWidget(path={str(folder.resolve())!r}).")
    with suppress(KeyboardInterrupt):
        print("Press Ctrl+C to stop.", flush=True)
        while live.address:
            sleep(1)
    live.stop()


def tutorials() -> dict[str, str]:
    """The text of each installed notebook, and of Voilà's settings, by its path among them."""
    notebooks = [file for file in files("prefwidgets") or () if "notebooks" in file.parts]
    return {each.as_posix().rpartition("/notebooks/")[2]: each.read_text() for each in notebooks}


def for_colab(notebook: str, repository: str) -> str:
    """The notebook with a first cell that installs what it needs."""
    extras = ",".join(extra for extra, sign in EXTRAS.items() if re.search(sign, notebook))
    wanted = f"prefwidgets[{extras}]" if extras else "prefwidgets"
    cell = {"cell_type": "code", "id": "install", "execution_count": None}
    source = [f'%pip install --quiet "{wanted} @ git+{repository}"']
    content = json.loads(notebook)
    content["cells"].insert(0, {**cell, "metadata": {}, "outputs": [], "source": source})
    return json.dumps(content, indent=1, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    main()
