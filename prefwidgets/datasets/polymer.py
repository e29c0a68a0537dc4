"""A kinetic Monte Carlo simulation of bulk styrene polymerisation, living and then free-radical.

    I -> 2f R•    3 M -> 2 R•    R• + M -> R•    RX <-> R• + X•    R• + R• -> dead chain

Concentrations come from the rate equations. Against them, each of a sample of chains lives its own
random history, event by event, as in Gillespie's method with rates that vary in time.
docs/polymer.md gives the constants' sources, the checks against theory, and what is left out.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.constants import R, zero_Celsius
from scipy.integrate import solve_ivp

from prefwidgets.domain.space import Interval
from prefwidgets.numerics import Floats

STYRENE = 909 / 104.15  # mol/L in bulk: density over molar mass
EFFICIENCY = 0.6  # the share of the initiator's radicals that start a chain
EDGES = np.linspace(0, 4, 101)  # of the bins, in log10 of chain length
LENGTHS = 10 ** ((EDGES[:-1] + EDGES[1:]) / 2)  # the chain length at each bin's middle
BINS = [f"log10 length {np.log10(length):.2f}" for length in LENGTHS]
CONDITIONS = {
    "alkoxyamine": Interval(0.02, 0.08, step=0.001, unit="mol/L"),
    "living temperature": Interval(105, 120, step=0.5, unit="°C"),
    "living time": Interval(20, 120, step=1, unit="min"),
    "initiator": Interval(0.02, 0.08, step=0.001, unit="mol/L"),
    "free-radical time": Interval(8, 40, step=0.5, unit="h"),
}
FREE_RADICAL_TEMPERATURE = 50  # °C: the initiator decomposes, while most dormant chains sleep on


class Rates(NamedTuple):
    """Rate constants, in mol, L and s."""

    decomposition: float
    self_initiation: float
    propagation: float
    activation: float
    deactivation: float
    termination: float  # radicals are lost at 2 k [R•]²

    @classmethod
    def at(cls, celsius: float) -> "Rates":
        kelvin = celsius + zero_Celsius
        deactivation = 7e5
        equilibrium = 6.1e-9 * np.exp(-116e3 / R * (1 / kelvin - 1 / (123 + zero_Celsius)))
        return cls(
            decomposition=3.2e15 * np.exp(-131e3 / (R * kelvin)),  # AIBN
            self_initiation=2.2e5 * np.exp(-13810 / kelvin),
            propagation=10**7.63 * np.exp(-32.5e3 / (R * kelvin)),
            activation=equilibrium * deactivation,  # polystyryl-DEPN
            deactivation=deactivation,
            termination=1e8,
        )


class Stage(NamedTuple):
    """A spell at one temperature, which starts with a dose of initiator in mol/L."""

    rates: Rates
    minutes: float
    initiator: float = 0.0


class History(NamedTuple):
    """The reactor over time. The last four are integrals from the start, so they only rise."""

    monomer: Floats
    initiator: Floats
    radicals: Floats
    nitroxide: Floats
    born: Floats  # chains started by initiator or heat, in mol/L
    waking: Floats  # hazard of activation, for a dormant chain
    stopping: Floats  # hazard of capping or termination, for a radical
    growth: Floats  # monomers added, for a radical


@dataclass(frozen=True)
class Polymer:
    """A sample of the product: each chain's length, and the mol/L that one chain stands for."""

    lengths: NDArray[np.int64]
    concentration: float
    conversion: float

    @property
    def dispersity(self) -> float:
        """Mw / Mn."""
        return float(np.mean(self.lengths**2) / np.mean(self.lengths) ** 2)

    @property
    def distribution(self) -> pd.Series:
        """The weight fraction in each of the 100 bins."""
        counts = np.bincount(self.lengths)
        weight_up_to = np.cumsum(counts * np.arange(len(counts)))
        # Length n covers n ± ½; otherwise narrow bins would hold one whole number or none.
        at_edges = np.interp(10**EDGES, np.arange(len(counts)) + 0.5, weight_up_to)
        at_edges[[0, -1]] = 0, weight_up_to[-1]
        return pd.Series(np.diff(at_edges) / weight_up_to[-1], index=BINS)


