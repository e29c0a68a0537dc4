"""PMR-Bench: patient messages ranked by urgency (arXiv 2601.13178; CC BY-NC 4.0).

Levels run from 1, an emergency, to 6, and can be fractional.
"""

from dataclasses import dataclass

import pandas as pd

from prefwidgets.datasets.messages import Messages
from prefwidgets.datasets.sources import Folder, Source
from prefwidgets.tables import match_columns, numbers

HUB = "https://huggingface.co/datasets/PortalPal-AI"
PAIRS, POOL, INBOXES = "PMR-Reddit-Test-Pairs", "PMR-Reddit-Train-Dev-Pool", "PMR-Synth-Inboxes"
REVISIONS = {
    PAIRS: "f72f5fe3d322397505ebc3bcb216c5f86af14c04",
    POOL: "dea9728b18f356ed7ab1ee08e27b56391861bc7b",
    INBOXES: "31d7eafc34f3ce1b1edd5684fc909f9c5c821067",
}
SPLITS = {PAIRS: ["test"], POOL: ["train", "dev"], INBOXES: ["INBOX_A", "INBOX_B"]}
HASHES = {"test": "119bedb8636dc7cc72489c337c7a75c94d89290bffae8fb90efc781f11566202"}
"""None is published for the other splits."""


@dataclass(frozen=True)
class MessagePairs(Messages):
    pairs: pd.DataFrame
    """The keys of the more urgent (`winner`) and less urgent (`loser`), and `difficulty`."""


def load_pmr_pairs(folder: Folder = None) -> MessagePairs:
    """1,502 test pairs of 362 Reddit posts. A language model set the levels, from replies.

    Args:
        folder: Where its files are, if not in `PREFWIDGETS_DATA`. Otherwise they are downloaded.

    Returns:
        The `.messages`, their `.levels`, and the `.pairs`.

    Raises:
        DataUnavailable: If the files cannot be had.
    """
    sides = ["chosen", "rejected"]
    table = _read(PAIRS, "test", folder, [*sides, "chosen_level", "rejected_level", "difficulty"])
    texts = pd.concat([table[side] for side in sides])
    levels = pd.concat([table[f"{side}_level"] for side in sides])
    keys, _ = pd.factorize(texts)
    first = ~texts.duplicated().to_numpy()
    posts = _messages(texts[first], levels[first])
    pairs = pd.DataFrame({"winner": keys[: len(table)], "loser": keys[len(table) :]})
    return MessagePairs(posts.messages, posts.levels, pairs.join(table["difficulty"]))


def load_pmr_pool(split: str = "train", folder: Folder = None) -> Messages:
    """The Reddit posts for training ("train", 772) or development ("dev", 87).

    Args:
        split: "train" or "dev".
        folder: Where its files are, if not in `PREFWIDGETS_DATA`. Otherwise they are downloaded.

    Returns:
        The `.messages` and their `.levels`.

    Raises:
        DataUnavailable: If the files cannot be had.
    """
    table = _read(POOL, split, folder, ["text", "level"])
    return _messages(table["text"], table["level"])


def load_pmr_inbox(name: str = "INBOX_A", folder: Folder = None) -> Messages:
    """A synthetic inbox of 30 ("INBOX_A" or "INBOX_B"), without the records that precede each.

    Args:
        name: "INBOX_A" or "INBOX_B".
        folder: Where its files are, if not in `PREFWIDGETS_DATA`. Otherwise they are downloaded.

    Returns:
        The `.messages` and their `.levels`.

    Raises:
        DataUnavailable: If the files cannot be had.
    """
    table = _read(INBOXES, name, folder, ["text", "level"])
    texts = table["text"].str.split("### Patient Message:", n=1).str[-1].str.strip()
    return _messages(texts, table["level"])


def _read(name: str, split: str, folder: Folder, columns: list[str]) -> pd.DataFrame:
    if split not in SPLITS[name]:
        raise ValueError(f"{name} has no {split!r}. Choose from {SPLITS[name]}.")
    file = f"data/{split}-00000-of-00001.parquet"
    source = Source(name, f"{HUB}/{name}/resolve/{REVISIONS[name]}", {file: HASHES.get(split)})
    table = pd.read_parquet(source.fetch(file, folder)).reset_index(drop=True)
    return match_columns(table, columns)


def _messages(texts: pd.Series, levels: pd.Series) -> Messages:
    keys = pd.RangeIndex(len(texts), name="id")
    texts, levels = texts.astype("str").set_axis(keys), numbers(levels.set_axis(keys))
    return Messages(texts.rename("message"), levels.rename("level"))
