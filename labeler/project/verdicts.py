"""The crossings that people gave a verdict on. Each keeps its own times, whatever a model says."""

import math
from collections.abc import Sequence
from typing import Final

import numpy as np

from labeler import utc
from labeler.arrays import containing
from labeler.crossings.records import Burst, Crossing, Kind, Source, Verdict
from labeler.labels.intervals import Intervals
from labeler.project.history import Edit, History, Where
from labeler.words import counted

_COLUMNS: Final = (
    "probe, time, earliest, latest, kind, direction, confidence, source, verdict, exact"
)
_NO_POSITION: Final = (math.nan, math.nan, math.nan)
_DESCRIPTIONS: Final = {
    Verdict.UNREVIEWED: "Withdraw the verdict on {}",
    Verdict.CONFIRMED: "Confirm {}",
    Verdict.REJECTED: "Reject {}",
    Verdict.TRANSIENT: "Mark {} as transient",
}


def _identity(crossing: Crossing) -> tuple[int, int, str, int]:
    return crossing.probe, crossing.time, crossing.kind, crossing.direction


def _where(crossings: Sequence[Crossing]) -> Where:
    times = [each.time for each in crossings if each.probe == crossings[0].probe]
    return crossings[0].probe, min(times), max(times) + 1


class Verdicts:
    def __init__(self, history: History) -> None:
        self._history = history

    def of(self, probe: int) -> list[Crossing]:
        """In time order, with no position or burst coverage: those come from the data."""
        rows = self._history.rows("verdicts", _COLUMNS, "probe = ?", probe)
        crossings = []
        for _, time, earliest, latest, kind, direction, confidence, source, verdict, exact in rows:
            found = (
                Kind(kind),
                direction,
                _NO_POSITION,
                math.nan if confidence is None else confidence,
            )
            reviewed = Source(source), Burst.UNKNOWN, Verdict(verdict), bool(exact)
            crossings.append(Crossing(probe, time, earliest, latest, *found, *reviewed))
        return sorted(crossings, key=lambda each: each.time)

    def inside(self, probe: int, spans: Intervals) -> list[Crossing]:
        """Those that some interval reaches across."""
        stored = self.of(probe)
        times = np.array([each.time for each in stored], np.int64)
        crossed = containing(spans["start"] + 1, spans["stop"], times) >= 0
        return [each for each, hit in zip(stored, crossed, strict=True) if hit]

    def give(self, crossings: Sequence[Crossing], replaced: Sequence[Crossing] = ()) -> Edit | None:
        """Store crossings, in place of `replaced` and of any stored at the same times.

        An `UNREVIEWED` one only loses its verdict.
        """
        if not crossings:
            return None
        first, given = crossings[0], [c for c in crossings if c.verdict != Verdict.UNREVIEWED]
        several = counted(len(crossings), "crossing")
        which = several if crossings[1:] else f"the crossing at {utc.show(first.time)[11:]}"
        with self._history.step(_DESCRIPTIONS[first.verdict].format(which)) as step:
            self.withdraw([*crossings, *replaced])
            rows = [[getattr(each, name) for name in _COLUMNS.split(", ")] for each in given]
            self._history.add("verdicts", rows, _where(crossings))
        return step.edit

    def withdraw(self, crossings: Sequence[Crossing]) -> None:
        """Remove their verdicts, as part of the open step."""
        if named := set(map(_identity, crossings)):
            rows = self._history.rows("verdicts", "id, probe, time, kind, direction")
            ids = [row[0] for row in rows if row[1:] in named]
            self._history.remove("verdicts", ids, _where(crossings))
