"""The colours of samples drawn as points: by label, by prediction or by time."""

from typing import Final

import numpy as np
from PyQt6.QtCore import QObject, QPointF, QRectF, pyqtSignal
from PyQt6.QtGui import QColor, QFontMetricsF, QPainter

from app.window.state.session import Session
from app.window.timeline import raster
from app.window.widgets import theme
from app.window.widgets.controls import choice
from labeler import utc
from labeler.arrays import Array, Indices
from labeler.classes import UNLABELLED, class_positions

EITHER, _, PREDICTION, TIME = MODES = ("Label, else model", "Label", "Prediction", "Time")
_SHADES: Final = 128
_LINE: Final = 17
_NONE: Final = "#9aa1ab"


class Colouring(QObject):
    changed = pyqtSignal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self.box = session, choice("Colour by", MODES)
        signals = session.labels_changed, session.predictions_changed, session.classes_changed
        for signal in (*signals, self.box.currentIndexChanged):
            signal.connect(lambda *_: self.changed.emit())

    def of(self, samples: Indices) -> tuple[Array, list[int]]:
        """An index into the palette for each sample, and the palette."""
        session, mode = self._session, self.box.currentText()
        if mode == TIME:
            # By rank, so that passes years apart do not each shrink to one colour.
            return samples * (_SHADES / len(session.samples)), list(self._ramp())
        codes = (session.predictions.codes if mode == PREDICTION else session.editor.codes)[samples]
        if mode == EITHER:
            codes = np.where(codes == UNLABELLED, session.predictions.codes[samples], codes)
        index = class_positions(codes, session.classes, default=len(session.classes))
        return index, [colour.rgba() for _, colour in self._entries()]

    def _ramp(self) -> tuple[int, ...]:
        return raster.colour_map("viridis", _SHADES)

    def _entries(self) -> list[tuple[str, QColor]]:
        classes = self._session.classes
        return [*((each.token, QColor(each.colour)) for each in classes), ("none", QColor(_NONE))]

    def _places(self, width: float) -> list[QPointF]:
        metrics, places, x, y = QFontMetricsF(theme.small_font()), [], 60.0, _LINE
        for name, _ in self._entries():
            length = metrics.horizontalAdvance(name) + 25
            x, y = (x, y) if x + length <= width else (60.0, y + _LINE)
            places.append(QPointF(x, y))
            x += length
        return places

    def key_height(self, width: float) -> float:
        return self._places(width)[-1].y() + 7

    def draw_key(self, painter: QPainter, rect: QRectF) -> None:
        """Along the top."""
        painter.setPen(theme.foreground())
        if self.box.currentText() != TIME:
            for place, (name, colour) in zip(
                self._places(rect.width()), self._entries(), strict=True
            ):
                painter.fillRect(QRectF(place.x(), place.y() - 8, 9, 8), colour)
                painter.drawText(place + QPointF(13, 0), name)
            return
        first, last = (utc.show(time)[:16] for time in self._session.samples.epoch[[0, -1]])
        room = painter.fontMetrics().horizontalAdvance(first) + 8
        bar = QRectF(60 + room, _LINE - 8, rect.width() - 70 - 2 * room, 8)
        raster.draw_indexed(painter, bar, np.arange(_SHADES, dtype=np.uint8)[None], self._ramp())
        painter.drawText(QPointF(60, _LINE), first)
        painter.drawText(QPointF(bar.right() + 8, _LINE), last)
