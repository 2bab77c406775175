"""The proposals and spots of the open data, kept up to date off the window's thread."""

from typing import Final

import numpy as np
from PyQt6.QtCore import QObject, pyqtSignal

from app.window.state.background import single_shot
from app.window.state.session import Session
from labeler.arrays import Array
from labeler.labels.intervals import INTERVAL, Intervals, without
from labeler.predictions.proposals import Proposals
from labeler.review.assessment import Assessment, Assessor, Basis
from labeler.review.spots import SPOT

MODEL_TRACK: Final = "The model"
AUDIT_TRACK: Final = "The audit"
NOT_READY: Final = "The proposals are not ready. Try again in a moment"


class Review(QObject):
    """It follows each change within a moment."""

    proposals_changed = pyqtSignal()
    assessed = pyqtSignal()
    """After every assessment."""
    compared = pyqtSignal()
    """Another track's disagreements have been handed over."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.proposals: Proposals | None = None
        """They are on the session's samples, and None for a moment after those change."""
        self.spots: Array = np.empty(0, SPOT)
        self.visits: list[Array] = []
        """What pages are cut by."""
        self.compared_track = ""
        self._disagreements: dict[int, Intervals] = {}
        self._handed_at = 0
        """Labels whose provenance has this number or a later one settle a disagreement."""
        self.assessor = Assessor(session.timeline)
        self._probe = session.probe
        self._thread = session.background(unasked=True)
        self._soon = single_shot(session, self._assess)
        session.timeline_changed.connect(self._forget)
        session.labels_changed.connect(self.update)
        session.history_moved.connect(self.update)
        session.predictions_changed.connect(self.update)

    @property
    def settled(self) -> bool:
        """Whether every change so far has been taken in."""
        return not (self._thread.busy or self._soon.isActive())

    @property
    def basis(self) -> Basis:
        session, project = self._session, self._session.project
        return Basis(
            session.predictions, project.layers.applied(), project.transients.of(session.probe)
        )

    @property
    def disagreements(self) -> Intervals:
        """Those with `compared_track` that no newer label has settled."""
        if (rows := self._disagreements.get(self._session.probe)) is None:
            return np.empty(0, INTERVAL)
        labels = self._session.project.labels.intervals(self._session.probe)
        return without(rows, labels[labels["provenance_id"] >= self._handed_at])

    def mark_disagreements(self, track: str, rows: Intervals) -> None:
        """Make spots of another track's disagreements, in place of the last ones handed over.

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
        self._soon.start(30)  # The window is drawn first, with no thread in its way.

    def _forget(self) -> None:
        self._thread.drop()
        self.assessor = Assessor(self._session.timeline)
        self.proposals = None
        if self._probe != self._session.probe:
            self._probe = self._session.probe
            self.spots, self.visits = self.spots[:0], []
            self.assessed.emit()
        self.proposals_changed.emit()

    def _assess(self) -> None:
        session, project, assessor = self._session, self._session.project, self.assessor
        basis, snapshot = self.basis, project.review.snapshot(project.labels, session.probe)
        compared = self.disagreements

        self._thread.submit(lambda: assessor.assess(basis, snapshot, compared), self._take)

    def _take(self, result: Assessment) -> None:
        before = self.proposals
        self.proposals, self.spots, self.visits = result.proposals, result.spots, result.visits
        if self.proposals is not before:
            self.proposals_changed.emit()
        self.assessed.emit()
