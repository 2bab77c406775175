"""What a label file or a project holds, whatever its format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Final

import numpy as np

from labeler.archive.samples import Samples
from labeler.arrays import Array, Codes, Epochs, Floats
from labeler.classes import DEFAULT_CLASSES, TOKENS, UNLABELLED, RegionClass, map_codes
from labeler.errors import LabelerError
from labeler.labels.intervals import INTERVAL, Intervals, Provenance, covering
from labeler.project.class_table import FIRST_OWN_CODE, MOST_CLASSES
from labeler.project.notes import Note

ANY_PROBE: Final = 0
"""Stands for the spacecraft of a file that names none."""
NO_INTERVALS: Final = np.empty(0, INTERVAL)


@dataclass(frozen=True, order=True)
class Marker:
    """A moment from a list of events, such as a shock crossing."""

    probe: int
    time: int
    kind: str
    """Such as bow_shock."""
    direction: int = 0
    """+1 towards the Earth, -1 away from it, 0 not given."""
    details: str = ""
    """The list's other columns, each on a line that begins with a line break."""


@dataclass(frozen=True)
class SampleLabels:
    """The rows of a file that has one for each sample, in time order."""

    epoch: Epochs
    codes: Codes
    probability: Floats | None
    """(N, 4) for SW, IF, MSH and MSP, NaN where there is none; None if the file has none at all."""

    def intervals(self, provenance_id: Array | int = 0) -> Intervals:
        labelled = self.codes != UNLABELLED
        return covering(
            Samples(self.epoch), slice(None), self.codes, only=labelled, provenance_id=provenance_id
        )


@dataclass(frozen=True)
class Contents:
    """Mappings are by spacecraft: 1 to 4, or `ANY_PROBE` until `for_probe` has settled it."""

    format: str
    """In words."""
    intervals: Mapping[int, Intervals] = field(default_factory=dict)
    """Their `provenance_id` indexes `provenance`, and their `code` is that of one of `classes`."""
    provenance: Sequence[Provenance] = ()
    classes: Sequence[RegionClass] = DEFAULT_CLASSES
    notes: Sequence[Note] = ()
    markers: Sequence[Marker] = ()
    samples: Mapping[int, SampleLabels] = field(default_factory=dict)
    simulated: bool | None = None
    """None for a list that does not say, such as one typed by hand."""
    remarks: Sequence[str] = ()
    """What a person should know about how the file was read."""
    title: str = ""
    """A short name for its track, where the file's own is no help."""
    is_track: bool = False
    """Markers, or notes that stand for bands with no class: it can only be a reference track."""
    mentions: int = ANY_PROBE
    """A spacecraft that a list's name, title or headings mention."""

    @property
    def probes(self) -> list[int]:
        events: list[Note | Marker] = [*self.notes, *self.markers]
        return sorted({*self.intervals, *self.samples, *(each.probe for each in events)})

    @property
    def interval_count(self) -> int:
        return sum(map(len, self.intervals.values()))

    @property
    def span(self) -> tuple[int, int] | None:
        """From the first interval's start to the last one's stop."""
        filled = [rows for rows in self.intervals.values() if len(rows)]
        starts, stops = [int(r["start"][0]) for r in filled], [int(r["stop"][-1]) for r in filled]
        return (min(starts), max(stops)) if filled else None

    def of_probe(self, probe: int) -> Intervals:
        """One spacecraft's intervals, or else those that name none."""
        return self.intervals.get(probe, self.intervals.get(ANY_PROBE, NO_INTERVALS))

    def for_probe(self, probe: int) -> Contents:
        """A file about one spacecraft, or `probe`'s part of one about several, as `probe`'s."""
        probes = self.probes
        if len(probes) > 1 and probe not in probes:
            raise LabelerError(f"it has nothing for MMS{probe}")
        old = probes[0] if len(probes) == 1 else probe
        return replace(
            self,
            intervals={probe: self.intervals[old]} if old in self.intervals else {},
            samples={probe: self.samples[old]} if old in self.samples else {},
            notes=[replace(each, probe=probe) for each in self.notes if each.probe == old],
            markers=[replace(each, probe=probe) for each in self.markers if each.probe == old],
        )

    def in_classes(self, known: Sequence[RegionClass]) -> Contents:
        """The same with the codes of `known`, to which the classes that it lacks are added."""
        classes, new_codes = list(known), {}
        for each in self.classes:
            match = next((other for other in classes if other.token == each.token), None)
            if not match:
                taken = {other.code for other in classes}
                code = next(code for code in count(FIRST_OWN_CODE) if code not in taken)
                classes.append(match := replace(each, code=code, key=""))
            if match.parent != each.parent:
                raise LabelerError(
                    f"its class {each.token} is part of {TOKENS[each.parent]}, but the project's "
                    f"{each.token} is part of {TOKENS[match.parent]}"
                )
            if len(classes) > MOST_CLASSES:
                raise LabelerError(f"its classes would exceed the limit of {MOST_CLASSES}")
            new_codes[each.code] = match.code
        intervals = {probe: rows.copy() for probe, rows in self.intervals.items()}
        for rows in intervals.values():
            rows["code"] = map_codes(rows["code"], new_codes, UNLABELLED)
        samples = {
            p: replace(rows, codes=map_codes(rows.codes, new_codes, UNLABELLED))
            for p, rows in self.samples.items()
        }
        return replace(self, intervals=intervals, samples=samples, classes=tuple(classes))
