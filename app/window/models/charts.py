"""Small plots of losses and fractions, in the window's colours."""

from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PyQt6.QtCore import QEvent, Qt

from app.window.widgets import theme
from classifier.evaluation.scores import CalibrationBin
from classifier.training.settings import EpochResult


class _Chart(pg.PlotWidget):  # type: ignore[misc]
    def __init__(self, left: str, bottom: str) -> None:
        super().__init__(enableMenu=False)
        self._labels = {"left": left, "bottom": bottom}
        self.setAccessibleName(left)
        self.setMouseEnabled(False, False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.hideButtons()
        self.getPlotItem().setContentsMargins(4, 10, 14, 2)
        self.getAxis("left").setWidth(56)
        # Once the axis has a label, this call would itself scale the ticks by 1,000.
        self.getAxis("left").enableAutoSIPrefix(False)
        self.setMinimumSize(300, 170)

    def recolour(self) -> None:
        self.setBackground(theme.background())
        for side, text in self._labels.items():
            axis = self.getAxis(side)
            axis.setStyle(tickFont=theme.small_font(), maxTickLevel=1)
            axis.setPen(theme.rule())
            axis.setTextPen(theme.faint_foreground())
            axis.setLabel(text, color=theme.foreground().name())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self.recolour()
        super().changeEvent(event)

    def showEvent(self, event: QEvent) -> None:
        self.recolour()
        super().showEvent(event)

    def _line(self, **style: Any) -> pg.PlotDataItem:
        return self.plot(antialias=True, symbol="o", symbolPen=None, **style)


class LearningCurve(_Chart):
    """The loss or the accuracy of each epoch, with a ring on the epoch that is kept."""

    def __init__(self, quantity: str) -> None:
        self._quantity, self._scale = quantity, 100 if quantity == "accuracy" else 1
        super().__init__("Agreement (%)" if quantity == "accuracy" else "Loss", "Epoch")
        self._legend = self.addLegend(offset=(-4, -4 if quantity == "accuracy" else 4), colCount=2)
        self.training = self._line(name="training", symbolSize=5)
        self.validation = self._line(name="validation", symbolSize=5)
        self._best = self.plot(pen=None, symbol="o", symbolSize=13, symbolBrush=None)
        self.show_epochs([], 10)

    def recolour(self) -> None:
        super().recolour()
        for line, colour in (
            (self.training, theme.faint_foreground()),
            (self.validation, theme.accent()),
        ):
            line.setPen(colour, width=2)
            line.setSymbolBrush(colour)
        self._best.setSymbolPen(theme.accent(), width=2)
        for _, label in self._legend.items:
            label.setText(label.text, color=theme.foreground())

    def show_epochs(self, results: Sequence[EpochResult], planned: int) -> None:
        def points(chosen: Sequence[EpochResult], name: str) -> tuple[list[int], list[float]]:
            return [r.number for r in chosen], [getattr(r, name) * self._scale for r in chosen]

        held = f"validation_{self._quantity}"
        self.training.setData(*points(results, self._quantity))
        self.validation.setData(*points(results, held))
        self._best.setData(*points([result for result in results if result.best][-1:], held))
        last = max(min(planned, max(2 * len(results), 10)), 2)
        self.setXRange(1, last, padding=0.04)
        step = max(last // 10, 1) if last < 30 else round(last / 50) * 5
        self.getAxis("bottom").setTicks([[(n, str(n)) for n in range(0, last + 1, step)]])
        values = [*points(results, self._quantity)[1], *points(results, held)[1]]
        if self._scale == 1:
            self.setYRange(0, max(values, default=1), padding=0.08)
        else:
            self.setYRange(min([*values, 99], default=0) if values else 0, 100, padding=0.08)


class Calibration(_Chart):
    """How often the model is right, against how sure it is. The diagonal is perfect."""

    def __init__(self) -> None:
        super().__init__("Right (%)", "Top probability (%)")
        self._diagonal = self.plot([25, 100], [25, 100], antialias=True)
        self._bins = self._line()
        self.setRange(xRange=(25, 100), yRange=(0, 100), padding=0.05)

    def recolour(self) -> None:
        super().recolour()
        self._diagonal.setPen(theme.faint_foreground(), style=Qt.PenStyle.DashLine)
        self._bins.setPen(theme.accent(), width=2)
        self._bins.setSymbolBrush(theme.accent())

    def show_bins(self, bins: Sequence[CalibrationBin]) -> None:
        """A dot grows with the digits of its count."""
        self._bins.setData(
            [100 * each.confidence for each in bins],
            [100 * each.accuracy for each in bins],
            symbolSize=[3 + 2 * len(str(each.count)) for each in bins],
        )
