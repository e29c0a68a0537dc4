"""The panel widget: upload a class's journals, and see the tree for all and for each."""

from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.preference.panel import Panel
from prefwidgets.preference.study import PreferenceStudy
from prefwidgets.storage.journal import JournalError
from prefwidgets.widgets.base import File, Served
from prefwidgets.widgets.bundling import bundle
from prefwidgets.widgets.choice import findings

LISTED = 200


class PanelWidget(Served):
    """Shows a `Panel`, and merges uploaded journals into it. The result is `.panel`."""

    _esm, _css = bundle(__file__)

    def __init__(self, panel: Panel | None = None) -> None:
        super().__init__()
        self.panel = panel
        self._sources: list[tuple[str, PreferenceStudy]] = [("", panel.study)] if panel else []

    def on_add(self, file: File) -> None:
        """A file that does not fit is refused, and the rest stand."""
        try:
            sources = [
                *self._sources,
                (file.name.removesuffix(".jsonl"), PreferenceStudy.load(file.content)),
            ]
            names = pd.Series([name for name, _ in sources])
            names = names.where(~names.duplicated(), names + " " + names.index.astype(str))
            named = {name: study for name, (_, study) in zip(names, sources, strict=True)}
            self.panel = Panel.merge(named, self.panel.attributes if self.panel else None)
        except JournalError as error:
            raise ValueError(
                f"{file.name} was left out: it is not a sound journal of choices."
            ) from error
        except ValueError as error:
            raise ValueError(f"{file.name} was left out. {error}") from error
        self._sources = sources

    def on_state(self, rater: int | None) -> dict[str, Any] | None:
        """The findings for the rater at this position, or for everyone."""
        if (panel := self.panel) is None:
            return None
        study = panel.study if rater is None else panel.of(panel.raters[rater])
        listed, answers = panel.raters[:LISTED], len(panel.study.analysis.answers)
        agreement = panel.agreement(listed)
        with_others = agreement.mask(np.eye(len(listed), dtype=bool)).mean().sort_values()
        return {
            "summary": f"{len(panel.raters):,} raters, {answers:,} answers",
            "names": [*map(str, listed)],
            "raters": [
                [str(who), "" if pd.isna(r) else f"{r:+z.2f}"] for who, r in with_others.items()
            ],
            "divisive": panel.divisive().to_numpy().tolist(),
            "svg": study.diagram(before=study.tree).svg(),
            "rules": study.tree.rules(),
            "ranking": findings.ranking(study),
        }

    def on_download(self) -> File:
        assert self.panel is not None
        return File("panel.jsonl", self.panel.study.journal_bytes())
