"""A distribution as a volume that can be turned, with its axes and colour bar."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QEvent, QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PyQt6.QtWidgets import QWidget

from app.window.distribution.axes import BAR_WIDTH, draw_bar
from app.window.distribution.box_axes import draw_box
from app.window.distribution.marks import Mark, draw_marks
from app.window.distribution.projections import draw_projections
from app.window.distribution.render_client import NoOpenGL, RenderClient
from app.window.distribution.scene import FLUX, Look, Order, Scale
from app.window.state.session import Session
from app.window.timeline import raster
from app.window.widgets import theme
from app.window.widgets.text import draw_notice
from labeler.arrays import Array, Floats

_MOST_PIXELS_ACROSS = 420
"""The volume has 32 cells across, so more pixels would only cost time."""


class VolumeView(QWidget):
    drawn = pyqtSignal()
    """A new picture is ready."""
    adjusted = pyqtSignal()

    def __init__(self, session: Session, first: "VolumeView | None" = None) -> None:
        """A further view shares the renderer of the `first`."""
        super().__init__()
        self.look, self.scale, self._first = Look(), FLUX, first
        self.marks: list[Mark] = []
        self.levels: Floats | None = None
        self.picture: QImage | None = None
        self.no_opengl = ""
        """Why projections are shown instead."""
        self._notice = ""
        self._pictured = self.look
        self._grip = QPointF()
        self._thread = session.background()
        self._client: RenderClient | None = None
        self.setMinimumSize(260, 180)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setAccessibleName("Ion distribution in 3D")
        self.setToolTip(
            "Angles are look directions. Drag to turn, wheel to zoom, double-click to reset."
        )
        session.closing.connect(self._close)

    def _close(self) -> None:
        if self._client:
            self._client.close()

    def warm_up(self) -> RenderClient:
        if self._first:
            return self._first.warm_up()
        self._client = self._client or RenderClient()
        return self._client

    def show_levels(self, levels: Floats, scale: Scale = FLUX) -> None:
        """(energy, theta, phi) from 0 to 1, in the box's order: see `scene.in_box`."""
        self.levels, self.scale = levels, scale
        self._render()

    def show_notice(self, text: str) -> None:
        self._thread.drop()
        self.levels, self.picture, self._notice = None, None, text
        self.update()

    def adjust(self, **changes: Any) -> None:
        if (look := replace(self.look, **changes)) != self.look:
            self.look = look
            self._render()
            self.adjusted.emit()

    def _stage(self) -> QRectF:
        return QRectF(0, 0, self.width() - BAR_WIDTH, self.height())

    def _render(self) -> None:
        if self.levels is None or self.no_opengl or not self.isVisible():
            self.update()
            return
        stage, look = self._stage(), self.look
        scale = min(
            self.devicePixelRatioF(), _MOST_PIXELS_ACROSS / min(stage.width(), stage.height())
        )
        colour_map, clear = pg.colormap.get(self.scale.colour_map), self.scale.clear
        colours = colour_map.getLookupTable(nPts=64, alpha=True, mode="float")
        colours[:, 3] = look.alpha(np.abs(np.linspace(0, 1, len(colours)) - clear) / (1 - clear))
        size = round(stage.width() * scale), round(stage.height() * scale)
        matrix = look.matrix(stage.width(), stage.height()) @ np.diag([scale, scale, 1, 1])
        order = Order(self.levels, colours, matrix, size, theme.background().name())
        client = self.warm_up()

        def render() -> Array | str:
            try:
                return client.render(order)
            except NoOpenGL as reason:
                return str(reason)

        self._thread.submit(render, lambda result: self._take(result, look))

    def _take(self, result: Array | str, look: Look) -> None:
        if isinstance(result, str):
            self.no_opengl = self.no_opengl or result
        else:
            self.picture = pg.functions.ndarray_to_qimage(result, QImage.Format.Format_RGBX8888)
            self._pictured = look
        self.update()
        self.drawn.emit()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        stage, palette = self._stage(), raster.colour_map(self.scale.colour_map)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.background())
            painter.setFont(theme.small_font())
            if self.levels is None:
                draw_notice(painter, QRectF(self.rect()), self._notice)
                return
            draw_bar(painter, stage.adjusted(0, 16, -2, -68 if self.no_opengl else -32), self.scale)
            if self.no_opengl:
                flat = stage.adjusted(0, 0, 0, -34)
                draw_projections(painter, flat, self.levels, palette, self.marks, self.scale.clear)
                under = QRectF(0, stage.bottom() - 34, self.width(), 34)
                draw_notice(painter, under, f"Projections, as 3D needs OpenGL: {self.no_opengl}")
                return
            painter.setClipRect(stage)
            if self.picture:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(stage, self.picture)
            matrix = self._pictured.matrix(stage.width(), stage.height())
            draw_box(painter, matrix)
            if self.marks:
                draw_marks(painter, matrix, self.marks)

    def event(self, event: QEvent | None) -> bool:
        if event and event.type() in (QEvent.Type.Show, QEvent.Type.PaletteChange):
            self._render()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._render()

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event:
            self._grip = event.position()

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event:
            moved, self._grip = (event.position() - self._grip) / 2, event.position()
            tilt = min(max(self.look.tilt_deg + moved.y(), 0), 90)
            self.adjust(turn_deg=self.look.turn_deg - moved.x(), tilt_deg=tilt)

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        self.adjust(turn_deg=Look.turn_deg, tilt_deg=Look.tilt_deg, zoom=Look.zoom)

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        if event:
            self.adjust(
                zoom=min(max(self.look.zoom * 1.1 ** (event.angleDelta().y() / 120), 0.5), 4)
            )
