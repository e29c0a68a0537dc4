"""A class of simulated visitors answers a served survey at once, while a real panel follows it.

python scripts/live_class.py [--visitors 30] [--pause 3]
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import psutil
from jupyterlab_driver import scratch_notebook
from simulated_visitor import Visitor

CELL = """
import prefwidgets as pw
countries = pw.datasets.load_gapminder().sort_values("population").tail(12)
study = pw.PreferenceStudy(countries, goal="rank", max_depth=2)
(live := pw.SurveyWidget(study, length=15, folder="class").serve())
"""
WATCH = """() => {
    window.seen = [];
    const [title, pane] = [".pw-title", ".pw-crowd-pane"].map((s) => document.querySelector(s));
    const counted = (text) => Number(text?.match(/(\\d+) answer/)?.[1] ?? 0);
    const counts = () => [title.textContent, pane.querySelector(".pw-tastes")?.title].map(counted);
    const look = () => seen.push([Date.now() / 1000, ...counts()]);
    new MutationObserver(look).observe(pane, { childList: true, subtree: true });
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=30)
    parser.add_argument("--pause", type=float, default=3, help="mean seconds between answers")
    given = parser.parse_args()
    with scratch_notebook() as notebook, ThreadPoolExecutor(given.visitors) as pool:
        widget = notebook.run(CELL)
        widget.get_by_text("No answers yet").wait_for()
        notebook.page.evaluate(WATCH)
        address = notebook.value("live.address")
        people = [Visitor(address, f"visitor {k}") for k in range(given.visitors)]
        runs = [
            pool.submit(p.answer_all, 1 if k % 3 else -1, given.pause) for k, p in enumerate(people)
        ]
        trips = []
        while not all(run.done() for run in runs):
            trips.append(notebook.round_trip())
            notebook.page.wait_for_timeout(500)
        saved = sorted(at for each in people for _, at in each.given)
        widget.get_by_title(f"{len(saved)} answers").wait_for()
        seen = notebook.page.evaluate("seen")
        server = psutil.Process(notebook.value("live._server._process.pid"))
        seconds, megabytes = sum(server.cpu_times()[:2]), server.memory_info().rss / 1e6
        kept = notebook.value("len(live.panel.study.answers)")

    def lags(part: int) -> list[float]:
        shown = (min(row[0] for row in seen if row[part] > k) for k in range(len(saved)))
        return [1000 * (at - when) for at, when in zip(shown, saved, strict=True)]

    print(f"{len(saved)} answers given in {saved[-1] - saved[0]:.0f} s, and {kept} kept")
    print(f"The server took {seconds:.0f} s of CPU, and {megabytes:.0f} MB")
    figures = {
        "an answer to the next cards": [1000 * wait for each in people for wait in each.waits],
        "an answer to the panel's count and tree": lags(1),
        "an answer to the panel's segments": lags(2),
        "a round trip to the teacher's kernel": trips,
    }
    for name, times in figures.items():
        print(f"{name}: median {median(times):.0f} ms, at most {max(times):.0f} ms")


if __name__ == "__main__":
    main()
