"""Benchmarks of the search for designs that meet a target."""

from prefwidgets.benchmarks.ranges import ablation, campaigns, costs, reports, screens
from prefwidgets.benchmarks.ranges.tasks import TASKS
from prefwidgets.benchmarks.runner import Benchmark, grid

_PAIR = ["arylation", "catalysts"]
_QUICK = ["branin", "esol"]

BENCHMARKS = [
    Benchmark(
        name="range-screens",
        about="hits in 60 experiments on two real screens, beside BayBE's",
        jobs=grid(screen=_PAIR, method=["diverse"], seed=range(100))
        + grid(screen=_PAIR, method=[screens.PEER], seed=range(30)),
        measure=screens.hits,
        summarise=screens.hit_summary,
        peers=[screens.PEER],
    ),
    Benchmark(
        name="range-screen-chances",
        about="how often proposals hit on each real table, by the chance stated with them",
        jobs=grid(screen=[*screens.TABLES], seed=range(40)),
        measure=screens.chances,
        summarise=reports.calibration_by_screen,
    ),
    Benchmark(
        name="range-thrift",
        about="what cost= saves on the catalyst screen, and the hits that it costs",
        jobs=grid(priced=[False, True], seed=range(25)),
        measure=screens.thrift,
        summarise=screens.thrift_summary,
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
        about="each acquisition on ten of the range paper's 14 tasks, over its published scores",
        jobs=grid(acquisition=["diverse"], task=TASKS, seed=range(3))
        + grid(acquisition=["tb", "random"], task=TASKS, seed=[0])
        + grid(acquisition=["hv", "ei", "lcb", "bax"], task=_QUICK, seed=[0]),
        measure=campaigns.scores,
        summarise=reports.score_summary,
        plot=reports.score_plot,
    ),
    Benchmark(
        name="range-calibration",
        about="how often proposals hit, by the chance stated with them",
        jobs=grid(task=TASKS, seed=[0]),
        measure=campaigns.chances,
        summarise=reports.calibration_summary,
        plot=reports.calibration_plot,
    ),
    Benchmark(
        name="range-tolerance",
        about="the lead over random search as the tolerance widens",
        jobs=grid(
            task=["branin", "esol"],
            tolerance=[0.2, 0.4, 0.6],
            acquisition=["diverse", "tb", "random"],
            seed=[0],
        ),
        measure=campaigns.scores,
        summarise=reports.tolerance_summary,
    ),
    Benchmark(
        name="range-correlation",
        about="when modelling the outputs together helps",
        jobs=grid(
            task=["nanoparticle", "propensity", "qm9", "tddft", "slump"],
            blank=[0.0, 0.7],
            correlated=[False, True],
            seed=range(3),
        ),
        measure=campaigns.held_out,
        summarise=reports.correlation_summary,
    ),
    Benchmark(
        name="range-cost",
        about="a campaign's CPU time, beside a plain BoTorch loop",
        jobs=grid(task=["branin"], method=["diverse", "tb", costs.PEER], seed=[0]),
        measure=costs.campaign_cost,
        summarise=reports.cost_summary,
    ),
    Benchmark(
        name="range-scale",
        about="time and memory of asking for 5, as results and pools grow",
        jobs=grid(results=[100], pool=[0], outputs=[3], method=[costs.PEER])
        + grid(results=[100, 300, 1000], pool=[0, 100_000], outputs=[3], method=["diverse"])
        + grid(results=[300], pool=[0], outputs=[100], method=["diverse"]),
        measure=costs.ask_cost,
        summarise=reports.scale_summary,
    ),
    Benchmark(
        name="range-telling",
        about="the time to tell results one at a time, and to reopen the study",
        jobs=grid(results=[100, 1000]),
        measure=costs.telling_cost,
        summarise=lambda table: table.set_index("results"),
    ),
]
