"""The track of proposals, and taking what it says into the labels."""

from functools import partial
from typing import Final

import numpy as np

from app.window.review.state import AUDIT_TRACK, MODEL_TRACK, Review
from app.window.review.wording import class_of
from app.window.shell import Shell
from app.window.state.session import Session
from app.window.timeline.bands import BandTrack
from classifier.workflows.accepting import Acceptor
from labeler.arrays import Array, Mask
from labeler.classes import UNLABELLED
from labeler.errors import LabelerError
from labeler.labels.intervals import Origin, Provenance, covering
from labeler.predictions.proposals import likeliest_change
from labeler.project.history import Edit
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
        add("Learn from my corrections", review.learn, group=80)
        add("Snap the brush to changes", self._set_snapping, group=80, checked=False)

    def _accept_here(self) -> None:
        session = self._session
        here = session.selected or self.track.segment_at(session.viewport.cursor)
        self._accept(here or slice(0, 0))

    def _accept_confident(self) -> None:
        self._accept(slice(0, len(self._session.samples)), only_confident=True)

    def _accept(self, part: slice, only_confident: bool = False) -> None:
        session, before = self._session, self._session.editor.codes[part].copy()
        description = "Accept everything confident" if only_confident else "Accept proposals"
        edit = self._acceptor().accept(part, description, only_confident=only_confident)
        self._window.labelling.drop_selection()
        after = session.editor.codes[part]
        changed, left = np.count_nonzero(after != before), np.count_nonzero(after == UNLABELLED)
        rest = f". {left:,} left unlabelled: press U" if left else ""
        self._announce(edit, f", on {counted(int(changed), 'sample')}{rest}")

    def confirm(self, part: slice) -> None:
        description = f"Confirm {counted(part.stop - part.start, 'sample')}"
        self._announce(self._acceptor().confirm(part, description))

    def settle(self, dispute: Array, part: slice, only: Mask) -> None:
        """Give some samples of a disagreement the other side's class."""
        session, code = self._session, int(dispute["code"])
        token = class_of(code, session.classes).token
        description = f"Take {token} for {counted(int(only.sum()), 'sample')}"
        track, editor = self._review.compared_track, session.editor
        if dispute["reason"] != Reason.COMPARED or track == MODEL_TRACK:
            edit = self._acceptor().concede(part, code, only, description)
        elif track == AUDIT_TRACK:
            edit = editor.paint(part, code, description, only)
        else:
            provenance = [Provenance(Origin.IMPORTED, track, checked=True)]
            edit = editor.write(
                covering(editor.samples, part, code, only=only), provenance, description
            )
        self._announce(edit)

    def _acceptor(self) -> Acceptor:
        session, proposals = self._session, self._review.proposals
        if not (proposals and session.choice):
            raise LabelerError(
                session.model_error or "The proposals are not ready. Try again in a moment."
            )
        return Acceptor(session.project, session.editor, session.choice, proposals)

    def _announce(self, edit: Edit | None, more: str = "") -> None:
        self._session.status_message.emit(
            f"Saved: {edit.description}{more}" if edit else "Nothing new to accept"
        )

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
