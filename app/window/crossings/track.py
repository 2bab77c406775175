"""Crossings, transients and mixed regions as marks on the timeline."""

from typing import Final

import numpy as np
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QPainter, QPen, QPolygonF

from app.window.crossings.state import CrossingState
from app.window.crossings.wording import describe
from app.window.review.wording import class_of
from app.window.state.session import Session
from app.window.timeline.frame import Frame
from app.window.timeline.track import Track
from app.window.widgets import theme
from labeler.classes import MSP, UNK
from labeler.crossings.records import Crossing, Item, Kind, Verdict

_MOST_LINES: Final = 12
_REACH_PX: Final = 6


class CrossingTrack(Track):
    """A triangle points up for a crossing towards the Earth, and a capsule spans a transient.

    Both are hollow until confirmed.
    """

    rows = 14
    mark_clicked = pyqtSignal()

    def __init__(self, session: Session, state: CrossingState) -> None:
        super().__init__(session, "Crossings")
        self._state = state
        self._mixed = np.empty((0, 2), np.int64)
        state.changed.connect(self._changed)

    def _changed(self) -> None:
        mixed = [(each.start, each.stop) for each in self._state.search.mixed]
        self._mixed = np.array(mixed, np.int64).reshape(-1, 2)
        self.stale()

    def _under(self, time: int) -> Item | None:
        item, frame = self._state.nearest(time), self.frame
        if not (item and frame):
            return None
        left, right = frame.x(item.start) - _REACH_PX, frame.x(item.stop) + _REACH_PX
        return item if left <= frame.x(time) <= right else None

    def describe(self, time: int) -> str:
        return describe(item) if (item := self._under(time)) else ""

    def clicked(self, time: int) -> bool:
        if item := self._under(time):
            self.session.viewport.go_to(item.time)
            self.mark_clicked.emit()
        return False

    def _colour_of(self, item: Item) -> QColor:
        if not item.stands:
            return theme.faint_foreground()
        inner = QColor(class_of(MSP, self.session.classes).colour)
        return inner if item.kind is Kind.MAGNETOPAUSE else theme.foreground()

    def draw(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        left, right = frame.xs(self._mixed).T
        shown = np.flatnonzero((right >= 0) & (left <= frame.width))
        colour = QColor(class_of(UNK, self.session.classes).colour)
        for index in shown[np.unique(left[shown].round(), return_index=True)[1]]:
            width = max(right[index] - left[index], 1)
            painter.fillRect(QRectF(left[index], rect.bottom() - 2, width, 2), colour)
        seen = self._state.within(frame.start, frame.stop)
        xs = frame.xs(self._state.spans[seen])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(seen) < 100)
        for place in np.unique(xs.mean(axis=1) // 4, return_index=True)[1]:
            self._draw_mark(painter, self._state.items[seen[place]], *xs[place].tolist())

    def _draw_mark(self, painter: QPainter, item: Item, left: float, right: float) -> None:
        colour, x, middle = self._colour_of(item), (left + right) / 2, self.rows / 2
        painter.setPen(QPen(colour, 1.2))
        if not item.stands:
            painter.drawLines(
                *[QLineF(x - 3, middle - 3 * w, x + 3, middle + 3 * w) for w in (-1, 1)]
            )
            return
        painter.setBrush(colour if item.verdict is Verdict.CONFIRMED else theme.background())
        if isinstance(item, Crossing):
            tip, base = middle - 4.5 * item.direction, middle + 4 * item.direction
            painter.drawPolygon(
                QPolygonF([QPointF(x, tip), QPointF(x - 4.5, base), QPointF(x + 4.5, base)])
            )
        else:
            width = max(right - left, 7)
            painter.drawRoundedRect(QRectF(x - width / 2, middle - 3.5, width, 7), 3.5, 3.5)

    def draw_lines(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        """Across the panels, where they are few. What the keys act on is tinted."""
        state = self._state
        seen = state.within(frame.start, frame.stop)
        if not self.isVisible() or not len(seen):
            return
        if len(seen) <= _MOST_LINES:
            colour = theme.translucent(theme.foreground(), 0.55)
            painter.setPen(QPen(colour, 1, Qt.PenStyle.DotLine))
            standing = [index for index in seen if state.items[index].stands]
            for x in np.unique(frame.xs(state.spans[standing])).tolist():
                painter.drawLine(QLineF(x, rect.top(), x, self.y()))
        if group := state.selected() or state.group_at(self.session.viewport.cursor):
            left, right = frame.x(group[0].start) - 8, frame.x(group[-1].stop) + 8
            tint = theme.translucent(theme.accent(), 0.3)
            painter.fillRect(QRectF(left, self.y(), right - left, self.rows), tint)
