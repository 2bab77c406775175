"""Learning from corrections: one step, which shows what it would change before it does."""

from typing import Final

import numpy as np
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QDialog, QDialogButtonBox, QVBoxLayout

from app.window.review.state import Review
from app.window.review.wording import class_of
from app.window.shell import Shell
from app.window.timeline.bands import BandTrack
from app.window.widgets.table import Column, Table
from app.window.widgets.text import paragraph
from labeler import utc
from labeler.arrays import Array
from labeler.project.reserved_days import is_reserved
from labeler.review.assessment import Lesson
from labeler.review.refit import LEAST_CORRECTIONS
from labeler.review.spots import around
from labeler.words import counted

_TITLE: Final = "Learn from my corrections"
_MOST_KINDS: Final = 4


class Teaching:
    def __init__(self, window: Shell, review: Review) -> None:
        self._window, self._session, self._review = window, window.session, review
        self._thread = window.session.background()
        self.preview: Preview | None = None
        window.menus.add("Review", f"{_TITLE}…", self.learn, "Ctrl+L", group=35)
        for outdated in (self._session.timeline_changed, self._session.models_changed):
            outdated.connect(self._drop)

    def _drop(self) -> None:
        self._thread.drop()
        if self.preview:
            self.preview.reject()

    def learn(self) -> None:
        self._drop()
        session, project, assessor = self._session, self._session.project, self._review.assessor
        snapshot, samples = project.review.snapshot(project.labels, session.probe), session.samples
        basis = self._review.basis
        reserved = is_reserved(project, samples.epoch)
        session.status_message.emit("Learning…")
        self._thread.submit(
            lambda: assessor.learn(basis, snapshot.on(samples), reserved), self._show
        )

    def _show(self, lesson: Lesson) -> None:
        if not lesson.changed.any():
            self._session.status_message.emit(
                "No unchecked proposal would change. An error is learned once "
                f"{LEAST_CORRECTIONS} samples of it are corrected"
            )
            return
        self._session.status_message.emit("The row 'If applied' shows the new proposals")
        self.preview = Preview(self._window, lesson)
        self.preview.finished.connect(self._finish)
        self.preview.show()

    def _finish(self, result: int) -> None:
        preview, self.preview = self.preview, None
        if preview:
            self._window.plots.remove(preview.track)
            preview.deleteLater()
            self._window.activateWindow()
            if result == QDialog.DialogCode.Accepted:
                self._session.project.layers.apply(preview.lesson.layers, _TITLE)
            else:
                self._session.status_message.emit("Nothing was changed")


class Preview(QDialog):
    """It leaves the window free, so that a person can look at the changes there."""

    def __init__(self, window: Shell, lesson: Lesson) -> None:
        super().__init__(window, Qt.WindowType.Dialog)
        self._session, self.lesson = window.session, lesson
        self.setWindowTitle(f"{_TITLE} – MMS Labeler")
        self.track = BandTrack(window.session, "If applied")
        self.track.show_codes(lesson.after)
        window.plots.add(self.track, 52)
        places = lesson.places(window.session.samples)
        self.summary = paragraph()
        self.summary.setText(self._in_words(places))
        self.table = Table(
            "Changes",
            [
                Column(
                    "Start (UTC)",
                    "2000-00-00 00:00",
                    lambda place: utc.show(place["start"])[:16],
                    lambda rows: rows["start"],
                ),
                Column("Samples", "Samples   ", lambda p: f"{p['count']:,}", lambda p: p["count"]),
                Column("Change", "", self._change, lambda rows: rows["after"]),
            ],
        )
        self.table.show_rows(places)
        self.table.chosen.connect(self._go_to)
        buttons = QDialogButtonBox()
        buttons.addButton("&Apply", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.addButton("&Drop", QDialogButtonBox.ButtonRole.RejectRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        for widget in (self.summary, self.table, buttons):
            column.addWidget(widget)
        self.resize(380, 400)
        # Over the side column, so that it hides nothing of the timeline.
        self.move(window.geometry().right() - self.width() - 12, window.geometry().top() + 110)

    def _change(self, place: Array) -> str:
        classes = self._session.classes
        return " → ".join(class_of(int(place[side]), classes).token for side in ("before", "after"))

    def _in_words(self, places: Array) -> str:
        kinds, which = np.unique(places[["before", "after"]], return_inverse=True)
        counts = np.bincount(which, places["count"]).astype(int)
        largest = np.argsort(-counts)[:_MOST_KINDS]
        unchecked = counted(self.lesson.unchecked, "unchecked proposal")
        lines = [
            f"Of {unchecked}, {counts.sum():,} would change:",
            *(f"    {self._change(kinds[kind])}: {counts[kind]:,}" for kind in largest),
            "No label changes, and Ctrl+Z undoes it.",
            "Click a row to look at it.",
        ]
        return "\n".join(lines)

    def _go_to(self, index: int) -> None:
        place = self.table.rows[index]
        self._session.show_data(*around(int(place["start"]), int(place["stop"])))
        self._session.viewport.go_to(int(place["start"]))
