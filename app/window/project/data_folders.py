"""The project's data folders, and the files in them that have problems."""

from pathlib import Path

from PyQt6.QtWidgets import QDialog, QFileDialog, QPlainTextEdit, QVBoxLayout

from app.window.shell import Shell
from app.window.widgets.dialogs import ListDialog, closing_row
from labeler import folders


def add_data_folders(window: Shell) -> None:
    chooser = window.add_view(
        "File", "Data folders…", lambda: DataFolders(window), group=20, icon="mdi6.folder-search"
    )
    project = window.session.project
    # Opening a folder leaves the project, and its labels would seem to be lost.
    if project.editable and project.folder.parent != folders.data().absolute():
        about = "Name the folders that hold them. The labels stay."
        window.welcome.offer(5, chooser, "Find this project's data", about)
    listing = window.add_view("File", "Files with problems…", lambda: ProblemList(window), group=20)
    window.status.problems_asked.connect(listing.trigger)
    window.menus.add("File", "Look for new files", window.session.rescan, "F5 Ctrl+R", group=20)


class DataFolders(ListDialog):
    def __init__(self, window: Shell) -> None:
        about = "These folders are searched for MMS files. Removing one deletes no file or label."
        super().__init__(about, {"&Add a folder…": self._add, "&Remove": self._remove})
        self._session = window.session
        self._session.refreshed.connect(self._list_roots)
        self._list_roots()

    def _list_roots(self) -> None:
        self.fill(f"{root}{'' if root.exists() else '  (missing)'}" for root in self._session.roots)

    def _add(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Add a folder of MMS files"):
            self._show([*self._session.roots, Path(folder)])

    def _remove(self) -> None:
        row = self.list.currentRow()
        self._show([root for number, root in enumerate(self._session.roots) if number != row])

    def _show(self, roots: list[Path]) -> None:
        self._session.project.set_roots(roots)
        self._session.rescan()
        self._list_roots()


class ProblemList(QDialog):
    def __init__(self, window: Shell) -> None:
        super().__init__()
        self._session, self.text = window.session, QPlainTextEdit()
        self.text.setReadOnly(True)
        self.text.setPlaceholderText("No file of this spacecraft has a problem.")
        column = QVBoxLayout(self)
        column.addWidget(self.text)
        column.addWidget(closing_row(self, {}))
        self.resize(900, 340)
        self._session.problems_changed.connect(self._list)
        self._list()

    def _list(self) -> None:
        problems, unused = (
            [f"{each.path}\n    {each.cause}" for each in files]
            for files in (self._session.problems, self._session.timeline.archive.unused)
        )
        heading = ["Not used, which does no harm:"] if unused else []
        self.text.setPlainText("\n\n".join([*problems, *heading, *unused]))
