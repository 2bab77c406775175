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
        session.timeline_changed.connect(self._forget)
        self.visibleChanged.connect(self._forget)

    def _forget(self) -> None:
        self._raised = None

    def _by_column(self, frame: Frame) -> Array:
        timeline, either = self.session.timeline, partial(reduced, np.bitwise_or)
        self._raised = self._raised or Binned(timeline.samples, timeline.flags, either)
        return self._raised.over(frame)

    def draw(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        flags = self._by_column(frame)
        levels = np.sum([flags > 0, flags > REPORTED, flags & DAMAGING > 0], axis=0)
        draw_columns(painter, rect, levels, theme.grid(), theme.faint_foreground(), QColor(_ALARM))
        if frame.filled.any() and not flags.any():
            draw_notice(painter, rect, "These files have no quality flags")

    def describe(self, time: int) -> str:
        """All that is raised in the column, so that a lone flag can be read when zoomed out."""
        column = _column(self.frame, time)
        if not self.frame or column is None or self.frame.samples is not self.session.samples:
            return ""
        flags = int(self._by_column(self.frame)[column])
        return "\n".join(meanings(flags)) or ("No flag is raised" if flags else "")
