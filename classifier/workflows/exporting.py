"""Exporting a project. It lives here because label files carry its model's probabilities."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Final

import numpy as np

from classifier.models.catalogue import choose
from classifier.prediction.joining import cached_predictions
from classifier.training.sampling import balanced
from classifier.workflows.crossings import Searcher
from labeler import utc
from labeler.archive.samples import Samples
from labeler.archive.timeline import Timeline
from labeler.classes import UNLABELLED
from labeler.crossings.tables import companions
from labeler.errors import LabelerError, Problem, option
from labeler.exchange.formats.dataset import dataset_files, write_dataset
from labeler.exchange.formats.istp import write_label_cdf
from labeler.exchange.formats.lists import write_crossings, write_intervals
from labeler.exchange.formats.paper import MONTH_NAME, write_paper_cdf, write_paper_months
from labeler.exchange.label_kinds import ALL_LABELS, ORIGINS, parse_kinds
from labeler.exchange.output_formats import LISTS, Format, choose_format
from labeler.exchange.splits import SPLITS, describe_split, split_by_day
from labeler.exchange.stored import contents_of, ion_timeline
from labeler.exchange.table import LabelTable
from labeler.labels.intervals import clipped, intervals, length, outside_gaps, touched
from labeler.output import check_output
from labeler.predictions.predictions import Predictions
from labeler.progress import Progress, no_progress
from labeler.project import backups
from labeler.project.project import FILE_NAME, Project
from labeler.project.reserved_days import is_reserved
from labeler.selection.coverage import nothing_found
from labeler.words import counted

BALANCED_FRACTION: Final = 1 / 8
"""Of the samples that are not UNK, as in the paper."""
USUAL_SPLIT: Final = (70.0, 15.0, 15.0)


@dataclass(frozen=True)
class Export:
    """What to write."""

    output: Path
    format: str | None = None
    """By default, the one that the output's suffix stands for."""
    start: int = utc.EARLIEST
    stop: int = utc.LATEST
    probe: int | None = None
    labels: str = ALL_LABELS
    """Any of painted, accepted, imported and checked, with commas between."""
    overwrite: bool = False
    crossings: bool = False
    """In a list: the crossings, in place of the intervals."""
    keep_gaps: bool = False
    """In a list: the intervals as they are stored, across gaps in the data."""
    balanced: bool = False
    split: Sequence[float] = USUAL_SPLIT
    seed: int = 0
    """These three are for a dataset."""


@dataclass
class Exported:
    files: list[Path] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    """What was written, and then anything else that is worth knowing."""
    problems: list[Problem] = field(default_factory=list)


def export(project: Project, wanted: Export, progress: Progress = no_progress) -> Exported:
    """It only reads the project, so another process may be editing it."""
    format = check(project, wanted)
    run = _Run(project, wanted, progress)
    if wanted.crossings:
        run.crossings()
    elif format in LISTS:
        run.intervals()
    else:
        {Format.ISTP: run.istp, Format.PAPER: run.paper, Format.DATASET: run.dataset}[format]()
    return run.done


def check(project: Project, wanted: Export) -> Format:
    """Refuse what can be refused before any work is done."""
    among = LISTS if wanted.crossings else tuple(Format)
    format = choose_format(wanted.output, wanted.format, among)
    if wanted.balanced and format is not Format.DATASET:
        raise LabelerError(f"only a dataset can be balanced; add {option('format', 'dataset')}")
    if wanted.seed < 0:
        raise LabelerError(f"{option('seed')} cannot be negative")
    kinds = parse_kinds(wanted.labels)
    if wanted.crossings and not kinds.issuperset(ORIGINS):
        raise LabelerError(f"crossings are found in all the labels; leave out {option('labels')}")
    output = wanted.output
    try:
        _refuse_own_files(output, project)
        if format is not Format.PAPER or not _is_folder(output):
            check_output(output, wanted.overwrite)
        elif output.is_file():
            raise LabelerError(f"{output} is a file; name a folder, or a .cdf file")
    except OSError as error:
        raise LabelerError(f"{output} cannot be written: {error.strerror}") from None
    return format


