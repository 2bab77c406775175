"""Flat pictures of a distribution: a velocity cut, energy against angle, sky maps, the spectrum."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Final

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QColor

from app.window.distribution.displayed_sample import Shown
from app.window.distribution.guides import FIELD, FLOW, MARKED, SUN
from app.window.distribution.scene import LOG_ENERGY, Scale
from app.window.timeline import raster
from app.window.widgets import theme
from app.window.widgets.chart import Raster, make_plot
from labeler.analysis.cells import Cells
from labeler.analysis.velocity import Plane, cut, look_angles
from labeler.arrays import Array
from labeler.ions import CHANNELS

if TYPE_CHECKING:
    from app.window.distribution.picture_chart import PictureChart

_AZIMUTHS: Final = [[(-90, "−90°"), (0, "Sun"), (90, "90°")]]
_POLARS: Final = [[(30, "30°"), (90, "90°"), (150, "150°")]]
_CUT_POINTS: Final = 200
_ABOVE_MAP: Final = 36 * 180 / 64
"""Degrees of room for a sky map's energy."""


class CellRaster(Raster):
    """Levels in a scale's colours, with the marked cells in green. NaN is clear."""

    def show_cells(self, shown: Shown, flatten: Callable[[Cells], Array], rect: QRectF) -> None:
        marked = flatten(shown.marked) if shown.marked else None
        self.show_levels(flatten(shown.levels), marked, shown.scale, rect)

    def show_levels(self, levels: Array, marked: Array | None, scale: Scale, rect: QRectF) -> None:
        indices = np.where(levels > 0.002, 4 + 251 * levels, ~np.isnan(levels)).astype(np.uint8)
        if marked is not None:
            inside = np.pad(marked > 0.5, 1)
            core = inside[2:, 1:-1] & inside[:-2, 1:-1] & inside[1:-1, 2:] & inside[1:-1, :-2]
            indices[inside[1:-1, 1:-1] & ~core] = 2
        self.show_indices(indices, _palette(scale), rect)


@cache
def fading_map(scale: Scale) -> pg.ColorMap:
    """The lowest sixth of a logarithmic scale fades into the colour of empty cells."""
    levels = np.linspace(0, 1, 253)
    colours = pg.colormap.get(scale.colour_map).map(levels)
    if scale.logarithmic:
        colours[:, 3] = 18 + 237 * np.minimum(6 * levels, 1) ** 2
    return pg.ColorMap(levels, colours)


@cache
def _palette(scale: Scale) -> list[int]:
    colours = [QColor(*each) for each in fading_map(scale).getColors().tolist()]
    empty = theme.translucent(colours[0], 0.07)
    return [raster.TRANSPARENT, *(each.rgba() for each in (empty, QColor(MARKED), *colours))]


def _on_grid(cells: Cells, values: Array, *places: tuple[int, Array]) -> Array:
    """The last two axes of the values on even steps, each given with its axis of the cells."""
    padded = np.pad(values, [(0, 0)] * (values.ndim - 2) + [(0, 1)] * 2, constant_values=np.nan)
    rows, columns = (cells.nearest(axis, steps) for axis, steps in places)
    return padded[..., rows, :][..., columns]


def _steps(first: float, last: float, count: int) -> Array:
    return np.asarray(first + (np.arange(count) + 0.5) * (last - first) / count)


_ENERGY_ROWS: Final = 0, _steps(*LOG_ENERGY[::-1], 160)
_POLAR_STEPS: Final = 1, _steps(0, 180, 64)
_AZIMUTH_STEPS: Final = 2, _steps(-180, 180, 128)


class Picture(pg.GraphicsLayout):  # type: ignore[misc]
    def __init__(self, chart: PictureChart) -> None:
        super().__init__()
        self.chart = chart
        self.setContentsMargins(0, 0, 0, 0)
        self.setSpacing(4)

    def _add(self, bottom: str, left: str, powers: str = "") -> tuple[pg.PlotItem, CellRaster]:
        self.addItem(plot := make_plot(bottom, left, powers))
        plot.addItem(image := CellRaster())
        return plot, image


