"""The first rows of a list, under a choice of role for each column."""

from functools import partial

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QComboBox, QTableWidget, QTableWidgetItem

from labeler.exchange.formats.headings import ROLES

_MOST_PIXELS = 260


class ColumnTable(QTableWidget):
    changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self._chosen: dict[int, str] = {}
        self.boxes: list[QComboBox] = []
        self.setAccessibleName("The list's columns and their roles")
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)

    def chosen(self) -> str:
        """The roles that the user set, as the option `columns` takes them."""
        return ",".join(f"{number + 1}={role}" for number, role in self._chosen.items())

    def forget(self) -> None:
        self._chosen, self.boxes = {}, []
        self.setColumnCount(0)

    def show_columns(self, columns: list[list[str]]) -> None:
        """Each column is its heading, its role, and its first cells."""
        if len(self.boxes) != len(columns):
            self._make_boxes(len(columns))
        self.setRowCount(rows := max(map(len, columns), default=2) - 1)
        self.setVerticalHeaderLabels(["Role", *map(str, range(1, rows))])
        self.setHorizontalHeaderLabels(f"{n}. {each[0]}" for n, each in enumerate(columns, 1))
        for number, (_, role, *cells) in enumerate(columns):
            self.boxes[number].setCurrentText(role)
            for row, text in enumerate(cells, 1):
                self.setItem(row, number, QTableWidgetItem(text))
            self.resizeColumnToContents(number)
            self.setColumnWidth(number, min(self.columnWidth(number), _MOST_PIXELS))
        self.resizeRowsToContents()
        bars = self.horizontalHeader(), self.horizontalScrollBar()
        height = sum(bar.sizeHint().height() for bar in bars if bar) + 2 * self.frameWidth()
        self.setFixedHeight(height + sum(map(self.rowHeight, range(rows))))

    def _make_boxes(self, count: int) -> None:
        self.setRowCount(1)
        self.setColumnCount(count)
        self.boxes = [QComboBox() for _ in range(count)]
        for number, box in enumerate(self.boxes):
            box.addItems(ROLES)
            box.setMaxVisibleItems(len(ROLES))
            box.setAccessibleName(f"The role of column {number + 1}")
            box.textActivated.connect(partial(self._choose, number))
            self.setCellWidget(0, number, box)

    def _choose(self, number: int, role: str) -> None:
        self._chosen[number] = role
        self.changed.emit()
