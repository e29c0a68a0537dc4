"""The range widget: sliders for the target, a live map, and the lab's loop of batches."""

import warnings
from dataclasses import replace
from functools import partial
from hashlib import blake2s
from typing import Any

import pandas as pd

from prefwidgets.domain.table import Table
from prefwidgets.ranges import findings
from prefwidgets.ranges.explanation.check import ModelCheck
from prefwidgets.ranges.explanation.regions import USUAL_CHANCE, find_regions
from prefwidgets.ranges.figures.plotting import Spec
from prefwidgets.ranges.maps import default_axes
from prefwidgets.ranges.model.surrogate import Surrogate
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Ball, Window, target_from_json, targets_to_json
from prefwidgets.ranges.wording import percent, single_outputs
from prefwidgets.tables import table_bytes
from prefwidgets.tables.roles import Roles
from prefwidgets.widgets.background import Background
from prefwidgets.widgets.base import File, Json, relayed, without_python
from prefwidgets.widgets.bundling import bundle
from prefwidgets.widgets.range import inputs, sheets
from prefwidgets.widgets.range.figures import FIGURES, packed
from prefwidgets.widgets.range.targets import new_ball, reach, reshaped, with_output, without_output
from prefwidgets.widgets.review import Review
from prefwidgets.widgets.study_view import StudyView
from prefwidgets.words import counted


