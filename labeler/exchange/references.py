"""Read-only tracks that a project keeps beside its labels: another's labels, or markers."""

import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from itertools import count
from typing import Final

import numpy as np

from labeler.arrays import Array
from labeler.classes import RegionClass
from labeler.errors import LabelerError
from labeler.exchange.contents import Contents
from labeler.labels.intervals import INTERVAL, Intervals
from labeler.project.database import Database
from labeler.words import counted

MOST_TRACKS: Final = 12
"""For each spacecraft: more would leave the timeline no room."""
CONFLICTS: Final = "Conflicts with "
"""Begins the name of a track that holds the other side of a merge's conflicts."""
_STORED_INTERVAL: Final = INTERVAL.newbyteorder("<")
_MARKER: Final = np.dtype([("time", "<i8"), ("kind", "<i4"), ("direction", "i1")])
_SPAN: Final = np.dtype([("start", "<i8"), ("stop", "<i8")])


@dataclass(frozen=True)
class Reference:
    """One spacecraft's track. It is kept as arrays, so that a long one loads at once."""

    name: str
    probe: int
    classes: Sequence[RegionClass]
    """Its own, whatever becomes of the project's."""
    intervals: Intervals
    markers: Array
    """Rows of time, direction, and an index into `kinds`, in time order."""
    kinds: Sequence[str]
    note_spans: Array
    notes: Sequence[str]

    def intervals_in(self, classes: Sequence[RegionClass]) -> Intervals:
        """With the codes of `classes`. A class that they lack counts as its parent region."""
        codes, table = {each.token: each.code for each in classes}, np.zeros(256, np.int8)
        for each in self.classes:
            table[each.code] = codes.get(each.token, each.parent)
        rows = self.intervals.copy()
        rows["code"] = table[rows["code"]]
        return rows

    def summary(self) -> str:
        parts = {"interval": self.intervals, "marker": self.markers, "note": self.note_spans}
        counts = [counted(len(rows), noun) for noun, rows in parts.items() if len(rows)]
        return ", ".join([f"MMS{self.probe}", *counts])

    def contents(self) -> Contents:
        return Contents("reference track", {self.probe: self.intervals}, (), self.classes)


class References:
    """A project's reference tracks: `References(project.database)`."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def names(self) -> list[str]:
        rows = self._database.query("SELECT name FROM reference_tracks ORDER BY rowid")
        return [name for (name,) in rows]

    def get(self, name: str) -> Reference:
        found = self._database.query("SELECT * FROM reference_tracks WHERE name = ?", name)
        if not found:
            names = ", ".join(f"'{each}'" for each in self.names()) or "none"
            raise LabelerError(f"there is no reference track '{name}'; the project has {names}")
        [(_, probe, classes, rows, markers, kinds, spans, notes)] = found
        return Reference(
            name,
            probe,
            [RegionClass(*each) for each in json.loads(classes)],
            np.frombuffer(rows, _STORED_INTERVAL).astype(INTERVAL),
            np.frombuffer(markers, _MARKER),
            json.loads(kinds),
            np.frombuffer(spans, _SPAN),
            json.loads(notes),
        )

    def add(self, name: str, contents: Contents) -> list[str]:
        """A track for each spacecraft, unless it is there already. Returns their names."""
        added, probes = [], contents.probes
        with self._database.transaction() as sql:
            for probe in probes:
                taken, packed = self.names(), _packed(contents, probe)
                stem = name + f" MMS{probe}" * (len(probes) > 1)
                rows = sql.execute("SELECT * FROM reference_tracks WHERE probe = ?", [probe])
                kept = {row[0]: row[2:] for row in rows}
                if kept.get(stem) == packed:
                    added.append(stem)
                    continue
                if len(kept) >= MOST_TRACKS:
                    raise LabelerError(
                        f"MMS{probe} has {MOST_TRACKS} reference tracks, the limit; remove one"
                    )
                options = (stem + f" ({number})" * (number > 1) for number in count(1))
                added.append(next(each for each in options if each not in taken))
                sql.execute(
                    "INSERT INTO reference_tracks VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    (added[-1], probe, *packed),
                )
        return added

    def remove(self, name: str) -> None:
        self.get(name)
        self._database.query("DELETE FROM reference_tracks WHERE name = ?", name)


def _packed(contents: Contents, probe: int) -> tuple[str | bytes, ...]:
    markers = [each for each in contents.markers if each.probe == probe]
    notes = [each for each in contents.notes if each.probe == probe]
    kinds = {kind: n for n, kind in enumerate(dict.fromkeys(each.kind for each in markers))}
    return (
        json.dumps([astuple(each) for each in contents.classes]),
        contents.of_probe(probe).astype(_STORED_INTERVAL).tobytes(),
        np.array([(m.time, kinds[m.kind], m.direction) for m in markers], _MARKER).tobytes(),
        json.dumps(list(kinds)),
        np.array([(note.start, note.stop) for note in notes], _SPAN).tobytes(),
        json.dumps([note.text for note in notes]),
    )
