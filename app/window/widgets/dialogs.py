"""What the window's dialogs share."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Final

from PyQt6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QListWidget,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from app.window.widgets import theme
from app.window.widgets.text import plain_label
from labeler import folders
from labeler.project.project import Project

_OUTPUT_FOLDER: Final = "output/folder"


def row(*widgets: QWidget | None, spacing: int = 10) -> QHBoxLayout:
    """None stands for the room that is left."""
    line = QHBoxLayout()
    line.setContentsMargins(0, 0, 0, 0)
    line.setSpacing(spacing)
    for widget in widgets:
        if widget is None:
            line.addStretch()
        else:
            line.addWidget(widget)
    return line


def closing_row(dialog: QDialog, others: Mapping[str, Callable[[], object]]) -> QDialogButtonBox:
    """Close, and other buttons by their titles. Return presses none of them."""
    box = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    box.rejected.connect(dialog.close)
    for title, run in others.items():
        box.addButton(button := QPushButton(title), QDialogButtonBox.ButtonRole.ActionRole)
        button.clicked.connect(run)
    for button in box.findChildren(QPushButton):
        button.setAutoDefault(False)
    return box


class ListDialog(QDialog):
    """A line that explains, a list, and buttons that act on it."""

    def __init__(self, about: str, buttons: Mapping[str, Callable[[], object]]) -> None:
        super().__init__()
        self.list = QListWidget()
        self.list.setAccessibleName(about)
        column = QVBoxLayout(self)
        for widget in (plain_label(about), self.list, closing_row(self, buttons)):
            column.addWidget(widget)
        self.resize(640, 260)

    def fill(self, lines: Iterable[str]) -> None:
        row = max(self.list.currentRow(), 0)
        self.list.clear()
        self.list.addItems(lines)
        self.list.setCurrentRow(min(row, self.list.count() - 1))


def output_folder(project: Project) -> Path:
    """Where to offer to save. Default projects lie in a hidden folder, where nobody would look."""
    usual = Path.home() if project.folder.is_relative_to(folders.data()) else project.folder
    last = Path(theme.settings().value(_OUTPUT_FOLDER, str(usual), str))
    return last if last.is_dir() else usual


def remember_output(path: Path) -> None:
    theme.settings().setValue(_OUTPUT_FOLDER, str(path.parent))
