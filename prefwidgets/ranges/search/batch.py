"""The next batch: any hit to repeat, and for each target's turn the best candidate that differs."""

from itertools import compress
from typing import Any

import numpy as np

from prefwidgets.domain.features import encode
from prefwidgets.domain.values import plain
from prefwidgets.numerics import Floats
from prefwidgets.ranges.diversity import nearest
from prefwidgets.ranges.model.limits import originals
from prefwidgets.ranges.model.molecules import same_molecules
from prefwidgets.ranges.model.surrogate import Surrogate
from prefwidgets.ranges.results.ledger import Proposal
from prefwidgets.ranges.results.measurements import Measurements
from prefwidgets.ranges.search import tuning
from prefwidgets.ranges.search.acquisitions import Objective
from prefwidgets.ranges.search.candidates import Candidates, candidates_for
from prefwidgets.ranges.search.utility import Pick, Utility

LARGEST_BATCH = 2000
_ONE_HOT = 0.7  # a level's own column holds 1/√2, and a mix of levels less


def propose(
    data: Measurements, n: int, surrogate: Surrogate, seed: int, acquisition: str
) -> list[Proposal]:
    ledger, targets, aiming = data.ledger, data.targets, acquisition != "random"
    pending = [ledger.proposals[number].design for number in ledger.pending]
    rng = np.random.default_rng([seed, len(ledger.proposals)])
    repeats = _to_repeat(data, surrogate, pending)[:n] if aiming else []
    candidates = candidates_for(data.offer, _taken(data, pending), min(n, LARGEST_BATCH + 1), rng)
    n = min(n - len(repeats), len(candidates.points))
    if n > LARGEST_BATCH:
        raise ValueError(f"A batch holds at most {LARGEST_BATCH:,} designs. Ask for fewer.")
    # The turn passes on between batches, so that small ones are fair too.
    turns = [(len(ledger.proposals) + i) % max(len(targets), 1) for i in range(n)]
    picks = [*enumerate(turns)]  # candidates come shuffled
    if aiming:
        waiting = encode(data.offer.features, data.offer.codes_of(pending))
        picks = _choose(data, turns, candidates, waiting, surrogate, acquisition)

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


def _choose(
    data: Measurements,
    turns: list[int],
    candidates: Candidates,
    pending: Floats,
    surrogate: Surrogate,
    acquisition: str,
) -> list[Pick]:
    """A different candidate for each turn. A target with too few results gets a spread-out one."""
    informed = [k for k, target in enumerate(data.targets) if data.informs(target)]
    own_turns, aimed = [informed.index(k) for k in turns if k in informed], []
    blind = _spread_out(candidates, len(turns) - len(own_turns), np.vstack([data.points, pending]))
    if own_turns:
        objectives = [Objective.of(data, data.targets[k]) for k in informed]
        utility = Utility(data, objectives, candidates, pending, surrogate, acquisition)
        aimed = [(candidate, informed[k]) for candidate, k in utility.search(own_turns, blind)]
    return [aimed.pop(0) if k in informed else (blind.pop(0), k) for k in turns]


def _taken(data: Measurements, pending: list[Any]) -> list[Any]:
    """What was run or is pending. In a pool, so is a row that only spells a molecule otherwise."""
    if not (pool := data.domain).finite:
        return [*data.designs, *pending]
    taken, firsts = [*data.taken, *pending], {}
    for j, feature in enumerate(pool.features):
        if feature.name in data.molecules and (same := same_molecules(feature.levels)) is not None:
            firsts[j] = same.argmax(1)
    if not firsts:
        return taken
    codes = np.nan_to_num(pool.codes_of([*pool.positions]), nan=-1)
    for j, first in firsts.items():
        codes[:, j] = np.append(first, -1)[codes[:, j].astype(np.intp)]
    original = originals(codes)
    run = original[[pool.positions[key] for key in taken]]
    return [*compress(pool.positions, np.isin(original, run))]


def _to_repeat(data: Measurements, surrogate: Surrogate, pending: list[Any]) -> list[Pick]:
    """The hits that rest on one reading which is an outlier, each with a target that it meets."""
    odd, found = surrogate.outliers[np.argsort(data.order)], {}
    for k, target in enumerate(data.targets if odd.any() else ()):
        for row in np.flatnonzero(data.meeting(target) & target.select(odd, data.outputs).any(1)):
            design = data.designs[row]
            once = [*data.designs, *pending].count(design) == 1
            if once and data.offer.offers([design])[0]:
                found[int(row)] = k
    return [*found.items()]


def _spread_out(candidates: Candidates, count: int, tried: Floats) -> list[int]:
    """Space-filling: among a few drawn at random, the one farthest from all before it.

    The farthest of all would always lie in a corner. Levels not yet tried come first.
    """
    if not count:
        return []
    points, features, chosen = candidates.points, candidates.features, []
    is_level = np.repeat([f.kind == "category" for f in features], [f.width for f in features])
    untried = (points > _ONE_HOT)[:, is_level & ~(tried > _ONE_HOT).any(0)]
    room = nearest(points, tried)
    for _ in range(count):
        fresh = np.where(room >= 0, untried.sum(1), -1)
        drawn = candidates.rng.permutation(np.flatnonzero(fresh == fresh.max()))[: tuning.DRAWN]
        chosen.append(best := int(drawn[room[drawn].argmax()]))
        room = np.minimum(room, nearest(points, points[[best]]))
        untried = untried[:, ~untried[best]]
        room[best] = -1
    return chosen
