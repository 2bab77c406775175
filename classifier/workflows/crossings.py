"""Finding crossings in a project, in data files or in files of predictions."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Final

import numpy as np

from classifier.models.catalogue import choose
from classifier.prediction.batch import Batch
from classifier.prediction.monthly import months_in
from classifier.workflows.prediction_files import joined_files
from classifier.workflows.proposals import MARGIN, propose_range
from labeler import utc
from labeler.archive.files import Archive, scan
from labeler.archive.timeline import Timeline, load_timeline
from labeler.arrays import Epochs
from labeler.crossings.events import is_enough, related
from labeler.crossings.observed import Observed
from labeler.crossings.records import Search
from labeler.crossings.search import search_samples
from labeler.crossings.transients import proposing_transients
from labeler.errors import LabelerError, Problem, listed
from labeler.exchange.contents import Contents
from labeler.exchange.reading import read_labels
from labeler.predictions.proposals import propose
from labeler.progress import Progress, no_progress
from labeler.project.project import Project, is_project
from labeler.review.project_crossings import search_timeline
from labeler.selection.coverage import nothing_found

_WIDER: Final = 25 * utc.MINUTE
"""Beyond the proposals' own margin: windows reach other crossings, and those reach transients."""
_LONGEST_STEP: Final = 7 * utc.DAY
_SAMPLES_AN_HOUR: Final = 800
_Search = Callable[[int, int, int], Search]
"""From a spacecraft, a start and a stop to a search that is right within them."""


def visit_length(seconds: float) -> int:
    """A shortest visit as it is typed."""
    if not 0 <= seconds <= utc.DAY / utc.SECOND:
        raise LabelerError("the shortest visit is in seconds, from 0 to 86,400")
    return round(seconds * utc.SECOND)


