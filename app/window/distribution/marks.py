"""Blocks of cells, outlined over a picture of a sample."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import Final

import numpy as np
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from app.window.distribution.scene import LOG_ENERGY
from app.window.widgets import theme
from labeler.analysis.velocity import log_edges
from labeler.arrays import Array, Floats
from labeler.ions import SHAPE

Mark = tuple[tuple[float, float], ...]
"""The ends along x, y and z of the box."""

_GREEN: Final = "#00b386"
"""The one hue that the volume's colours leave free."""


def marks_of(blocks: Sequence[Sequence[int]], energy_ev: Floats) -> list[Mark]:
    """For the blocks of `saliency`. One that reaches past the box's side comes in two."""
    heights = np.interp(log_edges(energy_ev), LOG_ENERGY, (-1, 1)).tolist()
    marks: list[Mark] = []
    for low, high, north, south, first, stop in blocks:
        left, right = 2 * first / SHAPE[2], 2 * stop / SHAPE[2]
        y, z = (1 - 2 * south / SHAPE[1], 1 - 2 * north / SHAPE[1]), (heights[low], heights[high])
        marks += [((left, min(right, 1)), y, z), *([((-1, right - 2), y, z)] if right > 1 else [])]
    return marks


def draw_marks(painter: QPainter, matrix: Array, marks: Sequence[Mark]) -> None:
    """Blocks that touch are drawn as one body, without the faces and edges between them."""
    faces: Counter[tuple[tuple[float, ...], ...]] = Counter()
    edges: Counter[tuple[tuple[float, ...], ...]] = Counter()
    for mark, axis in product(marks, range(3)):
        for end in mark[axis]:
            faces[tuple(product(*mark[:axis], [end], *mark[axis + 1 :]))] += 1
        for ends in product(*mark[:axis], *mark[axis + 1 :]):
            edges[tuple((*ends[:axis], end, *ends[axis:]) for end in mark[axis])] += 1

    def on_screen(corners: Sequence[Sequence[float]]) -> list[QPointF]:
        return [QPointF(*xy) for xy in (corners @ matrix[:3, :2] + matrix[3, :2]).tolist()]

    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.translucent(_GREEN, 0.11))
    for (a, b, c, d), count in faces.items():
        if count == 1:
            painter.drawPolygon(QPolygonF(on_screen([a, b, d, c])))
    painter.setPen(QPen(QColor(_GREEN), 1.2))
    painter.drawLines([QLineF(*on_screen(edge)) for edge, count in edges.items() if count % 2])


def draw_flat_marks(painter: QPainter, boxes: Sequence[QRectF]) -> None:
    body = QPainterPath()
    body.setFillRule(Qt.FillRule.WindingFill)
    for box in boxes:
        body.addRect(box)
    painter.setPen(QPen(QColor(_GREEN), 1.5))
    painter.setBrush(theme.translucent(_GREEN, 0.2))
    painter.drawPath(body.simplified())
