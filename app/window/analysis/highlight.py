"""Samples picked out in an analysis view, wherever in time they lie, shown on the timeline."""

from typing import Final

import numpy as np
from PyQt6.QtCore import QObject, QRectF, pyqtSignal
from PyQt6.QtGui import QColor, QPainter
from PyQt6.QtWidgets import QMenu, QSizePolicy, QWidget

from app.window.shell import Shell
from app.window.state.session import Session
from app.window.timeline import raster
from app.window.timeline.frame import Frame
from app.window.widgets import theme
from app.window.widgets.controls import button, row
from app.window.widgets.text import menu_text, plain_label
from labeler.arrays import Mask, runs
from labeler.classes import UNLABELLED, tokens_by_code
from labeler.words import counted

COLOUR: Final = "#e0309a"
_CAP_PX: Final = 6


class Highlight(QObject):
    changed = pyqtSignal()

    def __init__(self, window: Shell) -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self.mask: Mask | None = None
        """For each of the session's samples; None when nothing is highlighted."""
        self._samples, self._probe = self._session.samples, self._session.probe
        self._members = np.empty(0, np.intp)
        window.plots.overlays.append(self._draw)
        window.labelling.escaped.connect(self.clear)
        self._session.timeline_changed.connect(self._carry_over)

    def show(self, mask: Mask) -> None:
        self._members = np.flatnonzero(mask)
        self.mask = mask if len(self._members) else None
        self._window.plots.redraw()
        self.changed.emit()

    def clear(self) -> None:
        if self.mask is not None:
            self.show(np.zeros(0, bool))

    def _carry_over(self) -> None:
        session, mask = self._session, np.zeros(len(self._session.samples), bool)
        if session.probe == self._probe:
            mask[session.samples.matching(self._samples.epoch[self._members])[0]] = True
        self._samples, self._probe = session.samples, session.probe
        self.show(mask)

    def _draw(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        if self.mask is not None:
            held = self._members.searchsorted(frame.last) > self._members.searchsorted(frame.first)
            # The rest is veiled, as a tint would change the colours that matter most.
            raster.draw_columns(painter, rect, ~held, theme.translucent(theme.background(), 0.5))
            for top in (rect.top(), rect.bottom() - _CAP_PX):
                raster.draw_columns(
                    painter, QRectF(0, top, rect.width(), _CAP_PX), held, QColor(COLOUR)
                )

    def _required(self) -> Mask | None:
        if self.mask is None:
            self._session.status_message.emit(
                "Nothing is highlighted: drag around points on the sample map first"
            )
        return self.mask

    def visit_next(self) -> None:
        """After the last stretch comes the first."""
        if (mask := self._required()) is not None:
            first, _ = runs(mask, self._samples.after_gap)
            times = self._samples.centre[first[mask[first]]]
            view = self._session.viewport
            view.go_to(int(times[times.searchsorted(view.anchor, side="right") % len(times)]))

    def label_with_class_in_hand(self) -> None:
        self.label(self._window.labelling.code)

    def label(self, code: int) -> None:
        if (mask := self._required()) is None:
            return
        session, part = self._session, slice(int(self._members[0]), int(self._members[-1]) + 1)
        samples = counted(len(self._members), "highlighted sample")
        tokens = tokens_by_code(session.classes)
        text = f"Erase {samples}" if code == UNLABELLED else f"Label {samples} {tokens[code]}"
        if not session.editor.paint(part, code, text, mask[part]):
            session.status_message.emit("They have that label already")
        self.clear()


class HighlightBar(QWidget):
    """What can be done with the highlighted samples. It shows only while there are some."""

    def __init__(self, session: Session, highlight: Highlight) -> None:
        super().__init__()
        self._highlight, self._session = highlight, session
        self._count, self._classes = plain_label(), QMenu(self)
        self._count.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._classes.aboutToShow.connect(self._list_classes)
        label = button("Label as", "All of them, as one step. L gives them the chosen class.")
        label.setMenu(self._classes)
        label.setPopupMode(label.ToolButtonPopupMode.InstantPopup)
        visit = button("Next", "Go to the next stretch (Shift+L)", self._highlight.visit_next)
        clear = button("Clear", "Highlight nothing (Esc)", self._highlight.clear)
        line = row(self._count, label, visit, clear)
        line.setStretch(0, 1)
        self.setLayout(line)
        self._highlight.changed.connect(self._show_count)
        self._show_count()

    def _show_count(self) -> None:
        mask = self._highlight.mask
        self.setVisible(mask is not None)
        if mask is not None:
            self._count.setText(f"{counted(int(mask.sum()), 'sample')} highlighted")

    def _list_classes(self) -> None:
        self._classes.clear()
        names = {each.code: f"{each.name} ({each.token})" for each in self._session.classes}
        for code, name in (names | {UNLABELLED: "Unlabelled"}).items():
            self._classes.addAction(menu_text(name), lambda c=code: self._highlight.label(c))
