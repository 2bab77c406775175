"""Read-only tracks that a project keeps beside its labels: another's labels, or markers."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from itertools import chain, count
from typing import Final

import numpy as np

from labeler.arrays import Array
from labeler.classes import UNK, RegionClass, map_codes
from labeler.errors import LabelerError
from labeler.exchange.contents import Contents
from labeler.labels.intervals import Intervals
from labeler.project.history import History
from labeler.project.label_store import packed, unpacked
from labeler.words import counted

MOST_TRACKS: Final = 12
"""For each spacecraft: more would leave the timeline no room."""
CONFLICTS: Final = "Conflicts with "
"""Begins the name of a track that holds the other side of a merge's conflicts."""
_CONTENT: Final = "classes, intervals, markers, kinds, note_spans, notes"
_MARKER: Final = np.dtype([("time", "<i8"), ("kind", "<i4"), ("direction", "i1")])
_SPAN: Final = np.dtype([("start", "<i8"), ("stop", "<i8")])
PackedTracks = Mapping[int, tuple[str | bytes, ...]]
"""For each spacecraft, its track as the project stores it."""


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
    """These and the notes end with a line for each of the list's other columns."""
    note_spans: Array
    notes: Sequence[str]

    def intervals_in(self, classes: Sequence[RegionClass]) -> Intervals:
        """With the codes of `classes`. A class that they lack counts as its parent region."""
        codes = {each.token: each.code for each in classes}
        known = {each.code: codes.get(each.token, each.parent) for each in self.classes}
        rows = self.intervals.copy()
        rows["code"] = map_codes(rows["code"], known, UNK)
        return rows

    def summary(self) -> str:
        noted = "note" if len(self.intervals) else "band"
        parts = {"interval": self.intervals, "marker": self.markers, noted: self.note_spans}
        counts = [counted(len(rows), noun) for noun, rows in parts.items() if len(rows)]
        return ", ".join([f"MMS{self.probe}", *counts])

    def contents(self) -> Contents:
        return Contents("reference track", {self.probe: self.intervals}, (), self.classes)


class References:
    """A project's reference tracks. Adding or removing one is a step of its history."""

    def __init__(self, history: History) -> None:
        self._history = history

    def names(self) -> list[str]:
        return [name for (name,) in self._history.rows("reference_tracks", "name")]

    def get(self, name: str) -> Reference:
        found = self._history.rows("reference_tracks", f"probe, {_CONTENT}", "name = ?", name)
        if not found:
            names = ", ".join(f"'{each}'" for each in self.names()) or "none"
            raise LabelerError(f"there is no reference track '{name}'; the project has {names}")
        [(probe, classes, rows, markers, kinds, spans, notes)] = found
        return Reference(
            name,
            probe,
            [RegionClass(*each) for each in json.loads(classes)],
            unpacked(rows),
            np.frombuffer(markers, _MARKER),
            json.loads(kinds),
            np.frombuffer(spans, _SPAN),
            json.loads(notes),
        )

    def add(self, name: str, tracks: PackedTracks) -> list[str]:
        """A track for each spacecraft, unless it is there already. Returns their names."""
        added = []
        with self._history.step(f"Add the track {name}"):
            for probe, content in tracks.items():
                taken, stem = self.names(), f"{name} MMS{probe}" if len(tracks) > 1 else name
                rows = self._history.rows(
                    "reference_tracks", f"name, {_CONTENT}", "probe = ?", probe
                )
                kept = {row[0]: row[1:] for row in rows}
                if kept.get(stem) == content:
                    added.append(stem)
                    continue
                if len(kept) >= MOST_TRACKS:
                    raise LabelerError(
                        f"MMS{probe} has {MOST_TRACKS} reference tracks, the limit; remove one"
                    )
                options = chain([stem], (f"{stem} ({number})" for number in count(2)))
                added.append(next(each for each in options if each not in taken))
                self._history.add("reference_tracks", [(added[-1], probe, *content)])
        return added

    def remove(self, name: str) -> None:
        self.get(name)
        with self._history.step(f"Remove the track {name}"):
            ids = self._history.ids("reference_tracks", "name = ?", name)
            self._history.remove("reference_tracks", ids)


def packed_tracks(contents: Contents) -> PackedTracks:
    return {probe: _packed(contents, probe) for probe in contents.probes}


def _packed(contents: Contents, probe: int) -> tuple[str | bytes, ...]:
    markers = [each for each in contents.markers if each.probe == probe]
    notes = [each for each in contents.notes if each.probe == probe]
    texts: dict[str, int] = {}
    rows = [
        (m.time, texts.setdefault(m.kind + m.details, len(texts)), m.direction) for m in markers
    ]
    return (
        json.dumps([astuple(each) for each in contents.classes]),
        packed(contents.of_probe(probe)),
        np.array(rows, _MARKER).tobytes(),
        json.dumps(list(texts)),
        np.array([(note.start, note.stop) for note in notes], _SPAN).tobytes(),
        json.dumps([note.text for note in notes]),
    )
