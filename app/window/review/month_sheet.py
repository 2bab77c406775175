"""All days on one sheet: each with its spectrogram, its classes, and what is checked."""

from typing import Final

import numpy as np
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QShowEvent
from PyQt6.QtWidgets import QDialog, QFrame, QScrollArea, QVBoxLayout, QWidget

from app.window.review.controller import ReviewController
from app.window.review.pages_tab import draw_checked
from app.window.review.state import Review
from app.window.review.wording import percent
from app.window.shell import Shell
from app.window.state.session import Session
from app.window.timeline import raster
from app.window.timeline.bands import Bands
from app.window.timeline.spectrogram import flux_palette
from app.window.widgets import theme
from app.window.widgets.text import plain_label
from labeler import utc
from labeler.arrays import Epochs
from labeler.classes import UNLABELLED
from labeler.panels.columns import Columns
from labeler.words import counted

_LEFT, _RIGHT, _TOP = 92, 52, 20
_CLASSES, _CHECKED, _BETWEEN = 6, 2, 3
_LEAST_ROW: Final = 24
_TALLEST_ROW: Final = 90
_Align = Qt.AlignmentFlag


class DayRows(QWidget):
    """Only the rows in sight are drawn, so years cost no more than a month."""

    chosen = pyqtSignal(object)
    """The time that was clicked."""

    def __init__(self, session: Session, review: Review) -> None:
        super().__init__()
        self._session, self._review = session, review
        self.starts: Epochs = np.empty(0, np.int64)
        """The midnight before each day that has samples."""
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Days")
        self.refresh()

    def refresh(self) -> None:
        session, proposals = self._session, self._review.proposals
        self._data, samples, codes = session.data, session.samples, session.editor.codes
        if proposals:
            codes = np.where(codes == UNLABELLED, proposals.codes, codes)
        self.checked = session.editor.checked()
        self._bands = Bands(session.classes, codes, ~self.checked)
        dates = utc.days(samples.centre[[0, -1]]) if len(samples) else np.zeros(2, "M8[D]")
        midnights = utc.from_datetime64(np.arange(dates[0], dates[1] + 2 * utc.CALENDAR_DAY))
        filled = np.diff(samples.centred_before(midnights)) > 0
        self.starts, self._stops = midnights[:-1][filled], midnights[1:][filled]
        self.setMinimumHeight(_TOP + len(self.starts) * _LEAST_ROW)
        self.update()

    @property
    def _row_height(self) -> int:
        return min(max((self.height() - _TOP) // max(len(self.starts), 1), 1), _TALLEST_ROW)

    def row_rect(self, row: int) -> QRectF:
        height = self._row_height
        return QRectF(_LEFT, _TOP + row * height, self.width() - _LEFT - _RIGHT, height - _BETWEEN)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        area = event.rect() if event else self.rect()
        with QPainter(self) as painter:
            painter.fillRect(area, theme.background())
            painter.setFont(theme.small_font())
            self._draw_hours(painter)
            first, last = ((y - _TOP) // self._row_height for y in (area.top(), area.bottom()))
            for row in range(max(first, 0), min(last + 1, len(self.starts))):
                self._draw_day(painter, row)

    def _draw_hours(self, painter: QPainter) -> None:
        bottom = _TOP + len(self.starts) * self._row_height
        for hour in range(0, 25, 3):
            x = round(_LEFT + hour / 24 * (self.width() - _LEFT - _RIGHT))
            painter.setPen(theme.rule())
            painter.drawLine(QLineF(x, _TOP, x, bottom))
            painter.setPen(theme.faint_foreground())
            painter.drawText(QRectF(x - 30, 0, 60, _TOP), _Align.AlignCenter, f"{hour:02}:00")

    def _draw_day(self, painter: QPainter, row: int) -> None:
        rect, scale, samples = (
            self.row_rect(row),
            self.devicePixelRatioF(),
            self._data.timeline.samples,
        )
        start, stop = int(self.starts[row]), int(self._stops[row])
        offsets = np.linspace(0, stop - start, max(round(rect.width() * scale), 1) + 1)
        columns = Columns(samples, start + offsets.astype(np.int64))
        painter.fillRect(rect, theme.translucent(theme.rule(), 0.2))
        classes = max(_CLASSES, int(rect.height()) // 5)
        spectra = rect.adjusted(0, 0, 0, -classes - _CHECKED)
        levels = self._data.spectrogram(columns, round(spectra.height() * scale))
        raster.draw_indexed(painter, spectra, levels, flux_palette())
        bands = QRectF(rect.left(), spectra.bottom(), rect.width(), classes)
        self._bands.draw(painter, bands, columns, scale)
        line = QRectF(rect.left(), bands.bottom(), rect.width(), _CHECKED)
        draw_checked(painter, line, columns, self.checked)
        checked = self.checked[samples.within(start, stop)]
        painter.setPen(theme.foreground())
        beside = _Align.AlignRight | _Align.AlignVCenter
        painter.drawText(
            QRectF(0, rect.top(), _LEFT - 8, rect.height()), beside, utc.show(start)[:10]
        )
        painter.drawText(
            QRectF(rect.right(), rect.top(), _RIGHT - 8, rect.height()),
            beside,
            percent(int(checked.sum()), len(checked)),
        )
        left, right = np.interp(self._session.viewport.span, (start, stop), (0, rect.width()))
        if 0 < right - left < rect.width():
            painter.setPen(QPen(theme.accent(), 2))
            painter.drawRect(QRectF(_LEFT + left, rect.top(), right - left, rect.height()))

    def time_at(self, point: QPointF) -> int | None:
        row = int(point.y() - _TOP) // self._row_height
        if not 0 <= row < len(self.starts):
            return None
        fraction = min(max((point.x() - _LEFT) / self.row_rect(row).width(), 0), 0.9999)
        return int(self.starts[row]) + int(fraction * utc.DAY)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event and (time := self.time_at(event.position())) is not None:
            self.chosen.emit(time)


class MonthSheet(QDialog):
    def __init__(self, window: Shell, review: Review, controller: ReviewController) -> None:
        super().__init__()
        self._window, self._controller = window, controller
        self.rows, self.summary, scroll = (
            DayRows(window.session, review),
            plain_label(),
            QScrollArea(),
        )
        self.summary.setWordWrap(True)
        scroll.setWidget(self.rows)
        scroll.setWidgetResizable(True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        column = QVBoxLayout(self)
        column.addWidget(scroll, 1)
        column.addWidget(self.summary)
        self.resize(
            window.width() * 9 // 10,
            min(_TOP + 70 + max(len(self.rows.starts), 2) * _TALLEST_ROW, window.height() - 40),
        )
        self.rows.chosen.connect(self._go_to)
        review.assessed.connect(lambda: self._refresh() if self.isVisible() else None)
        window.session.viewport.range_changed.connect(self.rows.update)

    def showEvent(self, event: QShowEvent | None) -> None:
        super().showEvent(event)
        self._refresh()

    def _refresh(self) -> None:
        rows, simulated = self.rows, self._window.session.timeline.simulated
        rows.refresh()
        self.summary.setText(
            f"{counted(len(rows.starts), 'day')}{' of SIMULATED data' if simulated else ''}, "
            f"{percent(int(rows.checked.sum()), len(rows.checked))} checked. "
            "Hatched classes are not checked yet. Click to open the page at a time (UTC)."
        )

    def _go_to(self, time: int) -> None:
        self._controller.open_at(time)
        self.close()
        self._window.activateWindow()
