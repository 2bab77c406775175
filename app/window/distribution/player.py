"""Playing through time, so that every view of the sample becomes a film."""

from typing import Final

from PyQt6.QtCore import QObject, QTimer, pyqtSignal

from app.window.distribution.reader import CursorSample
from app.window.state.session import Session
from labeler.archive.burst import BURST_RECORD_NS

_FRAME_MS: Final = 80


class Player(QObject):
    changed = pyqtSignal()

    def __init__(self, session: Session, sample: CursorSample) -> None:
        super().__init__(session)
        self._session, self._timer = session, QTimer(self)
        self._timer.timeout.connect(self._advance)
        self._sample = sample
        self.direction = 0
        """1 forwards, -1 backwards, or 0 at rest."""

    def toggle(self, direction: int) -> None:
        self.direction = 0 if direction == self.direction else direction
        if self.direction:
            self._session.viewport.go_to(self._session.viewport.cursor)
            self._timer.start(_FRAME_MS)
        else:
            self._timer.stop()
        self.changed.emit()

    def _advance(self) -> None:
        """A selection is played round and round. Otherwise the film stops where the data do."""
        session, samples, view = self._session, self._session.samples, self._session.viewport
        if not len(samples):
            self.toggle(self.direction)
            return
        time = view.anchor + self.direction * BURST_RECORD_NS
        sample = samples.at(time) if self._sample.record else None
        if sample is None:
            sample = samples.nearest(view.anchor) + self.direction
            time = int(samples.centre[sample % len(samples)])
        part = session.selected
        if part and not part.start <= sample < part.stop:
            time = int(samples.centre[part.start if self.direction > 0 else part.stop - 1])
        elif not 0 <= sample < len(samples):
            self.toggle(self.direction)
            return
        view.go_to(time)
