"""What a survey's people choose on the whole: the population-averaged logit, at a linear cost.

An option's utility is u = Φw + e: its row of the `Design` times the weights, plus its own appeal.
The posterior is Gaussian, and is found by Newton's method on the likelihood averaged over the doubt
about e. Laplace's method would understate leads where options have few answers each.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from prefwidgets.domain.base import Domain
from prefwidgets.numerics import Floats, Ints
from prefwidgets.preference.crowd.design import CURVE, LINE, MOST_LEVELS, OWN, SIDE, Design
from prefwidgets.preference.crowd.likelihood import LOGITS, Choices, indicators, normal_draws
from prefwidgets.preference.crowd.sparse import Precision
from prefwidgets.preference.models.posterior import Moments, Rows
from prefwidgets.threads import one_thread

VARIANCES = np.array([1.0, 0.05, 0.01, 0.1, 0.5])
"""For each kind of weight, what its variance starts from. That counts as one weight's evidence."""
NO_APPEAL = 1e-6
"""The variance of e for profiles. With an appeal for each, a share would jump with one cent."""
TOLD_APART = 0.05
"""A curve, a product or a side is left out if the lines leave less than this share of it."""
MOST_AVERAGED = 30
"""In a larger set no one option's doubt matters to the others."""
MOST_STEPS, LONGEST_STEP, SETTLED, STALE = 40, 4.0, 0.003, 0.4