def replaced_by(wanted: Export) -> list[Path]:
    """The existing files that the export may replace."""
    output, format = wanted.output, choose_format(wanted.output, wanted.format)
    if format is Format.DATASET:
        return dataset_files(output)
    if format is Format.PAPER and _is_folder(output):
        return sorted(output.glob(MONTH_NAME.format("*")))
    beside = companions(output) if wanted.crossings and format is Format.CSV else ()
    return [each for each in (output, *beside) if each.exists()]


def parse_split(text: str) -> list[float]:
    parts = re.split(r"\s*[/,:]\s*", text.strip())
    numbers = [float(each) for each in parts if re.fullmatch(r"\d{1,6}(\.\d+)?", each)]
    if not len(numbers) == len(parts) == len(SPLITS) or not sum(numbers):
        raise LabelerError("the split is three numbers for training, validation and test: 70/15/15")
    return numbers


def _refuse_own_files(output: Path, project: Project) -> None:
    """Not even `overwrite` replaces what a project keeps for itself."""
    real, own = output.resolve(), project.database.path.resolve()
    kept = [
        own,
        own.with_name("editor.lock"),
        *(each.resolve() for each in backups.backups_of(own)),
    ]
    if real in kept or real.name.lower().startswith(FILE_NAME):
        raise LabelerError(f"{output} is a project's own file; choose another name")


def _is_folder(path: Path) -> bool:
    return path.is_dir() or not path.suffix


