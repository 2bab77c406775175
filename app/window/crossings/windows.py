"""The two windows that a crossing's values are measured in: shading them, and dragging them."""

from dataclasses import dataclass
from typing import Final

import numpy as np
from PyQt6.QtCore import QEvent, QPointF, QRectF, Qt
from PyQt6.QtGui import QMouseEvent, QPainter

from app.window.crossings.state import CrossingState
from app.window.crossings.track import CrossingTrack
from app.window.shell import Shell
from app.window.timeline.curves import CurveTrack
from app.window.timeline.frame import Frame
from app.window.timeline.track import LEFT_GUTTER
from app.window.widgets import theme
from labeler.crossings.records import Crossing, Span
from labeler.crossings.windows import room_for_window

_GRIP_PX: Final = 4
_LEAST_PX: Final = 4
"""Narrower windows are not drawn."""
_NAMES: Final = ("up", "down")


@dataclass
class _Drag:
    crossing: Crossing
    side: int
    ends: tuple[int, int]
    """1 for each end that moves."""
    pressed_at: int
    first: Span
    span: Span


class WindowEditor:
    """It shows the windows of the crossing that was last gone to, or clicked near."""

    def __init__(self, window: Shell, state: CrossingState, track: CrossingTrack) -> None:
        self._session, self._plots = window.session, window.plots
        self._state, self._track = state, track
        self._drag: _Drag | None = None
        self._wanted = False
        window.plots.overlays.append(self._draw)
        window.plots.handlers.append(self._handle)
        window.labelling.escaped.connect(self._cancel)
        window.session.probe_requested.connect(self._cancel)

    def show(self, wanted: bool) -> None:
        self._wanted = wanted
        self._cancel()

    def _cancel(self) -> None:
        self._drag = None
        self._plots.redraw()

    def _shown(self) -> list[tuple[Crossing, int, Span]]:
        if not (self._wanted and self._track.isVisible()):
            return []
        drag, frame = self._drag, self._plots.frame
        item = drag.crossing if drag else self._state.nearest(self._session.viewport.anchor)
        if not (isinstance(item, Crossing) and item.stands):
            return []
        spans = list(item.windows)
        if drag:
            spans[drag.side] = drag.span
        return [
            (item, side, span)
            for side, span in enumerate(spans)
            if span and (drag or frame.x(span[1]) - frame.x(span[0]) >= _LEAST_PX)
        ]

    def _draw(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        for _, side, span in self._shown():
            left, right = map(frame.x, span)
            # Only over curves: a tint on the spectrogram would look like a step in the flux.
            for track in self._plots.tracks:
                if isinstance(track, CurveTrack) and track.isVisible():
                    shade = QRectF(left, track.y(), right - left, track.size().height())
                    painter.fillRect(shade, theme.translucent(theme.accent(), 0.16))
            bar = QRectF(left, self._track.y(), right - left, self._track.rows)
            painter.fillRect(bar, theme.translucent(theme.accent(), 0.35))
            for x in (left, right - 2):
                painter.fillRect(QRectF(x, bar.top(), 2, bar.height()), theme.accent())
            if painter.fontMetrics().horizontalAdvance(_NAMES[side]) + 6 < bar.width():
                painter.setPen(theme.foreground())
                painter.drawText(bar, Qt.AlignmentFlag.AlignCenter, _NAMES[side])

    def _grasp(self, point: QPointF) -> _Drag | None:
        if self._plots.track_at(point) is not self._track:
            return None
        x, frame = point.x() - LEFT_GUTTER, self._plots.frame
        for crossing, side, span in self._shown():
            left, right = map(frame.x, span)
            if left - _GRIP_PX <= x <= right + _GRIP_PX:
                grip = min(_GRIP_PX, (right - left) / 3)
                ends = int(x < right - grip), int(x > left + grip)
                return _Drag(crossing, side, ends, self._plots.time_at(point), span, span)
        return None

    def _handle(self, event: QMouseEvent) -> bool:
        drag, point = self._drag, event.position()
        left = event.button() == Qt.MouseButton.LeftButton
        if drag:
            self._follow(drag, self._plots.time_at(point))
            if left and event.type() == QEvent.Type.MouseButtonRelease:
                self._cancel()
                if drag.span != drag.first:
                    self.store(drag.crossing, drag.side, drag.span)
            return True
        if event.modifiers() or not (grasped := self._grasp(point)):
            return False
        if left and event.type() == QEvent.Type.MouseButtonPress:
            self._plots.setFocus()
            self._drag = grasped
        elif event.buttons() or event.type() != QEvent.Type.MouseMove:
            return False
        self._session.viewport.hover(grasped.crossing.time)
        if surface := self._plots.viewport():
            whole = all(grasped.ends)
            surface.setCursor(
                Qt.CursorShape.SizeAllCursor if whole else Qt.CursorShape.SplitHCursor
            )
        return True

    def _follow(self, drag: _Drag, time: int) -> None:
        """It keeps to whole samples, and stops at the crossings beside it."""
        low, high = room_for_window(drag.crossing, drag.side, self._state.search.found)
        shift = time - drag.pressed_at
        if all(drag.ends):
            shift = min(max(shift, low - drag.first[0]), high - drag.first[1])
        start, stop = (at + shift * moves for at, moves in zip(drag.first, drag.ends, strict=True))
        if span := self.on_samples(start, stop, (low, high)):
            drag.span = span
        self._plots.redraw()

    def on_samples(self, start: int, stop: int, room: Span) -> Span | None:
        """The samples of a range that lie whole in the room, if there are two or more."""
        samples = self._session.samples
        part = samples.within(start, stop)
        first = max(part.start, int(np.searchsorted(samples.epoch, room[0])))
        last = min(part.stop, int(samples.ended_by(np.array(room))[1]))
        return samples.span(slice(first, last)) if last - first >= 2 else None

    def store(self, crossing: Crossing, side: int, span: Span) -> None:
        description = f"Set a crossing's {_NAMES[side]}stream window, and confirm it"
        self._session.project.verdicts.give([crossing.with_window(side, span)], (), description)
        self._state.catch_up()
