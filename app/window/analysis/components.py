"""The variance that each principal component explains, and the component's own shape."""

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QHBoxLayout, QWidget

from app.window.analysis.context import AnalysisContext
from app.window.distribution.displayed_sample import Shown
from app.window.distribution.picture_chart import BOX, PictureChart
from app.window.distribution.scene import Scale
from app.window.widgets import theme
from app.window.widgets.chart import Chart
from labeler.analysis.cells import Cells
from labeler.analysis.pca import Components
from labeler.analysis.sample_map import SPECTRUM_EV
from labeler.ions import SHAPE


class ComponentView(QWidget):
    def __init__(self, context: AnalysisContext, count: int) -> None:
        super().__init__()
        self._session, self._count = context.session, count
        self._found: Components | None = None
        self._on_energies, self.chosen = False, 0
        self._variances, self._flat = Chart(), Chart()
        self._variances.setFixedWidth(130)
        self._variances.setToolTip("The variance that each component explains. Click one.")
        self._variances.setCursor(Qt.CursorShape.PointingHandCursor)
        self._bar_plot = self._variances.add_plot("", "")
        self._bar_plot.hideAxis("bottom")
        self._bar_plot.invertY()
        self._bar_plot.setRange(xRange=(0, 1), yRange=(-0.5, count - 0.5), padding=0)
        self._bar_plot.vb.mouseClickEvent = self._pick
        self._bars = pg.BarGraphItem(x0=0, y=np.arange(count), height=0.7, width=0, pen=(0,) * 4)
        self._bar_plot.addItem(self._bars)
        self._plot = self._flat.add_plot("", "Weight")
        self._curve = self._plot.plot(antialias=True)
        self.volume = PictureChart(context.session, context.renderer)
        line = QHBoxLayout(self)
        line.setContentsMargins(0, 0, 0, 0)
        line.setSpacing(0)
        for chart in (self._variances, self._flat, self.volume):
            line.addWidget(chart)

    def show_components(self, found: Components | None, *, on_energies: bool = False) -> None:
        self._found, self._on_energies = found, on_energies
        solid = found is not None and found.axes.shape[1] == math.prod(SHAPE)
        for chart, wanted in ((self._flat, not solid), (self.volume, solid)):
            chart.setVisible(wanted)
        for chart in (self._variances, self._flat):
            chart.show_notice(None if found else "")
        if not found:
            return
        explained = found.explained[: self._count]
        names = [(n, f"PC{n + 1} {fraction:.1%}") for n, fraction in enumerate(explained)]
        self._bar_plot.getAxis("left").setTicks([names])
        inks = [theme.accent() if n == self.chosen else theme.rule() for n in range(self._count)]
        self._bars.setOpts(width=explained, brushes=inks)
        (self._show_volume if solid else self._show_curve)(found)

    def _pick(self, event: Any) -> None:
        row = self._bar_plot.vb.mapSceneToView(event.scenePos()).y()
        self.chosen = min(max(round(row), 0), self._count - 1)
        self.show_components(self._found, on_energies=self._on_energies)

    def _show_curve(self, found: Components) -> None:
        weights, axis = found.axes[self.chosen], self._plot.getAxis("bottom")
        axis.powers = self._on_energies
        axis.setLabel("Ion energy (eV)" if self._on_energies else "Unit of the embedding")
        places = np.log10(SPECTRUM_EV) if self._on_energies else np.arange(len(weights)) + 1
        self._curve.setData(places, weights, pen=pg.mkPen(theme.accent(), width=2))
        limit = 1.1 * float(np.abs(weights).max())
        self._plot.setRange(xRange=places[[0, -1]], yRange=(-limit, limit), padding=0)

    def _show_volume(self, found: Components) -> None:
        """A component is over channels, which are drawn at the commonest table's energies."""
        weights, timeline = found.axes[self.chosen].reshape(SHAPE), self._session.timeline
        energy_ev = timeline.tables_ev[np.bincount(timeline.table[found.rows]).argmax()]
        angles = ((np.arange(bins) + 0.5) * 180 / SHAPE[1] for bins in SHAPE[1:])
        cells = Cells.of(weights / np.abs(weights).max(), energy_ev, *angles)
        scale = Scale(f"PC{self.chosen + 1}", "Relative weight", (-1, 1), logarithmic=False)
        self.volume.show_cells([Shown("", scale, cells, weights.mean(axis=(1, 2)))], BOX, False)
