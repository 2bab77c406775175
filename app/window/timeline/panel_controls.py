"""Setting the panels with the mouse: their menu, their order and their heights."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Final

from PyQt6.QtCore import QEvent, QObject, QPoint, QPointF, Qt
from PyQt6.QtGui import QMouseEvent
from PyQt6.QtWidgets import QMenu

from app.window.timeline.panel_track import PanelTrack
from app.window.timeline.panels import Panels
from app.window.timeline.scale_dialog import ScaleDialog
from app.window.timeline.stack import SPACING, TrackStack
from labeler.panels.catalogue import PANELS, Kind

_DRAG_PX: Final = 4
_Type, _Button, _Shape = QEvent.Type, Qt.MouseButton, Qt.CursorShape


class PanelControls(QObject):
    def __init__(self, plots: TrackStack, panels: Panels) -> None:
        super().__init__(plots)
        self._plots, self._panels = plots, panels
        self._drag: Callable[[float], None] | None = None
        self._pressed_at, self._moved = QPointF(), False
        self._menu_for: PanelTrack | None = None
        plots.handlers.append(self._handle)

    def _shown(self) -> list[PanelTrack]:
        return [track for track in self._plots.tracks if isinstance(track, PanelTrack)]

    def _border_at(self, point: QPointF) -> tuple[PanelTrack, PanelTrack] | None:
        """The open panels on either side of the gap under the mouse."""
        for upper, lower in pairwise(track for track in self._shown() if not track.rows):
            if 0 <= point.y() - upper.geometry().bottom() < SPACING:
                return upper, lower
        return None

    def _panel_at(self, y: float) -> PanelTrack | None:
        track = self._plots.track_beside(y)
        return track if isinstance(track, PanelTrack) else None

    def _handle(self, event: QMouseEvent) -> bool:
        point = event.position()
        if event.type() == _Type.MouseButtonRelease:
            return self._release(event)
        if event.type() == _Type.MouseMove and event.buttons():
            self._moved |= (point - self._pressed_at).manhattanLength() >= _DRAG_PX
            if self._drag and self._moved:
                self._drag(point.y())
            return bool(self._drag)
        border, panel = self._border_at(point), self._panel_at(point.y())
        on_axis = panel if self._plots.track_at(point) is None else None
        if event.type() == _Type.MouseMove:
            if (border or on_axis) and (surface := self._plots.viewport()):
                surface.setCursor(_Shape.SplitVCursor if border else _Shape.PointingHandCursor)
                self._plots.session.viewport.hover(None)
            return bool(border or on_axis)
        if event.buttons() != event.button():  # Another button's drag is under way.
            return bool(self._drag)
        self._pressed_at, self._moved, self._drag, self._menu_for = point, False, None, None
        if event.button() == _Button.RightButton:  # A drag with it still pans.
            self._menu_for = panel
        elif event.button() == _Button.LeftButton and border:
            self._drag = partial(self._resize, *border)
        elif event.button() == _Button.LeftButton and on_axis:
            self._drag, self._menu_for = partial(self._reorder, on_axis), on_axis
        return bool(self._drag)

    def _release(self, event: QMouseEvent) -> bool:
        dragged, track = self._drag, self._menu_for
        if not event.buttons():
            self._drag = self._menu_for = None
            if track and not self._moved:
                self.open_menu(track, event.globalPosition().toPoint())
            elif dragged:
                self._panels.save()
        return bool(dragged)

    def _resize(self, upper: PanelTrack, lower: PanelTrack, y: float) -> None:
        least = self._plots.least_height
        spare = upper.size().height() + lower.size().height() - 2 * least
        fraction = min(max((y - SPACING / 2 - upper.y() - least) / max(spare, 1), 0), 1)
        both = upper.stretch + lower.stretch
        for track, height in ((upper, both * fraction), (lower, both * (1 - fraction))):
            self._panels.change(track.spec.name, save=False, height=height)

    def _reorder(self, track: PanelTrack, y: float) -> None:
        # Only past the other's middle, or a short panel and a tall one would swap without end.
        other = self._panel_at(y)
        if other and other is not track:
            downwards = other.y() > track.y()
            if (y > other.geometry().center().y()) == downwards:
                self._panels.move(track.spec.name, other.spec.name)

    def open_menu(self, track: PanelTrack, at: QPoint) -> None:
        panels, panel, menu = self._panels, track.spec, QMenu(self._plots)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        def add(title: str, run: Callable[[], object], checked: bool | None = None) -> None:
            action = menu.addAction(title, run)
            if action and checked is not None:
                action.setCheckable(True)
                action.setChecked(checked)

        if panel.kind is not Kind.PROBABILITIES:
            title = "Limits and colours…" if panel.kind is Kind.SPECTROGRAM else "Limits…"
            add(title, lambda: ScaleDialog(self._plots, panels, track).open())
            usual = PANELS[panel.name]
            scale = {"limits": usual.limits, "colour_limits": usual.colour_limits}
            if (panel.limits, panel.colour_limits) != tuple(scale.values()):
                title = "Default limits" if usual.limits else "Automatic limits"
                add(title, partial(panels.change, panel.name, save=True, **scale))
        if panel.kind is Kind.CURVES and not panel.is_angle:
            limits = (
                panel.limits if panel.limits and (panel.signed or panel.limits[0] > 0) else None
            )
            switch = partial(panels.change, panel.name, log=not panel.log, limits=limits)
            add("Log scale", switch, panel.log)
        menu.addSeparator()
        shown = self._shown()
        for title, place in (("Move up", -1), ("Move down", 1)):
            if 0 <= (other := shown.index(track) + place) < len(shown):
                add(title, partial(panels.move, panel.name, shown[other].spec.name))
        add("Hide", partial(panels.set_shown, panel.name, False))
        menu.addSeparator()
        menu.addActions(panels.switches.values())
        menu.addSeparator()
        menu.addAction(panels.reset_action)
        menu.popup(at)
