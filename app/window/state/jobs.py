"""Long work in a fresh interpreter, which can be cancelled, and can die without harm."""

import json
import logging
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PyQt6.QtCore import QObject, QProcess, QTimer, pyqtSignal

from app.jobs.worker import TIDY_UP_SECONDS
from labeler.errors import Problem


class Job(QObject):
    """A job of `app.jobs.worker`. After `succeeded` or `failed`, or a Cancel, comes `ended`."""

    progressed = pyqtSignal(float, str)
    reported = pyqtSignal(str, object)
    """The kind and value of anything else that the job sends."""
    problem_found = pyqtSignal(Problem)
    gpu_failed = pyqtSignal(str)
    """Why. The job goes on, on the CPU."""
    succeeded = pyqtSignal(object)
    failed = pyqtSignal(str, str)
    """What to tell the person, and the details."""
    ended = pyqtSignal()

    def __init__(
        self, parent: QObject, name: str, title: str, arguments: Mapping[str, Any]
    ) -> None:
        super().__init__(parent)
        self.name, self.title = name, title
        self.cancelled = False
        self._outcome: tuple[str, Any] | None = None
        self.process = QProcess(self)
        self.process.readyReadStandardOutput.connect(self._read)
        self.process.finished.connect(self._finish)
        self.process.errorOccurred.connect(self._not_started)
        # -P keeps a stray app.py in the working directory from being imported.
        self.process.start(sys.executable, ["-P", "-m", "app.jobs.worker", name])
        self.send(arguments)

    def send(self, request: Mapping[str, Any]) -> None:
        """After the arguments, for a job that reads `Reporter.requests`."""
        self.process.write(json.dumps(request, default=str).encode() + b"\n")

    def cancel(self) -> None:
        self.cancelled = True
        self.process.closeWriteChannel()
        QTimer.singleShot(int(TIDY_UP_SECONDS * 1300), self.process.kill)

    def stop_now(self) -> None:
        """Cancel, and wait for the end."""
        self.cancel()
        if not self.process.waitForFinished(int(TIDY_UP_SECONDS * 500)):
            self.process.kill()
            self.process.waitForFinished()

    def _read(self) -> None:
        while self.process.canReadLine():
            kind, value = json.loads(self.process.readLine().data())
            if kind == "progress":
                self.progressed.emit(*value)
            elif kind == "problem":
                self.problem_found.emit(Problem(Path(value[0]), value[1]))
            elif kind == "gpu-failed":
                logging.warning("%s: %s", self.title, value)
                self.gpu_failed.emit(value)
            elif kind in ("done", "failed"):
                self._outcome = kind, value
            else:
                self.reported.emit(kind, value)

    def _not_started(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self._outcome = "failed", self.process.errorString()
            QTimer.singleShot(0, self._finish)

    def _finish(self) -> None:
        self._read()
        printed = self.process.readAllStandardError().data().decode(errors="replace")
        kind, value = self._outcome or ("failed", self._cause_of_death(printed))
        if kind == "done":
            self.succeeded.emit(value)
        elif not self.cancelled:
            logging.error("%s failed: %s\n%s", self.title, value, printed)
            self.failed.emit(f"{self.title} failed: {value}", "" if self._outcome else printed)
        self.ended.emit()

    def _cause_of_death(self, printed: str) -> str:
        if self.process.exitStatus() == QProcess.ExitStatus.CrashExit:
            return "its process was killed or crashed, perhaps for lack of memory"
        return printed.strip().rpartition("\n")[2] or "its process ended early"


class Jobs(QObject):
    """The jobs that are running."""

    started = pyqtSignal(Job)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running: list[Job] = []

    def start(self, name: str, title: str, **arguments: Any) -> Job:
        """Its progress, Cancel button and failure show in the window. Paths arrive as text."""
        job = Job(self, name, title, arguments)
        self.running.append(job)
        job.ended.connect(lambda: self.running.remove(job))
        job.ended.connect(job.deleteLater)
        self.started.emit(job)
        return job

    def named(self, name: str) -> list[Job]:
        return [job for job in self.running if job.name == name and not job.cancelled]

    def cancel(self, name: str) -> None:
        for job in self.named(name):
            job.cancel()

    def close(self) -> None:
        for job in self.running:
            job.blockSignals(True)
            job.cancel()  # So that they tidy up side by side.
        for job in self.running:
            job.stop_now()
        self.running.clear()
