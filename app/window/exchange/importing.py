"""The Import and Merge dialogs: a preview first, and then one step.

A job reads the file, which may take long. The window stores it, as it holds the edit lock.
"""

import pickle
import tempfile
from pathlib import Path
from typing import Any, Final

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QComboBox, QFileDialog, QLineEdit, QTreeWidget, QTreeWidgetItem

from app.window.exchange.columns import ColumnTable
from app.window.shell import Shell
from app.window.state.jobs import Job
from app.window.widgets.forms import FormDialog, PathField
from labeler.exchange.formats.rows import FROM_TEXT
from labeler.exchange.importing import ImportPlan
from labeler.words import counted

_MODES: Final = {
    "Import": {
        "Into the labels, replacing those that differ": "theirs",
        "Into the labels, keeping mine where they differ": "mine",
        "As a read-only reference track": "reference",
    },
    "Merge": {
        "Keep both sides of each conflict, for review": "review",
        "Keep my label in every conflict": "mine",
        "Take their label in every conflict": "theirs",
    },
}
_LISTED_CONFLICTS: Final = 200
_HINTS: Final = {
    "Import": "A label CDF, a list as text or .xlsx, or an AMDA, VOTable or SciQLop catalogue.",
    "Merge": "A colleague's project (its folder, or project.sqlite), or an export of it.",
}
_REMEDIES: Final = {
    "columns": ". Choose its role in the table.",
    "label": ". Choose a class, give a column the role 'label', or take it as a reference track.",
    "time-zone": ". Type the time zone of its times, or UTC.",
    "": "",
}


