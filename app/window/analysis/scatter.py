"""Samples as points, linked to the timeline. Drawing costs one pass over them, and the pixels."""

from typing import Final

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QEvent, QPointF, QRectF, QSize, QSizeF, Qt
from PyQt6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPen, QPolygonF, QWheelEvent

from app.window.analysis.colouring import Colouring
from app.window.analysis.context import AnalysisContext
from app.window.analysis.highlight import COLOUR
from app.window.distribution.axes import Axes, round_ticks
from app.window.timeline import raster
from app.window.widgets import theme
from app.window.widgets.controls import Canvas
from app.window.widgets.text import draw_notice
from labeler.arrays import Array, Floats, Indices, Mask

_PICK_RADIUS_PX: Final = 7
_DRAG_PX: Final = 4
_LEFT: Final = Qt.MouseButton.LeftButton


class Points:
    """Some samples at places. They are drawn in a shuffled order, so that no time hides another."""

    def __init__(self, samples: Indices, places: Floats) -> None:
        """`samples` rise, and `places` is (2, N)."""
        self.samples, self.places = samples, places
        order = np.random.default_rng(0).permutation(len(samples))
        self.drawn, self.drawn_at = samples.astype(np.int32)[order], places.take(order, axis=1)
        self.low, self.high = places.min(axis=1), places.max(axis=1)

    def place_of(self, sample: int) -> Array | None:
        index = int(self.samples.searchsorted(sample))
        return self.places[:, index] if sample in self.samples[index : index + 1] else None


