"""The panel widget: upload a class's journals, and see everyone, each segment and each rater."""

from pathlib import Path
from typing import Any

import numpy as np

from prefwidgets.files import FilePath, replacing
from prefwidgets.preference.analysis import Analysis
from prefwidgets.preference.explanation.pictures import reasons_in_pictures, tree_diagram
from prefwidgets.preference.panels import overview
from prefwidgets.preference.panels.merging import Journals
from prefwidgets.preference.panels.panel import Panel
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.storage.journal import JournalError
from prefwidgets.widgets.base import File, Json, StudyView
from prefwidgets.widgets.bundling import bundle
from prefwidgets.widgets.choice import findings
from prefwidgets.widgets.choice.portraits import Portraits

LISTED = 500
GIVEN = "the panel"
"""What the widget's own panel is called among the journals."""


class PanelWidget(StudyView[PreferenceStudy]):
    """Shows a `Panel`, and merges uploaded journals into it. The result is `.panel`.

    Args:
        panel: The panel to start from, if any.
        path: A folder in which uploads are kept, so that they are there again next time.
        uploads: Whether journals can be uploaded.
    """

    _esm, _css = bundle(__file__)

    def __init__(
        self, panel: Panel | None = None, *, path: FilePath | None = None, uploads: bool = True
    ) -> None:
        if not isinstance(panel, Panel | None):
            raise ValueError("PanelWidget shows a panel: pw.PanelWidget(pw.Panel(study)).")
        super().__init__(panel and panel.study)  # type: ignore[arg-type]
        self._panel, self._attributes = panel, panel.attributes if panel else None
        self._folder, self._uploads = Path(path).expanduser() if path else None, uploads
        self._journals, self._stale = Journals(), False
        if panel:
            self._journals.add(GIVEN, panel.study)
        for kept in sorted(self._folder.glob("*.jsonl")) if self._folder else ():
            self._take(File(kept.name, kept.read_bytes()), kept.stem)

    @property
    def panel(self) -> Panel | None:
        """Of all the journals so far, or None until they hold an answer."""
        if self._stale:  # merged only now, so that many uploads cost one merge
            self._panel, self._stale = None, False
            if self._journals.studies:
                self.study = self._journals.merged()
                if self.study.analysis.comparisons:
                    self._panel = Panel(self.study, self._attributes)
        return self._panel

    # The journals.

    def on_add(self, file: File) -> None:
        if not self._uploads:
            raise ValueError("This panel takes no uploads.")
        name = self._take(file, Path(file.name).stem)
        if self._folder:
            self._folder.mkdir(parents=True, exist_ok=True)
            with replacing(self._folder / f"{name}.jsonl") as scratch:
                scratch.write_bytes(file.content)

    def _take(self, file: File, name: str) -> Any:
        try:
            study = PreferenceStudy.load(file.content)
        except JournalError as error:
            problem = f"{file.name} was left out: it is not a sound journal of choices."
            raise ValueError(problem) from error
        self._stale = True
        return self._journals.add(name, study)

    def on_remove(self, name: str) -> str:
        self._journals.remove(name)
        self._stale = True
        if not self._folder or name == GIVEN:
            return f"Removed {name}."
        (aside := self._folder / "removed").mkdir(exist_ok=True)
        (self._folder / f"{name}.jsonl").replace(aside / f"{name}.jsonl")
        return f"Removed {name}. Its file is now in {aside}."

    # What they show.

    def on_state(self) -> Json:
        odd, panel = {*self._journals.odd}, self.panel
        journals = [
            {"name": name, "holds": study.log.state.summary(), "odd": name in odd}
            for name, study in self._journals.studies.items()
        ]
        return {
            "uploads": self._uploads,
            "journals": journals,
            "summary": panel and overview.size(panel),
            "raters": panel and [*map(str, panel.raters[:LISTED])],
        }

    def on_segments(self, k: int | None = None) -> Json:
        return overview.segments(self._shown, k)

    def on_tree(self, **whose: Any) -> Json:
        analysis = self._analysis(**whose)
        svg = tree_diagram(analysis, before=analysis.tree).svg()
        return {"svg": svg, "rules": " ".join(analysis.tree.rules())}

    def on_reasons(self, **whose: Any) -> Json:
        analysis = self._analysis(**whose)
        return reasons_in_pictures(analysis) | {"rules": analysis.tree.rules()}

    def on_ranking(self, **whose: Any) -> Json:
        return findings.ranking(self._analysis(**whose), Portraits(self.study))

    def on_people(self) -> Json:
        panel = self._shown
        agreement = panel.agreement(panel.raters[:LISTED])
        with_others = agreement.mask(np.eye(len(agreement), dtype=bool)).mean().dropna()
        return {
            "careless": overview.careless(panel),
            "divisive": panel.divisive().to_numpy().tolist() or overview.UNDIVIDED,
            "agreement": [[str(who), f"{r:+z.2f}"] for who, r in with_others.sort_values().items()],
        }

    def _analysis(
        self, segment: str | None = None, k: int | None = None, rater: int | None = None
    ) -> Analysis:
        """Of a segment, of the rater at a position, or of everyone."""
        panel = self._shown
        if segment is not None:
            return panel.segments(k)[segment].analysis
        return (panel.study if rater is None else panel.of(panel.raters[rater])).analysis

    @property
    def _shown(self) -> Panel:
        if self.panel is None:
            raise ValueError("There are no answers yet. Upload some journals.")
        return self.panel

    @property
    def _title(self) -> str:
        return "panel"
