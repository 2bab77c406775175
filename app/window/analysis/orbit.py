"""The spacecraft's path, coloured by region, among model boundaries: the paper's figure 8."""

from functools import partial
from typing import Final

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QGraphicsEllipseItem, QLabel

from app.window.analysis.colouring import Colouring
from app.window.analysis.context import AnalysisContext
from app.window.analysis.scatter import Points, Scatter
from app.window.widgets.chart import key_text
from app.window.widgets.controls import LiveView, NumberBox, choice, row, switch
from labeler.archive.timeline import Timeline
from labeler.arrays import Array
from labeler.classes import UNK
from labeler.crossings.records import Kind
from labeler.physics.boundaries import ABERRATION_DEG, Wind

XY, _, XR = PLANES = ("X–Y", "X–Z", "X–√(Y²+Z²)")
_MOST_PATH_POINTS: Final = 4000
_MIXED, _MIXED_COLOUR = "mixed", "#b0409f"
_MARK_SPACING_RE: Final = 0.15
_SIGNS: Final = {
    Kind.MAGNETOPAUSE: ("d", "── ◇", "Magnetopause"),
    Kind.BOW_SHOCK: ("t1", "╌╌ △", "Bow shock"),
    _MIXED: ("o", "○", "Mixed sample"),
}


def on_plane(position_re: Array, plane: str) -> Array:
    """(2, N) from (N, 3)."""
    x, y, z = position_re.T
    return np.array([x, np.hypot(y, z) if plane == XR else y if plane == XY else z], np.float32)


def _trace(timeline: Timeline, plane: str) -> tuple[Points | None, Array]:
    """The samples that have a position, and the whole path, which goes on between them."""
    position = timeline.field.position_re(timeline.samples.centre[:])
    known = np.flatnonzero(np.isfinite(position[:, 0]))
    times = timeline.field.position_epoch
    if len(times):  # Even steps have no position in a gap, which breaks the line there.
        times = np.linspace(times[0], times[-1], _MOST_PATH_POINTS).astype(np.int64)
    path = on_plane(timeline.field.position_re(times), plane)
    return Points(known, on_plane(position[known], plane)) if len(known) else None, path


class OrbitView(LiveView):
    def __init__(self, context: AnalysisContext) -> None:
        super().__init__()
        self._session = session = context.session
        self._thread = session.background()
        self._crossings = context.crossings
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
        self.follow(self._mark, self._crossings.changed, self.marks.toggled)

    def _lay_out(self) -> None:
        timeline, plane = self._session.timeline, self.plane.currentText()

        def show(traced: tuple[Points | None, Array]) -> None:
            points, path = traced
            self.plot.path.setData(*path)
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
            crossings = self._crossings.search.crossings
            for kind in Kind:
                places = [each.position_re for each in crossings if each.kind == kind]
                plot.marks[kind] = on_plane(np.reshape(places, (-1, 3)), plot.plane)
        plot.restyle()


class OrbitPlot(Scatter):
    def __init__(self, context: AnalysisContext, colouring: Colouring) -> None:
        super().__init__(context, colouring)
        self.plane, self.wind = XY, Wind()
        self.marks: dict[str, Array] = {}
        """(2, N) places of the mixed samples, and of each kind of crossing."""
        self.view.setAspectLocked()
        self.path = self.plot.plot(connect="finite")
        self._models = [self.plot.plot(antialias=True) for _ in range(2)]
        earth, night = QGraphicsEllipseItem(-1, -1, 2, 2), QGraphicsEllipseItem(-1, -1, 2, 2)
        night.setStartAngle(90 * 16)
        night.setSpanAngle(180 * 16)
        for half, colour in ((earth, "white"), (night, "#20242a")):
            half.setBrush(pg.mkBrush(colour))
            half.setPen(pg.mkPen("#808080"))
            self.plot.addItem(half)
        self._signs = {kind: pg.ScatterPlotItem() for kind in _SIGNS}
        for item in self._signs.values():
            item.setZValue(25)
            self.plot.addItem(item)

    def set_wind(self, field: str, value: float) -> None:
        self.wind = Wind(**vars(self.wind) | {field: value})
        self.restyle()

    def extent(self, points: Points) -> tuple[Array, Array]:
        """The Earth and the shock's nose are always in view."""
        return np.fmin(points.low, (-1, -1)) - 1, np.fmax(points.high, (16, 3)) + 1

    def boundaries(self) -> list[Array]:
        """The magnetopause and the bow shock, as (2, N) cuts through the plane."""
        angle = np.radians(np.linspace(0 if self.plane == XR else -150, 150, 151))
        turned = angle - np.radians(ABERRATION_DEG) * (self.plane == XY)
        direction = np.array([np.cos(turned), np.sin(turned)])
        return [model(angle) * direction for model in (self.wind.magnetopause, self.wind.bow_shock)]

    def restyle(self) -> None:
        super().restyle()
        colours, styles = self.colours, (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine)
        self.path.setPen(colours.rule)
        for item, curve, style in zip(self._models, self.boundaries(), styles, strict=True):
            item.setData(*curve, pen=pg.mkPen(colours.faint, style=style))
        keys = []
        for kind, (symbol, sign, name) in _SIGNS.items():
            ink = _MIXED_COLOUR if kind == _MIXED else colours.foreground
            places = self.marks.get(kind, np.empty((2, 0)))
            if kind == _MIXED:  # There may be many thousands, so those that overlap are drawn once.
                spots = np.round(np.array([1, 1j]) @ places / _MARK_SPACING_RE)
                places = places[:, np.unique(spots, return_index=True)[1]]
            x, y = places
            self._signs[kind].setData(x, y, symbol=symbol, size=8, pen=pg.mkPen(ink), brush=None)
            if kind != _MIXED or len(x):
                keys.append(key_text([(name, ink)], sign if self.marks else sign.partition(" ")[0]))
        self.key = "<br>" + " &nbsp; ".join(keys)
        self.recolour()
