"""Crossings and mixed regions as marks on the timeline."""

from typing import Final

import numpy as np
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPen, QPolygonF

from app.window.review.state import Review
from app.window.review.wording import class_of
from app.window.state.session import Session
from app.window.timeline.frame import Frame
from app.window.timeline.track import Track
from app.window.widgets import theme
from labeler import utc
from labeler.arrays import Epochs
from labeler.classes import MSP, UNK
from labeler.crossings.records import Crossing, Kind, Verdict

KINDS: Final = {Kind.BOW_SHOCK: "Bow shock", Kind.MAGNETOPAUSE: "Magnetopause"}
VERDICTS: Final = {
    Verdict.UNREVIEWED: "",
    Verdict.CONFIRMED: "Confirmed",
    Verdict.REJECTED: "Rejected",
    Verdict.TRANSIENT: "Transient",
}
_MOST_LINES: Final = 30
_REACH_PX: Final = 6


def describe(crossing: Crossing) -> str:
    way = "inbound (+1)" if crossing.direction > 0 else "outbound (−1)"
    x, y, z = crossing.position_re
    confidence = (
        "" if np.isnan(crossing.confidence) else f", with confidence {crossing.confidence:.2f}"
    )
    lines = [
        f"{KINDS[crossing.kind]}, {way}",
        f"{utc.show(crossing.time, 3 if crossing.exact else 1)}{', set by hand' * crossing.exact}",
        f"Between {utc.show(crossing.earliest)[11:]} and {utc.show(crossing.latest)[11:]}",
        "" if np.isnan(x) else f"At ({x:.1f}, {y:.1f}, {z:.1f}) Earth radii, GSE",
        f"From the {crossing.source}{confidence}",
        f"Burst data: {crossing.burst}",
        VERDICTS[crossing.verdict],
    ]
    return "\n".join(filter(None, lines))


class CrossingTrack(Track):
    """A triangle points up for a crossing towards the Earth. It is hollow until confirmed."""

    rows = 14

    def __init__(self, session: Session, review: Review) -> None:
        super().__init__(session, "Crossings")
        self._review = review
        self.times: Epochs = np.empty(0, np.int64)
        """Of `review.search.found`."""
        self._mixed = np.empty((0, 2), np.int64)
        review.crossings_changed.connect(self._changed)

    def _changed(self) -> None:
        search = self._review.search
        self.times = np.array([each.time for each in search.found], np.int64)
        self._mixed = np.array([(m.start, m.stop) for m in search.mixed], np.int64).reshape(-1, 2)
        self.stale()

    def nearest(self, time: int) -> int | None:
        """The index of the nearest crossing in view."""
        seen = self._in_view()
        return int(seen[np.abs(self.times[seen] - time).argmin()]) if len(seen) else None

    def _in_view(self) -> Epochs:
        start, stop = self.session.viewport.span
        return np.flatnonzero((self.times >= start) & (self.times < stop))

    def _under(self, time: int) -> Crossing | None:
        index, frame = self.nearest(time), self.frame
        if (
            index is None
            or not frame
            or abs(frame.x(self.times[index]) - frame.x(time)) > _REACH_PX
        ):
            return None
        return self._review.search.found[index]

    def describe(self, time: int) -> str:
        return describe(crossing) if (crossing := self._under(time)) else ""

    def clicked(self, time: int) -> bool:
        if crossing := self._under(time):
            self.session.viewport.go_to(crossing.time)
        return False

    def colour_of(self, crossing: Crossing) -> QColor:
        if not crossing.stands:
            return theme.faint_foreground()
        inner = QColor(class_of(MSP, self.session.classes).colour)
        return theme.foreground() if crossing.kind is Kind.BOW_SHOCK else inner

    def draw(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        left, right = frame.xs(self._mixed).T
        shown = np.flatnonzero((right >= 0) & (left <= frame.width))
        colour = QColor(class_of(UNK, self.session.classes).colour)
        for index in shown[np.unique(left[shown].round(), return_index=True)[1]]:
            width = max(right[index] - left[index], 1)
            painter.fillRect(QRectF(left[index], rect.bottom() - 3, width, 3), colour)
        seen = self._in_view()
        xs = frame.xs(self.times[seen])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(seen) < 100)
        for place in np.unique(xs // 4, return_index=True)[1]:
            self._draw_mark(painter, self._review.search.found[seen[place]], float(xs[place]))

    def _draw_mark(self, painter: QPainter, crossing: Crossing, x: float) -> None:
        colour, middle = self.colour_of(crossing), self.rows / 2
        painter.setPen(QPen(colour, 1.2))
        if not crossing.stands:
            painter.drawLines(
                [QLineF(x - 3, middle - 3 * w, x + 3, middle + 3 * w) for w in (-1, 1)]
            )
            return
        painter.setBrush(colour if crossing.verdict is Verdict.CONFIRMED else theme.background())
        tip, base = middle - 4.5 * crossing.direction, middle + 4 * crossing.direction
        painter.drawPolygon(
            QPolygonF([QPointF(x, tip), QPointF(x - 4.5, base), QPointF(x + 4.5, base)])
        )

    def draw_lines(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        """Across the panels, where they are few. The one that the keys act on is tinted."""
        seen = self._in_view()
        if not self.isVisible() or not 0 < len(seen) <= _MOST_LINES:
            return
        painter.setPen(QPen(theme.translucent(theme.foreground(), 0.55), 1, Qt.PenStyle.DotLine))
        standing = [index for index in seen if self._review.search.found[index].stands]
        for x in frame.xs(self.times[standing]).tolist():
            painter.drawLine(QLineF(x, rect.top(), x, self.y()))
        x = frame.x(int(self.times[self.nearest(self.session.viewport.cursor)]))
        painter.fillRect(
            QRectF(x - 8, self.y(), 16, self.rows), theme.translucent(theme.accent(), 0.3)
        )
