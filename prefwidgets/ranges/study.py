"""The search for many different designs whose outputs meet a target."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from copy import copy
from functools import partial
from numbers import Integral
from typing import Any, Unpack

import pandas as pd

from prefwidgets.domain.base import Domain
from prefwidgets.domain.constraints import Constraint
from prefwidgets.domain.features import encode
from prefwidgets.domain.given import Options, as_domain
from prefwidgets.files import FilePath
from prefwidgets.numerics import Floats
from prefwidgets.ranges import outlook, proposing, settings as rules
from prefwidgets.ranges.cost import Cost
from prefwidgets.ranges.explanation.check import ModelCheck
from prefwidgets.ranges.explanation.effects import find_effects, firm_inputs
from prefwidgets.ranges.explanation.regions import USUAL_CHANCE, Region, find_regions
from prefwidgets.ranges.model.curves import find_curves
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.model.surrogate import Progress, Surrogate
from prefwidgets.ranges.portfolio import find_hits, pick_portfolio
from prefwidgets.ranges.results.edits import ResultsSheet, failures, withdrawals
from prefwidgets.ranges.results.ledger import ask_record, tell_record
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.results.read import STUDY_ID, Rows
from prefwidgets.ranges.results.telling import Replicates, Telling
from prefwidgets.ranges.results.told import Told, removal
from prefwidgets.ranges.run import Function, run_loop
from prefwidgets.ranges.state import RangeState
from prefwidgets.ranges.targets import Ball, Target, Window, target_from_json
from prefwidgets.storage.journal import as_stored
from prefwidgets.storage.log import Log
from prefwidgets.storage.resuming import Edits, open_log
from prefwidgets.study import Study
from prefwidgets.tables import Reading, Source, require_columns
from prefwidgets.threads import one_thread


class RangeStudy(Study[RangeState]):
    """Proposes experiments on a space or a pool, and learns from their results.

    `fixed` holds inputs that are not the lab's to choose, and `cost` leans proposals towards
    cheaper hits. `descriptors` gives a table of numbers for a category's levels, and
    `correlated=True` models the outputs together. `label` and `features` are for a pool. With a
    `path`, everything is saved there, and the same call resumes.
    """

    state_type = RangeState

    def __init__(
        self,
        space: Options | Log[RangeState],
        outputs: str | Iterable[str] = (),
        targets: Target | Iterable[Target] | None = None,
        acquisition: str = "diverse",
        path: FilePath | None = None,
        seed: int | None = None,
        *,
        constraints: Sequence[Constraint] = (),
        label: Any = None,
        features: Sequence[Any] | None = None,
        fixed: Mapping[str, Any] | None = None,
        cost: Cost | None = None,
        descriptors: Mapping[str, pd.DataFrame] | None = None,
        correlated: bool = False,
        edited: Edits = False,
        **reading: Unpack[Reading],
    ) -> None:
        if not isinstance(log := space, Log):
            names = [outputs] if isinstance(outputs, str) else [*outputs]
            domain = as_domain(
                log,
                label=label,
                features=features,
                constraints=constraints,
                outputs=[*names, "failed"],
                **reading,
            )
            settings = rules.to_json(
                {"outputs": [*map(str, names)], "targets": targets, "acquisition": acquisition}
                | {"fixed": fixed, "cost": cost, "descriptors": descriptors}
                | {"correlated": correlated}
            )
            rules.check_against(domain, settings)
            log = open_log(RangeState, domain, settings, path, seed, edited)
        super().__init__(log)
        self._model = outlook.LatestFit()

    def __repr__(self) -> str:
        names = [target.name for target in self.targets]
        return f"<RangeStudy for {names}: {self.log.state.summary()}>"

    @property
    def data(self) -> Measurements:
        """The results as arrays, with the settings that they are judged by."""
        self.refresh()
        return self.log.state.data

    @property
    def domain(self) -> Domain:
        """A fixed column of a pool is a feature, even if only earlier runs vary it."""
        return self.log.state.data.domain

    # The loop.

    def ask(self, n: int | None = None) -> pd.DataFrame:
        """`n` new designs shared among the targets, by default one each. They become pending."""
        n = _count("n", max(len(self.targets), 1) if n is None else n)
        self.domain.check_can_ask()
        if news := self._model.news(self.data):  # this fits it, before the journal is locked
            warnings.warn(news, stacklevel=2)
        with self.log.writing() as state, one_thread():
            acquisition = self.settings["acquisition"]
            made = proposing.propose(state.data, n, self.surrogate, self.seed, acquisition)
            if proposals := dict(enumerate(made, state.ledger.last_proposal + 1)):
                self.log.append("ask", **ask_record(proposals))
        return self.data.batch([*proposals])

    def sheet(self, batch: pd.DataFrame | None = None) -> pd.DataFrame:
        """A batch, or all that is pending, with blank columns to fill in: for `write_table`."""
        batch = (self.pending if batch is None else batch).assign(**{STUDY_ID: self._id})
        return batch.reindex(columns=[*dict.fromkeys([*batch, *self.outputs, "failed"])])

    def tell(
        self,
        results: Rows | Source,
        *,
        key: str | Sequence[str] | None = None,
        replicates: Replicates = None,
        foreign: bool | None = None,
        outside: bool = False,
        restore: bool = False,
        roles: Mapping[Any, str] | None = None,
        **reading: Unpack[Reading],
    ) -> Told:
        """Record results, and say what changed. Telling a sheet again is safe.

        `results` is a frame, a row, a path or an upload's bytes; `reading` goes to `read_table`.
        A doubt raises `UnclearRows`, records nothing, and names one of these to settle it:

        - `key`: a column of yours that names each run, so that a changed row is a correction.
        - `replicates`: True if changed rows are further runs, False if they are corrections, or
          the rows that are further runs.
        - `foreign`: True to learn from another study's sheet.
        - `outside`: True to learn from a choice or a key that the space or the pool lacks.
        - `roles`: for any column, "note", "unused", "id", or the input or output that it holds.
        - `restore`: True to bring back values that were corrected or removed since.
        """
        with self.log.writing():
            telling = Telling(
                self.data, self._id, key, replicates, foreign, outside, restore, roles
            )
            outcome = telling.of(results, **reading)
            if record := outcome.record:
                self.log.append("tell", **record)
        told, alerts = outcome.told(self.data)
        for alert in alerts:
            warnings.warn(alert, stacklevel=2)
        return told

    def run(
        self,
        function: Function,
        rounds: int,
        *,
        batch: int | None = None,
        executor: Executor | None = None,
        progress: bool = True,
    ) -> pd.DataFrame:
        """Ask, evaluate and tell, `rounds` times, and return `results`.

        `function` takes a design as a Series and returns its outputs. A slip in its code, such as
        a NameError or a KeyError, stops the run at once. Any other error is a failed experiment,
        recorded once the function has worked for some design. What is pending is evaluated first,
        as a round of its own. After an interruption, the same call does only the rounds left.
        """
        size = _count("batch", max(len(self.targets), 1) if batch is None else batch)
        run_loop(self, function, _count("rounds", rounds), size, executor, progress)
        return self.results

    # Changing what was recorded.

    def correct(
        self,
        result: Any = None,
        cells: Mapping[str, Any] | None = None,
        /,
        *,
        proposal: int | None = None,
        **more: Any,
    ) -> Told:
        """Change cells of one result: `correct(3, {"yield": 5.5})` or `correct(proposal=4, pH=7)`.

        `result` is its label in `results`, or its id in `results_sheet()`. None blanks a cell.
        """
        with self.log.writing():
            sheet, cells = self._results_sheet, {**(cells or {}), **more}
            return self.tell(sheet.edited(sheet.number(result, proposal), cells))

    def remove(self, labels: Any = None, *, proposal: int | Iterable[int] | None = None) -> str:
        """Withdraw results, named as for `correct`. Their proposals are pending again."""
        with self.log.writing() as state:
            if not (numbers := self._results_sheet.numbers(labels, proposal)):
                return "There was nothing left to remove."
            self.log.append("remove", results=numbers)
        return removal(state.domain, {number: state.ledger.results[number] for number in numbers})

    def confirm(self, result: Any = None, output: str = "", *, proposal: int | None = None) -> None:
        """Say that a value is right, so that it is no longer among the `outliers`."""
        with self.log.writing() as state:
            number = self._results_sheet.number(result, proposal)
            require_columns([output], measured := state.ledger.results[number].outputs)
            if (value := (number, output, measured[output])) not in state.ledger.confirmed:
                self.log.append("confirm", values=[value])

    def fail(self, proposals: int | Iterable[int]) -> None:
        """Mark experiments as failed outright. They are not proposed again."""
        with self.log.writing() as state:
            if failed := failures(state.ledger, proposals):
                self.log.append("tell", **tell_record(failed))

    def cancel(self, proposals: int | Iterable[int]) -> None:
        """Withdraw pending proposals. Their designs may be proposed again."""
        with self.log.writing() as state:
            if numbers := withdrawals(state.ledger, proposals):
                self.log.append("cancel", proposals=numbers)

    # What was recorded.

    @property
    def results(self) -> pd.DataFrame:
        """Everything told: designs, outputs, proposal, proposed_for, failed and other columns."""
        return self.data.frame.copy()

    def results_sheet(self) -> pd.DataFrame:
        """`results` with an id for each row, so that an edited row told again is a correction."""
        return self._results_sheet.frame

    @property
    def result_ids(self) -> list[str]:
        return [*self._results_sheet.ids.values()]

    @property
    def units(self) -> dict[str, str]:
        """The unit of each input and output that has one. What is told is converted to it."""
        return dict(self.data.units)

    @property
    def pending(self) -> pd.DataFrame:
        """What was proposed and not yet told, with today's chances and predictions."""
        if (batch := self.data.batch(self.data.ledger.pending)).empty:
            return batch
        return outlook.up_to_date(batch, self.forecast(batch), self.data.targets)

    @property
    def proposals(self) -> pd.DataFrame:
        """Everything ever proposed, as `ask` gave it."""
        return self.data.batch([*self.data.ledger.proposals])

    @property
    def curves(self) -> dict[str, pd.Series]:
        """The outputs that form curves: for each curve, its outputs' positions along it."""
        return find_curves(self.outputs)

    @property
    def spread(self) -> dict[str, float]:
        """Each output's sd over the results, and never 0: a `scale` for a ball."""
        return dict(self.data.spread)

    # What it shows.

    def hits(self, target: str | None = None) -> pd.DataFrame:
        """The results that meet a target, or the one named. `target` lists what each meets."""
        return find_hits(self.data, self._chosen(target))[0]

    def portfolio(
        self, k: int | None = None, *, target: str | None = None, cost: Cost | None = None
    ) -> pd.DataFrame:
        """The `k` hits that differ most, among those that can still be made.

        With a `cost`, or the study's own, the cheapest is among them and comes first.
        """
        count = None if k is None else _count("k", k)
        return pick_portfolio(self.data, self._chosen(target), count, cost)

    def regions(
        self, target: str | Target | None = None, chance: float = USUAL_CHANCE
    ) -> list[Region]:
        """At most five ranges of the inputs in which a run is a hit with this chance, or better."""
        return find_regions(self.data, self.surrogate, self._chosen(target), chance)

    def effects(self) -> pd.DataFrame:
        """Input by output: the sd of each output, in its own units, as one input is varied."""
        return find_effects(self.data.domain, self.surrogate)

    def check(self) -> ModelCheck:
        """Whether the model can be believed: a verdict on each output, and on its chances."""
        return ModelCheck(self.data, self.surrogate)

    def outliers(self, *, model: bool = True) -> pd.DataFrame:
        """The values to look at again, until they are corrected, removed or confirmed.

        With `model=False` nothing is fitted, and only those far from every other are found.
        """
        return outlook.outliers(self.data, self.result_ids, self.surrogate if model else None)

    def untried(self) -> dict[Any, list[Any]]:
        """For each category, the levels that could be proposed and have no result."""
        return proposing.untried(self.data)

    def stalled(self, target: str | None = None) -> str | None:
        """A sentence if the latest results have brought a target no nearer, and otherwise None."""
        return proposing.stalled(self.data, self._chosen(target))

    # Targets and other settings.

    @property
    def outputs(self) -> list[str]:
        return [*self.settings["outputs"]]

    @property
    def targets(self) -> list[Ball | Window]:
        """Copies of the targets, each with its name."""
        self.refresh()
        return [target_from_json(stored) for stored in self.settings["targets"]]

    def set_targets(self, targets: Target | Iterable[Target]) -> None:
        """Replace the targets. This is saved, can be undone, and never refits the model."""
        self.change_settings(targets=targets)

    def set_target(self, target: Target) -> None:
        """Replace the target of the same name, or else add this one."""
        with self.log.writing():
            by_name: dict[str | None, Target] = {each.name: each for each in self.targets}
            self.set_targets((by_name | {getattr(target, "name", None): target}).values())

    def remove_target(self, name: str) -> None:
        with self.log.writing():
            unwanted = self.target(name)
            self.set_targets([each for each in self.targets if each != unwanted])

    def target(self, name: str) -> Ball | Window:
        by_name = {each.name: each for each in self.targets}
        if name not in by_name:
            raise ValueError(f"There is no target {name!r}. Use one of {[*by_name]}.")
        return by_name[name]

    @property
    def fixed(self) -> dict[str, Any]:
        """The inputs that are not the lab's to choose. Proposals and hits have these values."""
        return dict(self.data.fixed)

    def set_fixed(self, fixed: Mapping[str, Any] | None) -> None:
        self.change_settings(fixed=fixed)

    @property
    def cost(self) -> Cost | None:
        return copy(self.data.cost)

    def set_cost(self, cost: Cost | None) -> None:
        self.change_settings(cost=cost)

    @property
    def descriptors(self) -> dict[str, pd.DataFrame]:
        return rules.descriptors_from_json(self.settings.get("descriptors"))

    @property
    def settings(self) -> Mapping[str, Any]:
        return dict.fromkeys(rules.OPTIONAL) | {**super().settings}

    def change_settings(self, **values: Any) -> None:
        if "outputs" in values:
            raise ValueError("A study's outputs are fixed. Start another, and tell it `results`.")
        with self.log.writing():
            stored = as_stored(rules.to_json(values))
            if changed := {k: v for k, v in stored.items() if (k, v) not in self.settings.items()}:
                rules.check_against(self.domain, {**self.settings, **changed})
                super().change_settings(**changed)

    # The model.

    @property
    def fit_due(self) -> bool:
        """Whether the next prediction must first fit the model. Only results make it so."""
        return self._model.due(self.data)

    def fit(self, progress: Progress | None = None) -> Surrogate:
        """Fit the model if that is due. `progress(done, total)` is called for each process."""
        return self._model.of(self.data, progress)

    @property
    def surrogate(self) -> Surrogate:
        """The fitted model. It stays the same object until the results change."""
        return self.fit()

    @property
    def scales(self) -> dict[str, str]:
        """In words, the scale on which the model sees each output."""
        return dict(self.surrogate.scales)

    @property
    def model(self) -> Any:
        """The surrogate as a BoTorch `ModelListGP`, from `to_unit(rows)` to the outputs."""
        from prefwidgets.ranges.botorch import to_botorch  # torch takes seconds to import

        return to_botorch(self.surrogate)

    def to_unit(self, rows: Rows) -> Floats:
        """Designs as the model sees them: in the unit cube, with categories spread one-hot."""
        return encode(self.domain.features, self.domain.codes_in(outlook.designs(self.data, rows)))

    def informs(self, target: Target) -> bool:
        """Whether there is enough to go on: two or more values of each of the target's outputs."""
        return self.data.informs(target)

    def forecast(self, rows: Rows | None = None) -> Forecast:
        """Predictions to keep: `target.probability(forecast)` then costs no model call."""
        return self.surrogate.forecast(self.to_unit(outlook.designs(self.data, rows)))

    def predict(self, rows: Rows | None = None) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The mean and sd of a new measurement, by default of the whole pool.

        An output that was never measured is NaN.
        """
        forecast = self.forecast(frame := outlook.designs(self.data, rows))
        table = partial(pd.DataFrame, index=frame.index, columns=self.outputs)
        return table(forecast.mean), table(forecast.sd)

    def probability(self, rows: Rows | None = None, method: str = "exact") -> pd.DataFrame:
        """The chance of a hit, a column per target. `method="tb"` is the paper's formula."""
        forecast = self.forecast(frame := outlook.designs(self.data, rows))
        chances = {target.name: target.probability(forecast, method) for target in self.targets}
        return pd.DataFrame(chances, frame.index)

    def leave_one_out(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Each result's mean and sd as the others predict it, row for row with `results`."""
        return outlook.leave_one_out(self.data, self.surrogate)

    def _firm_features(self) -> list[Any]:
        """The inputs that the results clearly show to matter."""
        return firm_inputs(self.data)

    def _chosen(self, target: str | Target | None) -> Sequence[Target]:
        if target is None:
            return self.data.targets
        return [target if isinstance(target, Target) else self.target(target)]

    @property
    def _results_sheet(self) -> ResultsSheet:
        return ResultsSheet(self.data, self._id)

    @property
    def _id(self) -> str:
        """The letter keeps a spreadsheet from reading a number."""
        return f"s{self.log.header['id']!s:.6}"


def _count(name: str, value: Any) -> int:
    if not isinstance(value, Integral) or value < 0 or (value == 0 and name != "n"):
        raise ValueError(f"{name} must be a whole number above 0, not {value!r}.")
    return int(value)
