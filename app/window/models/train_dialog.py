"""Starting a training run, and watching it. Labelling goes on meanwhile."""

from itertools import count
from pathlib import Path
from typing import Any, Final

import numpy as np
from PyQt6.QtCore import QRegularExpression, Qt
from PyQt6.QtGui import QRegularExpressionValidator
from PyQt6.QtWidgets import (
    QComboBox,
    QDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from app.window.models.charts import LearningCurve
from app.window.models.checkpoints import Checkpoints
from app.window.models.predicting import Predicting
from app.window.models.ranges import RangeBox
from app.window.state.jobs import Job
from app.window.state.session import Session
from app.window.widgets.text import paragraph
from classifier.evaluation.report import percent
from classifier.models.catalogue import model_names, own_model_names
from classifier.models.files import ARCHITECTURES
from classifier.training.settings import (
    BUNDLED,
    SAMPLES,
    SCRATCH,
    SEEDS,
    EpochResult,
    TrainingRequest,
)
from labeler.classes import UNK
from labeler.errors import LabelerError
from labeler.project.reserved_days import is_reserved

_NAME: Final = QRegularExpression(r"[\p{L}\p{N}][\p{L}\p{N} _+-]{0,39}")
"""What any file system takes."""
_STEPS: Final = 1000


class TrainDialog(QDialog):
    def __init__(self, session: Session, predicting: Predicting, checkpoints: Checkpoints) -> None:
        super().__init__()
        self._session, self._predicting, self._checkpoints = session, predicting, checkpoints
        self._job: Job | None = None
        self._results: list[EpochResult] = []
        self._planned, self._measure, self._kept, self._failure = 0, "", "", ""
        self._form = self._make_form()
        self.plan, self.device, self.status = paragraph(), paragraph(), paragraph()
        self.plan.setForegroundRole(self.palette().ColorRole.PlaceholderText)
        self.curves = LearningCurve("loss"), LearningCurve("accuracy")
        self._bar = QProgressBar()
        self._bar.setTextVisible(False)
        self._bar.setFixedHeight(8)
        self.train, self.cancel = QPushButton("&Train"), QPushButton("&Cancel")
        self.use = QPushButton("&Use this model")
        self.use.setToolTip("Make it the project's model, and predict with it.")
        self.train.clicked.connect(self._start)
        self.cancel.clicked.connect(lambda: self._job.cancel() if self._job else self.close())
        self.use.clicked.connect(self._use)
        self._arrange()
        self._session.models_changed.connect(self._list_models)
        self._session.labels_changed.connect(self._count_labels)
        self._list_models()
        self._suggest_name()
        self._enable()

    def _make_form(self) -> QWidget:
        self.name = QLineEdit()
        self.name.setValidator(QRegularExpressionValidator(_NAME, self))
        self.recipe, self.start_from, self.architecture = QComboBox(), QComboBox(), QComboBox()
        self.recipe.addItems(["Quick, with early stopping", "The paper's: 1e-6, 500 epochs"])
        self.recipe.currentIndexChanged.connect(self._follow_recipe)
        self.start_from.currentIndexChanged.connect(self._follow_start)
        self.architecture.addItem("Automatic")
        for name in ARCHITECTURES:
            self.architecture.addItem(name, name)
        self.architecture.setToolTip(
            "Automatic is compact where the labelled samples have distributions, else spectrum."
        )
        self.range = RangeBox(self._session.viewport)
        self.range.chosen.connect(self._count_labels)
        self.samples, self.seed = QSpinBox(), QSpinBox()
        self.samples.setRange(SAMPLES[0], SAMPLES[-1])
        self.samples.setSingleStep(1000)
        self.samples.setValue(TrainingRequest.samples)
        self.samples.setToolTip("At most about this many are drawn, equally from each class.")
        self.seed.setRange(SEEDS[0], SEEDS[-1])
        self.labelled = paragraph()
        form = QFormLayout(widget := QWidget())
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("&Name", self.name)
        form.addRow("&Recipe", self.recipe)
        form.addRow("Start &from", self.start_from)
        form.addRow("Net&work", self.architecture)
        form.addRow("&Samples", self.samples)
        form.addRow("S&eed", self.seed)
        form.addRow("&Labels of", self.range)
        form.addRow("", self.labelled)
        return widget

    def _arrange(self) -> None:
        left, right, buttons = QVBoxLayout(), QVBoxLayout(), QHBoxLayout()
        left.addWidget(self._form)
        left.addWidget(self.plan, 1, Qt.AlignmentFlag.AlignTop)
        left.addWidget(self.device)
        for curve in self.curves:
            right.addWidget(curve)
        buttons.addWidget(self.status, 1)
        for button in (self.train, self.cancel, self.use):
            buttons.addWidget(button)
        top = QHBoxLayout()
        top.setSpacing(14)
        top.addLayout(left, 2)
        top.addLayout(right, 3)
        whole = QVBoxLayout(self)
        whole.addLayout(top, 1)
        whole.addWidget(self._bar)
        whole.addLayout(buttons)
        self.train.setDefault(True)
        self.resize(900, 520)

    def _list_models(self) -> None:
        chosen = self.start_from.currentText()
        self.start_from.clear()
        self.start_from.addItem("The bundled model")
        self.start_from.addItem("Scratch", SCRATCH)
        for name in own_model_names(self._session.project):
            self.start_from.addItem(name, name)
        self.start_from.setCurrentText(chosen)

    def _suggest_name(self) -> None:
        taken = model_names(self._session.project)
        self.name.setText(next(name for n in count(1) if (name := f"trained-{n}") not in taken))

    def _follow_recipe(self, paper: int) -> None:
        self.start_from.setCurrentIndex(self.start_from.findData(SCRATCH) if paper else 0)
        self.architecture.setCurrentIndex(self.architecture.findData("paper") if paper else 0)

    def _follow_start(self) -> None:
        """A kept model brings its own architecture."""
        free = self.start_from.currentData() in (None, SCRATCH)
        self.architecture.setEnabled(free)
        if not free:
            self.architecture.setCurrentIndex(0)

    def showEvent(self, event: Any) -> None:
        super().showEvent(event)
        self._count_labels()

    def _count_labels(self) -> None:
        if not self.isVisible():
            return
        session = self._session
        part = session.samples.within(*self.range.span)
        codes = session.editor.codes[part][
            ~is_reserved(session.project, session.samples.epoch[part])
        ]
        counts = {
            c.token: np.count_nonzero(codes == c.code) for c in session.classes if c.code != UNK
        }
        text = ", ".join(f"{token}\u00a0{n:,}" for token, n in counts.items() if n)
        text = text or "Nothing is labelled here"
        if {*session.project.labels.probes} & ({*session.probes} - {session.probe}):
            text += ", and the other spacecraft's"
        self.labelled.setText(text)

    def _start(self) -> None:
        session = self._session
        if not session.project.editable:
            raise LabelerError("The project is read-only, so it cannot keep a trained model.")
        if not self.name.text().strip():
            self._suggest_name()
        checkpoint = self._checkpoints.path(self.name.text().strip())
        self._results, self._kept, self._failure = [], "", ""
        self._job = job = session.jobs.start(
            "train",
            "Training",
            project=session.project.folder,
            output=checkpoint,
            span=self.range.span,
            start_from=self.start_from.currentData() or BUNDLED,
            architecture=self.architecture.currentData(),
            paper_recipe=bool(self.recipe.currentIndex()),
            samples=self.samples.value(),
            seed=self.seed.value(),
        )
        job.progressed.connect(self._advance)
        job.reported.connect(self._hear)
        job.gpu_failed.connect(self._start_again)
        job.failed.connect(lambda text, _: setattr(self, "_failure", text))
        job.ended.connect(lambda: self._end(checkpoint, job.cancelled))
        self._bar.setRange(0, 0)
        self.plan.clear()
        self.status.setText("Starting")
        self._draw()
        self._enable()

    def _advance(self, fraction: float, what: str) -> None:
        self._bar.setRange(0, _STEPS)
        self._bar.setValue(round(fraction * _STEPS))
        if not self._results:
            self.status.setText(what)

    def _hear(self, kind: str, value: dict[str, Any]) -> None:
        if kind == "plan":
            self._planned, self._measure = value["epochs"], value["measure"]
            self.plan.setText(value["text"].replace("\n", "\n\n"))
            self.device.setText(f"Device: {value['device']}")
        elif kind == "epoch":
            self._results.append(EpochResult(**value))
            done = f"Epoch {len(self._results)} of at most {self._planned}."
            self.status.setText(f"{done} Best so far: {self._best()}.")
        self._draw()

    def _start_again(self, why: str) -> None:
        self._results.clear()
        self.device.setText(f"Device: CPU. {why}")
        self._draw()

    def _best(self) -> str:
        best = [result for result in self._results if result.best][-1]
        return f"epoch {best.number}, with {percent(best.validation_accuracy)} {self._measure}"

    def _draw(self) -> None:
        for curve in self.curves:
            curve.show_epochs(self._results, self._planned or 10)

    def _end(self, checkpoint: Path, cancelled: bool) -> None:
        self._job = None
        outcome = "Cancelled." if cancelled else self._failure or "Finished."
        try:
            if checkpoint.exists():
                self._kept, renamed = self._checkpoints.store(checkpoint)
                best = f" {self._best()}" if self._results else " its first epoch"
                outcome += f" The project keeps '{self._kept}':{best}."
                if renamed:
                    outcome += f" The earlier model of that name is now '{renamed}'."
                self._session.models_changed.emit()
                self._session.status_message.emit(outcome)
                self._suggest_name()
            elif cancelled:
                outcome = "Cancelled before the first epoch ended, so there is no model."
        finally:
            self.status.setText(outcome)
            self._enable()

    def _use(self) -> None:
        self._predicting.switch(self._kept)
        self._predicting.predict()
        self.hide()
        self._kept = ""  # So that Return trains again, the next time.
        self._enable()

    def _enable(self) -> None:
        running = self._job is not None
        if not running:
            self._bar.setRange(0, _STEPS)
            self._bar.setValue(_STEPS if self._kept else 0)
        self._form.setEnabled(not running)
        self.train.setEnabled(not running)
        self.cancel.setText("&Cancel" if running else "&Close")
        self.cancel.setToolTip("Stop training. The best epoch so far is kept." if running else "")
        self.use.setEnabled(bool(self._kept))
        (self.use if self._kept else self.curves[0] if running else self.train).setFocus()
