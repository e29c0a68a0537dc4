"""A folder of journals as one panel."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from prefwidgets.preference.panels.merging import Journals
from prefwidgets.preference.panels.panel import Panel
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.storage.journal import JournalError
from prefwidgets.widgets.base import Json
from prefwidgets.widgets.folder import Folder, Version

GIVEN = "the panel"
"""What a panel that was passed in is called among the journals."""


@dataclass(frozen=True, eq=False)
class Merged:
    panel: Panel | None
    journals: list[Json]
    """Each one's name, what it holds, and why it is left out, if it is."""


def load_journal(source: Path | bytes) -> PreferenceStudy | None:
    """From its bytes, so that the study never changes, and reads no picture files."""
    with suppress(OSError, JournalError):
        return PreferenceStudy.load(source if isinstance(source, bytes) else source.read_bytes())
    return None


def merge(folder: Folder, given: Panel | None, files: list[Version]) -> Merged:
    """Merge the folder's files into the `given` panel."""
    studies = {GIVEN: given.study} if given else {}
    read = {file.name: folder.read(file) for file in files}
    studies |= {name: study for name, study in read.items() if study}
    answered = {answer.id for s in studies.values() for answer in s._log.state.answers.values()}
    journals = Journals()
    for name, study in studies.items():  # an empty one counts only if it withdraws another's answer
        if study._log.state.answers or answered.intersection(study._log.state.retracted):
            journals.add(name, study)
    odd = dict.fromkeys(journals.odd, "is about other options than the rest")
    odd |= dict.fromkeys(read.keys() - studies, "is not a sound journal of choices")
    panel = None if files else given
    if files and journals.studies and (everyone := journals.merged())._analysis.comparisons:
        panel = Panel(everyone, given.attributes if given and GIVEN not in odd else None)
    listed = [
        {"name": name, "holds": study and study._log.state.summary(), "odd": odd.get(name)}
        for name, study in (studies | read).items()
    ]
    return Merged(panel, listed)
