"""The audit: random accepted samples, shown with no label, proposal or time."""

from collections.abc import Callable
from functools import partial
from typing import Final

import numpy as np
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QKeySequence, QShortcut, QShowEvent
from PyQt6.QtWidgets import QDialog, QHBoxLayout, QMessageBox, QPushButton, QVBoxLayout

from app.window.review.state import AUDIT_TRACK, Review
from app.window.state.detail import LOG_ENERGY
from app.window.state.session import Session
from app.window.timeline.spectrogram import flux_palette
from app.window.widgets import theme
from app.window.widgets.chart import Chart, Raster
from app.window.widgets.text import menu_text, plain_label
from labeler import utc
from labeler.ions import SAMPLE_NS
from labeler.labels.intervals import intervals
from labeler.panels.columns import Columns
from labeler.review.audit import Audit, Tally, start_afresh
from labeler.words import counted

_MINUTES: Final = 5
_COLUMNS, _ROWS = 1600, 400


class _Surroundings(Chart):
    """The spectrogram around a sample."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._raster = session, Raster()
        plot = self.add_plot("Minutes from the sample", "Ion energy (eV)", powers="left")
        plot.setRange(xRange=(-_MINUTES, _MINUTES), yRange=LOG_ENERGY, padding=0)
        plot.addItem(self._raster)
        for side in (-1, 1):
            plot.addLine(x=side * SAMPLE_NS / 2 / utc.MINUTE, pen="white")

    def show_sample(self, sample: int | None) -> None:
        self.show_notice("" if sample is None else None)
        if sample is not None:
            samples, (low, high) = self._session.samples, LOG_ENERGY
            offsets = np.linspace(-_MINUTES, _MINUTES, _COLUMNS + 1) * utc.MINUTE
            columns = Columns(samples, samples.centre[sample] + offsets.astype(np.int64))
            place = QRectF(-_MINUTES, low, 2 * _MINUTES, high - low)
            levels = self._session.data.spectrogram(columns, _ROWS)
            self._raster.show_indices(levels, flux_palette(), place)


def _in_words(tally: Tally) -> str:
    if not tally.answered:
        return "No answers yet. With none wrong, 75 show an error rate under 5%, and 381 under 1%."
    low, high = tally.interval
    unclear = f", of which you called {tally.unclear:,} UNK" if tally.unclear else ""
    return (
        f"Error rate {tally.wrong / tally.answered:.1%} (95% confidence: {low:.1%} to {high:.1%}). "
        f"Your answer differs for {tally.wrong:,} of {counted(tally.answered, 'sample')}{unclear}."
    )


class AuditDialog(QDialog):
    def __init__(self, session: Session, review: Review) -> None:
        super().__init__()
        self._session, self._review = session, review
        self.setModal(True)
        self.question, self.result_line = plain_label(), plain_label()
        self.question.setStyleSheet("font-weight: bold")
        self._around = _Surroundings(session)
        self._classes, tools = QHBoxLayout(), QHBoxLayout()
        tools.addWidget(self._button("Undo an answer", "Backspace", self._take_back))
        tools.addWidget(self._button("Start afresh", "", self._start_afresh))
        tools.addStretch()
        self.to_pages = self._button("Review the errors", "", self._review_errors)
        tools.addWidget(self.to_pages)
        tools.addWidget(self._button("Close", "", self.close))
        column = QVBoxLayout(self)
        column.addWidget(self.question)
        column.addWidget(self._around, 1)
        column.addLayout(self._classes)
        column.addWidget(self.result_line)
        column.addLayout(tools)
        self.resize(900, 440)
        self._answers: list[QPushButton] = []
        session.timeline_changed.connect(lambda: self._begin() if self.isVisible() else None)

    def _button(self, text: str, key: str, run: Callable[[], object]) -> QPushButton:
        button = QPushButton(menu_text(text))
        button.setShortcut(QKeySequence(key))
        button.setAutoDefault(False)
        button.clicked.connect(lambda: run())
        return button

    def showEvent(self, event: QShowEvent | None) -> None:
        for button in self._answers:
            button.hide()
            button.deleteLater()
        self._answers = []
        for each in self._session.classes:
            button = self._button(f"{each.key}  {each.name}", "", partial(self._answer, each.code))
            # A button's own shortcut animates a click, and would drop quick answers.
            QShortcut(QKeySequence(each.key), button).activated.connect(button.click)
            colours = f"background: {each.colour}; color: {theme.foreground_on(each.colour).name()}"
            flat = "border: 0; border-radius: 3px; padding: 5px"  # Shading would pale the colour.
            button.setStyleSheet(f"QPushButton:enabled {{ {colours}; {flat} }}")
            self._classes.addWidget(button)
            self._answers.append(button)
        self._begin()

    def _begin(self) -> None:
        self.audit = Audit(self._session.project.database, self._session.editor)
        self._ask()

    def _ask(self) -> None:
        sample = self.audit.asking
        accepted = counted(self.audit.accepted, "accepted sample")
        self.question.setText(
            f"Which class is the sample between the lines? It was drawn at random from {accepted}."
            if sample is not None
            else "Every accepted sample has an answer."
            if self.audit.accepted
            else "There is nothing to audit until some proposals have been accepted."
        )
        self._around.show_sample(sample)
        for button in self._answers:
            button.setEnabled(sample is not None)
        self.to_pages.setEnabled(bool(self.audit.errors))
        self.result_line.setText(_in_words(self.audit.tally))

    def _answer(self, code: int) -> None:
        self.audit.answer(code)
        self._ask()

    def _take_back(self) -> None:
        self.audit.take_back()
        self._ask()

    def _start_afresh(self) -> None:
        question = "Forget every answer, and draw other samples?"
        if QMessageBox.question(self, "Audit", question) == QMessageBox.StandardButton.Yes:
            start_afresh(self._session.project.database)
            self._begin()

    def _review_errors(self) -> None:
        time, _, answer = np.array(self.audit.errors).T
        self._review.mark_disagreements(AUDIT_TRACK, intervals(time, time + 1, answer))
        self.close()
