"""From a study's results to its model, and from that to its next batch."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from prefwidgets.domain.features import encode
from prefwidgets.domain.values import plain
from prefwidgets.numerics import Floats, Ints
from prefwidgets.ranges.cost import Cost, costs
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.model.inputs import Inputs
from prefwidgets.ranges.model.surrogate import Progress, Surrogate
from prefwidgets.ranges.results.ledger import Proposal
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.search.acquisitions import Objective
from prefwidgets.ranges.search.batch import choose
from prefwidgets.ranges.search.candidates import Candidates, candidates_for
from prefwidgets.ranges.search.progress import Levels, describe_stall
from prefwidgets.ranges.search.worth import Observations
from prefwidgets.ranges.targets import Target

LARGEST_BATCH = 2000


def fit_surrogate(
    data: Measurements, earlier: Surrogate | None, progress: Progress | None
) -> Surrogate:
    """Its rows are the results in `data.order`."""
    domain, rows = data.domain, data.order
    pool = domain.codes_of([*domain.positions]) if domain.finite else None
    return Surrogate(
        Inputs.of(domain.features, pool, data.descriptors),
        data.points[rows],
        data.limited[rows],
        data.outputs,
        failed=data.failed[rows],
        censored=data.censored[rows],
        confirmed=data.confirmed[rows],
        correlated=data.correlated,
        earlier=earlier,
        progress=progress,
    )


def objective_of(data: Measurements, target: Target) -> Objective:
    rows = data.order[data.at_fixed[data.order]]
    values = target.select(data.values, data.outputs)[rows]
    hits = data.points[rows][data.meeting(target)[rows]]
    complete = values[~np.isnan(values).any(1)]
    return Objective(target, complete, hits, data.spread, data.informs(target))


def propose(
    data: Measurements, n: int, surrogate: Surrogate, seed: int, acquisition: str
) -> list[Proposal]:
    domain, ledger, targets = data.domain.holding(data.fixed), data.ledger, data.targets
    pending = [ledger.proposals[number].design for number in ledger.pending]
    rng = np.random.default_rng([seed, len(ledger.proposals)])
    taken = [*(data.taken if domain.finite else data.designs), *pending]
    candidates = candidates_for(domain, taken, min(n, LARGEST_BATCH + 1), rng)
    n = min(n, len(candidates.points))
    if n > LARGEST_BATCH:
        raise ValueError(f"A batch holds at most {LARGEST_BATCH:,} designs. Ask for fewer.")
    # The turn passes on between batches, so that small ones are fair too.
    turns = [(len(ledger.proposals) + i) % max(len(targets), 1) for i in range(n)]
    observed = Observations(
        objectives=[objective_of(data, target) for target in targets],
        measured=data.points,
        pending=encode(domain.features, domain.codes_of(pending)),
        cost=partial(_costs, data.cost, candidates) if data.cost else None,
    )
    picks = choose(candidates, turns, observed, surrogate, acquisition)
    forecast = surrogate.forecast(candidates.points[[pick.candidate for pick in picks]])
    chances = [target.probability(forecast) for target in targets]
    return [
        Proposal(
            candidates.design(position),
            targets[k].name if targets else None,
            plain(chances[k][i]) if targets else None,
            dict(zip(data.outputs, map(plain, forecast.mean[i]), strict=True)),
        )
        for i, (position, k) in enumerate(picks)
    ]


def untried(data: Measurements) -> dict[Any, list[Any]]:
    """For each category, the levels that could be proposed and have no result."""
    domain = data.domain.holding(data.fixed)
    offered = domain.sample(
        len(domain.positions) if domain.finite else 2000, np.random.default_rng(0)
    )
    return Levels(domain.features, encode(domain.features, offered), data.points).untried()


def stalled(data: Measurements, targets: Sequence[Target]) -> str | None:
    """In words, which of these targets the latest results have done nothing for."""
    proposed = sum(result.proposal is not None for result in data.results)
    objectives = [objective_of(data, target) for target in targets]
    return describe_stall(objectives, proposed, partial(untried, data))


def _costs(cost: Cost, candidates: Candidates, positions: Ints, forecast: Forecast) -> Floats:
    """A cost that is itself measured counts as predicted."""
    priced = [
        name for name in ([cost] if isinstance(cost, str) else cost) if name in forecast.outputs
    ]
    predicted = {name: forecast.mean[:, forecast.outputs.index(name)] for name in priced}
    return costs(cost, candidates.frame(positions).assign(**predicted))