def simulate(conditions: Mapping[str, float], seed: int = 0) -> pd.Series:
    """The molecular weight distribution that the five `CONDITIONS` give."""
    living = Stage(Rates.at(conditions["living temperature"]), conditions["living time"])
    minutes = conditions["free-radical time"] * 60
    free = Stage(Rates.at(FREE_RADICAL_TEMPERATURE), minutes, conditions["initiator"])
    return polymerise(conditions["alkoxyamine"], [living, free], seed=seed).distribution


def polymerise(
    alkoxyamine: float, stages: Sequence[Stage], *, chains: int = 40_000, seed: int = 0
) -> Polymer:
    """Take bulk styrene, with `alkoxyamine` mol/L of dormant chains, through the stages."""
    if alkoxyamine < 0 or any(stage.minutes <= 0 or stage.initiator < 0 for stage in stages):
        raise ValueError("Concentrations must be zero or more, and times more than zero.")
    rng = np.random.default_rng(seed)
    history, capped_share = _integrate(alkoxyamine, stages)
    steps = np.arange(len(capped_share), dtype=float)  # time is told in steps of the history

    def read(series: Floats, when: Floats) -> Floats:
        return np.interp(when, steps, series)

    def next_event(hazard: Floats, now: Floats) -> Floats:
        due = read(hazard, now) + rng.exponential(size=len(now))
        return np.interp(due, hazard, steps, right=np.inf)

    # Chains are spread evenly over all that will ever exist: the alkoxyamine's, then the newborn.
    total = alkoxyamine + history.born[-1]
    rank = (np.arange(chains) + 0.5) / chains * total - alkoxyamine
    start = np.interp(rank, history.born, steps)
    start[rank < 0] = next_event(history.waking, np.zeros(np.sum(rank < 0)))

    lengths, died = np.zeros(chains, dtype=np.int64), np.full(chains, np.inf)
    growing = np.arange(chains)
    while (awake := np.isfinite(start)).any():  # one burst of growth for every chain
        growing, start = growing[awake], start[awake]
        stop = next_event(history.stopping, start)
        added = read(history.growth, stop) - read(history.growth, start)
        lengths[growing] += rng.poisson(added.clip(0))
        capped = rng.random(len(stop)) < read(capped_share, stop)
        died[growing[~capped]] = stop[~capped]
        growing, start = growing[capped], next_event(history.waking, stop[capped])

    # Radicals die in pairs, so each joins the one that died next.
    order = np.argsort(died, kind="stable")
    paired = np.isfinite(died).sum() // 2 * 2
    dead = lengths[order[:paired]].reshape(-1, 2).sum(axis=1)
    lengths = np.concatenate([dead, lengths[order[paired:]]])
    return Polymer(lengths[lengths > 0], total / chains, 1 - history.monomer[-1] / STYRENE)


def _integrate(alkoxyamine: float, stages: Sequence[Stage]) -> tuple[History, Floats]:
    """Solve the rate equations. Also gives the share of stopped radicals that nitroxide capped."""

    def change(_: float, state: Floats, k: Rates) -> list[float]:
        monomer, initiator, radicals, nitroxide = state[:4]
        birth = 2 * EFFICIENCY * k.decomposition * initiator + 2 * k.self_initiation * monomer**3
        release = k.activation * (alkoxyamine - nitroxide)
        capping, dying = k.deactivation * nitroxide, 2 * k.termination * radicals
        return [
            -k.propagation * monomer * radicals,
            -k.decomposition * initiator,
            birth + release - (capping + dying) * radicals,
            release - capping * radicals,
            birth,
            k.activation,
            capping + dying,
            k.propagation * monomer,
        ]

    state = np.array([STYRENE, *[0.0] * 7])
    pieces, shares = [], []
    for k, minutes, initiator in stages:
        state[1] += initiator
        # Radicals settle within a second of a change, and the rest takes hours.
        times = np.union1d(np.geomspace(1e-7, 1, 150), np.linspace(0, 1, 150)) * minutes * 60
        solved = solve_ivp(
            change, (0, times[-1]), state, "LSODA", times, args=(k,), rtol=1e-6, atol=1e-14
        )
        piece = History(*solved.y)
        capping = k.deactivation * piece.nitroxide
        stopping = capping + 2 * k.termination * piece.radicals
        shares.append(np.divide(capping, stopping, out=np.zeros_like(times), where=stopping > 0))
        pieces.append(solved.y)
        state = solved.y[:, -1].copy()
    return History(*np.hstack(pieces)), np.concatenate(shares)
