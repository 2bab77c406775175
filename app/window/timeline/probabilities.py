"""The model's probabilities, stacked in the class colours."""

from PyQt6.QtCore import QLineF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPen

from app.window.state.session import Session
from app.window.timeline import raster
from app.window.timeline.frame import Frame
from app.window.timeline.track import Track, draw_key
from app.window.widgets import theme
from app.window.widgets.text import draw_notice

_MOST_MODEL_CHANGES = 40


class ProbabilityTrack(Track):
    stretch = 1

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Probabilities")
        session.predictions_changed.connect(self.stale)
        session.jobs.started.connect(self.stale)

    def draw(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        self.set_axis(0, 1, [(0.5, "0.5")], "Probability", "Prob.")
        fractions = self.session.predicted.probabilities(frame)
        if not fractions.any():
            if frame.filled.any():
                waiting = self.session.jobs.named("predict")
                text = "Predicting…" if waiting else "No predictions here yet: press P to predict"
                draw_notice(painter, rect, text)
            return
        colours = [QColor(each.colour).rgba() for each in self.session.predictions.columns]
        image = raster.stacked(fractions, round(rect.height() * frame.scale))
        raster.draw_indexed(painter, rect, image, [raster.TRANSPARENT, *colours])
        self._draw_model_changes(painter, rect, frame)

    def _draw_model_changes(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        predictions, changes = self.session.predictions, self.session.predicted.model_changes
        if len(changes) < 2:
            return
        xs = frame.xs(frame.samples.epoch[changes])
        ends = [*xs[1:].tolist(), rect.width()]
        shown = [each for each in zip(changes, xs.tolist(), ends, strict=True) if each[2] > 0]
        data_begin = int(frame.filled.argmax()) / frame.scale
        for sample, x, end in shown[:_MOST_MODEL_CHANGES]:
            painter.setPen(QPen(theme.foreground(), 1, Qt.PenStyle.DashLine))
            if sample != changes[0]:
                painter.drawLine(QLineF(x, 0, x, rect.height()))
            name = f" {predictions.models[predictions.model[sample]].name} "
            place = painter.boundingRect(QRectF(max(x, data_begin, 0) + 3, 2, 0, 0), 0, name)
            if place.right() < end:
                painter.fillRect(place, theme.translucent(theme.background(), 0.85))
                painter.drawText(place, 0, name)

    def draw_legend(self, painter: QPainter, rect: QRectF) -> None:
        known = self.session.predicted.known[::-1]
        draw_key(painter, rect, [(each.token, QColor(each.colour)) for _, each in known])

    def describe(self, time: int) -> str:
        sample, predictions = self.session.samples.at(time), self.session.predictions
        if sample is None or predictions.model[sample] < 0:
            return ""
        return f"Model: {predictions.models[predictions.model[sample]]}"
