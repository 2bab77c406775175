"""What the mouse does on the timeline."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Final

import numpy as np
from PyQt6.QtCore import QEvent, QObject, QPointF, QRectF, Qt
from PyQt6.QtGui import (
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QWheelEvent,
)
from PyQt6.QtWidgets import QToolTip

from app.window.editing.labelling import Labelling, Tool
from app.window.timeline.bands import LabelTrack
from app.window.timeline.frame import Frame
from app.window.timeline.stack import TrackStack
from app.window.timeline.track import LEFT_GUTTER, Track
from app.window.widgets import theme
from app.window.widgets.text import plain_tip
from labeler.classes import classes_by_code

MOUSE_HELP: Final = {
    "Drag on any panel": "Label with the chosen class",
    "Drag an edge of the labels": "Move that edge",
    "Click on the labels": "Relabel that segment",
    "Click on the model's track": "Select that segment",
    "Click on a spot": "Zoom to it",
    "Click on a panel": "Leave the cursor there",
    "Shift + drag": "Select",
    "Right or middle drag": "Pan",
    "Wheel": "Zoom; with Shift, pan",
    "Right-click a panel, or click its axis": "Limits, log scale, colours and other panels",
    "Drag a panel's axis up or down": "Move the panel",
    "Drag between two panels": "Change their heights",
}

_DRAG_PX: Final = 4
"""Less movement than this is a click, and an edge this near can be grasped."""
_Type, _Shape = QEvent.Type, Qt.CursorShape


class _Kind(Enum):
    BRUSH = auto()
    EDGE = auto()
    SELECT = auto()
    PAN = auto()


@dataclass
class _Drag:
    """It holds times, since the samples may be replaced while the button is down."""

    kind: _Kind
    probe: int
    button: Qt.MouseButton
    pressed_at: QPointF
    track: Track | None
    first: int
    last: int
    moved: bool = False


class Gestures(QObject):
    def __init__(
        self,
        plots: TrackStack,
        labelling: Labelling,
        labels: LabelTrack,
        snap: Callable[[slice], slice],
    ) -> None:
        """`snap` may move the ends of a brush stroke."""
        super().__init__(plots)
        self._plots, self._labelling, self._labels = plots, labelling, labels
        self._session, self._view = plots.session, plots.session.viewport
        self._snap = snap
        self._drag: _Drag | None = None
        surface = plots.viewport()
        assert surface
        self._surface = surface
        surface.setMouseTracking(True)
        surface.installEventFilter(self)
        plots.installEventFilter(self)
        plots.overlays.append(self._draw_stroke)
        self._session.probe_requested.connect(self._end)
        self._session.timeline_changed.connect(self._end_if_probe_changed)

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if isinstance(event, QKeyEvent):
            if self._drag and event.key() == Qt.Key.Key_Escape:
                self._end()
        elif watched is not self._surface or not event:
            pass
        elif isinstance(event, QMouseEvent):
            handlers = {_Type.MouseMove: self._move, _Type.MouseButtonRelease: self._release}
            handlers.get(event.type(), self._press)(event)
            return True
        elif isinstance(event, QWheelEvent):
            self._wheel(event)
            return True
        elif isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self._view.zoom(1 / (1 + event.value()), self._plots.time_at(event.position()))
        elif isinstance(event, QHelpEvent):
            track = self._plots.track_at(point := QPointF(event.pos()))
            text = track.describe(self._plots.time_at(point)) if track else ""
            QToolTip.showText(event.globalPos(), plain_tip(text))
            return True
        elif event.type() == _Type.Leave and not self._drag:
            self._view.hover(None)
        return False

    def _edge_near(self, point: QPointF) -> int | None:
        """The time of the label edge under the mouse."""
        if self._plots.track_at(point) is not self._labels:
            return None
        samples, frame, x = self._session.samples, self._plots.frame, point.x() - LEFT_GUTTER
        near = samples.touching(frame.time(x - _DRAG_PX), frame.time(x + _DRAG_PX))
        times = samples.epoch[self._session.editor.edges(near)]
        distance = np.abs(frame.xs(times) - x)
        return int(times[distance.argmin()]) if (distance <= _DRAG_PX).any() else None

    def _press(self, event: QMouseEvent) -> None:
        point = event.position()
        self._plots.setFocus()
        if self._drag:
            return
        track, time = self._plots.track_at(point), self._plots.time_at(point)
        shift = Qt.KeyboardModifier.ShiftModifier in event.modifiers()
        first = time
        if event.button() != Qt.MouseButton.LeftButton or not (track and track.framed):
            kind = _Kind.PAN
            self._surface.setCursor(_Shape.ClosedHandCursor)
        elif shift or self._labelling.tool is Tool.SELECT:
            kind = _Kind.SELECT
        elif (edge := self._edge_near(point)) is not None:
            kind, first = _Kind.EDGE, edge
        else:
            kind = _Kind.BRUSH
        self._drag = _Drag(kind, self._session.probe, event.button(), point, track, first, time)

    def _move(self, event: QMouseEvent) -> None:
        point, drag = event.position(), self._drag
        time = self._plots.time_at(point)
        if not drag:
            self._hover(point, time)
        elif drag.kind is _Kind.PAN:
            pixels, drag.pressed_at = drag.pressed_at.x() - point.x(), point
            self._view.pan(pixels / self._plots.frame.width * self._view.length)
        else:
            drag.moved |= abs(point.x() - drag.pressed_at.x()) >= _DRAG_PX
            drag.last = time
            self._view.hover(time)
            if drag.kind is _Kind.SELECT and drag.moved:
                self._labelling.mark = None
                self._labelling.select(self._stroke(drag)[0])

    def _hover(self, point: QPointF, time: int) -> None:
        track = self._plots.track_at(point)
        self._view.hover(time if track else None)
        if not track:
            shape = _Shape.ArrowCursor
        elif not track.framed:
            shape = _Shape.OpenHandCursor
        elif self._edge_near(point) is not None:
            shape = _Shape.SplitHCursor
        else:
            shapes = {Tool.FILL: _Shape.PointingHandCursor, Tool.SELECT: _Shape.IBeamCursor}
            shape = shapes.get(self._labelling.tool, _Shape.CrossCursor)
        self._surface.setCursor(shape)

    def _stroke(self, drag: _Drag) -> tuple[slice, int]:
        """The samples that a drag covers so far, and the code that it would give them."""
        samples = self._session.samples
        if drag.kind is _Kind.EDGE:
            return self._session.editor.edge_move(*self._edge_ends(drag))
        part = samples.touching(*sorted((drag.first, drag.last)))
        if drag.kind is _Kind.BRUSH and part.stop > part.start:
            part = self._snap(part)
        return part, self._labelling.code

    def _edge_ends(self, drag: _Drag) -> tuple[int, int]:
        edge, to = self._session.samples.centred_before(np.array([drag.first, drag.last]))
        return int(edge), int(to)

    def _release(self, event: QMouseEvent) -> None:
        drag = self._drag
        if not drag or event.button() != drag.button:
            return
        self._move(event)
        self._end()
        self._hover(event.position(), self._plots.time_at(event.position()))
        if drag.kind is _Kind.PAN:
            return
        self._view.go_to(drag.last)
        if not drag.moved:
            self._click(drag)
        elif drag.kind is _Kind.EDGE:
            self._labelling.move_edge(*self._edge_ends(drag))
        elif drag.kind is _Kind.BRUSH:
            self._labelling.drop_selection()
            self._labelling.paint(*self._stroke(drag))

    def _click(self, drag: _Drag) -> None:
        if self._labelling.mark is not None or not drag.track:
            return
        fills = drag.track is self._labels or self._labelling.tool is Tool.FILL
        if fills and drag.kind is not _Kind.SELECT:
            self._labelling.fill(drag.last)
        elif not drag.track.clicked(drag.last):
            self._labelling.drop_selection()

    def _end(self) -> None:
        self._drag = None
        self._plots.redraw()

    def _end_if_probe_changed(self) -> None:
        """A drag may begin while the next spacecraft is still loading."""
        if self._drag and self._drag.probe != self._session.probe:
            self._end()

    def _wheel(self, event: QWheelEvent) -> None:
        self._view.roll(event, self._plots.time_at(event.position()))
        self._view.hover(self._plots.time_at(event.position()))

    def _draw_stroke(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        """A tint only: the label track shows nothing until it is on disk."""
        drag = self._drag
        if drag and drag.moved and drag.kind in (_Kind.BRUSH, _Kind.EDGE):
            part, code = self._stroke(drag)
            if part.stop > part.start:
                left, right = map(frame.x, frame.samples.span(part))
                region = classes_by_code(self._session.classes).get(code)
                colour = region.colour if region else "#8a919c"
                place = QRectF(left, rect.top(), right - left, rect.height())
                painter.fillRect(place, theme.translucent(colour, 0.3))
                painter.setPen(theme.translucent(colour, 1))
                painter.drawRect(place)
