"""The tracks, stacked on one time axis, with the cursor and the selection across them all."""

from collections.abc import Callable
from typing import Any, Final

from PyQt6.QtCore import QEvent, QLineF, QObject, QPointF, QRectF, Qt
from PyQt6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PyQt6.QtWidgets import QFrame, QGraphicsScene, QGraphicsView

from app.window.state.session import Session
from app.window.timeline.frame import Frame
from app.window.timeline.time_axis import TimeAxis
from app.window.timeline.track import LEFT_GUTTER, RIGHT_GUTTER, Track
from app.window.widgets import theme

Overlay = Callable[[QPainter, QRectF, Frame], None]
"""Paints across all tracks, in the frame's x. It runs on every move of the cursor."""

_SPACING: Final = 6
_LEAST_HEIGHT: Final = 38


class _MouseFilter(QObject):
    def __init__(self, plots: "TrackStack") -> None:
        super().__init__(plots)
        self._handlers = plots.handlers

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        return isinstance(event, QMouseEvent) and any(takes(event) for takes in self._handlers)


class TrackStack(QGraphicsView):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.overlays: list[Overlay] = [self._draw_selection]
        self.handlers: list[Callable[[QMouseEvent], bool]] = []
        """Each is offered the mouse's events before the gestures, and says if it takes one."""
        self._places: dict[Track, int] = {}
        self._first_filter = _MouseFilter(self)
        self._frame: Frame | None = None
        self._scene = QGraphicsScene(self)
        self._scene.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setScene(self._scene)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setInteractive(False)
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setMinimumSize(480, 320)
        self.setAccessibleName("Timeline")
        self._axis = TimeAxis(session)
        self.add(self._axis, 100)
        view = session.viewport
        for signal in (view.range_changed, view.cursor_changed, view.selection_changed):
            signal.connect(self.redraw)
        session.refreshed.connect(self._all_stale)

    def add(self, track: Track, place: int) -> None:
        """The field is at 10, spectrogram 20, moments 30, probabilities 40, model 50, labels 60."""
        self._places[track] = place
        self._scene.addItem(track)
        self._scene.addItem(track.axis)
        self.show_track(track, True)

    def remove(self, track: Track) -> None:
        del self._places[track]
        self._scene.removeItem(track)
        self._scene.removeItem(track.axis)
        track.deleteLater()
        self._lay_out()

    def show_track(self, track: Track, shown: bool) -> None:
        track.setVisible(shown)
        track.axis.setVisible(shown and not track.rows)
        self._lay_out()

    @property
    def tracks(self) -> list[Track]:
        """Those that are shown, from the top."""
        return sorted(filter(Track.isVisible, self._places), key=self._places.__getitem__)

    @property
    def frame(self) -> Frame:
        view, samples, old = self.session.viewport, self.session.samples, self._frame
        wanted = (*view.span, self.width() - LEFT_GUTTER - RIGHT_GUTTER, self.devicePixelRatioF())
        if (
            not old
            or old.samples is not samples
            or wanted != (old.start, old.stop, old.width, old.scale)
        ):
            old = self._frame = Frame(samples, *wanted)
        return old

    def time_at(self, point: QPointF) -> int:
        return self.frame.time(point.x() - LEFT_GUTTER)

    def track_at(self, point: QPointF) -> Track | None:
        margin = _SPACING / 2
        spread = ((t, t.geometry().adjusted(-margin, -margin, margin, margin)) for t in self.tracks)
        return next((track for track, rect in spread if rect.contains(point)), None)

    def point_of(self, track: Track, time: int) -> QPointF:
        return QPointF(LEFT_GUTTER + self.frame.x(time), track.geometry().center().y())

    def redraw(self) -> None:
        """Paint again, reusing each track's picture unless that is stale."""
        self._scene.update()
        if viewport := self.viewport():
            viewport.update()

    def _all_stale(self) -> None:
        for track in self._places:
            track.stale()

    def _lay_out(self) -> None:
        tracks, width = self.tracks, self.width() - LEFT_GUTTER - RIGHT_GUTTER
        fixed = sum((track.rows or _LEAST_HEIGHT) + _SPACING for track in tracks)
        spare_height = (self.height() - fixed) / max(
            sum(t.stretch for t in tracks if not t.rows), 1
        )
        top = _SPACING
        for track in tracks:
            height = track.rows or max(_LEAST_HEIGHT + int(spare_height * track.stretch), 12)
            top -= (_SPACING - 1) * (track is self._axis)
            track.setGeometry(QRectF(LEFT_GUTTER, top, width, height))
            track.axis.setWidth(LEFT_GUTTER - 10)
            track.axis.setGeometry(QRectF(10, top, LEFT_GUTTER - 10, height))
            top += height + _SPACING
        self.setSceneRect(QRectF(self.rect()))
        self.redraw()

    def showEvent(self, event: QShowEvent | None) -> None:
        # The filter that was installed last is asked first.
        if surface := self.viewport():
            surface.installEventFilter(self._first_filter)
        super().showEvent(event)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def changeEvent(self, event: QEvent | None) -> None:
        if event and event.type() == QEvent.Type.PaletteChange:
            self._all_stale()
        super().changeEvent(event)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        for track in self.tracks:
            track.prepare(self.frame)
        super().paintEvent(event)

    def drawForeground(self, painter: QPainter | None, _: Any) -> None:
        if not painter:
            return
        frame = self.frame
        rect = QRectF(0, _SPACING, frame.width, self._axis.y() - _SPACING)
        painter.translate(LEFT_GUTTER, 0)
        painter.setClipRect(rect)
        painter.setFont(theme.small_font())
        for overlay in self.overlays:
            painter.save()
            overlay(painter, rect, frame)
            painter.restore()
        x = round(frame.x(self.session.viewport.cursor))
        painter.fillRect(
            QRectF(x - 1, 0, 3, rect.bottom()), theme.translucent(theme.background(), 0.55)
        )
        painter.fillRect(QRectF(x, 0, 1, rect.bottom()), theme.foreground())

    def _draw_selection(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        if selection := self.session.viewport.selection:
            left, right = map(frame.x, selection)
            place = QRectF(left, rect.top(), max(right - left, 1), rect.height())
            painter.fillRect(place, theme.translucent(theme.accent(), 0.11))
            painter.setPen(theme.accent())
            painter.drawLines([QLineF(x, rect.top(), x, rect.bottom()) for x in (left, right)])
