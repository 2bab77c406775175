"""What a project remembers of its review, beside the labels themselves."""

from dataclasses import dataclass

import numpy as np

from labeler.archive.samples import Samples
from labeler.arrays import Array, Codes, Mask, union
from labeler.classes import UNLABELLED
from labeler.labels.intervals import Intervals, Origin, Provenance, intervals, labels_at
from labeler.project.history import Edit, History
from labeler.project.label_store import LabelStore


def is_bulk_accepted(provenance: Provenance) -> bool:
    return provenance.origin == Origin.ACCEPTED and not provenance.checked


@dataclass(frozen=True)
class Marks:
    """The labels and the state of the review, for each sample."""

    codes: Codes
    checked: Mask
    bulk_accepted: Mask
    decided: Mask
    """Labelled in answer to an item of the queue, and so not to be disputed again."""
    skipped: Mask

    @property
    def open(self) -> Mask:
        """Where accepting may write."""
        return np.asarray((self.codes == UNLABELLED) | self.bulk_accepted)


@dataclass(frozen=True)
class Snapshot:
    """One spacecraft's review at one moment. It is quick to take, and any thread may read it."""

    labels: Intervals
    origins: Array
    checked: Mask
    """Both are for each provenance, and last for the unlabelled samples."""
    decided: list[int]
    skipped: Intervals

    def on(self, samples: Samples) -> Marks:
        codes, number = labels_at(self.labels, samples.centre)
        checked = self.checked
        bulk = (self.origins == Origin.ACCEPTED) & ~checked
        decided = (self.origins != Origin.PAINTED) & checked
        decided[self.decided] = True
        skipped = labels_at(self.skipped, samples.centre)[0] != UNLABELLED
        return Marks(codes, checked[number], bulk[number], decided[number], skipped)


class ReviewStore:
    def __init__(self, history: History) -> None:
        self._history, self._database = history, history.database

    def snapshot(self, labels: LabelStore, probe: int) -> Snapshot:
        spans = self._history.rows("skipped", "start, stop", "probe = ?", probe)
        query = "SELECT provenance FROM decided WHERE provenance < ?"
        return Snapshot(
            labels.intervals(probe),
            labels.provenance.origins,
            labels.provenance.checked,
            [number for (number,) in self._database.query(query, len(labels.provenance))],
            intervals(*union(*np.array(spans, np.int64).reshape(-1, 2).T), 0),
        )

    def skip(self, probe: int, start: int, stop: int) -> Edit | None:
        with self._history.step("Skip an item") as step:
            self._history.add("skipped", [(probe, start, stop)], (probe, start, stop))
        return step.edit

    def decide(self, provenance_id: int) -> None:
        """It hangs on the labels' provenance, so undo and redo carry it along."""
        self._database.insert("decided", [(provenance_id,)])
