"""Samples as points, linked to the timeline. Drawing costs one pass over them, and the pixels."""

from typing import Any, Final

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QEvent, QPointF, QRectF, Qt
from PyQt6.QtGui import QImage, QMouseEvent, QPainter, QPolygonF

from app.window.analysis.colouring import Colouring
from app.window.analysis.context import AnalysisContext
from app.window.analysis.highlight import COLOUR
from app.window.timeline import raster
from app.window.widgets import theme
from app.window.widgets.chart import Chart, Raster
from labeler.arrays import Array, Floats, Indices, Mask

_PICK_RADIUS_PX: Final = 7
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


class Pixels:
    """Where points fall in a range that is drawn at a size. Rows count from the bottom."""

    def __init__(self, points: Points, rect: QRectF, width: int, height: int) -> None:
        self.points, self.rect, self.shape = points, rect, (height, width)
        x, y = self._at(*points.drawn_at)
        seen = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        with np.errstate(invalid="ignore"):
            pixel = y.astype(np.int32) * width + x.astype(np.int32)
        self._pixel = np.where(seen, pixel, width * height)
        self._dot = 2 if seen.sum() > 30_000 else 3 if seen.sum() > 3000 else 4
        self.owner = self.on_top(slice(None))

    def _at(self, x: Any, y: Any) -> tuple[Any, Any]:
        rect, (height, width) = self.rect, self.shape
        return (x - rect.x()) * (width / rect.width()), (y - rect.y()) * (height / rect.height())

    def on_top(self, which: slice | Mask) -> Array:
        """For each pixel, the sample that covers it, or -1."""
        top = np.full(np.prod(self.shape) + 1, -1, np.int32)
        top[self._pixel[which]] = np.arange(len(self._pixel), dtype=np.int32)[which]
        top = top[:-1].reshape(self.shape)
        for step in range(1, self._dot):
            for grid in (top, top.T):
                turned = grid[::-1] if step % 2 else grid
                turned[1:] = np.maximum(turned[1:], turned[:-1])
        return np.asarray(np.where(top < 0, -1, self.points.drawn.take(top)))

    def nearest(self, place: QPointF) -> int | None:
        """The sample that is drawn nearest to a place, if any is near."""
        at = np.array(self._at(place.x(), place.y()), int)[::-1]
        low, high = (np.maximum(at + each, 0) for each in (-_PICK_RADIUS_PX, _PICK_RADIUS_PX))
        near = np.argwhere(self.owner[low[0] : high[0], low[1] : high[1]] >= 0) + low
        return int(self.owner[*near[np.hypot(*(near - at).T).argmin()]]) if len(near) else None

    def inside(self, outline: Array) -> Indices:
        """The samples within (N, 2) places."""
        stencil = QImage(*self.shape[::-1], QImage.Format.Format_Grayscale8)
        stencil.fill(0)
        with QPainter(stencil) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(Qt.GlobalColor.white)
            corners = QPolygonF(map(QPointF, *self._at(*outline.T), strict=True))
            painter.drawPolygon(corners, Qt.FillRule.WindingFill)
        filled = np.append(pg.functions.ndarray_from_qimage(stencil) > 0, False)
        return np.asarray(self.points.drawn[filled.take(self._pixel)])


