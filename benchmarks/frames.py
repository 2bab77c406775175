"""What a person waits for in an open window: frames, the volume, strokes and stalls.

With the argument `pan`, only the frames are measured, beside those of SciQLopPlots.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing

import numpy as np

from benchmarks.common import REAL, archive, fresh_home, predicted_archive, report
from benchmarks.screen import pyspedas, sciqlop, screen
from labeler import utc

SEGMENTS = 50_000
ZOOMS = {
    "a minute": utc.MINUTE,
    "an hour": utc.HOUR,
    "a day": utc.DAY,
    "a week": 7 * utc.DAY,
    "everything": None,
}


class Desk:
    """A window of 1600 by 900, set up as the command does it."""

    def __init__(self, *paths, wait: bool = True) -> None:
        from app.opening import OpenRequest, open_project
        from app.window.launch import make_application
        from app.window.main_window import MainWindow
        from app.window.models.predicting import UNASKED
        from app.window.widgets import theme

        self.application = getattr(Desk, "application", None) or make_application()
        Desk.application = self.application
        theme.settings().setValue(UNASKED, False)
        request = OpenRequest(paths)
        self.window = MainWindow(open_project(request), request)
        self.window.resize(1600, 900)
        self.window.show()
        self.session, self.view = self.window.session, self.window.session.viewport
        if wait:
            self.settle()

    def until(self, done: Callable[[], object]) -> None:
        from PyQt6.QtCore import QEventLoop, QTimer

        loop, timer = QEventLoop(), QTimer()
        timer.timeout.connect(lambda: loop.quit() if done() else None)
        timer.start(1)
        loop.exec()

    def settle(self) -> None:
        self.until(lambda: not self.session.busy)

    def on_screen(self, change: Callable[[], object]) -> float:
        """Milliseconds from a change until the X server has drawn it."""
        began = time.perf_counter()
        change()
        self.application.processEvents()
        self.application.sync()
        return (time.perf_counter() - began) * 1000

    def longest_stall(self) -> float:
        """The longest wait of a 5 ms timer, in milliseconds, until all work has ended."""
        from PyQt6.QtCore import Qt, QTimer

        ticks, timer = [time.perf_counter()], QTimer()
        timer.setTimerType(Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
        timer.start(5)
        self.settle()
        return np.diff(ticks).max(initial=0) * 1000

    def label_in_segments(self) -> None:
        from labeler.labels.intervals import Origin, Provenance, covering

        session, count = self.session, len(self.session.samples)
        codes = (np.arange(count) * SEGMENTS // count % 5 - 1).astype(np.int8)
        rows = covering(session.samples, slice(None), codes)
        session.project.labels.write({1: rows}, [Provenance(Origin.IMPORTED)], "Segments")
        self.settle()

    def close(self) -> None:
        self.window.close()


def moves(centre: int, length: int, count: int = 40) -> list[tuple[int, int]]:
    """Pans by a fiftieth and zooms by a fifth, in turn."""
    halves = [length * (5 + step % 2) // 12 for step in range(count)]
    return [
        (centre + step * length // 50 - half, centre + step * length // 50 + half)
        for step, half in enumerate(halves, -count // 2)
    ]


def plain_pyqtgraph(desk: Desk, start: int, stop: int) -> Callable[[int, int], float]:
    """The field and the spectrogram of a range, with pyqtgraph's own downsampling."""
    import pyqtgraph as pg

    timeline, widget = desk.session.timeline, pg.GraphicsLayoutWidget(size=(1600, 900), show=True)
    top, bottom = widget.addPlot(row=0, col=0), widget.addPlot(row=1, col=0)
    bottom.setXLink(top)
    epoch, vectors = timeline.field.vectors(start, stop)
    top.setDownsampling(auto=True, mode="peak")
    top.setClipToView(True)
    for component, pen in zip(vectors.T, "bgrw", strict=True):
        top.plot(
            (epoch - start) / 1e9, np.ascontiguousarray(component), pen=pen, skipFiniteCheck=True
        )
    flux = timeline.flux[timeline.samples.within(start, stop)]
    image = pg.ImageItem(np.log10(np.fmax(flux, 1)), levels=(3, 8), autoDownsample=True)
    image.setColorMap("viridis")
    image.setRect(0, 0, (stop - start) / 1e9, 32)
    bottom.addItem(image)

    def frame(first: int, last: int) -> float:
        return desk.on_screen(lambda: top.setXRange((first - start) / 1e9, (last - start) / 1e9, 0))

    frame.close = widget.close
    return frame


