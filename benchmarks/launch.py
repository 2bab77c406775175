"""From launch to a drawn window, beside pyspedas; and the commands that should be instant."""

import os
import resource
import statistics
import sys

from benchmarks.common import REAL, archive, fresh_home, report, run
from benchmarks.screen import pyspedas, screen, until_line

REPEATS = 3


def watch(window) -> None:
    """Say when the window is first drawn, and when with all its data."""
    from PyQt6.QtCore import QTimer

    def shown() -> None:
        window.repaint()
        print("shown", flush=True)

    def check() -> None:
        if not window.session.reading:
            window.repaint()
            print("drawn", flush=True)
            ending.start(100)

    def end() -> None:
        """Once the proposals and the queue are there too."""
        if not window.session.busy:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print("settled", peak, len(window.session.samples), flush=True)
            os._exit(0)

    ending = QTimer(window)
    ending.timeout.connect(end)
    QTimer.singleShot(0, shown)
    window.session.refreshed.connect(lambda: QTimer.singleShot(0, check))


def launch(*arguments: object, until: str = "drawn") -> tuple[float, float, int]:
    """Seconds, peak megabytes and samples."""
    took, lines = until_line([sys.executable, "-m", "benchmarks.launch", "open", *arguments], until)
    _, peak, samples = next(line for line in lines if line.startswith("settled")).split()
    return took, float(peak), int(samples)


def cold_and_cached(folder) -> tuple[float, float]:
    times = []
    for _ in range(REPEATS):
        with fresh_home():
            times.append((launch(folder)[0], launch(folder)[0]))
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
        for name in ("two-months", "twenty-months"):
            with fresh_home() as home:
                cold, _, samples = launch(archive(name))
                what = f"{name.replace('-', ' ')} ({samples:,} samples)"
                report(f"Launch to {what} drawn, cold", cold, "s")
                run("classify", archive(name), "-o", home / "predictions")
                cached, peak, _ = sorted(launch(archive(name)) for _ in range(REPEATS))[1]
                report(f"Reopening {what} with predictions", cached, "s")
                report("Its peak memory", peak, "MB")
                report("Its window appears after", launch(archive(name), until="shown")[0], "s")
    with fresh_home():
        report("`--help`", min(run("--help")[0] for _ in range(REPEATS)), "s")
        times = [run("info", archive("light-month"))[0] for _ in range(1 + REPEATS)]
        report("`info` on a cached month", statistics.median(times[1:]), "s", {"cold": times[0]})


if __name__ == "__main__":
    if sys.argv[1:]:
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
