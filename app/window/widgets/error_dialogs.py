"""Telling a person that something went wrong. Code in the window simply raises."""

import logging
import sys
import traceback
from pathlib import Path
from types import TracebackType

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QApplication, QMessageBox, QWidget

from app.window.widgets.text import sentence
from labeler.errors import LabelerError


def tell(parent: QWidget | None, text: str, details: str = "") -> None:
    """Show a warning without waiting for it. One that is showing already is not repeated."""
    text = sentence(text)
    boxes = (w for w in QApplication.topLevelWidgets() if isinstance(w, QMessageBox))
    if any(box.isVisible() and box.text() == text for box in boxes):
        return
    box = QMessageBox(QMessageBox.Icon.Warning, "MMS Labeler", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setDetailedText(details)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if parent:
        box.open()
    else:
        box.exec()


def catch_all(log: Path | None) -> None:
    def caught(kind: type[BaseException], error: BaseException, at: TracebackType | None) -> None:
        shown = (widget for widget in QApplication.topLevelWidgets() if widget.isVisible())
        parent = QApplication.activeWindow() or next(shown, None)
        if isinstance(error, LabelerError):
            tell(parent, str(error))
            return
        logging.error("Unexpected error", exc_info=error)
        where = f"\n\nThe details are in {log}" if log else ""
        text = f"Something unexpected went wrong: {error}\n\nYour labels are safe on disk.{where}"
        tell(parent, text, "".join(traceback.format_exception(error)))

    sys.excepthook = caught
