"""One taste for a crowd: Bradley and Terry's model, with features, at a cost linear in the answers.

An option's utility is u = Φw + e: its row of the `Basis` times the weights, plus its own appeal. A
lead d wins with probability 1 / (1 + exp(−d)), and a tie is half a win. The posterior is Gaussian.
Each answer's pull is averaged over the doubt about e that other answers leave, as in expectation
propagation. Laplace's method would understate leads where options have few answers each.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
import scipy

from prefwidgets.numerics import Bools, Floats, Ints
from prefwidgets.preference.answers.pairs import Pairs
from prefwidgets.preference.crowd.priors import OWN, PRIOR_STRENGTH, TELLING_TIES, VARIANCES
from prefwidgets.preference.crowd.sparse import Precision
from prefwidgets.preference.models.basis import Basis
from prefwidgets.preference.models.ep import Likelihood
from prefwidgets.preference.models.posterior import Moments, Rows
from prefwidgets.threads import one_thread

MANY = 600
"""The blend solves a dense system of the options or of the pairs, whichever are fewer."""
LOGITS = 1.702
"""Log-odds in one unit of the blend, where a lead d wins with probability Φ(d)."""
MOST_STEPS, LONGEST_STEP, SETTLED, STALE = 30, 4.0, 0.005, 0.4
MOST_COLUMNS, MOST_CELLS = 350, 3_000_000
"""Where Φ would be larger, it goes without the products of features."""


def suits_a_crowd(pairs: Pairs, warm: bool = False) -> bool:
    """Whether the answers are several people's, or too many for the blend."""
    judged = pairs.judged
    several = len(np.unique(judged.rater[judged.rater >= 0])) > 1
    return (several and not warm) or min(len(np.unique(judged.shown)), len(judged)) > MANY


def learned_variances(kinds: Ints, squares: Floats, determined: Floats) -> Floats:
    """MacKay's update: each kind's squared weights over how many of them the data determine."""
    total, count = (np.bincount(kinds, each, OWN + 1) for each in (squares, determined))
    return (total.clip(0) + PRIOR_STRENGTH * VARIANCES) / (count + PRIOR_STRENGTH)


def _with_ties_discounted(pairs: Pairs) -> Pairs:
    """A few ties say that options are close. Many say rather that an option draws ties."""
    ties = np.bincount(pairs.shown.ravel(), (pairs.weights * pairs.tied).repeat(2))
    share = np.minimum(1, TELLING_TIES / ties[pairs.shown].min(1, initial=np.inf).clip(1))
    return replace(pairs, weights=pairs.weights * np.where(pairs.tied, share, 1))


