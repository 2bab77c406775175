"""The analysis views and the figures: what each makes a person wait, on little data and on much."""

import sys
import time
import tracemalloc
from contextlib import closing

import numpy as np

from benchmarks.common import REAL, archive, fresh_home, report, run, seconds
from benchmarks.frames import Desk
from benchmarks.screen import pyspedas, screen
from labeler import utc
from labeler.analysis.sample_map import distribution_map, log_distributions
from labeler.archive.files import scan
from labeler.archive.timeline import load_timeline


def traced(work) -> tuple[float, float]:
    """Seconds, and the most MB that were allocated at once."""
    tracemalloc.start()
    took, peak = seconds(work), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return took, peak / 1e6


def components() -> None:
    from sklearn.decomposition import PCA

    day = load_timeline(scan([archive("heavy-day")]), 1)

    def plain() -> None:
        chunks = day.distributions(np.arange(len(day.samples)))
        PCA(8).fit_transform(np.concatenate([log_distributions(d.psd)[1] for _, d in chunks]))

    ours, theirs = traced(lambda: distribution_map(day)), traced(plain)
    what = f"PCA of a day's {len(day.samples):,} distributions, with their reading"
    report(what, ours[0], "s", {"scikit-learn": theirs[0]})
    report("Its memory", ours[1], "MB", {"scikit-learn": theirs[1]})
    report("The same again, from the cache", 1000 * seconds(lambda: distribution_map(day)), "ms")


def components_of_a_month() -> None:
    month = load_timeline(scan([archive("month")]), 1)
    took, peak = traced(lambda: distribution_map(month))
    report(f"PCA of a month's {len(month.samples):,} distributions", took, "s")
    report("Its memory", peak, "MB")


def analysis_of(desk: Desk):

    return desk.window.analysis


def opening(desk: Desk, what: str, change) -> None:
    began = time.perf_counter()
    stall = max(desk.on_screen(change), desk.longest_stall(), desk.on_screen(lambda: None))
    report(f"{what}: until drawn", (time.perf_counter() - began) * 1000, "ms")
    report(f"{what}: longest stall", stall, "ms")


def plain_scatter(desk: Desk, places) -> float:
    import pyqtgraph as pg

    with closing(pg.PlotWidget()) as widget:
        widget.resize(560, 700)
        widget.addItem(pg.ScatterPlotItem(*places, size=2, pen=None))
        widget.show()
        desk.on_screen(lambda: None)
        zooms = [lambda f=f: widget.getViewBox().scaleBy((f, f)) for f in (0.9, 1.1) * 2]
        return np.median([desk.on_screen(zoom) for zoom in zooms])


def zooming(desk: Desk, scatter) -> float:
    from PyQt6.QtCore import QPoint, QPointF, Qt
    from PyQt6.QtGui import QWheelEvent

    at, still = QPointF(scatter.rect().center()), QPoint()
    rest = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    screen_at = scatter.mapToGlobal(at)
    turns = [
        QWheelEvent(at, screen_at, still, QPoint(0, way), *rest, False) for way in (60, -60) * 15
    ]
    return np.median([desk.on_screen(lambda t=turn: scatter.wheelEvent(t)) for turn in turns])


