"""From a study's results to its model, and from that to its next batch."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import compress
from typing import Any

import numpy as np

from prefwidgets.domain.base import Domain
from prefwidgets.domain.features import encode
from prefwidgets.domain.values import plain
from prefwidgets.numerics import Floats, Ints
from prefwidgets.ranges.cost import Cost, costs
from prefwidgets.ranges.model.forecast import Forecast
from prefwidgets.ranges.model.inputs import Inputs
from prefwidgets.ranges.model.limits import originals
from prefwidgets.ranges.model.molecules import same_molecules
from prefwidgets.ranges.model.surrogate import Progress, Structure, Surrogate, TrainingData
from prefwidgets.ranges.results.ledger import Proposal
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.search.acquisitions import Objective
from prefwidgets.ranges.search.batch import choose
from prefwidgets.ranges.search.candidates import Candidates, candidates_for
from prefwidgets.ranges.search.progress import Levels, describe_stall
from prefwidgets.ranges.search.utility import Observations
from prefwidgets.ranges.settings import descriptors_from_json
from prefwidgets.ranges.targets import Target

LARGEST_BATCH = 2000


def fit_surrogate(
    data: Measurements, earlier: Surrogate | None = None, progress: Progress | None = None
) -> Surrogate:
    """Its first rows are the results in `data.order`."""
    features = data.domain.features
    described = json.dumps(data.described)
    inputs = _inputs(data.domain, described, tuple(data.molecules))
    fixed = np.full(sum(feature.width for feature in features), np.nan)
    if data.fixed and data.at_fixed.any():  # until then, nothing shows the others to differ
        held = np.repeat([f.name in data.fixed for f in features], [f.width for f in features])
        fixed[held] = data.points[data.at_fixed.argmax(), held]
    structure = Structure(inputs, data.outputs, fixed, data.flat_sd, data.correlated)
    own = structure.placed(data.points)
    if not data.domain.finite and (blank := np.isnan(data.codes)).any():
        own[blank.any(1), -1] = 1  # they are from before the space gained an input
        for j in np.flatnonzero(blank.all(0)).tolist():
            structure = replace(structure, inputs=structure.inputs.without(features[j].name))
    others = [np.insert(c.points, len(fixed), k, axis=1) for k, c in enumerate(data.earlier, 2)]
    campaigns = [data, *data.earlier]

    def stacked(name: str) -> Any:
        return np.concatenate([getattr(each, name)[each.order] for each in campaigns])

    x = np.vstack([own[data.order], *others])
    training = TrainingData(x, *map(stacked, ("limited", "censored", "confirmed", "failed")))
    return Surrogate(structure, training, earlier, progress)


@lru_cache(maxsize=4)
def _inputs(domain: Domain, described: str, molecules: tuple[str, ...]) -> Inputs:
    pool = domain.codes_of([*domain.positions]) if domain.finite else None
    return Inputs.of(domain.features, pool, descriptors_from_json(json.loads(described)), molecules)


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
    taken += _respelled(data, taken) if domain.finite else []
    repeats = to_repeat(data, surrogate)[: n if acquisition != "random" else 0]
    candidates = candidates_for(domain, taken, min(n, LARGEST_BATCH + 1), rng)
    n = min(n - len(repeats), len(candidates.points))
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
    chosen = [(data.designs[row], k) for row, k in repeats]
    chosen += [(candidates.design(position), k) for position, k in picks]
    points = data.points[[row for row, _ in repeats]], candidates.points[[p for p, _ in picks]]
    forecast = surrogate.forecast(np.vstack(points))
    chances = [target.probability(forecast) for target in targets]
    return [
        Proposal(
            design,
            targets[k].name if targets else None,
            plain(chances[k][i]) if targets else None,
            dict(zip(data.outputs, map(plain, forecast.mean[i]), strict=True)),
        )
        for i, (design, k) in enumerate(chosen)
    ]


def _respelled(data: Measurements, taken: list[Any]) -> list[Any]:
    """The rows of a pool that differ from these only in how a molecule is written."""
    pool = data.domain
    same = {
        j: same_molecules(f.levels) for j, f in enumerate(pool.features) if f.name in data.molecules
    }
    if not (firsts := {j: each.argmax(1) for j, each in same.items() if each is not None}):
        return []
    codes = np.nan_to_num(pool.codes_of([*pool.positions]), nan=-1)
    for j, first in firsts.items():
        codes[:, j] = np.append(first, -1)[codes[:, j].astype(np.intp)]
    original = originals(codes)
    run = original[[pool.positions[key] for key in taken]]
    return [*compress(pool.positions, np.isin(original, run))]


def to_repeat(data: Measurements, surrogate: Surrogate) -> list[tuple[int, int]]:
    """The hits that rest on one reading which is an outlier, each with a target that it meets."""
    odd, found = surrogate.outliers[np.argsort(data.order)], {}
    pending = [data.ledger.proposals[number].design for number in data.ledger.pending]
    for k, target in enumerate(data.targets if odd.any() else ()):
        for row in np.flatnonzero(data.meeting(target) & target.select(odd, data.outputs).any(1)):
            design = data.designs[row]
            once = [*data.designs, *pending].count(design) == 1
            if once and data.offer.offers([design])[0]:
                found[int(row)] = k
    return [*found.items()]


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
