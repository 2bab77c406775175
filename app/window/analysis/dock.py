"""The panel beside the timeline that holds the analysis views. It can float as a window."""

from collections.abc import Callable, Mapping
from typing import Final

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QCloseEvent
from PyQt6.QtWidgets import (
    QDockWidget,
    QMenu,
    QSizePolicy,
    QStackedWidget,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from app.window.analysis.context import AnalysisContext
from app.window.shell import Shell
from app.window.widgets.controls import button, row
from app.window.widgets.text import menu_text, plain_label
from labeler.classes import UNLABELLED
from labeler.words import counted

_WIDTH_FRACTION: Final = 0.36
_TIMELINE_PX, _SIDE_PX = 800, 280


class Dock(QDockWidget):
    def __init__(
        self,
        window: Shell,
        context: AnalysisContext,
        views: Mapping[str, Callable[[AnalysisContext], QWidget]],
    ) -> None:
        super().__init__("Analysis", window)
        self._context, self._makers = context, views
        self._views = dict[str, QWidget]()
        self._tabs, self._pages, content = QTabBar(), QStackedWidget(), QWidget()
        self._tabs.setDocumentMode(True)
        self._tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for title in views:
            self._tabs.addTab(title)
        self._tabs.currentChanged.connect(lambda index: self.bring_up(self._tabs.tabText(index)))
        column = QVBoxLayout(content)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self._tabs)
        column.addWidget(self._pages, 1)
        column.addWidget(HighlightBar(context))
        self.setWidget(content)
        self.setAllowedAreas(
            Qt.DockWidgetArea.LeftDockWidgetArea | Qt.DockWidgetArea.RightDockWidgetArea
        )
        window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self)
        window.resizeDocks(
            [self], [int(window.width() * _WIDTH_FRACTION)], Qt.Orientation.Horizontal
        )
        self.hide()
        self._split = window.split
        self._side_width = 0

    def _make_room(self) -> None:
        """On a small screen the sample's column gives way, as far as it can, to the timeline."""
        whole, side = sum(self._split.sizes()), self._split.sizes()[1]
        if side > _SIDE_PX and whole * (1 - _WIDTH_FRACTION) - side < _TIMELINE_PX:
            self._side_width = side
            self._split.setSizes([whole - _SIDE_PX, _SIDE_PX])

    def closeEvent(self, event: QCloseEvent | None) -> None:
        if side := self._side_width:
            self._side_width = 0
            self._split.setSizes([sum(self._split.sizes()) - side, side])
        super().closeEvent(event)

    @property
    def showing(self) -> str:
        return self._tabs.tabText(self._tabs.currentIndex()) if self.isVisible() else ""

    def bring_up(self, title: str) -> QWidget:
        if title not in self._views:
            self._views[title] = self._makers[title](self._context)
            self._pages.addWidget(self._views[title])
        self._pages.setCurrentWidget(self._views[title])
        self._tabs.setCurrentIndex(list(self._makers).index(title))
        if self.isHidden() and not self.isFloating():
            self._make_room()
        self.show()
        return self._views[title]


class HighlightBar(QWidget):
    """What can be done with the highlighted samples. It shows only while there are some."""

    def __init__(self, context: AnalysisContext) -> None:
        super().__init__()
        self._highlight, self._session = context.highlight, context.session
        self._count, self._classes = plain_label(), QMenu(self)
        self._count.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._classes.aboutToShow.connect(self._list_classes)
        label = button("Label as", "All of them, as one step. L gives them the class in hand.")
        label.setMenu(self._classes)
        label.setPopupMode(label.ToolButtonPopupMode.InstantPopup)
        visit = button("Next", "Go to the next stretch (Shift+L)", self._highlight.visit_next)
        clear = button("Clear", "Highlight nothing (Esc)", self._highlight.clear)
        line = row(self._count, label, visit, clear)
        line.setStretch(0, 1)
        self.setLayout(line)
        self._highlight.changed.connect(self._show_count)
        self._show_count()

    def _show_count(self) -> None:
        mask = self._highlight.mask
        self.setVisible(mask is not None)
        self._count.setText("" if mask is None else f"{counted(mask.sum(), 'sample')} highlighted")

    def _list_classes(self) -> None:
        self._classes.clear()
        names = {each.code: f"{each.name} ({each.token})" for each in self._session.classes}
        for code, name in (names | {UNLABELLED: "Unlabelled"}).items():
            self._classes.addAction(menu_text(name), lambda c=code: self._highlight.label(c))
