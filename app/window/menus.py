"""The one table of actions, which feeds the menus, the toolbar, the help sheet and the manual."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Final

import qtawesome
from PyQt6.QtCore import QSize, Qt
from PyQt6.QtGui import QAction, QKeySequence
from PyQt6.QtWidgets import QMainWindow, QMenu, QToolBar, QToolButton, QWidget

from app.window.widgets import theme

MENUS: Final = ("&File", "&Edit", "&Go", "&View", "&Model", "&Review", "&Analyse", "&Help")


@dataclass(frozen=True)
class Entry:
    menu: str
    group: int
    title: str
    """As first given; the action's own text may change."""
    icon: str
    action: QAction

    @property
    def keys(self) -> list[str]:
        return [key.toString() for key in self.action.shortcuts()]


class Menus:
    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self.entries: list[Entry] = []
        self._menus = {title.replace("&", ""): QMenu(title, window) for title in MENUS}
        bar = window.menuBar()
        assert bar
        for menu in self._menus.values():
            bar.addMenu(menu)
        self.toolbar = QToolBar("Tools")
        self.toolbar.setMovable(False)
        self.toolbar.setIconSize(QSize(20, 20))
        self.toolbar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        window.addToolBar(self.toolbar)
        self._tools: list[tuple[int, QAction | None]] = []

    def add(
        self,
        menu: str,
        title: str,
        run: Callable[..., object],
        keys: str | Sequence[str] = (),
        *,
        group: int = 50,
        icon: str = "",
        checked: bool | None = None,
    ) -> QAction:
        """Groups stand in rising order, between separators. With `checked`, `run` gets the state.

        `icon` is a qtawesome name, such as "mdi6.brush".
        """
        action = QAction(title, self._window)
        action.setShortcuts(map(QKeySequence, keys.split() if isinstance(keys, str) else keys))
        if checked is None:
            action.triggered.connect(lambda: run())
        else:
            action.setCheckable(True)
            action.setChecked(checked)
            action.triggered.connect(run)
        entry = Entry(menu, group, title, icon, action)
        action.setToolTip(f"{title} ({entry.keys[0]})" if entry.keys else title)
        self.entries.append(entry)
        self._colour(entry)
        self._fill(menu)
        return action

    def remove(self, action: QAction) -> None:
        entry = next(entry for entry in self.entries if entry.action is action)
        self.entries.remove(entry)
        self._fill(entry.menu)
        action.deleteLater()

    def find(self, title: str) -> QAction:
        """The action of that title, for scripts that work the window."""
        return next(entry.action for entry in self.entries if entry.title == title)

    def _of(self, menu: str) -> list[Entry]:
        return sorted((e for e in self.entries if e.menu == menu), key=lambda entry: entry.group)

    def with_keys(self) -> dict[str, list[Entry]]:
        """The entries that have keys, by menu."""
        keyed = {menu: [entry for entry in self._of(menu) if entry.keys] for menu in self._menus}
        return {menu: entries for menu, entries in keyed.items() if entries}

    def _fill(self, name: str) -> None:
        menu, group = self._menus[name], None
        menu.clear()
        for entry in self._of(name):
            if group not in (None, entry.group):
                menu.addSeparator()
            menu.addAction(entry.action)
            group = entry.group

    def add_tool(self, place: int, tool: QAction | QWidget | None, text: str = "") -> None:
        """Put an action, a widget or a separator on the toolbar.

        The classes are at 10, the tools 20, undo 30, the model 40, the pages 80 and the time 90.
        """
        if isinstance(tool, QAction):
            button = QToolButton()
            button.setDefaultAction(tool)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            if text:
                tool.setIconText(text)
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            tool = button
        before = next((action for at, action in self._tools if at > place), None)
        bar = self.toolbar
        added = bar.insertSeparator(before) if tool is None else bar.insertWidget(before, tool)
        self._tools = sorted([*self._tools, (place, added)], key=lambda each: each[0])

    def recolour(self) -> None:
        for entry in self.entries:
            self._colour(entry)

    def _colour(self, entry: Entry) -> None:
        if entry.icon:
            icon = qtawesome.icon(entry.icon, color=theme.foreground(), color_disabled=theme.rule())
            entry.action.setIcon(icon)
