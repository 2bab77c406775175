"""One open project: what the window's parts share, and the signals that keep them in step."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from PyQt6.QtCore import QObject, Qt, QTimer, pyqtSignal

from app.opening import OpenRequest
from app.window.state.background import Background, single_shot
from app.window.state.jobs import Job, Jobs
from app.window.state.loader import Loaded, Loader, Wanted
from app.window.state.view_state import ViewState
from app.window.state.viewport import Viewport
from classifier.models.catalogue import Choice, chosen_name
from classifier.prediction.by_day import LostPredictions
from labeler.archive.samples import Samples
from labeler.archive.timeline import Timeline
from labeler.errors import Problem
from labeler.predictions.predictions import Predictions
from labeler.project.database import StorageError
from labeler.project.history import Edit
from labeler.project.label_editor import LabelEditor
from labeler.project.project import Project


class Session(QObject):
    """The timeline is replaced as files are read, and sample indices then change: keep times.

    `timeline_changed` is followed by `labels_changed` and `predictions_changed`. All attributes
    are up to date before the first of them.
    """

    timeline_changed = pyqtSignal()
    labels_changed = pyqtSignal(slice)
    history_moved = pyqtSignal(Edit, bool)
    """A step of any kind was done, or (False) undone. It follows `labels_changed`."""
    predictions_changed = pyqtSignal()
    classes_changed = pyqtSignal()
    models_changed = pyqtSignal()
    """Emit this after keeping or switching a model."""
    probe_requested = pyqtSignal()
    """Another spacecraft was asked for. Its timeline comes a moment later."""
    problems_changed = pyqtSignal()
    refreshed = pyqtSignal()
    """After every load, whether it brought news or not."""
    closing = pyqtSignal()
    """The project is still open, but background work has ended."""
    status_message = pyqtSignal(str)
    """A passing remark for the status bar."""

    def __init__(self, project: Project, request: OpenRequest) -> None:
        super().__init__()
        self.project = project
        self.classes = project.classes
        self.viewport, self.jobs = Viewport(self), Jobs(self)
        self.probes: list[int] = []
        self.choice: Choice | None = None
        self.model_error = ""
        self.reading = True
        """Whether more of the data are on their way."""
        self._loader, self._loading = Loader(), Background(self)
        self.data, self.predicted = self._loader.data, self._loader.predicted
        self.editor = LabelEditor(project.labels, 1, self.samples)
        self._reported: list[Problem] = []
        self._rescan = self._may_index = True
        self._indexed = False
        self._asked_probe = request.probe
        self._rest_ms = 0
        self._next_refresh = single_shot(self, self.refresh)
        self._view_state = ViewState(project, self.viewport, request)
        project.history.followers.append(self._announce)
        self.jobs.started.connect(self._watch)
        self.models_changed.connect(self.refresh)
        self.refresh()

    @property
    def timeline(self) -> Timeline:
        return self.data.timeline

    @property
    def samples(self) -> Samples:
        return self.timeline.samples

    @property
    def predictions(self) -> Predictions:
        return self.predicted.predictions

    @property
    def probe(self) -> int:
        return self.timeline.probe

    @property
    def roots(self) -> list[Path]:
        return self.project.shown_roots

    @property
    def problems(self) -> list[Problem]:
        return list(dict.fromkeys([*self.timeline.archive.problems, *self._reported]))

    @property
    def cursor_sample(self) -> int | None:
        """None in a gap."""
        return self.samples.at(self.viewport.cursor)

    @property
    def visible(self) -> slice:
        return self.samples.touching(self.viewport.start, self.viewport.stop - 1)

    @property
    def selected(self) -> slice | None:
        """None unless the selection holds a sample."""
        part = self.samples.within(*self.viewport.selection or (0, 0))
        return part if part.stop > part.start else None

    @property
    def busy(self) -> bool:
        """Whether any job, load or background work is under way."""
        threads = any(thread.busy for thread in self.findChildren(Background))
        timers = self.findChildren(QTimer, options=Qt.FindChildOption.FindDirectChildrenOnly)
        put_off = any(timer.isActive() and timer.isSingleShot() for timer in timers)
        return threads or put_off or bool(self.jobs.running)

    def background(self, *, unasked: bool = False) -> Background:
        """A thread of one's own, which ends with the session.

        Work that nobody asked for says nothing if the cache has lost its predictions.
        """
        return Background(self, self.unless_predictions_are_lost if unasked else nullcontext)

    @contextmanager
    def unless_predictions_are_lost(self) -> Iterator[None]:
        """Predictions are read from the cache. If it has lost them, skip the rest and reload."""
        try:
            yield
        except LostPredictions:
            self.refresh_soon()

    def _announce(self, edit: Edit, done: bool) -> None:
        if self.classes != self.project.classes:  # An import may bring its own.
            self.reload_classes()
        if self.project.history.touched(edit, "label_changes"):
            ours = edit.probe == self.probe
            whole = slice(0, len(self.samples))
            self.labels_changed.emit(self.samples.within(edit.start, edit.stop) if ours else whole)
        self.history_moved.emit(edit, done)
        if done:
            self.status_message.emit(f"Saved: {edit.description}")

    def show_data(self, start: int, stop: int) -> None:
        """Show a range, without the blank at either end where it reaches past the data."""
        part = self.samples.touching(start, stop)
        if part.stop > part.start:
            first, last = self.samples.span(part)
            edge = (last - first) // 50
            start, stop = max(start, first - edge), min(stop, last + edge)
        self.viewport.show(start, stop)

    def reload_classes(self) -> None:
        """Catch up with the project's class table."""
        self.classes = self.project.classes
        self.classes_changed.emit()
        self.refresh()

    def show_probe(self, probe: int) -> None:
        self.probe_requested.emit()
        self._view_state.change_probe(probe)
        self.jobs.cancel("index")
        self.rescan()

    def rescan(self) -> None:
        """Look for new, changed and vanished files."""
        self._rescan = self._may_index = self.reading = True
        self._indexed = False
        self.refresh_soon()

    def refresh_soon(self) -> None:
        """Like `refresh`, but resting between loads, for news that come in a stream."""
        if not self._next_refresh.isActive():
            self._next_refresh.start(self._rest_ms)

    def refresh(self) -> None:
        """Take in what has reached the cache."""
        if self._loading.busy:
            self._next_refresh.start(20)
            return
        wanted = Wanted(
            self.project.folder,
            self.roots,
            self._view_state.probe,
            self.project.simulated,
            chosen_name(self.project),
            self.classes,
            self._rescan,
            self._indexed,
        )
        self._rescan, began = False, time.monotonic()
        self._loading.submit(lambda: self._loader.load(wanted), lambda got: self._take(got, began))

    def _take(self, loaded: Loaded, began: float) -> None:
        self._rest_ms = min(int((time.monotonic() - began) * 3000) + 50, 2000)
        new_data, new_predictions = (
            loaded.data is not self.data,
            loaded.predicted is not self.predicted,
        )
        self.probes, self.choice, self.model_error = (
            loaded.probes,
            loaded.choice,
            loaded.model_error,
        )
        self.data, self.predicted = loaded.data, loaded.predicted
        if new_data:
            self.editor = LabelEditor(self.project.labels, self.probe, self.samples)
        if loaded.unread and self._may_index and not self._rescan:
            self._index()
        # A load that began before the indexing ended is followed by one more.
        indexing = self._indexed or self.jobs.named("index")
        self.reading = self._rescan or bool(loaded.unread and indexing)
        if new_data:
            self.timeline_changed.emit()
            self.labels_changed.emit(slice(0, len(self.samples)))
            self.problems_changed.emit()
        if self._asked_probe and self.probes:
            if self._asked_probe not in self.probes:
                self.status_message.emit(
                    f"There are no MMS{self._asked_probe} data; this is MMS{self.probe}"
                )
            self._asked_probe = None
        if new_predictions:
            self.predictions_changed.emit()
        if self.timeline.extent:
            self._view_state.follow(self.data, self.reading)
            with suppress(StorageError):
                self.project.settle_kind(self.timeline.simulated)
        self.refreshed.emit()

    def _index(self) -> None:
        def finished() -> None:
            self._indexed = not self._may_index

        def ended() -> None:
            if job.cancelled and not (self._may_index or self.jobs.named("index")):
                self.status_message.emit("Some files are left unread. F5 reads them")

        if not self.jobs.named("index"):
            self._may_index = False
            view = self._view_state.asked_for or self.viewport.span
            job = self.jobs.start(
                "index", "Reading files", roots=self.roots, probe=self.probe, view=view
            )
            job.succeeded.connect(finished)
            job.ended.connect(ended)

    def _watch(self, job: Job) -> None:
        def note(problem: Problem) -> None:
            self._reported.append(problem)
            self.problems_changed.emit()

        job.problem_found.connect(note)
        job.reported.connect(lambda kind, _: self.refresh_soon() if kind == "cached" else None)
        job.ended.connect(lambda: self._next_refresh.start(0))

    def close(self) -> None:
        self._view_state.save()
        self.jobs.close()
        for timer in self.findChildren(QTimer):
            timer.stop()
        for thread in self.findChildren(Background):
            thread.close()
        self.closing.emit()
        self.project.close()
