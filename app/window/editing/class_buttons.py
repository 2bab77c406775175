"""A key, a menu entry and a coloured button for each of the project's classes, and the eraser."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from app.window.menus import Menus
from app.window.state.session import Session
from app.window.widgets import theme
from app.window.widgets.text import menu_text, plain_tip
from labeler.classes import UNLABELLED

_BUTTON = """
QToolButton {{ border: 1px solid palette(mid); border-bottom: 3px solid {colour};
    border-radius: 3px; padding: 2px 4px; background: palette(base); color: palette(text); }}
QToolButton:hover {{ border-color: {colour}; }}
QToolButton:checked {{ background: {colour}; border-color: {colour}; color: {ink}; }}
"""


class ClassButtons(QWidget):
    def __init__(self, session: Session, menus: Menus, choose: Callable[[int], None]) -> None:
        super().__init__()
        self._session, self._menus, self._choose = session, menus, choose
        self._made: dict[int, tuple[QAction, QToolButton]] = {}
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(2, 0, 2, 0)
        self._row.setSpacing(3)
        menus.add_tool(10, self)
        session.classes_changed.connect(self._make)
        self._make()

    def _make(self) -> None:
        for action, button in self._made.values():
            self._menus.remove(action)
            button.deleteLater()
        self._made.clear()
        for each in self._session.classes:
            self._add(each.code, each.token, f"{each.name} ({each.token})", each.colour, each.key)
        self._add(UNLABELLED, "Erase", "Erase", "#8a919c", "0")

    def _add(self, code: int, token: str, title: str, colour: str, key: str) -> None:
        choose = partial(self._choose, code)
        action = self._menus.add(
            "Edit", menu_text(title), lambda _: choose(), key, group=20, checked=False
        )
        button = QToolButton()
        button.setText(menu_text(f"{key}  {token}".strip()))
        button.setToolTip(plain_tip(title))
        button.setCheckable(True)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setStyleSheet(_BUTTON.format(colour=colour, ink=theme.foreground_on(colour).name()))
        button.clicked.connect(lambda: choose())
        self._row.addWidget(button)
        self._made[code] = action, button

    @property
    def class_actions(self) -> list[QAction]:
        return [action for action, _ in self._made.values()]

    def show_chosen(self, chosen: int) -> None:
        for code, pair in self._made.items():
            for each in pair:
                each.setChecked(code == chosen)
