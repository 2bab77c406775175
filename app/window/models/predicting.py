"""Choosing a model, and running it over the data."""

from functools import partial
from pathlib import Path
from typing import Final

from PyQt6.QtCore import QObject
from PyQt6.QtWidgets import QComboBox, QFileDialog

from app.window.shell import Shell
from app.window.state.background import single_shot
from app.window.state.jobs import Job
from app.window.widgets import theme
from classifier.models.catalogue import chosen_name, keep, model_names, open_model, switch_model
from labeler.errors import LabelerError
from labeler.review.pages import EVERYTHING, Span

UNASKED: Final = "predict_unasked"
"""The name of the setting."""
_REST_MS: Final = 200
_NEXT_PAGES: Final = 20_000
_BATCH: Final = 60_000
"""Samples beyond the view: when the first lack predictions, all these get them. Starting a job
takes seconds, so it does more than is needed at once."""


class Predicting(QObject):
    def __init__(self, window: Shell) -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        menus = window.menus
        self.models = QComboBox()
        self.models.setAccessibleName("Model")
        self.models.setToolTip(
            "The model. 'auto' is compact where there are distributions, and spectrum elsewhere."
        )
        self.models.setMinimumContentsLength(9)
        self.models.textActivated.connect(self.switch)
        add = partial(menus.add, "Model", group=10)
        predict = add("Predict", self.predict, "P", icon="mdi6.play")
        self._unasked: bool = theme.settings().value(UNASKED, True, bool)
        add(
            "Predict the view and the next pages automatically",
            self._set_unasked,
            checked=self._unasked,
        )
        add("Cancel what is running", self._cancel, "Ctrl+.")
        menus.add("Model", "Choose a model", self.models.showPopup, "Shift+M", group=20)
        menus.add("Model", "Add a model file…", self._add_file, group=20)
        menus.add_tool(39, None)
        menus.add_tool(40, self.models)
        menus.add_tool(41, predict)
        self._session.models_changed.connect(self._list_models)
        self._list_models()
        self._ahead: Job | None = None
        self._tried: list[Span] = []
        """What was predicted unasked. A damaged file or a Cancel must not start it again."""
        self._soon = single_shot(self._session, self._predict_ahead)
        for changed in (self._session.refreshed, self._session.viewport.range_changed):
            changed.connect(self._look_soon)
        self._session.timeline_changed.connect(self._follow_data)
        self._session.models_changed.connect(self._start_over)
        self._probe = self._session.probe

    def _list_models(self) -> None:
        self.models.clear()
        self.models.addItems(model_names(self._session.project))
        self.models.setCurrentText(chosen_name(self._session.project))

    def switch(self, name: str) -> None:
        self._session.jobs.cancel("predict")
        try:
            switch_model(self._session.project, name)
        finally:
            self._session.models_changed.emit()
            self._window.plots.setFocus()

    def _add_file(self) -> None:
        kinds = "Models (*.keras *.h5 *.hdf5)"
        path, _ = QFileDialog.getOpenFileName(self._window, "Add a model to the project", "", kinds)
        if path:
            self.switch(keep(self._session.project, open_model(Path(path))))

    def predict(self) -> None:
        """Predict everything. Asked again while it runs, it starts afresh from what is in view."""
        session = self._session
        if session.model_error:
            raise LabelerError(session.model_error)
        if not session.reading and not len(session.samples):
            raise LabelerError("There are no ion data to predict. Open dis-dist or dis-moms files.")
        self._tried.append(self._near_view())  # So that Cancel leaves the machine quiet.
        self._start(EVERYTHING).succeeded.connect(partial(self._announce_ready, session.probe))

    def _start(self, span: Span) -> Job:
        session = self._session
        session.jobs.cancel("predict")
        return session.jobs.start(
            "predict",
            "Predicting",
            project=session.project.folder,
            roots=session.roots,
            probe=session.probe,
            model=chosen_name(session.project),
            view=session.viewport.span,
            span=span,
        )

    def _set_unasked(self, on: bool) -> None:
        self._unasked = on
        theme.settings().setValue(UNASKED, on)
        self._stop_ahead()

    def _stop_ahead(self) -> None:
        if self._ahead and self._ahead in self._session.jobs.running:
            self._ahead.cancel()
        self._start_over()

    def _start_over(self) -> None:
        self._tried = []
        self._look_soon()

    def _look_soon(self) -> None:
        if self._unasked:
            self._soon.start(_REST_MS)

    def _follow_data(self) -> None:
        if self._probe != self._session.probe:
            self._probe = self._session.probe
            self._stop_ahead()
        elif not self._session.jobs.named("predict"):
            self._start_over()

    def _missing(self, first: int, stop: int, tried: list[Span]) -> int:
        """How many of some samples have no prediction, although it has not been tried."""
        part = slice(first, stop)
        times = self._session.samples.centre[part][self._session.predictions.model[part] < 0]
        for start, end in tried:
            times = times[(times < start) | (times >= end)]
        return len(times)

    def _predict_ahead(self) -> None:
        """Predict the view and the next pages, if they lack predictions."""
        session, view, seen = self._session, self._session.viewport, self._session.visible
        if not (self._unasked and view.placed and session.choice and len(session.samples)):
            return
        if running := session.jobs.named("predict"):
            if running[0] is not self._ahead or not self._tried or not self._is_far_behind():
                return
            self._tried.pop()
        elif not self._missing(seen.start, seen.stop + _NEXT_PAGES, self._tried):
            return
        self._tried.append(span := self._near_view())
        slots = session.timeline.archive.select(session.probe, *span).ion_slots
        if any(session.choice.candidates(slot) for slot in slots):
            self._ahead = self._start(span)
            self._ahead.failed.connect(lambda: self._tried.append(EVERYTHING))

    def _near_view(self) -> Span:
        session, view = self._session, self._session.viewport
        first = session.visible.stop
        ahead = session.samples.stop[first : first + _BATCH]
        return view.start, int(ahead[-1]) if len(ahead) else view.stop

    def _is_far_behind(self) -> bool:
        """Whether the job that runs would reach the view late, or never."""
        seen, job = self._session.visible, self._session.samples.within(*self._tried[-1])
        if not self._missing(seen.start, seen.stop, self._tried[:-1]):
            return False
        covered = job.start <= seen.start and seen.stop <= job.stop
        return not covered or self._missing(job.start, seen.start, self._tried[:-1]) > _BATCH

    def _announce_ready(self, probe: int) -> None:
        shown = probe == self._session.probe
        self._session.status_message.emit(
            "Predictions are ready. Space reviews them"
            if shown
            else f"The predictions of MMS{probe} are ready"
        )

    def _cancel(self) -> None:
        for job in self._session.jobs.running:
            job.cancel()
