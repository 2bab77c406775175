"""The spacecraft's path, coloured by region, among model boundaries: the paper's figure 8."""

from functools import partial
from typing import Final

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPen, QPolygonF
from PyQt6.QtWidgets import QLabel

from app.window.analysis.colouring import Colouring
from app.window.analysis.context import AnalysisContext
from app.window.analysis.scatter import Points, Scatter
from app.window.distribution.axes import Axes
from app.window.widgets import theme
from app.window.widgets.controls import LiveView, NumberBox, choice, row, switch
from labeler.archive.field import EARTH_RADIUS_KM
from labeler.archive.timeline import Timeline
from labeler.arrays import Array
from labeler.classes import UNK
from labeler.crossings.records import Kind
from labeler.physics.boundaries import ABERRATION_DEG, Wind

XY, _, XR = PLANES = ("X–Y", "X–Z", "X–√(Y²+Z²)")
_MOST_PATH_POINTS: Final = 4000
_MIXED: Final = "mixed"


def on_plane(position_re: Array, plane: str) -> Array:
    """(2, N) from (N, 3)."""
    x, y, z = position_re.T
    return np.array([x, np.hypot(y, z) if plane == XR else y if plane == XY else z], np.float32)


def _trace(timeline: Timeline, plane: str) -> tuple[Points | None, Array]:
    """The samples that have a position, and the whole path, which goes on between them."""
    position = timeline.field.position_re(timeline.samples.centre)
    known = np.flatnonzero(np.isfinite(position[:, 0]))
    path = timeline.field.position_km
    path = on_plane(path[:: len(path) // _MOST_PATH_POINTS + 1] / EARTH_RADIUS_KM, plane)
    return Points(known, on_plane(position[known], plane)) if len(known) else None, path


class OrbitView(LiveView):
    def __init__(self, context: AnalysisContext) -> None:
        super().__init__()
        self._session = session = context.session
        self._thread = session.background()
        self._review = context.review
        self.plane, colouring = choice("Plane, in GSE", PLANES), Colouring(session)
        self.marks = switch(
            "Marks", "Mark the crossings, and the samples that the model finds mixed"
        )
        self.marks.setChecked(True)
        self.plot = OrbitPlot(context, colouring)
        self.column.addLayout(row(self.plane, self.marks, None, QLabel("Colour"), colouring.box))
        self.column.addWidget(self.plot, 1)
        wind = row()
        for name, field, unit, limits, step, tip in (
            ("P", "pressure_npa", " nPa", (0.2, 40), 0.2, "The wind's dynamic pressure"),
            ("Bz", "bz_nt", " nT", (-20, 20), 1, "The wind's Bz, in GSM"),
            ("Mach", "mach", "", (1.5, 20), 0.5, "The wind's fast magnetosonic Mach number"),
        ):
            box = NumberBox()
            box.setRange(*limits)
            box.setDecimals(1)
            box.setSingleStep(step)
            box.setSuffix(unit)
            box.setValue(getattr(Wind, field))
            box.setAccessibleName(tip)
            box.setToolTip(f"{tip}, for the model boundaries")
            box.valueChanged.connect(partial(self.plot.set_wind, field))
            wind.addWidget(QLabel(name))
            wind.addWidget(box, 1)
        self.column.addLayout(wind)
        self.follow(self._lay_out, session.timeline_changed, self.plane.currentIndexChanged)
        self.follow(self._mark, self._review.crossings_changed, self.marks.toggled)

    def _lay_out(self) -> None:
        timeline, plane = self._session.timeline, self.plane.currentText()

        def show(traced: tuple[Points | None, Array]) -> None:
            points, self.plot.path = traced
            self.plot.plane = plane
            if timeline is not self._session.timeline:
                return
            if points:
                self.plot.show_points(points, ("X GSE (Re)", f"{plane[2:]} GSE (Re)"))
                self._mark()
            else:
                self.plot.show_notice(
                    "No position is known for these samples. It comes from whole FGM files."
                )

        self.plot.show_notice("")
        self._thread.submit(partial(_trace, timeline, plane), show)

    def _mark(self) -> None:
        plot, predictions = self.plot, self._session.predictions
        plot.marks = {}
        if (points := plot.live) and self.marks.isChecked():
            mixed = ((predictions.codes == UNK) & predictions.valid).take(points.samples)
            plot.marks[_MIXED] = points.places[:, mixed]
            crossings = self._review.search.crossings
            for kind in Kind:
                places = [each.position_re for each in crossings if each.kind == kind]
                plot.marks[kind] = on_plane(np.reshape(places, (-1, 3)), plot.plane)
        plot.recolour()


class OrbitPlot(Scatter):
    same_scale = True

    def __init__(self, context: AnalysisContext, colouring: Colouring) -> None:
        super().__init__(context, colouring)
        self.plane, self.wind = XY, Wind()
        self.path: Array = np.empty((2, 0))
        self.marks: dict[str, Array] = {}
        """(2, N) places of the mixed samples, and of each kind of crossing."""

    def set_wind(self, field: str, value: float) -> None:
        self.wind = Wind(**vars(self.wind) | {field: value})
        self.recolour()

    def extent(self, points: Points) -> tuple[Array, Array]:
        """The Earth and the shock's nose are always in view."""
        return np.fmin(points.low, (-3, -3)), np.fmax(points.high, (16, 3))

    def boundaries(self) -> list[Array]:
        """The magnetopause and the bow shock, as (2, N) cuts through the plane."""
        angle = np.radians(np.linspace(0 if self.plane == XR else -150, 150, 151))
        turned = angle - np.radians(ABERRATION_DEG) * (self.plane == XY)
        direction = np.array([np.cos(turned), np.sin(turned)])
        return [model(angle) * direction for model in (self.wind.magnetopause, self.wind.bow_shock)]

    def draw_under(self, painter: QPainter, axes: Axes) -> None:
        painter.setPen(QPen(theme.rule(), 1.2))
        painter.drawPoints(axes.line(*self.path))
        styles = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine
        for curve, style in zip(self.boundaries(), styles, strict=True):
            painter.setPen(QPen(theme.faint_foreground(), 1, style))
            painter.drawPolyline(axes.line(*curve))
        earth = axes.box((-1, 1), (-1, 1))
        painter.setPen(QPen(theme.foreground(), 1))
        painter.setBrush(QColor("white"))
        painter.drawEllipse(earth)
        painter.setBrush(QColor("#20242a"))
        painter.drawPie(earth, 90 * 16, 180 * 16)

    def draw_over(self, painter: QPainter, axes: Axes) -> None:
        for kind, places in self.marks.items():
            # Marks that would fall on one another are drawn once.
            pixels = np.rint(axes.x(places[0]) / 3) + 1j * np.rint(axes.y(places[1]) / 3)
            for pixel in np.unique(pixels[np.isfinite(pixels)] * 3).tolist():
                if axes.rect.contains(at := QPointF(pixel.real, pixel.imag)):
                    _draw_mark(painter, at, kind)
        self._draw_key(painter, axes.rect)

    def _draw_key(self, painter: QPainter, rect: QRectF) -> None:
        entries = [
            ("Magnetopause", Qt.PenStyle.SolidLine, Kind.MAGNETOPAUSE),
            ("Bow shock", Qt.PenStyle.DashLine, Kind.BOW_SHOCK),
            *([("Mixed sample", Qt.PenStyle.NoPen, _MIXED)] if self.marks else []),
        ]
        width = painter.fontMetrics().horizontalAdvance(entries[0][0]) + 58
        box = QRectF(rect.right() - width - 2, rect.top() + 2, width, 16 * len(entries) + 6)
        painter.fillRect(box, theme.translucent(theme.background(), 0.85))
        for number, (name, style, kind) in enumerate(entries):
            left = box.topLeft() + QPointF(5, 11 + 16 * number)
            painter.setPen(QPen(theme.faint_foreground(), 1, style))
            painter.drawLine(left, left + QPointF(22, 0))
            if self.marks:
                _draw_mark(painter, left + QPointF(34, 0), kind)
            painter.setPen(theme.foreground())
            painter.drawText(left + QPointF(46, 4), name)


def _draw_mark(painter: QPainter, at: QPointF, kind: str) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor("#b0409f") if kind == _MIXED else theme.foreground(), 1.1))
    if kind == _MIXED:
        painter.drawEllipse(at, 3.5, 3.5)
    else:
        shock = kind == Kind.BOW_SHOCK
        corners = [(0, -5), (4.5, 3), (-4.5, 3)] if shock else [(0, -5), (4, 0), (0, 5), (-4, 0)]
        painter.drawPolygon(QPolygonF(at + QPointF(*corner) for corner in corners))
