"""The paper's table 1 for this project, and the field, density and speed of each class."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Final

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor
from PyQt6.QtWidgets import QApplication, QSplitter, QTreeWidgetItem

from app.window.analysis.context import AnalysisContext
from app.window.analysis.highlight import COLOUR
from app.window.widgets import theme
from app.window.widgets.chart import Chart, key_text, make_plot
from app.window.widgets.controls import LiveView, button, choice, row, table
from labeler.analysis import statistics
from labeler.analysis.statistics import BINS, QUANTITIES, Count
from labeler.archive.timeline import Timeline
from labeler.arrays import Array, Codes
from labeler.classes import UNK, UNLABELLED, RegionClass, classes_by_code, tokens_by_code

LABELS, PREDICTIONS = "Labels", "Predictions"
EVERYTHING, VIEW, SELECTION = "All the data", "The view", "The selection"
_COLUMNS: Final = ["Class", "Samples", "Hours", "Share", "Painted", "Accepted", "Imported"]
_COUNT: Final = Qt.ItemDataRole.UserRole


@dataclass(frozen=True)
class Tally:
    timeline: Timeline
    bins: Array
    """(quantities, all samples)"""
    part: slice
    codes: Codes
    """Of that part."""
    classes: tuple[RegionClass, ...]
    counts: list[Count]
    histograms: list[Array]


def _tally(
    timeline: Timeline,
    bins: Array | None,
    part: slice,
    codes: Codes,
    origins: Array,
    classes: tuple[RegionClass, ...],
) -> Tally:
    if bins is None:
        bins = np.array(
            list(map(statistics.bins_of, statistics.measure(timeline), QUANTITIES, strict=True))
        )
    counts = statistics.count_classes(timeline.samples.epoch[part], codes, origins, classes)
    histograms = [statistics.histograms(each[part], codes, classes) for each in bins]
    return Tally(timeline, bins, part, codes, classes, counts, histograms)


class StatisticsView(LiveView):
    def __init__(self, context: AnalysisContext) -> None:
        super().__init__()
        self.session, self.highlight = (session := context.session), context.highlight
        self._thread, self._asked = session.background(), slice(0)
        self._tally: Tally | None = None
        self.source = choice("What is counted", [LABELS, PREDICTIONS])
        if (session.editor.codes == UNLABELLED).all() and (session.predictions.model >= 0).any():
            self.source.setCurrentText(PREDICTIONS)
        self.scope = choice("Over what time", [EVERYTHING, VIEW, SELECTION])
        self.table, self.histograms = table(_COLUMNS), Histograms(self)
        self.table.setIndentation(0)
        self.table.setToolTip("Click a class to highlight its samples")
        self.table.itemClicked.connect(self._highlight_class)
        if header := self.table.headerItem():
            _align(header)
        split = QSplitter(Qt.Orientation.Vertical)
        split.setHandleWidth(1)
        split.addWidget(self.table)
        split.addWidget(self.histograms)
        split.setSizes([170, 200])
        copy = button("Copy", "Copy the table, for a spreadsheet", self.copy)
        self.column.addLayout(row(self.source, self.scope, None, copy))
        self.column.addWidget(split, 1)
        changes = session.labels_changed, session.predictions_changed, session.classes_changed
        self.follow(self._count, *changes, self.source.currentIndexChanged)
        moves = session.viewport.range_changed, session.viewport.selection_changed
        self.follow(self._count_if_moved, *moves, self.scope.currentIndexChanged)
        self.follow(self.histograms.show_cursor, session.viewport.cursor_changed)

    @property
    def tally(self) -> Tally | None:
        """None while that of the present timeline is on its way."""
        return (
            self._tally if self._tally and self._tally.timeline is self.session.timeline else None
        )

    def _part(self) -> slice:
        session, scope = self.session, self.scope.currentText()
        if scope == SELECTION:
            return session.selected or slice(0, 0)
        return session.visible if scope == VIEW else slice(0, len(session.samples))

    def _count_if_moved(self) -> None:
        if self._part() != self._asked:
            self._count()

    def _count(self) -> None:
        session, self._asked = self.session, (part := self._part())
        by_model = self.source.currentText() == PREDICTIONS
        codes = (session.predictions.codes if by_model else session.editor.codes)[part].copy()
        bins, origins = self.tally.bins if self.tally else None, session.editor.origins(part)
        work = partial(_tally, session.timeline, bins, part, codes, origins, session.classes)
        self._thread.submit(work, partial(self._show, by_model))

    def _show(self, by_model: bool, tally: Tally) -> None:
        self._tally, period = tally, ""
        classes = classes_by_code(tally.classes)
        bar = self.table.verticalScrollBar()
        assert bar
        scrolled = bar.value()
        self.table.clear()
        for count in tally.counts:
            if count.period != period:
                period, heading = count.period, QTreeWidgetItem(self.table, [count.period])
                for column in range(len(_COLUMNS)):
                    heading.setBackground(column, theme.translucent(theme.rule(), 0.45))
            region = classes.get(count.code)
            figures = [f"{count.samples:,}", f"{count.hours:,.1f}", f"{count.fraction:.1%}"]
            by_origin_texts = [f"{number:,}" for number in count.by_origin] if region else []
            item = QTreeWidgetItem(
                self.table, [region.token if region else "none", *figures, *by_origin_texts]
            )
            item.setData(
                0, Qt.ItemDataRole.DecorationRole, QColor(region.colour if region else "#00000000")
            )
            item.setData(0, _COUNT, count)
            _align(item)
        for column in range(4, len(_COLUMNS)):
            self.table.setColumnHidden(column, by_model)
        self.table.executeDelayedItemsLayout()
        bar.setValue(scrolled)
        self.histograms.show_tally(tally)

    def _highlight_class(self, item: QTreeWidgetItem) -> None:
        if (count := item.data(0, _COUNT)) and (tally := self.tally):
            mask = np.zeros(len(self.session.samples), bool)
            mask[tally.part][count.part] = tally.codes[count.part] == count.code
            self.highlight.show(mask)

    def copy(self) -> None:
        if not (tally := self.tally) or not (clipboard := QApplication.clipboard()):
            return
        tokens = tokens_by_code(tally.classes) | {UNLABELLED: "unlabelled"}
        rows = [
            [
                c.period,
                tokens[c.code],
                c.samples,
                f"{c.hours:.3f}",
                f"{c.fraction:.5f}",
                *c.by_origin,
            ]
            for c in tally.counts
        ]
        width = 5 if self.source.currentText() == PREDICTIONS else None
        rows.insert(0, ["Period", *_COLUMNS])
        lines = ("\t".join(map(str, each[:width])) for each in rows)
        clipboard.setText("\n".join(lines) + "\n")
        self.session.status_message.emit("The table is on the clipboard")


def _align(item: QTreeWidgetItem) -> None:
    for column in range(1, len(_COLUMNS)):
        item.setTextAlignment(column, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)


class Histograms(Chart):
    """Each class is scaled to its own peak. A drag highlights the samples in a range of values."""

    margins = 14, 14

    def __init__(self, view: StatisticsView) -> None:
        super().__init__()
        self._view = view
        self.plots = [make_plot(quantity.name, "", "bottom") for quantity in QUANTITIES]
        self._cursors = [pg.InfiniteLine() for _ in QUANTITIES]
        self._dragged = pg.LinearRegionItem(
            movable=False, brush=theme.translucent(COLOUR, 0.25), pen=COLOUR
        )
        for number, (plot, quantity) in enumerate(zip(self.plots, QUANTITIES, strict=True)):
            self.ci.addItem(plot)
            plot.hideAxis("left")
            plot.setRange(xRange=quantity.decades, yRange=(0, 1.08), padding=0)
            plot.vb.mouseDragEvent = partial(self._drag, number)
        self.ci.setSpacing(28)
        self.setToolTip(
            "Each class is scaled to its own peak. Drag to highlight a range of values."
        )
        self.show_notice("Counting…")

    def show_tally(self, tally: Tally) -> None:
        self.show_notice(None if len(tally.codes) else "No samples in that time")
        present = {count.code for count in tally.counts if count.samples}
        key = key_text((each.token, each.colour) for each in tally.classes if each.code in present)
        self.set_heading(key or "Nothing here has a class yet")
        for number, (plot, quantity) in enumerate(zip(self.plots, QUANTITIES, strict=True)):
            plot.clear()
            edges = np.linspace(*quantity.decades, BINS + 1)
            for region, heights in zip(tally.classes, tally.histograms[number], strict=True):
                if heights.any():
                    first, last = np.flatnonzero(heights)[[0, -1]]
                    minor = region.code == UNK  # It is few samples, and so a ragged line.
                    outline = pg.PlotCurveItem(
                        edges[first : last + 2],
                        heights[first : last + 1] / heights.max(),
                        stepMode="center",
                        pen=pg.mkPen(region.colour, width=0.8 if minor else 1.5),
                        fillLevel=0,
                        brush=theme.translucent(region.colour, 0 if minor else 0.16),
                    )
                    plot.addItem(outline)
            if not (tally.bins[number, tally.part] < BINS).any():
                plot.addItem(
                    missing := pg.TextItem(f"Needs whole\n{quantity.source}", anchor=(0.5, 0.5))
                )
                missing.setPos(edges.mean(), 0.5)
            plot.addItem(self._cursors[number])
        self.restyle()

    def restyle(self) -> None:
        super().restyle()
        self.show_cursor()

    def show_cursor(self) -> None:
        tally, sample = self._view.tally, self._view.session.cursor_sample
        for number, (line, quantity) in enumerate(zip(self._cursors, QUANTITIES, strict=True)):
            own = tally.bins[number, sample] if tally and sample is not None else BINS
            line.setVisible(bool(own < BINS) and not self.printing)
            line.setPen(theme.foreground())
            line.setPos(np.interp(own + 0.5, (0, BINS), quantity.decades))

    def _drag(self, number: int, event: Any, axis: object = None) -> None:
        event.accept()
        plot, points = self.plots[number], (event.buttonDownScenePos(), event.scenePos())
        ends = sorted(plot.vb.mapSceneToView(point).x() for point in points)
        self._dragged.setRegion(ends)
        if event.isStart():
            plot.addItem(self._dragged)
        if event.isFinish():
            plot.removeItem(self._dragged)
            if tally := self._view.tally:
                low, high = np.interp(ends, QUANTITIES[number].decades, (0, BINS - 1e-6)).astype(
                    int
                )
                bins, mask = tally.bins[number, tally.part], np.zeros(tally.bins.shape[1], bool)
                mask[tally.part] = (bins >= low) & (bins <= high)
                self._view.highlight.show(mask)
