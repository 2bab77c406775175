"""Knowing when to stop: a blind check of random accepted samples."""

import math
from dataclasses import dataclass
from typing import Final

import numpy as np

from labeler.arrays import Array, Epochs
from labeler.classes import UNK
from labeler.labels.intervals import Origin
from labeler.project.database import Database
from labeler.project.label_editor import LabelEditor

_Z: Final = 1.959964
_DRAWN: Final = 5000
"""More than anybody will answer."""


@dataclass(frozen=True)
class Tally:
    answered: int
    wrong: int
    unclear: int
    """Those of the wrong ones that were answered UNK."""

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% confidence interval of the error rate."""
        n, wrong = self.answered, self.wrong
        half = _Z * math.sqrt(wrong * (n - wrong) / max(n, 1) + _Z**2 / 4)
        low, high = ((wrong + _Z**2 / 2 + sign * half) / (n + _Z**2) for sign in (-1, 1))
        return max(low, 0), min(high, 1)


class Audit:
    """Samples are asked in one random order, and answers count as far as none is missing.

    So the tally stays a fair sample when more labels are accepted. An answer is held against the
    label of its time, because mending the errors that an audit met does not mend the others.
    """

    def __init__(self, database: Database, editor: LabelEditor) -> None:
        self._database, self._editor = database, editor
        query = "SELECT time, label, answer FROM audit WHERE probe = ?"
        self._answers = {
            time: (label, answer) for time, label, answer in database.query(query, editor.probe)
        }
        accepted, centre = editor.origins() == Origin.ACCEPTED, editor.samples.centre
        self.accepted = int(np.count_nonzero(accepted))
        asked = (editor.samples.at(time) for time in self._answers)
        accepted[[sample for sample in asked if sample is not None]] = True
        candidates = np.flatnonzero(accepted)
        rank = _scrambled(centre[candidates], database.setting("audit", 0))
        drawn = np.argpartition(rank, _DRAWN)[:_DRAWN] if len(rank) > _DRAWN else rank.argsort()
        self._order: list[int] = candidates[drawn[rank[drawn].argsort()]].tolist()

    def _time(self, sample: int) -> int:
        return int(self._editor.samples.centre[sample])

    @property
    def _done(self) -> int:
        waiting = (n for n, s in enumerate(self._order) if self._time(s) not in self._answers)
        return next(waiting, len(self._order))

    @property
    def asking(self) -> int | None:
        """The sample that waits for an answer, unless all have one."""
        return next(iter(self._order[self._done :]), None)

    @property
    def tally(self) -> Tally:
        answers = [self._answers[self._time(sample)] for sample in self._order[: self._done]]
        wrong = [answer for label, answer in answers if answer != label]
        return Tally(len(answers), len(wrong), wrong.count(UNK))

    @property
    def errors(self) -> list[tuple[int, int, int]]:
        """Time, label and answer wherever the two differed."""
        return sorted(
            (t, label, answer) for t, (label, answer) in self._answers.items() if answer != label
        )

    def answer(self, code: int) -> None:
        if (sample := self.asking) is not None:
            time, label = self._time(sample), int(self._editor.codes[sample])
            row = self._editor.probe, time, label, code
            self._database.insert("audit", [row])
            self._answers[time] = label, code

    def take_back(self) -> None:
        """Forget the last answer."""
        if done := self._done:
            time = self._time(self._order[done - 1])
            self._database.delete("audit", "probe = ? AND time = ?", self._editor.probe, time)
            del self._answers[time]


def start_afresh(database: Database) -> None:
    """Forget every answer, and draw other samples."""
    with database.transaction():
        database.delete("audit", "1")
        database.set("audit", database.setting("audit", 0) + 1)


def _scrambled(times: Epochs, seed: int) -> Array:
    """A hash of each time, so that a sample keeps its place whatever others come and go."""
    bits = times.astype(np.uint64) + np.uint64(seed)
    for _ in range(3):
        bits *= np.uint64(0x9E3779B97F4A7C15)
        bits ^= bits >> np.uint64(31)
    return bits
