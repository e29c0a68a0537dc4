"""The panel widget: a class's journals, and what everyone, each segment and each rater likes."""

from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from prefwidgets.files import FilePath
from prefwidgets.preference.analysis import Analysis
from prefwidgets.preference.explanation.findings import trade_offs
from prefwidgets.preference.explanation.pictures import reach
from prefwidgets.preference.imports.columns import NoLayout
from prefwidgets.preference.panels import overview
from prefwidgets.preference.panels.panel import Panel
from prefwidgets.preference.panels.segments import Segments
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.preference.tree.diagram import Marks, draw
from prefwidgets.preference.tree.reference import FIRM
from prefwidgets.tables import SUFFIXES
from prefwidgets.widgets.background import Background
from prefwidgets.widgets.base import File, Json
from prefwidgets.widgets.bundling import bundle
from prefwidgets.widgets.choice import findings
from prefwidgets.widgets.choice.renderer import Renderer
from prefwidgets.widgets.folder import Folder
from prefwidgets.widgets.panel import shares
from prefwidgets.widgets.panel.merging import GIVEN, Merged, load_journal, merge
from prefwidgets.widgets.review import ANSWER_ROLES, Review, survey_in_words
from prefwidgets.widgets.study_view import StudyView

LISTED = 500


class PanelWidget(StudyView[PreferenceStudy]):
    """Shows a `Panel`, and merges journals into it as they come. The result is `.panel`.

    Args:
        panel: The panel to start from, if any.
        path: A folder to follow, such as a survey's. Its journals are merged whenever they change,
            and uploads are kept in it.
        uploads: Whether journals, or tables of answers, can be uploaded.

    Raises:
        ValueError: If `panel` is not a `Panel`.

    Example:
        >>> pw.PanelWidget(path="class")
        <PanelWidget: run this notebook to use it>
    """

    _esm, _css = bundle(__file__)

    def __init__(
        self, panel: Panel | None = None, *, path: FilePath | None = None, uploads: bool = True
    ) -> None:
        if not isinstance(panel, Panel | None):
            raise ValueError("PanelWidget shows a panel: pw.PanelWidget(pw.Panel(study)).")
        super().__init__(panel and panel.study)  # type: ignore[arg-type]
        self._given, self._uploads = panel, uploads
        self._scratch = None if path else TemporaryDirectory()
        root = Path(path or self._scratch.name)  # type: ignore[union-attr]
        self._folder = Folder(root.expanduser().resolve(), load_journal)
        # On two threads, so that the count and the tree never wait for the segments.
        self._merging = Background(partial(merge, self._folder))
        self._segmenting = Background(_segments)
        self._shown: tuple[Json, Merged | None] | None = None

    @property
    def panel(self) -> Panel | None:
        """Of all the journals so far, or None until they hold an answer."""
        self._merging.finished(self._given, self._folder.versions(), patience=None)
        return merged.panel if (merged := self._merging.latest) else None

    # The journals.

    def on_add(self, file: File, **answers: Any) -> Json | bool:
        """A table is reviewed first. Of a journal, it says whether that was sound, and so kept."""
        if not self._uploads:
            raise ValueError("This panel takes no uploads.")
        if Path(file.name).suffix.lower() in SUFFIXES:
            return self._begin(self._table_review(file), answers)
        if not load_journal(file.content):
            return False
        self._folder.keep(self._folder.free_path(Path(file.name).stem).name, file.content)
        return True

    def _table_review(self, file: File) -> Review:
        def read(**arguments: Any) -> PreferenceStudy:
            try:
                return PreferenceStudy.from_choices(file.content, name=file.name, **arguments)
            except NoLayout:
                return PreferenceStudy.from_rankings(file.content, name=file.name, **arguments)

        def accept(**arguments: Any) -> Json | bool:
            journal = read(**arguments).journal_bytes(shareable=False)
            return self.on_add(File(f"{Path(file.name).stem}.jsonl", journal))

        return Review(file, ANSWER_ROLES, lambda **more: survey_in_words(read(**more)), accept)

    def on_remove(self, name: str) -> str:
        if name == GIVEN:
            self._given = None
            return f"Removed {name}."
        aside = Folder(self._folder.root / "removed", load_journal)
        self._folder.move(name, aside.free_path(name))
        return f"Removed {name}." + f" Its file is now in {aside.root}." * (not self._scratch)

    # What they show.

    def on_state(self, k: int | None = None, known: int | None = None) -> Json:
        """What has been worked out so far, or nothing if the view has that version already."""
        done = self._merging.finished(self._given, self._folder.versions())
        merged = self._merging.latest
        if panel := merged.panel if merged else None:
            self.study = panel.study
            done &= self._segmenting.finished(panel, k and min(k, len(panel.raters)))
        segmented = self._segmenting.latest if panel else None
        state = {
            "uploads": self._uploads,
            "follows": not self._scratch,
            "working": not done,
            **self._invitation(),
            "journals": merged.journals if merged else [],
            "summary": panel and overview.size(panel),
            "raters": [*map(str, panel.raters[:LISTED])] if panel else [],
            "segments": segmented and segmented[1],
        }
        self._version += (state, merged) != self._shown
        self._shown = state, merged
        return {} if known == self._version else state | {"version": self._version}

    def _invitation(self) -> Json:
        return {}

    def on_tree(self, **whose: Any) -> Json:
        return _drawn(self._analysis(**whose))

    def on_reasons(self, **whose: Any) -> Json:
        return findings.reasons(self._analysis(**whose))

    def on_ranking(self, **whose: Any) -> Json:
        return findings.ranking(self._analysis(**whose), Renderer(self.study, describe=True))

    def on_market(self) -> Json:
        return shares.market(self._panel.study)

    def on_shares(self, options: list[list[Any]]) -> list[float]:
        return shares.shares(self._panel.study, options)

    def on_people(self) -> Json:
        panel, (_, segments) = self._panel, self._segmenting.latest or (None, {"each": []})
        agreement = panel.agreement(panel.raters[:LISTED])
        with_others = agreement.mask(np.eye(len(agreement), dtype=bool)).mean().dropna()
        return {
            "careless": overview.careless(panel),
            "members": [
                f"Likely in segment {s['name']}: {s['who']}." for s in segments["each"] if s["who"]
            ],
            "divisive": panel.divisive().to_numpy().tolist() or overview.UNDIVIDED,
            "agreement": [[str(who), f"{r:+z.2f}"] for who, r in with_others.sort_values().items()],
        }

    def _analysis(self, segment: str | None = None, rater: str | None = None) -> Analysis:
        """Of one of the segments on screen, of a rater, or of everyone."""
        if segment is not None and self._segmenting.latest:
            return self._segmenting.latest[0][segment]._analysis
        raters = [each for each in self._panel.raters if str(each) == rater]
        return (self._panel.of(*raters) if raters else self._panel.study)._analysis

    @property
    def _panel(self) -> Panel:
        """The one on screen, which may be an answer or two behind the folder."""
        if not (merged := self._merging.latest) or not merged.panel:
            raise ValueError("There are no answers yet.")
        return merged.panel

    @property
    def _title(self) -> str:
        return "panel"


@lru_cache(maxsize=1)
def _drawn(analysis: Analysis) -> Json:
    """Not in the background, since Graphviz must keep to one thread."""
    marks = Marks(analysis.order, reach=reach(analysis), wording=analysis.wording)
    return {"svg": draw(analysis.tree, marks).svg(), "rules": " ".join(analysis.tree.rules())}


def _segments(panel: Panel, k: int | None) -> tuple[Segments, Json]:
    """The segments, and the words of the overview."""
    reasons, priced = panel.study.reasons(), trade_offs(panel.study._analysis)
    weights = reasons["weight"][reasons["chance"] > FIRM]
    everyone = {
        "size": overview.size(panel),
        "weights": [f"{name} {weight:.0%}" for name, weight in weights.items()],
        "tradeOffs": overview.clear(priced),
    }
    return panel.segments(k), overview.segments(panel, k) | everyone