@dataclass
class Searcher:
    """Searches a range, and gathers the problems of the files that it meets."""

    start: int = utc.EARLIEST
    stop: int = utc.LATEST
    probe: int | None = None
    model: str | None = None
    progress: Progress = no_progress
    shortest_visit: int = 0
    problems: list[Problem] = field(default_factory=list)
    _step: tuple[float, float] = (0, 1)
    """Where in the whole progress the present month begins, and its share."""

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
        return self._classified(project.archive(), project)

    def data(self, everything: Archive) -> Search:
        """From the model alone."""
        return self._classified(everything, None)

    def _classified(self, everything: Archive, project: Project | None) -> Search:
        self.problems += everything.problems
        wanted = everything.select(self.probe, self.start, self.stop)
        if not wanted.ion_slots:
            raise nothing_found(everything, self.probe, self.start, self.stop)
        choice = choose(self.model, project)
        simulated = project.simulated if project else Batch.plan(wanted, choice).simulated

        def search(probe: int, start: int, stop: int) -> Search:
            span = start - _WIDER, stop + _WIDER
            proposed = propose_range(
                project, everything, probe, span, choice, self._report, simulated=simulated
            )
            self.problems += proposed.problems
            burst = self._burst(everything, probe, start, stop, proposed.timeline.simulated)
            timeline = replace(proposed.timeline, burst=burst)
            return search_timeline(timeline, proposed.proposals, project)

        starts = {n: [s.files[0].start for s in wanted.select(n).ion_slots] for n in wanted.probes}
        return self.by_month(search, starts)

    def files(self, paths: Sequence[Path], context: Archive) -> Search:
        """From files with a row for each sample. `context` gives the measurements."""
        self.problems += context.problems
        if not (read := self._read(paths)):
            raise LabelerError(f"there is nothing to search{listed(self.problems)}")
        simulated = _simulated({bool(contents.simulated) for contents in read.values()})
        starts: dict[int, list[int]] = defaultdict(list)
        for contents in read.values():
            for probe, rows in contents.samples.items():
                starts[probe] += rows.epoch[::_SAMPLES_AN_HOUR].tolist()
        return self.by_month(partial(self._in_lists, read, context, simulated), starts)

    def _months(self, months: Mapping[Path, tuple[int, int, int]], context: Archive) -> Search:
        """From a folder that `classify` wrote, of which only three months are held at once."""
        self.problems += context.problems
        read: dict[Path, Contents] = {}
        kinds: set[bool] = set()

        def search(probe: int, start: int, stop: int) -> Search:
            nonlocal read
            early, late = start - MARGIN - _WIDER, stop + MARGIN + _WIDER
            near = [p for p, (n, a, b) in months.items() if n == probe and a < late and b > early]
            read = {path: read[path] for path in near if path in read}
            read |= self._read([path for path in near if path not in read])
            kinds.update(bool(contents.simulated) for contents in read.values())
            return self._in_lists(read, context, _simulated(kinds), probe, start, stop)

        starts: dict[int, list[int]] = defaultdict(list)
        for probe, start, _ in months.values():
            starts[probe].append(start)
        return self.by_month(search, starts)

    def by_month(self, search: _Search, starts: Mapping[int, Sequence[int]]) -> Search:
        """Search a month at a time. `starts` has times in each month of a spacecraft's data."""
        probes = [probe for probe in sorted(starts) if self.probe in (None, probe)]
        edges = {probe: self._edges(starts[probe]) for probe in probes}
        count, done, whole = sum(len(each) - 1 for each in edges.values()), 0, Search()
        for probe in probes:
            own = Search()
            for start, stop in pairwise(edges[probe]):
                self._step = done / count, 1 / count
                self._report(0, f"MMS{probe}")
                own += search(probe, start, stop).within(start, stop)
                done += 1
            self._step = done / count, 0
            if own.crossings:
                own = self._with_neighbours(partial(search, probe), own)
            first = max((each.event for each in whole.found), default=0) + 1
            whole += related(
                own, self.start, self.stop, shortest_visit=self.shortest_visit, first_event=first
            )
        return whole

    def _edges(self, times: Sequence[int]) -> list[int]:
        """Cuts the range before each month with data but the first."""
        months = np.unique(utc.to_datetime64(np.array(times, np.int64)).astype("M8[M]"))
        cuts = utc.from_datetime64(months[1:]).tolist()
        return [self.start, *(cut for cut in cuts if self.start < cut < self.stop), self.stop]

    def _with_neighbours(self, search: Callable[[int, int], Search], own: Search) -> Search:
        """Look beyond the range, as far as its visits and events reach."""
        whole, known = own, len(self.problems)
        for edge, direction in ((self.start, -1), (self.stop, 1)):
            reached, step = edge, utc.HOUR
            while utc.EARLIEST < reached < utc.LATEST and not is_enough(
                whole, edge, reached + direction, self.shortest_visit
            ):
                start, stop = sorted((reached, reached + direction * step))
                more = search(start, stop).within(start, stop)
                whole = whole + more if direction > 0 else more + whole
                reached, step = reached + direction * step, min(2 * step, _LONGEST_STEP)
        del self.problems[known:]  # They are of files that were not asked for.
        return replace(whole, models=own.models)

    def _report(self, fraction: float, text: str) -> None:
        self.progress(self._step[0] + fraction * self._step[1], text)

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

    def _in_lists(
        self,
        read: Mapping[Path, Contents],
        archive: Archive,
        simulated: bool,
        probe: int,
        start: int,
        stop: int,
    ) -> Search:
        if not (own := {path: each for path, each in read.items() if probe in each.samples}):
            return Search()
        margin = MARGIN + _WIDER
        samples, predictions, labels = joined_files(own, probe, start - margin, stop + margin)
        if not len(samples):
            return Search()
        span = samples.span(slice(None))
        timeline = self._timeline(archive.select(probe, *span), probe, simulated)
        timeline = replace(timeline, burst=self._burst(archive, probe, *span, simulated))
        observed = Observed.of(timeline, samples)
        proposals = proposing_transients(observed, propose(samples, predictions))
        return replace(search_samples(observed, proposals, labels), models=[p.name for p in own])

    def _burst(
        self, archive: Archive, probe: int, start: int, stop: int, simulated: bool
    ) -> tuple[Epochs, Epochs]:
        """Coverage is judged by the day, so it takes the burst files of the days around."""
        files = archive.select(probe, start - utc.DAY, stop + utc.DAY).files
        return self._timeline(Archive(tuple(f for f in files if f.burst)), probe, simulated).burst

    def _timeline(self, archive: Archive, probe: int, simulated: bool) -> Timeline:
        timeline = load_timeline(archive, probe, simulated=simulated, progress=self._report)
        self.problems += timeline.archive.problems
        return timeline


def _simulated(kinds: set[bool]) -> bool:
    if len(kinds) > 1:
        raise LabelerError("some of these files are of simulated data, and some of real data")
    return True in kinds
