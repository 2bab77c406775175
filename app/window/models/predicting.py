"""Choosing a model, and running it over the data."""

from functools import partial
from pathlib import Path

from PyQt6.QtCore import QObject
from PyQt6.QtWidgets import QComboBox, QFileDialog

from app.window.shell import Shell
from classifier.models.catalogue import chosen_name, keep, model_names, open_model, switch_model
from labeler.errors import LabelerError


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
        predict = menus.add("Model", "Predict", self.predict, "P", group=10, icon="mdi6.play")
        menus.add("Model", "Cancel what is running", self._cancel, "Ctrl+.", group=10)
        menus.add("Model", "Choose a model", self.models.showPopup, "Ctrl+M", group=20)
        menus.add("Model", "Add a model file…", self._add_file, group=20)
        menus.add_tool(39, None)
        menus.add_tool(40, self.models)
        menus.add_tool(41, predict, "Predict")
        self._session.models_changed.connect(self._list_models)
        self._list_models()
        if window.request.demo:
            self._session.refreshed.connect(self._predict_once_read)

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

    def _predict_once_read(self) -> None:
        session = self._session
        if len(session.samples) and not session.reading:
            session.refreshed.disconnect(self._predict_once_read)
            if (session.predictions.model < 0).any():
                self.predict()

    def predict(self) -> None:
        """Asked again while it runs, it starts afresh from what is now in view."""
        session = self._session
        if session.model_error:
            raise LabelerError(session.model_error)
        if not session.reading and not len(session.samples):
            raise LabelerError("There are no ion data to predict. Open dis-dist or dis-moms files.")
        session.jobs.cancel("predict")
        job = session.jobs.start(
            "predict",
            "Predicting",
            project=session.project.folder,
            roots=session.roots,
            probe=session.probe,
            model=chosen_name(session.project),
            view=session.viewport.span,
        )
        job.succeeded.connect(partial(self._announce_ready, session.probe))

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
