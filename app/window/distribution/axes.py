"""Flat axes and colour scales, for the pictures that are painted by hand."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QPainter, QPolygonF

from app.window.distribution.scene import Scale
from app.window.timeline import raster
from app.window.timeline.spectrogram import flux_palette
from app.window.timeline.track import draw_upright, power_of_ten
from app.window.widgets import theme
from labeler.arrays import Array

Ticks = Sequence[tuple[float, str]]
Limits = tuple[float, float]
BAR_WIDTH: Final = 66
_Align = Qt.AlignmentFlag


def round_ticks(limits: Limits, pixels: float) -> Ticks:
    low, high = sorted(limits)
    rough = (high - low) / max(pixels / 55, 2)
    decade = 10 ** np.floor(np.log10(rough))
    step = next(decade * each for each in (1, 2, 5, 10) if decade * each >= rough)
    values = np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0
    return [(value, f"{value:.6g}".replace("-", "−")) for value in values.tolist()]


def decade_ticks(limits: Limits, pixels: float) -> Ticks:
    """For an axis of logarithms."""
    low, high = int(np.ceil(limits[0])), int(limits[1] // 1)
    every = max(int(np.ceil((high - low) * 20 / max(pixels, 1))), 1)
    return [(decade, power_of_ten(decade)) for decade in range(low, high + 1, every)]


@dataclass(frozen=True)
class Axes:
    """A rectangle, and the values at its left and right, and at its bottom and top."""

    rect: QRectF
    across: Limits = (-1, 1)
    up: Limits = (-1, 1)

    def x(self, value: Any) -> Any:
        left, right = self.across
        return (value - left) * (self.rect.width() / (right - left)) + self.rect.left()

    def y(self, value: Any) -> Any:
        bottom, top = self.up
        return (top - value) * (self.rect.height() / (top - bottom)) + self.rect.top()

    def point(self, across: float, up: float) -> QPointF:
        return QPointF(self.x(float(across)), self.y(float(up)))

    def box(self, across: Sequence[float], up: Sequence[float]) -> QRectF:
        return QRectF(self.point(across[0], up[0]), self.point(across[1], up[1])).normalized()

    def line(self, across: Array, up: Array) -> QPolygonF:
        known = np.isfinite(across) & np.isfinite(up)
        return QPolygonF(map(QPointF, self.x(across[known]).tolist(), self.y(up[known]).tolist()))

    def values(self, point: QPointF) -> tuple[float, float]:
        (left, right), (bottom, top), rect = self.across, self.up, self.rect
        return (
            left + (point.x() - rect.left()) / rect.width() * (right - left),
            top - (point.y() - rect.top()) / rect.height() * (top - bottom),
        )

    def draw(
        self, painter: QPainter, across: Ticks, up: Ticks, name: str = "", up_name: str = ""
    ) -> None:
        """The texts take 34 pixels below, and 56 on the left with a name or 36 without."""
        rect = self.rect
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(theme.rule())
        painter.drawRect(rect)
        painter.setPen(theme.faint_foreground())
        for value, words in across:
            x = self.x(value)
            painter.drawLine(QLineF(x, rect.bottom(), x, rect.bottom() + 3))
            painter.drawText(QRectF(x - 40, rect.bottom() + 2, 80, 16), _Align.AlignCenter, words)
        for value, words in up:
            y = self.y(value)
            painter.drawLine(QLineF(rect.left() - 3, y, rect.left(), y))
            beside = QRectF(rect.left() - 55, y - 8, 50, 16)
            painter.drawText(beside, _Align.AlignRight | _Align.AlignVCenter, words)
        painter.setPen(theme.foreground())
        under = QRectF(rect.left() - 40, rect.bottom() + 17, rect.width() + 80, 16)
        painter.drawText(under, _Align.AlignCenter, name)
        draw_upright(painter, QPointF(rect.left() - 48, rect.center().y()), up_name)


def scale_ticks(scale: Scale, pixels: float) -> Ticks:
    return (decade_ticks if scale.logarithmic else round_ticks)(scale.limits, pixels)


def draw_cells(painter: QPainter, rect: QRectF, values: Array, scale: Scale) -> None:
    """(rows, columns) from the top left. No data and no counts look as in the spectrogram."""
    indices = np.where(values > 0, 2 + 253 * scale.levels(values), ~np.isnan(values))
    palette = [*flux_palette()[:2], *raster.colour_map(scale.colour_map, 254)]
    raster.draw_indexed(painter, rect, indices.astype(np.uint8), palette)


def draw_bar(painter: QPainter, beside: QRectF, scale: Scale) -> None:
    """A colour bar in the `BAR_WIDTH` to the right of a rectangle."""
    bar = Axes(QRectF(beside.right() + 6, beside.top(), 10, beside.height()), up=scale.limits)
    ramp = np.arange(256, dtype=np.uint8)[::-1, None]
    raster.draw_indexed(painter, bar.rect, ramp, raster.colour_map(scale.colour_map))
    painter.setPen(theme.faint_foreground())
    for value, words in scale_ticks(scale, beside.height()):
        place = QRectF(bar.rect.right() + 3, bar.y(value) - 10, 44, 20)
        painter.drawText(place, _Align.AlignVCenter, words)
    painter.setPen(theme.foreground())
    draw_upright(painter, QPointF(beside.right() + 57, beside.center().y()), scale.unit)
