"""The model's probabilities, stacked in the class colours."""

import numpy as np
from PyQt6.QtCore import QLineF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPen

from app.window.timeline import raster
from app.window.timeline.frame import Frame
from app.window.timeline.panel_data import PanelData
from app.window.timeline.panel_track import PanelTrack, draw_tag
from app.window.timeline.track import draw_key
from app.window.widgets import theme
from app.window.widgets.text import draw_notice
from labeler.panels.catalogue import Panel
from labeler.panels.probabilities import MeanProbabilities
from labeler.panels.scale import Scale

_MOST_MODEL_CHANGES = 40


class ProbabilityTrack(PanelTrack):
    def __init__(self, data: PanelData, panel: Panel) -> None:
        super().__init__(data, panel)
        self._network: MeanProbabilities | None = None
        self.session.predictions_changed.connect(self._forget)
        self.visibleChanged.connect(self._forget)
        self.session.jobs.started.connect(self.stale)

    def _forget(self) -> None:
        self._network = None
        self.stale()

    def _means(self) -> MeanProbabilities:
        if not self.spec.network_alone:
            return self.session.predicted.means
        samples, predictions = self.session.samples, self.session.predictions
        self._network = self._network or MeanProbabilities(samples, predictions.alone)
        return self._network

    def draw(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        # Predictions fill in as a person pages on, so the panel stays open once there are any.
        self.set_empty(not self.session.predictions.models)
        fractions = np.zeros((0, 0), np.float32)
        with self.session.unless_predictions_are_lost():
            fractions = self._means().over(frame)
        self.set_scale(Scale(0, 1) if fractions.any() else None, painter, rect)
        if not fractions.any():
            if frame.filled.any():
                draw_notice(painter, rect, self._missing(frame))
            return
        colours = [QColor(each.colour).rgba() for each in self.session.predictions.columns]
        image = raster.stacked(fractions, round(rect.height() * frame.scale))
        raster.draw_indexed(painter, rect, image, [raster.TRANSPARENT, *colours])
        if not self.spec.network_alone:
            self._draw_model_changes(painter, rect, frame)

    def _missing(self, frame: Frame) -> str:
        if (self.session.predictions.model[frame.first[frame.filled]] >= 0).all():
            return "No valid data to predict from"
        if self.session.jobs.named("predict"):
            return "Predicting…"
        return "No predictions here yet: press P to predict"

    def _draw_model_changes(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        predictions, changes = self.session.predictions, self.session.predicted.model_changes
        if len(changes) < 2:
            return
        xs = frame.xs(frame.samples.epoch[changes])
        ends = [*xs[1:].tolist(), rect.width()]
        shown = [each for each in zip(changes, xs.tolist(), ends, strict=True) if each[2] > 0]
        data_begin = int(frame.filled.argmax()) / frame.scale
        for sample, x, end in shown[:_MOST_MODEL_CHANGES]:
            if sample != changes[0]:
                painter.setPen(QPen(theme.foreground(), 1, Qt.PenStyle.DashLine))
                painter.drawLine(QLineF(x, 0, x, rect.height()))
            name = predictions.models[predictions.model[sample]].name
            draw_tag(painter, max(x, data_begin, 0) + 3, name, end)

    def draw_legend(self, painter: QPainter, rect: QRectF) -> None:
        if self.scale_shown:
            known = self.session.predicted.known[::-1]
            draw_key(painter, rect, [(each.token, QColor(each.colour)) for _, each in known])

    def describe(self, time: int) -> str:
        sample, predictions = self.session.samples.at(time), self.session.predictions
        if self.spec.network_alone:
            predictions = predictions.alone
        if sample is None or predictions.model[sample] < 0:
            return ""
        inputs = 0
        with self.session.unless_predictions_are_lost():
            inputs = 0 if predictions.inputs is None else int(predictions.inputs[sample])
        return f"Model: {predictions.models[predictions.model[sample]].with_inputs(inputs)}"
