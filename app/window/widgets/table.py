"""A dense, sortable list whose cells are made only when they are on screen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
from numpy.typing import ArrayLike
from PyQt6.QtCore import QAbstractTableModel, QModelIndex, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QAction, QColor, QKeyEvent, QPainter, QPaintEvent
from PyQt6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QTableView,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from app.window.widgets import theme
from app.window.widgets.text import draw_notice, plain_tip
from labeler.arrays import Array

Rows = Any
"""A sequence, or a structured array."""
WIDEST_TIME: Final = "2000-00-00 00:00:00"
_Role = Qt.ItemDataRole


@dataclass(frozen=True)
class Column:
    title: str
    widest: str
    """A text as wide as any in it. With none, it takes the room that is left."""
    text: Callable[[Any], str]
    key: Callable[[Any], ArrayLike]
    """From all the rows, what to sort them by."""
    colour: Callable[[Any], str | None] = lambda row: None


class _Model(QAbstractTableModel):
    def __init__(self, columns: Sequence[Column], tip: Callable[[Any], str]) -> None:
        super().__init__()
        self.columns, self._tip = columns, tip
        self.rows: Rows = []
        self.order: Array = np.empty(0, np.intp)

    def rowCount(self, parent: QModelIndex = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: QModelIndex = QModelIndex()) -> int:  # noqa: B008
        return len(self.columns)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> Any:
        titled = role == _Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.columns[section].title if titled else None

    def data(self, index: QModelIndex, role: int = _Role.DisplayRole) -> Any:
        if role not in (_Role.DisplayRole, _Role.ToolTipRole, _Role.DecorationRole):
            return None
        row, column = self.rows[self.order[index.row()]], self.columns[index.column()]
        if role == _Role.DecorationRole:
            return QColor(colour) if (colour := column.colour(row)) else None
        return column.text(row) if role == _Role.DisplayRole else plain_tip(self._tip(row))


class Table(QTableView):
    """Indices are into the rows as they were given, however they are sorted."""

    chosen = pyqtSignal(int)
    """By a click or an arrow key."""

    def __init__(
        self, name: str, columns: Sequence[Column], tip: Callable[[Any], str] = lambda row: ""
    ) -> None:
        super().__init__()
        self._model, self._marked = _Model(columns, tip), -1
        self.notice = ""
        """Shown when there are no rows."""
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setFont(theme.small_font())
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setMinimumHeight(60)
        metrics, lines, header = self.fontMetrics(), self.verticalHeader(), self.horizontalHeader()
        assert lines is not None
        assert header is not None
        self.setIconSize(metrics.size(0, "x").boundedTo(metrics.size(0, "x").transposed()) * 1.5)
        lines.hide()
        lines.setMinimumSectionSize(8)
        lines.setDefaultSectionSize(metrics.height() + 5)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setFont(theme.small_font())
        header.setHighlightSections(False)
        header.setMinimumSectionSize(24)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(lambda: self.show_rows(self.rows, self._marked))
        for number, column in enumerate(columns):
            header.resizeSection(number, metrics.horizontalAdvance(column.widest) + 12)
            if not column.widest:
                header.setSectionResizeMode(number, QHeaderView.ResizeMode.Stretch)
        self._header = header
        self.clicked.connect(lambda index: self.chosen.emit(int(self.order[index.row()])))

    @property
    def rows(self) -> Rows:
        return self._model.rows

    @property
    def order(self) -> Array:
        """The index of each row on screen, from the top."""
        return self._model.order

    def show_rows(self, rows: Rows, marked: int = -1) -> None:
        model, section = self._model, self._header.sortIndicatorSection()
        order = np.arange(len(rows))
        if section >= 0 and len(rows):
            order = np.argsort(model.columns[section].key(rows), kind="stable")
            if self._header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder:
                order = order[::-1]
        model.beginResetModel()
        model.rows, model.order = rows, order
        model.endResetModel()
        self.mark(marked, scroll=False)

    def mark(self, index: int, *, scroll: bool = True) -> None:
        """Highlight a row, or none for -1, without choosing it."""
        self._marked = index
        self.setAutoScroll(scroll)
        place = np.flatnonzero(self.order == index)
        self.setCurrentIndex(self._model.index(int(place[0]) if len(place) else -1, 0))
        self.setAutoScroll(True)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        before = self.currentIndex().row()
        super().keyPressEvent(event)
        if (row := self.currentIndex().row()) != before and row >= 0:
            self.chosen.emit(int(self.order[row]))

    def paintEvent(self, event: QPaintEvent | None) -> None:
        super().paintEvent(event)
        if not len(self.rows) and (surface := self.viewport()):
            with QPainter(surface) as painter:
                draw_notice(painter, QRectF(surface.rect()), self.notice)


def side_page(table: QWidget, *tools: QWidget) -> QWidget:
    """A table under a row of tools, of which the first is the widest."""
    page, row = QWidget(), QHBoxLayout()
    column = QVBoxLayout(page)
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(0)
    row.setContentsMargins(6, 4, 6, 4)
    row.setSpacing(4)
    for tool in tools:
        tool.setFont(theme.small_font())
        row.addWidget(tool, tool is tools[0])
    column.addLayout(row)
    column.addWidget(table)
    return page


def action_button(action: QAction, text: str) -> QToolButton:
    """It leaves the focus, and so the keys, where they are."""
    button = QToolButton()
    action.setIconText(text)
    button.setDefaultAction(action)
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return button
