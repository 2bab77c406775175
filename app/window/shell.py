"""The frame that the features add their menu entries, tracks, tabs and views to."""

from collections.abc import Callable
from typing import Any

from PyQt6.QtCore import QEvent, Qt, pyqtSignal
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import (
    QDialog,
    QLabel,
    QMainWindow,
    QSplitter,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from app.opening import OpenRequest
from app.window.editing.history import UndoActions
from app.window.editing.labelling import Labelling
from app.window.menus import Menus
from app.window.state.session import Session
from app.window.status import StatusBar
from app.window.timeline.bands import LabelTrack
from app.window.timeline.overview import Overview
from app.window.timeline.stack import TrackStack
from app.window.widgets import theme
from app.window.widgets.side_column import SideColumn
from app.window.widgets.welcome import Welcome
from labeler.project.project import Project, default_folder


class Shell(QMainWindow):
    """The window without its features: the session, the timeline and the tools for labelling."""

    open_requested = pyqtSignal(OpenRequest)
    """Emit this to replace the window by one for another project or other data."""

    def __init__(self, project: Project, request: OpenRequest) -> None:
        super().__init__()
        self.request = request
        self.session = session = Session(project, request)
        session.setParent(self)
        self.menus = Menus(self)
        self.plots = TrackStack(session)
        self.label_track = LabelTrack(session)
        self.plots.add(self.label_track, 60)
        self.labelling = Labelling(session, self.menus)
        self.labelling.escaped.connect(self.plots.setFocus)
        self.history = UndoActions(session, self.menus)
        self.welcome = Welcome()
        self.overview = Overview(session, self.label_track)
        self.split = QSplitter()
        """Between the timeline and `side`."""
        self.side = SideColumn(self.split)
        self.side_tabs = self.side.lists
        self.views: dict[str, QDialog] = {}
        """Those of `add_view` that have been opened."""
        self._arrange()
        self.status = StatusBar(session)
        self.setStatusBar(self.status)
        session.refreshed.connect(self.show_state)

    def _arrange(self) -> None:
        self._banner = QLabel()
        self._banner.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._banner.setStyleSheet("background: #f5d565; color: #222; padding: 2px; font: bold")
        timeline = QWidget()
        column = QVBoxLayout(timeline)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for widget in (self._banner, self.overview, self.plots):
            column.addWidget(widget)
        self.split.insertWidget(0, timeline)
        self.split.setCollapsible(0, False)
        self.split.setHandleWidth(1)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.split)
        self._pages.addWidget(self.welcome)
        self.setCentralWidget(self._pages)

    def add_side_tab(self, title: str, widget: QWidget, place: int) -> None:
        """Add a list in the side column. Tabs stand in rising order of `place`."""
        self.side.add_list(title, widget, place)

    def add_view(
        self, menu: str, title: str, make: Callable[[], QWidget], keys: str = "", **more: Any
    ) -> QAction:
        """An action that opens a window of its own beside this one, made when first asked for."""

        def show() -> None:
            if title not in self.views:
                content = make()
                view = content if isinstance(content, QDialog) else QDialog()
                if view is not content:
                    QVBoxLayout(view).addWidget(content)
                view.setParent(self, Qt.WindowType.Dialog)
                view.setWindowTitle(f"{title.removesuffix('…')} – MMS Labeler")
                self.views[title] = view
            self.views[title].show()
            self.views[title].raise_()
            self.views[title].activateWindow()

        return self.menus.add(menu, title, show, keys, **more)

    def show_state(self) -> None:
        """Update the title and the banner, and show the welcome page if there are no data."""
        session = self.session
        simulated = session.timeline.simulated or bool(session.project.simulated)
        warnings = []
        if simulated:
            warnings.append("SIMULATED DATA: these are not measurements.")
        if not session.project.editable:
            warnings.append("READ-ONLY: copy this project to edit it.")
        self._banner.setText("    ".join(warnings))
        self._banner.setVisible(bool(warnings))
        empty = not (session.reading or session.probes or self.request.demo)
        if empty != (self._pages.currentWidget() is self.welcome):
            self._pages.setCurrentWidget(self.welcome if empty else self.split)
            (self.welcome if empty else self.plots).setFocus()
        self.menus.toolbar.setVisible(not empty)
        self.welcome.explain(session.problems)
        probe = f", MMS{session.probe}" if session.probes else ""
        name = session.project.name
        if session.project.folder == default_folder(simulated):  # Nobody chose its name.
            name = ", ".join(root.name for root in session.roots[:3])
        kind = " (simulated)" if simulated else ""
        title = f"{name}{probe}{kind} – " if name else ""
        self.setWindowTitle(f"{title}MMS Labeler".replace("[*]", "[*][*]"))

    def restore_layout(self) -> None:
        """Take the sizes that were saved. Call it once the features are in place."""
        saved = theme.settings()
        if not self.restoreGeometry(saved.value("geometry", b"")) and (screen := self.screen()):
            room = screen.availableGeometry().size()
            self.resize(min(1600, room.width()), min(940, room.height() - 30))
        self.side.restore_sizes()

    def save_layout(self) -> None:
        """Close the views, and remember the window's size for the next start."""
        for view in self.views.values():
            view.close()
        theme.settings().setValue("geometry", self.saveGeometry())

    def changeEvent(self, event: QEvent | None) -> None:
        if event and event.type() == QEvent.Type.PaletteChange:
            self.menus.recolour()
        super().changeEvent(event)
