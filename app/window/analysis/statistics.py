"""The paper's table 1 for this project, and the field, density and speed of each class."""

from dataclasses import dataclass
from functools import partial
from typing import Final

import numpy as np
from PyQt6.QtCore import QLineF, QRectF, Qt
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPen
from PyQt6.QtWidgets import QApplication, QSplitter, QTreeWidgetItem

from app.window.analysis.context import AnalysisContext
from app.window.analysis.highlight import COLOUR
from app.window.distribution.axes import Axes, decade_ticks
from app.window.widgets import theme
from app.window.widgets.controls import Canvas, LiveView, button, choice, row, table
from app.window.widgets.text import draw_notice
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
        bins = np.array(list(map(statistics.bins_of, statistics.measure(timeline), QUANTITIES)))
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
        self.scope = choice("Over what time", [EVERYTHING, VIEW, SELECTION])
        self.table, self.histograms = table(_COLUMNS), Histograms(self)
        self.table.setIndentation(0)
        self.table.setToolTip("Click a class to highlight its samples")
        self.table.itemClicked.connect(self._highlight_class)
        if header := self.table.headerItem():
            _align(header)
        split = QSplitter(Qt.Orientation.Vertical)
        split.addWidget(self.table)
        split.addWidget(self.histograms)
        split.setSizes([200, 380])
        copy = button("Copy", "Copy the table, for a spreadsheet", self.copy)
        self.column.addLayout(row(self.source, self.scope, None, copy))
        self.column.addWidget(split, 1)
        changes = session.labels_changed, session.predictions_changed, session.classes_changed
        self.follow(self._count, *changes, self.source.currentIndexChanged)
        moves = session.viewport.range_changed, session.viewport.selection_changed
        self.follow(self._count_if_moved, *moves, self.scope.currentIndexChanged)
        session.viewport.cursor_changed.connect(self.histograms.update)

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
        self.histograms.update()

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


class Histograms(Canvas):
    """Each class is scaled to its own peak. A drag highlights the samples in a range of values."""

    def __init__(self, view: StatisticsView) -> None:
        super().__init__()
        self._view = view
        self._drag: tuple[int, int, int] | None = None
        """The quantity, and the bins where the drag began and is now."""
        self.setMinimumHeight(210)
        self.setToolTip(
            "Each class is scaled to its own peak. Drag to highlight a range of values."
        )

    def axes(self, number: int) -> Axes:
        height = (self.height() - 6) / len(QUANTITIES)
        return Axes(
            QRectF(18, 8 + number * height, self.width() - 38, height - 40), (0, BINS), (0, 1.08)
        )

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        tally, sample = self._view.tally, self._view.session.cursor_sample
        if not tally or not len(tally.codes):
            draw_notice(painter, rect, "No samples in that time" if tally else "Counting…")
            return
        for number, (quantity, counts) in enumerate(zip(QUANTITIES, tally.histograms, strict=True)):
            axes = self.axes(number)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            scale = Axes(axes.rect, quantity.decades)
            scale.draw(painter, decade_ticks(quantity.decades, rect.width()), [], quantity.name)
            if not counts.any():
                measured = (tally.bins[number, tally.part] < BINS).any()
                unknown = f"Not in these data; it comes from whole {quantity.source}"
                draw_notice(
                    painter, axes.rect, "Nothing here has a class yet" if measured else unknown
                )
            edges = np.arange(BINS + 1).repeat(2)
            for region, heights in zip(tally.classes, counts, strict=True):
                if heights.any():
                    steps = np.pad(heights.repeat(2) / heights.max(), 1)
                    first, last = np.flatnonzero(steps)[[0, -1]]
                    outline = axes.line(edges[first - 1 : last + 2], steps[first - 1 : last + 2])
                    minor = region.code == UNK  # It is few samples, and so a ragged line.
                    painter.setPen(QPen(QColor(region.colour), 0.8 if minor else 1.5))
                    painter.setBrush(theme.translucent(region.colour, 0 if minor else 0.16))
                    painter.drawPolygon(outline)
            if sample is not None and (own := int(tally.bins[number, sample])) < BINS:
                painter.setPen(theme.foreground())
                painter.drawLine(QLineF(axes.point(own + 0.5, 0), axes.point(own + 0.5, 1.08)))
        if self._drag:
            axes, (low, high) = self.axes(self._drag[0]), sorted(self._drag[1:])
            painter.fillRect(axes.box((low, high + 1), axes.up), theme.translucent(COLOUR, 0.25))

    def _bin(self, event: QMouseEvent) -> int:
        return int(np.clip(self.axes(0).values(event.position())[0], 0, BINS - 1))

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        for number in range(len(QUANTITIES)):
            if event and self.axes(number).rect.contains(event.position()):
                self._drag = number, self._bin(event), self._bin(event)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event and self._drag:
            self._drag = *self._drag[:2], self._bin(event)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        if self._drag and (tally := self._view.tally):
            bins, (low, high) = tally.bins[self._drag[0], tally.part], sorted(self._drag[1:])
            mask = np.zeros(tally.bins.shape[1], bool)
            mask[tally.part] = (bins >= low) & (bins <= high)
            self._view.highlight.show(mask)
        self._drag = None
        self.update()
