"""From launch to a drawn window, beside pyspedas; and the commands that should be instant.

With the argument `year`, only reopening a year and working in it are measured. With `years`,
only one year beside three. Those take 7 GB of disk.
"""

import os
import resource
import statistics
import sys
import time
from typing import NamedTuple

from benchmarks.common import REAL, archive, fresh_home, predicted_archive, report, run
from benchmarks.screen import pyspedas, screen, until_line
from labeler import utc

REPEATS = 3
STROKES = 20
TOUR = "MMS_BENCHMARK_TOUR"
STEPS = {
    "pan": "panning through it at four zooms",
    "page": "then checking ten pages",
    "month_sheet": "then scrolling through the month sheet",
    "brush": "then brush strokes",
    "accept": "then accepting everything confident",
    "rejoin": "then joining its predictions anew, as when more arrive",
}
STAGES = {
    "shown": "its window appears",
    "drawn": "spectra and predictions are drawn",
    "curves": "all its curves are drawn",
    "settled": "its proposals, pages and crossings are there",
}


def watch(window) -> None:
    """Say when each of `STAGES` is reached, and then the peak memory."""
    from PyQt6.QtCore import QTimer

    from app.window.timeline.panel_data import PanelData

    session = window.session
    panel_data = session.findChild(PanelData)
    waiting = {
        "shown": lambda: True,
        "drawn": lambda: not session.reading,
        "curves": lambda: panel_data.up_to_date,
        "settled": lambda: not session.busy,
    }

    def check() -> None:
        while waiting and waiting[stage := next(iter(waiting))]():
            del waiting[stage]
            window.repaint()
            print(
                stage, time.time(), time.process_time(), peak_mb(), len(session.samples), flush=True
            )
        if not waiting:
            timer.stop()
            if os.environ.get(TOUR):
                tour(window)
            os._exit(0)

    timer = QTimer(window)
    timer.timeout.connect(check)
    timer.start(10)


def peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def tour(window) -> None:
    """Do what a person does, and say the peak memory after each step."""
    from PyQt6.QtTest import QTest
    from PyQt6.QtWidgets import QScrollArea

    session, view = window.session, window.session.viewport
    start, stop = session.timeline.extent

    def pan() -> None:
        for length in (10 * utc.MINUTE, 12 * utc.HOUR, 7 * utc.DAY, stop - start):
            for middle in range(start, stop, (stop - start) // 24):
                view.show(middle - length // 2, middle + length // 2)
                window.repaint()

    def page() -> None:
        view.show(start, start + utc.HOUR)
        for _ in range(10):
            window.review.controller.next()
            QTest.qWait(100)
            window.review.controller.check()
            QTest.qWait(100)

    def month_sheet() -> None:
        window.menus.find("Month sheet").trigger()
        sheet = window.views["Month sheet"]
        bar = sheet.findChild(QScrollArea).verticalScrollBar()
        for place in range(0, bar.maximum() + 1, max(bar.pageStep(), 1)):
            bar.setValue(place)
            QTest.qWait(1)

    def brush() -> None:
        view.show(start, start + utc.HOUR)
        for stroke in range(STROKES):
            window.labelling.paint(slice(20 * stroke, 20 * stroke + 300), stroke % 4)
            settle()

    def accept() -> None:
        window.menus.find("Accept everything confident").trigger()

    def settle() -> None:
        while session.busy:
            QTest.qWait(5)

    def rejoin() -> None:
        session._loader._joined_parts = None
        session.refresh()

    for step in (pan, page, month_sheet, brush, accept, rejoin):
        step()
        settle()
        print(step.__name__, time.time(), time.process_time(), peak_mb(), 0, flush=True)


class Stage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float
    samples: float


def launch(*arguments: object) -> dict[str, Stage]:
    began = time.time()
    _, lines = until_line([sys.executable, "-m", "benchmarks.launch", "open", *arguments], "shown")
    rows = (line.split() for line in lines if line.startswith((*STAGES, *STEPS)))
    stages = {name: Stage(float(at) - began, *map(float, rest)) for name, at, *rest in rows}
    if (STEPS if os.environ.get(TOUR) else STAGES).keys() - stages.keys():
        raise RuntimeError("".join(lines))
    return stages


def toured(folder) -> dict[str, Stage]:
    os.environ[TOUR] = "1"
    try:
        return launch(folder)
    finally:
        del os.environ[TOUR]


def years() -> None:
    """What grows with the data that are open."""
    with predicted_archive("three-years") as whole:
        results = []
        for folder in (next(whole.rglob("2018")), whole):
            launch(folder)  # The first window adds to the cache.
            results.append(toured(folder))
    one, three = results
    what = "Three simulated years of moments with predictions"

    def compare(text: str, unit: str, figure) -> None:
        report(f"{what}: {text}", figure(three), unit, {"one year": figure(one)})

    compare(f"reopening until {STAGES['settled']}", "s", lambda run: run["settled"].seconds)
    compare("peak memory on reopening", "MB", lambda run: run["settled"].peak_mb)
    compare("peak memory after all steps", "MB", lambda run: run["rejoin"].peak_mb)
    compare(
        "CPU time of a stroke, until spots, pages and crossings have followed",
        "ms",
        lambda run: (run["brush"].cpu_seconds - run["month_sheet"].cpu_seconds) * 1000 / STROKES,
    )
    added = three["drawn"].samples - one["drawn"].samples
    growth = (three["rejoin"].peak_mb - one["rejoin"].peak_mb) * 2**20 / added
    report(f"{what}: peak memory for each further sample", growth, "bytes")


def year() -> None:
    with predicted_archive("year") as folder:
        launch(folder)  # The first window adds to the cache.
        runs = [launch(folder) for _ in range(REPEATS)]
        what = (
            f"a simulated year with field and predictions ({runs[0]['drawn'].samples:,.0f} samples)"
        )
        for stage, text in STAGES.items():
            report(
                f"Reopening {what}: {text}", statistics.median(r[stage].seconds for r in runs), "s"
            )
        report("Its peak memory", max(each["settled"].peak_mb for each in runs), "MB")
        stages = toured(folder)
        for step, text in STEPS.items():
            report(f"Its peak memory after {text}", stages[step].peak_mb, "MB")


def cold_and_cached(folder) -> tuple[float, float]:
    times = []
    for _ in range(REPEATS):
        with fresh_home():
            times.append([launch(folder)["drawn"].seconds for _ in range(2)])
    cold, cached = map(statistics.median, zip(*times, strict=True))
    return cold, cached


def main() -> None:
    days = {"a simulated day": (archive("heavy-day"), "2017-11-01", "2017-11-01/23:59:59")}
    with screen():
        for name, (folder, start, stop) in days.items():
            peer = {"pyspedas": min(pyspedas(folder, start, stop)[0] for _ in range(2))}
            cold, cached = cold_and_cached(folder)
            report(f"Launch to {name} drawn, cold", cold, "s", peer)
            report(f"Launch to {name} drawn, cached", cached, "s", peer)
        if REAL.is_dir():
            cold, cached = cold_and_cached(REAL / "archive")
            report("Launch to the real archive files drawn, cold", cold, "s")
            report("Launch to the real archive files drawn, cached", cached, "s")
        with fresh_home():
            report(
                "Launch to two months drawn, cold",
                launch(archive("two-months"))["drawn"].seconds,
                "s",
            )
        year()
        years()
    with fresh_home():
        report("`--help`", min(run("--help")[0] for _ in range(REPEATS)), "s")
        times = [run("info", archive("light-month"))[0] for _ in range(1 + REPEATS)]
        report("`info` on a cached month", statistics.median(times[1:]), "s", {"cold": times[0]})


if __name__ == "__main__":
    if sys.argv[1:] in (["year"], ["years"]):
        with screen():
            (year if sys.argv[1] == "year" else years)()
    elif sys.argv[1:]:
        from app import cli
        from app.window import launch

        class Watched(launch.MainWindow):
            def show(self):
                watch(self)
                super().show()

        launch.MainWindow = Watched
        cli.main()
    else:
        main()
