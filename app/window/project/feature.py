"""The menu entries that open and set up a project, its data and its classes."""

from pathlib import Path
from typing import TYPE_CHECKING, cast

from PyQt6.QtCore import QObject
from PyQt6.QtWidgets import QFileDialog, QWidget

from app.opening import OpenRequest, demo_data
from app.window.project.author_dialog import AuthorDialog
from app.window.project.autobackup import keep_backing_up
from app.window.project.data_folders import add_data_folders
from app.window.shell import Shell
from labeler.project.project import Project

if TYPE_CHECKING:
    from app.window.project.download_dialog import DownloadDialog


class ProjectFeature(QObject):
    def __init__(self, window: Shell) -> None:
        super().__init__(window)
        self._window = window
        add = window.menus.add
        opener = add(
            "File", "Open data or project…", self._open, "Ctrl+O", group=10, icon="mdi6.folder-open"
        )
        add("File", "New project…", self._new, "Ctrl+N", group=10)
        demo = add("File", "Try the demo", self._demo, group=10, icon="mdi6.flask-outline")
        add("File", "Your name…", lambda: AuthorDialog(window).open(), group=80)
        add("File", "Quit", window.close, "Ctrl+Q", group=90)
        offer = window.welcome.offer
        offer(10, opener, "Open a folder", "FPI ion and FGM files in any layout, or a project.")
        offer(30, demo, "Try the demo", "A simulated pass through all four regions. No network.")
        add_data_folders(window)
        icon = "mdi6.cloud-download-outline"
        self._open_download = download = window.add_view(
            "File", "Download data…", self._download, group=20, icon=icon
        )
        offer(20, download, "Download a range", "From the MMS Science Data Center.")
        window.add_view("Edit", "Classes…", self._class_editor, "Ctrl+9", group=25)
        if window.session.project.editable:
            keep_backing_up(window.session)
        if window.request.demo and not demo_data().exists():
            job = window.session.jobs.start("demo", "Simulating a pass", folder=demo_data())
            job.succeeded.connect(window.session.rescan)

    def _download(self) -> QWidget:
        from app.window.project.download_dialog import DownloadDialog

        return DownloadDialog(self._window)

    def download_distributions(self) -> None:
        """Offer the dis-dist file of the cursor's time."""
        self._open_download.trigger()
        cast("DownloadDialog", self._window.views["Download data…"]).offer_distributions()

    def _class_editor(self) -> QWidget:
        from app.window.project.class_dialog import ClassEditor

        return ClassEditor(self._window.session)

    def _open(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Open MMS data or a project"):
            self._window.open_requested.emit(OpenRequest([Path(folder)]))

    def _new(self) -> None:
        title = "Name a folder for a new project, on the data that are open"
        folder, _ = QFileDialog.getSaveFileName(self._window, title, "mms-labels")
        if folder:
            roots = [root for root in self._window.session.roots if root.exists()]
            Project.create(Path(folder), roots).close()
            self._window.open_requested.emit(OpenRequest([Path(folder)]))

    def _demo(self) -> None:
        self._window.open_requested.emit(OpenRequest(demo=True))
