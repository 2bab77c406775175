"""The strip under the timeline that shows the item that is up."""

from typing import Final

import numpy as np
from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QPainter, QPen
from PyQt6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QToolButton, QVBoxLayout

from app.window.review.controller import DISPUTES, ReviewController, span_of
from app.window.review.state import Review
from app.window.review.thumbnails import Thumbnails
from app.window.review.wording import class_of, words_for
from app.window.shell import Shell
from app.window.timeline.frame import Frame
from app.window.widgets import theme
from app.window.widgets.table import action_button
from app.window.widgets.text import menu_text, plain_label
from labeler import utc
from labeler.arrays import Array
from labeler.review.queue import Reason

_BEYOND: Final = 3
"""How many samples outside the item the pictures before and after it are taken."""


def _commonest(codes: Array) -> int:
    values, counts = np.unique(codes, return_counts=True)
    return int(values[counts.argmax()])


class Card(QFrame):
    def __init__(self, window: Shell, review: Review, controller: ReviewController) -> None:
        super().__init__()
        self._session, self._review, self._controller = window.session, review, controller
        self._plots = window.plots
        self.title, self.why = plain_label(), plain_label()
        self.title.setStyleSheet("font-weight: bold")
        self.why.setFont(theme.small_font())
        self.why.setWordWrap(True)
        self.why.setAlignment(Qt.AlignmentFlag.AlignTop)
        for label in (self.title, self.why):
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.glimpses = Thumbnails(window.session)
        self.accept, skip, close = QToolButton(), QToolButton(), QToolButton()
        buttons = QHBoxLayout()
        for button, text, run in (
            (self.accept, "", controller.accept),
            (skip, "Skip (Space)", controller.skip),
            (action_button(controller.back_action, "Back"), "Back", None),
            (close, "Close", controller.close),
        ):
            button.setText(text)
            button.setFont(theme.small_font())
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            buttons.addWidget(button)
            if run:
                button.clicked.connect(run)
        buttons.addStretch()
        buttons.setSpacing(4)
        words, row = QVBoxLayout(), QHBoxLayout(self)
        words.setContentsMargins(0, 3, 0, 3)
        words.setSpacing(2)
        words.addWidget(self.title)
        words.addWidget(self.why, 1)
        words.addLayout(buttons)
        row.setContentsMargins(12, 3, 4, 3)
        row.addLayout(words, 4)
        row.addWidget(self.glimpses, 6)
        self.setStyleSheet("Card { border-top: 1px solid palette(mid); }")
        self.setFixedHeight(max(7 * self.fontMetrics().height(), 124))
        self.hide()
        window.add_strip(self)
        window.plots.overlays.append(self._outline)
        controller.changed.connect(self._show)

    def _show(self) -> None:
        item, session = self._controller.item, self._session
        part = slice(0, 0) if item is None else session.samples.within(*span_of(item))
        self.setVisible(part.stop > part.start)
        self._plots.redraw()
        if item is None or part.stop == part.start:
            return
        item = self._as_it_stands(item, part)
        start, stop = span_of(item)
        title, why = words_for(item, session.classes, self._review.compared_track)
        self.title.setText(f"{title}  ·  {utc.duration(stop - start)} from {utc.show(start)[11:]}")
        writable = self._controller.open_to_accept(item, part)
        if not writable.any():
            why, verb = "It is labelled already, and Return leaves it so.", "Keep labels"
        elif not writable.all():
            verb = "Accept the rest"
        elif item["reason"] == Reason.BOUNDARY:
            verb = "Accept"
        else:
            verb = f"Accept {class_of(int(item['code']), session.classes).token}"
        hint = "A class key relabels it. Press Esc first to choose a class for the brush."
        self.why.setText(f"{why} {hint}")
        self.accept.setText(menu_text(f"{verb} (Return)"))
        self.glimpses.show_samples(
            [
                ("Before", self._beside(part.start, -1)),
                ("Middle", (part.start + part.stop) // 2),
                ("After", self._beside(part.stop - 1, 1)),
            ]
        )

    def _as_it_stands(self, item: Array, part: slice) -> Array:
        """Labels and proposals may have changed since the item was listed."""
        item, proposals = item.copy(), self._review.proposals
        if item["reason"] in DISPUTES:
            item["other"] = _commonest(self._session.editor.codes[part])
        elif proposals and item["reason"] != Reason.BOUNDARY:
            item["code"] = _commonest(proposals.codes[part])
        return item

    def _beside(self, sample: int, way: int) -> int | None:
        samples = self._session.samples
        other = min(max(sample + way * _BEYOND, 0), len(samples) - 1)
        near = abs(samples.epoch[other] - samples.epoch[sample]) < utc.MINUTE
        return other if near and other != sample else None

    def _outline(self, painter: QPainter, rect: QRectF, frame: Frame) -> None:
        """The item stays marked while the selection is used for something else."""
        if self._controller.item is not None:
            left, right = map(frame.x, span_of(self._controller.item))
            painter.setPen(QPen(theme.accent(), 2))
            painter.drawRect(QRectF(left, rect.top() + 1, right - left, rect.height() - 2))