class Scatter(Canvas):
    """Hover moves the cursor, a click leaves it, a drag is a lasso, and a right drag pans."""

    same_scale = False

    def __init__(self, context: AnalysisContext, colouring: Colouring) -> None:
        super().__init__()
        self.session, self._highlight, self._colouring = (
            context.session,
            context.highlight,
            colouring,
        )
        self.points: Points | None = None
        self.names, self.notice = ("", ""), ""
        self._samples = self.session.samples
        self._middle, self._half_size = np.zeros(2), np.ones(2)
        self._laid_for: object = None
        self._pixel: Array = np.empty(0, np.int32)
        """For each point as drawn, its pixel; the one past the last for a point out of view."""
        self._owner: Array = np.empty((0, 0), np.int32)
        """For each pixel, the sample on top, or -1."""
        self._picture: QImage | None = None
        self._lasso: list[QPointF] = []
        self._grip = QPointF()
        self.setMouseTracking(True)
        self.setMinimumSize(300, 220)
        self.setCursor(Qt.CursorShape.CrossCursor)
        session, view = self.session, self.session.viewport
        view.cursor_changed.connect(self.update)
        for signal in (view.selection_changed, self._highlight.changed, colouring.changed):
            signal.connect(self.recolour)
        session.timeline_changed.connect(self.recolour)

    def show_points(self, points: Points, names: tuple[str, str]) -> None:
        """For the session's samples as they are now."""
        self.points, self.names, self._samples = points, names, self.session.samples
        self._laid_for = None
        self.fit()

    def show_notice(self, text: str) -> None:
        self.points, self.notice = None, text
        self.update()

    def recolour(self) -> None:
        self._picture = None
        self.update()

    def changeEvent(self, event: QEvent | None) -> None:
        self.recolour()

    def extent(self, points: Points) -> tuple[Array, Array]:
        return points.low, points.high

    def fit(self) -> None:
        if self.points:
            low, high = self.extent(self.points)
            self._middle, self._half_size = (low + high) / 2.0, np.fmax(high - low, 1e-3) * 0.54
            self.update()

    @property
    def live(self) -> Points | None:
        """None once the samples that the points stand for have been replaced."""
        return self.points if self._samples is self.session.samples else None

    @property
    def axes(self) -> Axes:
        rect = QRectF(self.rect()).adjusted(60, self._colouring.key_height(self.width()), -10, -36)
        size, half_size = np.array([rect.width(), rect.height()]), self._half_size
        if self.same_scale:
            half_size = size * (half_size / size).max()
        across, up = np.column_stack([self._middle - half_size, self._middle + half_size]).tolist()
        return Axes(rect, tuple(across), tuple(up))

    def _lay_out(self, points: Points, axes: Axes) -> None:
        if self._laid_for == axes:
            return
        self._laid_for, self._picture = axes, None
        width, height = int(axes.rect.width()), int(axes.rect.height())
        at_origin = Axes(QRectF(0, 0, width, height), axes.across, axes.up)
        x, y = at_origin.x(points.drawn_at[0]), at_origin.y(points.drawn_at[1])
        seen = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        with np.errstate(invalid="ignore"):
            pixel = y.astype(np.int32) * width + x.astype(np.int32)
        self._pixel = np.where(seen, pixel, width * height)
        self._dot = 2 if seen.sum() > 30_000 else 3 if seen.sum() > 3000 else 4
        self._owner = self._on_top(points, slice(None), (height, width))

    def _on_top(self, points: Points, which: slice | Mask, shape: tuple[int, ...]) -> Array:
        top = np.full(shape[0] * shape[1] + 1, -1, np.int32)
        top[self._pixel[which]] = np.arange(len(self._pixel), dtype=np.int32)[which]
        top = top[:-1].reshape(shape)
        for step in range(1, self._dot):
            for grid in (top, top.T):
                turned = grid[::-1] if step % 2 else grid
                turned[1:] = np.maximum(turned[1:], turned[:-1])
        return np.asarray(np.where(top < 0, -1, points.drawn.take(top)))

    def _emphasised(self, points: Points) -> Mask | None:
        if self._highlight.mask is not None:
            return self._highlight.mask.take(points.drawn)
        part = self.session.selected
        return (points.drawn >= part.start) & (points.drawn < part.stop) if part else None

    def _draw_points(self, painter: QPainter, points: Points, corner: QPointF) -> None:
        layers = [(self._owner, 1.0)]
        if (chosen := self._emphasised(points)) is not None:
            layers = [(self._owner, 0.2), (self._on_top(points, chosen, self._owner.shape), 1.0)]
        place = QRectF(corner, QSizeF(*self._owner.shape[::-1]))
        for owner, opacity in layers:
            indices = np.zeros(owner.shape, np.uint8)
            found, palette = self._colouring.of(owner[taken := owner >= 0])
            indices[taken] = found + 1
            painter.setOpacity(opacity)
            raster.draw_indexed(painter, place, indices, [raster.TRANSPARENT, *palette])

    def _render(self, points: Points, axes: Axes) -> QImage:
        """All but the cursor and the lasso, which move too often."""
        rect, scale = QRectF(self.rect()), self.devicePixelRatioF()
        picture = QImage(self.size() * scale, QImage.Format.Format_RGB32)
        picture.setDevicePixelRatio(scale)
        picture.fill(theme.background())
        with QPainter(picture) as painter:
            painter.setFont(theme.small_font())
            across, up = round_ticks(axes.across, rect.width()), round_ticks(axes.up, rect.height())
            axes.draw(painter, across, up, *self.names)
            self._colouring.draw_key(painter, rect)
            painter.setClipRect(axes.rect)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw_under(painter, axes)
            self._draw_points(painter, points, axes.rect.topLeft())
            self.draw_over(painter, axes)
        return picture

    def draw_under(self, painter: QPainter, axes: Axes) -> None:
        """What lies behind the points."""

    def draw_over(self, painter: QPainter, axes: Axes) -> None:
        """What lies on them."""

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        if not (points := self.live):
            draw_notice(painter, rect, self.notice)
            return
        self._lay_out(points, axes := self.axes)
        self._picture = self._picture or self._render(points, axes)
        painter.drawImage(0, 0, self._picture)
        painter.setClipRect(axes.rect)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setBrush(theme.translucent(COLOUR, 0.12))
        painter.setPen(QPen(QColor(COLOUR), 1.5))
        painter.drawPolygon(QPolygonF(self._lasso))
        sample = self.session.cursor_sample
        if sample is not None and (place := points.place_of(sample)) is not None:
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for pen in (QPen(theme.background(), 5), QPen(theme.foreground(), 2)):
                painter.setPen(pen)
                painter.drawEllipse(axes.point(*place), 6, 6)

    def time_at(self, point: QPointF) -> int | None:
        """That of the nearest sample drawn near the point."""
        if not (points := self.live):
            return None
        self._lay_out(points, axes := self.axes)
        at = (point - axes.rect.topLeft()).toPoint()
        left, top = max(at.x() - _PICK_RADIUS_PX, 0), max(at.y() - _PICK_RADIUS_PX, 0)
        near = self._owner[
            top : max(at.y() + _PICK_RADIUS_PX, 0), left : max(at.x() + _PICK_RADIUS_PX, 0)
        ]
        rows, columns = np.nonzero(near >= 0)
        if not len(rows):
            return None
        nearest = np.hypot(rows + top - at.y(), columns + left - at.x()).argmin()
        return int(self._samples.centre[near[rows[nearest], columns[nearest]]])

    def _inside(self, points: Points, lasso: list[QPointF]) -> Mask:
        self._lay_out(points, axes := self.axes)
        stencil = QImage(QSize(*self._owner.shape[::-1]), QImage.Format.Format_Grayscale8)
        stencil.fill(0)
        with QPainter(stencil) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(Qt.GlobalColor.white)
            outline = QPolygonF(lasso).translated(-axes.rect.topLeft())
            painter.drawPolygon(outline, Qt.FillRule.WindingFill)
        filled = np.append(pg.functions.ndarray_from_qimage(stencil) > 0, False)
        mask = np.zeros(len(self._samples), bool)
        mask[points.drawn[filled.take(self._pixel)]] = True
        return mask

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event:
            self._grip = event.position()
            self._lasso = [self._grip] if event.button() == _LEFT else []

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if not event:
            return
        point = event.position()
        if self._lasso:
            self._lasso.append(point)
        elif event.buttons():
            self._middle = self._middle + self.axes.values(self._grip) - self.axes.values(point)
            self._grip = point
        else:
            self.session.viewport.hover(self.time_at(point))
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        lasso, self._lasso = self._lasso, []
        if not (event and lasso and (points := self.live)):
            return
        if any((point - lasso[0]).manhattanLength() > _DRAG_PX for point in lasso):
            mask = self._inside(points, lasso)
            adding = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            before = self._highlight.mask
            self._highlight.show(mask | before if adding and before is not None else mask)
        elif (time := self.time_at(lasso[0])) is not None:
            self.session.viewport.go_to(time)
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        self.fit()

    def leaveEvent(self, event: QEvent | None) -> None:
        self.session.viewport.hover(None)

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        if event:
            factor = 1.25 ** (-event.angleDelta().y() / 120)
            if (self._half_size * factor).min() > 1e-4 and (self._half_size * factor).max() < 1e5:
                about = np.array(self.axes.values(event.position()))
                self._middle, self._half_size = (
                    about + (self._middle - about) * factor,
                    self._half_size * factor,
                )
                self.update()
