"""Which panels are shown, in what order, and how a person has set them. All of it is remembered."""

import json
from dataclasses import replace
from functools import partial
from typing import Any, Final

from PyQt6.QtCore import QObject
from PyQt6.QtGui import QAction

from app.window.menus import Menus
from app.window.timeline.curves import CurveTrack
from app.window.timeline.panel_data import PanelData
from app.window.timeline.panel_track import PanelTrack
from app.window.timeline.probabilities import ProbabilityTrack
from app.window.timeline.spectrogram import SpectrogramTrack
from app.window.timeline.stack import TrackStack
from app.window.timeline.track import Track
from app.window.widgets import theme
from labeler.errors import LabelerError
from labeler.panels.catalogue import DEFAULT_PANELS, PANELS, Kind, Panel
from labeler.panels.choices import choices_of, with_choices

_TRACKS: Final[dict[Kind, type[PanelTrack]]] = {
    Kind.CURVES: CurveTrack,
    Kind.SPECTROGRAM: SpectrogramTrack,
    Kind.PROBABILITIES: ProbabilityTrack,
}
_KEYS: Final = {"density": "Shift+N", "velocity": "Shift+V", "temperature": "Shift+T"}
_FIRST_PLACE: Final = 10
_SETTING: Final = "panels"


class Panels(QObject):
    def __init__(self, plots: TrackStack, menus: Menus) -> None:
        super().__init__(plots)
        self._plots, self._data = plots, PanelData(plots.session)
        self.tracks = {
            name: _TRACKS[panel.kind](self._data, panel)
            for name, panel in PANELS.items()
            if panel.kind in _TRACKS
        }
        self.switches: dict[str, QAction] = {}
        for name, track in self.tracks.items():
            switch, keys = partial(self.set_shown, name), _KEYS.get(name, "")
            self.switches[name] = menus.add(
                "View", track.title, switch, keys, group=20, checked=False
            )
        self.reset_action = menus.add("View", "Reset the panels", self.reset, group=21)
        try:
            self._restore(json.loads(theme.settings().value(_SETTING, "[]", str)))
        except LabelerError, LookupError, TypeError, ValueError:  # The file was edited wrongly.
            self._restore([])

    @property
    def shown(self) -> list[Panel]:
        """From the top."""
        return [self.tracks[name].spec for name in self._order if name in self._shown]

    def _restore(self, saved: list[dict[str, Any]]) -> None:
        for name, track in self.tracks.items():
            track.set_panel(PANELS[name])
        for each in saved:
            self.tracks[each["name"]].set_panel(with_choices(each))
        self._order = list(dict.fromkeys([*(each["name"] for each in saved), *self.tracks]))
        self._shown = {each["name"] for each in saved if each["shown"]} or set(DEFAULT_PANELS)
        self._arrange()

    def _arrange(self) -> None:
        for place, name in enumerate(self._order, _FIRST_PLACE):
            self._plots.add(self.tracks[name], place, shown=name in self._shown)
            self.switches[name].setChecked(name in self._shown)
        self._data.keep_only(self.shown)

    def save(self) -> None:
        entries = [
            choices_of(self.tracks[name].spec) | {"shown": name in self._shown}
            for name in self._order
        ]
        theme.settings().setValue(_SETTING, json.dumps(entries))

    def reset(self) -> None:
        theme.settings().remove(_SETTING)
        self._restore([])

    def set_shown(self, name: str, shown: bool) -> None:
        if not shown and len(self.shown) == 1:
            self._plots.session.status_message.emit("The last panel cannot be hidden")
        else:
            self._shown = self._shown | {name} if shown else self._shown - {name}
        self._arrange()
        self.save()

    def move(self, name: str, other: str) -> None:
        """Put a panel where another one is, which makes way."""
        place = self._order.index(other)
        self._order.remove(name)
        self._order.insert(place, name)
        self._arrange()
        self.save()

    def change(self, name: str, *, save: bool = True, **choices: Any) -> None:
        track = self.tracks[name]
        track.set_panel(with_choices(choices_of(replace(track.spec, **choices))))
        self._plots.lay_out()
        if save:
            self.save()


def add_optional(
    plots: TrackStack,
    menus: Menus,
    track: Track,
    place: int,
    keys: str = "",
    *,
    shown: bool = False,
) -> None:
    """Add a track with a switch in the View menu, which is remembered."""
    setting = f"tracks/{track.title}"

    def switch(on: bool) -> None:
        theme.settings().setValue(setting, on)
        plots.show_track(track, on)

    shown = theme.settings().value(setting, shown, bool)
    plots.add(track, place, shown=shown)
    menus.add("View", track.title, switch, keys, group=25, checked=shown)
