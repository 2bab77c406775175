"""The values of the panels that are shown, worked out off the window's thread."""

from collections.abc import Sequence

from PyQt6.QtCore import QObject, pyqtSignal

from app.window.state.session import Session
from labeler.archive.timeline import Timeline
from labeler.panels.burst import LONGEST_AT_BURST_CADENCE, Burst
from labeler.panels.catalogue import Kind, Panel
from labeler.panels.curves import Curves, curves_of


class PanelData(QObject):
    """Curves know their own times, so those of the last timeline serve until the new ones come."""

    changed = pyqtSignal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.curves: dict[str, Curves] = {}
        self._panels: list[Panel] = []
        self._curves_of = session.timeline
        self._burst: Burst | None = None
        self._burst_asked: tuple[int, int] | None = None
        self._curve_thread, self._burst_thread = session.background(), session.background()
        session.timeline_changed.connect(self._compute)
        session.timeline_changed.connect(self._renew_burst)
        session.viewport.range_changed.connect(self._read_burst)

    @property
    def burst(self) -> Burst | None:
        return self._burst if self.session.viewport.shows_records else None

    @property
    def up_to_date(self) -> bool:
        return self._curves_of is self.session.timeline and not self.session.reading

    def _is_ours(self, timeline: Timeline) -> bool:
        return timeline.probe == self.session.probe

    def keep_only(self, panels: Sequence[Panel]) -> None:
        """Compute the curves of these panels, and free those of all others."""
        self._panels = [panel for panel in panels if panel.kind is Kind.CURVES]
        self._compute()

    def _compute(self) -> None:
        timeline = self.session.timeline
        names = [panel.name for panel in self._panels if self._is_ours(self._curves_of)]
        self.curves = {name: each for name, each in self.curves.items() if name in names}
        current = dict(self.curves) if self._curves_of is timeline else {}
        missing = [panel for panel in self._panels if panel.name not in current]

        def take(computed: dict[str, Curves]) -> None:
            if self._is_ours(timeline):
                every, names = current | computed, [panel.name for panel in self._panels]
                self.curves = {name: each for name, each in every.items() if name in names}
                self._curves_of = timeline
                self.changed.emit()

        if missing:
            self._curve_thread.submit(lambda: curves_of(missing, timeline), take)
        else:
            self._curve_thread.drop()
            self._curves_of = timeline

    def _renew_burst(self) -> None:
        self._burst_thread.drop()
        self._burst = self._burst_asked = None
        self._read_burst()

    def _read_burst(self) -> None:
        timeline, view, asked = self.session.timeline, self.session.viewport, self._burst_asked
        starts, stops = timeline.burst
        if not view.shows_records or not ((starts < view.stop) & (stops > view.start)).any():
            return
        if asked and asked[0] <= view.start and view.stop <= asked[1]:
            return
        margin = LONGEST_AT_BURST_CADENCE // 4
        self._burst_asked = wanted = view.start - margin, view.stop + margin
        self._burst_thread.submit(lambda: Burst(timeline, *wanted), self._take_burst)

    def _take_burst(self, burst: Burst) -> None:
        self._burst = burst
        self.changed.emit()
