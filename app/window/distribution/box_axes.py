"""The box's edges, ticks and names, painted over the rendered volume."""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPen

from app.window.distribution.scene import LOG_ENERGY
from app.window.timeline.track import power_of_ten
from app.window.widgets import theme
from labeler.arrays import Array

ENERGY_TICKS = [(float(np.interp(n, LOG_ENERGY, (-1, 1))), power_of_ten(n)) for n in (2, 3, 4)]
AZIMUTH_TICKS = [(-0.5, "270°"), (0.0, "0°"), (0.5, "90°")]
POLAR_TICKS = [(-0.667, "150°"), (0.0, "90°"), (0.667, "30°")]
_SUN = "#e09a00"


def draw_box(painter: QPainter, matrix: Array) -> None:
    def on_screen(point: ArrayLike) -> QPointF:
        return QPointF(*(np.append(point, 1) @ matrix)[:2])

    def text(at: QPointF, words: str) -> None:
        painter.drawText(
            QRectF(at.x() - 60, at.y() - 10, 120, 20), Qt.AlignmentFlag.AlignCenter, words
        )

    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(theme.translucent(theme.faint_foreground(), 0.45), 1))
    for axis, (first, second) in product(range(3), product((-1, 1), repeat=2)):
        painter.drawLine(QLineF(*(on_screen(np.insert([first, second], axis, e)) for e in (-1, 1))))

    # Ticks go on the floor's two near edges, and on the leftmost upright.
    near_x, near_y = np.where(matrix[:2, 1] >= 0, 1, -1)
    left_x, left_y = np.where(matrix[:2, 0] >= 0, -1, 1)
    for axis, fixed, ticks, name in (
        (0, [near_y, -1], AZIMUTH_TICKS, "Azimuth"),
        (1, [near_x, -1], POLAR_TICKS, "Polar"),
        (2, [left_x, left_y], ENERGY_TICKS, "eV"),
    ):
        ends = [np.insert(np.array(fixed, float), axis, end) for end in (-1, 0, 1)]
        edge = QLineF(on_screen(ends[0]), on_screen(ends[2]))
        if edge.length() < 24:
            continue
        normal = edge.normalVector().unitVector()
        out = QPointF(normal.dx(), normal.dy())
        if QPointF.dotProduct(out, edge.center() - on_screen([0, 0, 0])) < 0:
            out = -out
        room = QPointF(out.x() * 20, out.y() * 12)
        painter.setPen(theme.faint_foreground())
        for place, words in ticks[:: 1 if edge.length() > 32 * len(ticks) or axis == 2 else 2]:
            at = on_screen(np.insert(np.array(fixed, float), axis, place))
            painter.drawLine(QLineF(at, at + out * 4))
            text(at + room, words)
        painter.setPen(theme.foreground())
        text(edge.p2() + room + QPointF(0, -8) if axis == 2 else edge.center() + room * 2.4, name)

    top = on_screen([0, 0, 1])
    painter.setPen(QPen(QColor(_SUN), 1, Qt.PenStyle.DashLine))
    painter.drawLine(QLineF(on_screen([0, 0, -1]), top))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(_SUN))
    painter.drawEllipse(top, 4, 4)
    painter.setPen(theme.foreground())
    text(top + QPointF(20, 0), "Sun")
