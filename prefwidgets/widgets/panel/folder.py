"""A folder of journals as one panel. Only the files that have changed are read again."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from prefwidgets.preference.panels.merging import Journals
from prefwidgets.preference.panels.panel import Panel
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.storage.journal import JournalError
from prefwidgets.widgets.base import Json

GIVEN = "the panel"
"""What a panel that was passed in is called among the journals."""
Version = tuple[Path, int, int]
"""A file with its time and size."""


@dataclass(frozen=True, eq=False)
class Merged:
    panel: Panel | None
    journals: list[Json]
    """Each one's name, what it holds, and why it is left out, if it is."""


def journal_files(folder: Path) -> list[Version]:
    found = []
    for path in sorted(folder.glob("*.jsonl")):
        with suppress(OSError):  # it has just been moved
            found.append((path, (stat := path.stat()).st_mtime_ns, stat.st_size))
    return found


def load_journal(source: Path | bytes) -> PreferenceStudy | None:
    """From its bytes, so that the study never changes, and reads no picture files."""
    with suppress(OSError, JournalError):
        return PreferenceStudy.load(source if isinstance(source, bytes) else source.read_bytes())
    return None


def merge(
    loaded: dict[Version, PreferenceStudy | None], given: Panel | None, files: list[Version]
) -> Merged:
    """Merge the files into the `given` panel. `loaded` keeps them from one call to the next."""
    now = {file: loaded[file] if file in loaded else load_journal(file[0]) for file in files}
    loaded.clear()
    loaded.update(now)
    studies = {file[0].stem: study for file, study in now.items()}
    studies = ({GIVEN: given.study} if given else {}) | studies
    states = {name: study._log.state for name, study in studies.items() if study}
    given_ids = {answer.id for state in states.values() for answer in state.answers.values()}
    journals = Journals()
    for name, study in studies.items():  # an empty one counts only if it withdraws another's answer
        if study and (states[name].answers or given_ids.intersection(states[name].retracted)):
            journals.add(name, study)
    odd = dict.fromkeys(journals.odd, "is about other options than the rest")
    odd |= {name: "is not a sound journal of choices" for name in studies if not studies[name]}
    panel = None if files else given
    if files and journals.studies and (everyone := journals.merged())._analysis.comparisons:
        panel = Panel(everyone, given.attributes if given else None)
    listed = [
        {"name": name, "holds": study and study._log.state.summary(), "odd": odd.get(name)}
        for name, study in studies.items()
    ]
    return Merged(panel, listed)
