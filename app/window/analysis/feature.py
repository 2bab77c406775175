"""The Analyse menu. Each view is imported and made when it is first asked for."""

import pkgutil
from functools import cached_property, partial
from typing import Any, Final

from PyQt6.QtCore import QObject

from app.window.analysis.context import BurstTrack, FlagTrack
from app.window.analysis.highlight import Highlight
from app.window.analysis.player import Player
from app.window.distribution.pane import SamplePane
from app.window.main_window import MainWindow
from app.window.timeline.panels import add_optional

VIEWS: Final = {
    "Distribution": "distribution:DistributionView",
    "Sample map": "sample_map:MapView",
    "Orbit": "orbit:OrbitView",
    "Statistics": "statistics:StatisticsView",
}


def load(name: str) -> Any:
    return pkgutil.resolve_name(f"app.window.analysis.{name}")


class Analysis(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.window, self.session = window, window.session
        self.pane = window.feature(SamplePane)
        self.highlight, self.player = Highlight(window), Player(self.session)
        add = partial(window.menus.add, "Analyse")
        for number, title in enumerate(VIEWS, 1):
            add(title, partial(self._toggle, title), f"Ctrl+{number}", group=10)
        why = "Why this prediction"
        add(why, lambda on: self.why.switch(on), "W", group=20, checked=False)
        add("Find similar samples", lambda: self.show("Sample map").find_similar(), "I", group=20)
        distribution = partial(self.show, "Distribution")
        add("Pin this sample, or unpin", lambda: distribution().pin.click(), "D", group=30)
        add("Average the selection", lambda: distribution().average.click(), "Shift+D", group=30)
        for way, word, key in ((-1, "Previous", ","), (1, "Next", ".")):
            add(f"{word} burst record", lambda w=way: distribution().step_record(w), key, group=40)
        for way, title, key in ((-1, "Play backwards, or pause", "<"), (1, "Play, or pause", ">")):
            add(title, partial(self.player.toggle, way), key, group=40)
        add("Label what is highlighted", self.highlight.label_with_class_in_hand, "L", group=50)
        add("Next highlighted stretch", self.highlight.visit_next, "Shift+L", group=50)
        add_optional(window, BurstTrack(self.session), 70, "Ctrl+5")
        add_optional(window, FlagTrack(self.session), 71, "Ctrl+6")
        window.add_view(
            "Edit",
            "Classes…",
            lambda: load("classes:ClassEditor")(window.session),
            "Ctrl+9",
            group=25,
        )
        window.menus.add(
            "File", "Save a figure…", lambda: load("figure:save_figure")(window), "Ctrl+P", group=45
        )

    @cached_property
    def dock(self) -> Any:
        return load("dock:Dock")(self)

    @cached_property
    def why(self) -> Any:
        return load("why:Why")(self.session, self.pane)

    def show(self, title: str) -> Any:
        """Open one of `VIEWS`, and return it."""
        return self.dock.bring_up(title)

    def _toggle(self, title: str) -> None:
        if self.dock.showing == title:
            self.dock.close()
        else:
            self.show(title)
