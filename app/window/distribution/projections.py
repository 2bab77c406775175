"""Flat pictures of a sample, for when there is no OpenGL or no distribution."""

from collections.abc import Sequence

import numpy as np
from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QPainter, QPen

from app.window.distribution.axes import Axes, decade_ticks
from app.window.distribution.box_axes import ENERGY_TICKS, POLAR_TICKS
from app.window.distribution.marks import Mark, draw_flat_marks
from app.window.distribution.scene import LOG_ENERGY
from app.window.timeline import raster
from app.window.widgets import theme
from labeler.arrays import Floats

_SPECTRUM_DECADES = (3, 9)


def draw_projections(
    painter: QPainter,
    rect: QRectF,
    levels: Floats,
    palette: Sequence[int],
    marks: Sequence[Mark] = (),
    clear: float = 0,
) -> None:
    """The level furthest from `clear` along the polar angle, and along the azimuth."""
    rect = rect.adjusted(36, 20, -6, -34)
    left = Axes(QRectF(rect.left(), rect.top(), rect.width() * 0.6, rect.height()))
    right = Axes(QRectF(QPointF(left.rect.right() + 8, rect.top()), rect.bottomRight()))
    for axes, axis in ((left, 1), (right, 2)):
        furthest = np.abs(levels - clear).argmax(axis=axis, keepdims=True)
        shown = np.take_along_axis(levels, furthest, axis).squeeze(axis)[::-1]
        indices = (shown * (len(palette) - 1)).astype(np.uint8)
        raster.draw_indexed(painter, axes.rect, indices, palette)
        draw_flat_marks(painter, [axes.box(mark[axis - 1], mark[2]) for mark in marks])
    left.draw(painter, [(-0.5, "270°"), (0.0, "Sun"), (0.5, "90°")], ENERGY_TICKS, "Azimuth")
    right.draw(painter, POLAR_TICKS[::2], [], "Polar")
    painter.drawText(QPointF(rect.left() - 26, rect.top() - 4), "eV")


def draw_spectrum(
    painter: QPainter, rect: QRectF, energy_ev: Floats, flux: Floats, marks: Sequence[Mark] = ()
) -> None:
    axes = Axes(rect.adjusted(42, 22, -12, -34), up=_SPECTRUM_DECADES)
    draw_flat_marks(painter, [axes.box(mark[2], axes.up) for mark in marks])
    axes.draw(painter, ENERGY_TICKS, decade_ticks(axes.up, axes.rect.height()), "Ion energy (eV)")
    painter.drawText(axes.rect.topLeft() - QPointF(0, 6), "Omni flux, keV/(cm² s sr keV)")
    across = np.interp(np.log10(np.fmax(energy_ev, 1)), LOG_ENERGY, (-1, 1), left=np.nan)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(theme.accent(), 2))
    painter.drawPolyline(axes.line(across, np.log10(np.maximum(flux, 1)).clip(*axes.up)))
