"""The one column beside the timeline: a view above, and the lists below."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QSplitter, QStackedWidget, QTabBar, QTabWidget, QVBoxLayout, QWidget

from app.window.widgets import theme

_FRACTIONS: Final = {"narrow": (0.3, 0.33), "wide": (0.39, 0.22)}
"""Of the window's width for the column, and of the column's height for the lists."""


@dataclass
class _View:
    make: Callable[[], QWidget]
    shape: str
    widget: QWidget | None = None


class SideColumn(QSplitter):
    """It has two shapes, narrow and wide. Each keeps the sizes that it was dragged to."""

    view_changed = pyqtSignal(str)

    def __init__(self, beside: QSplitter) -> None:
        """`beside` holds the timeline, and takes this column as its second part."""
        super().__init__(Qt.Orientation.Vertical)
        self._beside = beside
        self._views: dict[str, _View] = {}
        self._list_places: list[int] = []
        self._tabs, self._pages, upper = QTabBar(), QStackedWidget(), QWidget()
        self.lists = QTabWidget()
        for bar in (self._tabs, self.lists.tabBar()):
            assert bar is not None
            bar.setDocumentMode(True)
            bar.setDrawBase(False)
            bar.setExpanding(False)
            bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            bar.setProperty("flat", True)
        self.lists.setDocumentMode(True)
        self._upper = QVBoxLayout(upper)
        self._upper.setContentsMargins(0, 0, 0, 0)
        self._upper.setSpacing(0)
        self._upper.addWidget(self._tabs)
        self._upper.addWidget(self._pages, 1)
        self.addWidget(upper)
        self.addWidget(self.lists)
        self.setHandleWidth(1)
        beside.addWidget(self)
        self._tabs.currentChanged.connect(lambda index: self.show_view(self._tabs.tabText(index)))
        for splitter in (self, beside):
            splitter.splitterMoved.connect(self._remember_sizes)

    def add_view(self, title: str, make: Callable[[], QWidget], *, wide: bool = False) -> None:
        """Add a tab whose widget is made when it is first shown. The first is the home tab."""
        self._views[title] = _View(make, "wide" if wide else "narrow")
        self._tabs.addTab(title)

    def add_footer(self, widget: QWidget) -> None:
        """Add a widget that stays under whichever view is shown."""
        self._upper.addWidget(widget)

    def add_list(self, title: str, widget: QWidget, place: int) -> None:
        """Add a tab in the lower part. Tabs stand in rising order of `place`."""
        self._list_places = sorted([*self._list_places, place])
        self.lists.insertTab(self._list_places.index(place), widget, title)

    @property
    def current_view(self) -> str:
        return self._tabs.tabText(self._tabs.currentIndex())

    def show_view(self, title: str) -> QWidget:
        """Bring a view to the front, and return its widget."""
        view = self._views[title]
        if view.widget is None:
            view.widget = view.make()
        if view.widget is not (shown := self._pages.currentWidget()):
            # A stack is as large as its largest page, so it holds only the one in front.
            self._pages.addWidget(view.widget)
            if shown is not None:
                self._pages.removeWidget(shown)
            self._tabs.setCurrentIndex(list(self._views).index(title))
            self.view_changed.emit(title)
        self.restore_sizes(reveal=True)
        return view.widget

    def toggle_view(self, title: str) -> None:
        """Show a view or, if it is in front already, the home tab."""
        self.show_view(next(iter(self._views)) if title == self.current_view else title)

    def restore_sizes(self, *, reveal: bool = False) -> None:
        """Take the sizes of the view in front. `reveal` reopens a column that was dragged shut."""
        shape = self._views[self.current_view].shape
        usual = _FRACTIONS[shape]
        width = theme.settings().value(f"side/{shape}/width", usual[0], float)
        lists = theme.settings().value(f"side/{shape}/lists", usual[1], float)
        if reveal:
            width, lists = width or usual[0], lists if lists < 1 else usual[1]
        for splitter, fraction in ((self._beside, width), (self, lists)):
            # Sizes that add up to more than there is are scaled down in proportion.
            splitter.setSizes([round((1 - fraction) * 100_000), round(fraction * 100_000)])

    def _remember_sizes(self) -> None:
        shape = self._views[self.current_view].shape
        for name, splitter in (("width", self._beside), ("lists", self)):
            if whole := sum(sizes := splitter.sizes()):
                theme.settings().setValue(f"side/{shape}/{name}", sizes[1] / whole)
