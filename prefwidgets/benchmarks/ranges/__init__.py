"""Benchmarks of the search for designs that meet a target."""

from prefwidgets.benchmarks.ranges import (
    ablation,
    checks,
    costs,
    paper,
    regions,
    reports,
    sampling,
    screens,
)
from prefwidgets.benchmarks.ranges.paper import TASKS
from prefwidgets.benchmarks.runner import Benchmark, grid
from prefwidgets.datasets.screens import SCREENS

_OURS, _PEER = ["prefwidgets"], [screens.PEER]
_SPOILT, _EARLIER = ["related", "upside down"], ["nib", *screens.SPLITS]

BENCHMARKS = [
    Benchmark(
        name="range-screens",
        about="hits in 60 experiments on eleven real screens, over BayBE's; and stated chances",
        jobs=grid(screen=[*SCREENS], seed=range(200, 240)),
        measure=screens.proposals,
        summarise=screens.hit_summary,
    ),
    Benchmark(
        name="range-easier-chances",
        about="stated chances on those screens, where the target is the best 15%",
        jobs=grid(screen=[*SCREENS], seed=range(200, 205), best=[0.15]),
        measure=screens.proposals,
        summarise=lambda table: reports.by_band(table, "screen"),
    ),
    Benchmark(
        name="range-molecules",
        about="hits with and without molecules=, beside BayBE's SubstanceParameter",
        jobs=grid(
            screen=screens.WITH_SMILES,
            method=_OURS,
            given=["nothing", "molecules"],
            seed=range(200, 224),
        )
        + grid(
            screen=["arylation", "deoxyf"],
            method=_PEER,
            given=["molecules"],
            seed=range(3),
        )
        + grid(screen=["arylation"], method=_PEER, given=["nothing"], seed=range(3)),
        measure=screens.with_molecules,
        summarise=screens.gain_summary,
        peers=_PEER,
    ),
    Benchmark(
        name="range-warm-start",
        about="hits after a related or a misleading campaign, beside BayBE's TaskParameter",
        jobs=grid(screen=_EARLIER, method=_OURS, given=["nothing"], seed=range(200, 240))
        + grid(screen=_EARLIER, method=_OURS, given=[*_SPOILT, "shuffled"], seed=range(200, 215))
        + grid(screen=_EARLIER[:2], method=["fixed"], given=_SPOILT, seed=range(200, 210))
        + grid(screen=_EARLIER[:1], method=_PEER, given=_SPOILT, seed=range(200, 203)),
        measure=screens.after_a_campaign,
        summarise=screens.gain_summary,
        peers=_PEER,
    ),
    Benchmark(
        name="range-thrift",
        about="what cost= saves on a catalyst screen, and the hits that it costs",
        jobs=grid(priced=[False, True], seed=range(20)),
        measure=screens.thrift,
        summarise=lambda table: table.drop(columns="seed").groupby("priced").mean(),
    ),
    Benchmark(
        name="range-ablation",
        about="what each tuned part of the range model and search is worth",
        jobs=ablation.JOBS,
        measure=ablation.ablate,
        summarise=ablation.summary,
    ),
    Benchmark(
        name="range-scores",
        about="the default on ten of the range paper's 14 tasks, over its published scores",
        jobs=grid(acquisition=["diverse"], task=TASKS, seed=range(2)),
        measure=paper.scores,
        summarise=reports.score_summary,
    ),
    Benchmark(
        name="range-scale",
        about="time and memory of asking for 5, as results and pools grow",
        jobs=grid(results=[100], pool=[0], outputs=[3], method=[costs.PEER])
        + grid(results=[100, 300, 1000], pool=[0, 100_000], outputs=[3], method=["diverse"])
        + grid(results=[300], pool=[0], outputs=[100], method=["diverse"]),
        measure=costs.ask_cost,
        summarise=lambda table: table.set_index(["results", "pool", "outputs", "method"]),
    ),
    Benchmark(
        name="regions-time",
        about="the time of regions(), at a usual size and at ten times that",
        jobs=grid(results=[60, 600], targets=[1], levels=[4], seed=range(3))
        + grid(results=[60], targets=[10], levels=[4], seed=range(3))
        + grid(results=[120], targets=[1], levels=[40], seed=range(3)),
        measure=costs.regions_cost,
        summarise=lambda table: table.groupby(["results", "targets", "levels"])[
            ["regions", "cpu"]
        ].mean(),
    ),
    regions.REGIONS,
    checks.MODEL_CHECK,
    sampling.SAMPLING,
]
