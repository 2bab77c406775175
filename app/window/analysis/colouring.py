"""The colours of samples drawn as points: by label, by prediction or by time."""

from typing import Final

import numpy as np
from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtGui import QColor

from app.window.state.session import Session
from app.window.timeline import raster
from app.window.widgets.chart import key_text
from app.window.widgets.controls import choice
from labeler import utc
from labeler.arrays import Array, Indices
from labeler.classes import UNLABELLED, class_positions

EITHER, _, PREDICTION, TIME = MODES = ("Label, else model", "Label", "Prediction", "Time")
_SHADES: Final = 128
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

    def key(self) -> str:
        """Rich text that says what the colours mean."""
        if self.box.currentText() != TIME:
            return key_text(self._entries())
        samples, shades = self._session.samples, np.linspace(0, _SHADES - 1, 3).astype(int)
        times = samples.epoch[shades * (len(samples) - 1) // (_SHADES - 1)]
        pairs = zip(times, shades, strict=True)
        return key_text((utc.show(time)[:16], QColor(self._ramp()[shade])) for time, shade in pairs)
