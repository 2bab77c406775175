"""Flat pictures of a distribution: sky maps, energy against angle, a velocity cut, the spectrum."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPen

from app.window.analysis.displayed_sample import DisplayedSample
from app.window.distribution.axes import (
    BAR_WIDTH,
    Axes,
    decade_ticks,
    draw_bar,
    draw_cells,
    round_ticks,
    scale_ticks,
)
from app.window.distribution.scene import LOG_ENERGY, Scale
from app.window.widgets import theme
from app.window.widgets.text import draw_notice
from labeler.analysis.velocity import GSE_PLANES, cut, field_plane, log_edges, look_angles
from labeler.arrays import Array, Floats
from labeler.ions import CHANNELS, SHAPE

FIELD_PLANE: Final = "B–V plane"
_FIELD, _FLOW = "#1fd68f", "#19b5e8"
_AZIMUTHS: Final = [(-180.0, "180°"), (-90.0, "270°"), (0.0, "Sun"), (90.0, "90°"), (180.0, "180°")]
_POLARS: Final = [(float(angle), f"{angle}°") for angle in (0, 45, 90, 135, 180)]
_ROWS: Final = 240
_POLAR_WEIGHT: Final = np.sin((np.arange(SHAPE[1]) + 0.5) * np.pi / SHAPE[1])


@dataclass(frozen=True)
class Shown:
    displayed: DisplayedSample
    cells: Floats
    scale: Scale

    @property
    def energy_ev(self) -> Array:
        return np.asarray(self.displayed.ions.energy_ev[0])

    @property
    def sky(self) -> Floats:
        """All cells, with the Sun in the middle."""
        return np.roll(np.broadcast_to(self.cells, SHAPE), SHAPE[2] // 2, axis=2)

    @property
    def by_azimuth(self) -> Array:
        return np.asarray(np.average(self.sky, axis=1, weights=_POLAR_WEIGHT))


def _plot_area(rect: QRectF) -> QRectF:
    return rect.adjusted(60, 6, -BAR_WIDTH - 2, -36)


def _energy_text(energy_ev: float) -> str:
    return f"{energy_ev / 1000:.3g} keV" if energy_ev >= 999.5 else f"{energy_ev:.3g} eV"


def _draw_sign(painter: QPainter, at: QPointF, sign: str, size: float) -> None:
    """A ring for along the field, a cross for against it, and a plus for the flow."""
    arms = {"×": [(0.8, 0.8), (0.8, -0.8)], "+": [(1.1, 0), (0, 1.1)], "○": []}[sign]
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor(_FLOW if sign == "+" else _FIELD), max(size / 3, 1)))
    for arm in arms:
        painter.drawLine(QLineF(at - QPointF(*arm) * size, at + QPointF(*arm) * size))
    if not arms:
        painter.drawEllipse(at, size, size)


def _directions(displayed: DisplayedSample) -> list[tuple[str, float, float]]:
    """Each known sign, with the azimuth and polar angle at which ions moving that way are seen."""
    vectors = np.array([displayed.field_nt, -displayed.field_nt, displayed.flow_km_s])
    theta, phi = look_angles(vectors)
    found = zip("○×+", ((phi + 180) % 360 - 180).tolist(), theta.tolist(), strict=True)
    return [each for each in found if np.isfinite(each[1])]


def sky_tiles(rect: QRectF) -> list[QRectF]:
    """A place for each channel, with a line above it for its energy."""
    rect, line = rect.adjusted(8, 0, -BAR_WIDTH, -20), 14

    def size(columns: int) -> tuple[float, float]:
        height = rect.height() / -(-CHANNELS // columns) - line
        return min(rect.width() / columns - 4, 2.6 * height), min(
            height, rect.width() / columns / 1.6
        )

    columns = max(range(2, 12), key=lambda count: np.prod(size(count)))
    width, height = size(columns)
    places = (divmod(channel, columns) for channel in range(CHANNELS))
    return [
        QRectF(
            rect.left() + x * (width + 4), rect.top() + y * (height + line) + line, width, height
        )
        for y, x in places
    ]


def draw_sky_maps(painter: QPainter, rect: QRectF, shown: Shown, only: int | None) -> None:
    sky, directions = shown.sky, _directions(shown.displayed)
    tiles = dict(enumerate(sky_tiles(rect)))
    if only is not None:
        whole = _plot_area(rect).adjusted(0, 12, 0, -18)
        whole.setHeight(min(whole.height(), whole.width() / 1.5))
        tiles = {only: whole}
    for channel, tile in tiles.items():
        axes = Axes(tile, (-180, 180), (180, 0))
        draw_cells(painter, tile, sky[channel], shown.scale)
        if only is not None:
            axes.draw(painter, _AZIMUTHS, _POLARS, "Azimuth of the look direction", "Polar angle")
        painter.setPen(theme.foreground())
        painter.drawText(tile.topLeft() - QPointF(0, 2), _energy_text(shown.energy_ev[channel]))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for sign, azimuth, polar in directions:
            if only is not None or sign != "+":  # On a small map it would hide the beam.
                size = min(tile.width() / 45, 6)
                _draw_sign(painter, axes.point(azimuth, polar), sign, size)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    draw_bar(
        painter,
        tiles[only] if only is not None else rect.adjusted(0, 14, -BAR_WIDTH - 2, -24),
        shown.scale,
    )
    known = np.isfinite(shown.displayed.field_nt).all()
    field = "○ along B   × against B" if known else "no field in GSE"
    hint = (
        "·   Click a map to enlarge it"
        if only is None
        else "+ flow   ·   Wheel: energy. Click: all maps"
    )
    under = QRectF(rect.left(), rect.bottom() - 20, rect.width(), 20)
    draw_notice(painter, under, f"{field}   {hint}")


def draw_energy_angle(painter: QPainter, rect: QRectF, shown: Shown) -> None:
    """Means over the other angle, by solid angle."""
    area = _plot_area(rect)
    left = Axes(area.adjusted(0, 0, -area.width() * 0.38, 0), (-180, 180), LOG_ENERGY)
    right = Axes(
        QRectF(left.rect.topRight() + QPointF(10, 0), area.bottomRight()), (0, 180), LOG_ENERGY
    )
    rows = np.interp(np.arange(_ROWS) + 0.5, (0, _ROWS), LOG_ENERGY[::-1])
    channel = np.searchsorted(log_edges(shown.energy_ev), rows) - 1
    for axes, means in ((left, shown.by_azimuth), (right, shown.sky.mean(axis=2))):
        beyond = np.pad(means, ((0, 1), (0, 0)), constant_values=np.nan)
        draw_cells(painter, axes.rect, beyond[channel], shown.scale)
    energies = decade_ticks(LOG_ENERGY, area.height())
    left.draw(painter, _AZIMUTHS[1:-1], energies, "Azimuth", "Ion energy (eV)")
    right.draw(painter, _POLARS[1:-1], [], "Polar angle")
    draw_bar(painter, area, shown.scale)


def draw_velocity_cut(
    painter: QPainter, rect: QRectF, shown: Shown, plane_name: str, limit_km_s: float
) -> None:
    displayed = shown.displayed
    field, flow = displayed.field_nt, displayed.flow_km_s
    if not (plane := GSE_PLANES.get(plane_name) or field_plane(field, flow)):
        draw_notice(
            painter, rect, "This plane needs the field in GSE, from an FGM file of this time"
        )
        return
    area, limits = _plot_area(rect).adjusted(6, 0, 0, 0), (-limit_km_s, limit_km_s)
    side = min(area.width(), area.height())
    axes = Axes(QRectF(area.center().x() - side / 2, area.top(), side, side), limits, limits)
    cells, phi_deg = np.broadcast_to(shown.cells, SHAPE), vars(displayed.ions)["phi_deg"][0]
    size = min(round(side * 1.5), 400)
    draw_cells(
        painter,
        axes.rect,
        cut(cells, shown.energy_ev, phi_deg, plane, limit_km_s, size),
        shown.scale,
    )
    ticks = round_ticks(limits, 1.3 * side)
    axes.draw(painter, ticks, ticks, *(f"{name} (km/s)" for name in plane.names))
    draw_bar(painter, axes.rect, shown.scale)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setClipRect(axes.rect)
    # The field's arrow is as much shorter as the field points out of the plane.
    arrows = [
        (
            field * (0.85 * limit_km_s / np.linalg.norm(field)),
            _FIELD,
            f"B {np.linalg.norm(field):.3g} nT",
        ),
        (flow, _FLOW, f"V {np.linalg.norm(flow):.0f} km/s"),
    ]
    for number, (vector, colour, words) in enumerate(arrows):
        if np.isfinite(vector).all():
            tip = axes.point(*np.array([plane.across, plane.up]) @ vector)
            _draw_arrow(painter, QLineF(axes.point(0, 0), tip), QColor(colour))
        else:
            words = ("No field in GSE", "No ions")[number]
        place = painter.boundingRect(axes.rect.adjusted(4, 3 + 16 * number, 0, 0), 0, f" {words} ")
        painter.fillRect(place, theme.translucent(theme.background(), 0.9))
        painter.fillRect(QRectF(place.left() - 3, place.top(), 3, place.height()), QColor(colour))
        painter.setPen(theme.foreground())
        painter.drawText(place, 0, f" {words} ")


def _draw_arrow(painter: QPainter, shaft: QLineF, colour: QColor) -> None:
    barbs = [
        QLineF.fromPolar(8, shaft.angle() + turn).translated(shaft.p2()) for turn in (155, -155)
    ]
    for pen in (QPen(theme.background(), 4), QPen(colour, 2)):
        painter.setPen(pen)
        painter.drawLines([shaft, *barbs])


def draw_spectra(painter: QPainter, rect: QRectF, curves: Sequence[tuple[Shown, QColor]]) -> None:
    """Means over the sky, which lie up to two decades under the cells' own scale."""
    scale = curves[0][0].scale
    if scale.logarithmic:
        scale = Scale(scale.unit, (scale.limits[0] - 2, scale.limits[1] - 1))
    axes = Axes(rect.adjusted(60, 6, -14, -36), LOG_ENERGY, scale.limits)
    energies = decade_ticks(LOG_ENERGY, axes.rect.width())
    axes.draw(
        painter, energies, scale_ticks(scale, axes.rect.height()), "Ion energy (eV)", scale.unit
    )
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setClipRect(axes.rect)
    for shown, colour in curves:
        heights = np.interp(scale.levels(shown.by_azimuth.mean(axis=1)), (0, 1), scale.limits)
        painter.setPen(QPen(colour, 2))
        painter.drawPolyline(axes.line(np.log10(np.fmax(shown.energy_ev, 1)), heights))
