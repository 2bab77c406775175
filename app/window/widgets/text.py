"""Showing text that may come from a person or a file. Qt would take some of it for HTML."""

import html
import re

from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QPainter
from PyQt6.QtWidgets import QLabel

from app.window.widgets import theme


def plain_label(text: str = "") -> QLabel:
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    return label


def paragraph() -> QLabel:
    """A label that wraps, and can be copied from."""
    label = plain_label()
    label.setWordWrap(True)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label


def plain_tip(text: str) -> str:
    return f"<p style='white-space: pre'>{html.escape(text)}</p>" if text else ""


def menu_text(text: str) -> str:
    return text.replace("&", "&&")


def sentence(text: str) -> str:
    """With a capital, unless it begins with a path or a file's name."""
    return text[:1].upper() + text[1:] if re.match(r"[a-z']+[,:]? ", text) else text


def draw_notice(painter: QPainter, rect: QRectF, text: str) -> None:
    """Say what is missing."""
    painter.setPen(theme.faint_foreground())
    flags = Qt.AlignmentFlag.AlignCenter.value | Qt.TextFlag.TextWordWrap.value
    painter.drawText(rect.adjusted(8, 0, -8, 0), flags, text)
