"""Classifying an archive a month at a time, so that memory does not grow with the range."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import compress, pairwise

import numpy as np

from classifier.models.catalogue import Choice, choose
from classifier.models.evidence import REACH
from classifier.prediction.field_reader import field_reader
from classifier.prediction.files import Outcome, SlotPredictor, predict_here, problems_of
from classifier.prediction.joining import joined_predictions
from labeler import utc
from labeler.archive.files import Archive, DataFile, IonSlot
from labeler.archive.samples import Samples, merge_epochs
from labeler.archive.summaries import Source, Summary
from labeler.archive.timeline import Timeline, join, mixing
from labeler.arrays import union
from labeler.classes import DEFAULT_CLASSES, RegionClass
from labeler.errors import LabelerError, Problem
from labeler.exchange.table import LabelTable
from labeler.predictions.predictions import Predictions
from labeler.progress import Progress, no_progress
from labeler.project.project import is_simulated
from labeler.selection.selection import Selection


@dataclass(frozen=True)
class Month:
    """One spacecraft's calendar month, cut to the range that was asked for."""

    probe: int
    name: str
    """Such as 2017-11."""
    start: int
    stop: int
    slots: list[IonSlot] = field(compare=False)


@dataclass(frozen=True)
class Classified:
    """A month's samples, each with its prediction. There may be none."""

    month: Month
    samples: Samples
    predictions: Predictions
    files: list[DataFile]
    """Those that gave predictions, or the field."""
    problems: list[Problem]


@dataclass(frozen=True)
class Batch:
    """What is to be classified, and with what."""

    months: list[Month]
    """By spacecraft, and then in time order."""
    choice: Choice
    classes: tuple[RegionClass, ...]
    simulated: bool
    archive: Archive = field(compare=False)
    """With the field, and the files beyond the range."""

    @classmethod
    def of(cls, chosen: Selection, model: str | None) -> Batch:
        if not chosen.archive.ion_slots:
            raise chosen.empty(chosen.archive.problems)
        choice, times = choose(model, chosen.project), (chosen.start, chosen.stop)
        return cls.plan(
            chosen.everything, choice, *times, classes=chosen.classes, simulated=chosen.simulated
        )

    @classmethod
    def plan(
        cls,
        archive: Archive,
        choice: Choice,
        start: int = utc.EARLIEST,
        stop: int = utc.LATEST,
        *,
        classes: Sequence[RegionClass] = DEFAULT_CLASSES,
        simulated: bool | None = None,
        only: Archive | None = None,
    ) -> Batch:
        """Simulated and real data never mix: real data win unless `simulated` says which to take.

        `classes` gain any of the models' own classes that they lack. With `only`, just those files
        are classified, and the rest of the archive is their context.
        """
        wanted = (only or archive).select(None, start, stop)
        slots = wanted.ion_slots
        _check_usable(slots, choice)
        if simulated is None:
            kinds = (is_simulated(Archive(tuple(slot.files))) for slot in slots)
            simulated = False not in kinds
        months = [month for probe in wanted.probes for month in _months(wanted, probe, start, stop)]
        return cls(months, choice, choice.classes(classes), simulated, archive)

    def needed(self, month: Month) -> Archive:
        """The files that decide a month's result: its own, and those that the second stage sees."""
        own = [file for slot in month.slots for file in slot.files]
        if not (self.choice.context and own):
            return Archive(tuple(own))
        spans = np.array([(file.start - utc.MINUTE, file.latest) for file in own])
        first, last = spans.clip(month.start, month.stop).T
        starts, stops = union(first - REACH, last + REACH)
        near = self.archive.select(month.probe, starts[0], stops[-1]).files
        # A file overlaps a span if more spans begin before its end than end before its start.
        begun = np.searchsorted(starts, [file.latest for file in near])
        ended = np.searchsorted(stops, [file.start - utc.MINUTE for file in near], side="right")
        return Archive(tuple(compress(near, begun > ended)))

    def run(
        self, predict: SlotPredictor = predict_here, progress: Progress = no_progress
    ) -> Generator[Classified]:
        """Each month in turn. Work on the next begins before this one is handed over."""
        needed = [self.needed(month) for month in self.months]
        slots = [slot for files in needed for slot in files.ion_slots]
        done = 0
        with (
            field_reader(file for files in needed for file in files.field_files) as read_field,
            closing(predict(slots, self.choice)) as predicted,
        ):
            for month, files in zip(self.months, needed, strict=True):
                fields = {file: read_field(file) for file in files.field_files}
                outcomes = []
                for slot in files.ion_slots:
                    progress(done / len(slots), slot.files[0].path.name)
                    outcomes += next(predicted)
                    done += 1
                summaries: dict[Source, Summary] = {f: job.result() for f, job in fields.items()}
                yield self._joined(
                    month, outcomes, join(month.probe, summaries, (), self.simulated)
                )

    def table(self, each: Classified) -> LabelTable:
        """A month as the label CDF wants it."""
        probe, epoch = each.month.probe, each.samples.epoch
        table = LabelTable.predicted(probe, epoch, each.predictions, each.files, self.simulated)
        return replace(table, classes=self.classes)

    def _joined(self, month: Month, outcomes: list[Outcome], fgm: Timeline) -> Classified:
        problems = [problem for outcome in outcomes for problem in problems_of(outcome)]
        parts = []
        for outcome in outcomes:
            if isinstance(outcome, Problem):
                continue
            file, _, part = outcome
            if part.simulated == self.simulated:
                parts.append(outcome)
            else:
                problems.append(Problem(file.path, mixing(part.simulated)))
        files = [file for file, _, _ in parts]
        own = {file.path.name for slot in month.slots for file in slot.files}
        asked = [(file.burst, part.epoch) for file, _, part in parts if file.path.name in own]
        epoch, _ = merge_epochs([epoch for _, epoch in asked], [burst for burst, _ in asked])
        samples = Samples(epoch[Samples(epoch).within(month.start, month.stop)])
        predictions = joined_predictions(samples, parts, fgm.field, self.choice, self.classes)
        problems += fgm.archive.problems
        return Classified(month, samples, predictions, [*files, *fgm.archive.files], problems)


def _check_usable(slots: list[IonSlot], choice: Choice) -> None:
    if not slots:
        raise LabelerError("There are no FPI ion files (dis-dist or dis-moms) to classify.")
    if not any(map(choice.candidates, slots)):
        raise LabelerError(
            f"The model '{choice.for_distributions.name}' needs distributions (dis-dist), and "
            "there are only moments files. The model 'spectrum' can classify those."
        )


def calendar_months(first: int, last: int) -> dict[str, tuple[int, int]]:
    """The start and stop of each month from that of one time to that of another, by its name."""
    earliest, latest = utc.to_datetime64([first, last]).astype("M8[M]")
    names = np.arange(earliest, latest + 2 * utc.CALENDAR_MONTH)
    return dict(zip(map(str, names), pairwise(utc.from_datetime64(names).tolist()), strict=False))


def _months(archive: Archive, probe: int, start: int, stop: int) -> list[Month]:
    months = calendar_months(archive.files[0].start - utc.DAY, archive.files[-1].start + utc.DAY)
    spans = ((name, max(begin, start), min(end, stop)) for name, (begin, end) in months.items())
    return [
        Month(probe, name, begin, end, slots)
        for name, begin, end in spans
        if begin < end and (slots := archive.select(probe, begin, end).ion_slots)
    ]
