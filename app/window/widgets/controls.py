"""Compact controls, and the base classes of views that follow the session."""

from collections.abc import Callable, Iterable
from functools import partial

from PyQt6.QtCore import QEvent, Qt, pyqtBoundSignal
from PyQt6.QtGui import QKeyEvent, QShowEvent
from PyQt6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QToolButton,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

from app.window.widgets import dialogs, theme

# The style's own sunken look cannot be seen in the dark theme.
_SWITCH = """QToolButton:checked { background: palette(highlight); color: palette(highlighted-text);
    border: 0; border-radius: 3px; padding: 1px 2px; }"""


class LiveView(QWidget):
    """A view that keeps up with the session while it shows, and costs nothing while it does not."""

    def __init__(self) -> None:
        super().__init__()
        self._followers: list[Callable[[], object]] = []
        self._behind: set[Callable[[], object]] = set()
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(0)

    def follow(self, catch_up: Callable[[], object], *signals: pyqtBoundSignal) -> None:
        """Call it when the view first shows, and after each signal. Earlier followers go first."""
        self._followers.append(catch_up)
        self._behind.add(catch_up)
        for signal in signals:
            signal.connect(partial(self._changed, catch_up))

    def _changed(self, catch_up: Callable[[], object], *_: object) -> None:
        if self.isVisible():
            catch_up()
        else:
            self._behind.add(catch_up)

    def showEvent(self, event: QShowEvent | None) -> None:
        behind, self._behind = self._behind, set()
        for catch_up in self._followers:
            if catch_up in behind:
                catch_up()


class NumberBox(QDoubleSpinBox):
    """Return ends the typing here, and does not reach the window's own use of that key."""

    def event(self, event: QEvent | None) -> bool:
        if isinstance(event, QKeyEvent) and event.text() == "\r":
            if event.type() == QEvent.Type.KeyPress:
                self.clearFocus()
            event.accept()
            return True
        return super().event(event)


def choice(name: str, options: Iterable[str] = ()) -> QComboBox:
    box = QComboBox()
    box.addItems(options)
    box.setAccessibleName(name)
    box.setToolTip(name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    # A click must not take the keys away from the timeline.
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return box


def button(text: str, tip: str, run: Callable[[], object] | None = None) -> QToolButton:
    widget = QToolButton()
    widget.setText(text)
    widget.setToolTip(tip)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if run:
        widget.clicked.connect(lambda: run())
    return widget


def switch(text: str, tip: str) -> QToolButton:
    widget = button(text, tip)
    widget.setCheckable(True)
    widget.setStyleSheet(_SWITCH)
    return widget


def row(*widgets: QWidget | None) -> QHBoxLayout:
    """Of controls, above or below a picture."""
    line = dialogs.row(*widgets, spacing=6)
    line.setContentsMargins(8, 4, 8, 4)
    return line


def table(columns: list[str]) -> QTreeWidget:
    widget = QTreeWidget()
    widget.setHeaderLabels(columns)
    widget.setRootIsDecorated(False)
    widget.setUniformRowHeights(True)
    widget.setFrameShape(widget.Shape.NoFrame)
    widget.setFont(theme.small_font())
    widget.setViewportMargins(4, 0, 6, 0)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if header := widget.header():
        header.setStretchLastSection(False)
        header.setSectionResizeMode(header.ResizeMode.Stretch)
        header.setSectionResizeMode(0, header.ResizeMode.ResizeToContents)
    return widget
