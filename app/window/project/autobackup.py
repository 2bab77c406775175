"""Backups while a project is open, and the offer of one when it is damaged."""

from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtWidgets import QMessageBox

from app.opening import OpenRequest, open_project
from app.window.state.session import Session
from labeler.errors import LabelerError
from labeler.project import backups
from labeler.project.database import DamagedProject
from labeler.project.project import Project

_EVERY_MS = 10 * 60 * 1000


def keep_backing_up(session: Session) -> None:
    thread, file = session.background(), session.project.database.path

    def attempt() -> str:
        try:
            backups.back_up(file)
        except DamagedProject:
            raise
        except LabelerError as error:
            return f"No backup could be made: {error}"
        return ""

    def begin() -> None:
        thread.submit(
            attempt, lambda failure: session.status_message.emit(failure) if failure else None
        )

    timer = QTimer(session)
    timer.timeout.connect(begin)
    timer.start(_EVERY_MS)
    begin()  # The last run may have been killed before it made one.


def open_or_restore(request: OpenRequest) -> Project:
    try:
        return open_project(request)
    except DamagedProject as damage:
        backup = backups.newest_sound(damage.path)
        if not backup:
            raise
        box = QMessageBox(QMessageBox.Icon.Warning, "MMS Labeler", "")
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(
            f"{damage.path} is damaged.\n\nRestore the backup of {backups.made_at(backup)}? "
            "Edits made after that are not in it. The damaged file is kept beside it."
        )
        box.setStandardButtons(QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.Cancel)
        box.setDefaultButton(QMessageBox.StandardButton.Yes)
        if box.exec() != QMessageBox.StandardButton.Yes:
            raise
        backups.restore(damage.path, backup)
        return open_project(request)
