"""The proposals, queue and crossings of the open data, kept up to date off the window's thread."""

from typing import Final

import numpy as np
from PyQt6.QtCore import QObject, pyqtSignal

from app.window.state.background import single_shot
from app.window.state.session import Session
from labeler.arrays import Array
from labeler.crossings.records import Search
from labeler.labels.intervals import INTERVAL, Intervals, without
from labeler.predictions.proposals import Proposals
from labeler.project.history import Edit
from labeler.project.review_store import Marks
from labeler.review.assessment import Assessor
from labeler.review.progress import DAY, by_day
from labeler.review.project_crossings import found_crossings, reviewed_crossings
from labeler.review.queue import ITEM

_Assessment = tuple[Proposals, Marks, Array, Array, Search]
MODEL_TRACK: Final = "The model"
AUDIT_TRACK: Final = "the audit"


class Review(QObject):
    """It follows each change within a moment."""

    proposals_changed = pyqtSignal()
    crossings_changed = pyqtSignal()
    queue_changed = pyqtSignal()
    """After every assessment."""
    compared = pyqtSignal()
    """Another track's disagreements have been handed over."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.proposals: Proposals | None = None
        self.marks: Marks | None = None
        """Both are on the session's samples, and None for a moment after those change."""
        self.items: Array = np.empty(0, ITEM)
        self.days: Array = np.empty(0, DAY)
        self.search = self.unreviewed = Search()
        """`search.crossings` are the crossings that stand, and `search.mixed` the mixed regions."""
        self.compared_track = ""
        self._disagreements: dict[int, Intervals] = {}
        self._handed_at = 0
        """Labels whose provenance has this number or a later one settle a disagreement."""
        self._assessor = Assessor(session.samples, session.predictions)
        self._probe = session.probe
        self._thread, self._soon = session.background(), single_shot(session, self._assess)
        self._learning = session.background()
        session.timeline_changed.connect(self._forget)
        session.labels_changed.connect(self.update)
        session.history_moved.connect(self._follow_history)
        session.predictions_changed.connect(self.update)

    @property
    def settled(self) -> bool:
        """Whether every change so far has been taken in."""
        return not (self._thread.busy or self._soon.isActive())

    def queue_disagreements(self, track: str, rows: Intervals) -> None:
        """Put another track's disagreements in the queue, in place of the last ones handed over.

        `rows` cover the times at which it disagrees, and their codes are what it says there.
        """
        self.compared_track, self._disagreements = track, {self._session.probe: rows}
        self._handed_at = len(self._session.project.labels.provenance)
        self.update()
        self.compared.emit()

    def drop_disagreements(self) -> None:
        self.compared_track, self._disagreements = "", {}
        self.update()

    def update(self) -> None:
        self._soon.start(0)

    def _forget(self) -> None:
        self._thread.drop()
        self.proposals = self.marks = None
        if self._probe != self._session.probe:
            self._probe, self.unreviewed = self._session.probe, Search()
            self.items, self.days = self.items[:0], self.days[:0]
            self._apply_verdicts()
            self.queue_changed.emit()
        self.proposals_changed.emit()

    def _assess(self) -> None:
        session = self._session
        if self._assessor.predictions is not session.predictions:
            self._assessor = Assessor(session.samples, session.predictions)
        assessor, timeline, layers = (
            self._assessor,
            session.timeline,
            session.project.layers.applied(),
        )
        snapshot = session.project.review.snapshot(session.project.labels, session.probe)
        compared = self._disagreements.get(session.probe, np.empty(0, INTERVAL))
        newer = snapshot.labels[snapshot.labels["provenance_id"] >= self._handed_at]

        def work() -> _Assessment:
            proposals, marks = assessor.proposals(layers), snapshot.on(timeline.samples)
            items = assessor.queue(proposals, marks, without(compared, newer))
            days = by_day(timeline.samples, marks, items)
            return proposals, marks, items, days, found_crossings(timeline, proposals, marks)

        self._thread.submit(work, self._take)

    def _take(self, result: _Assessment) -> None:
        before = self.proposals
        self.proposals, self.marks, self.items, self.days, self.unreviewed = result
        if self.proposals is not before:
            self.proposals_changed.emit()
        self._apply_verdicts()
        self.queue_changed.emit()

    def _follow_history(self, edit: Edit) -> None:
        if self._session.project.history.touched(edit, "verdicts"):
            self._apply_verdicts()
        self.update()

    def _apply_verdicts(self) -> None:
        stored = self._session.project.verdicts.of(self._probe)
        self.search = reviewed_crossings(self.unreviewed, stored, self._session.timeline)
        self.crossings_changed.emit()

    def learn(self) -> None:
        """Fit the proposals to the checked labels, as one undoable step."""
        session, assessor = self._session, self._assessor
        snapshot = session.project.review.snapshot(session.project.labels, session.probe)

        def apply(layers: dict[str, bytes]) -> None:
            if not session.project.layers.apply(layers, "Learn from my corrections"):
                session.status_message.emit("There is nothing new to learn from")

        self._learning.submit(lambda: assessor.learn(snapshot.on(assessor.samples)), apply)
