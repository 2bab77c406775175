"""The status bar: the cursor, the selection, progress, problems, and where labels are kept."""

from pathlib import Path

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QPainter, QPaintEvent
from PyQt6.QtWidgets import (
    QHBoxLayout,
    QLabel,
    QProgressBar,
    QSizePolicy,
    QStatusBar,
    QToolButton,
    QWidget,
)

from app.window.state.background import single_shot
from app.window.state.jobs import Job
from app.window.state.session import Session
from app.window.widgets import error_dialogs
from app.window.widgets.text import plain_label, plain_tip
from labeler import utc
from labeler.words import counted

_REMARK_MS = 7000
_STEPS = 1000


class _Remark(QLabel):
    """Plain text that takes the room left over. If that is too little, its middle gives way."""

    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        rect, middle = self.contentsRect(), Qt.TextElideMode.ElideMiddle
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), middle, rect.width())
            painter.drawText(rect, Qt.AlignmentFlag.AlignVCenter, text)


class StatusBar(QStatusBar):
    problems_asked = pyqtSignal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setSizeGripEnabled(False)
        self._cursor, self._selection, self._labelled = QLabel(), QLabel(), QLabel()
        self._cursor.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 25) + 16)
        self._remark, self._remarking = _Remark(), False
        self._problems = QToolButton()
        self._problems.setAutoRaise(True)
        self._problems.clicked.connect(self.problems_asked)
        self.gpu = QToolButton()
        self.gpu.setAutoRaise(True)
        self.gpu.setText("⚠ GPU not used")
        self.gpu.clicked.connect(lambda: error_dialogs.tell(self, self._gpu_failure))
        self._gpu_failure = ""
        for label in (self._cursor, self._selection, self._remark, self._labelled):
            label.setContentsMargins(6, 0, 6, 0)
        self.addWidget(self._cursor)
        self.addWidget(self._selection)
        self.addWidget(self._remark, 1)
        self.addPermanentWidget(self.gpu)
        self.gpu.hide()
        self.addPermanentWidget(self._problems)
        self.addPermanentWidget(self._labelled)
        self._forget = single_shot(self, self._show_home)
        session.viewport.cursor_changed.connect(self._show_cursor)
        session.viewport.selection_changed.connect(self._show_selection)
        session.labels_changed.connect(self._show_labelled)
        session.labels_changed.connect(self._show_cursor)
        session.problems_changed.connect(self._show_problems)
        session.status_message.connect(self._show_remark)
        session.jobs.started.connect(self._watch)
        session.refreshed.connect(self._show_data)
        self._show_problems()
        self._show_home()
        self._show_selection()

    def _watch(self, job: Job) -> None:
        self.insertPermanentWidget(3, JobProgress(job))
        job.gpu_failed.connect(self._show_gpu_failure)

    def _show_gpu_failure(self, why: str) -> None:
        self._gpu_failure = why
        self.gpu.setToolTip(plain_tip(why))
        self.gpu.show()
        self._show_data()

    def _show_data(self) -> None:
        """Show the usual figures, less those whose room a long remark needs."""
        session = self._session
        wanted = {
            self._labelled: bool(len(session.samples)),
            self._cursor: bool(session.timeline.extent),
            self._selection: session.viewport.selection is not None,
        }
        others = (self.gpu, self._problems, *self.findChildren(JobProgress))
        taken = [each for each in others if not each.isHidden()] + [w for w in wanted if wanted[w]]
        room = self.width() - sum(max(w.sizeHint().width(), w.minimumWidth()) + 6 for w in taken)
        for label, shown in wanted.items():
            crowded = self._remarking and room < self._remark.sizeHint().width() + 6
            label.setVisible(shown and not crowded)
            if shown and crowded:
                room += max(label.sizeHint().width(), label.minimumWidth()) + 6

    def _show_home(self) -> None:
        folder = self._session.project.folder
        short = (
            Path("~", folder.relative_to(home))
            if folder.is_relative_to(home := Path.home())
            else folder
        )
        kept = "Every edit is saved in" if self._session.project.editable else "Showing"
        self._remark.setText(f"{kept} {short}")
        self._remark.setToolTip(plain_tip(str(folder)))
        self._remark.setForegroundRole(self.palette().ColorRole.PlaceholderText)
        self._remarking = False
        self._show_data()

    def _show_remark(self, text: str) -> None:
        self._remark.setText(text)
        self._remark.setToolTip(plain_tip(text))
        self._remark.setForegroundRole(self.palette().ColorRole.WindowText)
        self._remarking = True
        self._show_data()
        self._forget.start(_REMARK_MS)

    def _show_cursor(self) -> None:
        self._cursor.setText(f"{utc.show(self._session.viewport.cursor, 1)} UTC")

    def _show_selection(self) -> None:
        span, part = self._session.viewport.selection, self._session.selected
        if span:
            samples = counted(part.stop - part.start if part else 0, "sample")
            self._selection.setText(f"Selected: {utc.duration(span[1] - span[0])}, {samples}")
        self._show_data()

    def _show_labelled(self) -> None:
        editor = self._session.editor
        count = len(editor.codes)
        # Rounded down, so that 100% means all.
        labelled, checked = (each * 1000 // max(count, 1) / 10 for each in editor.counts())
        whole = counted(count, "sample")
        self._labelled.setText(f"{labelled:.1f}% of {whole} labelled, {checked:.1f}% checked")

    def _show_problems(self) -> None:
        count = len({problem.path for problem in self._session.problems})
        unused = len(self._session.timeline.archive.unused)
        self._problems.setVisible(bool(count or unused))
        if count:
            self._problems.setText(f"⚠ Problems in {counted(count, 'file')}")
        else:
            self._problems.setText(f"{counted(unused, 'file')} not used")


class JobProgress(QWidget):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self._bar, cancel = QProgressBar(), QToolButton()
        self._bar.setFixedSize(110, 12)
        self._bar.setTextVisible(False)
        self._bar.setRange(0, 0)
        cancel.setText("Cancel")
        cancel.clicked.connect(job.cancel)
        cancel.clicked.connect(lambda: cancel.setEnabled(False))
        row = QHBoxLayout(self)
        row.setContentsMargins(6, 0, 6, 0)
        for widget in (plain_label(job.title), self._bar, cancel):
            row.addWidget(widget)
        job.progressed.connect(self._advance)
        job.ended.connect(self.deleteLater)

    def _advance(self, fraction: float, text: str) -> None:
        self._bar.setRange(0, _STEPS)
        self._bar.setValue(round(fraction * _STEPS))
        self.setToolTip(plain_tip(text))
