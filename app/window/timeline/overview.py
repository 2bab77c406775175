"""All the data at a glance, with the labels and a box around the view."""

from collections.abc import Callable
from typing import Final

import numpy as np
from PyQt6.QtCore import QEvent, QPointF, QRectF, Qt
from PyQt6.QtGui import (
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QSinglePointEvent,
    QWheelEvent,
)
from PyQt6.QtWidgets import QWidget

from app.window.state.session import Session
from app.window.timeline import raster
from app.window.timeline.bands import LabelTrack
from app.window.timeline.spectrogram import flux_palette
from app.window.timeline.track import LEFT_GUTTER, MARGIN, RIGHT_GUTTER
from app.window.widgets import theme
from labeler import utc
from labeler.panels.columns import Columns

_TOP, _SPECTRA, _LABELS, _STRIP, _DATES = 6, 20, 8, 4, 16
_BREAK_PX: Final = 12
_Align = Qt.AlignmentFlag


class Overview(QWidget):
    """Long gaps are cut out, so that passes years apart can all be seen."""

    def __init__(self, session: Session, labels: LabelTrack) -> None:
        super().__init__()
        self._session, self._labels = session, labels
        self._laid_for: object = None
        self._picture: QImage | None = None
        self._grip = 0
        self.overlays: list[Callable[[QPainter, QRectF, Columns], None]] = []
        """Each paints the thin strip under the labels. Call `stale` when it has changed."""
        self.setFixedHeight(_TOP + _SPECTRA + _LABELS + _STRIP + _DATES)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Overview")
        self.setToolTip(
            "All the data. Drag to move the view, use the wheel to zoom, "
            "and double-click to show everything."
        )
        session.viewport.range_changed.connect(self.update)
        session.labels_changed.connect(self.stale)
        session.classes_changed.connect(self.stale)

    def stale(self) -> None:
        self._picture = None
        self.update()

    def changeEvent(self, event: QEvent | None) -> None:
        self.stale()

    def _lay_out(self) -> None:
        data, scale = self._session.data, self.devicePixelRatioF()
        width = self.width() - LEFT_GUTTER - RIGHT_GUTTER
        if self._laid_for == (data, width, scale):
            return
        self._laid_for, self._picture = (data, width, scale), None
        starts, stops = data.groups
        gap = min(_BREAK_PX, width / 4 / len(starts))
        # Half the room goes by length and half evenly, so that a short pass can still be hit.
        fractions = ((stops - starts) / (stops - starts).sum() + 1 / len(starts)) / 2
        widths = fractions * (width - gap * (len(starts) - 1))
        lefts = np.cumsum(widths + gap) - widths - gap
        self._xs = np.column_stack([lefts, lefts + widths]).ravel()
        self._times = np.column_stack([starts, stops]).ravel()
        places = np.linspace(0, width, round(width * scale) + 1)
        edges = np.interp(places, self._xs, self._times - starts[0]).astype(np.int64) + starts[0]
        self._columns = Columns(data.timeline.samples, edges)
        self._spectra = data.spectrogram(self._columns, round(_SPECTRA * scale))

    def _x(self, time: int) -> float:
        return LEFT_GUTTER + float(np.interp(time, self._times, self._xs))

    def _time(self, event: QSinglePointEvent) -> int:
        time = np.interp(event.position().x() - LEFT_GUTTER, self._xs, self._times)
        return int(np.clip(time, *self._group(int(time))))

    def _group(self, time: int) -> tuple[int, int]:
        starts, stops = self._session.data.groups
        nearest = np.maximum(starts - time, time - stops).argmin()
        return int(starts[nearest]), int(stops[nearest])

    def _render(self) -> QImage:
        scale = self.devicePixelRatioF()
        picture = QImage(self.size() * scale, QImage.Format.Format_RGB32)
        picture.setDevicePixelRatio(scale)
        picture.fill(theme.background())
        spectra = QRectF(LEFT_GUTTER, _TOP, self._xs[-1], _SPECTRA)
        labels = QRectF(LEFT_GUTTER, spectra.bottom(), spectra.width(), _LABELS)
        with QPainter(picture) as painter:
            painter.setFont(theme.small_font())
            raster.draw_indexed(painter, spectra, self._spectra, flux_palette())
            self._labels.bands.draw(painter, labels, self._columns, scale)
            strip = QRectF(LEFT_GUTTER, labels.bottom(), spectra.width(), _STRIP)
            for overlay in self.overlays:
                overlay(painter, strip, self._columns)
            painter.setPen(theme.foreground())
            title = QRectF(MARGIN, _TOP, LEFT_GUTTER - MARGIN, _SPECTRA + _LABELS)
            painter.drawText(title, _Align.AlignVCenter, "All data")
            for start, stop in self._times.reshape(-1, 2).tolist():
                box = QRectF(QPointF(self._x(start), _TOP), QPointF(self._x(stop), strip.bottom()))
                painter.setPen(theme.rule())
                painter.drawRect(box)
                self._draw_dates(painter, box, start, stop)
        return picture

    def _draw_dates(self, painter: QPainter, box: QRectF, start: int, stop: int) -> None:
        place = QRectF(box.left(), box.bottom() + 3, box.width(), _DATES)
        room = place.width() / painter.fontMetrics().horizontalAdvance(utc.show(start)[:16])
        painter.setPen(theme.faint_foreground())
        if room > 2.3:
            painter.drawText(place, _Align.AlignLeft, utc.show(start)[:16])
            painter.drawText(place, _Align.AlignRight, utc.show(stop)[:16])
        elif room > 0.66:
            painter.drawText(place, _Align.AlignLeft, utc.show(start)[:10])

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            if not self._session.timeline.extent:
                painter.fillRect(self.rect(), theme.background())
                return
            self._lay_out()
            self._picture = self._picture or self._render()
            painter.drawImage(0, 0, self._picture)
            left, right = map(self._x, self._session.viewport.span)
            box = QRectF(left - 1, _TOP - 2, right - left + 2, _SPECTRA + _LABELS + _STRIP + 4)
            painter.setPen(QPen(theme.background(), 4))
            painter.drawRect(box)
            painter.setPen(QPen(theme.accent(), 2))
            painter.drawRect(box)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event and self._session.timeline.extent:
            view, time = self._session.viewport, self._time(event)
            held = view.start <= time < view.stop
            self._grip = time - (view.start + view.stop) // 2 if held else 0
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event and self._session.timeline.extent:
            view, time = self._session.viewport, self._time(event)
            start, stop = self._group(time)
            if stop - start <= view.length:
                view.show(start, stop)
            else:
                half = view.length // 2
                view.centre_on(min(max(time - self._grip, start + half), stop - half))
            samples = self._session.samples
            if not view.start <= view.anchor < view.stop and len(samples):
                view.go_to(
                    min(max(int(samples.centre[samples.nearest(time)]), view.start), view.stop - 1)
                )

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        if event and self._session.timeline.extent:
            view, time = self._session.viewport, self._time(event)
            view.roll(event, time if view.start <= time < view.stop else sum(view.span) // 2)

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        if event and self._session.timeline.extent:
            self._session.viewport.show(*self._group(self._time(event)))
