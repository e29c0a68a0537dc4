"""The range widget: sliders for the target, a live map, and the lab's loop of batches."""

from dataclasses import replace
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from prefwidgets.domain.features import Feature, to_codes
from prefwidgets.domain.space import Interval, Space
from prefwidgets.domain.values import plain
from prefwidgets.ranges import charts, maps
from prefwidgets.ranges.plotting import (
    MOST_COLUMNS,
    counted,
    label,
    number,
    percent,
    single_outputs,
)
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Ball, Window, target_from_json, targets_to_json
from prefwidgets.tables import table_bytes
from prefwidgets.widgets.base import File, StudyView
from prefwidgets.widgets.bundling import bundle
from prefwidgets.widgets.range.targets import new_target, reach, with_output

Json = dict[str, Any]
MOST_ROWS = 200  # in a table; a download has them all


class RangeWidget(StudyView[RangeStudy]):
    """Set a `RangeStudy`'s targets by hand, see where hits are likely, and run its batches."""

    _esm, _css = bundle(__file__)

    def __init__(self, study: RangeStudy) -> None:
        if not isinstance(study, RangeStudy):
            raise ValueError(f"RangeWidget shows a pw.RangeStudy, not a {type(study).__name__}.")
        super().__init__(study)

    # Looking. Only a figure needs the model, so the controls never wait for a fit.

    def state(self) -> Json:
        study = self.study
        results, pending = study.results, study.pending
        targets = study.targets or [new_target(study, "ball")]  # saved once it is moved
        ours = {*study.outputs, "proposal", *(feature.name for feature in study.domain.features)}
        summary = counted(len(results), "result")
        if study.targets:
            among = ", for all targets" * (len(study.targets) > 1)
            summary = f"{counted(len(study.hits()), 'hit')} in {summary}{among}"
        return {
            "summary": summary,
            "targets": targets_to_json(targets),
            "has_targets": bool(study.targets),
            "can_undo": study.can_undo,
            "outputs": reach(study),
            "curves": [*study.curves],
            "result_count": len(results),
            "pool": study.domain.finite,
            "inputs": [self._input(feature) for feature in study.domain.features],
            "axes": maps.default_axes(study.domain),
            "costs": [name for name in results.select_dtypes("number") if name not in ours],
            "pending": self._pending(pending),
        }

    def on_plotly(self) -> File:
        """plotly.js, which a page asks for once. A FigureWidget would send its 5 MB per widget."""
        script = files("plotly").joinpath("package_data", "plotly.min.js")
        return File(script.name, script.read_bytes())

    def on_figure(self, kind: str, target: Json, options: Json) -> str | None:
        """A figure for the target as the sliders have it, which may not be saved yet."""
        try:
            study, draft = self.study, target_from_json(target)
        except ValueError:  # a drag may pass through such a target; saving one says what is wrong
            return None
        if kind in ("map", "trust"):
            study.fit(lambda done, total: self.report(f"Fitting the model: {done} of {total}"))
        if kind == "map":
            figure = maps.probability_map(study, draft, **options)
        elif kind == "outputs":
            figure = charts.outputs_figure(study, draft, **options)
        elif kind == "trust":
            figure = charts.trust_figure(study, **options)
        elif kind == "portfolio":
            name = draft.name if study.targets else None
            figure = charts.portfolio_figure(study, target=name, **options)
        else:
            figure = charts.progress_figure(study)
        return figure.to_json()

    def on_nearest_design(self, target: Json) -> Json:
        """Where to hold the inputs at first: at the result nearest the target, else mid-space."""
        space, draft, results = self.study.domain, target_from_json(target), self.study.results
        assert isinstance(space, Space)
        misses = draft.miss(results[draft.outputs].to_numpy(float), self.study.spread)
        if np.isnan(misses).all():
            return space.values(space.from_uniform(np.full((1, len(space.features)), 0.5))[0])
        return space.values(to_codes(space.features, results)[np.nanargmin(misses)])

    def on_results(self) -> Json:
        study = self.study
        results = study.results.tail(MOST_ROWS).iloc[::-1]
        met = [(target.name, target.contains(results).to_numpy()) for target in study.targets]
        outcomes = [
            "failed" if failed else ", ".join(str(name) for name, hit in met if hit[row])
            for row, failed in enumerate(results["failed"])
        ]
        columns = self._designs(results)
        columns += [(name, [*map(number, results[name])]) for name in single_outputs(study)]
        if not study.domain.finite:
            columns.insert(0, ("result", [*map(str, results.index)]))
        notes = results.iloc[:, [*results].index("failed") + 1 :].iloc[:, :MOST_COLUMNS]
        noted = [(name, [_note(cell) for cell in column]) for name, column in notes.items()]
        header, cells = zip(*columns, ("meets", outcomes), *noted, strict=True)
        return {"header": header, "rows": [*zip(*cells, strict=True)]}

    def on_portfolio(self, **options: Any) -> File:
        return File("portfolio.xlsx", table_bytes(self.study.portfolio(**options), "xlsx"))

    # Changing targets.

    def on_save_target(self, target: Json, replaces: str) -> bool:
        new = target_from_json(target)
        kept = [new if each.name == replaces else each for each in self.study.targets]
        self._saved().set_targets(kept if new in kept else [*kept, new])
        return True

    def on_add_target(self, shape: str) -> str | None:
        self._saved().set_targets([*self.study.targets, new_target(self.study, shape)])
        return self.study.targets[-1].name

    def on_remove_target(self, name: str) -> None:
        self._saved().remove_target(name)

    def on_use_output(self, target: str, output: str, used: bool) -> None:
        self._saved().set_target(with_output(self.study, self._target(target), output, used))

    def on_centre_on(self, target: str, position: int) -> None:
        """Aim at what one of the results gave: the way to set a curve by hand."""
        ball = self._target(target)
        assert isinstance(ball, Ball)
        result = self.study.results[ball.outputs].iloc[position]
        self._saved().set_target(replace(ball, centre=result))

    def on_undo(self) -> None:
        self._saved().undo()

    def _target(self, name: str) -> Ball | Window:
        """As the study has it now, since the browser's copy may lack a change on its way there."""
        return self.study.target(name) if self.study.targets else new_target(self.study, "ball")

    # The lab's loop.

    def on_ask(self, count: int) -> str:
        study = self._saved()
        if not study.targets and study.informs(suggested := new_target(study, "ball")):
            study.set_target(suggested)  # it is on the map, so proposals should aim at it
        asked = len(study.ask(count))
        return f"Only {counted(asked, 'design')} left to propose." if asked < count else ""

    def on_tell(self, rows: list[Json]) -> str:
        blank = dict.fromkeys(self.study.outputs)
        typed = pd.DataFrame([blank | row for row in rows]).set_index("proposal")
        return f"Results: {self._saved().tell(typed)!r}."

    def on_upload_results(self, file: File) -> str:
        return f"{file.name}: {self._saved().tell(file.content, name=file.name)!r}."

    def on_cancel(self, proposal: int) -> None:
        self._saved().cancel(proposal)

    def _saved(self) -> RangeStudy:
        self.study.ensure_saved()
        return self.study

    # The study as plain values.

    def _input(self, feature: Feature) -> Json:
        about = {"name": feature.name, "label": label(feature)}
        if not isinstance(self.study.domain, Space):
            return about
        dimension = self.study.domain.dimensions[feature.name]
        if isinstance(dimension, Interval):
            scale = {"low": feature.low, "high": feature.high, "log": feature.log}
            return about | scale | {"step": dimension.step}
        return about | {"choices": [(choice, feature.show(choice)) for choice in dimension]}

    def _designs(self, rows: pd.DataFrame) -> list[tuple[str, list[str]]]:
        """The columns that say which design each row is, with their headers."""
        domain, features, columns = self.study.domain, self.study.domain.features, []
        if domain.finite:
            columns.append(("candidate", [domain.label(k) for k in rows.index]))
            features = features if len(features) <= MOST_COLUMNS else []
        for feature in features:
            bare = replace(feature, unit=None)
            columns.append((label(feature), [bare.show(value) for value in rows[feature.name]]))
        return columns

    def _pending(self, pending: pd.DataFrame) -> Json:
        shown = pending.head(MOST_ROWS)
        header, cells = zip(*self._designs(shown), strict=True)
        outputs = single_outputs(self.study)
        rows = [
            {
                "proposal": int(row["proposal"]),
                "design": design,
                "target": row["target"] if pd.notna(row["target"]) else "",
                "chance": percent(row["probability"]) if pd.notna(row["probability"]) else "",
                "predicted": [
                    number(value, 3) if pd.notna(value := row[f"predicted_{name}"]) else ""
                    for name in outputs
                ],
            }
            for row, *design in zip(shown.to_dict("records"), *cells, strict=True)
        ]
        return {"count": len(pending), "header": header, "outputs": outputs, "rows": rows}


def _note(cell: Any) -> str:
    return "" if plain(cell) is None else str(cell).removesuffix("T00:00:00")[:80]
