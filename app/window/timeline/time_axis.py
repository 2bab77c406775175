"""The times under the tracks, and the spacecraft's position at them."""

import numpy as np
from PyQt6.QtCore import QLineF, QRectF, Qt
from PyQt6.QtGui import QPainter

from app.window.state.session import Session
from app.window.timeline.frame import Frame
from app.window.timeline.track import Track
from app.window.widgets import theme

_TICK, _BELOW = 4, 3
_Align = Qt.AlignmentFlag


class TimeAxis(Track):
    rows = 22
    framed = False

    def __init__(self, session: Session) -> None:
        super().__init__(session, "")
        self.positions: list[str] = []
        """The texts under the ticks."""

    @property
    def _has_position(self) -> bool:
        return bool(len(self.session.timeline.field.position_epoch))

    def draw(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        metrics, ticks = painter.fontMetrics(), frame.ticks
        self.rows = _TICK + metrics.height() * (2 if self._has_position else 1) + _BELOW
        xs = frame.xs(ticks.times).tolist()
        painter.setPen(theme.faint_foreground())
        for x in xs:
            painter.drawLine(QLineF(x, 0, x, _TICK - 1))
        self.positions = [
            "{:.1f}, {:.1f}, {:.1f}".format(*row).replace("-", "−") if np.isfinite(row[0]) else ""
            for row in self.session.timeline.field.position_re(ticks.times).tolist()
        ]
        self._draw_line(painter, rect, 1, xs, self.positions)
        painter.setPen(theme.foreground())
        self._draw_line(painter, rect, 0, xs, ticks.texts)

    def _draw_line(
        self, painter: QPainter, rect: QRectF, line: int, xs: list[float], texts: list[str]
    ) -> None:
        """Write every other text where they would touch, and none that would be cut off."""
        halves = [painter.fontMetrics().horizontalAdvance(text) / 2 + 1 for text in texts]
        step = 2 if (np.diff(xs) < 2 * max(halves, default=0) + 22).any() else 1
        for x, text, half in list(zip(xs, texts, halves, strict=True))[::step]:
            if half <= x <= rect.width() - half:
                place = _line(painter, QRectF(x - half, 0, 2 * half, 0), line)
                painter.drawText(place, _Align.AlignCenter, text)

    def draw_title(self, painter: QPainter, rect: QRectF) -> None:
        self._draw_words(painter, rect, self.frame.ticks.day if self.frame else "", "X, Y, Z")

    def draw_legend(self, painter: QPainter, rect: QRectF) -> None:
        self._draw_words(painter, rect, "UTC", "GSE (Re)")

    def _draw_words(self, painter: QPainter, rect: QRectF, time: str, position: str) -> None:
        painter.drawText(_line(painter, rect, 0), _Align.AlignVCenter, time)
        if any(self.positions):
            painter.setPen(theme.faint_foreground())
            painter.drawText(_line(painter, rect, 1), _Align.AlignVCenter, position)


def _line(painter: QPainter, rect: QRectF, number: int) -> QRectF:
    height = painter.fontMetrics().height()
    return QRectF(rect.left(), _TICK + number * height, rect.width(), height)
