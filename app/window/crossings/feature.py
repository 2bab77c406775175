"""Putting the crossings into the window."""

from app.window.crossings.state import CrossingState
from app.window.crossings.tab import CrossingsTab
from app.window.crossings.track import CrossingTrack
from app.window.crossings.verdicts import VerdictActions
from app.window.crossings.windows import WindowEditor
from app.window.review.feature import ReviewFeature
from app.window.shell import Shell
from app.window.timeline.panels import add_optional


class CrossingsFeature:
    def __init__(self, window: Shell, review: ReviewFeature) -> None:
        self.state = state = CrossingState(window.session, review.state)
        self.track = CrossingTrack(window.session, state)
        add_optional(window.plots, window.menus, self.track, 65, shown=True)
        window.plots.overlays.append(self.track.draw_lines)
        self.windows = WindowEditor(window, state, self.track)
        self.tab = CrossingsTab(window, state, VerdictActions(window.session, state, self.windows))
        tabs, page = window.side_tabs, self.tab.page
        self.track.mark_clicked.connect(lambda: tabs.setCurrentWidget(page))
        # The shading would be in the way of other work.
        tabs.currentChanged.connect(lambda: self.windows.show(tabs.currentWidget() is page))
        self.windows.show(tabs.currentWidget() is page)
