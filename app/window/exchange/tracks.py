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
_MOST_DETAILS: Final = 80
_TEXT_PIXELS: Final = 40
_DIRECTION_WORDS: Final = {1: ", towards the Earth", -1: ", away from the Earth", 0: ""}


class ReferenceTrack(BandTrack):
    """Bands for its labels, a line beneath its notes, and a tick for each marker.

    In a track with no labels, the notes are the bands.
    """

    def __init__(self, session: Session, reference: Reference) -> None:
        super().__init__(session, reference.name)
        self.reference = reference
        spans = reference.note_spans
        if len(reference.intervals):  # The other columns alone are no reason for a line.
            spans = spans[np.array([text[:1] != "\n" for text in reference.notes], bool)]
        self._starts, self._stops = np.sort(spans["start"]), np.sort(spans["stop"])
        session.timeline_changed.connect(self._lay)
        session.classes_changed.connect(self._lay)
        self._lay()

    def _lay(self) -> None:
        rows = self.reference.intervals_in(self.session.classes)
        self.show_codes(labels_at(rows, self.session.samples.centre[:])[0])

    def draw(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        super().draw(painter, rect, frame)
        self._draw_notes(painter, rect, frame)
        markers = self._markers(frame.start, frame.stop)
        xs = np.rint(frame.xs(markers["time"]))
        painter.setPen(theme.foreground())
        if len(markers):
            painter.drawLines(*[QLineF(x, 0, x, rect.height()) for x in np.unique(xs).tolist()])
        if len(markers) <= _MOST_ARROWS:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.foreground())
            for x, direction in zip(
                (xs + 0.5).tolist(), markers["direction"].tolist(), strict=True
            ):
                tip = rect.center().y() - direction * rect.height() / 2
                corners = (x, tip), (x - 4, tip + 8 * direction), (x + 4, tip + 8 * direction)
                painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))

    def _draw_notes(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        begun = np.searchsorted(self._starts, frame.edges[1:])
        noted = begun > np.searchsorted(self._stops, frame.edges[:-1])
        as_bands, ink = not len(self.reference.intervals), theme.foreground()
        top = 2 if as_bands else rect.height() - 3
        for first, stop in zip(*runs(noted), strict=True):
            if noted[first]:
                left, width = first / frame.scale, (stop - first) / frame.scale
                place = QRectF(left, top, width, rect.height() - (2 * top if as_bands else top))
                narrow = width < _TEXT_PIXELS
                painter.fillRect(
                    place, theme.translucent(ink, 0.6 if narrow else 0.25) if as_bands else ink
                )
        if as_bands:
            self._draw_texts(painter, rect, frame)

    def _draw_texts(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        spans, written = self.reference.note_spans, 0.0
        here = np.flatnonzero((spans["start"] < frame.stop) & (spans["stop"] > frame.start))
        left, right = (
            np.clip(frame.xs(spans[edge][here]), 0, rect.width()) for edge in ("start", "stop")
        )
        painter.setPen(theme.foreground())
        for n in sorted(
            np.flatnonzero(right - left >= _TEXT_PIXELS).tolist(), key=left.__getitem__
        ):
            if left[n] >= written - 1:
                place, written = (
                    QRectF(left[n] + 4, 0, right[n] - left[n] - 6, rect.height()),
                    right[n],
                )
                text = self.reference.notes[here[n]].strip().partition("\n")[0][:200]
                text = painter.fontMetrics().elidedText(
                    text, Qt.TextElideMode.ElideRight, int(place.width())
                )
                painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, text)
                painter.fillRect(QRectF(left[n], 2, 1, rect.height() - 4), theme.foreground())

    def _markers(self, start: int, stop: int) -> Array:
        markers = self.reference.markers
        return markers[slice(*np.searchsorted(markers["time"], [start, stop]))]

    def _reach(self) -> int:
        frame = self.frame
        return round((frame.stop - frame.start) / frame.width * _REACH_PIXELS) if frame else 0

    def _marker_near(self, time: int) -> Array:
        """One row, or none."""
        near = self._markers(time - self._reach(), time + self._reach() + 1)
        return near[np.argsort(np.abs(near["time"] - time))[:1]]

    def _notes_near(self, time: int) -> Array:
        """The numbers of those that hold a time, or else of those within reach of it."""
        spans = self.reference.note_spans
        away = np.maximum(spans["start"] - time, time + 1 - spans["stop"])
        return np.flatnonzero(away <= (0 if (away <= 0).any() else self._reach()))[:_MOST_NOTES]

    def describe(self, time: int) -> str:
        reference, lines = self.reference, [self.reference.name]
        for at, kind, direction in self._marker_near(time).tolist():
            title, newline, details = reference.kinds[kind].partition("\n")
            title = (
                f"{utc.show(at)} {title.replace('_', ' ')}".strip() + _DIRECTION_WORDS[direction]
            )
            lines += _compact(title + newline + details)
        for number in self._notes_near(time):
            lines += _compact(reference.notes[number])
        return "\n".join(lines)

    def clicked(self, time: int) -> bool:
        for at in self._marker_near(time)["time"].tolist():
            self.session.viewport.go_to(at)
            return True
        for number in () if len(self.reference.intervals) else self._notes_near(time):
            start, stop = self.reference.note_spans[number].tolist()
            self.session.viewport.select((start, stop) if start < stop else None)
            return True
        return super().clicked(time)


def _compact(text: str) -> list[str]:
    """The lines of a tooltip. Those of a list with many columns go side by side."""
    title, *details = (line[:200] for line in text.split("\n")[:_MOST_DETAILS])
    step = 1 if len(details) <= 10 else 4
    lines = [title, *(";  ".join(details[n : n + step]) for n in range(0, len(details), step))]
    return list(filter(None, lines))
