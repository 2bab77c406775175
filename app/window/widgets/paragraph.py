from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QLabel

from app.window.widgets.text import plain_label


def paragraph() -> QLabel:
    """A label that wraps, and can be copied from."""
    label = plain_label()
    label.setWordWrap(True)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label
