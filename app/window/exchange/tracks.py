"""Reference tracks on the timeline."""

from typing import Final

import numpy as np
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QPainter, QPolygonF

from app.window.state.session import Session
from app.window.timeline.bands import BandTrack
from app.window.timeline.frame import Frame
from app.window.widgets import theme
from labeler import utc
from labeler.arrays import Array, runs
from labeler.exchange.references import Reference
from labeler.labels.intervals import labels_at

_REACH_PIXELS: Final = 5
_MOST_ARROWS: Final = 150
_MOST_NOTES: Final = 5
_WAYS: Final = {1: ", towards the Earth", -1: ", away from the Earth", 0: ""}


class ReferenceTrack(BandTrack):
    """Bands for its labels, a line beneath its notes, and a tick for each marker."""

    def __init__(self, session: Session, reference: Reference) -> None:
        super().__init__(session, reference.name)
        self.reference = reference
        session.timeline_changed.connect(self._lay)
        session.classes_changed.connect(self._lay)
        self._lay()

    def _lay(self) -> None:
        rows = self.reference.intervals_in(self.session.classes)
        self.show_codes(labels_at(rows, self.session.samples.centre)[0])

    def draw(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        super().draw(painter, rect, frame)
        self._draw_notes(painter, rect, frame)
        markers = self._markers(frame.start, frame.stop)
        xs = np.rint(frame.xs(markers["time"]))
        painter.setPen(theme.foreground())
        if len(markers):
            painter.drawLines([QLineF(x, 0, x, rect.height()) for x in np.unique(xs).tolist()])
        if len(markers) <= _MOST_ARROWS:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.foreground())
            for x, way in zip((xs + 0.5).tolist(), markers["direction"].tolist(), strict=True):
                tip = rect.center().y() - way * rect.height() / 2
                corners = (x, tip), (x - 4, tip + 8 * way), (x + 4, tip + 8 * way)
                painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))

    def _draw_notes(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        spans = self.reference.note_spans
        begun = np.searchsorted(np.sort(spans["start"]), frame.edges[1:])
        noted = begun > np.searchsorted(np.sort(spans["stop"]), frame.edges[:-1], side="right")
        for first, stop in zip(*runs(noted), strict=True):
            if noted[first]:
                place = QRectF(
                    first / frame.scale, rect.height() - 3, (stop - first) / frame.scale, 3
                )
                painter.fillRect(place, theme.foreground())

    def _markers(self, start: int, stop: int) -> Array:
        markers = self.reference.markers
        return markers[slice(*np.searchsorted(markers["time"], [start, stop]))]

    def _marker_near(self, time: int) -> Array:
        """One row, or none."""
        frame = self.frame
        reach = round((frame.stop - frame.start) / frame.width * _REACH_PIXELS) if frame else 0
        near = self._markers(time - reach, time + reach)
        return near[np.argsort(np.abs(near["time"] - time))[:1]]

    def describe(self, time: int) -> str:
        reference, spans = self.reference, self.reference.note_spans
        here = np.flatnonzero((spans["start"] <= time) & (time < spans["stop"]))[:_MOST_NOTES]
        markers = [
            f"{utc.show(at)} {reference.kinds[kind].replace('_', ' ')}{_WAYS[way]}"
            for at, kind, way in self._marker_near(time).tolist()
        ]
        return "\n".join([reference.name, *markers, *(reference.notes[n][:200] for n in here)])

    def clicked(self, time: int) -> bool:
        for at in self._marker_near(time)["time"].tolist():
            self.session.viewport.go_to(at)
            return True
        return super().clicked(time)
