"""The frame that the window's parts plug into."""

import pkgutil
from collections.abc import Callable
from typing import Any, TypeVar

from PyQt6.QtCore import QEvent, Qt
from PyQt6.QtGui import QAction, QCloseEvent
from PyQt6.QtWidgets import (
    QApplication,
    QDialog,
    QDockWidget,
    QLabel,
    QMainWindow,
    QMessageBox,
    QSplitter,
    QStackedWidget,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from app.opening import OpenRequest, open_project, remember
from app.window.editing.gestures import Gestures
from app.window.editing.history import History
from app.window.editing.labelling import Labelling
from app.window.features import FEATURES
from app.window.menus import Menus
from app.window.project.autobackup import keep_backing_up, open_or_restore
from app.window.project.welcome import Welcome
from app.window.state.session import Session
from app.window.status import StatusBar
from app.window.timeline.bands import LabelTrack
from app.window.timeline.overview import Overview
from app.window.timeline.stack import TrackStack
from app.window.widgets import error_dialogs, theme
from labeler.errors import LabelerError
from labeler.project.project import Project, default_folder

T = TypeVar("T")
OPEN_WINDOWS: list["MainWindow"] = []
_RESUMABLE_JOBS = ("index", "predict", "demo", "measure-download", "explain", "map")


class MainWindow(QMainWindow):
    """It lives as long as its project is open; opening another makes a new window."""

    def __init__(self, project: Project, request: OpenRequest) -> None:
        super().__init__()
        OPEN_WINDOWS.append(self)
        remember(project)
        self.request = request
        self.session = session = Session(project, request)
        session.setParent(self)
        if project.editable:
            keep_backing_up(session)
        self.menus = Menus(self)
        self.plots = TrackStack(session)
        self.label_track = LabelTrack(session)
        self.plots.add(self.label_track, 60)
        self.labelling = Labelling(session, self.menus)
        self.labelling.escaped.connect(self.plots.setFocus)
        self.history = History(session, self.menus, self.labelling)
        self.gestures = Gestures(self.plots, self.labelling, self.label_track)
        self.welcome = Welcome()
        self.side = QSplitter(Qt.Orientation.Vertical)
        """The column on the right: the sample's views and readout, then `side_tabs`."""
        self.side_tabs = QTabWidget()
        self.views: dict[str, QDialog] = {}
        """Those of `add_view` that have been opened."""
        self._arrange()
        self.status = StatusBar(session)
        self.setStatusBar(self.status)
        self._features: list[object] = []
        for name in FEATURES:
            self._features.append(pkgutil.resolve_name(name)(self))
        session.jobs.started.connect(
            lambda job: job.failed.connect(lambda text, more: error_dialogs.tell(self, text, more))
        )
        session.refreshed.connect(self._show_state)
        self._show_state()
        self._restore_layout()
        self.plots.setFocus()

    def _arrange(self) -> None:
        self._banner = QLabel()
        self._banner.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._banner.setStyleSheet("background: #f5d565; color: #222; padding: 2px; font: bold")
        timeline = QWidget()
        self._timeline = column = QVBoxLayout(timeline)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for widget in (self._banner, Overview(self.session, self.label_track), self.plots):
            column.addWidget(widget)
        self.side_tabs.setDocumentMode(True)
        self.side.addWidget(self.side_tabs)
        self.side_tabs.hide()
        self.split = QSplitter()
        """Between the timeline and `side`."""
        self.split.addWidget(timeline)
        self.split.addWidget(self.side)
        self.split.setCollapsible(0, False)
        self.split.setStretchFactor(0, 1)
        for splitter in (self.split, self.side):
            splitter.setHandleWidth(1)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.split)
        self._pages.addWidget(self.welcome)
        self.setCentralWidget(self._pages)

    def feature(self, kind: type[T]) -> T:
        """One of `FEATURES`. While they are being made, only the earlier ones can be found."""
        return next(each for each in self._features if isinstance(each, kind))

    def add_strip(self, widget: QWidget) -> None:
        """Under the timeline, and as wide."""
        self._timeline.addWidget(widget)

    def add_side_tab(self, title: str, widget: QWidget) -> None:
        """A list to work through, under the sample's views."""
        self.side_tabs.addTab(widget, title)
        self.side_tabs.show()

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

    def _show_state(self) -> None:
        session = self.session
        simulated = session.timeline.simulated or bool(session.project.simulated)
        warnings = ["SIMULATED DATA: these are not measurements."] * simulated
        warnings += ["READ-ONLY: copy this project to edit it."] * (not session.project.editable)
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
        title = f"{name}{probe}{' (simulated)' * simulated} – " * bool(name)
        self.setWindowTitle(f"{title}MMS Labeler".replace("[*]", "[*][*]"))

    def _restore_layout(self) -> None:
        saved = theme.settings()
        if not self.restoreGeometry(saved.value("geometry", b"")) and (screen := self.screen()):
            room = screen.availableGeometry().size()
            self.resize(min(1600, room.width()), min(940, room.height() - 30))
        if not self.split.restoreState(saved.value("split", b"")):
            self.split.setSizes([self.width() * 73 // 100, self.width() * 27 // 100])
        if not self.side.restoreState(saved.value("side", b"")):
            self.side.setSizes([self.height() * 3 // 5, self.height() * 2 // 5])

    def open_instead(self, request: OpenRequest) -> None:
        """Replace this window by one for another project or other data."""
        here = OpenRequest([self.session.project.folder], demo=self.request.demo)
        # This window lets go first, because the other data may belong to the same project.
        QApplication.setQuitOnLastWindowClosed(False)
        try:
            if not self.close():
                return
            try:
                MainWindow(open_or_restore(request), request).show()
            except LabelerError as error:
                window = MainWindow(open_project(here), here)
                window.show()
                error_dialogs.tell(window, str(error))
        finally:
            QApplication.setQuitOnLastWindowClosed(True)

    def changeEvent(self, event: QEvent | None) -> None:
        if event and event.type() == QEvent.Type.PaletteChange:
            self.menus.recolour()
        super().changeEvent(event)

    def _may_stop_jobs(self) -> bool:
        jobs = self.session.jobs.running
        titles = [
            job.title for job in jobs if job.name not in _RESUMABLE_JOBS and not job.cancelled
        ]
        if not titles:
            return True
        box = QMessageBox(QMessageBox.Icon.Question, "MMS Labeler", "", parent=self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(f"Still running: {', '.join(titles)}.")
        stop = box.addButton("&Stop it and close", QMessageBox.ButtonRole.DestructiveRole)
        box.setDefaultButton(box.addButton("&Keep working", QMessageBox.ButtonRole.RejectRole))
        box.exec()
        return box.clickedButton() is stop

    def closeEvent(self, event: QCloseEvent | None) -> None:
        if self not in OPEN_WINDOWS:
            return
        if event and not self._may_stop_jobs():
            event.ignore()
            return
        # First, because a docked panel gives back the width that it took from `side`.
        for view in (*self.views.values(), *self.findChildren(QDockWidget)):
            view.close()
        saved = theme.settings()
        saved.setValue("geometry", self.saveGeometry())
        if self._pages.currentWidget() is self.split:
            saved.setValue("split", self.split.saveState())
            saved.setValue("side", self.side.saveState())
        self.hide()  # Work that is under way may take a moment to end.
        self.session.close()
        OPEN_WINDOWS.remove(self)
        self.deleteLater()
