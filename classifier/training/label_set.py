"""Labels to learn from or to score against, whether a project's or a file's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from labeler import utc
from labeler.archive.files import FGM, Archive, DataFile
from labeler.archive.samples import Samples
from labeler.arrays import Array, Codes
from labeler.classes import DEFAULT_CLASSES, UNLABELLED, RegionClass
from labeler.errors import LabelerError, option
from labeler.exchange.contents import ANY_PROBE, NO_INTERVALS
from labeler.exchange.reading import read_labels
from labeler.labels.intervals import (
    Intervals,
    Provenance,
    intervals,
    labels_at,
    overlapping,
    without,
)
from labeler.project.project import Project


@dataclass(frozen=True)
class LabelSet:
    """Intervals for each spacecraft, whose `provenance_id` indexes `provenance`."""

    intervals: Mapping[int, Intervals]
    provenance: Sequence[Provenance] = ()
    classes: Sequence[RegionClass] = DEFAULT_CLASSES
    simulated: bool | None = None
    """The kind of data that they are labels of, where that is known."""
    remarks: Sequence[str] = ()
    """What a person should know about how their file was read."""
    answers: Sequence[tuple[int, int, int]] = ()
    """Those of the blind audit: spacecraft, time and class."""

    @classmethod
    def of(cls, project: Project) -> LabelSet:
        store = project.labels
        rows = {probe: store.intervals(probe) for probe in store.probes}
        answers = project.database.query("SELECT probe, time, answer FROM audit")
        return cls(rows, list(store.provenance), project.classes, project.simulated, (), answers)

    @classmethod
    def read(
        cls, path: Path, probes: Sequence[int], classes: Sequence[RegionClass] = DEFAULT_CLASSES
    ) -> LabelSet:
        """Any file that can be imported. `probes` are the spacecraft of the data at hand."""
        contents = read_labels(path, classes)
        if ANY_PROBE in contents.intervals and len(probes) > 1:
            raise LabelerError(f"{path} names no spacecraft; choose one with {option('probe')}")
        rows = {probe: contents.of_probe(probe) for probe in probes}
        if not any(map(len, rows.values())):
            names = " or ".join(f"MMS{probe}" for probe in probes)
            raise LabelerError(f"{path} has no labels for {names}")
        remarks = [f"{path.name}: {remark}" for remark in contents.remarks]
        return cls(rows, contents.provenance, contents.classes, contents.simulated, remarks)

    def at(self, probe: int, samples: Samples) -> tuple[Codes, Array]:
        """The code and the provenance number of each sample."""
        return labels_at(self.intervals.get(probe, NO_INTERVALS), samples.centre[:])

    def answers_at(self, probe: int, samples: Samples) -> Codes:
        """The audit's answer for each sample that has one."""
        codes = np.full(len(samples), UNLABELLED, np.int8)
        for whose, time, code in self.answers:
            if whose == probe and (sample := samples.at(time)) is not None:
                codes[sample] = code
        return codes

    def on_days(self, days: Array, *, keep: bool = True) -> LabelSet:
        """Only the labels of some UTC days, or without `keep`, only the others."""
        chosen = intervals(
            utc.from_datetime64(days), utc.from_datetime64(days + utc.CALENDAR_DAY), 0
        )
        cuts = (
            without(intervals(np.array([0]), np.array([utc.LATEST]), 0), chosen) if keep else chosen
        )
        answers = [
            row for row in self.answers if not len(cuts[overlapping(cuts, row[1], row[1] + 1)])
        ]
        kept = {probe: without(rows, cuts) for probe, rows in self.intervals.items()}
        return replace(self, intervals=kept, answers=answers)

    def ion_files(
        self, archive: Archive, start: int = utc.EARLIEST, stop: int = utc.LATEST
    ) -> Archive:
        """Those that may hold samples which are labelled, and in the range."""

        def wanted(file: DataFile) -> bool:
            if file.product == FGM or file.probe not in self.intervals:
                return False
            span = max(start, file.start - utc.MINUTE), min(stop, file.latest)
            rows = self.intervals[file.probe]
            return span[0] < span[1] and len(rows[overlapping(rows, *span)]) > 0

        return replace(archive, files=tuple(filter(wanted, archive.files)))
