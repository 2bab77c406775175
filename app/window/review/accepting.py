"""The track of proposals, and taking what it says into the labels."""

from functools import partial
from typing import Final

import numpy as np

from app.window.review.state import Review
from app.window.review.wording import class_of
from app.window.shell import Shell
from app.window.state.session import Session
from app.window.timeline.bands import BandTrack
from classifier.models.catalogue import keep
from labeler.arrays import Array, Mask
from labeler.classes import UNLABELLED
from labeler.errors import LabelerError
from labeler.predictions.proposals import likeliest_change
from labeler.project.label_store import Edit
from labeler.review.accepting import accept, concede, confirm
from labeler.review.assessment import Assessment
from labeler.review.queue import Reason
from labeler.words import counted

_SNAP_PX: Final = 10


class ProposalTrack(BandTrack):
    def __init__(self, session: Session, review: Review) -> None:
        super().__init__(session, "Model")
        self._review = review
        review.proposals_changed.connect(self._changed)

    def _changed(self) -> None:
        proposals = self._review.proposals
        self.show_codes(proposals.codes if proposals else np.empty(0, np.int8))

    def describe(self, time: int) -> str:
        sample, proposals = self.session.samples.at(time), self._review.proposals
        if sample is None or not proposals or (model := proposals.predictions.model[sample]) < 0:
            return ""
        name = proposals.predictions.models[model]
        return f"Proposed by {name}, with {proposals.doubt[sample]:.0%} doubt"


class Accepting:
    def __init__(self, window: Shell, review: Review) -> None:
        self._window, self._session, self._review = window, window.session, review
        self._snapping = False
        self.track = ProposalTrack(window.session, review)
        window.plots.add(self.track, 50)
        add = partial(window.menus.add, "Review", group=10)
        add("Accept the selection, or the segment at the cursor", self._accept_here, "A")
        add("Accept the view", lambda: self._accept(self._session.visible), "Shift+A")
        add("Accept everything confident", self._accept_confident, "Ctrl+Shift+A")
        add("Learn from corrections", self._learn, group=80, checked=review.ledger.learning)
        add("Snap the brush to changes", self._set_snapping, group=80, checked=False)

    def _accept_here(self) -> None:
        session = self._session
        here = session.selected or self.track.segment_at(session.viewport.cursor)
        self._accept(here or slice(0, 0))

    def _accept_confident(self) -> None:
        self._accept(slice(0, len(self._session.samples)), only_confident=True)

    def _accept(self, part: slice, only_confident: bool = False) -> None:
        session, before = self._session, self._session.editor.codes[part].copy()
        edit = accept(
            session.project,
            session.editor,
            self._ready(),
            part,
            "Accept everything confident" if only_confident else "Accept proposals",
            only_confident=only_confident,
        )
        self._window.labelling.drop_selection()
        after = session.editor.codes[part]
        changed, left = np.count_nonzero(after != before), np.count_nonzero(after == UNLABELLED)
        rest = f". {left:,} left unlabelled: press U" * bool(left)
        self._announce(edit, f", on {counted(int(changed), 'sample')}{rest}")

    def confirm(self, part: slice) -> None:
        session = self._session
        description = f"Confirm {counted(part.stop - part.start, 'sample')}"
        self._announce(confirm(session.project, session.editor, self._ready(), part, description))

    def settle(self, dispute: Array, part: slice, only: Mask) -> None:
        """Give some samples of a disagreement the other side's class."""
        session, code = self._session, int(dispute["code"])
        token = class_of(code, session.classes).token
        description = f"Take {token} for {counted(int(only.sum()), 'sample')}"
        if dispute["reason"] == Reason.COMPARED:
            edit = session.editor.paint(part, code, description, only)
        else:
            ready = self._ready()
            edit = concede(session.project, session.editor, ready, part, code, description, only)
        self._announce(edit)

    def _ready(self) -> Assessment:
        """What the track shows, with its models kept in the project."""
        session, assessment = self._session, self._review.assessment
        if not assessment:
            raise LabelerError("The proposals are still being worked out. Try again in a moment.")
        used = {model.sha256 for model in assessment.proposals.predictions.models}
        used -= {model.sha256 for model in session.project.models.all()}
        models = {model.hash: model for model in session.choice.models} if session.choice else {}
        if not used <= models.keys():
            raise LabelerError("The model has just been changed. Try again in a moment.")
        for sha256 in used:
            keep(session.project, models[sha256])
        return assessment

    def _announce(self, edit: Edit | None, more: str = "") -> None:
        self._session.edited(edit)
        self._session.status_message.emit(
            f"Saved: {edit.description}{more}" if edit else "Nothing new to accept"
        )

    def _learn(self, on: bool) -> None:
        self._review.ledger.learning = on
        self._review.update()

    def _set_snapping(self, on: bool) -> None:
        self._snapping = on

    def snap(self, part: slice) -> slice:
        """Move a stroke's ends to the likeliest changes, by a few pixels and never off screen."""
        if not self._snapping:
            return part
        session, proposals = self._session, self._review.proposals
        predictions = proposals.predictions if proposals else session.predictions
        seen = session.visible
        reach = max(round(_SNAP_PX * (seen.stop - seen.start) / self._window.plots.frame.width), 2)
        first, stop = (
            min(max(likeliest_change(predictions, edge, reach), seen.start), seen.stop)
            for edge in (part.start, part.stop)
        )
        return slice(first, stop) if stop > first else part
