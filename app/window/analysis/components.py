"""The variance that each principal component explains, and the component's own shape."""

import numpy as np
from PyQt6.QtCore import QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QMouseEvent, QPainter, QPen
from PyQt6.QtWidgets import QHBoxLayout, QStackedWidget, QWidget

from app.window.analysis.context import AnalysisContext
from app.window.distribution.axes import Axes, decade_ticks, round_ticks
from app.window.distribution.scene import Scale, in_box
from app.window.distribution.volume import VolumeView
from app.window.widgets import theme
from app.window.widgets.controls import Canvas
from labeler.analysis.pca import Components
from labeler.analysis.sample_map import SPECTRUM_EV
from labeler.arrays import Array
from labeler.ions import SHAPE


class ComponentView(QWidget):
    def __init__(self, context: AnalysisContext, count: int) -> None:
        super().__init__()
        self._session = context.session
        self._found: Components | None = None
        self.variance_bars, self._curve = VarianceBars(count), Curve()
        self.volume = VolumeView(context.session, context.pane.volume)
        self.volume.adjust(threshold=0.15, opacity=0.3)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._curve)
        self._pages.addWidget(self.volume)
        line = QHBoxLayout(self)
        line.setContentsMargins(0, 0, 0, 0)
        line.setSpacing(0)
        line.addWidget(self.variance_bars)
        line.addWidget(self._pages, 1)
        self.variance_bars.picked.connect(self._show_shape)

    def show_components(self, found: Components | None, *, on_energies: bool = False) -> None:
        self._found, self._curve.on_energies = found, on_energies
        self.variance_bars.explained = found.explained if found else np.empty(0)
        self._show_shape()

    def _show_shape(self) -> None:
        weights = self._found.axes[self.variance_bars.chosen] if self._found else np.empty(0)
        solid = weights.size == np.prod(SHAPE)
        self._pages.setCurrentWidget(self.volume if solid else self._curve)
        self._curve.weights = weights
        self.update()
        if solid and self._found:
            # A component is over channels, which are drawn at the commonest table's energies.
            timeline = self._session.timeline
            energy_ev = timeline.tables_ev[np.bincount(timeline.table[self._found.rows]).argmax()]
            cells = in_box(weights.reshape(SHAPE) / np.abs(weights).max(), energy_ev)
            scale = Scale(
                f"PC{self.variance_bars.chosen + 1}, relative", (-1, 1), logarithmic=False
            )
            self.volume.show_levels(scale.levels(cells), scale)


class VarianceBars(Canvas):
    """A bar for each component. A click picks one."""

    picked = pyqtSignal()

    def __init__(self, count: int) -> None:
        super().__init__()
        self._count, self.chosen = count, 0
        self.explained: Array = np.empty(0)
        self.setFixedWidth(120)
        self.setToolTip("The fraction of the variance that each component explains. Click one.")
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def _step(self) -> float:
        return min((self.height() - 8) / self._count, 26)

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        for number, fraction in enumerate(self.explained[: self._count].tolist()):
            line = QRectF(8, 4 + number * self._step(), rect.width() - 12, self._step() - 2)
            painter.fillRect(line, theme.grid())
            bar = line.adjusted(0, 0, (fraction - 1) * line.width(), 0)
            painter.fillRect(bar, theme.translucent(theme.accent(), 0.45))
            if number == self.chosen:
                painter.setPen(theme.accent())
                painter.drawRect(line)
            painter.setPen(theme.foreground())
            words, middle = line.adjusted(4, 0, -4, 0), Qt.AlignmentFlag.AlignVCenter
            painter.drawText(words, middle, f"PC{number + 1}")
            painter.drawText(words, middle | Qt.AlignmentFlag.AlignRight, f"{fraction:.1%}")

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event:
            self.chosen = int(
                np.clip((event.position().y() - 4) / self._step(), 0, self._count - 1)
            )
            self.picked.emit()


class Curve(Canvas):
    """A component of spectra or of embeddings."""

    def __init__(self) -> None:
        super().__init__()
        self.weights: Array = np.empty(0)
        self.on_energies = False

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        if not len(self.weights):
            return
        places = np.log10(SPECTRUM_EV) if self.on_energies else np.arange(len(self.weights)) + 1
        limit = 1.1 * float(np.abs(self.weights).max())
        axes = Axes(rect.adjusted(60, 8, -10, -36), (places[0], places[-1]), (-limit, limit))
        across = (decade_ticks if self.on_energies else round_ticks)(axes.across, rect.width())
        name = "Ion energy (eV)" if self.on_energies else "Unit of the embedding"
        axes.draw(painter, across, round_ticks(axes.up, 1.5 * rect.height()), name, "Weight")
        painter.setPen(theme.rule())
        painter.drawLine(axes.point(places[0], 0), axes.point(places[-1], 0))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(theme.accent(), 2))
        painter.drawPolyline(axes.line(places, self.weights))
