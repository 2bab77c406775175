"""Putting the crossings into the window."""

from app.window.crossings.tab import CrossingsTab
from app.window.crossings.track import CrossingTrack
from app.window.review.feature import ReviewFeature
from app.window.shell import Shell
from app.window.timeline.panels import add_optional


class CrossingsFeature:
    def __init__(self, window: Shell, review: ReviewFeature) -> None:
        self.track = CrossingTrack(window.session, review.state)
        add_optional(window.plots, window.menus, self.track, 65, shown=True)
        window.plots.overlays.append(self.track.draw_lines)
        self.tab = CrossingsTab(window, review.state, review.controller, self.track)
