"""What people decided about crossings and transients. It keeps its times, whatever a model says."""

import math
from collections.abc import Sequence
from typing import Any, Final

import numpy as np

from labeler import utc
from labeler.arrays import containing
from labeler.classes import UNK, UNLABELLED
from labeler.crossings.records import (
    LONGEST_TRANSIENT,
    NO_POSITION,
    Burst,
    Crossing,
    Item,
    Kind,
    Source,
    Transient,
    TransientType,
    Verdict,
)
from labeler.errors import LabelerError
from labeler.labels.intervals import Intervals
from labeler.project.history import Edit, History, Where
from labeler.words import counted

_OF_CROSSING: Final = (
    *("probe", "time", "earliest", "latest", "kind", "direction"),
    *("confidence", "source", "verdict", "exact"),
)
_OF_TRANSIENT: Final = ("probe", "start", "stop", "verdict", "type")
_DESCRIPTIONS: Final = {
    Verdict.UNREVIEWED: "Withdraw the verdict on {}",
    Verdict.CONFIRMED: "Confirm {}",
    Verdict.REJECTED: "Reject {}",
    Verdict.TRANSIENT: "Mark {} as transient",
}


def _identity(crossing: Crossing) -> tuple[int, int, str, int]:
    return crossing.probe, crossing.time, crossing.kind, crossing.direction


def _where(items: Sequence[Item]) -> Where:
    own = [each for each in items if each.probe == items[0].probe]
    return own[0].probe, min(each.start for each in own), max(each.stop for each in own) + 1


def _split(items: Sequence[Item]) -> tuple[list[Crossing], list[Transient]]:
    crossings = [each for each in items if isinstance(each, Crossing)]
    return crossings, [each for each in items if isinstance(each, Transient)]


def count_items(items: Sequence[Item], adjective: str = "") -> str:
    """Such as "3 crossings and 1 transient"."""
    crossings, transients = _split(items)
    counts = (len(crossings), "crossing"), (len(transients), "transient")
    return " and ".join(counted(count, adjective + noun) for count, noun in counts if count)


def _stored_crossing(row: Sequence[Any]) -> Crossing:
    probe, time, earliest, latest, kind, direction, confidence, source, verdict, exact = row[:-4]
    up, down = (None if start is None else (start, stop) for start, stop in (row[-4:-2], row[-2:]))
    return Crossing(
        probe,
        time,
        earliest,
        latest,
        Kind(kind),
        direction,
        NO_POSITION,
        math.nan if confidence is None else confidence,
        Source(source),
        Burst.UNKNOWN,
        Verdict(verdict),
        bool(exact),
        (up, down),
    )


def _crossing_row(crossing: Crossing) -> list[object]:
    windows = (edge for span in crossing.own_windows for edge in span or (None, None))
    return [*(getattr(crossing, name) for name in _OF_CROSSING), *windows]


class Transients:
    """Those that people marked or unmarked. `Verdicts.give` changes them."""

    def __init__(self, history: History) -> None:
        self._history = history

    def of(self, probe: int) -> tuple[Transient, ...]:
        """In time order, with nothing that comes from the data. They do not overlap."""
        rows = self._history.rows("transients", ", ".join(_OF_TRANSIENT), "probe = ?", probe)
        return tuple(
            Transient(probe, start, stop, Verdict(verdict), TransientType(type))
            for _, start, stop, verdict, type in sorted(rows)
        )


class Verdicts:
    def __init__(self, history: History) -> None:
        self._history, self._transients = history, Transients(history)

    def of(self, probe: int) -> list[Crossing]:
        """The crossings in time order, with nothing that comes from the data."""
        columns = ", ".join([*_OF_CROSSING, "up_start, up_stop, down_start, down_stop"])
        rows = self._history.rows("verdicts", columns, "probe = ?", probe)
        return sorted(map(_stored_crossing, rows), key=lambda each: each.time)

    def under(self, probe: int, stroke: Intervals) -> list[Item]:
        """The crossings that a stroke reaches across, and the transients whose middle it denies."""
        unknown = self._history.database.query("SELECT code FROM classes WHERE parent = ?", UNK)
        stroke = stroke[stroke["code"] != UNLABELLED]
        is_unknown = np.isin(stroke["code"], unknown)
        stored: list[Item] = [*self.of(probe), *self._transients.of(probe)]
        times = np.array([each.time for each in stored], np.int64)
        rows = containing(stroke["start"] + 1, stroke["stop"], times)
        return [
            each
            for each, row in zip(stored, rows.tolist(), strict=True)
            if row >= 0 and (isinstance(each, Crossing) or each.stands != is_unknown[row])
        ]

    def give(
        self, items: Sequence[Item], replaced: Sequence[Item] = (), description: str = ""
    ) -> Edit | None:
        """Store items with their verdicts, as one step. An `UNREVIEWED` one loses what it had.

        They take the place of `replaced`, and of what is stored at the same times.
        """
        if not items:
            return None
        crossings, transients = _split([i for i in items if i.verdict != Verdict.UNREVIEWED])
        one = f"the {count_items(items[:1])[2:]} at {utc.show(items[0].start)[11:]}"
        which = count_items(items) if items[1:] else one
        description = description or _DESCRIPTIONS[items[0].verdict].format(which)
        if ended := self._contradicted(transients, crossings):
            description += f", removing {count_items(ended, 'reviewed ')} in it"
        with self._history.step(description) as step:
            self.withdraw([*items, *replaced, *ended])
            self._history.add("verdicts", list(map(_crossing_row, crossings)), _where(items))
            rows = [[getattr(each, name) for name in _OF_TRANSIENT] for each in transients]
            self._history.add("transients", rows, _where(items))
        return step.edit

    def mark_transient(
        self, probe: int, start: int, stop: int, type: TransientType = TransientType.UNKNOWN
    ) -> Edit | None:
        if not 0 < stop - start <= LONGEST_TRANSIENT:
            raise LabelerError(
                f"A transient lasts up to {LONGEST_TRANSIENT // utc.MINUTE} minutes, "
                f"and this interval is {utc.duration(stop - start)}"
            )
        description = f"Mark a transient at {utc.show(start)[11:]}"
        return self.give([Transient(probe, start, stop, Verdict.CONFIRMED, type)], (), description)

    def _contradicted(
        self, transients: Sequence[Transient], given: Sequence[Crossing]
    ) -> list[Crossing]:
        """Shocks confirmed in a marked transient, and those called transient in an unmarked one."""
        stored = [c for probe in {each.probe for each in transients} for c in self.of(probe)]
        named = set(map(_identity, given))
        return [
            crossing
            for crossing in stored
            if _identity(crossing) not in named
            and any(each.contradicts(crossing) for each in transients)
        ]

    def withdraw(self, items: Sequence[Item]) -> None:
        """Remove their verdicts, as part of the open step."""
        crossings, transients = _split(items)
        if named := set(map(_identity, crossings)):
            rows = self._history.rows("verdicts", "id, probe, time, kind, direction")
            ids = [row[0] for row in rows if row[1:] in named]
            self._history.remove("verdicts", ids, _where(items))
        if transients:
            rows = self._history.rows("transients", "id, probe, start, stop")
            stored = {row[0]: Transient(*row[1:]) for row in rows}
            ids = [n for n, old in stored.items() if any(map(old.overlaps, transients))]
            self._history.remove("transients", ids, _where(items))
