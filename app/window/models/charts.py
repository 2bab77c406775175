"""Small plots of losses and fractions, in the window's colours."""

from collections.abc import Sequence

import pyqtgraph as pg
from PyQt6.QtCore import Qt

from app.window.widgets import theme
from app.window.widgets.chart import Chart, key_text
from classifier.evaluation.scores import CalibrationBin
from classifier.training.settings import EpochResult


class _Chart(Chart):
    def __init__(self, left: str, bottom: str) -> None:
        super().__init__()
        self.plot = self.add_plot(bottom, left)
        self.setAccessibleName(left)
        self.setMinimumSize(300, 170)

    def _line(self) -> pg.PlotDataItem:
        return self.plot.plot(antialias=True, symbol="o", symbolPen=None, symbolSize=5)


class LearningCurve(_Chart):
    """The loss or the accuracy of each epoch, with a ring on the epoch that is kept."""

    def __init__(self, quantity: str) -> None:
        self._quantity, self._scale = quantity, 100 if quantity == "accuracy" else 1
        super().__init__("Agreement (%)" if quantity == "accuracy" else "Loss", "Epoch")
        self.training, self.validation = self._line(), self._line()
        self._best = self.plot.plot(pen=None, symbol="o", symbolSize=13, symbolBrush=None)
        self.show_epochs([], 10)

    def restyle(self) -> None:
        colours = self.colours.faint, theme.accent()
        for line, colour in zip((self.training, self.validation), colours, strict=True):
            line.setPen(colour, width=2)
            line.setSymbolBrush(colour)
        self._best.setSymbolPen(theme.accent(), width=2)
        self.set_heading(key_text(zip(("training", "validation"), colours, strict=True), "●"))
        super().restyle()

    def show_epochs(self, results: Sequence[EpochResult], planned: int) -> None:
        def points(chosen: Sequence[EpochResult], name: str) -> tuple[list[int], list[float]]:
            return [r.number for r in chosen], [getattr(r, name) * self._scale for r in chosen]

        held = f"validation_{self._quantity}"
        self.training.setData(*points(results, self._quantity))
        self.validation.setData(*points(results, held))
        self._best.setData(*points([result for result in results if result.best][-1:], held))
        last = max(min(planned, max(2 * len(results), 10)), 2)
        self.plot.setXRange(1, last, padding=0.04)
        step = max(last // 10, 1) if last < 30 else round(last / 50) * 5
        self.plot.getAxis("bottom").setTicks([[(n, str(n)) for n in range(0, last + 1, step)]])
        values = [*points(results, self._quantity)[1], *points(results, held)[1]]
        if self._scale == 1:
            self.plot.setYRange(0, max(values, default=1), padding=0.08)
        else:
            self.plot.setYRange(min([*values, 99], default=0) if values else 0, 100, padding=0.08)


class Calibration(_Chart):
    """How often the model is right, against how sure it is. The diagonal is perfect."""

    def __init__(self) -> None:
        super().__init__("Right (%)", "Top probability (%)")
        self._diagonal = self.plot.plot([25, 100], [25, 100], antialias=True)
        self._bins = self._line()
        self.plot.setRange(xRange=(25, 100), yRange=(0, 100), padding=0.05)

    def restyle(self) -> None:
        super().restyle()
        self._diagonal.setPen(self.colours.faint, style=Qt.PenStyle.DashLine)
        self._bins.setPen(theme.accent(), width=2)
        self._bins.setSymbolBrush(theme.accent())

    def show_bins(self, bins: Sequence[CalibrationBin]) -> None:
        """A dot grows with the digits of its count."""
        self._bins.setData(
            [100 * each.confidence for each in bins],
            [100 * each.accuracy for each in bins],
            symbolSize=[3 + 2 * len(str(each.count)) for each in bins],
        )
