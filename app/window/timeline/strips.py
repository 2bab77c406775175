"""Strips that say where burst data exist, and what the instrument flagged."""

from functools import partial

import numpy as np
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QColor, QPainter

from app.window.state.session import Session
from app.window.timeline.frame import Frame
from app.window.timeline.raster import draw_columns
from app.window.timeline.track import Track
from app.window.widgets import theme
from app.window.widgets.text import draw_notice
from labeler.archive.flags import DAMAGING, REPORTED, meanings
from labeler.arrays import Array, Mask
from labeler.panels.binned import Binned, reduced

_ALARM = "#d62728"


def _column(frame: Frame | None, time: int) -> int | None:
    if frame and frame.start <= time < frame.stop:
        return int(np.searchsorted(frame.edges, time, side="right")) - 1
    return None


class BurstTrack(Track):
    rows = 14

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Burst")

    def _covered(self, edges: Array) -> Mask:
        starts, stops = self.session.timeline.burst
        begun = np.searchsorted(starts, edges[1:])
        return np.asarray(begun > np.searchsorted(stops, edges[:-1], side="right"))

    def draw(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        draw_columns(painter, rect, self._covered(frame.edges), theme.accent())
        if not len(self.session.timeline.burst[0]):
            draw_notice(painter, rect, "There are no burst files among the data")

    def describe(self, time: int) -> str:
        column = _column(self.frame, time)
        if self.frame and column is not None and self._covered(self.frame.edges)[column]:
            return "Burst files cover this time"
        return "None of your burst files covers this time; the archive may have one"


class FlagTrack(Track):
    """Pale where nothing is raised, grey for the routine flags, and red for damaged data."""

    rows = 14

    def __init__(self, session: Session) -> None:
        super().__init__(session, "FPI flags")
        self._raised: Binned | None = None
        self._thread = session.background()
        session.timeline_changed.connect(self._read)
        self.visibleChanged.connect(self._read)

    def _read(self) -> None:
        self._thread.drop()
        self._raised, timeline = None, self.session.timeline
        if self.isVisible():
            either = partial(reduced, np.bitwise_or)
            self._thread.submit(
                lambda: Binned(timeline.samples, timeline.flags, either), self._take
            )

    def _take(self, raised: Binned) -> None:
        self._raised = raised
        self.stale()

    def draw(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        if not self._raised:
            return
        flags = self._raised.over(frame)
        levels = np.sum([flags > 0, flags > REPORTED, flags & DAMAGING > 0], axis=0)
        draw_columns(painter, rect, levels, theme.grid(), theme.faint_foreground(), QColor(_ALARM))
        if frame.filled.any() and not flags.any():
            draw_notice(painter, rect, "These files have no quality flags")

    def describe(self, time: int) -> str:
        """All that is raised in the column, so that a lone flag can be read when zoomed out."""
        column = _column(self.frame, time)
        if not (self.frame and self._raised) or column is None:
            return ""
        flags = int(self._raised.over(self.frame)[column])
        return "\n".join(meanings(flags)) or ("No flag is raised" if flags else "")
