"""The search for many different designs whose outputs meet a target."""

import warnings
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from prefwidgets.domain.constraints import Constraint
from prefwidgets.domain.features import as_frame, encode
from prefwidgets.domain.table import Domain, Options, Table, as_domain
from prefwidgets.domain.values import plain
from prefwidgets.files import FilePath
from prefwidgets.numerics import Floats, one_thread
from prefwidgets.ranges.model.curves import find_curves
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.model.surrogate import Progress, Surrogate
from prefwidgets.ranges.portfolio import Cost, find_hits, pick_portfolio
from prefwidgets.ranges.records import RangeRecords
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.results.read import Rows
from prefwidgets.ranges.run import Function, evaluate
from prefwidgets.ranges.search.batch import Situation, choose
from prefwidgets.ranges.search.candidates import Candidates, PoolCandidates, SpaceCandidates
from prefwidgets.ranges.state import Proposal
from prefwidgets.ranges.targets import Target, targets_to_json
from prefwidgets.storage.journal import Record

LARGEST_BATCH = 2000
RESERVED = ("proposal", "target", "probability", "proposed_for", "failed")


class RangeStudy(RangeRecords):
    """Proposes experiments on a space or a pool, and learns from their results.

    `correlated=True` models the outputs together. `constraints` are for a space; `label` and
    `features` are for a pool. With a `path`, everything is saved there, and the same call resumes.
    """

    _fitted: tuple[Surrogate, Measurements, bool] | None

    def __init__(
        self,
        space: Options,
        outputs: str | Iterable[str],
        targets: Target | Iterable[Target] | None = None,
        acquisition: str = "diverse",
        path: FilePath | None = None,
        seed: int | None = None,
        *,
        constraints: Sequence[Constraint] = (),
        label: Any = None,
        features: Sequence[Any] | None = None,
        correlated: bool = False,
    ) -> None:
        given = [outputs] if isinstance(outputs, str) else [*outputs]
        domain = as_domain(
            space,
            label=label,
            features=features,
            constraints=constraints,
            outputs=[*given, "failed"],
        )
        settings = {
            "outputs": _check_columns(domain, [str(name) for name in given]),
            "targets": targets_to_json(() if targets is None else targets),
            "acquisition": acquisition,
            "correlated": correlated,
        }
        self._open(domain, settings, path, seed)

    def __repr__(self) -> str:
        counts = f"{len(self._ledger.results)} results, {len(self._ledger.pending)} pending"
        return f"<RangeStudy for {[target.name for target in self.targets]}: {counts}>"

    # Proposing.

    def ask(self, n: int | None = None) -> pd.DataFrame:
        """`n` new designs shared among the targets, by default one each. They become pending."""
        n = _count("n", max(len(self.targets), 1) if n is None else n)
        self.fit()  # before the journal is locked
        with self._writing(), one_thread():
            first = self._ledger.last_proposal + 1
            proposals = [*enumerate(map(vars, self._propose(n)), first)]
            if proposals:
                self._record("ask", proposals=proposals)
        return self._data.batch([number for number, _ in proposals])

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

        `function` takes a design as a Series and returns its outputs. If it raises, the experiment
        is recorded as failed. What is pending is evaluated first, as a round of its own. After an
        interruption, the same call does only the rounds that were left.
        """
        if not callable(function):
            raise ValueError(f"run needs a function of one design, not {function!r:.80}.")
        size = _count("batch", max(len(self.targets), 1) if batch is None else batch)
        plan = {"rounds": _count("rounds", rounds), "batch": size}
        with self._writing():
            if self._run is None or self._run[0] != plan:
                begun = self._batches - bool(self._ledger.pending)
                self._record("run", plan=plan, until=begun + rounds)
            assert self._run is not None
            until = self._run[1]
        left, errors = until - self._batches + bool(self._ledger.pending), []
        with tqdm(total=rounds, initial=rounds - left, unit="round", disable=not progress) as bar:
            for _ in range(left):
                todo = self.pending if self._ledger.pending else self.ask(size)
                if todo.empty:
                    break
                rows = todo[[column.name for column in self.domain.columns]].astype(object)
                designs = {n: rows.iloc[i] for i, n in enumerate(todo["proposal"])}
                for row in evaluate(function, designs, self.outputs, executor):
                    self.tell({k: v for k, v in row.items() if np.ndim(v) == 0})
                    errors += [row.get("error")] if row.get("failed") else []
                bar.set_postfix(hits=len(self.hits()), refresh=False)
                bar.update()
        self._record("run", plan=None, until=None)
        if errors:
            warnings.warn(f"{len(errors)} evaluations failed. The last: {errors[-1]}", stacklevel=2)
        return self.results

    def _propose(self, n: int) -> list[Proposal]:
        data, ledger, targets = self._data, self._ledger, self.targets
        pending = [ledger.proposals[number].design for number in ledger.pending]
        candidates = self._candidates([*data.designs, *pending], min(n, LARGEST_BATCH + 1))
        n = min(n, len(candidates.points))
        if n > LARGEST_BATCH:
            raise ValueError(f"A batch holds at most {LARGEST_BATCH:,} designs. Ask for fewer.")
        # The turn passes on between batches, so that small ones are fair too.
        slots = [(len(ledger.proposals) + i) % max(len(targets), 1) for i in range(n)]
        situation = Situation(
            aims=[data.aim(target) for target in targets],
            measured=data.points,
            pending=encode(self.domain.features, data.codes_of(pending)),
            failed=data.points[data.failed],
        )
        chosen = choose(candidates, slots, situation, self.surrogate, self.settings["acquisition"])
        forecast = self.surrogate.forecast(candidates.points[chosen])
        chances = [aim.target.probability(forecast) for aim in situation.aims]
        return [
            Proposal(
                candidates.design(position),
                targets[k].name if targets else None,
                plain(chances[k][i]) if targets else None,
                dict(zip(self.outputs, map(plain, forecast.mean[i]), strict=True)),
            )
            for i, (position, k) in enumerate(zip(chosen, slots, strict=True))
        ]

    def _candidates(self, taken: list[Any], needed: int) -> Candidates:
        rng = np.random.default_rng([self.seed, len(self._ledger.proposals)])
        if isinstance(self.domain, Table):
            return PoolCandidates(self.domain, taken, rng)
        return SpaceCandidates(self.domain, self._data.codes_of(taken), needed, rng)

    # Predicting.

    @property
    def fit_due(self) -> bool:
        """Whether the next prediction must first fit the model. Only results make it so."""
        self.refresh()
        if self._fitted is None:
            return True
        _, old, correlated = self._fitted
        return (
            correlated != self.settings["correlated"]
            or old.domain is not self.domain
            or old.outputs != self.outputs
            or old.ledger.results is not self._ledger.results
        )

    def fit(self, progress: Progress | None = None) -> Surrogate:
        """Fit the model if that is due. `progress(done, total)` is called for each process."""
        if self.fit_due:
            data, correlated = self._data, self.settings["correlated"]
            with one_thread():
                surrogate = Surrogate(
                    data.points[data.order],
                    data.values[data.order],
                    self.outputs,
                    correlated=correlated,
                    earlier=self._fitted[0] if self._fitted else None,
                    progress=progress,
                )
            self._fitted = surrogate, data, correlated
        assert self._fitted is not None
        return self._fitted[0]

    @property
    def surrogate(self) -> Surrogate:
        """The fitted model. It stays the same object until the results change."""
        return self.fit()

    @property
    def model(self) -> Any:
        """The surrogate as a BoTorch `ModelListGP`, from `to_unit(rows)` to the outputs."""
        from prefwidgets.ranges.model.botorch import to_botorch  # torch takes seconds to import

        return to_botorch(self.surrogate)

    def to_unit(self, rows: Rows) -> Floats:
        """Designs as the model sees them: in the unit cube, with categories spread one-hot."""
        return self._data.points_of(as_frame(rows))

    def informs(self, target: Target) -> bool:
        """Whether there is enough to go on: two or more values of each of the target's outputs."""
        return self._data.informs(target)

    def forecast(self, rows: Rows | None = None) -> Forecast:
        """Predictions to keep: `target.probability(forecast)` then costs no model call."""
        return self._forecast(rows)[0]

    def predict(self, rows: Rows | None = None) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The mean and sd of a new measurement, by default of the whole pool.

        An output that was never measured is NaN.
        """
        forecast, index = self._forecast(rows)
        mean, sd = (pd.DataFrame(a, index, self.outputs) for a in (forecast.mean, forecast.sd))
        return mean, sd

    def probability(self, rows: Rows | None = None, method: str = "exact") -> pd.DataFrame:
        """The chance of a hit, a column per target. `method="tb"` is the paper's formula."""
        forecast, index = self._forecast(rows)
        return pd.DataFrame({t.name: t.probability(forecast, method) for t in self.targets}, index)

    def leave_one_out(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Each result's mean and sd as the others predict it, row for row with `results`."""
        moments, data = self.surrogate.leave_one_out(), self._data
        told_order, blank = np.argsort(data.order), np.isnan(data.values)
        mean, sd = (
            pd.DataFrame(np.where(blank, np.nan, each[told_order]), data.frame.index, self.outputs)
            for each in moments
        )
        return mean, sd

    def _forecast(self, rows: Rows | None) -> tuple[Forecast, pd.Index]:
        surrogate = self.surrogate
        if rows is not None:
            frame = as_frame(rows)
            return surrogate.forecast(self.to_unit(frame)), frame.index
        if not isinstance(self.domain, Table):
            raise ValueError("A space has no rows of its own. Pass the designs to predict.")
        return surrogate.forecast(
            encode(self.domain.features, self.domain.codes)
        ), self.domain.rows.index

    # Reading the results.

    @property
    def curves(self) -> dict[str, pd.Series]:
        """The outputs that form curves: for each curve, its outputs' positions along it."""
        return find_curves(self.outputs)

    @property
    def spread(self) -> dict[str, float]:
        """Each output's sd over the results, and never 0: a `scale` for a ball."""
        return dict(self._data.spread)

    def hits(self, target: str | None = None) -> pd.DataFrame:
        """The results that meet a target, or the one named. `target` lists what each meets."""
        return find_hits(*self._judged_by(target))[0]

    def portfolio(
        self, k: int | None = None, *, target: str | None = None, cost: Cost | None = None
    ) -> pd.DataFrame:
        """The `k` hits whose designs differ most, or all; a replicated design comes once.

        `cost` sorts them, cheapest first: a column's name, or a price per unit of some columns.
        """
        return pick_portfolio(*self._judged_by(target), None if k is None else _count("k", k), cost)

    def _judged_by(self, target: str | None) -> tuple[Measurements, Sequence[Target]]:
        self.refresh()
        return self._data, self.targets if target is None else [self.target(target)]

    # The journal.

    def _start(self) -> None:
        super()._start()
        self._fitted = None
        self._batches = 0
        self._run: tuple[Record, int] | None = None

    def _apply(self, record: Record) -> None:
        if record["type"] == "run":
            self._run = record["plan"] and (record["plan"], int(record["until"]))
            return
        super()._apply(record)
        self._batches += record["type"] == "ask"


def _count(name: str, value: Any) -> int:
    if not isinstance(value, Integral) or value < 0 or (value == 0 and name != "n"):
        raise ValueError(f"{name} must be a whole number above 0, not {value!r}.")
    return int(value)


def _check_columns(domain: Domain, outputs: list[str]) -> list[str]:
    if not outputs or len(set(outputs)) < len(outputs):
        raise ValueError(f'Name each output once, as in outputs=["slump", "flow"], not {outputs}.')
    if not domain.features:
        raise ValueError("No column of the pool varies, other than names and ids. Add a feature.")
    ours = {*RESERVED, *(f"predicted_{name}" for name in outputs)}
    for name in ours.intersection([*outputs, *(column.name for column in domain.columns)]):
        raise ValueError(f"A batch has a column {name!r} of its own. Rename yours.")
    return outputs