class Logit:
    """Fitted on creation, in log-odds.

    The *nodes* are the options, then "none of these", then the sides. An option as it was offered
    has the utility of its own node plus that of its side.
    """

    @one_thread()
    def __init__(
        self, domain: Domain, rows: Rows, choices: Choices, directions: Sequence[int]
    ) -> None:
        features = domain.features
        self.design, self.choices = Design(features, rows.codes, directions), choices
        self.count = count = len(rows.ids)
        option, side, rater = map(choices.column, ("options", "sides", "rater"))
        extra = 1 + side.max(initial=0)
        self._nodes = indicators(option, count + extra)
        """Each option of each choice, by node."""
        self._nodes += indicators(np.where(side, count + side, -1), count + extra)
        self._raters = indicators(rater, len(choices.raters)).T.tocsr()
        self.kind = np.concatenate([self.design.kind, [LINE], np.full(extra - 1, SIDE)])
        self.columns = scipy.linalg.block_diag(self.design(rows.codes), np.eye(extra))
        self.weights, self.own = np.zeros(len(self.kind)), np.zeros(count)
        curves = OWN + 1 + np.pad(self.design.features[0], (0, extra))
        self._group = np.where(self.kind == CURVE, curves, self.kind)
        """The weights of one kind share a variance, except that each feature's curves have one."""
        self._start = np.append(VARIANCES, np.full(len(features), VARIANCES[CURVE]))
        self._most = np.full(len(self._start), np.inf)
        if domain.profiles and all(len(feature.levels) <= MOST_LEVELS for feature in features):
            self._start[OWN] = self._most[OWN] = NO_APPEAL
        self.variances, self._doubt = self._start, np.zeros(count + 1)
        self._linearise()
        self.scale = self._scale(option, side)
        self.columns *= self.scale
        self.spread = self.columns.T @ (self._information @ self.columns)
        """How the columns vary together between the options of one question."""
        self._absorbed = np.zeros_like(self.columns)
        """Q⁻¹HΦ: how far each option's own appeal gives way when a weight rises."""
        self._held = np.zeros(len(self.kind), dtype=bool)
        """The weights that are kept at zero, since they went against a known direction."""
        signs = np.take([*directions, 0], self.design.features[0]) * (self.design.kind == LINE)
        self._climb(np.pad(signs, (0, extra)))

    def _scale(self, option: Ints, side: Ints) -> Floats:
        """For each column, what makes it vary by 1 within a question, or 0 to leave it out."""
        total = sum((sets.stages @ (1 - 1 / sets.sizes)).sum() for sets in self.choices.sets)
        gram = self.columns.T @ (self._information @ self.columns) / (total or 1)
        sizes, lines = gram.diagonal().clip(0), self.kind == LINE
        varies = sizes > 1e-12 * (self.columns**2).mean(0)
        unit = gram * np.outer(*[varies / np.sqrt(np.where(varies, sizes, 1))] * 2)
        explained = unit[:, lines] @ np.linalg.pinv(unit[np.ix_(lines, lines)], 1e-9) @ unit[lines]
        kept = varies & (lines | (explained.diagonal() < 1 - TOLD_APART))
        if side.any():  # an option may also keep to its own side
            met = scipy.sparse.coo_array((np.ones(len(side)), (option, side))).toarray()[:, 1:]
            again = (met * (met - 1) / (met.sum(1, keepdims=True) - 1).clip(1)).sum(0) / met.sum(0)
            kept[self.kind == SIDE] &= again < 1 - TOLD_APART
        # A feature's levels share one scale, as do its curves. More levels add no more weight.
        extra = len(self.kind) - len(self.design.kind)
        features = np.pad(self.design.features, [(0, 0), (0, extra)], constant_values=-1)
        group = np.unique(np.vstack([features, self.kind]), axis=1, return_inverse=True)[1].ravel()
        levels = np.where(self.kind == CURVE, 1, np.bincount(group)[group].clip(max=3))
        shared = np.bincount(group, sizes)[group] / levels
        return kept / np.sqrt(np.where(kept, shared, 1))

    def _at_nodes(self, weights: Floats, own: Floats) -> Floats:
        return self.columns @ weights + np.pad(own, (0, len(self.columns) - self.count))

    def _climb(self, signs: Floats) -> None:
        """Eliminating e is most of the work, so it is done again only once much has changed."""
        drift = np.inf
        for _ in range(MOST_STEPS):
            if drift > STALE:
                self._eliminate()
                drift = 0
            before, moved = self.variances[OWN], self._step()
            drift += moved + abs(np.log(self.variances[OWN] / before))
            against = (signs * self.weights < 0) & ~self._held
            self._held |= against & (moved < 0.2)
            self._linearise()
            if moved < SETTLED and not against.any():
                break
        self._eliminate()

    def _linearise(self) -> None:
        """The gradient and the information, of each option of each choice and of the nodes."""
        utilities, sd = self._at_nodes(self.weights, self.own), np.sqrt(self._doubt)
        by_side = np.append(0, utilities[self.count + 1 :])
        gradients, blocks = [np.zeros(0)], [scipy.sparse.csr_array((0, 0))]
        for sets in self.choices.sets:
            (count, size), mean = sets.options.shape, utilities[sets.options] + by_side[sets.sides]
            noise = normal_draws(size, 8) if size <= MOST_AVERAGED else np.zeros((size, 1))
            draws = mean[:, :, None] + sd[sets.options][:, :, None] * noise
            _, gradient, information = sets.expected(draws)
            gradients.append(gradient.ravel())
            where = np.arange(count), np.arange(count + 1)
            diagonal = scipy.sparse.bsr_array((information, *where), (count * size,) * 2)
            blocks.append(diagonal.tocsr())
        within = scipy.sparse.block_diag(blocks, "csr")
        self._pulls, self._holds = np.concatenate(gradients), within.diagonal()
        self._information = (self._nodes.T @ within @ self._nodes).tocsr()
        own = self._information[: self.count, : self.count]
        self._precision = Precision(own, self.variances[OWN])

    def _eliminate(self) -> None:
        """Find the information on w when e is free to give way: Schur's complement."""
        absorbed, pushed = self._absorbed[: self.count], self._information @ self.columns
        absorbed[:] = self._precision.solve(pushed[: self.count], absorbed)
        # As a sum of squares it stays positive, however roughly Q was solved.
        seen = self.columns - self._absorbed
        given_way = absorbed.T @ absorbed / self.variances[OWN]
        self.fisher = seen.T @ (self._information @ seen) + given_way

    @property
    def prior(self) -> Floats:
        return np.where(self._held, 1e-9, self.variances[self._group])

    @property
    def _covariance(self) -> Floats:
        return np.linalg.inv(self.fisher + np.diag(1 / self.prior))

    def _step(self) -> float:
        """Take Newton's step, learn the variances, and say how far the leads moved."""
        prior, variance, absorbed = self.prior, self.variances[OWN], self._absorbed[: self.count]
        gradient, covariance = self._nodes.T @ self._pulls, self._covariance
        pull = gradient[: self.count] - self.own / variance
        weights = covariance @ (gradient @ self.columns - self.weights / prior - pull @ absorbed)
        own = self._precision.solve(pull, pull / self._precision.diagonal) - absorbed @ weights
        change = self._at_nodes(weights, own)
        step = LONGEST_STEP / np.abs(change).max(initial=LONGEST_STEP)
        self.weights, self.own = self.weights + step * weights, self.own + step * own
        self._doubt[:-1] = self._precision.variances
        # MacKay's update: each kind's squared weights, over how many of them the data determine.
        kind = np.append(self._group, np.full(self.count, OWN))
        determined = 1 - np.append(covariance.diagonal() / prior, self._doubt[:-1] / variance)
        squares = np.append(self.weights**2, self.own**2 - self._insistence())
        total, number = (np.bincount(kind, x, len(self._start)) for x in (squares, determined))
        self.variances = np.minimum((total.clip(0) + self._start) / (number + 1), self._most)
        self._determined = determined.sum()
        return np.sqrt(max(change @ (self._information @ change), 0) / (self._holds.sum() or 1))

    # As a `Posterior`, in units of the noise.

    def at(self, rows: Rows) -> tuple[Floats, Floats]:
        """These options' rows of Φ, and their own appeal."""
        columns = np.zeros((len(rows.ids), len(self.kind)))
        columns[:, : len(self.design.kind)] = self.design(rows.codes)
        known, own = self._known(rows), np.zeros(len(rows.ids))
        own[known] = self.own[rows.ids[known]]
        return columns * self.scale, own

    def mean(self, rows: Rows) -> Floats:
        columns, own = self.at(rows)
        return (columns @ self.weights + own) / LOGITS

    @one_thread()
    def moments(self, rows: Rows, others: Rows) -> Moments:
        (root, own), (other_root, _) = self._doubts(rows), self._doubts(others)
        covariance = root @ other_root.T + own[:, None] * (rows.ids[:, None] == others.ids)
        variance = (root**2).sum(1) + own
        return Moments(self.mean(rows), variance / LOGITS**2, covariance / LOGITS**2)

    def _known(self, rows: Rows) -> Ints:
        return np.flatnonzero((rows.ids >= 0) & (rows.ids < self.count))

    def _doubts(self, rows: Rows) -> tuple[Floats, Floats]:
        """R and d such that the rows' covariance is R Rᵀ + diag(d)."""
        known, (own_root, own_variance) = self._known(rows), self._own_doubt
        seen, ids = self.at(rows)[0], rows.ids[known]
        seen[known] -= self._absorbed[ids]
        root = np.zeros((len(seen), own_root.shape[1]))
        variance = np.full(len(seen), self.variances[OWN])
        root[known], variance[known] = own_root[ids], own_variance[ids]
        return np.hstack([seen @ self.root, root]), variance

    # One person's answers hang together, so the evidence is counted by person: the sandwich of
    # Liang and Zeger (1986), with each one's pull as if they had been left out of the fit (Mancl
    # and DeRouen 2001).

    def _by_rater(self, nodes: int | None = None) -> "list[scipy.sparse.csr_array]":
        """Rater by node, for so many nodes: the pull of their answers, and their information."""
        each = ((self._raters * part).tocsr() @ self._nodes for part in (self._pulls, self._holds))
        return [part[:, :nodes] for part in each]

    @cached_property
    def own_parts(self) -> "scipy.sparse.csr_array":
        """Rater by option: how much of its own appeal is due to them."""
        pulls, holds = self._by_rater(self.count)
        return ((pulls + holds * self.own) / self._precision.diagonal).tocsr()

    def _insistence(self) -> Floats | float:
        """How much of each e² is only some rater agreeing with themselves."""
        if len(self.choices.raters) < 2:
            return 0.0
        pulls, holds = self._by_rater(self.count)
        squares = ((pulls + holds * self.own) ** 2).sum(0)
        expected = holds.sum(0) + (holds**2).sum(0) * self.variances[OWN]
        return (squares - expected) / self._precision.diagonal**2

    @cached_property
    def root(self) -> Floats:
        """R such that the weights' covariance is R Rᵀ. It is never less than the model's own."""
        root: Any = np.linalg.cholesky(self._covariance)
        if len(self.choices.raters) < 2:
            return root
        (pulls, holds), whitened = self._by_rater(), (self.columns - self._absorbed) @ root
        # A rater's leverage: their share of the information, and more where the fit is so free
        # that it follows their single answers.
        whole = self._information.diagonal().sum() + self.count / self.variances[OWN]
        freedom = min(2 * self._determined / max(holds.nnz, 1), 0.5)
        leverage = np.maximum(holds.sum(1) / whole, freedom)
        pull = (pulls @ whitened) / (1 - leverage[:, None])
        named = (self._raters @ self._holds).sum() / (self._holds.sum() or 1)
        expected = named * whitened.T @ (self._information @ whitened)
        # A few raters cannot show how every direction varies, so lean on the average over all.
        found, dimensions = pull.T @ pull, max(np.trace(expected), 1e-9)
        lean = 2 * dimensions / (2 * dimensions + len(pull))
        found += lean * (np.trace(found) / dimensions * expected - found)
        excess, directions = np.linalg.eigh(found - expected)
        return root @ (directions * np.sqrt(1 + excess.clip(0))) @ directions.T

    @cached_property
    def _own_doubt(self) -> tuple[Floats, Floats]:
        root, variance = self._precision.inverse()
        if len(self.choices.raters) < 2:
            return root, variance
        (pulls, holds), precision = self._by_rater(self.count), self._precision.diagonal
        left_out = holds @ scipy.sparse.diags_array(1 / precision)
        left_out.data = 1 / (1 - left_out.data)
        excess = ((pulls * left_out) ** 2).sum(0) - holds.sum(0)
        return root, variance + excess.clip(0) / precision**2