class ImportDialog(FormDialog):
    """`verb` is Import or Merge."""

    def __init__(self, window: Shell, verb: str) -> None:
        super().__init__(window, verb)
        self.setWindowModality(Qt.WindowModality.ApplicationModal)
        self._session, self._verb = window.session, verb
        self._job: Job | None = None
        self._plan: ImportPlan | None = None
        self._previewed = self._as_reference = False
        self._scratch = tempfile.TemporaryDirectory()
        self.path = PathField(self._browse)
        self.mode, self.probe, self.label = QComboBox(), QComboBox(), QComboBox()
        for title, mode in _MODES[verb].items():
            self.mode.addItem(title, mode)
        self.probe.addItem(f"As the file says, or else MMS{self._session.probe}")
        self.probe.addItems(f"MMS{probe}" for probe in range(1, 5))
        self.label.addItem("Choose a class", "")
        for each in self._session.classes:
            self.label.addItem(f"{each.token}: {each.name}", each.token)
        self.label.addItem("Guess it from the words of each note", FROM_TEXT)
        self.zone, self.columns = QLineEdit(), ColumnTable()
        self.zone.setPlaceholderText("UTC, or another such as Europe/Berlin or +08:00")
        self.conflicts = QTreeWidget()
        self.conflicts.setHeaderLabels(["Spacecraft", "Start, UTC", "Stop", "Mine", "Theirs"])
        self.conflicts.setRootIsDecorated(False)
        self.conflicts.setAccessibleName("Labels that differ")
        self.column.insertWidget(2, self.conflicts, 1)
        self.form.addRow("&File" if verb == "Import" else "&From", self.path)
        self.form.addRow("&Take it" if verb == "Import" else "&Conflicts", self.mode)
        self.form.addRow("&Spacecraft", self.probe)
        self.form.addRow("C&lass", self.label)
        self.form.addRow("Time &zone", self.zone)
        self.form.addRow(self.columns)
        self.button = self.add_button("Preview", self._go_on)
        self.path.edit.textChanged.connect(self._start_over)
        self.path.button.clicked.connect(self._browsed)
        self.mode.currentIndexChanged.connect(self._mode_changed)
        self.probe.currentIndexChanged.connect(self._read_again)
        self.label.currentIndexChanged.connect(self._read_again)
        self.columns.changed.connect(self._read_again)
        self.zone.textChanged.connect(self._forget)
        self._start_over()
        self.order_tabs()

    def _browse(self) -> str:
        return QFileDialog.getOpenFileName(self, self._verb, self.path.edit.text())[0]

    def _browsed(self) -> None:
        if self.path.edit.text() and not self._job:
            self.button.click()

    def _start_over(self) -> None:
        self._previewed = False
        self.label.setCurrentIndex(0)
        self.zone.clear()
        self.columns.forget()
        for field in (self.label, self.zone, self.columns):
            self.form.setRowVisible(field, False)
        self._forget()

    def _read_again(self) -> None:
        self._forget()
        if self._previewed:
            self._read()

    def _mode_changed(self) -> None:
        """A file is read in another way for a reference track."""
        if self._as_reference != (self.mode.currentData() == "reference"):
            self._read_again()
        else:
            self._show_preview()

    def _forget(self) -> None:
        if job := self._job:
            self._job = None
            job.cancel()
        self._plan = None
        self.button.setText("Preview")
        self.button.setEnabled(True)
        self.form.setRowVisible(self.mode, True)
        self.conflicts.hide()
        self.explain(_HINTS[self._verb])

    def _go_on(self) -> None:
        if self._plan:
            self._store(self._plan)
        elif not self._job:
            self._read()

    def _mode(self, plan: ImportPlan) -> str:
        return "reference" if plan.track else str(self.mode.currentData())

    def _read(self) -> None:
        session, path = self._session, self.path.value(Path.cwd())
        self._previewed, self._as_reference = True, self.mode.currentData() == "reference"
        options = {
            "label": self.label.currentData(),
            "columns": self.columns.chosen(),
            "time_zone": self.zone.text().strip(),
            "reference": self._as_reference,
        }
        job = self._job = session.jobs.start(
            "import",
            f"{self._verb} of {path.name}",
            project=session.project.folder,
            path=path,
            probe=self.probe.currentIndex() or None,
            shown=session.probe,
            merge=self._verb == "Merge",
            options=options,
            plan_file=Path(self._scratch.name, "plan"),
        )
        self.explain("Reading…")
        job.reported.connect(self._hear)
        job.succeeded.connect(self._succeeded)
        job.ended.connect(self._ended)

    def _succeeded(self, plan_file: str | None) -> None:
        if self.sender() is not self._job or not plan_file:
            return
        self._job = None
        self._plan = plan = pickle.loads(Path(plan_file).read_bytes())
        self.conflicts.clear()
        self.conflicts.addTopLevelItems(map(QTreeWidgetItem, plan.conflict_rows(_LISTED_CONFLICTS)))
        for column in range(self.conflicts.columnCount()):
            self.conflicts.resizeColumnToContents(column)
        self._show_preview()

    def _hear(self, kind: str, value: Any) -> None:
        if self.sender() is not self._job:
            return
        if kind == "columns":
            self.columns.show_columns(value)
            self.form.setRowVisible(self.zone, True)
            self.form.setRowVisible(self.columns, True)
            return
        self._job, (cause, wanted) = None, value
        if field := {"label": self.label, "time-zone": self.zone}.get(wanted):
            self.form.setRowVisible(field, True)
            field.setFocus()
        self.complain(cause + _REMEDIES[wanted])

    def _show_preview(self) -> None:
        if not (plan := self._plan):
            return
        mode, contents = self._mode(plan), plan.contents
        count, lines = plan.conflict_count, plan.summary()
        if contents.is_track:
            lines.append("It has no classes, so it can only be a reference track.")
        elif count:
            fate = {"theirs": "will be replaced", "mine": "will stay"}.get(mode, "will be reviewed")
            listed = f" The first {_LISTED_CONFLICTS}:" if count > _LISTED_CONFLICTS else ""
            lines.append(f"Your labels {fate} in {counted(count, 'place')}.{listed}")
        if contents.span and not self._meets_data(*contents.span):
            lines.append("None of it falls on the data that are open, so it will not show yet.")
        self.form.setRowVisible(self.mode, self._as_reference or not contents.is_track)
        self.conflicts.setVisible(bool(count))
        self.button.setText(self._verb)
        self.explain("\n".join(lines))

    def _meets_data(self, start: int, stop: int) -> bool:
        part = self._session.samples.touching(start, stop)
        return bool(part.stop > part.start)

    def _ended(self) -> None:
        if self.sender() is self._job:
            self._job = None
            self._forget()

    def _store(self, plan: ImportPlan) -> None:
        session, mode, span = self._session, self._mode(plan), plan.contents.span
        self.accept()
        if mode == "reference":
            done = plan.keep_as_reference(session.project)
        elif mode == "review":
            done = plan.merge(session.project)
        else:
            done = plan.into_labels(session.project, overwrite=mode == "theirs")
        session.status_message.emit(done)
        if session.classes != session.project.classes:
            session.reload_classes()
        if span and session.timeline.extent:
            first, last = session.timeline.extent
            start, stop, view = max(span[0], first), min(span[1], last), session.viewport
            if start < stop and (stop <= view.start or start >= view.stop):
                view.show(start, stop, margin=0.05)

    def done(self, result: int) -> None:
        self._forget()
        self._scratch.cleanup()
        super().done(result)