class VelocityCut(Picture):
    def __init__(self, chart: PictureChart) -> None:
        super().__init__(chart)
        self.plot, self._image = self._add("", "")
        self._image.smooth = True
        self.plot.vb.wheelEvent = lambda event, axis=None: chart.zoom(event.delta() / 120)
        self._arrows = {
            colour: (self.plot.plot(antialias=True), pg.ArrowItem(pen=None, brush=colour))
            for colour in (FIELD, FLOW)
        }
        for colour, (shaft, head) in self._arrows.items():
            shaft.setPen(colour, width=1.6)
            self.plot.addItem(head)
        self._sun = pg.ScatterPlotItem(size=11, pen=None, brush=SUN)
        self.plot.addItem(self._sun)
        self.plot.setAspectLocked()
        self._shown: Shown | None = None
        self.plot.vb.sigResized.connect(self._fill_again)

    def _fill_again(self) -> None:
        if self._shown and self in self.chart.panels:
            self.show_cells(self._shown)

    def show_cells(self, shown: Shown) -> None:
        self._shown = shown
        plane, limit = self.chart.plane_of(shown), self.chart.limit_km_s
        self.plot.setVisible(plane is not None)
        if not plane:
            return
        flow = np.nan_to_num(shown.flow_km_s)
        through = flow if self.chart.through_flow else np.zeros(3)
        # It is drawn past the limit, to fill a plot that is not square.
        sides = max(self.plot.vb.width(), 1), max(self.plot.vb.height(), 1)
        half = limit * min(max(sides) / min(sides), 3)

        def sampled(cells: Cells) -> Array:
            return cut(cells.bordered(0), plane, through, half, _CUT_POINTS)

        self._image.show_cells(shown, sampled, QRectF(-half, -half, 2 * half, 2 * half))
        self.plot.setRange(xRange=(-limit, limit), yRange=(-limit, limit), padding=0)
        for side, name in zip(("bottom", "left"), plane.names, strict=True):
            if (axis := self.plot.getAxis(side)).labelText != f"{name} (km/s)":
                axis.setLabel(f"{name} (km/s)")
        self._draw_vectors(shown, plane, flow, limit)

    def _draw_vectors(self, shown: Shown, plane: Plane, flow: Array, limit: float) -> None:
        """Each is as much shorter as it points out of the plane."""
        onto = np.array([plane.across, plane.up])
        with np.errstate(invalid="ignore"):
            along = shown.field_nt * (0.6 * limit / np.linalg.norm(shown.field_nt))
        for colour, ends in ((FIELD, (flow - along, flow + along)), (FLOW, (0 * flow, flow))):
            (shaft, head), (x, y) = self._arrows[colour], np.nan_to_num(onto @ np.array(ends).T)
            shaft.setData(x, y)
            head.setVisible(bool(np.ptp(x) or np.ptp(y)))
            head.setStyle(
                angle=180 - np.degrees(np.arctan2(y[1] - y[0], x[1] - x[0])),
                headLen=10,
                tipAngle=45,
            )
            head.setPos(x[1], y[1])
        sunward = onto[:, :1] * 0.93 * limit
        self._sun.setData(*(sunward if np.hypot(*sunward) > limit / 3 else ([], [])))


class EnergyAndAngle(Picture):
    """Means over the other angle, by solid angle."""

    def __init__(self, chart: PictureChart) -> None:
        super().__init__(chart)
        left, self._by_azimuth = self._add("Azimuth", "Ion energy (eV)", "left")
        right, self._by_polar = self._add("Polar angle", "")
        right.hideAxis("left")
        for column, (plot, span, ticks) in enumerate(
            ((left, (-180, 180), _AZIMUTHS), (right, (0, 180), _POLARS))
        ):
            plot.setRange(xRange=span, yRange=LOG_ENERGY, padding=0)
            plot.getAxis("bottom").setTicks(ticks)
            self.layout.setColumnStretchFactor(column, 2 - column)

    def show_cells(self, shown: Shown) -> None:
        cells, (low, high) = shown.cells, LOG_ENERGY
        by_azimuth = np.average(cells.values, axis=1, weights=np.sin(np.radians(cells.polar_deg)))
        for image, means, steps, left in (
            (self._by_azimuth, by_azimuth, _AZIMUTH_STEPS, -180),
            (self._by_polar, cells.values.mean(axis=2), _POLAR_STEPS, 0),
        ):
            levels = _on_grid(cells, shown.scale.levels(means), _ENERGY_ROWS, steps)
            marked = None
            if shown.marked:
                marked = _on_grid(cells, shown.marked.values.max(3 - steps[0]), _ENERGY_ROWS, steps)
            image.show_levels(
                levels, marked, shown.scale, QRectF(left, low, 180 - left, high - low)
            )