def beside_sciqlop(desk: Desk) -> None:
    """The same moves over the same data, in a picture of the same size."""
    timeline, plots = desk.session.timeline, desk.window.plots
    samples = timeline.samples
    centre = int(samples.centre[len(samples) // 2])
    for name in ("an hour", "a day", "a week"):
        spans = moves(centre, ZOOMS[name])
        desk.view.show(*spans[0])
        desk.settle()
        ours = [desk.on_screen(lambda s=s: desk.view.show(*s)) for s in spans[1:]]
        start, stop = np.min(spans), np.max(spans)
        epoch, vectors = timeline.field.vectors(start, stop)
        part = samples.within(start, stop)
        desk.window.hide()
        theirs = sciqlop(
            size=(plots.width(), plots.height()),
            spans=(np.array(spans) - start) / 1e9,
            field_time=(epoch - start) / 1e9,
            field=vectors,
            ion_time=(samples.centre[part] - start) / 1e9,
            energy=timeline.tables_ev[timeline.table[part.start]].astype(float),
            flux=timeline.flux[part],
        )
        desk.window.show()
        desk.settle()
        peer = "SciQLopPlots on software OpenGL, with two panels and only the data of these moves"
        for what, percent in (("median", 50), ("95th percentile", 95)):
            report(
                f"Pan or zoom frame of eight panels over {name}, {what}",
                np.percentile(ours, percent),
                "ms",
                {peer: np.percentile(theirs, percent) * 1000},
            )


def frames(desk: Desk, what: str, baselines: bool) -> None:
    for name in ("density", "beta"):  # With the six of a new window, eight panels.
        desk.window.panels.set_shown(name, True)
    desk.settle()
    samples, (start, stop) = desk.session.samples, desk.session.timeline.extent
    centre, worst = int(samples.centre[len(samples) // 2]), 0
    for name, length in ZOOMS.items():
        spans = moves(centre, length or stop - start)
        slow = np.percentile([desk.on_screen(lambda s=s: desk.view.show(*s)) for s in spans], 95)
        worst = max(worst, slow)
        if baselines:
            reach = max(length or stop - start, utc.DAY) // 2
            peers = {}
            for peer, held in (
                ("pyqtgraph", (start, stop)),
                ("holding only a day, or what is shown", (centre - reach, centre + reach)),
            ):
                with closing(plain_pyqtgraph(desk, *held)) as plain:
                    peers[peer] = np.percentile([plain(*span) for span in spans[15:25]][1:], 95)
            if length == utc.DAY:
                redraws = pyspedas(archive("heavy-day"), "2017-11-01", "2017-11-01/23:59:59", 3)[1]
                peers["pyspedas"] = min(redraws) * 1000
            report(
                f"Pan or zoom frame of eight panels over {name}, 95th percentile", slow, "ms", peers
            )
    if not baselines:
        report(
            f"Pan or zoom frame of eight panels at the slowest zoom, {what}, 95th percentile",
            worst,
            "ms",
        )


def strokes(desk: Desk, what: str) -> None:
    labelling, samples = desk.window.labelling, desk.session.samples
    middle = len(samples) // 2
    desk.view.show(*samples.span(slice(middle, middle + 2000)))
    parts = [slice(middle + 40 * n, middle + 40 * n + 300) for n in range(10)]
    changes = {
        "Brush stroke": [lambda p=p, n=n: labelling.paint(p, n % 4) for n, p in enumerate(parts)],
        "Undo": [desk.window.menus.find("Undo").trigger] * len(parts),
    }
    for name, each in changes.items():
        times = []
        for change in each:
            desk.settle()
            times.append(desk.on_screen(change))
        report(f"{name} on disk and drawn, {what}, median", np.median(times), "ms")


def volume(desk: Desk, what: str) -> None:
    view, timeline = desk.window.analysis.distribution.chart, desk.session.timeline
    pictures = []
    view.drawn.connect(lambda: pictures.append(None))

    def show(sample: int) -> float:
        began, before = time.perf_counter(), len(pictures)
        desk.view.go_to(int(timeline.samples.centre[sample]))
        desk.until(lambda: len(pictures) > before)
        desk.on_screen(lambda: None)
        return time.perf_counter() - began

    files, firsts = np.unique(timeline.dist_file, return_index=True)
    firsts = firsts[files >= 0]
    show(firsts[0] + 1)
    desk.settle()
    if len(firsts) > 1:
        fresh = [show(first + 5) for first in firsts[1:]]
        report(f"Cursor to volume, in a file not yet opened, {what}", np.median(fresh) * 1000, "ms")
    steps = [show(firsts[0] + step) for step in range(2, 26)]
    report(f"Volume while stepping, {what}", 1 / np.mean(steps), "frames/s")


def stalls(folder) -> None:
    from PyQt6.QtWidgets import QPushButton

    desk = Desk(folder, wait=False)
    desk.application.processEvents()
    report("Longest stall while indexing two months", desk.longest_stall(), "ms")
    desk.window.menus.find("Predict").trigger()
    report("Longest stall while predicting them", desk.longest_stall(), "ms")
    accept = desk.window.menus.find("Accept everything confident").trigger
    for what, change in (
        ("accepting everything", accept),
        ("undoing that", desk.window.menus.find("Undo").trigger),
    ):
        report(
            f"Longest stall while {what}", max(desk.on_screen(change), desk.longest_stall()), "ms"
        )
    accept()
    desk.settle()
    desk.window.menus.find("Train…").trigger()
    buttons = desk.window.views["Train…"].findChildren(QPushButton)
    next(button for button in buttons if button.isDefault()).click()
    assert desk.session.jobs.named("train")
    report("Longest stall while training on them", desk.longest_stall(), "ms")
    desk.label_in_segments()
    desk.close()


def main() -> None:
    with screen(), fresh_home():
        stalls(archive("two-months"))
        with closing(Desk(archive("two-months"))) as desk:
            frames(desk, "two months", baselines=True)
            beside_sciqlop(desk)
            strokes(desk, "two months")
        with screen(2):
            doubled = os.environ | {"QT_SCALE_FACTOR": "2"}
            subprocess.run([sys.executable, "-m", __spec__.name, "scaled"], env=doubled, check=True)
        with closing(Desk(archive("heavy-day"))) as desk:
            volume(desk, "simulated fast survey")
        if REAL.is_dir():
            with closing(Desk(REAL / "archive")) as desk:
                volume(desk, "real burst, 30 records a sample")
        with predicted_archive("year") as year, closing(Desk(year)) as desk:
            desk.label_in_segments()
            frames(desk, "a year", baselines=False)
            strokes(desk, "a year")
        sys.stdout.flush()
        del Desk.application  # Qt must let go of the screen before that ends.


if __name__ == "__main__":
    if sys.argv[1:] == ["pan"]:
        with screen(), fresh_home():
            with closing(Desk(archive("two-months"))) as plain:
                plain.window.menus.find("Predict").trigger()
                frames(plain, "two months", baselines=False)
                beside_sciqlop(plain)
            del Desk.application
    elif sys.argv[1:]:
        with closing(Desk(archive("two-months"))) as scaled:
            frames(scaled, "two months, at scale 2", baselines=False)
    else:
        main()
