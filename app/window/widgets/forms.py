"""What the Export, Import and Merge dialogs share."""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from app.window.widgets import theme
from app.window.widgets.dialogs import row
from app.window.widgets.text import paragraph, sentence
from labeler.errors import LabelerError


def side_by_side(*widgets: QWidget) -> QWidget:
    field = QWidget()
    field.setLayout(row(*widgets, spacing=6))
    field.setFocusProxy(widgets[0])
    return field


class PathField(QWidget):
    """A path to type, with a button that asks `browse` for one."""

    def __init__(self, browse: Callable[[], str]) -> None:
        super().__init__()
        self.edit, self.button = QLineEdit(), QPushButton("&Browse…")
        self.button.setAutoDefault(False)
        self.button.clicked.connect(lambda: self.edit.setText(browse() or self.edit.text()))
        self.setLayout(row(self.edit, self.button, spacing=6))
        self.setFocusProxy(self.edit)

    def value(self, folder: Path) -> Path:
        """A bare name lies in `folder`. File managers copy a path with quotes around it."""
        text = self.edit.text().strip().strip('"')
        if not text:
            raise LabelerError("name a file")
        return folder / (Path.home() / text[2:] if text[:2] in ("~/", "~\\") else text)


class FormDialog(QDialog):
    """A form, a line that explains or complains, and buttons. Return presses the first one."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"{title} – MMS Labeler")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(720)
        self.form, self.message = QFormLayout(), paragraph()
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.buttons.rejected.connect(self.reject)
        self.column = QVBoxLayout(self)
        self.column.setSpacing(10)
        self.column.addLayout(self.form)
        self.column.addWidget(self.message)
        self.column.addWidget(self.buttons)

    def add_button(self, title: str, run: Callable[[], object]) -> QPushButton:
        def attempt() -> None:
            try:
                run()
            except LabelerError as error:
                self.complain(str(error))
            except OSError as error:
                self.complain(f"that path cannot be used: {error.strerror}")

        button = QPushButton(title)
        self.buttons.addButton(button, QDialogButtonBox.ButtonRole.AcceptRole)
        button.setDefault(True)
        button.clicked.connect(attempt)
        return button

    def order_tabs(self) -> None:
        """From the top of the form down, beginning in its first field."""
        items = (
            self.form.itemAt(n, self.form.ItemRole.FieldRole) for n in range(self.form.rowCount())
        )
        fields = [widget for item in items if item and (widget := item.widget())]
        stops = [
            each
            for field in fields
            for each in (field.findChildren(QWidget) if field.layout() else [field])
        ]
        for before, after in pairwise([*stops, *self.buttons.buttons()]):
            self.setTabOrder(before, after)
        stops[0].setFocus()

    def explain(self, text: str) -> None:
        self.message.setStyleSheet("")
        self._show_message(text)

    def complain(self, text: str) -> None:
        self.message.setStyleSheet(f"color: {'#ff8a80' if theme.is_dark() else '#b3261e'}")
        self._show_message(sentence(text))

    def _show_message(self, text: str) -> None:
        self.message.setText(text)
        self.column.activate()
        width = max(self.width(), self.minimumWidth())
        self.resize(width, self.column.totalHeightForWidth(width))
