"""`python -m prefwidgets [FOLDER]` copies out the tutorial notebooks."""

import argparse
import json
import re
from importlib.metadata import files
from pathlib import Path
from urllib.parse import quote

EXTRAS = {"molecules": "molecule", "botorch": r'(?i)botorch|\\"gp\\"'}
"""Each extra, and what shows that a notebook needs it."""


def main() -> None:
    parser = argparse.ArgumentParser("python -m prefwidgets", description="Copy out the tutorials.")
    parser.add_argument("folder", nargs="?", default="prefwidgets-tutorials", type=Path)
    parser.add_argument(
        "--colab",
        metavar="ADDRESS",
        help="make the copies for Google Colab, given this project's address on GitHub",
    )
    parser.add_argument("--branch", default="main", help="where the copies for Colab will be")
    given = parser.parse_args()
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
