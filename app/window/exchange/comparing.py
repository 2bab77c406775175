"""The agreement between two tracks, kept up to date while its window is open."""

from collections.abc import Callable
from functools import partial
from typing import Final

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QShowEvent
from PyQt6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHeaderView,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
)

from app.window.exchange.feature import ExchangeFeature
from app.window.review.state import MODEL_TRACK
from app.window.state.session import Session
from app.window.widgets import theme
from app.window.widgets.text import plain_label
from labeler.exchange.agreement import Level, TrackAgreement
from labeler.exchange.contents import SampleLabels
from labeler.labels.intervals import Intervals
from labeler.words import counted

_LABELS, _MODEL = range(2)
_LEVELS: Final = {
    "Every class": Level.CLASSES,
    "Own classes as their regions": Level.REGIONS,
    "Foreshock as solar wind too": Level.COARSE,
}


class CompareDialog(QDialog):
    def __init__(self, session: Session, exchange: ExchangeFeature) -> None:
        super().__init__()
        self._session, self._exchange, self._thread = session, exchange, session.background()
        self._found: tuple[str, Intervals] | None = None
        self.first, self.second, self.level = QComboBox(), QComboBox(), QComboBox()
        self.level.addItems(_LEVELS)
        self.matrix, self.figures = QTableWidget(), plain_label()
        self.matrix.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.matrix.setTabKeyNavigation(False)
        self.matrix.setAccessibleName("Confusion matrix")
        for header in (self.matrix.horizontalHeader(), self.matrix.verticalHeader()):
            if header is not None:
                header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.figures.setWordWrap(True)
        self.figures.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.review = QPushButton()
        self.review.clicked.connect(self._review)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.addButton(self.review, QDialogButtonBox.ButtonRole.ActionRole)
        buttons.rejected.connect(self.close)
        form, column = QFormLayout(), QVBoxLayout(self)
        form.addRow("R&ows", self.first)
        form.addRow("Co&lumns", self.second)
        form.addRow("&Count", self.level)
        column.addLayout(form)
        for widget in (self.matrix, self.figures, buttons):
            column.addWidget(widget)
        self.resize(600, 420)
        self._list_tracks()
        for box in (self.first, self.second, self.level):
            box.currentIndexChanged.connect(self._update)
        exchange.references_changed.connect(self._list_tracks)
        session.timeline_changed.connect(self._list_tracks)
        session.labels_changed.connect(self._update)
        session.predictions_changed.connect(self._update)

    def showEvent(self, event: QShowEvent | None) -> None:
        super().showEvent(event)
        self._update()

    def _list_tracks(self) -> None:
        references, probe = self._exchange.references.values(), self._session.probe
        names = [each.name for each in references if each.probe == probe and len(each.intervals)]
        for box, usual in ((self.first, _LABELS), (self.second, _MODEL + len(names))):
            chosen = box.currentText()
            box.blockSignals(True)
            box.clear()
            box.addItems(["Your labels", MODEL_TRACK, *names])
            box.setCurrentIndex(box.findText(chosen) if box.findText(chosen) >= 0 else usual)
            box.blockSignals(False)
        self._update()

    def _track(self, box: QComboBox) -> Callable[[], Intervals]:
        """Work for the background, on a snapshot."""
        session = self._session
        if box.currentIndex() == _LABELS:
            return session.project.labels.intervals(session.probe).copy
        if box.currentIndex() == _MODEL:
            return SampleLabels(session.samples.epoch, session.predictions.codes, None).intervals
        return partial(self._exchange.references[box.currentText()].intervals_in, session.classes)

    def _update(self) -> None:
        if not self.isVisible():
            return
        # The review weighs another track's word against the labels, whichever side they are on.
        turned = self.second.currentIndex() == _LABELS
        boxes = (self.second, self.first) if turned else (self.first, self.second)
        (mine, theirs), name = map(self._track, boxes), boxes[1].currentText()
        basis = self._session.classes, self._session.samples, _LEVELS[self.level.currentText()]
        self._thread.submit(
            lambda: TrackAgreement.between(mine(), theirs(), *basis),
            lambda found: self._show(found, name, turned),
        )

    def _show(self, found: TrackAgreement, name: str, turned: bool) -> None:
        confusion, size = found.confusion.T if turned else found.confusion, len(found.tokens)
        self.matrix.setRowCount(size)
        self.matrix.setColumnCount(size)
        self.matrix.setVerticalHeaderLabels(found.tokens)
        self.matrix.setHorizontalHeaderLabels(found.tokens)
        for row, counts in enumerate(confusion):
            for column, count in enumerate(counts):
                item = QTableWidgetItem(f"{count:,.0f}" if count else "")
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                if count:
                    fraction = count / counts.sum()
                    item.setBackground(theme.translucent(theme.accent(), 0.06 + 0.44 * fraction))
                    item.setToolTip(f"{fraction:.1%} of the row")
                self.matrix.setItem(row, column, item)
        kind = ["SIMULATED data."] if self._session.timeline.simulated else []
        self.figures.setText("\n".join([*kind, *found.summary()]))
        count = len(found.disagreements) if found.on_data else 0
        self._found = name, found.disagreements
        self.review.setText(f"&Review {counted(count, 'disagreement')}")
        self.review.setEnabled(count > 0)

    def _review(self) -> None:
        if self._found:
            self._exchange.review(*self._found)
            self.close()
