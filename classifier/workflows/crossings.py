"""Finding crossings in a project, in data files or in files of predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from classifier.models.catalogue import choose
from classifier.prediction.batch import Batch
from classifier.prediction.monthly import months_in
from classifier.workflows.proposals import MARGIN, propose_range
from labeler import utc
from labeler.archive.files import FGM, Archive, scan
from labeler.archive.samples import Samples, merge_epochs
from labeler.archive.timeline import Timeline, load_timeline
from labeler.arrays import Codes
from labeler.classes import REGIONS, UNLABELLED, parent_regions
from labeler.crossings.finding import find_crossings
from labeler.crossings.records import Search
from labeler.errors import LabelerError, Problem, listed
from labeler.exchange.contents import Contents
from labeler.exchange.reading import read_labels
from labeler.labels.intervals import Origin, labels_at
from labeler.predictions.predictions import ModelId, Predictions, judged
from labeler.predictions.proposals import propose
from labeler.progress import Progress, no_progress
from labeler.project.project import Project, is_project
from labeler.selection.coverage import nothing_found


@dataclass
class Searcher:
    """Searches a range, and gathers the problems of the files that it meets."""

    start: int = utc.EARLIEST
    stop: int = utc.LATEST
    probe: int | None = None
    model: str | None = None
    progress: Progress = no_progress
    problems: list[Problem] = field(default_factory=list)

    def _near(self, everything: Archive) -> Archive:
        self.problems += everything.problems
        if not everything.select(self.probe, self.start, self.stop).ion_slots:
            raise nothing_found(everything, self.probe, self.start, self.stop)
        return everything.select(self.probe, self.start - MARGIN, self.stop + MARGIN)

    def _timeline(self, archive: Archive, probe: int, simulated: bool | None) -> Timeline:
        timeline = load_timeline(archive, probe, simulated=simulated, progress=self.progress)
        self.problems += timeline.archive.problems
        return timeline

    def sources(self, paths: Sequence[Path]) -> Search:
        """A project, or data files and folders, or files of predictions with any data beside."""
        # Anything named like an MMS product is left to the scan, which says what it cannot use.
        lists = [path for path in paths if path.is_file() and "_l2_" not in path.name.lower()]
        months: dict[Path, tuple[int, int, int]] = {}
        if any(map(is_project, paths)):
            if len(paths) > 1:
                raise LabelerError("name one project on its own, or else only files and folders")
            with Project(paths[0]) as project:
                archive = project.archive()
                search = self.project(project)
        else:
            archive = scan(path for path in paths if path not in lists)
            for folder in filter(Path.is_dir, paths):
                # A folder with ion files of its own stands for those, which may be newer.
                if (written := months_in(folder)) and not scan([folder]).ion_slots:
                    months |= written
            if lists:
                search = self.files([*lists, *months], archive)
            else:
                search = self._months(months, archive) if months else self.data(archive)
        if search.searched:
            return search
        if named := lists or [path.parent for path in months]:
            raise LabelerError(
                f"{named[0]} has no samples of that range and spacecraft{listed(self.problems)}"
            )
        archive = replace(archive, problems=tuple(self.problems))
        raise nothing_found(archive, self.probe, self.start, self.stop)

    def project(self, project: Project) -> Search:
        """What its window shows, once the range has been predicted."""
        near, choice, search = self._near(project.archive()), choose(self.model, project), Search()
        for probe in near.probes:
            span = self.start, self.stop
            proposed = propose_range(project, near, probe, span, choice, self.progress)
            self.problems += proposed.problems
            search += proposed.crossings()
        return search.within(self.start, self.stop)

    def data(self, everything: Archive) -> Search:
        """From the model alone, a month at a time."""
        archive, search = self._near(everything), Search()
        batch = Batch.plan(archive, choose(self.model), self.start, self.stop)
        wider = []
        for month in batch.months:
            start, stop = month.start - MARGIN, month.stop + MARGIN
            slots = archive.select(month.probe, start, stop).ion_slots
            wider.append(replace(month, start=start, stop=stop, slots=slots))
        run = replace(batch, months=wider).run(progress=self.progress)
        for month, each in zip(batch.months, run, strict=True):
            self.problems += each.problems
            found = self._search(
                month.probe, each.samples, each.predictions, None, archive, batch.simulated
            )
            search += found.within(month.start, month.stop)
        return search

    def files(self, paths: Sequence[Path], context: Archive) -> Search:
        """From files with a row for each sample. `context` gives positions and burst coverage."""
        self.problems += context.problems
        read, search = self._read(paths), Search()
        if not read:
            raise LabelerError(f"there is nothing to search{listed(self.problems)}")
        simulated = _simulated({bool(contents.simulated) for contents in read.values()})
        for probe in sorted({probe for contents in read.values() for probe in contents.samples}):
            if self.probe in (None, probe):
                own = {path: each for path, each in read.items() if probe in each.samples}
                search += self._search(probe, *_joined(own, probe), context, simulated)
        return replace(search.within(self.start, self.stop), models=[p.name for p in read])

    def _months(self, months: Mapping[Path, tuple[int, int, int]], context: Archive) -> Search:
        """From a folder that `classify` wrote, a month at a time, so that a mission fits."""
        self.problems += context.problems
        spans = sorted(
            (probe, max(start, self.start), min(stop, self.stop))
            for probe, start, stop in set(months.values())
            if self.probe in (None, probe) and start < self.stop and stop > self.start
        )
        read: dict[Path, Contents] = {}
        kinds, search = set(), Search()
        for done, (probe, start, stop) in enumerate(spans):
            self.progress(done / len(spans), f"MMS{probe} {utc.show(start)[:7]}")
            early, late = start - MARGIN, stop + MARGIN
            near = [p for p, (n, a, b) in months.items() if n == probe and a < late and b > early]
            read = {path: read[path] for path in near if path in read}
            read |= self._read([path for path in near if path not in read])
            kinds |= {bool(contents.simulated) for contents in read.values()}
            if own := {path: read[path] for path in read if probe in read[path].samples}:
                joined = _joined(own, probe, early, late)
                found = self._search(probe, *joined, context, _simulated(kinds))
                search += replace(found.within(start, stop), models=[path.name for path in own])
        return search

    def _read(self, paths: Sequence[Path]) -> dict[Path, Contents]:
        read = {}
        for path in paths:
            try:
                each = read_labels(path)
            except LabelerError as error:
                self.problems.append(Problem(path, str(error).removeprefix(str(path)).lstrip(": ")))
                continue
            if not each.samples:
                raise LabelerError(
                    f"{path} has no row for each sample, so its gaps are unknown; "
                    "import it into a project with the data, and search that"
                )
            read[path] = each if all(each.samples) else each.for_probe(self.probe or 1)
        return read

    def _search(
        self,
        probe: int,
        samples: Samples,
        predictions: Predictions,
        labels: Codes | None,
        archive: Archive,
        simulated: bool,
    ) -> Search:
        if not len(samples):
            return Search()
        start, stop = samples.span(slice(None))
        files = archive.select(probe, start - utc.DAY, stop + utc.DAY).files
        wanted = Archive(tuple(file for file in files if file.product == FGM or file.burst))
        context = self._timeline(wanted, probe, simulated)
        return find_crossings(
            probe,
            samples,
            propose(samples, predictions),
            labels,
            field=context.field,
            burst=context.burst,
            simulated=simulated,
        )


def _simulated(kinds: set[bool]) -> bool:
    if len(kinds) > 1:
        raise LabelerError("some of these files are of simulated data, and some of real data")
    return True in kinds


def _joined(
    read: dict[Path, Contents], probe: int, start: int = utc.EARLIEST, stop: int = utc.LATEST
) -> tuple[Samples, Predictions, Codes]:
    """A model's classes give way to its probabilities, where a file has both."""
    probabilities, labels = [], []
    for contents in read.values():
        rows = contents.samples[probe]
        given = rows.probability
        given = np.full((len(rows.epoch), len(REGIONS)), np.nan) if given is None else given
        _, number = labels_at(contents.of_probe(probe), Samples(rows.epoch).centre)
        by_model = np.array([*(p.origin == Origin.PREDICTED for p in contents.provenance), False])
        codes = parent_regions(rows.codes, contents.classes)
        codes[by_model[number] & np.isfinite(given).all(axis=1)] = UNLABELLED
        probabilities.append(given)
        labels.append(codes)
    epochs = [contents.samples[probe].epoch for contents in read.values()]
    epoch, chosen = merge_epochs(epochs, [False] * len(epochs))
    part = Samples(epoch).within(start, stop)
    epoch, chosen = epoch[part], chosen[part]
    probability = np.concatenate(probabilities, dtype=np.float32)[chosen]
    known = (probability >= 0).all(axis=1) & (np.abs(probability.sum(axis=1) - 1) < 0.1)
    probability[~known] = np.nan
    blank = Predictions.on(samples := Samples(epoch))
    predictions = replace(
        blank,
        models=(ModelId("unknown", ""),),
        model=known.astype(np.int8) - 1,
        probability=probability,
        valid=known & judged(probability),
    )
    return samples, predictions, np.concatenate(labels)[chosen]
