"""Two models' scores on the same samples, side by side."""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QDialog, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from app.window.widgets.dialogs import closing_row
from app.window.widgets.text import paragraph


class ComparisonDialog(QDialog):
    def __init__(
        self, parent: QWidget, summary: list[str], names: list[str], *rows: list[str]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Two models – MMS Labeler")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.summary, self.table = paragraph(), QTreeWidget()
        self.summary.setText("\n".join(summary))
        self.table.setAccessibleName("Scores")
        self.table.setRootIsDecorated(False)
        self.table.setHeaderLabels(names)
        self.table.addTopLevelItems(map(QTreeWidgetItem, rows))
        for number in range(len(names)):
            self.table.setColumnWidth(number, 170)
        column = QVBoxLayout(self)
        for widget in (self.summary, self.table, closing_row(self, {})):
            column.addWidget(widget)
        self.resize(580, 400)
