"""The window of one project: the shell, with every feature put into it."""

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QCloseEvent
from PyQt6.QtWidgets import QApplication, QMessageBox

from app.opening import OpenRequest, open_project, remember
from app.window.analysis.feature import AnalysisFeature
from app.window.crossings.feature import CrossingsFeature
from app.window.editing.gestures import Gestures
from app.window.exchange.feature import ExchangeFeature
from app.window.help_sheet import add_help
from app.window.models.feature import ModelsFeature
from app.window.navigation import Navigation
from app.window.project.autobackup import open_or_restore
from app.window.project.feature import ProjectFeature
from app.window.review.feature import ReviewFeature
from app.window.shell import Shell
from app.window.timeline.feature import add_panels
from app.window.widgets import error_dialogs
from labeler.errors import LabelerError
from labeler.project.project import Project

OPEN_WINDOWS: list[MainWindow] = []
_RESUMABLE_JOBS = ("index", "predict", "demo", "measure-download", "explain", "map")


class MainWindow(Shell):
    """It lives as long as its project is open; opening another makes a new window."""

    def __init__(self, project: Project, request: OpenRequest) -> None:
        super().__init__(project, request)
        OPEN_WINDOWS.append(self)
        remember(project)
        self._add_features()
        self.open_requested.connect(self.open_instead)
        self.session.jobs.started.connect(
            lambda job: job.failed.connect(lambda text, more: error_dialogs.tell(self, text, more))
        )
        self.show_state()
        self.restore_layout()
        self.plots.setFocus()

    def _add_features(self) -> None:
        self.projects = ProjectFeature(self)
        self.navigation = Navigation(self)
        self.panels = add_panels(self.plots, self.menus)
        self.models = ModelsFeature(self)
        self.review = review = ReviewFeature(self)
        self.gestures = Gestures(
            self.plots, self.labelling, self.label_track, review.accepting.snap
        )
        self.crossings = CrossingsFeature(self, review)
        self.exchange = ExchangeFeature(self, review.state)
        self.analysis = AnalysisFeature(self, self.crossings.state)
        self.analysis.distribution.download_requested.connect(self.projects.download_distributions)
        add_help(self)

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
        self.save_layout()
        self.hide()  # Work that is under way may take a moment to end.
        self.session.close()
        OPEN_WINDOWS.remove(self)
        self.deleteLater()
