"""The proposals, queue and crossings of the open data, kept up to date off the window's thread."""

from dataclasses import replace

import numpy as np
from PyQt6.QtCore import QObject, pyqtSignal

from app.window.state.background import single_shot
from app.window.state.session import Session
from labeler.arrays import Array
from labeler.crossings.records import Search
from labeler.labels.intervals import INTERVAL, Intervals, without
from labeler.predictions.proposals import Proposals
from labeler.project.review_store import ReviewStore
from labeler.project.verdicts import Judgement, Verdicts, judged, matched
from labeler.review.assessment import Assessment, Assessor
from labeler.review.progress import DAY, by_day
from labeler.review.project_crossings import assessed_crossings
from labeler.review.queue import ITEM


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
        self.ledger = ReviewStore(session.project.database)
        self.assessment: Assessment | None = None
        """On the session's samples; None from a change of the timeline until it is remade."""
        self.items: Array = np.empty(0, ITEM)
        self.days: Array = np.empty(0, DAY)
        self.search = self.unjudged = Search()
        """`search.crossings` are the crossings that stand, and `search.mixed` the mixed regions."""
        self.judgements: dict[int, Judgement] = {}
        """The stored verdicts, by index in `search.found`."""
        self.compared_track = ""
        self._disagreements: dict[int, Intervals] = {}
        self._handed_at = 0
        """Labels whose provenance has this number or a later one settle a disagreement."""
        self._assessor = Assessor(session.samples, session.predictions)
        self._probe = session.probe
        self._thread, self._soon = session.background(), single_shot(session, self._assess)
        session.timeline_changed.connect(self._forget)
        session.labels_changed.connect(self.update)
        session.predictions_changed.connect(self.update)

    @property
    def proposals(self) -> Proposals | None:
        return self.assessment.proposals if self.assessment else None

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

    def update(self) -> None:
        self._soon.start(0)

    def _forget(self) -> None:
        self._thread.drop()
        self.assessment = None
        if self._probe != self._session.probe:
            self._probe, self.unjudged = self._session.probe, Search()
            self.items, self.days = self.items[:0], self.days[:0]
            self.apply_verdicts()
            self.queue_changed.emit()
        self.proposals_changed.emit()

    def _assess(self) -> None:
        session = self._session
        if self._assessor.predictions is not session.predictions:
            self._assessor = Assessor(session.samples, session.predictions)
        assessor, timeline, learning = self._assessor, session.timeline, self.ledger.learning
        snapshot = self.ledger.snapshot(session.project.labels, session.probe)
        compared = self._disagreements.get(session.probe, np.empty(0, INTERVAL))
        newer = snapshot.labels[snapshot.labels["provenance_id"] >= self._handed_at]

        def work() -> tuple[Assessment, Array, Array, Search]:
            assessment = assessor.assess(snapshot.on(timeline.samples), learning=learning)
            items = assessor.queue(assessment, without(compared, newer))
            days = by_day(timeline.samples, assessment.marks, items)
            return assessment, items, days, assessed_crossings(timeline, assessment)

        self._thread.submit(work, self._take)

    def _take(self, result: tuple[Assessment, Array, Array, Search]) -> None:
        before = self.proposals
        self.assessment, self.items, self.days, self.unjudged = result
        if self.proposals is not before:
            self.proposals_changed.emit()
        self.apply_verdicts()
        self.queue_changed.emit()

    def apply_verdicts(self) -> None:
        found = self.unjudged.found
        self.judgements = matched(found, Verdicts(self._session.project.database).of(self._probe))
        self.search = replace(self.unjudged, found=judged(found, self.judgements))
        self.crossings_changed.emit()
