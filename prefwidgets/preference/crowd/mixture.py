"""How people differ: a few kinds of taste, and each person's quirks around their kind's."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.crowd.classes import ClassFitter
from prefwidgets.preference.crowd.model import LOGITS, Crowd
from prefwidgets.preference.crowd.priors import KIND_EVIDENCE, OWN, OWN_QUIRKS, VARIANCES
from prefwidgets.preference.crowd.quirks import Answered, Population, learn, tastes
from prefwidgets.preference.models.basis import RIPPLE
from prefwidgets.preference.models.posterior import Rows
from prefwidgets.threads import one_thread

MOST_KINDS = 6
# These bound the work. Only the most compared options have an appeal that differs between people;
# and the population is learned from some of its raters, their first pairs and the main quirks.
ANCHORS, SAMPLE, PAIRS, QUIRKS = 120, 600, 120, 12


class Directions:
    """The ways in which tastes can differ. Each of the crowd's pairs has a rater."""

    @one_thread()
    def __init__(self, crowd: Crowd, rows: Rows) -> None:
        pairs = crowd.pairs
        self.crowd, self.pairs, self.incidence = crowd, pairs, pairs.incidence(len(rows.ids))
        seen = pairs.weights @ abs(self.incidence)
        self._anchors = np.argsort(-seen, kind="stable")[: min(ANCHORS, np.count_nonzero(seen))]
        self._smooth = crowd.kinds < RIPPLE  # ripples and products are left to the whole crowd
        self.kinds = np.append(crowd.kinds[self._smooth], np.full(len(self._anchors), OWN))
        self.leads, self.compared = crowd.leads_by_others(), self.columns(rows)
        laplacian = self.incidence.T @ (self.incidence * pairs.weights[:, None])
        overlap = self.compared.T @ (laplacian @ self.compared) / pairs.weights.sum()
        by_features = overlap.diagonal() @ np.append(VARIANCES[:OWN], 0)[self.kinds]
        sd = np.sqrt(np.append(VARIANCES[:OWN], OWN_QUIRKS * by_features / 2 or 1))[self.kinds]
        sizes, axes = np.linalg.eigh(overlap * np.outer(sd, sd))
        self.axes = sd[:, None] * axes[:, ::-1] / np.sqrt(sizes[-QUIRKS:].sum())
        """Column by quirk, the greatest first. Quirks of variance 1 make a lead vary by about 1."""
        self._order, self._counts = np.argsort(pairs.rater, kind="stable"), np.bincount(pairs.rater)

    def columns(self, rows: Rows) -> Floats:
        return np.hstack(
            [self.crowd.columns(rows)[:, self._smooth], rows.ids[:, None] == self._anchors]
        )

    def answered(self, raters: Ints, weights: Floats, quirks: int, most: int | None) -> Answered:
        """These raters' pairs, for kinds whose `weights` say how they differ from the crowd."""
        counts = self._counts[raters, None]
        place = np.arange(min(counts.max(), most or counts.max()))
        at = self._order[
            self._counts.cumsum()[raters, None] - counts + np.minimum(place, counts - 1)
        ]
        options, index = np.unique(self.pairs.shown[at], return_inverse=True)
        utilities = self.compared[options] @ np.hstack([weights, self.axes[:, :quirks]])
        winners, losers = np.moveaxis(index.reshape(*at.shape, 2), 2, 0)
        by_kind, by_quirk = np.split(utilities[winners] - utilities[losers], [weights.shape[1]], 2)
        design = [
            np.dstack([self.leads[at] + each, by_quirk]) for each in np.moveaxis(by_kind, 2, 0)
        ]
        return Answered(
            np.array(design), self.pairs.outcome[at], self.pairs.weights[at] * (place < counts)
        )

    def batches(self) -> list[Ints]:
        return np.array_split(np.arange(len(self._counts)), len(self._counts) // SAMPLE + 1)

    @one_thread()
    def unaided(self, rows: Rows) -> Floats:
        """Rater by row: their utilities by their own answers alone."""
        axes = self.columns(rows) @ self.axes[:, : 3 * QUIRKS]
        anyone = Population(np.ones(2), np.zeros((1, 1 + axes.shape[1])), 4.0)
        modes = []
        for raters in self.batches():
            answered = self.answered(raters, np.zeros((len(self.kinds), 1)), 3 * QUIRKS, PAIRS)
            answered.design[..., 0] = 0
            modes.append(tastes(answered, anyone).modes[0, :, 1:])
        return np.vstack(modes) @ axes.T


class Everyone(NamedTuple):
    members: Floats
    """Rater by kind: the chance of being of it, supposing that they took care."""
    careless: Floats
    coefficients: Floats
    """Rater by direction, as in `Mixture.utilities`."""


class Mixture:
    """The kinds come largest first. Utilities come out in the blend's unit."""

    @one_thread()
    def __init__(self, directions: Directions, fitter: ClassFitter, k: int) -> None:
        self._directions, raters = directions, len(directions.pairs.raters)
        classes = fitter.fit(k)
        sample = np.random.default_rng(0).permutation(raters)[:SAMPLE]
        answered = directions.answered(sample, classes.weights, QUIRKS, PAIRS)
        (shares, centres, variance), evidence = learn(answered, classes.shares)
        self.evidence = evidence - classes.complexity * len(sample) / raters
        order = np.argsort(-shares[:-1], kind="stable")
        self._weights = classes.weights[:, order]
        self._population = Population(shares[[*order, -1]], centres[order], variance)

    @cached_property
    @one_thread()
    def everyone(self) -> Everyone:
        parts = []
        for raters in self._directions.batches():
            found = tastes(
                self._directions.answered(raters, self._weights, QUIRKS, PAIRS), self._population
            )
            modes = found.members[..., None] * found.modes
            coefficients = np.hstack([modes[..., 0].T, modes[..., 1:].sum(0)])
            parts.append((found.members.T, found.chances[-1], coefficients))
        return Everyone(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def smallest(self) -> float:
        """How many raters the smallest kind has."""
        return self.everyone.members.sum(0).min()

    def utilities(self, rows: Rows) -> Floats:
        """Rater by row: what each is expected to think, having borrowed from people like them."""
        return self.everyone.coefficients @ np.hstack(self._tastes(rows, QUIRKS)).T

    def spread(self, rows: Rows) -> Floats:
        """R such that R Rᵀ is the covariance of the rows' utilities from person to person."""
        (kinds, axes), (shares, centres, variance) = self._tastes(rows, QUIRKS), self._population
        shares, kinds = (
            shares[:-1] / shares[:-1].sum(),
            kinds * centres[:, 0] + axes @ centres[:, 1:].T,
        )
        apart = (kinds - (kinds @ shares)[:, None]) * np.sqrt(shares)
        return np.hstack([apart, axes * np.sqrt(variance)])

    @one_thread()
    def personal(self, rater: int, rows: Rows, typical: Rows) -> tuple[Floats, Floats]:
        """One rater's mean and sd of each row's lead over the typical rows' average, from all their
        answers and with every quirk."""
        quirks, (shares, centres, variance) = self._directions.axes.shape[1], self._population
        design, *rest = self._directions.answered(np.array([rater]), self._weights, quirks, None)
        both = zip(self._tastes(rows, quirks), self._tastes(typical, quirks), strict=True)
        kinds, axes = (ours - usual.mean(0) for ours, usual in both)
        # Their answers bear on only so many directions. In the rest they stay as their kind is.
        turn = scipy.linalg.block_diag(1, scipy.linalg.orth(design[0, 0, :, 1:].T, 1e-6))
        centres = np.pad(centres, [(0, 0), (0, 1 + quirks - centres.shape[1])])
        found = tastes(Answered(design @ turn, *rest), Population(shares, centres @ turn, variance))
        mean, square = (
            np.zeros(len(kinds)),
            variance * ((axes**2).sum(1) - ((axes @ turn[1:]) ** 2).sum(1)),
        )
        for k, [chance] in enumerate(found.members):
            columns = np.column_stack([kinds[:, k], axes])
            turned = columns @ turn
            own = columns @ centres[k] + turned @ (found.modes[k, 0] - centres[k] @ turn)
            mean += chance * own
            square += chance * (own**2 + (turned @ found.covariances[k, 0] * turned).sum(1))
        return mean, np.sqrt((square - mean**2).clip(0))

    def _tastes(self, rows: Rows, quirks: int) -> tuple[Floats, Floats]:
        """Row by kind, and row by quirk."""
        columns, common = self._directions.columns(rows) / LOGITS, self._directions.crowd.mean(rows)
        return common[:, None] + columns @ self._weights, columns @ self._directions.axes[
            :, :quirks
        ]


class Mixtures:
    """A mixture for any number of kinds, each fitted once."""

    def __init__(self, directions: Directions) -> None:
        self._directions, self._fitted = directions, dict[int, Mixture]()
        self._fitter = ClassFitter(
            directions.leads, directions.compared, directions.kinds, directions.pairs
        )

    def of(self, k: int) -> Mixture:
        if k not in self._fitted:
            self._fitted[k] = Mixture(self._directions, self._fitter, k)
        return self._fitted[k]

    @cached_property
    def best(self) -> Mixture:
        """More kinds must be strongly borne out, and each have more than one person in it."""
        best, k = 1, 2
        while k <= min(best + 2, MOST_KINDS, len(self._directions.pairs.raters) // 2):
            more = self.of(k)
            better = more.evidence > self.of(best).evidence + KIND_EVIDENCE * (k - best)
            best, k = k if better and more.smallest > 1.5 else best, k + 1
        return self.of(best)
