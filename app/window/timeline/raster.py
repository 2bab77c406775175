"""Pictures made as arrays of palette indices, which is far quicker than painting paths."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QColor, QImage, QPainter

from labeler.arrays import Array

TRANSPARENT = 0
_SHADES = 8
"""Steps of partial cover at the edge of a curve."""
_CURVES = 4


def draw_indexed(painter: QPainter, rect: QRectF, indices: Array, palette: Sequence[int]) -> None:
    """`indices` is (rows, columns) uint8, and `palette` holds ARGB values."""
    indices = np.ascontiguousarray(indices)
    image = pg.functions.ndarray_to_qimage(indices, QImage.Format.Format_Indexed8)
    image.setColorTable(palette)
    # Left to itself, the painter would premultiply every pixel, and not just the palette.
    painter.drawImage(rect, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied))


def draw_columns(painter: QPainter, rect: QRectF, levels: Array, *colours: QColor) -> None:
    """Colour each column by its level. Level 0 is left blank."""
    palette = [TRANSPARENT, *(colour.rgba() for colour in colours)]
    draw_indexed(painter, rect, levels.astype(np.uint8)[None], palette)


@cache
def colour_map(name: str, count: int = 256) -> tuple[int, ...]:
    colours = pg.colormap.get(name).getLookupTable(nPts=count, alpha=False)
    return tuple(QColor(*colour).rgba() for colour in colours.tolist())


def curves(
    top: Array,
    bottom: Array,
    height: int,
    thickness: float,
    colours: Sequence[QColor],
    longest_step: float = np.inf,
) -> tuple[Array, tuple[int, ...]]:
    """Up to four smooth curves, from the (columns, curves) rows that each reaches in each column.

    A pixel's value is its cover times four plus the curve's number, so that one maximum picks
    the curve that covers it most, and the later one among equals.
    """
    unit = _SHADES * _CURVES
    dtype = np.min_scalar_type(-2 * unit * (height + 8))
    # Neighbouring columns meet half way, and nothing is drawn across a gap or a longer step.
    down, up = (bottom[:-1] + top[1:]) / 2, (top[:-1] + bottom[1:]) / 2
    gap, top, bottom = np.isnan(top), top.copy(), bottom.copy()
    falls, rises = bottom[:-1] < top[1:], top[:-1] > bottom[1:]
    falls &= top[1:] - bottom[:-1] < longest_step
    rises &= top[:-1] - bottom[1:] < longest_step
    bottom[:-1][falls], top[1:][falls] = down[falls], np.minimum(top[1:], down)[falls]
    top[:-1][rises] = np.minimum(top[:-1], up)[rises]
    bottom[1:][rises] = np.maximum(bottom[1:], up)[rises]
    top, bottom = (
        (np.where(gap, -4, np.clip(edge, -4, height + 4)) * _SHADES).astype(dtype).T * _CURVES
        for edge in (top - thickness / 2, bottom + thickness / 2)
    )
    rows = (np.arange(height) * unit).astype(dtype)[:, None]
    image = np.zeros((height, len(gap)), dtype)
    for number in range(len(colours)):
        if not gap[:, number].all():
            drawn = ~gap[:, number]
            band = slice(
                max(top[number][drawn].min() // unit, 0), max(bottom[number].max() // unit + 1, 0)
            )
            y = rows[band]
            cover = np.minimum(bottom[number] + number - y, y - (top[number] - unit - number))
            np.minimum(cover, np.full(len(gap), unit + number, dtype), out=cover)
            np.maximum(image[band], cover, out=image[band])
    return image.astype(np.uint8), _shades(*(colour.rgba() for colour in colours))


@lru_cache(16)
def _shades(*colours: int) -> tuple[int, ...]:
    return tuple(
        colour & 0xFFFFFF | (colour >> 24) * shade // _SHADES << 24
        for shade in range(_SHADES + 1)
        for colour in (colours * _CURVES)[:_CURVES]
    )


def stacked(fractions: Array, height: int) -> Array:
    """(columns, parts) fractions piled from the bottom, as each part's number from 1; 0 above."""
    tops = np.rint(np.cumsum(fractions, axis=1) * height).astype(np.int16).T
    rows = np.arange(height - 1, -1, -1, dtype=np.int16)[:, None]
    image = np.ones((height, len(fractions)), np.uint8)
    for top in tops[:-1]:
        image += rows >= top
    image *= tops[-1] > 0
    return image
