"""What a project remembers of its review, beside the labels themselves."""

from dataclasses import dataclass

import numpy as np

from labeler.archive.samples import Samples
from labeler.arrays import Array, Codes, Mask, union
from labeler.classes import UNLABELLED
from labeler.labels.intervals import Intervals, Origin, Provenance, clipped, intervals, labels_at
from labeler.project.history import History
from labeler.project.label_store import LabelStore


def is_bulk_accepted(provenance: Provenance) -> bool:
    return provenance.origin == Origin.ACCEPTED and not provenance.checked


@dataclass(frozen=True)
class Marks:
    """The labels and the state of the review, for each sample."""

    codes: Codes
    checked: Mask
    bulk_accepted: Mask
    painted: Mask
    skipped: Mask
    """Put off by a reviewer, in a project of format 1."""


@dataclass(frozen=True)
class Snapshot:
    """One spacecraft's review at one moment. It is quick to take, and any thread may read it."""

    labels: Intervals
    origins: Array
    checked: Mask
    """Both are for each provenance, and last for the unlabelled samples."""
    skipped: Intervals

    def on(self, samples: Samples) -> Marks:
        centre, checked = samples.centre[:], self.checked
        codes, number = labels_at(self.labels, centre)
        bulk = (self.origins == Origin.ACCEPTED) & ~checked
        painted = self.origins == Origin.PAINTED
        skipped = labels_at(self.skipped, centre)[0] != UNLABELLED
        return Marks(codes, checked[number], bulk[number], painted[number], skipped)

    def state(self, start: int, stop: int) -> object:
        """It stays equal for as long as the marks in a range do."""
        labels, skipped = (clipped(rows, start, stop) for rows in (self.labels, self.skipped))
        numbers = labels["provenance_id"]
        parts = labels, self.origins[numbers], self.checked[numbers], skipped
        return [each.tobytes() for each in parts]


class ReviewStore:
    def __init__(self, history: History) -> None:
        self._history = history

    def snapshot(self, labels: LabelStore, probe: int) -> Snapshot:
        spans = self._history.rows("skipped", "start, stop", "probe = ?", probe)
        return Snapshot(
            labels.intervals(probe),
            labels.provenance.origins,
            labels.provenance.checked,
            intervals(*union(*np.array(spans, np.int64).reshape(-1, 2).T), 0),
        )