class SkyMaps(Picture):
    """A map of each energy. A click enlarges one, and the wheel then steps through them."""

    _COLUMNS = 4
    _PITCH = np.array([360 + 5 * 360 / 128, 180 + _ABOVE_MAP])
    """In degrees, with room for a gap and for the energy above each map."""

    def __init__(self, chart: PictureChart) -> None:
        super().__init__(chart)
        self.plot, self._image = self._add("Azimuth", "Polar angle")
        self.plot.invertY()
        self.plot.getAxis("bottom").setTicks(_AZIMUTHS)
        self.plot.getAxis("left").setTicks(_POLARS)
        self.plot.vb.wheelEvent, self.plot.vb.mouseClickEvent = self._step, self._enlarge
        self._signs = pg.ScatterPlotItem(brush=None)
        self._energies = [pg.TextItem(anchor=(0.03, 0.84)) for _ in range(CHANNELS)]
        for item in (self._signs, *self._energies):
            self.plot.addItem(item)

    def show_cells(self, shown: Shown) -> None:
        only = self.chart.enlarged
        channels = np.arange(CHANNELS) if only is None else np.array([only])
        rows, columns = (CHANNELS // self._COLUMNS, self._COLUMNS) if only is None else (1, 1)
        corners = np.column_stack(np.divmod(np.arange(len(channels)), columns)[::-1]) * self._PITCH

        def tiled(cells: Cells) -> Array:
            maps = _on_grid(cells, cells.values[channels], _POLAR_STEPS, _AZIMUTH_STEPS)
            maps = np.pad(maps, ((0, 0), (0, 36), (0, 5)), constant_values=np.nan)
            sheet = maps.reshape(rows, columns, *maps.shape[1:]).swapaxes(1, 2)
            return sheet.reshape(rows * maps.shape[1], -1)[::-1]

        width, height = self._PITCH * (columns, rows)
        self._image.show_cells(shown, tiled, QRectF(-180, 0, width, height))
        for side in ("left", "bottom"):
            self.plot.showAxis(side, only is not None)
        top = -1.5 * _ABOVE_MAP if only is None else 0
        self.plot.setRange(xRange=(-180, width - 194), yRange=(top, height - _ABOVE_MAP), padding=0)
        for text, corner, log_energy in zip(
            self._energies, corners, shown.cells.log_energy, strict=False
        ):
            if text.toPlainText() != (words := _energy_text(log_energy)):
                text.setText(words)
            text.setPos(corner[0] - 180, corner[1])
        for text in self._energies:
            text.setVisible(only is None)
        self._draw_signs(shown, corners)

    def _draw_signs(self, shown: Shown, corners: Array) -> None:
        """On a small map the flow's sign would hide the beam."""
        signs = [(shown.field_nt, "o", FIELD), (-shown.field_nt, "x", FIELD)]
        if len(corners) == 1:
            signs.append((shown.flow_km_s, "+", FLOW))
        self._signs.clear()
        for vector, symbol, colour in signs:
            if np.isfinite(vector).all():
                places = corners + look_angles(vector)[::-1]
                size = 12 if len(corners) == 1 else 5
                self._signs.addPoints(
                    pos=places, symbol=symbol, size=size, pen=pg.mkPen(colour, width=size / 6)
                )

    def _enlarge(self, event: Any) -> None:
        at = self.plot.vb.mapSceneToView(event.scenePos())
        column, row = np.array([at.x() + 180, max(at.y() + _ABOVE_MAP, 0)]) // self._PITCH
        chosen = int(row * self._COLUMNS + column)
        self.chart.enlarge(chosen if self.chart.enlarged is None else None)

    def _step(self, event: Any, axis: object = None) -> None:
        if self.chart.enlarged is not None:
            self.chart.enlarge(self.chart.enlarged + int(np.sign(event.delta())))


def _energy_text(log_energy: float) -> str:
    energy_ev = 10**log_energy
    return f"{energy_ev / 1000:.2g}k" if energy_ev >= 999.5 else f"{energy_ev:.0f}"


class Spectrum(Picture):
    """Means over the sky, which lie up to a decade under the cells' own scale."""

    def __init__(self, chart: PictureChart) -> None:
        super().__init__(chart)
        self.addItem(plot := make_plot("Ion energy (eV)", "", "bottom"))
        self.plot, self._bands = plot, Raster()
        plot.addItem(self._bands)
        self._curves = [plot.plot(antialias=True, connect="finite") for _ in range(2)]

    def show_curves(self, curves: Sequence[tuple[Shown, QColor]]) -> None:
        scale, marked = curves[-1][0].scale, curves[-1][0].marked
        low, high = np.subtract(scale.limits, 1 if scale.logarithmic else 0)
        self.plot.setRange(xRange=LOG_ENERGY, yRange=(low, high), padding=0)
        if (axis := self.plot.getAxis("left")).labelText != scale.unit:
            axis.powers = scale.logarithmic
            axis.setLabel(scale.unit)
        for curve in self._curves[len(curves) :]:
            curve.setData([], [])
        for curve, (shown, colour) in zip(self._curves, curves, strict=False):
            values = shown.spectrum
            heights = np.log10(np.maximum(values, 10.0**low)) if scale.logarithmic else values
            curve.setData(shown.cells.log_energy, heights, pen=pg.mkPen(colour, width=2))
        self._bands.setVisible(marked is not None)
        if marked:
            bands = np.append(marked.values.max(axis=(1, 2)), 0)[marked.nearest(*_ENERGY_ROWS)]
            palette = [raster.TRANSPARENT, theme.translucent(MARKED, 0.3).rgba()]
            whole = QRectF(LOG_ENERGY[0], low, np.ptp(LOG_ENERGY), high - low)
            self._bands.show_indices(bands[None, ::-1].astype(np.uint8), palette, whole)
