"""The search for many different designs whose outputs meet a target."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from copy import copy
from numbers import Integral
from typing import Any, Unpack

import numpy as np
import pandas as pd

from prefwidgets.domain.base import Domain
from prefwidgets.domain.constraints import Constraint
from prefwidgets.domain.given import Options, as_domain
from prefwidgets.domain.space import Space
from prefwidgets.files import FilePath
from prefwidgets.numerics import Floats
from prefwidgets.ranges import outlook, settings as rules
from prefwidgets.ranges.cost import Cost
from prefwidgets.ranges.explanation.check import ModelCheck
from prefwidgets.ranges.explanation.effects import find_effects, firm_inputs
from prefwidgets.ranges.explanation.regions import USUAL_CHANCE, Regions, find_regions
from prefwidgets.ranges.fitting import LatestFit
from prefwidgets.ranges.model.curves import find_curves
from prefwidgets.ranges.model.descriptors import descriptors_from_json
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.model.surrogate import Progress, Surrogate
from prefwidgets.ranges.portfolio import find_hits, pick_portfolio
from prefwidgets.ranges.results.edits import ResultsSheet, failures, withdrawals
from prefwidgets.ranges.results.ledger import ask_record, tell_record, told_in
from prefwidgets.ranges.results.match import Replicates
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.results.merge import Merge
from prefwidgets.ranges.results.read import STUDY_ID, Rows, Sheet
from prefwidgets.ranges.results.told import Told, removal
from prefwidgets.ranges.run import Function, run_loop
from prefwidgets.ranges.search.batch import propose
from prefwidgets.ranges.search.progress import stalled, untried
from prefwidgets.ranges.set_point import find_set_point
from prefwidgets.ranges.state import RangeState
from prefwidgets.ranges.targets import Ball, Target, Window, target_from_json
from prefwidgets.ranges.warm_start import as_table, is_journal, warm_start_record
from prefwidgets.storage.journal import as_stored
from prefwidgets.storage.log import Log
from prefwidgets.storage.resuming import Edits, open_log
from prefwidgets.study import Study
from prefwidgets.tables import Reading, Source, require_columns
from prefwidgets.threads import one_thread
from prefwidgets.words import as_list, counted


class RangeStudy(Study[RangeState]):
    """Proposes experiments on a space or a pool, and learns from their results.

    Args:
        space: A dict of each input's `(low, high)` or choices; or a pool of candidates, as a
            DataFrame or a file.
        outputs: The columns that are measured.
        targets: A `Ball`, a `Window`, or several. With none, proposals are spread evenly.
        acquisition: "diverse", or one of the paper's: "tb", "hv", "ei", "lcb", "bax" or "random".
        path: The journal. Everything is saved there, and the same call resumes it, even with more
            inputs or outputs.
        seed: Makes proposals repeatable.
        constraints: Rules that every proposal obeys, such as `Mixture`, or functions of a row.
        label: A pool's key column.
        features: The pool's columns to learn from. By default they are guessed.
        fixed: The inputs that are not the lab's to choose, with their values. Results at other
            values count as a related campaign.
        cost: A column, or prices of the inputs. Proposals lean towards cheaper hits.
        descriptors: For a category, a DataFrame of numbers with a row for each level.
        molecules: The inputs that hold SMILES, so that an untried molecule is predicted from those
            like it. This needs the `molecules` extra.
        correlated: Whether an output that is seldom measured borrows the others' shape.
        edited: On resuming, what became of a pool's edited rows. The error says what to pass.
        **reading: How to read a file, as for `read_table`.

    Raises:
        ValueError: If an argument does not fit the space or the pool, or a SMILES is not valid.
        JournalError: If `path` holds another study.

    Example:
        >>> study = pw.RangeStudy({"a": (0.0, 1.0)}, "y", pw.Ball({"y": 0.25}, 0.05), seed=0)
        >>> for _ in range(3):
        ...     batch = study.ask(4)
        ...     told = study.tell(batch.assign(y=batch["a"] ** 2))
        >>> bool(study.hits()["a"].between(0.44, 0.55).all())
        True
    """

    _state_type = RangeState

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
        molecules: str | Sequence[str] | None = None,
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
                categories=() if molecules is None else as_list(molecules),
                outputs=[*names, "failed"],
                **reading,
            )
            settings = rules.to_json(
                {"outputs": [*map(str, names)], "targets": targets, "acquisition": acquisition}
                | {"fixed": fixed, "cost": cost, "descriptors": descriptors}
                | {"molecules": molecules, "correlated": correlated}
            )
            rules.check_against(domain, settings)
            log = open_log(RangeState, domain, settings, path, seed, edited)
        super().__init__(log)
        self._model = LatestFit()

    def __repr__(self) -> str:
        names = [target.name for target in self.targets]
        return f"<RangeStudy for {names}: {self._log.state.summary()}>"

    @property
    def _data(self) -> Measurements:
        """The results as arrays, with the settings that they are judged by."""
        self.refresh()
        return self._log.state.data

    @property
    def _domain(self) -> Domain:
        """A fixed column of a pool is a feature, even if only earlier runs vary it."""
        return self._log.state.data.domain

    # The loop.

    def ask(self, n: int | None = None) -> pd.DataFrame:
        """Propose designs, shared among the targets. They become pending.

        All are new, except that a hit which the other results contradict is proposed once more.

        Args:
            n: How many. By default it is one for each target.

        Returns:
            A row for each: the design, its `proposal` number, its `target`, its `probability` of a
                hit and a `predicted_` column for each output. It is short only if no more designs
                are left.

        Raises:
            ValueError: If `n` is over 2,000, or a reopened study lacks a constraint's function.
        """
        n = _count("n", max(len(self.targets), 1) if n is None else n)
        self._domain.check_can_ask()
        if news := self._model.news(self._data):  # this fits it, before the journal is locked
            warnings.warn(news, stacklevel=2)
        with self._log.writing() as state, one_thread():
            made = propose(state.data, n, self.fit(), self.seed, self.settings["acquisition"])
            if proposals := dict(enumerate(made, state.ledger.last_proposal + 1)):
                self._log.append("ask", **ask_record(proposals))
        return self._data.batch([*proposals])

    def sheet(self, batch: pd.DataFrame | None = None) -> pd.DataFrame:
        """Make a sheet for the lab to fill in, for `write_table`.

        Args:
            batch: What `ask` returned. By default it is all that is pending.

        Returns:
            The batch, with a blank column for each output and for "failed".
        """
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
        """Record results. Telling a sheet again is safe.

        Args:
            results: A DataFrame, one row, a path or an upload's bytes.
            key: A column of yours that names each run, so that a changed row is a correction.
            replicates: True counts every row as a further run. False takes changed rows as
                corrections. A list names the rows that are further runs.
            foreign: True to learn from another study's sheet.
            outside: True to learn from a choice or a key that the space or the pool lacks.
            restore: True to bring back values that were corrected or removed since.
            roles: For any column, "note", "unused", "id", or the input or output that it holds.
            **reading: How to read a file, as for `read_table`.

        Returns:
            How many results were new, with what was corrected and how each column was read.

        Raises:
            UnclearRows: On a doubt. It records nothing, and names the argument that settles it.
            ValueError: If a column is missing or a cell cannot be read.
        """
        with self._log.writing():
            sheet = Sheet(self._data, self._id, results, key, roles, foreign, outside, **reading)
            merge = Merge(sheet, replicates, restore)
            if record := merge.record:
                self._log.append("tell", **record)
        told, alerts = merge.account(self._data)
        for alert in alerts:
            warnings.warn(alert, stacklevel=2)
        return told

    def warm_start(self, earlier: "RangeStudy | Rows | Source", **reading: Unpack[Reading]) -> str:
        """Learn from a related campaign, as far as this study's own results bear it out.

        Its results are never hits of this study. They are saved, and `undo` takes them back.

        Args:
            earlier: A study, its journal, or a table of results with this study's inputs and one of
                its outputs or more. Other columns are not kept.
            **reading: How to read a file, as for `read_table`.

        Returns:
            A sentence that says what was taken in.

        Raises:
            ValueError: If a column is missing, or warm starts would hold over 2,000 results.
        """
        if is_journal(earlier, reading.get("name")):
            earlier, reading = RangeStudy.load(earlier), {}
        if isinstance(earlier, RangeStudy):
            if earlier._id == self._id:
                raise ValueError("That is this study itself. Give another campaign.")
            earlier = as_table(earlier._data, self._data)
        with self._log.writing() as state:
            record = as_stored(warm_start_record(state.data, earlier, **reading))
            results = counted(len(record["results"]), "earlier result")
            if told_in(record) in [each.results for each in state.warm_starts]:
                return f"The study already learns from these {results}."
            self._log.append("warm_start", **record)
        return f"The study now learns from {results}, as far as its own bear them out."

    def run(
        self,
        function: Function,
        rounds: int,
        *,
        batch: int | None = None,
        executor: Executor | None = None,
        progress: bool = True,
    ) -> pd.DataFrame:
        """Ask, evaluate and tell, in a closed loop.

        What is pending is evaluated first, as a round of its own. After an interruption, the same
        call does only the rounds that are left.

        Args:
            function: From a design, as a Series, to its outputs: a mapping, or the values in order.
                For an experiment that fails it returns NaN, or raises RuntimeError,
                ArithmeticError, TimeoutError, LinAlgError or a kind of Exception of your own.
            rounds: How many batches.
            batch: Their size. By default it is one for each target.
            executor: A `concurrent.futures` executor, to evaluate a batch in parallel.
            progress: Whether to show a progress bar.

        Returns:
            `results`.

        Raises:
            RuntimeError: If the function never works. Its designs stay pending.
            Exception: Any other error of the function's, such as a ValueError, which is taken for a
                slip in its code. The design stays pending.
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

        Args:
            result: Its label in `results`, or its id in `results_sheet()`.
            cells: The new value of each column. None blanks a cell.
            proposal: Its proposal's number, in place of `result`.
            **more: More cells.

        Returns:
            What changed.

        Raises:
            ValueError: If there is no such result or column.
        """
        with self._log.writing():
            sheet, cells = self._results_sheet, {**(cells or {}), **more}
            return self.tell(sheet.edited(sheet.number(result, proposal), cells))

    def remove(self, labels: Any = None, *, proposal: int | Iterable[int] | None = None) -> str:
        """Withdraw results. Their proposals are pending again.

        Args:
            labels: One or more labels in `results`, or ids in `results_sheet()`.
            proposal: Their proposals' numbers, in place of `labels`.

        Returns:
            A sentence that says what was removed.

        Raises:
            ValueError: If there is no such result.
        """
        with self._log.writing() as state:
            if not (numbers := self._results_sheet.numbers(labels, proposal)):
                return "There was nothing left to remove."
            self._log.append("remove", results=numbers)
        return removal(state.domain, {number: state.ledger.results[number] for number in numbers})

    def confirm(self, result: Any = None, output: str = "", *, proposal: int | None = None) -> None:
        """Say that a value is right, so that it is no longer among the `outliers`.

        Args:
            result: Its label in `results`, or its id in `results_sheet()`.
            output: The output whose value it is.
            proposal: Its proposal's number, in place of `result`.

        Raises:
            ValueError: If there is no such result, or it has no value of that output.
        """
        with self._log.writing() as state:
            number = self._results_sheet.number(result, proposal)
            require_columns([output], measured := state.ledger.results[number].outputs)
            if (value := (number, output, measured[output])) not in state.ledger.confirmed:
                self._log.append("confirm", values=[value])

    def fail(self, proposals: int | Iterable[int]) -> None:
        """Mark experiments as failed outright. They are not proposed again.

        Args:
            proposals: One number or several, or a batch.

        Raises:
            ValueError: If there is no such proposal.
        """
        with self._log.writing() as state:
            if failed := failures(state.ledger, proposals):
                self._log.append("tell", **tell_record(failed))

    def cancel(self, proposals: int | Iterable[int]) -> None:
        """Withdraw pending proposals. Their designs may be proposed again.

        Args:
            proposals: One number or several, or a batch.

        Raises:
            ValueError: If one of them is not pending.
        """
        with self._log.writing() as state:
            if numbers := withdrawals(state.ledger, proposals):
                self._log.append("cancel", proposals=numbers)

    # What was recorded.

    @property
    def results(self) -> pd.DataFrame:
        """Everything told: designs, outputs, proposal, proposed_for, failed and other columns."""
        return self._data.frame.copy()

    def results_sheet(self) -> pd.DataFrame:
        """`results` with an id for each row, so that an edited row told again is a correction."""
        return self._results_sheet.frame

    @property
    def result_ids(self) -> list[str]:
        """Each result's id in `results_sheet()`."""
        return [*self._results_sheet.ids.values()]

    @property
    def units(self) -> dict[str, str]:
        """The unit of each input and output that has one. What is told is converted to it."""
        return dict(self._data.units)

    @property
    def pending(self) -> pd.DataFrame:
        """What was proposed and not yet told, with today's chances and predictions."""
        data = self._data
        return outlook.pending(data, self.fit()) if data.ledger.pending else data.batch([])

    @property
    def proposals(self) -> pd.DataFrame:
        """Everything ever proposed, as `ask` gave it."""
        return self._data.batch([*self._data.ledger.proposals])

    @property
    def curves(self) -> dict[str, pd.Series]:
        """The outputs that form curves: for each curve, its outputs' positions along it."""
        return find_curves(self.outputs)

    @property
    def spread(self) -> dict[str, float]:
        """Each output's sd over the results, and never 0: a `scale` for a ball."""
        return dict(self._data.spread)

    # What it shows.

    def hits(self, target: str | None = None) -> pd.DataFrame:
        """Find the results that meet a target, at the fixed values.

        Args:
            target: A target's name. None is all of them.

        Returns:
            Those rows of `results`. The column `target` lists what each meets.

        Raises:
            ValueError: If there is no such target.
        """
        return find_hits(self._data, self._chosen(target))[0]

    def portfolio(
        self, k: int | None = None, *, target: str | None = None, cost: Cost | None = None
    ) -> pd.DataFrame:
        """Pick the hits that differ most, among those that can still be made.

        Args:
            k: How many. None is all.
            target: A target's name. None is all of them.
            cost: A column or prices, in place of the study's own. With a cost, the cheapest hit is
                among them and comes first.

        Returns:
            Those rows of `hits()`.

        Raises:
            ValueError: If there is no such target, or `k` is below 1.
        """
        count = None if k is None else _count("k", k)
        return pick_portfolio(self._data, self._chosen(target), count, cost)

    def regions(
        self,
        target: str | Target | None = None,
        chance: float = USUAL_CHANCE,
        *,
        throughout: bool = False,
    ) -> Regions:
        """Find ranges of the inputs in which a run is likely to be a hit.

        Args:
            target: A target or its name. None is all of them, in turn.
            chance: What a run picked at random inside a region must reach.
            throughout: Whether every design inside must reach it, and not only their average.

        Returns:
            A list of at most five, each with untried designs, the most useful first. An empty one
            prints the nearest miss and what to run, and has that miss as `nearest`.

        Raises:
            ValueError: If `chance` is not between 0 and 1, or a reopened study lacks a constraint's
                function.
        """
        return find_regions(self._data, self.fit(), self._chosen(target), chance, throughout)

    def set_point(
        self, stray: Mapping[Any, float], target: str | Target | None = None
    ) -> pd.Series:
        """Find the design that best survives its inputs straying.

        Args:
            stray: For some numeric inputs, how far each may stray either way: `{"temp": 2}`. Each
                is taken to stray evenly within that, and by itself.
            target: A target or its name. By default it is the first.

        Returns:
            The design, and the `chance` that a run of it is a hit while it strays.

        Raises:
            ValueError: If an input is unknown or not a number, there is no target or too few
                results, or a reopened study lacks a constraint's function.
        """
        if not (targets := self._chosen(target)):
            raise ValueError("The study has no target. Pass one, or add one with set_target.")
        return find_set_point(self._data, self.fit(), targets[0], stray)

    def effects(self) -> pd.DataFrame:
        """Input by output: the sd of each output, in its own units, as one input is varied."""
        return find_effects(self._data, self.fit())

    def check(self) -> ModelCheck:
        """Whether the model can be believed: a verdict on each output, and on its chances."""
        return ModelCheck(self._data, self.fit())

    def outliers(self, *, model: bool = True) -> pd.DataFrame:
        """List the values to look at again, until they are corrected, removed or confirmed.

        Args:
            model: If False, nothing is fitted, and only values far from every other are found.

        Returns:
            A row for each: its `result`, `result id`, `output` and `value`, and what was
                `expected`.
        """
        return outlook.outliers(self._data, self.result_ids, self.fit() if model else None)

    def untried(self) -> dict[Any, list[Any]]:
        """For each category, the levels that could be proposed and have no result."""
        return untried(self._data)

    def stalled(self, target: str | None = None) -> str | None:
        """Say whether the latest results have brought a target no nearer.

        Args:
            target: A target's name. None is all of them.

        Returns:
            A sentence if so, and otherwise None.

        Raises:
            ValueError: If there is no such target.
        """
        return stalled(self._data, self._chosen(target))

    # Targets and other settings.

    @property
    def outputs(self) -> list[str]:
        """The columns that are measured."""
        return [*self.settings["outputs"]]

    @property
    def targets(self) -> list[Ball | Window]:
        """Copies of the targets, each with its name."""
        self.refresh()
        return [target_from_json(stored) for stored in self.settings["targets"]]

    def set_targets(self, targets: Target | Iterable[Target]) -> None:
        """Replace the targets. This is saved, can be undone, and needs no new fit.

        Args:
            targets: A `Ball`, a `Window`, or several.

        Raises:
            ValueError: If one names an unknown output, or two have the same name.
        """
        self.change_settings(targets=targets)

    def set_target(self, target: Target) -> None:
        """Replace the target of the same name, or else add this one.

        Args:
            target: A `Ball` or a `Window`.

        Raises:
            ValueError: If it names an unknown output.
        """
        with self._log.writing():
            by_name: dict[str | None, Target] = {each.name: each for each in self.targets}
            self.set_targets((by_name | {getattr(target, "name", None): target}).values())

    def remove_target(self, name: str) -> None:
        """Remove a target. Its results stay.

        Args:
            name: Its name.

        Raises:
            ValueError: If there is no such target.
        """
        with self._log.writing():
            unwanted = self.target(name)
            self.set_targets([each for each in self.targets if each != unwanted])

    def target(self, name: str) -> Ball | Window:
        """Get one target.

        Args:
            name: Its name.

        Returns:
            A copy of it.

        Raises:
            ValueError: If there is no such target.
        """
        by_name = {each.name: each for each in self.targets}
        if name not in by_name:
            raise ValueError(f"There is no target {name!r}. Use one of {[*by_name]}.")
        return by_name[name]

    @property
    def fixed(self) -> dict[str, Any]:
        """The inputs that are not the lab's to choose. Proposals and hits have these values."""
        return dict(self._data.fixed)

    def set_fixed(self, fixed: Mapping[str, Any] | None) -> None:
        """Change the inputs that are not the lab's to choose.

        Args:
            fixed: Their values. None frees them all.

        Raises:
            ValueError: If an input is unknown, or no design has such a value.
        """
        self.change_settings(fixed=fixed)

    @property
    def cost(self) -> Cost | None:
        """The column or the prices by which proposals lean towards cheaper hits, if any."""
        return copy(self._data.cost)

    def set_cost(self, cost: Cost | None) -> None:
        """Change the cost.

        Args:
            cost: A column; or a price per unit of some inputs, and for each choice of others; or
                None.

        Raises:
            ValueError: If a column is unknown, or a choice has no price.
        """
        self.change_settings(cost=cost)

    @property
    def descriptors(self) -> dict[str, pd.DataFrame]:
        """For each category that has them, the numbers that describe its levels."""
        return descriptors_from_json(self.settings["descriptors"])

    @property
    def molecules(self) -> list[str]:
        """The inputs that hold SMILES."""
        return [*self._data.molecules]

    @property
    def settings(self) -> Mapping[str, Any]:
        """Every setting, as the journal holds it."""
        return dict.fromkeys(rules.OPTIONAL) | {**super().settings}

    def add_output(self, name: str) -> None:
        """Measure one more output from now on. This is saved, and can be undone.

        Args:
            name: Its column. Results so far are blank there, unless they have it as a note.

        Raises:
            ValueError: If the name is taken.
        """
        self.change_settings(outputs=[*self.outputs, str(name)])

    def add_input(self, name: str, values: Any, so_far: Any) -> None:
        """Give a space one more input. The results are kept, and this can be undone.

        Args:
            name: Its column.
            values: Its `(low, high)` or its choices.
            so_far: The value that it has had in the runs so far, other than those that have it as a
                note. If it is None, for unknown, those runs count as a related campaign.

        Raises:
            ValueError: If the name is taken, `so_far` is impossible, or the study is of a pool,
                which gains a column by `accept_edits`.
        """
        with self._log.writing() as state:
            if not isinstance(old := state.domain, Space):
                raise ValueError("A pool gains an input as a column. Pass it to accept_edits.")
            if name in old.dimensions:
                raise ValueError(f"{name!r} is an input already. Choose another name.")
            space = Space(old.dimensions | {name: values}, old.constraints)
            rules.check_against(space, state.settings)
            space.holding(known := {} if so_far is None else {name: so_far})
            change = {"options": space.to_json(), "moved": [], "so_far": {name: known.get(name)}}
            self._log.append("options", **change, by="hand")
            self._log.amend(domain=space)  # with its constraint functions

    def change_settings(self, **values: Any) -> None:
        """Change settings from now on. They are saved, and can be undone.

        Args:
            **values: Any of `settings`, as the study's arguments give them.

        Raises:
            ValueError: If a setting is unknown or does not fit the study. Nothing is then changed.
        """
        if not {*self.outputs} <= {*values.get("outputs", self.outputs)}:
            raise ValueError("A study cannot lose an output. Leave it out of the targets instead.")
        with self._log.writing():
            stored = as_stored(rules.to_json(values))
            if changed := {k: v for k, v in stored.items() if (k, v) not in self.settings.items()}:
                rules.check_against(self._domain, {**self.settings, **changed})
                super().change_settings(**changed)

    # The model.

    @property
    def fit_due(self) -> bool:
        """Whether the next prediction must first fit the model. Targets hardly ever make it so."""
        return self._model.due(self._data)

    def fit(self, progress: Progress | None = None) -> Surrogate:
        """Fit the model now, if that is due.

        Args:
            progress: Called as `progress(done, total)` for each Gaussian process.

        Returns:
            The fitted model.
        """
        return self._model.of(self._data, progress)

    @property
    def scales(self) -> dict[str, str]:
        """In words, the scale on which the model sees each output."""
        return dict(zip(self.outputs, map(str, self.fit().scales), strict=True))

    @property
    def model(self) -> Any:
        """The surrogate as a BoTorch `ModelListGP`, from `to_unit(rows)` to the outputs."""
        from prefwidgets.ranges.botorch import to_botorch  # torch takes seconds to import

        return to_botorch(self.fit())

    def to_unit(self, rows: Rows | None) -> Floats:
        """Give designs as the model sees them.

        Args:
            rows: Designs, as a DataFrame, a mapping or a list of rows. None is the whole pool. A
                fixed input may be left out.

        Returns:
            Points of the unit cube, with categories spread one-hot.

        Raises:
            ValueError: If a row lacks an input or holds an impossible value.
        """
        return outlook.to_unit(self._data, outlook.designs(self._data, rows))

    def forecast(self, rows: Rows | None = None) -> Forecast:
        """Make predictions to keep: `target.probability(forecast)` then costs no model call.

        Args:
            rows: Designs, as a DataFrame, a mapping or a list of rows. None is the whole pool. A
                fixed input may be left out.

        Returns:
            The distribution of a new measurement of each.

        Raises:
            ValueError: If a row lacks an input or holds an impossible value.
        """
        return self.fit().forecast(self.to_unit(rows))

    def predict(self, rows: Rows | None = None) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Predict a new measurement of each design.

        Args:
            rows: Designs, as a DataFrame, a mapping or a list of rows. None is the whole pool. A
                fixed input may be left out.

        Returns:
            The mean and the sd of what `sample` draws, each with a column for each output. An
            output that was never measured is NaN.

        Raises:
            ValueError: If a row lacks an input or holds an impossible value.
        """
        frame = outlook.designs(self._data, rows)
        return outlook.tables(self.forecast(frame), frame.index)

    def sample(self, rows: Rows | None, n: int, seed: int | None = None) -> Floats:
        """Draw what might be measured, noise included, in runs that do not fail.

        Like designs vary together, within each 2,000 rows.

        Args:
            rows: Designs, as a DataFrame, a mapping or a list of rows. None is the whole pool. A
                fixed input may be left out.
            n: How many draws.
            seed: Makes them repeatable.

        Returns:
            An array of the shape (n, rows, outputs).

        Raises:
            ValueError: If a row lacks an input or holds an impossible value.
        """
        return self.fit().sample(self.to_unit(rows), _count("n", n), np.random.default_rng(seed))

    def probability(self, rows: Rows | None = None, method: str = "exact") -> pd.DataFrame:
        """Give each design's chance of a hit.

        Args:
            rows: Designs, as a DataFrame, a mapping or a list of rows. None is the whole pool. A
                fixed input may be left out.
            method: "exact" is the share of `sample`'s draws that are hits, times the chance that
                the run works. "tb" is the paper's formula, from what `predict` gives.

        Returns:
            A row for each design and a column for each target.

        Raises:
            ValueError: If a row lacks an input or holds an impossible value.
        """
        forecast = self.forecast(frame := outlook.designs(self._data, rows))
        chances = {target.name: target.probability(forecast, method) for target in self.targets}
        return pd.DataFrame(chances, frame.index)

    def leave_one_out(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Each result's mean and sd as the others predict it, row for row with `results`."""
        return outlook.leave_one_out(self._data, self.fit())

    def _firm_features(self) -> list[Any]:
        """The inputs that the results clearly show to matter."""
        return firm_inputs(self._data)

    def _chosen(self, target: str | Target | None) -> Sequence[Target]:
        if target is None:
            return self._data.targets
        return [target if isinstance(target, Target) else self.target(target)]

    @property
    def _results_sheet(self) -> ResultsSheet:
        return ResultsSheet(self._data, self._id)

    @property
    def _id(self) -> str:
        """The letter keeps a spreadsheet from reading a number."""
        return f"s{self._log.header['id']!s:.6}"


def _count(name: str, value: Any) -> int:
    if not isinstance(value, Integral) or value < 0 or (value == 0 and name != "n"):
        raise ValueError(f"{name} must be a whole number above 0, not {value!r}.")
    return int(value)
