"""The dialog in which a project's classes are added, renamed and recoloured."""

from collections.abc import Callable

from PyQt6.QtGui import QColor
from PyQt6.QtWidgets import (
    QColorDialog,
    QDialog,
    QGridLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from app.window.state.session import Session
from app.window.widgets.controls import button, choice
from app.window.widgets.dialogs import closing_row
from app.window.widgets.text import plain_label, sentence
from labeler.classes import MSP, REGIONS, TOKENS, RegionClass
from labeler.errors import LabelerError
from labeler.project import class_table


class ClassEditor(QDialog):
    """Every change is stored at once."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.name, self.token = QLineEdit(), QLineEdit()
        self.name.setPlaceholderText("A new class, such as Plasma sheet")
        self.name.setMaxLength(class_table.LONGEST_NAME)
        self.token.setMaxLength(class_table.LONGEST_TOKEN)
        self.token.setFixedWidth(90)
        self.token.setToolTip("What files and models call the class. It can never be changed.")
        self.region = choice("The region that it counts as", [TOKENS[code] for code in REGIONS])
        self.region.setCurrentIndex(REGIONS.index(MSP))
        self._add, self.error_label = QPushButton("Add"), plain_label()
        self._add.setAutoDefault(False)
        self._add.clicked.connect(self.add)
        self.name.returnPressed.connect(self.add)
        self.token.returnPressed.connect(self.add)
        self.name.textChanged.connect(self._suggest_token)
        self.error_label.setWordWrap(True)
        self.error_label.setStyleSheet("color: #d6453d")
        self.names: dict[str, QLineEdit] = {}
        """By token."""
        self._rows, self._column = QWidget(), QVBoxLayout(self)
        about = QLabel(
            "Crossings and the paper's label file count each class as the region that it is part "
            "of. To have a model tell your classes apart, label some of each, and train."
        )
        about.setWordWrap(True)
        for widget in (self._rows, self.error_label, about):
            self._column.addWidget(widget)
        self._column.addStretch()
        self._column.addWidget(closing_row(self, {}))
        self.setMinimumWidth(560)
        self._listed: list[str] = []
        session.classes_changed.connect(self._list)
        self._list()

    def _list(self) -> None:
        classes = self._session.classes
        if [each.token for each in classes] == self._listed:
            return
        self._listed, rows, self.names = [each.token for each in classes], QWidget(), {}
        grid = QGridLayout(rows)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(1, 1)
        lines: list[list[QWidget]] = [
            [QLabel(f"<b>{title}</b>") for title in ("", "Name", "Token", "Part of", "Key")],
            *map(self._row, classes),
            [QWidget(), self.name, self.token, self.region, QWidget(), self._add],
        ]
        for number, line in enumerate(lines):
            for column, widget in enumerate(line):
                grid.addWidget(widget, number, column)
        self._column.replaceWidget(self._rows, rows)
        self._rows.hide()
        self._rows.deleteLater()
        self._rows = rows
        self.name.setFocus()

    def _row(self, region: RegionClass) -> list[QWidget]:
        self.names[region.token] = name = QLineEdit(region.name)
        name.setMaxLength(class_table.LONGEST_NAME)
        name.editingFinished.connect(lambda: self._rename(region.token, name))
        swatch = button("", "Change the colour", lambda: self._recolour(region.token, swatch))
        swatch.setFixedSize(30, 20)
        _paint(swatch, region.colour)
        own = class_table.is_own(region)
        remove = button("Remove", "Possible until it is used", lambda: self.remove(region))
        facts = region.token, TOKENS[region.parent] * own, region.key
        return [swatch, name, *map(plain_label, facts), remove if own else QWidget()]

    def _suggest_token(self, name: str) -> None:
        self.token.setPlaceholderText(
            name and class_table.suggest_token(name, self._session.classes)
        )

    def _attempt(self, change: Callable[[], object]) -> bool:
        try:
            change()
        except LabelerError as error:
            self.error_label.setText(f"{sentence(str(error))}.")
            return False
        self.error_label.clear()
        self._session.reload_classes()
        return True

    def add(self) -> None:
        parent = REGIONS[self.region.currentIndex()]
        project, name, token = self._session.project, self.name.text(), self.token.text()
        if self._attempt(lambda: class_table.add(project, name, parent, token=token)):
            self.name.clear()
            self.token.clear()

    def remove(self, region: RegionClass) -> None:
        self._attempt(lambda: class_table.remove(self._session.project, region))

    def _change(self, token: str, **changes: str) -> RegionClass:
        """Returns the class as it is afterwards."""
        project = self._session.project
        region = class_table.find(project.classes, token)
        if any(getattr(region, field) != value for field, value in changes.items()):
            self._attempt(lambda: class_table.change(project, region, **changes))
        return class_table.find(project.classes, token)

    def _rename(self, token: str, box: QLineEdit) -> None:
        if self.names.get(token) is box:
            box.setText(self._change(token, name=box.text()).name)

    def _recolour(self, token: str, swatch: QWidget) -> None:
        colour = QColorDialog.getColor(
            QColor(self._change(token).colour), self, f"Colour of {token}"
        )
        if colour.isValid():
            _paint(swatch, self._change(token, colour=colour.name()).colour)


def _paint(swatch: QWidget, colour: str) -> None:
    swatch.setStyleSheet(f"QToolButton {{ background: {colour}; border: 0; border-radius: 3px; }}")
