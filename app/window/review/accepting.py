"""The track of proposals, and taking what it says into the labels."""

from functools import partial
from typing import Final

import numpy as np

from app.window.review.state import AUDIT_TRACK, MODEL_TRACK, NOT_READY, Review
from app.window.review.wording import class_of
from app.window.shell import Shell
from app.window.state.session import Session
from app.window.timeline.bands import BandTrack
from classifier.workflows.accepting import Acceptor
from labeler.arrays import Array
from labeler.classes import UNLABELLED
from labeler.errors import LabelerError
from labeler.ions import SAMPLE_NS
from labeler.labels.intervals import Origin, Provenance, covering
from labeler.predictions.proposals import likeliest_change
from labeler.project.history import Edit
from labeler.review.spots import Reason
from labeler.words import counted

_SNAP_PX: Final = 10
_SLIVER_PX: Final = 3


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
        with self.session.unless_predictions_are_lost():
            return f"Proposed by {name}, with {float(proposals.doubt[sample]):.0%} doubt"
        return ""


class Accepting:
    def __init__(self, window: Shell, review: Review) -> None:
        self._window, self._session, self._review = window, window.session, review
        self._snapping = False
        self.track = ProposalTrack(window.session, review)
        window.plots.add(self.track, 50)
        add = partial(window.menus.add, "Review", group=30)
        add("Accept the selection, or the segment at the cursor", self._accept_here, "A")
        add("Accept the view", lambda: self._accept(self._session.visible), "Shift+A")
        add("Accept everything confident", self._accept_confident, "Ctrl+Shift+A")
        add("Snap the brush to changes", self._set_snapping, group=80, checked=False)

    def _accept_here(self) -> None:
        session = self._session
        here = session.selected or self.track.segment_at(session.viewport.cursor)
        self._accept(here or slice(0, 0))

    def _accept_confident(self) -> None:
        self._accept(slice(0, len(self._session.samples)), only_confident=True)

    def _accept(self, part: slice, only_confident: bool = False) -> None:
        session, before = self._session, self._session.editor.codes[part].copy()
        if not self._review.proposals:
            session.status_message.emit(NOT_READY)
            return
        description = "Accept everything confident" if only_confident else "Accept proposals"
        edit = self._acceptor().accept(part, description, only_confident=only_confident)
        self._window.labelling.drop_selection()
        after = session.editor.codes[part]
        changed, left = np.count_nonzero(after != before), np.count_nonzero(after == UNLABELLED)
        rest = f". {left:,} left unlabelled: press U" if left else ""
        session.status_message.emit(
            f"Saved: {description}, on {counted(int(changed), 'sample')}, not checked{rest}"
            if edit
            else session.model_error or "Nothing new to accept"
        )

    def check(self, part: slice, description: str) -> Edit | None:
        """Make a page checked. Its labels are kept against any track that disputes them."""
        return self._acceptor().check(part, description, self._review.disagreements)

    def take_other_side(self, dispute: Array) -> None:
        """Give a disagreement's samples the class that the model or the other track has there."""
        session, code = self._session, int(dispute["code"])
        part = session.samples.within(int(dispute["start"]), int(dispute["stop"]))
        token = class_of(code, session.classes).token
        description = f"Take {token} for {counted(part.stop - part.start, 'sample')}"
        track, editor = self._review.compared_track, session.editor
        if dispute["reason"] != Reason.COMPARED or track == MODEL_TRACK:
            self._acceptor().concede(part, code, description)
        elif track == AUDIT_TRACK:
            editor.paint(part, code, description)
        else:
            provenance = [Provenance(Origin.IMPORTED, track, checked=True)]
            editor.write(covering(editor.samples, part, code), provenance, description)

    def _acceptor(self) -> Acceptor:
        session, proposals = self._session, self._review.proposals
        if not proposals:
            raise LabelerError(NOT_READY)
        return Acceptor(session.project, session.editor, session.choice, proposals)

    def _set_snapping(self, on: bool) -> None:
        self._snapping = on

    def snap(self, part: slice) -> slice:
        """Move a stroke's ends to the likeliest changes, by a few pixels and never off screen."""
        session, proposals = self._session, self._review.proposals
        if not self._snapping:
            return self._without_slivers(part)
        predictions = proposals.predictions if proposals else session.predictions
        seen = session.visible
        reach = max(round(_SNAP_PX * (seen.stop - seen.start) / self._window.plots.frame.width), 2)
        first, stop = (
            min(max(likeliest_change(predictions, edge, reach), seen.start), seen.stop)
            for edge in (part.start, part.stop)
        )
        return slice(first, stop) if stop > first else part

    def _without_slivers(self, part: slice) -> slice:
        """Lengthen a stroke over the last pixels of a proposal, where a pixel holds many samples.

        A hand cannot hit that edge, and what it missed would be accepted as a short visit.
        """
        session, editor, frame = self._session, self._session.editor, self._window.plots.frame
        per_pixel = session.viewport.length / frame.width / SAMPLE_NS
        if per_pixel <= 1 or not self._review.proposals:
            return part
        codes, reach, seen = (
            self._review.proposals.codes,
            int(_SLIVER_PX * per_pixel),
            session.visible,
        )

        def sliver(end: int, beyond: Array) -> int:
            other = np.flatnonzero(codes[beyond] != codes[end])
            count = int(other[0]) if len(other) else 0
            free = not editor.store.checked(editor.provenance_id[beyond[:count]]).any()
            return count if free and codes[end] != self._window.labelling.code else 0

        before = np.arange(max(part.start - reach - 1, seen.start), part.start)[::-1]
        after = np.arange(part.stop, min(part.stop + reach + 1, seen.stop))
        return slice(
            part.start - sliver(part.start, before), part.stop + sliver(part.stop - 1, after)
        )