class _Run:
    def __init__(self, project: Project, wanted: Export, progress: Progress) -> None:
        self.project, self.wanted, self.progress = project, wanted, progress
        self.done = Exported()
        self.span = wanted.start, wanted.stop
        self.labels = contents_of(project, wanted.probe, *self.span, wanted.labels)
        if project.hides_data:
            self._keep_shown()

    def _keep_shown(self) -> None:
        """Drop the labels and notes that lie on no data that the window shows."""
        kept, notes = {}, []
        for probe in self.labels.probes:
            shown = intervals(*self._timeline(probe, *self.span).samples.stretches, 0)
            if not len(shown):
                continue
            rows = clipped(self.labels.of_probe(probe), shown["start"][0], shown["stop"][-1])
            if len(rows := rows[touched(rows, shown)]):
                kept[probe] = rows
            own = (note for note in self.labels.notes if note.probe == probe)
            notes += [note for note in own if len(clipped(shown, note.start, note.stop))]
        self.labels = replace(self.labels, intervals=kept, notes=notes)

    def _timeline(self, probe: int, start: int, stop: int, *, field: bool = False) -> Timeline:
        load = Project.timeline if field else ion_timeline
        timeline = load(self.project, probe, start, stop, self.progress)
        self.done.problems += timeline.archive.problems
        if len(timeline.samples):
            self.labels = replace(self.labels, simulated=timeline.simulated)
        return timeline

    def _predictions(self, timeline: Timeline) -> Predictions:
        try:
            choice = choose(None, self.project)
        except LabelerError as error:
            self.done.lines.append(f"There are no probabilities: {error}")
            return Predictions.on(timeline.samples)
        where = self.project.archive(), timeline.probe, timeline.samples
        return cached_predictions(*where, choice, self.labels.classes, timeline.simulated)

    def _table(
        self, *, predicted: bool = True, field: bool = False
    ) -> tuple[Timeline, slice, LabelTable]:
        probe = self.wanted.probe or self.project.only_probe()
        timeline = self._timeline(probe, *self.span, field=field)
        part = timeline.samples.within(*self.span)
        if part.start == part.stop:
            raise nothing_found(
                replace(self.project.archive(), problems=timeline.archive.problems),
                probe,
                *self.span,
            )
        predictions = self._predictions(timeline) if predicted else Predictions.on(timeline.samples)
        table = LabelTable.labelled(self.project, timeline, predictions, part, self.wanted.labels)
        return (
            timeline,
            part,
            replace(table, notes=[n for n in self.labels.notes if n.probe == probe]),
        )

    def _wrote(self, files: list[Path], what: str) -> None:
        where = files[0] if len(files) == 1 else f"{len(files)} files in {files[0].parent}"
        kind = " of SIMULATED data" if self.labels.simulated else ""
        self.done.files = files
        self.done.lines.insert(0, f"Wrote {what}{kind} to {where}")

    def istp(self) -> None:
        _, _, table = self._table()
        write_label_cdf(self.wanted.output, table, overwrite=self.wanted.overwrite)
        labelled = np.count_nonzero(table.codes != UNLABELLED)
        self._wrote(
            [self.wanted.output], f"{counted(len(table.epoch), 'sample')} ({labelled:,} labelled)"
        )

    def paper(self) -> None:
        _, _, table = self._table(predicted=False)
        output, overwrite = self.wanted.output, self.wanted.overwrite
        if _is_folder(output):
            counts = write_paper_months(output, table, overwrite=overwrite)
        else:
            counts = {output: write_paper_cdf(output, table, overwrite=overwrite)}
        written = sum(counts.values())
        if (lacking := int(np.count_nonzero(table.codes != UNLABELLED)) - written) > 0:
            self.done.lines.append(
                f"Left out: {counted(lacking, 'sample')} with no fast-survey record to point to."
            )
        self._wrote(list(counts), counted(written, "labelled sample"))

    def dataset(self) -> None:
        (timeline, part, table), wanted = self._table(field=True), self.wanted
        usable = table.codes != UNLABELLED
        with_distribution = usable & (timeline.dist_file[part] >= 0)
        if not with_distribution.any():
            self.done.lines.append("There are no dis-dist files, so it holds spectra only.")
        elif lacking := int((usable & ~with_distribution).sum()):
            self.done.lines.append(f"Left out: {counted(lacking, 'sample')} with no distribution.")
            usable = with_distribution
        rows = np.flatnonzero(usable)
        if wanted.balanced:
            codes = np.where(usable, table.codes, np.int8(UNLABELLED))
            total = round(np.count_nonzero(codes >= 0) * BALANCED_FRACTION)
            rows = balanced(Samples(table.epoch), codes, total, np.random.default_rng(wanted.seed))
        if not len(rows):
            raise LabelerError(
                "there are no labelled samples for a dataset, so nothing was written"
            )
        table = table.rows(rows)
        split = split_by_day(
            table.epoch, table.codes, wanted.split, is_reserved(self.project, table.epoch)
        )
        files, count, problems = write_dataset(
            wanted.output, table, timeline, rows + part.start, split,
            overwrite=wanted.overwrite, progress=self.progress,
        )  # fmt: skip
        self.done.problems += problems
        self._wrote(files, counted(count, "labelled sample"))
        self.done.lines += describe_split(
            table.epoch, table.codes, split, wanted.split, table.classes
        )

    def intervals(self) -> None:
        masked = dict(self.labels.intervals)
        for probe, rows in self.labels.intervals.items():
            if not self.wanted.keep_gaps:
                timeline = self._timeline(probe, int(rows["start"][0]), int(rows["stop"][-1]))
                masked[probe] = outside_gaps(rows, timeline.samples)
            if cut := length(rows) - length(masked[probe]):
                self.done.lines.append(
                    f"Left out: {utc.duration(cut)} in gaps of MMS{probe}'s data."
                )
        labels, wanted = replace(self.labels, intervals=masked), self.wanted
        write_intervals(wanted.output, labels, wanted.format, overwrite=wanted.overwrite)
        self._wrote([wanted.output], counted(labels.interval_count, "interval"))

    def crossings(self) -> None:
        wanted = self.wanted
        searcher = Searcher(*self.span, wanted.probe, progress=self.progress)
        search = searcher.project(self.project)
        self.done.problems += searcher.problems
        self.labels = replace(self.labels, simulated=search.simulated)
        if not search.searched:
            raise LabelerError("there are no labelled or predicted samples to find crossings in")
        write_crossings(wanted.output, search, wanted.format, overwrite=wanted.overwrite)
        self._wrote([wanted.output], counted(len(search.crossings), "crossing"))