class RangeWidget(StudyView[RangeStudy]):
    """Set a `RangeStudy`'s targets by hand, see where hits are likely, and run its batches.

    Args:
        study: The study to show. It holds all the state.

    Raises:
        ValueError: If that is not a `RangeStudy`.

    Example:
        >>> pw.RangeWidget(pw.RangeStudy({"heat": (20, 90)}, "yield"))
        <RangeWidget: run this notebook to use it>
    """

    _esm, _css = bundle(__file__)
    _reworded = staticmethod(sheets.with_run_numbers)

    def __init__(self, study: RangeStudy) -> None:
        if not isinstance(study, RangeStudy):
            raise ValueError(f"RangeWidget shows a pw.RangeStudy, not a {type(study).__name__}.")
        super().__init__(study)
        self._preparing = Background(_prepare_findings)
        self._chooser: Any = None
        self._drawn: tuple[Any, Spec] | None = None
        """The last figure and what it was made from, since each hover asks about it."""

    # Looking. The state needs no model, so the controls never wait for a fit.

    def state(self) -> Json:
        study, data = self.study, self.study._data
        targets, scales = self._targets(), map(reach, data.values.T, data.spread.values())
        return {
            "targets": targets_to_json(targets),
            "tallies": [findings.tally(study, each if study.targets else None) for each in targets],
            "has_targets": bool(study.targets),
            "outputs": [each | {"scale": next(scales)} for each in sheets.outputs(study)],
            "singles": single_outputs(study.outputs),
            "curves": [*study.curves],
            "result_names": data.names if study.curves else [],
            "pending": len(data.ledger.pending),
            "pool": study._domain.finite,
            "inputs": inputs.controls(study._domain),
            "axes": default_axes(study._domain, tuple(data.fixed)),
            "fixed": study.fixed,
            "cost": study.cost,
            "costs": inputs.cost_columns(study),
        }

    def on_figure(self, kind: str, options: Json) -> Json:
        return packed(self._figure(kind, options))

    def on_hover(self, kind: str, options: Json, trace: int, point: int) -> str | None:
        try:
            return str(self._figure(kind, options)["data"][trace]["hovertext"](point))
        except LookupError:  # the study has changed, and a new figure is on its way
            return None

    def _figure(self, kind: str, options: Json) -> Spec:
        """A target given whole is as the sliders have it, and may not be saved yet."""
        if isinstance(draft := options.get("target"), dict):
            options = options | {"target": target_from_json(draft)}
        study = self._fitted() if kind in ("map", "check") else self.study
        if not self._drawn or self._drawn[0] != (kind, options, study._data):
            self._drawn = (kind, options, study._data), FIGURES[kind](study, **options)
        return self._drawn[1]

    def on_finding(self, target: str) -> Json | None:
        study, chosen = self._fitted(), self._target(target)
        if not self._preparing.finished(study._data, study.fit(), chosen):
            return {"later": True}
        first = next(findings.findings(study, chosen), None)
        if first and first.about == "regions" and not study.targets:
            return {"about": "map", "says": "Now set your target.", "warns": False}
        return first and first._asdict() | {"says": without_python(first.says)}

    def on_regions(self, target: str, throughout: bool = False) -> Json:
        study, chosen = self._fitted(), self._target(target)
        regions = study.regions(chosen, throughout=throughout)
        found = [{"says": r.says, "test": r._test_in_words, "inputs": [*r.limits]} for r in regions]
        return {
            "regions": found,
            "none": regions.advice,
            "throughout": f"Only regions with a chance of {USUAL_CHANCE:.0%} or more throughout",
            "stray": [*findings.usual_stray(study).items()],
            "warnings": [each.says for each in findings.distrust(study, chosen) if regions],
        }

    def on_set_point(self, target: str, stray: list[tuple[Any, float]]) -> str:
        return findings.set_point_in_words(self._fitted(), self._target(target), dict(stray))

    def on_effects(self) -> Json:
        return sheets.effects(self._fitted())

    def on_chances(self) -> Json:
        check = self._fitted().check()
        bands = check.chances.itertuples(index=False)
        rows = [[count, percent(stated), f"{true:.0%}"] for count, stated, true in bands]
        return {"says": check.chances_say, "header": [*check.chances], "rows": rows}

    def on_pending(self, target: str) -> Json:
        study = self._fitted()
        notes = [
            study.targets and study.stalled(self._target(target).name),
            findings.untried(study),
            *findings.related_campaigns(study),
        ]
        return sheets.pending(study) | {"notes": [without_python(n) for n in notes if n]}

    def on_results(self, page: int) -> Json:
        return sheets.results(self._fitted(), page)

    def on_cells(self, result: str) -> list[Json]:
        return sheets.cells(self.study, result)

    def on_nearest_design(self, target: Json) -> Json:
        return inputs.nearest_design(self.study, target_from_json(target))

    def on_portfolio(self, **options: Any) -> File:
        return File("portfolio.xlsx", table_bytes(self.study.portfolio(**options), "xlsx"))

    def _fitted(self) -> RangeStudy:
        self.study.fit(lambda done, total: self._say({"progress": f"Fitting: {done} of {total}"}))
        return self.study

    # Changing the targets and the settings.

    def on_save_target(self, target: Json, replaces: str) -> Json:
        new = target_from_json(target)
        kept = [new if each.name == replaces else each for each in self.study.targets]
        self._saved().set_targets(kept if new in kept else [*kept, new])
        return {"name": new.name}

    def on_reshape(self, target: str, shape: str) -> None:
        self._saved().set_target(reshaped(self.study, self._target(target), shape))

    def on_add_target(self, shape: str) -> Json:
        new = reshaped(self.study, new_ball(self.study), shape)
        self._saved().set_targets([*self.study.targets, new])
        return {"name": self.study.targets[-1].name}

    def on_remove_target(self, name: str) -> None:
        self._saved().remove_target(name)

    def on_use_output(self, target: str, output: str, used: bool) -> None:
        old = self._target(target)
        new = with_output(self.study, old, output) if used else without_output(old, output)
        self._saved().set_target(new)

    def on_centre_on(self, target: str, position: int) -> None:
        """Aim at what one of the results gave: the way to set a curve by hand."""
        ball = self._target(target)
        assert isinstance(ball, Ball)
        result = self.study.results[ball.outputs].iloc[position]
        self._saved().set_target(replace(ball, centre=result))

    def on_settings(self, fixed: Json, cost: Any) -> bool:
        inputs.check_fixed(self.study._domain, fixed)
        self._saved().change_settings(fixed=fixed, cost=cost)
        return True

    def on_add_column(self, name: str, typed: list[str]) -> bool:
        """For an input, `typed` has its ends or its choices, and then its value so far."""
        study = self._saved()
        match typed:
            case [low, high, so_far]:
                study.add_input(name, (float(low), float(high)), float(so_far) if so_far else None)
            case [choices, so_far]:
                levels = [each.strip() for each in choices.split(",") if each.strip()]
                study.add_input(name, levels, so_far or None)
            case _:
                study.add_output(name)
        return True

    def _targets(self) -> list[Ball | Window]:
        """With none, a suggestion, which is saved once it is moved."""
        return self.study.targets or [replace(new_ball(self.study), name="target 1")]

    def _target(self, name: str) -> Ball | Window:
        """As the study has it now, since the browser's copy may lack a change on its way there."""
        targets = self._targets()
        return next((each for each in targets if each.name == name), targets[0])

    # The lab's loop.

    def on_ask(self, count: int) -> str:
        study = self._saved()
        if not study.targets and study._data.informs(suggested := self._targets()[0]):
            study.set_target(suggested)  # it is on the map, so proposals should aim at it
        with warnings.catch_warnings(action="ignore"):  # odd values are above the table already
            asked = len(study.ask(count))
        return f"Only {counted(asked, 'design')} left to propose." if asked < count else ""

    def on_tell(self, rows: list[Json], **answers: Any) -> Json:
        blank = dict.fromkeys(self.study.outputs)
        typed = pd.DataFrame([blank | row for row in rows]).set_index("proposal")
        return self._told(self.study.tell, typed, **{"restore": True, **answers})

    def on_upload_results(self, file: File, **answers: Any) -> Json:
        def trial(**arguments: Any) -> tuple[str, Roles | None]:
            told = self._fork().tell(file.content, name=file.name, **arguments)
            return sheets.in_sentences(told), told.reading

        accept = partial(self._told, self.study.tell, file.content, name=file.name)
        return self._begin(Review(file, sheets.roles(self.study), trial, accept), answers)

    def on_warm_start(self, file: File, **answers: Any) -> str:
        return self._saved().warm_start(file.content, name=file.name, **answers)

    def on_correct(self, result: str, cells: Json) -> Json:
        if isinstance(pool := self.study._domain, Table) and pool.key_column in cells:
            cells[pool.key_column] = pool.public(pool.find(cells[pool.key_column]))
        return self._told(self.study.correct, result, cells)

    def on_confirm(self, result: str, output: str) -> None:
        self._saved().confirm(result, output)

    def on_remove(self, result: str) -> str:
        return self._reworded(self._saved().remove(result))

    def on_cancel(self, proposal: int) -> None:
        self._saved().cancel(proposal)

    def _told(self, change: Any, *arguments: Any, **options: Any) -> Json:
        self._saved()
        with warnings.catch_warnings(action="ignore"):  # the reply has the same remarks
            return sheets.outcome(change(*arguments, **options))

    # Choosing among the hits.

    @property
    def choice(self) -> Any:
        """The `PreferenceStudy` of the hits, once the person has gone on to choose among them."""
        return self._chooser and self._chooser.study

    def on_choose(self, target: str | None, k: int, cost: Any = None) -> bool:
        """Each set of hits has a journal beside the study's, so its answers are there next time."""
        from prefwidgets.preference.study import PreferenceStudy  # late: few sittings get here
        from prefwidgets.widgets.choice.widget import ChoiceWidget

        def send(message: Json, buffers: list[bytes] | None) -> None:
            self._say({"choice": message}, buffers)

        study, own = self.study, self.study._ensure_saved()
        columns = [feature.name for feature in study._domain.features] + [cost] * bool(cost)
        hits = study.portfolio(k, target=target, cost=cost)[columns].sort_index()
        digest = blake2s(hits.to_csv().encode(), digest_size=3).hexdigest()
        path = own.with_stem(f"{own.stem}-choice-{digest}")
        choice = PreferenceStudy.from_hits(study, k, target=target, cost=cost, path=path)
        self._chooser = relayed(ChoiceWidget, send, choice, question="Which would you rather make?")
        return True

    def _handle(self, message: Json, buffers: list[bytes]) -> None:
        if "choice" in message:
            self._chooser._handle(message["choice"], buffers)
        else:
            super()._handle(message, buffers)


def _prepare_findings(data: Measurements, surrogate: Surrogate, target: Ball | Window) -> None:
    """Fill the caches of the regions and the model check. An error shows when they are used."""
    find_regions(data, surrogate, [target], USUAL_CHANCE)
    ModelCheck(data, surrogate)[target.outputs[0]]
