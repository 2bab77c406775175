"""The data panels, and the switches for how the window looks."""

from functools import partial

from app.window.main_window import MainWindow
from app.window.timeline.curves import MOMENTS, FieldTrack, MomentTrack
from app.window.timeline.probabilities import ProbabilityTrack
from app.window.timeline.spectrogram import SpectrogramTrack
from app.window.timeline.track import Track
from app.window.widgets import theme


def install(window: MainWindow) -> None:
    session = window.session
    add_optional(window, FieldTrack(session), 10, shown=True)
    window.plots.add(SpectrogramTrack(session), 20)
    for moment, key in zip(MOMENTS, "NVT", strict=True):
        add_optional(window, MomentTrack(session, moment), 30, f"Shift+{key}")
    add_optional(window, ProbabilityTrack(session), 40, shown=True)
    window.menus.add("View", "Dark theme", theme.set_dark, group=90, checked=theme.is_dark())


def add_optional(
    window: MainWindow, track: Track, place: int, keys: str = "", *, shown: bool = False
) -> None:
    """A track with a switch in the View menu, which is remembered."""
    shown = theme.settings().value(f"tracks/{track.title}", shown, bool)
    window.plots.add(track, place)
    window.plots.show_track(track, shown)
    window.menus.add(
        "View", track.title, partial(_switch, window, track), keys, group=20, checked=shown
    )


def _switch(window: MainWindow, track: Track, shown: bool) -> None:
    theme.settings().setValue(f"tracks/{track.title}", shown)
    window.plots.show_track(track, shown)
