"""The Analyse menu. Each view is imported and made when it is first asked for."""

from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Final

from PyQt6.QtCore import QObject
from PyQt6.QtWidgets import QWidget

from app.window.analysis.context import AnalysisContext
from app.window.analysis.highlight import Highlight
from app.window.analysis.player import Player
from app.window.distribution.pane import SamplePane
from app.window.review.state import Review
from app.window.shell import Shell

if TYPE_CHECKING:
    from app.window.analysis.dock import Dock
    from app.window.analysis.why import Why


def _distribution(context: AnalysisContext) -> QWidget:
    from app.window.analysis.distribution import DistributionView

    return DistributionView(context)


def _sample_map(context: AnalysisContext) -> QWidget:
    from app.window.analysis.sample_map import MapView

    return MapView(context)


def _orbit(context: AnalysisContext) -> QWidget:
    from app.window.analysis.orbit import OrbitView

    return OrbitView(context)


def _statistics(context: AnalysisContext) -> QWidget:
    from app.window.analysis.statistics import StatisticsView

    return StatisticsView(context)


VIEWS: Final = {
    "Distribution": _distribution,
    "Sample map": _sample_map,
    "Orbit": _orbit,
    "Statistics": _statistics,
}


class AnalysisFeature(QObject):
    def __init__(self, window: Shell, pane: SamplePane, review: Review) -> None:
        super().__init__(window)
        self._window, self.session, self.pane = window, window.session, pane
        self.highlight, self.player = Highlight(window), Player(self.session)
        self._context = AnalysisContext(self.session, pane, review, self.highlight, self.player)
        add = partial(window.menus.add, "Analyse")
        for number, title in enumerate(VIEWS, 1):
            add(title, partial(self._toggle, title), f"Ctrl+{number}", group=10)
        why = "Why this prediction"
        add(why, lambda on: self.why.switch(on), "W", group=20, checked=False)
        add("Find similar samples", lambda: self.show("Sample map").find_similar(), "I", group=20)
        distribution = partial(self.show, "Distribution")
        add("Pin this sample, or unpin", lambda: distribution().pin.click(), "D", group=30)
        add("Average the selection", lambda: distribution().average.click(), "Shift+D", group=30)
        for direction, word, key in ((-1, "Previous", ","), (1, "Next", ".")):
            add(
                f"{word} burst record",
                lambda w=direction: distribution().step_record(w),
                key,
                group=40,
            )
        for direction, title, key in (
            (-1, "Play backwards, or pause", "<"),
            (1, "Play, or pause", ">"),
        ):
            add(title, partial(self.player.toggle, direction), key, group=40)
        add("Label what is highlighted", self.highlight.label_with_class_in_hand, "L", group=50)
        add("Next highlighted stretch", self.highlight.visit_next, "Shift+L", group=50)

    @cached_property
    def dock(self) -> "Dock":
        from app.window.analysis.dock import Dock

        return Dock(self._window, self._context, VIEWS)

    @cached_property
    def why(self) -> "Why":
        from app.window.analysis.why import Why

        return Why(self.session, self.pane)

    def show(self, title: str) -> Any:
        """Open one of `VIEWS`, and return it."""
        return self.dock.bring_up(title)

    def _toggle(self, title: str) -> None:
        if self.dock.showing == title:
            self.dock.close()
        else:
            self.show(title)
