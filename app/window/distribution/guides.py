"""What is painted around the rendered shells: axes, the Sun, the field and the flow."""

from itertools import product
from typing import Final

import numpy as np
from numpy.typing import ArrayLike
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPen, QPolygonF

from app.window.distribution.displayed_sample import Shown
from app.window.distribution.scene import BOX, LOG_ENERGY, Order, in_box
from app.window.widgets import theme
from app.window.widgets.chart import Colours
from labeler.analysis.velocity import look_angles
from labeler.panels.scale import power_of_ten

SUN, FIELD, FLOW, MARKED = "#e09a00", "#0aa5a5", "#2f8fff", "#22c55e"
_RINGS_KM_S: Final = (50, 100, 200, 300, 400, 600, 800, 1500, 3000)
_BOX_AXES: Final = (
    ("Azimuth", {-0.5: "−90°", 0.0: "0°", 0.5: "90°"}),
    ("Polar", {-0.667: "150°", 0.667: "30°"}),
    ("eV", {float(np.interp(n, LOG_ENERGY, (-1, 1))): power_of_ten(n) for n in (2, 3, 4)}),
)


def _ring_step(limit_km_s: float) -> int:
    return next(each for each in _RINGS_KM_S if 3.2 * each >= limit_km_s)


class Guides:
    def __init__(
        self, painter: QPainter, rect: QRectF, order: Order, unit: float, colours: Colours
    ) -> None:
        self._painter, self._rect, self._order, self._colours = painter, rect, order, colours
        self._projection = order.rotation[:2] * [[unit], [-unit]]

    def _at(self, place: ArrayLike) -> QPointF:
        return self._rect.center() + QPointF(*self._projection @ place)

    def _line(
        self, start: ArrayLike, end: ArrayLike, colour: QColor | str, dots: bool = False
    ) -> None:
        style = Qt.PenStyle.DotLine if dots else Qt.PenStyle.SolidLine
        self._painter.setPen(QPen(QColor(colour), 1, style))
        self._painter.drawLine(self._at(start), self._at(end))

    def _text(
        self, at: QPointF, words: str, colour: QColor | str, away: QPointF | None = None
    ) -> None:
        """Centred on a point, or beside it on the side that faces `away` from another."""
        metrics, rect = self._painter.fontMetrics(), self._rect
        half = QPointF(metrics.horizontalAdvance(words) / 2 + 2, metrics.height() / 2)
        if away is not None and (length := QLineF(away, at).length()):
            out = (at - away) / length
            at = at + QPointF(out.x() * (half.x() + 4), out.y() * (half.y() + 3))
        x = min(max(at.x(), rect.left() + half.x()), rect.right() - half.x())
        y = min(max(at.y(), rect.top() + half.y()), rect.bottom() - half.y())
        box = QRectF(QPointF(x, y) - half, QPointF(x, y) + half)
        self._painter.setPen(QColor(colour))
        self._painter.drawText(box, Qt.AlignmentFlag.AlignCenter, words)

    def _dot(self, place: ArrayLike, radius: float, colour: QColor | str) -> None:
        self._painter.setPen(Qt.PenStyle.NoPen)
        self._painter.setBrush(QColor(colour))
        self._painter.drawEllipse(self._at(place), radius, radius)

    def _arrow(self, start: ArrayLike, end: ArrayLike, colour: str, name: str) -> None:
        shaft = QLineF(self._at(start), self._at(end))
        head = [shaft.p2()] + [
            shaft.p2() + QLineF.fromPolar(min(9, shaft.length()), shaft.angle() + turn).p2()
            for turn in (158, -158)
        ]
        self._painter.setBrush(QColor(colour))
        for ink, width in ((theme.translucent(self._colours.background, 0.7), 3.5), (colour, 1.6)):
            self._painter.setPen(QPen(QColor(ink), width, join=Qt.PenJoinStyle.RoundJoin))
            self._painter.drawLine(shaft)
            self._painter.drawPolygon(QPolygonF(head))
        self._text(shaft.p2(), name, colour, shaft.p1())

    def draw_behind(self) -> None:
        if self._order.limit_km_s:
            self._draw_floor()
        else:
            self._draw_box()

    def draw_in_front(self, shown: Shown) -> None:
        if limit := self._order.limit_km_s:
            self._name_rings(limit)
            self._draw_vectors(shown, limit)
            return
        for vector, colour, name in (
            (np.array([-1.0, 0, 0]), SUN, "Sun"),
            (shown.field_nt, FIELD, "B"),
            (-shown.field_nt, FIELD, "−B"),
        ):
            if np.isfinite(vector).all():
                foot, top = in_box(np.array(LOG_ENERGY), *look_angles(np.tile(vector, (2, 1)))).T
                self._line(foot, top, colour, dots=True)
                self._dot(top, 4 if name == "Sun" else 2.5, colour)
                self._text(self._at(top), name, colour, self._at(foot))

    def _draw_floor(self) -> None:
        """Rings of equal speed, on the plane that takes the shadow."""
        painter, floor, limit = self._painter, self._order.floor, self._order.limit_km_s or 1
        turn = np.radians(np.arange(0, 360, 5))
        ring = np.column_stack([np.cos(turn), np.sin(turn), 0 * turn])
        step = _ring_step(limit)
        for speed in (limit, *np.arange(step, limit * 0.9, step)):
            painter.setPen(QPen(theme.translucent(self._colours.rule, 0.8), 1))
            painter.setBrush(theme.translucent(self._colours.rule, 0.1 if speed == limit else 0))
            painter.drawPolygon(QPolygonF(map(self._at, ring * speed / limit + [0, 0, floor])))
        for axis in np.eye(2):
            self._line([*-axis, floor], [*axis, floor], self._colours.rule)

    def _name_rings(self, limit: float) -> None:
        floor, step = self._order.floor, _ring_step(limit)
        near = np.cross(self._order.rotation[0], [0, 0, 1])
        for speed in np.arange(step, limit + 1, step):
            place = self._at(near * speed / limit + [0, 0, floor]) + QPointF(0, 7)
            if speed + step > limit:
                self._text(place + QPointF(14, 0), f"{speed:.0f} km/s", self._colours.faint)
            elif abs(self._projection[1] @ near) * step / limit > 13:
                self._text(place, f"{speed:.0f}", self._colours.faint)

    def _draw_vectors(self, shown: Shown, limit: float) -> None:
        origin, floor = np.zeros(3), self._order.floor
        thin = theme.translucent(self._colours.faint, 0.6)
        self._line(origin, [0, 0, floor], thin, dots=True)
        for end, name in zip(np.diag([1, 1, 0.85]), ("", "Vy", "Vz"), strict=True):
            self._line(origin, end, thin)
            self._text(self._at(end), name, self._colours.faint, self._at(origin))
        self._dot([1, 0, 0], 4, SUN)
        self._painter.setPen(QPen(QColor(SUN), 1.2))
        for angle in range(0, 360, 45):
            ray = QLineF.fromPolar(9, angle).translated(self._at([1, 0, 0]))
            self._painter.drawLine(ray.pointAt(0.66), ray.p2())
        self._text(self._at([1, 0, 0]) + QPointF(6, 17), "Vx, Sun", self._colours.foreground)
        flow = np.nan_to_num(shown.flow_km_s) / limit
        if np.isfinite(shown.field_nt).all() and (strength := np.linalg.norm(shown.field_nt)):
            # Through the bulk velocity, which is the axis that the ions gyrate about.
            along = shown.field_nt / strength * 0.7
            self._arrow(flow - along, flow + along, FIELD, "B")
        if flow.any():
            self._line(flow, [*flow[:2], floor], FLOW, dots=True)
            self._arrow(origin, flow, FLOW, "")
        self._dot(origin, 2, self._colours.foreground)

    def _draw_box(self) -> None:
        colours, (across, down) = self._colours, self._projection
        for axis, ends in product(range(3), product((-1, 1), repeat=2)):
            start, end = (np.insert(ends, axis, each) * BOX for each in (-1, 1))
            self._line(start, end, colours.rule)
        # Ticks go on the floor's two near edges, and on the leftmost upright.
        near_x, near_y = np.where(down[:2] >= 0, 1.0, -1.0)
        edges = np.array([[near_y, -1], [near_x, -1], np.where(across[:2] >= 0, -1, 1)])
        for axis, (edge, (name, ticks)) in enumerate(zip(edges, _BOX_AXES, strict=True)):
            if np.hypot(across[axis], down[axis]) * BOX[axis] < 16:
                continue
            outward = np.insert(edge, axis, 0) * [1, 1, 0]
            for place, words in ticks.items():
                at = np.insert(edge, axis, place) * BOX
                self._text(self._at(at), words, colours.faint, self._at(at - outward))
            middle = np.insert(edge, axis, 1.1 if axis == 2 else 0) * BOX
            out = QLineF(self._at(middle - outward), self._at(middle))
            out.setLength(out.length() + (0 if axis == 2 else 20))
            self._text(out.p2(), name, colours.foreground, out.p1())
