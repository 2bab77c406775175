"""The samples most like the one at the cursor, from other times."""

from functools import partial
from typing import Final

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QSizePolicy, QTreeWidgetItem, QVBoxLayout, QWidget

from app.window.state.session import Session
from app.window.widgets.controls import button, row, table
from app.window.widgets.text import plain_label
from labeler import utc
from labeler.analysis.pca import Components
from labeler.analysis.sample_map import APART, similar
from labeler.archive.samples import Samples
from labeler.classes import tokens_by_code

_COUNT: Final = 20
_TIME: Final = Qt.ItemDataRole.UserRole


class SimilarList(QWidget):
    closed = pyqtSignal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._thread = session, session.background()
        self.title, self.found = plain_label(), table(["Time (UTC)", "Distance", "Label", "Model"])
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        line = row(self.title, button("Close", "Hide this list", self.closed.emit))
        line.setStretch(0, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(line)
        column.addWidget(self.found)
        self.found.currentItemChanged.connect(self._visit)
        self.found.itemClicked.connect(self._visit)
        session.labels_changed.connect(self._name_classes)
        session.predictions_changed.connect(self._name_classes)

    def search(self, components: Components) -> None:
        sample, samples = self._session.cursor_sample, self._session.samples
        self._thread.drop()
        self.found.clear()
        row = int(components.rows.searchsorted(sample or 0))
        if sample is None or sample not in components.rows[row : row + 1]:
            self.title.setText("Put the cursor on a sample that is on this map, and press I")
            return
        self.title.setText(f"Like {utc.show(samples.epoch[sample])}")
        self._thread.submit(
            lambda: similar(components.scores, samples.epoch[components.rows], row, _COUNT),
            partial(self._list, samples, components),
        )

    def _list(
        self, samples: Samples, components: Components, found: list[tuple[int, float]]
    ) -> None:
        if not found:
            self.title.setText(f"No sample is over {APART // utc.MINUTE} minutes from this one")
        for number, distance in found:
            sample = components.rows[number]
            item = QTreeWidgetItem(self.found, [utc.show(samples.epoch[sample]), f"{distance:.3g}"])
            item.setData(0, _TIME, int(samples.centre[sample]))
        self._name_classes()

    def _name_classes(self) -> None:
        session = self._session
        tokens = tokens_by_code(session.classes)
        for item in map(self.found.topLevelItem, range(self.found.topLevelItemCount())):
            if item and (sample := session.samples.at(item.data(0, _TIME))) is not None:
                item.setText(2, tokens.get(int(session.editor.codes[sample]), ""))
                item.setText(3, tokens.get(int(session.predictions.codes[sample]), ""))

    def _visit(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self._session.viewport.go_to(item.data(0, _TIME))
