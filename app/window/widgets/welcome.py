"""What the window offers while it has no data."""

from collections.abc import Sequence
from itertools import pairwise

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtGui import QAction, QIcon, QShowEvent
from PyQt6.QtWidgets import QCommandLinkButton, QLabel, QVBoxLayout, QWidget

import resources
from labeler.errors import Problem

_WIDTH = 460


class Welcome(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._places: list[int] = []
        self._offers = QVBoxLayout()
        icon, title = QLabel(), QLabel("<h1>MMS Labeler</h1>")
        icon.setPixmap(QIcon(str(resources.ICON)).pixmap(88))
        self._why = QLabel()
        self._why.setTextFormat(Qt.TextFormat.PlainText)
        self._why.setWordWrap(True)
        column = QVBoxLayout(self)
        column.addStretch(2)
        for label in (icon, title, self._why):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            column.addWidget(label)
        column.addSpacing(16)
        column.addLayout(self._offers)
        column.addStretch(3)

    def offer(self, place: int, action: QAction, title: str, description: str) -> None:
        button = QCommandLinkButton(title, description)
        button.setAutoDefault(True)
        button.setFixedWidth(_WIDTH)
        button.setIconSize(QSize(28, 28))
        button.setIcon(action.icon())
        action.changed.connect(lambda: button.setIcon(action.icon()))
        button.clicked.connect(action.trigger)
        position = sum(other <= place for other in self._places)
        self._places.append(place)
        if not position:
            self.setFocusProxy(button)
        self._offers.insertWidget(position, button, alignment=Qt.AlignmentFlag.AlignHCenter)

    def showEvent(self, event: QShowEvent | None) -> None:
        items = map(self._offers.itemAt, range(self._offers.count()))
        for before, after in pairwise(item.widget() for item in items if item):
            self.setTabOrder(before, after)

    def explain(self, problems: Sequence[Problem]) -> None:
        lines = ["No data could be opened. Labels are kept.", *map(str, problems[:4])]
        usual = "Label solar wind, foreshock, magnetosheath and magnetosphere in MMS data."
        self._why.setText("\n".join(lines) if problems else usual)
