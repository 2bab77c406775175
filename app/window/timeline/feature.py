"""Puts the panels, their controls and the strips on the timeline."""

from app.window.menus import Menus
from app.window.timeline.figure import save_figure
from app.window.timeline.panel_controls import PanelControls
from app.window.timeline.panels import Panels, add_optional
from app.window.timeline.stack import TrackStack
from app.window.timeline.strips import BurstTrack, FlagTrack
from app.window.widgets import theme


def add_panels(plots: TrackStack, menus: Menus) -> Panels:
    session, panels = plots.session, Panels(plots, menus)
    PanelControls(plots, panels)
    add_optional(plots, menus, BurstTrack(session), 70, "Ctrl+5")
    add_optional(plots, menus, FlagTrack(session), 71, "Ctrl+6")
    menus.add(
        "File", "Save a figure…", lambda: save_figure(plots, panels.shown), "Ctrl+P", group=45
    )
    menus.add("View", "Dark theme", theme.set_dark, group=90, checked=theme.is_dark())
    return panels