def long_views(desk: Desk, what: str, baseline: bool) -> None:
    analysis, samples = analysis_of(desk), desk.session.samples
    what = f"{what} ({len(samples):,} samples)"
    desk.view.go_to(int(samples.centre[len(samples) // 2]))
    for title in ("Statistics", "Orbit", "Sample map"):
        opening(desk, f"{title}, {what}", lambda title=title: analysis.show(title))
    view = analysis.show("Sample map")
    peers = {"pyqtgraph": plain_scatter(desk, view.scatter.points.places)} if baseline else {}
    report(f"Zoom frame of the map, {what}", zooming(desk, view.scatter), "ms", peers)
    opening(desk, f"Find similar, {what}", view.find_similar)
    # Half of the map, which cuts through clusters and so gives thousands of short intervals.
    points, mask = view.scatter.points, np.zeros(len(samples), bool)
    mask[points.samples] = points.places[0] > np.median(points.places[0])
    report(f"Highlight half, {what}", desk.on_screen(lambda: analysis.highlight.show(mask)), "ms")
    stretches = np.count_nonzero(np.diff(mask)) // 2
    took = desk.on_screen(analysis.highlight.label_with_class_in_hand)
    report(f"Label its {stretches:,} stretches, on disk and drawn", took, "ms")
    desk.settle()
    embeddings = view.source.itemText(view.source.count() - 1)
    assert embeddings.startswith("Embeddings")
    opening(desk, f"Map of embeddings, {what}", lambda: view.compare(embeddings))


def sample_views(desk: Desk, what: str) -> None:
    from app.window.distribution.picture_chart import PICTURES

    analysis, timeline = analysis_of(desk), desk.session.timeline
    solid = np.flatnonzero(timeline.dist_file >= 0)
    times = timeline.samples.centre[solid[:: len(solid) // 20][:20]].tolist()

    def step(moment: int, done) -> float:
        began = time.perf_counter()
        desk.view.go_to(moment)
        desk.until(lambda: not desk.session.busy and done())
        desk.on_screen(lambda: None)
        return (time.perf_counter() - began) * 1000

    view = analysis.show("Distribution")
    desk.view.show(times[0], times[0] + utc.HOUR)
    for picture in PICTURES:
        view.picture.setCurrentText(picture)
        steps = [step(moment, lambda: True) for moment in times]
        report(f"Cursor to '{picture}', {what}", np.median(steps), "ms")
    desk.view.select(timeline.samples.span(slice(solid[0], solid[-1] + 1)))
    opening(desk, f"Average of {len(solid):,} samples, {what}", view.average.click)
    view.average.click()
    view.picture.setCurrentIndex(0)
    desk.window.menus.find("Why this prediction").trigger()
    steps = [step(moment, lambda: analysis.why.explanation) for moment in times]
    report(f"First explanation, with loading the model, {what}", steps[0] / 1000, "s")
    report(f"Cursor to explanation, {what}", np.median(steps[1:]), "ms")


def faithfulness() -> None:
    """How far the verdict's probability falls without the marked ions, on real test days."""
    from classifier.explanation.saliency import explain
    from classifier.models.catalogue import open_model
    from classifier.models.inference import Predictor

    burst = load_timeline(scan((REAL / "archive").rglob("*dis-dist*.cdf")), 1)
    solid = [next(burst.distributions(np.array([n])))[1] for n in range(len(burst.samples))]
    day = load_timeline(scan([REAL / "passes" / "2017-12-14"]), 1)
    flat = [day.spectra(slice(n, n + 1)) for n in range(0, len(day.samples), 50)]
    for name, samples in (("compact", solid), ("paper", solid), ("spectrum", flat)):
        predictor = Predictor(open_model(name))
        found = list(filter(None, (explain(predictor, ions) for ions in samples)))
        falls = np.mean([e.probability - np.array([e.without, e.without_others]) for e in found], 0)
        what = f"Mean fall of {name}'s probability on {len(found)} real samples, without"
        report(f"{what} the marked cells", 100 * falls[0], "points")
        report(f"{what} as many others", 100 * falls[1], "points")


def figures(home) -> None:
    day, months = archive("heavy-day"), archive("two-months")
    for data in (day, months):
        run("plot", data, "-o", home / f"{data.name}.png")  # This fills the cache.
    peer = {"pyspedas": pyspedas(day, "2017-11-01", "2017-11-01/23:59:59")[0]}
    report(
        "plot of a day, already predicted", run("plot", day, "-o", home / "day.png")[0], "s", peer
    )
    report("plot of two months on a page", run("plot", months, "-o", home / "all.pdf")[0], "s")
    took, peak = run("plot", months, "--per", "day", "-o", home / "days.pdf")
    report("plot of two months, a page a day", took, "s")
    report("Its memory", peak, "MB")


def main() -> None:
    sizes = {"heavy-day": "a day", "two-months": "two months"}
    with screen(), fresh_home() as home:
        for name in sizes:
            run("classify", archive(name), "-o", home / name)
        # First, as a command inherits this process's peak of memory.
        figures(home)
        for name, what in sizes.items():
            with closing(Desk(archive(name))) as desk:
                long_views(desk, what, baseline=name == "two-months")
                if desk.session.timeline.dist_files:
                    sample_views(desk, "simulated fast survey")
        if REAL.is_dir():
            with closing(Desk(REAL / "archive")) as desk:
                sample_views(desk, "real burst")
        with fresh_home():  # The window has left the day's map in the cache.
            components()
            components_of_a_month()
        if REAL.is_dir():
            faithfulness()
        sys.stdout.flush()
        del Desk.application  # Qt must let go of the screen before that ends.


if __name__ == "__main__":
    main()
