"""Opening data, projects and the demo."""

from pathlib import Path

from PyQt6.QtCore import QObject
from PyQt6.QtWidgets import QFileDialog

from app.opening import OpenRequest, demo_data
from app.window.main_window import MainWindow
from labeler.project.project import Project


class Projects(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        add = window.menus.add
        opener = add(
            "File", "Open data or project…", self._open, "Ctrl+O", group=10, icon="mdi6.folder-open"
        )
        add("File", "New project…", self._new, "Ctrl+N", group=10)
        demo = add("File", "Try the demo", self._demo, group=10, icon="mdi6.flask-outline")
        add("File", "Quit", window.close, "Ctrl+Q", group=90)
        offer = window.welcome.offer
        offer(10, opener, "Open a folder", "FPI ion and FGM files in any layout, or a project.")
        offer(30, demo, "Try the demo", "A simulated pass through all four regions. No network.")
        if window.request.demo and not demo_data().exists():
            job = window.session.jobs.start("demo", "Simulating a pass", folder=demo_data())
            job.succeeded.connect(window.session.rescan)

    def _open(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Open MMS data or a project"):
            self._window.open_instead(OpenRequest([Path(folder)]))

    def _new(self) -> None:
        title = "Name a folder for a new project, on the data that are open"
        folder, _ = QFileDialog.getSaveFileName(self._window, title, "mms-labels")
        if folder:
            roots = [root for root in self._window.session.roots if root.exists()]
            Project.create(Path(folder), roots).close()
            self._window.open_instead(OpenRequest([Path(folder)]))

    def _demo(self) -> None:
        self._window.open_instead(OpenRequest(demo=True))
