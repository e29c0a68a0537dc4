"""From a study's results to its model, and from that to its next batch."""

import numpy as np

from prefwidgets.domain.features import encode
from prefwidgets.domain.values import plain
from prefwidgets.ranges.model.surrogate import Progress, Surrogate
from prefwidgets.ranges.results.ledger import Proposal
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.search.acquisitions import Objective
from prefwidgets.ranges.search.batch import Observations, choose
from prefwidgets.ranges.search.candidates import candidates_for
from prefwidgets.ranges.targets import Target

LARGEST_BATCH = 2000


def fit_surrogate(
    data: Measurements, earlier: Surrogate | None, progress: Progress | None
) -> Surrogate:
    """Its rows are the results in `data.order`."""
    return Surrogate(
        data.points[data.order],
        data.values[data.order],
        data.outputs,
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
    domain, ledger, targets = data.domain, data.ledger, data.targets
    pending = [ledger.proposals[number].design for number in ledger.pending]
    rng = np.random.default_rng([seed, len(ledger.proposals)])
    taken = [*(data.taken if domain.finite else data.designs), *pending]
    candidates = candidates_for(domain, taken, min(n, LARGEST_BATCH + 1), rng)
    n = min(n, len(candidates.points))
    if n > LARGEST_BATCH:
        raise ValueError(f"A batch holds at most {LARGEST_BATCH:,} designs. Ask for fewer.")
    # The turn passes on between batches, so that small ones are fair too.
    slots = [(len(ledger.proposals) + i) % max(len(targets), 1) for i in range(n)]
    observed = Observations(
        objectives=[objective_of(data, target) for target in targets],
        measured=data.points,
        pending=encode(domain.features, domain.codes_of(pending)),
        failed=data.points[data.failed],
    )
    chosen = choose(candidates, slots, observed, surrogate, acquisition)
    forecast = surrogate.forecast(candidates.points[chosen])
    chances = [target.probability(forecast) for target in targets]
    return [
        Proposal(
            candidates.design(position),
            targets[k].name if targets else None,
            plain(chances[k][i]) if targets else None,
            dict(zip(data.outputs, map(plain, forecast.mean[i]), strict=True)),
        )
        for i, (position, k) in enumerate(zip(chosen, slots, strict=True))
    ]
