"""One row of the timeline."""

from collections.abc import Sequence
from typing import Any, ClassVar

from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QImage, QPainter
from PyQt6.QtWidgets import QGraphicsWidget

from app.window.state.session import Session
from app.window.timeline.frame import Frame
from app.window.widgets import theme

LEFT_GUTTER, RIGHT_GUTTER = 88, 74
MARGIN = 6
"""Between the window's edge and the titles."""
_Align = Qt.AlignmentFlag


class Track(QGraphicsWidget):
    """A single graphics item that keeps its picture until the frame changes or it is `stale`."""

    rows: int = 0
    """A fixed height in pixels, or 0 to share what is left by `stretch`."""
    stretch: float = 1
    framed: ClassVar[bool] = True

    def __init__(self, session: Session, title: str) -> None:
        super().__init__()
        self.session, self.title = session, title
        self.frame: Frame | None = None
        self._picture: QImage | None = None

    def draw(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        """Paint the data. `rect` starts at the origin."""
        raise NotImplementedError

    def draw_title(self, painter: QPainter, rect: QRectF) -> None:
        """Paint the gutter on the left."""
        room = int(rect.width())
        title = painter.fontMetrics().elidedText(self.title, Qt.TextElideMode.ElideRight, room)
        painter.drawText(rect.adjusted(0, -6, 0, 6), _Align.AlignVCenter, title)

    def draw_legend(self, painter: QPainter, rect: QRectF) -> None:
        """Paint the gutter on the right."""

    def describe(self, time: int) -> str:
        """Plain text for a tooltip."""
        return ""

    def describe_title(self) -> str:
        """Plain text for a tooltip in the gutters."""
        return self.title

    def clicked(self, time: int) -> bool:
        """Handle a click, and say so; otherwise it only places the cursor."""
        return False

    def stale(self) -> None:
        self._picture = None
        self.update()

    def prepare(self, frame: Frame) -> None:
        """Make the picture, before the scene is painted, so that the layout can follow it."""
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
        painter.setPen(theme.foreground())
        left = QRectF(MARGIN - LEFT_GUTTER, 0, LEFT_GUTTER - MARGIN - 2, rect.height())
        self.draw_title(painter, left)
        painter.setPen(theme.foreground())
        self.draw_legend(painter, QRectF(rect.right() + 7, 0, RIGHT_GUTTER - 7, rect.height()))


def draw_key(painter: QPainter, rect: QRectF, entries: Sequence[tuple[str, QColor]]) -> None:
    """Names beside their colours, in a column or, where that is too tall, in two."""
    line = painter.fontMetrics().height()
    across = 1 if len(entries) * (line - 2) <= rect.height() + 2 else 2
    down = -(-len(entries) // across)
    step = min(line + 1.0, (rect.height() + 4) / max(down, 1))
    width, swatch = rect.width() / across, 10 if across == 1 else 3
    top = rect.center().y() - step * down / 2
    for number, (name, colour) in enumerate(entries):
        left, middle = rect.left() + number // down * width, top + (number % down + 0.5) * step
        painter.fillRect(QRectF(left, round(middle) - 4, swatch, 8), colour)
        place = QRectF(left + swatch + 4 // across, middle - 10, width, 20)
        painter.drawText(place, _Align.AlignVCenter, name)