class Scatter(Chart):
    """Hover moves the cursor, a click leaves it, a drag is a lasso, and a right drag pans."""

    def __init__(self, context: AnalysisContext, colouring: Colouring) -> None:
        super().__init__()
        self.session = session = context.session
        self._highlight, self._colouring = context.highlight, colouring
        self.points: Points | None = None
        self.key = ""
        """Rich text that follows the colours in the heading."""
        self._samples = session.samples
        self._pixels: Pixels | None = None
        self._coloured = False
        self._outline: list[tuple[float, float]] = []
        self.view = pg.ViewBox(enableMenu=False)
        self.view.mouseDragEvent, self.view.mouseClickEvent = self._drag, self._click
        self.view.setLimits(minXRange=1e-3, minYRange=1e-3, maxXRange=1e5, maxYRange=1e5)
        self.plot = self.add_plot("", "", view=self.view)
        self._all, self._chosen = Raster(), Raster()
        self._lasso = pg.PlotCurveItem(pen=pg.mkPen(COLOUR, width=1.5), antialias=True)
        self._ring = pg.ScatterPlotItem(brush=None, size=12)
        for height, item in enumerate((self._all, self._chosen, self._lasso, self._ring), 1):
            item.setZValue(10 * height)
            self.plot.addItem(item)
        self.setCursor(Qt.CursorShape.CrossCursor)
        session.viewport.cursor_changed.connect(self._move_ring)
        changes = self._highlight.changed, colouring.changed, session.viewport.selection_changed
        for signal in (*changes, session.timeline_changed):
            signal.connect(self.recolour)
        self.scene().sigPrepareForPaint.connect(self._colour)

    def show_points(self, points: Points, names: tuple[str, str]) -> None:
        """For the session's samples as they are now."""
        self.points, self._samples = points, self.session.samples
        for side, name in zip(("bottom", "left"), names, strict=True):
            self.plot.setLabel(side, name)
        self.show_notice(None)
        self.recolour()
        self.fit()

    def show_notice(self, text: str | None) -> None:
        self.points = self.points if text is None else None
        super().show_notice(text)

    def recolour(self) -> None:
        self._coloured = False
        if self.live:
            self.set_heading(f"{self._colouring.key()} {self.key}")
        self._move_ring()
        self._all.update()

    def restyle(self) -> None:
        super().restyle()
        self._move_ring()

    def extent(self, points: Points) -> tuple[Array, Array]:
        return points.low, points.high

    def fit(self) -> None:
        if self.points:
            self.view.setRange(None, *np.transpose(self.extent(self.points)).tolist(), padding=0.04)

    @property
    def live(self) -> Points | None:
        """None once the samples that the points stand for have been replaced."""
        return self.points if self._samples is self.session.samples else None

    def _laid_out(self) -> Pixels | None:
        if not (points := self.live):
            return None
        size = max(int(self.view.width()), 1), max(int(self.view.height()), 1)
        wanted, old = (points, self.view.viewRect(), size[::-1]), self._pixels
        if not old or (old.points, old.rect, old.shape) != wanted:
            self._pixels, self._coloured = Pixels(points, self.view.viewRect(), *size), False
        return self._pixels

    def _emphasised(self, points: Points) -> Mask | None:
        if self._highlight.mask is not None:
            return self._highlight.mask.take(points.drawn)
        part = self.session.selected
        return (points.drawn >= part.start) & (points.drawn < part.stop) if part else None

    def _colour(self) -> None:
        """Just before painting, so that many changes cost one picture."""
        self.view.prepareForPaint()
        if not (pixels := self._laid_out()) or self._coloured:
            return
        self._coloured, chosen = True, self._emphasised(pixels.points)
        self._all.setOpacity(1 if chosen is None else 0.2)
        self._chosen.setVisible(chosen is not None)
        layers = [pixels.owner] if chosen is None else [pixels.owner, pixels.on_top(chosen)]
        for image, owner in zip((self._all, self._chosen), layers, strict=False):
            indices = np.zeros(owner.shape, np.uint8)
            found, palette = self._colouring.of(owner[taken := owner >= 0])
            indices[taken] = found + 1
            image.show_indices(indices[::-1], [raster.TRANSPARENT, *palette], pixels.rect)

    def _move_ring(self) -> None:
        sample, points = self.session.cursor_sample, self.live
        place = points.place_of(sample) if points and sample is not None else None
        self._ring.setVisible(place is not None and not self.printing)
        if place is not None and self.isVisible():
            pens = pg.mkPen(theme.background(), width=5), pg.mkPen(theme.foreground(), width=2)
            self._ring.setData(pos=np.array([place, place]), pen=list(pens), brush=None)

    def _time_at(self, point: QPointF) -> int | None:
        pixels = self._laid_out()
        sample = pixels.nearest(self.view.mapSceneToView(point)) if pixels else None
        return None if sample is None else int(self._samples.centre[sample])

    def _drag(self, event: Any, axis: int | None = None) -> None:
        event.accept()
        last, now = map(self.view.mapSceneToView, (event.lastScenePos(), event.scenePos()))
        if event.button() != _LEFT or axis is not None:
            self.view.translateBy(last - now)
            return
        if event.isStart():
            first = self.view.mapSceneToView(event.buttonDownScenePos())
            self._outline = [(first.x(), first.y())]
        self._outline.append((now.x(), now.y()))
        outline = np.array([*self._outline, self._outline[0]])
        self._lasso.setData(*outline[: 0 if event.isFinish() else None].T)
        if event.isFinish() and (pixels := self._laid_out()):
            adding = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            before = self._highlight.mask if adding else None
            mask = np.zeros(len(self._samples), bool) if before is None else before.copy()
            mask[pixels.inside(outline)] = True
            self._highlight.show(mask)

    def _click(self, event: Any) -> None:
        if event.double():
            self.fit()
        elif event.button() == _LEFT and (time := self._time_at(event.scenePos())) is not None:
            self.session.viewport.go_to(time)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if not event.buttons():
            self.session.viewport.hover(self._time_at(event.position()))

    def leaveEvent(self, event: QEvent | None) -> None:
        self.session.viewport.hover(None)
