"""The data panels, and the switches for how the window looks."""

from functools import partial

from app.window.menus import Menus
from app.window.timeline.curves import MOMENTS, FieldTrack, MomentTrack
from app.window.timeline.probabilities import ProbabilityTrack
from app.window.timeline.spectrogram import SpectrogramTrack
from app.window.timeline.stack import TrackStack
from app.window.timeline.track import Track
from app.window.widgets import theme


def add_panels(plots: TrackStack, menus: Menus) -> None:
    session, add = plots.session, partial(add_optional, plots, menus)
    add(FieldTrack(session), 10, shown=True)
    plots.add(SpectrogramTrack(session), 20)
    for moment, key in zip(MOMENTS, "NVT", strict=True):
        add(MomentTrack(session, moment), 30, f"Shift+{key}")
    add(ProbabilityTrack(session), 40, shown=True)
    menus.add("View", "Dark theme", theme.set_dark, group=90, checked=theme.is_dark())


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
    plots.add(track, place)
    plots.show_track(track, shown)
    menus.add("View", track.title, switch, keys, group=20, checked=shown)
