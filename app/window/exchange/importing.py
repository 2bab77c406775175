"""The Import and Merge dialogs: a preview first, and then one step.

A job reads the file and stores it, because 50,000 intervals would stall the window for either.
"""

from pathlib import Path
from typing import Any, Final

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QComboBox, QFileDialog, QTreeWidget, QTreeWidgetItem

from app.window.shell import Shell
from app.window.state.jobs import Job
from app.window.state.session import Session
from app.window.widgets.forms import FormDialog, PathField
from labeler.errors import LabelerError
from labeler.project.label_store import LabelStore
from labeler.project.project import Project
from labeler.words import counted

_WAYS: Final = {
    "Import": {
        "Into the labels, replacing those that differ": "theirs",
        "Into the labels, keeping mine where they differ": "mine",
        "As a read-only reference track": "reference",
    },
    "Merge": {
        "Keep both sides of each conflict, for review": "review",
        "Settle every conflict my way": "mine",
        "Settle every conflict their way": "theirs",
    },
}
_HINTS: Final = {
    "Import": "A label CDF, a CSV list, or an AMDA, VOTable or SciQLop catalogue.",
    "Merge": "A colleague's project (its folder, or project.sqlite), or an export of it.",
}


class ImportDialog(FormDialog):
    """`verb` is Import or Merge."""

    stored = pyqtSignal()

    def __init__(self, window: Shell, verb: str) -> None:
        super().__init__(window, verb)
        self.setWindowModality(Qt.WindowModality.ApplicationModal)
        self._session, self._verb = window.session, verb
        self._job: Job | None = None
        self._preview: dict[str, Any] = {}
        self._storing = False
        self.path = PathField(self._browse)
        self.way, self.probe, self.label = QComboBox(), QComboBox(), QComboBox()
        for title, way in _WAYS[verb].items():
            self.way.addItem(title, way)
        self.probe.addItem(f"As the file says, or else MMS{self._session.probe}")
        self.probe.addItems(f"MMS{probe}" for probe in range(1, 5))
        self.label.addItem("Choose a class", "")
        for each in self._session.classes:
            self.label.addItem(f"{each.token}: {each.name}", each.token)
        self.conflicts = QTreeWidget()
        self.conflicts.setHeaderLabels(["Spacecraft", "Start, UTC", "Stop", "Mine", "Theirs"])
        self.conflicts.setRootIsDecorated(False)
        self.conflicts.setAccessibleName("Labels that differ")
        self.column.insertWidget(2, self.conflicts, 1)
        self.form.addRow("&File" if verb == "Import" else "&From", self.path)
        self.form.addRow("&Take it" if verb == "Import" else "&Conflicts", self.way)
        self.form.addRow("&Spacecraft", self.probe)
        self.form.addRow("C&lass", self.label)
        self.button = self.add_button("Preview", self._go_on)
        self.path.edit.textChanged.connect(self._start_over)
        self.path.button.clicked.connect(self._browsed)
        self.way.currentIndexChanged.connect(self._show_preview)
        self.probe.currentIndexChanged.connect(self._forget)
        self.label.currentIndexChanged.connect(self._forget)
        self._start_over()
        self.order_tabs()

    def _browse(self) -> str:
        return QFileDialog.getOpenFileName(self, self._verb, self.path.edit.text())[0]

    def _browsed(self) -> None:
        if self.path.edit.text() and not self._job:
            self.button.click()

    def _start_over(self) -> None:
        self.label.setCurrentIndex(0)
        self.form.setRowVisible(self.label, False)
        self._forget()

    def _forget(self) -> None:
        if job := self._job:
            self._job = None
            job.cancel()
        self._preview = {}
        self.button.setText("Preview")
        self.button.setEnabled(True)
        self.form.setRowVisible(self.way, True)
        self.conflicts.hide()
        self.say(_HINTS[self._verb])

    def _go_on(self) -> None:
        if not self._job:
            self._read()
        elif self._preview:
            self._storing = True
            self.setEnabled(False)
            self._job.send({"way": self._way, "verb": self._verb})

    @property
    def _way(self) -> str:
        return "reference" if self._preview["markers"] else str(self.way.currentData())

    def _read(self) -> None:
        session, path = self._session, self.path.value(Path.cwd())
        job = self._job = session.jobs.start(
            "import",
            f"{self._verb} of {path.name}",
            project=session.project.folder,
            path=path,
            probe=self.probe.currentIndex() or None,
            shown=session.probe,
            label=self.label.currentData(),
        )
        self.say("Reading…")
        job.reported.connect(self._hear)
        job.succeeded.connect(self._succeeded)
        job.ended.connect(self._ended)

    def _succeeded(self, text: str | None) -> None:
        if text:
            self._session.status_message.emit(text)

    def _hear(self, kind: str, value: Any) -> None:
        if self.sender() is not self._job:
            return
        if kind == "preview":
            self._preview = value
            self.conflicts.clear()
            self.conflicts.addTopLevelItems(QTreeWidgetItem(row) for row in value["conflicts"])
            for column in range(self.conflicts.columnCount()):
                self.conflicts.resizeColumnToContents(column)
            self._show_preview()
            return
        self._job = None
        if kind == "needs-label":
            self.form.setRowVisible(self.label, True)
            self.label.setFocus()
            value = "The list has times but no labels. Choose the class of its intervals."
        self.complain(value)

    def _show_preview(self) -> None:
        if not (preview := self._preview):
            return
        count = preview["conflict_count"] * (self._way != "reference")
        lines = list(preview["contents" if self._way == "reference" else "summary"])
        if preview["markers"]:
            lines.append("Markers are kept as a reference track.")
        elif count:
            fate = {"theirs": "will be replaced", "mine": "will stay"}.get(
                self._way, "will be reviewed"
            )
            listed = f" The first {len(preview['conflicts'])}:" * (
                count > len(preview["conflicts"])
            )
            lines.append(f"Your labels {fate} in {counted(count, 'place')}.{listed}")
        if preview["span"] and not self._meets_data(*preview["span"]):
            lines.append("None of it falls on the data that are open, so it will not show yet.")
        self.form.setRowVisible(self.way, not preview["markers"])
        self.conflicts.setVisible(bool(count))
        self.button.setText(self._verb)
        self.say("\n".join(lines))

    def _meets_data(self, start: int, stop: int) -> bool:
        part = self._session.samples.touching(start, stop)
        return bool(part.stop > part.start)

    def _ended(self) -> None:
        if self.sender() is not self._job:
            return
        self._job = None
        if not self._storing:
            self._forget()
            return
        # However the job ended, the disk decides what is shown.
        folder = self._session.project.folder
        self._session.background().submit(lambda: _labels_in(folder), self._finish)

    def _finish(self, labels: LabelStore | LabelerError) -> None:
        session, span = self._session, self._preview["span"]
        self._storing = False
        self.accept()
        if isinstance(labels, LabelerError):
            raise LabelerError(f"{labels}. Open the project again before you go on.")
        _adopt(session, labels)
        if span and session.timeline.extent:
            first, last = session.timeline.extent
            start, stop, view = max(span[0], first), min(span[1], last), session.viewport
            if start < stop and (stop <= view.start or start >= view.stop):
                view.show(start, stop, margin=0.05)
        self.stored.emit()

    def done(self, result: int) -> None:
        if not self._storing:
            self._forget()
            super().done(result)


def _labels_in(folder: Path) -> LabelStore | LabelerError:
    try:
        with Project(folder) as project:
            return project.labels
    except LabelerError as error:
        return error


def _adopt(session: Session, loaded: LabelStore) -> None:
    session.project.labels.adopt(loaded)
    if session.classes != session.project.classes:
        session.reload_classes()
    session.editor.refresh()
    session.labels_changed.emit(slice(0, len(session.samples)))
