"""The confusion matrix, with recall and precision at its edges."""

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QColor, QIcon, QKeyEvent, QPixmap
from PyQt6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from app.window.widgets import theme
from app.window.widgets.text import plain_tip
from classifier.evaluation import report
from classifier.evaluation.scores import Scores
from labeler.classes import UNK, RegionClass

_WRONG = "#d5480f"


class Matrix(QTableWidget):
    """A row for each label, and a column for each prediction."""

    picked = pyqtSignal(int, int)
    """The codes of a cell's label and prediction."""

    def __init__(self) -> None:
        super().__init__()
        self._order: list[int] = []
        self.setAccessibleName("Confusion matrix")
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        columns, rows = self.horizontalHeader(), self.verticalHeader()
        assert columns is not None
        assert rows is not None
        for header in (columns, rows):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
            header.setSectionsClickable(False)
            header.setHighlightSections(False)
        columns.setMinimumSectionSize(self.fontMetrics().horizontalAdvance("0" * 8))
        self.setMinimumSize(500, 230)
        self.cellClicked.connect(self._pick)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        if event and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._pick(self.currentRow(), self.currentColumn())
        else:
            super().keyPressEvent(event)

    def _pick(self, row: int, column: int) -> None:
        if row in range(len(self._order)) and column in range(len(self._order)):
            self.picked.emit(self._order[row], self._order[column])

    def show_scores(self, scores: Scores, classes: tuple[RegionClass, ...]) -> None:
        self._order, names = scores.order, report.tokens(scores)
        size, recall, precision = len(names), scores.recall, scores.precision
        self.setRowCount(size + 1)
        self.setColumnCount(size + 1)
        colours = {each.code: each.colour for each in classes}
        for place, (code, name) in enumerate(zip(self._order, names, strict=True)):
            swatch = QPixmap(10, 10)
            swatch.fill(QColor(colours[code]))
            self.setHorizontalHeaderItem(place, QTableWidgetItem(QIcon(swatch), name))
            self.setVerticalHeaderItem(place, QTableWidgetItem(QIcon(swatch), name))
        self.setHorizontalHeaderItem(size, QTableWidgetItem("Recall"))
        self.setVerticalHeaderItem(size, QTableWidgetItem("Precision"))
        for row, counts in enumerate(scores.confusion):
            for column, count in enumerate(counts):
                cell = self._put(row, column, f"{count:,}", faint=not count)
                if count:
                    fraction = count / counts.sum()
                    colour = theme.accent() if row == column else QColor(_WRONG)
                    colour = theme.faint_foreground() if self._order[row] == UNK else colour
                    cell.setBackground(theme.translucent(colour, 0.06 + 0.44 * fraction**0.5))
                    labelled, predicted = names[row], names[column]
                    tip = f"{fraction:.1%} of what is labelled {labelled} is predicted {predicted}"
                    cell.setToolTip(plain_tip(f"{tip}.\nClick to go to these samples."))
        for place in range(size):
            for row, column, fractions in ((place, size, recall), (size, place, precision)):
                text = report.percent(fractions[place]) if place < len(fractions) else ""
                self._put(row, column, text).setFlags(Qt.ItemFlag.ItemIsEnabled)

    def _put(self, row: int, column: int, text: str, *, faint: bool = False) -> QTableWidgetItem:
        cell = QTableWidgetItem(text)
        cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
        if faint:
            cell.setForeground(theme.rule())
        self.setItem(row, column, cell)
        return cell
