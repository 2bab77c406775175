"""What a figure shows, and the ranges of time that its pages cover."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Final

import numpy as np

from labeler import utc
from labeler.archive.timeline import Timeline
from labeler.arrays import Codes, runs
from labeler.classes import RegionClass
from labeler.crossings.records import Crossing, Transient
from labeler.errors import LabelerError
from labeler.panels.catalogue import Panel
from labeler.panels.curves import Curves, curves_of
from labeler.panels.probabilities import MeanProbabilities
from labeler.panels.spectrogram import Spectrogram
from labeler.predictions.predictions import Predictions

SUFFIXES: Final = (".pdf", ".svg", ".png")


@dataclass(frozen=True)
class Subject:
    """`predictions` and `labels` have a row for each of the timeline's samples."""

    timeline: Timeline
    predictions: Predictions
    labels: Codes
    classes: Sequence[RegionClass]
    crossings: Sequence[Crossing]
    panels: Sequence[Panel]
    transients: Sequence[Transient] = ()

    @cached_property
    def curves(self) -> dict[str, Curves]:
        return curves_of(self.panels, self.timeline)

    @cached_property
    def spectrogram(self) -> Spectrogram:
        timeline = self.timeline
        spectra = timeline.tables_ev, timeline.table, timeline.flux
        return Spectrogram(timeline.samples, *spectra, mean=True)

    @cached_property
    def probabilities(self) -> MeanProbabilities:
        return MeanProbabilities(self.timeline.samples, self.predictions)

    @cached_property
    def network_probabilities(self) -> MeanProbabilities:
        return MeanProbabilities(self.timeline.samples, self.predictions.alone)


@dataclass(frozen=True)
class Page:
    start: int
    stop: int
    name: str = ""
    """What tells its file from the others'."""


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise LabelerError(f"{path}: a figure's name must end in one of {', '.join(SUFFIXES)}")


def one_page(subject: Subject, start: int, stop: int) -> list[Page]:
    """A range's open ends are closed where the samples end. No page if it holds none."""
    samples = subject.timeline.samples
    if (part := samples.touching(start, stop - 1)).stop == part.start:
        return []
    first, last = samples.span(part)
    return [Page(first if start == utc.EARLIEST else start, last if stop == utc.LATEST else stop)]


def page_a_day(subject: Subject, start: int, stop: int) -> list[Page]:
    """Each UTC day that has samples, from its first to its last."""
    samples = subject.timeline.samples
    part = samples.within(start, stop)
    days = utc.days(samples.centre[part])
    return [
        Page(*samples.span(slice(part.start + first, part.start + end)), str(days[first]))
        for first, end in zip(*runs(days), strict=True)
    ]


def page_a_crossing(subject: Subject, start: int, stop: int, margin: int) -> list[Page]:
    """`margin` on either side of each crossing."""
    times = np.unique([each.time for each in subject.crossings if start <= each.time < stop])
    return [
        Page(time - margin, time + margin, utc.iso(time).replace(":", ""))
        for time in times.tolist()
    ]
