"""The tracks, stacked on one time axis, with the cursor and the selection across them all."""

from collections.abc import Callable
from typing import Any, Final

from PyQt6.QtCore import QEvent, QLineF, QObject, QPointF, QRectF, Qt
from PyQt6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PyQt6.QtWidgets import QFrame, QGraphicsScene, QGraphicsView, QToolTip

from app.window.state.session import Session
from app.window.timeline.frame import Frame
from app.window.timeline.time_axis import TimeAxis
from app.window.timeline.track import LEFT_GUTTER, RIGHT_GUTTER, Track
from app.window.widgets import theme
from app.window.widgets.text import plain_tip

Overlay = Callable[[QPainter, QRectF, Frame], None]
"""Paints across all tracks, in the frame's x. It runs on every move of the cursor."""

SPACING: Final = 5
_LEAST_HEIGHT: Final = 28


class _FirstFilter(QObject):
    """Takes what is not for the gestures: the handlers' events, and tooltips in the gutters."""

    def __init__(self, plots: TrackStack) -> None:
        super().__init__(plots)
        self._plots = plots

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if isinstance(event, QMouseEvent):
            return any(takes(event) for takes in self._plots.handlers)
        if isinstance(event, QHelpEvent) and not self._plots.track_at(QPointF(event.pos())):
            track = self._plots.track_beside(event.y())
            QToolTip.showText(event.globalPos(), plain_tip(track.describe_title() if track else ""))
            return True
        return False


class TrackStack(QGraphicsView):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.overlays: list[Overlay] = [self._draw_selection]
        self.handlers: list[Callable[[QMouseEvent], bool]] = []
        """Each is offered the mouse's events before the gestures, and says if it takes one."""
        self._places: dict[Track, int] = {}
        self._first_filter = _FirstFilter(self)
        self._frame: Frame | None = None
        self.least_height: float = _LEAST_HEIGHT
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

    def add(self, track: Track, place: int, *, shown: bool = True) -> None:
        """Add or move a track. The panels are at 10 to 49, the model at 50 and the labels at 60."""
        if track not in self._places:
            self._scene.addItem(track)
        self._places[track] = place
        self.show_track(track, shown)

    def remove(self, track: Track) -> None:
        del self._places[track]
        self._scene.removeItem(track)
        track.deleteLater()
        self.lay_out()

    def show_track(self, track: Track, shown: bool) -> None:
        track.setVisible(shown)
        self.lay_out()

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
        margin = SPACING / 2
        spread = ((t, t.geometry().adjusted(-margin, -margin, margin, margin)) for t in self.tracks)
        return next((track for track, rect in spread if rect.contains(point)), None)

    def track_beside(self, y: float) -> Track | None:
        return self.track_at(QPointF(LEFT_GUTTER, y))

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

    def lay_out(self) -> None:
        """Give each panel the least height, and share out the rest by their `stretch`."""
        tracks, width = self.tracks, self.width() - LEFT_GUTTER - RIGHT_GUTTER
        panels = [track for track in tracks if not track.rows]
        room = self.height() - sum(track.rows + SPACING for track in tracks) + SPACING - 1
        self.least_height = max(min(_LEAST_HEIGHT, room * 0.8 / max(len(panels), 1)), 4)
        spare = max(room - self.least_height * len(panels), 0)
        per_stretch = spare / (sum(track.stretch for track in panels) or 1)
        top = float(SPACING)
        for track in tracks:
            height = track.rows or self.least_height + per_stretch * track.stretch
            if track is self._axis:
                top -= SPACING - 1
            track.setGeometry(LEFT_GUTTER, round(top), width, round(top + height) - round(top))
            top += height + SPACING
        self.setSceneRect(QRectF(self.rect()))
        self.redraw()

    def showEvent(self, event: QShowEvent | None) -> None:
        # The filter that was installed last is asked first.
        if surface := self.viewport():
            surface.installEventFilter(self._first_filter)
        super().showEvent(event)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self.lay_out()

    def changeEvent(self, event: QEvent | None) -> None:
        if event and event.type() == QEvent.Type.PaletteChange:
            self._all_stale()
        super().changeEvent(event)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        frame, tracks = self.frame, self.tracks
        heights = [track.rows for track in tracks]
        for track in tracks:
            track.prepare(frame)
        if heights != [track.rows for track in tracks]:  # A panel has lost its data, or got some.
            self.lay_out()
            for track in tracks:
                track.prepare(frame)
        super().paintEvent(event)

    def drawForeground(self, painter: QPainter | None, _: Any) -> None:
        if not painter:
            return
        frame = self.frame
        rect = QRectF(0, SPACING, frame.width, self._axis.y() - SPACING)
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
            painter.drawLines(*[QLineF(x, rect.top(), x, rect.bottom()) for x in (left, right)])