class Crowd:
    """Fitted on creation. `pairs` are between the `rows`. Its fields are in log-odds."""

    @one_thread()
    def __init__(self, basis: Basis, rows: Rows, pairs: Pairs) -> None:
        self.basis, self.pairs = basis, _with_ties_discounted(pairs.judged)
        self._products = len(basis.kind) <= min(MOST_COLUMNS, MOST_CELLS // max(len(rows.ids), 1))
        width = len(basis.kind if self._products else basis.feature)
        self.kinds, self._scale = basis.kind[:width], np.sqrt(basis.usual[:width])
        self._columns = self.columns(rows)
        self._incidence = self.pairs.incidence(len(rows.ids))
        self.variances = VARIANCES
        self.weights, self.own = np.zeros(width), np.zeros(len(rows.ids))
        self._absorbed = np.zeros_like(self._columns)
        """Q⁻¹LΦ: how far each option's own appeal gives way when a weight rises."""
        self._doubt = np.zeros(len(self.pairs))
        """The variance of each lead that is due to e, without the answer itself."""
        self._held = np.zeros(width, dtype=bool)
        """The weights that are kept at zero, since they went against a known direction."""
        self._climb(basis.lean[:width] > 0)

    def columns(self, rows: Rows) -> Floats:
        """Φ, scaled so that all weights of one kind have the same prior."""
        return (self.basis if self._products else self.basis.main)(rows.codes) * self._scale

    def _climb(self, leaning: Bools) -> None:
        """Eliminating e is most of the work, so it is done again only once much has changed."""
        drift = np.inf
        for _ in range(MOST_STEPS):
            self._linearise()
            if drift > STALE:
                self._eliminate()
                drift = 0
            before, moved = self.variances[OWN], self._step()
            drift += moved + abs(np.log(self.variances[OWN] / before))
            against = leaning & (self.weights < 0) & ~self._held
            self._held |= against & (moved < 0.2)
            if moved < SETTLED and not against.any():
                break
        self._linearise()
        self._eliminate()

    def _linearise(self) -> None:
        pairs = self.pairs
        leads, doubt = self._incidence @ (self._columns @ self.weights + self.own), self._doubt
        softening, pull = 1 / np.sqrt(1 + np.pi * doubt / 8), np.zeros(len(pairs))  # MacKay 1992
        for _ in range(4):  # the pull is felt at the lead as it would be without that pull
            chance = scipy.special.expit(softening * (leads - doubt * pull))
            slope = softening**2 * chance * (1 - chance)
            pull += (softening * (pairs.outcome - chance) - pull) / (1 - doubt * slope)
        self._leads, self._residual = leads, pairs.weights * pull
        self._information = pairs.weights * slope / (1 - doubt * slope)
        self._prior = np.where(self._held, 1e-9, self.variances[self.kinds])
        self._precision = Precision(self._incidence, self._information, self.variances[OWN])

    def _eliminate(self) -> None:
        """Find the information on w when e is free to give way: Schur's complement."""
        laplacian = self._precision.laplacian
        self._absorbed = self._precision.solve(laplacian @ self._columns, self._absorbed)
        # As a sum of squares it stays positive, however roughly Q was solved.
        seen, absorbed = self._columns - self._absorbed, self._absorbed
        self._fisher = seen.T @ (laplacian @ seen) + absorbed.T @ absorbed / self.variances[OWN]

    @property
    def _covariance(self) -> Floats:
        return np.linalg.inv(self._fisher + np.diag(1 / self._prior))

    def _step(self) -> float:
        """Take Newton's step, learn the variances, and say how far the leads moved."""
        columns, prior, variance = self._columns, self._prior, self.variances[OWN]
        gradient, covariance = self._incidence.T @ self._residual, self._covariance
        pull = gradient - self.own / variance
        weights = covariance @ (gradient @ columns - self.weights / prior - pull @ self._absorbed)
        own = self._precision.solve(pull[:, None])[:, 0] - self._absorbed @ weights
        moved = np.abs(self._incidence @ (columns @ weights + own))
        step = LONGEST_STEP / moved.max(initial=LONGEST_STEP)
        self.weights, self.own = self.weights + step * weights, self.own + step * own
        unknown = self._precision.variances()
        one = (self._information / self.pairs.weights.clip(1))[:, None]
        self._doubt = (1 / np.maximum(1 / unknown[self.pairs.shown] - one, 1 / variance)).sum(1)
        undetermined = covariance.diagonal() / prior, unknown / variance
        determined = 1 - np.concatenate(undetermined)
        self._determined = determined.sum()
        self.variances = learned_variances(
            np.append(self.kinds, np.full(len(own), OWN)),
            np.append(self.weights**2, self.own**2 - self._insistence()),
            determined,
        )
        return np.sqrt(moved @ moved / max(len(moved), 1))

    def leads_by_others(self) -> Floats:
        """Each pair's lead, less what its rater added to the two options' own appeal."""
        (pulls, held), pairs = self._by_rater(), self.pairs
        added = [
            pulls[pairs.rater, side] / (self._precision.diagonal[side] - held[pairs.rater, side])
            for side in pairs.shown.T
        ]
        return self._leads - added[0] + added[1]

    # As a `Posterior`, in the blend's unit.

    def mean(self, rows: Rows) -> Floats:
        known, mean = self._known(rows), self.columns(rows) @ self.weights
        mean[known] += self.own[rows.ids[known]]
        return mean / LOGITS

    @one_thread()
    def moments(self, rows: Rows, others: Rows) -> Moments:
        (root, own), (other_root, _) = self._spread(rows), self._spread(others)
        covariance = root @ other_root.T + own[:, None] * (rows.ids[:, None] == others.ids)
        variance = (root**2).sum(1) + own
        return Moments(self.mean(rows), variance / LOGITS**2, covariance / LOGITS**2)

    @cached_property
    @one_thread()
    def likelihood(self) -> Likelihood:
        """What the answers say of the basis's weights, discounted where raters pull apart."""
        fisher, unit = self._fisher, LOGITS / self._scale
        noise = fisher + self._excess + 1e-6 * np.eye(len(fisher))
        discount = np.linalg.solve(noise, fisher).T
        pull = discount @ (fisher @ self.weights + self.weights / self._prior)
        unused = 0, len(self.basis.kind) - len(unit)
        precision = discount @ fisher * np.outer(unit, unit)
        return Likelihood(np.pad(precision, unused), np.pad(pull * unit, unused))

    def _known(self, rows: Rows) -> Ints:
        return np.flatnonzero((rows.ids >= 0) & (rows.ids < len(self.own)))

    def _spread(self, rows: Rows) -> tuple[Floats, Floats]:
        """R and d such that the rows' covariance is R Rᵀ + diag(d)."""
        known, (own_root, own_variance) = self._known(rows), self._own_spread
        seen, ids = self.columns(rows), rows.ids[known]
        seen[known] -= self._absorbed[ids]
        root = np.zeros((len(seen), own_root.shape[1]))
        variance = np.full(len(seen), self.variances[OWN])
        root[known], variance[known] = own_root[ids], own_variance[ids]
        return np.hstack([seen @ self._weights_root, root]), variance

    # One person's answers hang together. Where raters pull apart more than the model expects, the
    # excess is added: the sandwich of Liang and Zeger (1986), with each rater's pull scaled up as
    # if they had been left out of the fit (Mancl and DeRouen 2001).

    def _by_rater(self) -> "tuple[scipy.sparse.csr_array, scipy.sparse.csr_array]":
        """Rater by option: the pull of their answers on it, and the information that they hold."""
        pulls = self.pairs.by_rater(self._residual) @ self._incidence
        return pulls, self.pairs.by_rater(self._information) @ abs(self._incidence)

    def _insistence(self) -> Floats | float:
        """How much of each e² is only some rater agreeing with themselves."""
        if len(self.pairs.raters) < 2:
            return 0.0
        pulls, held = self._by_rater()
        squares = ((pulls + held * self.own) ** 2).sum(0)
        expected = held.sum(0) + (held**2).sum(0) * self.variances[OWN]
        return (squares - expected) / self._precision.diagonal**2

    @cached_property
    def _excess(self) -> Floats:
        """Of the variance of the pull on the weights."""
        if len(self.pairs.raters) < 2:
            return np.zeros_like(self._fisher)
        root, (pulls, held) = np.linalg.cholesky(self._covariance), self._by_rater()
        whitened = (self._columns - self._absorbed) @ root
        # A rater's leverage: their share of the information, and more where the fit is so free
        # that it follows their single answers.
        share, met = held.sum(1) / self._precision.diagonal.sum(), (held > 0).sum()
        leverage = np.maximum(share, min(2 * self._determined / max(met, 1), 0.5))
        pull = (pulls @ whitened) / (1 - leverage[:, None])
        named = scipy.sparse.diags_array(self._information * (self.pairs.rater >= 0))
        expected = whitened.T @ (self._incidence.T @ named @ self._incidence @ whitened)
        # A few raters cannot show how every direction varies, so lean on the average over all.
        found, dimensions = pull.T @ pull, max(np.trace(expected), 1e-9)
        lean = 2 * dimensions / (2 * dimensions + len(pull))
        found += lean * (np.trace(found) / dimensions * expected - found)
        excess, directions = np.linalg.eigh(found - expected)
        directions = np.linalg.solve(root.T, directions)
        return (directions * excess.clip(0)) @ directions.T

    @cached_property
    def _weights_root(self) -> Floats:
        covariance = self._covariance
        return scipy.linalg.cholesky(covariance + covariance @ self._excess @ covariance, True)

    @cached_property
    def _own_spread(self) -> tuple[Floats, Floats]:
        root, variance = self._precision.inverse()
        if len(self.pairs.raters) < 2:
            return root, variance
        (pulls, held), precision = self._by_rater(), self._precision.diagonal
        left_out = held @ scipy.sparse.diags_array(1 / precision)
        left_out.data = 1 / (1 - left_out.data)
        excess = ((pulls * left_out) ** 2).sum(0) - held.sum(0)
        return root, variance + excess.clip(0) / precision**2
