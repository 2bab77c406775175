"""What a project remembers of its review, beside the labels themselves.

Whatever belongs to an edit hangs on its provenance, so that undo and redo carry it along.
"""

from dataclasses import dataclass
from typing import Final

import numpy as np

from labeler.archive.samples import Samples
from labeler.arrays import Codes, Mask, union
from labeler.classes import UNLABELLED
from labeler.labels.intervals import Intervals, Origin, Provenance, intervals, labels_at
from labeler.project.database import Database
from labeler.project.label_store import LabelStore

SCHEMA: Final = """
CREATE TABLE skipped (
    probe INTEGER NOT NULL, start INTEGER NOT NULL, stop INTEGER NOT NULL,
    PRIMARY KEY (probe, start, stop));
CREATE TABLE decided (made INTEGER PRIMARY KEY REFERENCES provenance);
CREATE TABLE layers (sha256 TEXT PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE audit (
    probe INTEGER NOT NULL, time INTEGER NOT NULL, label INTEGER NOT NULL, answer INTEGER NOT NULL,
    PRIMARY KEY (probe, time));
"""
CONFIRMED: Final = ", confirmed"
"""Ends the source of a label that a person looked at before accepting it."""
_LEARNING: Final = "learning"


def _is_confirmed(made: Provenance) -> bool:
    return made.origin == Origin.ACCEPTED and made.checked


def _is_checked(made: Provenance) -> bool:
    return made.origin == Origin.PAINTED or _is_confirmed(made)


def is_unchecked(made: Provenance) -> bool:
    return made.origin == Origin.ACCEPTED and not _is_confirmed(made)


@dataclass(frozen=True)
class Marks:
    """The labels and the state of the review, for each sample."""

    codes: Codes
    checked: Mask
    """Painted, or confirmed: a person vouches for it."""
    unchecked: Mask
    """Accepted in bulk."""
    decided: Mask
    """Labelled in answer to an item of the queue, and so not to be disputed again."""
    skipped: Mask

    @property
    def open(self) -> Mask:
        """Where accepting may write."""
        return np.asarray((self.codes == UNLABELLED) | self.unchecked)


@dataclass(frozen=True)
class Snapshot:
    """One spacecraft's review at one moment. It is quick to take, and any thread may read it."""

    labels: Intervals
    provenance: list[Provenance]
    decided: list[int]
    skipped: Intervals

    def on(self, samples: Samples) -> Marks:
        codes, made = labels_at(self.labels, samples.centre)
        # The last entry of each table is for the unlabelled samples.
        checked, unchecked, decided = (
            np.array([*map(test, self.provenance), False])
            for test in (_is_checked, is_unchecked, _is_confirmed)
        )
        decided[self.decided] = True
        skipped = labels_at(self.skipped, samples.centre)[0] != UNLABELLED
        return Marks(codes, checked[made], unchecked[made], decided[made], skipped)


class ReviewStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def snapshot(self, labels: LabelStore, probe: int) -> Snapshot:
        spans = self._database.query("SELECT start, stop FROM skipped WHERE probe = ?", probe)
        known = len(labels.provenance)
        return Snapshot(
            labels.intervals(probe),
            list(labels.provenance),
            [n for (n,) in self._database.query("SELECT made FROM decided WHERE made < ?", known)],
            intervals(*union(*np.array(spans, np.int64).reshape(-1, 2).T), 0),
        )

    def skip(self, probe: int, start: int, stop: int) -> None:
        self._database.query("REPLACE INTO skipped VALUES (?, ?, ?)", probe, start, stop)

    def unskip(self, probe: int, start: int, stop: int) -> None:
        query = "DELETE FROM skipped WHERE probe = ? AND start = ? AND stop = ?"
        self._database.query(query, probe, start, stop)

    def decide(self, made: int) -> None:
        self._database.query("REPLACE INTO decided VALUES (?)", made)

    def keep_layer(self, sha256: str, content: bytes) -> None:
        self._database.query("INSERT OR IGNORE INTO layers VALUES (?, ?)", sha256, content)

    def layer(self, sha256: str) -> bytes | None:
        """By a hash, or by as much of one as a label's source gives."""
        query = "SELECT content FROM layers WHERE substr(sha256, 1, ?) = ?"
        found = self._database.query(query, len(sha256), sha256)
        return bytes(found[0][0]) if found else None

    @property
    def learning(self) -> bool:
        """Whether the proposals follow a person's corrections."""
        return bool(self._database.setting(_LEARNING, True))

    @learning.setter
    def learning(self, on: bool) -> None:
        self._database.set(_LEARNING, on)
