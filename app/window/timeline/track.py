"""One row of the timeline."""

from collections.abc import Sequence
from typing import Any, ClassVar

import pyqtgraph as pg
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QFontMetrics, QImage, QPainter
from PyQt6.QtWidgets import QGraphicsWidget

from app.window.state.session import Session
from app.window.timeline.frame import Frame
from app.window.widgets import theme

LEFT_GUTTER, RIGHT_GUTTER = 80, 74
_Align = Qt.AlignmentFlag


class Track(QGraphicsWidget):
    """A single graphics item that keeps its picture until the frame changes or it is `stale`."""

    rows: ClassVar[int] = 0
    """A fixed height in pixels, or 0 to share what is left by `stretch`."""
    stretch: ClassVar[int] = 2
    framed: ClassVar[bool] = True

    def __init__(self, session: Session, title: str) -> None:
        super().__init__()
        self.session, self.title = session, title
        self.frame: Frame | None = None
        self.axis = pg.AxisItem("left", maxTickLength=4)
        self.axis.setStyle(tickFont=theme.small_font(), hideOverlappingLabels=False)
        self.label = ""
        """Of the axis."""
        self._picture: QImage | None = None
        self._axis_state: object = None

    def draw(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        """Paint the data. `rect` starts at the origin."""
        raise NotImplementedError

    def draw_legend(self, painter: QPainter, rect: QRectF) -> None:
        """Paint the gutter on the right."""

    def describe(self, time: int) -> str:
        """Plain text for a tooltip."""
        return ""

    def clicked(self, time: int) -> bool:
        """Handle a click, and say so; otherwise it only places the cursor."""
        return False

    def stale(self) -> None:
        self._picture = None
        self.update()

    def prepare(self, frame: Frame) -> None:
        """Make the picture, before the scene is painted, so that the axis can follow it."""
        size = len(frame.first), max(round(self.size().height() * frame.scale), 1)
        if self._picture and frame is self.frame and self._picture.height() == size[1]:
            return
        self.frame, self._picture = frame, QImage(*size, QImage.Format.Format_RGB32)
        self._picture.setDevicePixelRatio(frame.scale)
        self._picture.fill(theme.background())
        rect = QRectF(0, 0, size[0] / frame.scale, size[1] / frame.scale)
        with QPainter(self._picture) as painter:
            painter.setFont(theme.small_font())
            self.draw(painter, rect, frame)

    def boundingRect(self) -> QRectF:
        return self.rect().adjusted(-LEFT_GUTTER, -8, RIGHT_GUTTER, 8)

    def paint(self, painter: QPainter | None, *_: Any) -> None:
        if not painter or not self._picture:
            return
        rect = self.rect()
        painter.drawImage(QPointF(), self._picture)
        painter.setFont(theme.small_font())
        if self.framed:
            painter.setPen(theme.rule())
            painter.drawRect(rect.adjusted(-1, -1, 0, 0))
        if self.rows:
            painter.setPen(theme.foreground())
            room = LEFT_GUTTER - 8
            title = painter.fontMetrics().elidedText(self.title, Qt.TextElideMode.ElideRight, room)
            place = QRectF(-LEFT_GUTTER, -6, room, rect.height() + 12)
            painter.drawText(place, _Align.AlignRight | _Align.AlignVCenter, title)
        else:
            draw_upright(painter, QPointF(22 - LEFT_GUTTER, rect.center().y()), self.label)
        self.draw_legend(painter, QRectF(rect.right() + 8, 0, RIGHT_GUTTER - 8, rect.height()))

    def set_axis(
        self, low: float, high: float, ticks: Sequence[tuple[float, str]], *labels: str
    ) -> None:
        """The first of the labels that fits the track's height is used, or else the last."""
        metrics, room = QFontMetrics(theme.small_font()), self.size().height()
        fitting = (each for each in labels if metrics.size(0, each).width() <= room)
        self.label = next(fitting, labels[-1])
        state = low, high, ticks, theme.foreground().rgba()
        if state != self._axis_state:
            self._axis_state = state
            self.axis.setPen(theme.rule())
            self.axis.setTextPen(theme.faint_foreground())
            self.axis.setRange(low, high)
            self.axis.setTicks([ticks])


def draw_upright(painter: QPainter, centre: QPointF, text: str) -> None:
    painter.save()
    painter.setPen(theme.foreground())
    painter.translate(centre)
    painter.rotate(-90)
    painter.drawText(QRectF(-150, -20, 300, 40), _Align.AlignCenter, text)
    painter.restore()


def draw_key(painter: QPainter, rect: QRectF, entries: Sequence[tuple[str, QColor]]) -> None:
    """Names beside their colours, in a column."""
    step = min(painter.fontMetrics().height() + 1.0, (rect.height() + 4) / max(len(entries), 1))
    top = rect.center().y() - step * len(entries) / 2
    painter.setPen(theme.foreground())
    for number, (name, colour) in enumerate(entries):
        middle = top + (number + 0.5) * step
        painter.fillRect(QRectF(rect.left(), middle - 3, 10, 6), colour)
        place = QRectF(rect.left() + 15, middle - 10, rect.width() - 15, 20)
        painter.drawText(place, _Align.AlignVCenter, name)


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
