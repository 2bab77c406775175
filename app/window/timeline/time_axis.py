from PyQt6.QtCore import QLineF, QRectF, Qt
from PyQt6.QtGui import QPainter

from app.window.state.session import Session
from app.window.timeline.frame import Frame
from app.window.timeline.track import Track
from app.window.widgets import theme


class TimeAxis(Track):
    rows = 22
    framed = False

    def __init__(self, session: Session) -> None:
        super().__init__(session, "")

    def draw(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        ticks, self.title = frame.ticks, frame.ticks.day
        for x, text in zip(frame.xs(ticks.times).tolist(), ticks.texts, strict=True):
            painter.setPen(theme.faint_foreground())
            painter.drawLine(QLineF(x, 0, x, 3))
            half = painter.fontMetrics().horizontalAdvance(text) / 2 + 1
            if half <= x <= rect.width() - half:
                painter.setPen(theme.foreground())
                place = QRectF(x - half, 0, 2 * half, rect.height())
                painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)

    def draw_legend(self, painter: QPainter, rect: QRectF) -> None:
        painter.drawText(rect, Qt.AlignmentFlag.AlignVCenter, "UTC")
