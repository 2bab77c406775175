"""How the chosen model agrees with the labels. It follows every edit."""

from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Final

import numpy as np
from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtWidgets import (
    QComboBox,
    QDialog,
    QFileDialog,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QMenu,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from app.window.models.charts import Calibration
from app.window.models.comparison import ComparisonDialog
from app.window.models.predicting import Predicting
from app.window.models.ranges import RangeBox
from app.window.shell import Shell
from app.window.state.background import single_shot
from app.window.state.viewport import Span
from app.window.widgets.confusion_matrix import Matrix
from app.window.widgets.text import menu_text, paragraph
from classifier.evaluation import report
from classifier.evaluation.evaluation import Evaluation, score
from classifier.models.catalogue import chosen_name, model_names
from classifier.training.label_set import LabelSet
from labeler import utc
from labeler.archive.samples import Samples
from labeler.arrays import Epochs
from labeler.classes import UNLABELLED, tokens_by_code
from labeler.errors import LabelerError
from labeler.ions import SAMPLE_NS
from labeler.words import counted

_REST_MS: Final = 250
_CONTEXT: Final = 10 * utc.MINUTE
"""Shown on either side of a stretch."""


@dataclass(frozen=True)
class _Scored:
    evaluation: Evaluation
    summary: list[str]
    figures: dict[str, float]
    months: dict[str, Span]
    unpredicted: int


class EvaluateView(QDialog):
    def __init__(self, window: Shell, predicting: Predicting) -> None:
        super().__init__()
        self._window, self._session = window, (session := window.session)
        self.evaluation: Evaluation | None = None
        self._cell: tuple[int, int] | None = None
        self._reached: int | None = None
        """The start of the stretch last walked to."""
        self._scoring, self._soon = session.background(), single_shot(session, self._score)
        self._file: Path | None = None
        self._read_file = lru_cache(maxsize=1)(LabelSet.read)
        self.against, self.range = QComboBox(), RangeBox(session.viewport)
        self.against.setAccessibleName("Labels")
        self.against.addItems(["The project's labels", "A label file…"])
        self.against.activated.connect(self._choose_labels)
        self.summary, self.place = paragraph(), paragraph()
        self.matrix, self.calibration = Matrix(), Calibration()
        self.predict = QPushButton("&Predict them")
        self.compare = QPushButton("&Compare with")
        self.compare.setToolTip("Score another model on the same samples.")
        self.compare.setMenu(menu := QMenu(self))
        menu.aboutToShow.connect(lambda: self._list_models(menu))
        self.back, self.forward = QPushButton("&Back"), QPushButton("&Next")
        self._figures = QGridLayout()
        self._body = QWidget()
        self._arrange()
        self.matrix.picked.connect(self._pick)
        self.back.clicked.connect(lambda: self._visit(-1))
        self.forward.clicked.connect(lambda: self._visit(1))
        self.predict.clicked.connect(predicting.predict)
        for changed in (
            self.range.chosen,
            session.labels_changed,
            session.predictions_changed,
            session.classes_changed,
        ):
            changed.connect(self._score_soon)
        session.classes_changed.connect(self._share_keys)
        self._share_keys()
        self._show_place()

    def _share_keys(self) -> None:
        """Undo and the classes' keys work here too, to correct a stretch without a click."""
        history, buttons = self._window.history, self._window.labelling.buttons
        self.addActions([history.undo_action, history.redo_action, *buttons.class_actions])

    def _arrange(self) -> None:
        top, steps, grid = QHBoxLayout(), QHBoxLayout(), QGridLayout(self._body)
        for widget in (QLabel("Against"), self.against, QLabel("of"), self.range):
            top.addWidget(widget)
        top.addStretch()
        top.addWidget(self.predict)
        top.addWidget(self.compare)
        steps.addWidget(self.place, 1)
        for button in (self.back, self.forward):
            steps.addWidget(button)
        for button in (self.predict, self.compare, self.back, self.forward):
            button.setAutoDefault(False)
        grid.setContentsMargins(0, 6, 0, 0)
        grid.setHorizontalSpacing(14)
        grid.addWidget(QLabel("<b>Labels (rows) against predictions (columns)</b>"), 0, 0)
        grid.addWidget(self.matrix, 1, 0, 2, 1)
        grid.addWidget(QLabel("<b>Calibration</b>"), 0, 1)
        grid.addWidget(self.calibration, 1, 1)
        grid.addLayout(self._figures, 2, 1, 2, 1)
        grid.addLayout(steps, 3, 0)
        grid.setColumnStretch(0, 3)
        grid.setColumnStretch(1, 2)
        grid.setRowStretch(1, 1)
        whole = QVBoxLayout(self)
        whole.addLayout(top)
        whole.addWidget(self.summary)
        whole.addWidget(self._body, 1)
        self.predict.hide()
        self._figures.setVerticalSpacing(5)
        self.resize(880, 490)

    def showEvent(self, event: Any) -> None:
        super().showEvent(event)
        self._soon.start(0)
        if not self.evaluation:  # Clear of the timeline's middle, where a walk leads.
            self.move(self._window.geometry().topRight() - QPoint(self.width() + 8, -70))

    def _choose_labels(self, index: int) -> None:
        self._file = None
        self._read_file.cache_clear()
        if index:
            name, _ = QFileDialog.getOpenFileName(self, "Labels to score against")
            self._file = Path(name) if name else None
        self.against.setItemText(1, self._file.name if self._file else "A label file…")
        self.against.setCurrentIndex(bool(self._file))
        self._soon.start(0)

    def _list_models(self, menu: QMenu) -> None:
        menu.clear()
        for name in model_names(self._session.project):
            if name != chosen_name(self._session.project):
                menu.addAction(menu_text(name), partial(self._compare, name))

    def _compare(self, other: str) -> None:
        session = self._session
        job = session.jobs.start(
            "compare-models",
            "Comparing the models",
            project=session.project.folder,
            probe=session.probe,
            span=self.range.span,
            labels=self._file,
            models=[chosen_name(session.project), other],
        )
        job.succeeded.connect(lambda rows: ComparisonDialog(self, *rows).show())

    def _score_soon(self) -> None:
        if self.isVisible() and not self._soon.isActive():
            self._soon.start(_REST_MS)

    def _score(self) -> None:
        session, span = self._session, self.range.span
        if not session.choice:
            self.summary.setText(session.model_error or "Reading the data")
            return
        timeline, predictions, models = session.timeline, session.predictions, session.choice.models
        own, file, classes = LabelSet.of(session.project), self._file, session.classes

        def work() -> _Scored | LabelerError:
            probe, samples, simulated = timeline.probe, timeline.samples, timeline.simulated
            try:
                labels = self._read_file(file, (probe,), classes) if file else own
                whole = score(probe, samples, predictions, labels, models, simulated=simulated)
            except LabelerError as error:
                return error
            part, labelled = whole.within(*span), labels.at(probe, samples)[0] != UNLABELLED
            return _Scored(
                part,
                report.summary(part) if len(part.samples) else [],
                report.figures(part.scores),
                {
                    f"{month}: {report.percent(each.scores.accuracy)} right": whole.months[month]
                    for month, each in whole.by_month().items()
                    if each.scores.counted
                },
                int(np.count_nonzero(labelled[samples.within(*span)])) - len(part.samples),
            )

        self._scoring.submit(work, self._show)

    def _show(self, scored: _Scored | LabelerError) -> None:
        if isinstance(scored, LabelerError):
            if self._file:
                self._choose_labels(0)
            raise scored
        self.evaluation, scores = scored.evaluation, scored.evaluation.scores
        lines = list(scored.summary)
        if scored.unpredicted:
            lines.append(f"Not predicted yet: {counted(scored.unpredicted, 'labelled sample')}.")
        self.summary.setText("\n".join(lines) or "There are no labels to score against here.")
        self.predict.setVisible(bool(scored.unpredicted))
        self.range.offer_months(scored.months)
        self._body.setEnabled(scores.counted > 0)
        self.matrix.show_scores(scores, self._session.classes)
        self.calibration.show_bins(scores.calibration)
        for label in self._body.findChildren(QLabel, "figure"):
            label.setParent(None)
        for row, (caption, fraction) in enumerate(scored.figures.items()):
            for column, text in enumerate((caption, f"<b>{report.percent(fraction)}</b>")):
                label = QLabel(text)
                label.setObjectName("figure")
                side = Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft
                self._figures.addWidget(label, row, column, side)
        self._show_place()

    def _pick(self, label: int, predicted: int) -> None:
        if (label, predicted) != self._cell:
            self._cell, self._reached = (label, predicted), None
        self._visit(1)

    def _stretches(self) -> tuple[Epochs, Epochs]:
        """The runs of consecutive samples in the picked cell."""
        rows = self.evaluation.cell(*self._cell) if self.evaluation and self._cell else None
        return Samples(np.empty(0, np.int64) if rows is None else rows["epoch"]).stretches

    def _visit(self, step: int) -> None:
        """Goes by time, so that correcting one stretch does not make the walk skip another."""
        starts, stops = self._stretches()
        if len(starts):
            reached = utc.EARLIEST if self._reached is None else self._reached
            after = np.searchsorted(starts, reached, "right" if step > 0 else "left")
            index = (after - (step < 0)) % len(starts)
            self._reached, stop = int(starts[index]), int(stops[index])
            viewport = self._session.viewport
            viewport.show(self._reached - _CONTEXT, stop + _CONTEXT)
            viewport.select((self._reached, stop))
            viewport.go_to(self._reached + SAMPLE_NS // 2)
        self._show_place()

    def _show_place(self) -> None:
        starts, stops = self._stretches()
        for button in (self.back, self.forward):
            button.setEnabled(len(starts) > 0)
        if not self._cell:
            self.place.setText("Click a count to walk through its samples on the timeline.")
            return
        tokens = tokens_by_code(self._session.classes)
        text = "Labelled {}, predicted {}: ".format(*(tokens.get(code) for code in self._cell))
        if (here := np.flatnonzero(starts == self._reached)).size:
            length = utc.duration(int((stops - starts)[here[0]]))
            text += f"stretch {here[0] + 1:,} of {len(starts):,}, {length} long."
        else:
            text += f"{len(starts):,} stretch{'' if len(starts) == 1 else 'es'}."
        self.place.setText(text)
