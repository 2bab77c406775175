"""The Analyse menu. Each view is imported and made when it is first asked for."""

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from PyQt6.QtCore import QObject
from PyQt6.QtWidgets import QWidget

from app.window.analysis.context import AnalysisContext
from app.window.analysis.highlight import Highlight, HighlightBar
from app.window.crossings.state import CrossingState
from app.window.distribution.player import Player
from app.window.distribution.reader import CursorSample
from app.window.distribution.readout import Readout
from app.window.distribution.view import DistributionView
from app.window.shell import Shell
from app.window.widgets.chart import Chart
from app.window.widgets.dialogs import output_folder
from labeler.errors import LabelerError

if TYPE_CHECKING:
    from app.window.analysis.why import Why


def _sample_map(context: AnalysisContext) -> QWidget:
    from app.window.analysis.sample_map import MapView

    return MapView(context)


def _orbit(context: AnalysisContext) -> QWidget:
    from app.window.analysis.orbit import OrbitView

    return OrbitView(context)


def _statistics(context: AnalysisContext) -> QWidget:
    from app.window.analysis.statistics import StatisticsView

    return StatisticsView(context)


DISTRIBUTION: Final = "Distribution"
_WIDE_VIEWS: Final = {"Sample map": _sample_map, "Orbit": _orbit, "Statistics": _statistics}


class AnalysisFeature(QObject):
    def __init__(self, window: Shell, crossings: CrossingState) -> None:
        super().__init__(window)
        self._window, self.session, side = window, (session := window.session), window.side
        self.highlight, self.at_cursor = Highlight(window), CursorSample(session)
        self.player, self.readout = (
            Player(session, self.at_cursor),
            Readout(session, self.at_cursor),
        )
        self.distribution = DistributionView(session, self.at_cursor, self.player)
        context = AnalysisContext(session, crossings, self.highlight, self.distribution.renderer)
        side.add_view(DISTRIBUTION, lambda: self.distribution)
        for title, make in _WIDE_VIEWS.items():
            side.add_view(title, partial(make, context), wide=True)
        side.add_footer(HighlightBar(session, self.highlight))
        side.add_footer(self.readout)
        side.view_changed.connect(lambda title: self.readout.set_brief(title != DISTRIBUTION))
        add = partial(window.menus.add, "Analyse")
        for number, title in enumerate((DISTRIBUTION, *_WIDE_VIEWS), 1):
            add(title, partial(side.toggle_view, title), f"Ctrl+{number}", group=10)
        add("Why this prediction", self._explain, "W", group=20, checked=False)
        add("Find similar samples", lambda: self.show("Sample map").find_similar(), "I", group=20)
        distribution = partial(self.show, DISTRIBUTION)
        add("Pin this sample, or unpin", lambda: distribution().pin.click(), "D", group=30)
        add("Average the selection", lambda: distribution().average.click(), "Shift+D", group=30)
        for direction, word, key in ((-1, "Previous", ","), (1, "Next", ".")):
            add(
                f"{word} burst record",
                partial(self.distribution.step_record, direction),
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
        window.menus.add(
            "File", "Save the side view for print…", self._print, "Ctrl+Shift+P", group=45
        )

    @cached_property
    def why(self) -> Why:
        from app.window.analysis.why import Why

        return Why(self.session, self.at_cursor, self.distribution)

    def _explain(self, on: bool) -> None:
        self.show(DISTRIBUTION)
        self.why.switch(on)

    def show(self, title: str) -> Any:
        """Bring a view to the front, and return it."""
        return self._window.side.show_view(title)

    def _print(self) -> None:
        from app.window.widgets.printing import ask_for_figure_path, save_charts

        session, title = self.session, self._window.side.current_view
        charts = [
            c for c in self.show(title).findChildren(Chart) if c.isVisible() and c.ci.isVisible()
        ]
        if not charts:
            raise LabelerError(f"The {title} view has no picture to save.")

        def save(path: Path) -> None:
            source = "SIMULATED DATA, not of" if session.timeline.simulated else "Data: NASA"
            save_charts(charts, path, f"{source} MMS{session.probe}")
            session.status_message.emit(f"Saved {path}")

        name = f"mms{session.probe}_{title.lower().replace(' ', '_')}"
        ask_for_figure_path(
            self._window, "Save for print", output_folder(session.project) / name, save
        )
