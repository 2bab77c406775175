"""A distribution as nested shells that can be turned, in velocity space or in energy and angle."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Final

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QColor, QImage, QPainter

from app.window.distribution.displayed_sample import Shown
from app.window.distribution.guides import MARKED, Guides
from app.window.distribution.scene import BOX, Look, Order, Shells
from app.window.widgets import theme
from labeler.arrays import Array

if TYPE_CHECKING:
    from app.window.distribution.picture_chart import PictureChart

_FLOOR: Final = -0.66
_OPACITIES: Final = {1 / 6: 0.07, 2 / 6: 0.13, 3 / 6: 0.28, 4 / 6: 0.6, 5 / 6: 0.96}
"""Of the shell at each level of the colour scale."""
_MOST_PIXELS: Final = 700_000
_PRINTED_SCALE: Final = 4


def shells_of(shown: Shown, look: Look, dark: bool) -> list[Shells]:
    colour_map, clear = pg.colormap.get(shown.scale.colour_map), shown.scale.clear
    levels, found = np.nan_to_num(shown.levels.values, nan=clear), []
    for sign in (1, -1) if clear else (1,):
        strength = np.maximum(sign * (levels - clear) / (1 - clear), 0)
        lowest, peak = max(look.threshold, shown.noise), strength.max()
        kept = [level for level in _OPACITIES if lowest <= level < peak]
        colours = []
        for level in kept:
            colour = colour_map.map(clear + sign * level * (1 - clear), "float")
            # The innermost shell must be plain to see, however faint its ions are.
            opacity = max(_OPACITIES[level], 0.4 if level + 0.2 > peak else 0)
            colour[3] = 1 - (1 - opacity) ** (4 * look.opacity**2)
            if dark:  # The faint shells' own colours would vanish.
                colour += (1 - colour) * (1 - level) ** 2 * [0.3, 0.3, 0.3, 0.06]
            colours.append(colour)
        found.append(Shells(shown.cells.with_values(strength), kept, colours))
    if shown.marked:
        ions = shown.marked.with_values(shown.marked.values * (levels > max(shown.noise, 1 / 6)))
        found.append(Shells(ions, [0.45], [np.array([*QColor(MARKED).getRgbF()[:3], 0.35])]))
    return found


class Volume(pg.GraphicsWidget):  # type: ignore[misc]
    def __init__(self, chart: PictureChart, in_velocity: bool) -> None:
        super().__init__()
        self._chart, self._in_velocity = chart, in_velocity
        self._thread = chart.session.background()
        self._shown: Shown | None = None
        self._drawn: tuple[Shown, Order] | None = None
        self.picture = QImage()
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setFlag(self.GraphicsItemFlag.ItemClipsToShape)

    def show_cells(self, shown: Shown) -> None:
        self._shown = shown
        self._render()

    def _unit(self) -> float:
        """The unit length on the chart. The margins are for the names of the axes."""
        unit = max(min(self.width() / 2 - 22, self.height() / 2 - 12), 10)
        return float(unit if self._in_velocity else (unit - 14) * self._chart.look.zoom)

    def _order(self, shown: Shown, scale: float) -> Order:
        look = self._chart.look
        return Order(
            shells_of(shown, look, self._chart.colours.background.lightness() < 128),
            self._chart.limit_km_s if self._in_velocity else None,
            _FLOOR if self._in_velocity else -BOX[2],
            look.rotation,
            (max(round(self.width() * scale), 1), max(round(self.height() * scale), 1)),
            self._unit() * scale,
        )

    def _render(self) -> None:
        if (shown := self._shown) and self.isVisible() and (area := self.width() * self.height()):
            # Some more pixels than the screen has smooth the outlines.
            wanted = max(self._chart.devicePixelRatioF(), 1.5)
            order = self._order(shown, min(wanted, (_MOST_PIXELS / area) ** 0.5))
            self._chart.renderer.start()
            work = partial(self._chart.renderer.render, order)
            self._thread.submit(work, partial(self._take, shown, order))

    def _take(self, shown: Shown, order: Order, pixels: Array | None) -> None:
        if pixels is None:
            self._chart.redraw()
            return
        self.picture, self._drawn = _image(pixels), (shown, order)
        self.update()
        self._chart.drawn.emit()

    def paint(self, painter: QPainter, *_: object) -> None:
        if not self._drawn:
            return
        (shown, order), chart, picture = self._drawn, self._chart, self.picture
        if chart.printing:
            pixels = chart.renderer.render(order := self._order(shown, _PRINTED_SCALE))
            picture = QImage() if pixels is None else _image(pixels)
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        painter.setFont(theme.small_font())
        whole = QRectF(self.rect())
        unit = order.unit * whole.width() / order.size[0]
        guides = Guides(painter, whole, order, unit, chart.colours)
        guides.draw_behind()
        painter.drawImage(whole, picture)
        guides.draw_in_front(shown)

    def resizeEvent(self, event: object) -> None:
        if not self._chart.printing:
            self._render()

    def mouseDragEvent(self, event: Any) -> None:
        event.accept()
        look, moved = self._chart.look, (event.pos() - event.lastPos()) / 2
        tilt = min(max(look.tilt_deg + moved.y(), 0), 90)
        self._chart.set_look(replace(look, turn_deg=look.turn_deg - moved.x(), tilt_deg=tilt))

    def wheelEvent(self, event: Any) -> None:
        self._chart.zoom(event.delta() / 120)


def _image(pixels: Array) -> QImage:
    image: QImage = pg.functions.ndarray_to_qimage(
        pixels, QImage.Format.Format_RGBA8888_Premultiplied
    )
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
