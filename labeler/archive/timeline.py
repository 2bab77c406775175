"""Everything that one spacecraft measured, joined from the summaries of its files."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, starmap

import numpy as np

from labeler.archive.field import Field, Reader
from labeler.archive.files import Archive, DataFile, IonSlot
from labeler.archive.fpi import MOMENTS, IonFile
from labeler.archive.levels import flux_peaks
from labeler.archive.samples import Samples, merge_epochs
from labeler.archive.summaries import (
    FieldSummary,
    IonSummary,
    LargeArrays,
    Source,
    Summary,
    distinct_rows,
    files_of,
    summarise,
)
from labeler.arrays import Array, Epochs, Floats, Indices, Mask, runs, union
from labeler.errors import Problem
from labeler.ions import CHANNELS, SAMPLE_NS, Distributions, Spectra, in_solar_wind_mode
from labeler.lazy_rows import LazyRows, Table, blocks
from labeler.progress import Progress, no_progress


@dataclass(frozen=True)
class Timeline:
    """Arrays have a row for each of `samples`. All that is large stays on disk."""

    probe: int
    samples: Samples
    tables_ev: Floats
    table: Array
    flux: Table
    moments: Table
    """Columns as in `labeler.archive.fpi.MOMENTS`."""
    computed: Mask
    """True where no moments file has the sample, so its moments come from `compute_moments`."""
    flags: Table
    """FPI's quality flags, as in `labeler.archive.flags`."""
    dist_files: list[DataFile]
    dist_file: Array
    """Index into `dist_files`, or -1 for a sample that has no distribution."""
    dist_sample: Array
    """The sample's number within that file."""
    burst: tuple[Epochs, Epochs]
    """Starts and stops of the stretches that burst files cover."""
    field: Field
    archive: Archive
    """The files that gave data, and the problems of all that were tried."""
    simulated: bool
    peaks: tuple[Indices, Array]
    """As `flux_peaks` gives them."""
    _pieces: _Pieces

    @property
    def extent(self) -> tuple[int, int] | None:
        """First and last time of the ion data, or of the field where there is nothing else."""
        starts, stops = self.samples.stretches if len(self.samples) else self.field.stretches
        return (int(starts[0]), int(stops[-1])) if len(starts) else None

    @cached_property
    def field_means(self) -> LazyRows:
        return self.field.means_by_day(self.samples)

    def spectra(self, chosen: slice | Indices = slice(None)) -> Spectra:
        energy = self.tables_ev[self.table[chosen]]
        return Spectra(self.samples.epoch[chosen], energy, self.flux[chosen])

    def solar_wind_mode(self, chosen: slice | Indices = slice(None)) -> Mask:
        """True for samples that FPI measured in its solar-wind mode."""
        return in_solar_wind_mode(self.tables_ev)[self.table[chosen]]

    def cached(
        self,
        kind: str,
        identity: Sequence[str],
        part: slice,
        compute: Callable[[], dict[str, Array]],
    ) -> Reader:
        """As `Field.cached`, for arrays that also depend on the ions of some samples."""
        pieces, epoch = self._pieces, self.samples.epoch[part]
        if not (files := pieces.identities(part)):
            return lambda *_: compute()
        return self.field.cached(
            kind, (*identity, *files), epoch, 0, compute, lambda: not pieces.read_failed
        )

    def distributions(self, chosen: Indices) -> Iterator[tuple[Indices, Distributions]]:
        """Those of the rising `chosen` samples that have a distribution, a few at a time."""
        chosen = chosen[self.dist_file[chosen] >= 0]
        for first, stop in zip(*runs(self.dist_file[chosen]), strict=True):
            in_file = chosen[first:stop]
            number, place = self.dist_sample[in_file], np.arange(len(in_file))
            with IonFile(self.dist_files[self.dist_file[in_file[0]]]) as ions:
                for a, b in zip(*runs(number - place, place % 64 == 0), strict=True):
                    yield in_file[a:b], ions.distributions(number[a], number[b - 1] + 1)


def sources_of(archive: Archive) -> list[Source]:
    return sorted([*archive.ion_slots, *archive.field_files], key=lambda s: files_of(s)[0].start)


def nearest_first[S: Source](sources: Iterable[S], start: int, stop: int) -> list[S]:
    """Those that overlap a range, in their order, and then the rest by their distance."""

    def distance(source: Source) -> int:
        file = files_of(source)[0]
        return max(start - file.latest, file.start - stop, 0)

    return sorted(sources, key=distance)


def load_timeline(
    archive: Archive, probe: int, *, simulated: bool | None = None, progress: Progress = no_progress
) -> Timeline:
    """Read one spacecraft's files, through the cache."""
    sources = sources_of(archive.select(probe))
    summaries = {}
    for done, source in enumerate(sources):
        progress(done / len(sources), files_of(source)[0].path.name)
        summaries[source] = summarise(source)
    return join(probe, summaries, archive.problems, simulated, archive.unused)


def join(
    probe: int,
    summaries: Mapping[Source, Summary],
    problems: Iterable[Problem] = (),
    simulated: bool | None = None,
    unused: tuple[Problem, ...] = (),
) -> Timeline:
    """Simulated and real data never mix: real data win unless `simulated` says which to take."""
    problems = [*problems, *(p for s, summary in summaries.items() for p in summary.problems(s))]
    filled = {source: summary for source, summary in summaries.items() if len(summary.epoch)}
    if simulated is None:
        simulated = bool(filled) and all(summary.simulated for summary in filled.values())
    slots: list[tuple[IonSlot, IonSummary]] = []
    fields: list[tuple[DataFile, FieldSummary]] = []
    for source, summary in sorted(filled.items(), key=lambda pair: pair[1].epoch[0]):
        if summary.simulated != simulated:
            problems += [Problem(file.path, mixing(summary.simulated)) for file in files_of(source)]
        elif isinstance(source, IonSlot) and isinstance(summary, IonSummary):
            slots.append((source, summary))
        elif isinstance(source, DataFile) and isinstance(summary, FieldSummary):
            fields.append((source, summary))

    # The first slot with a sample wins: FPI's own moments before ours, whole files before subsets.
    slots.sort(key=lambda pair: (not pair[0].moms, bool(pair[0].files[0].subset_stop)))
    ions = [IonSummary(), *(summary for _, summary in slots)]
    is_burst = [False, *(slot.files[0].burst for slot, _ in slots)]
    epoch, chosen = merge_epochs([summary.epoch for summary in ions], is_burst)
    samples = Samples(epoch)

    pieces = _Pieces(slots, chosen)
    del chosen
    tables, renumbered = distinct_rows(np.concatenate([summary.tables_ev for summary in ions]))
    renumbered = renumbered.astype(np.min_scalar_type(len(tables)))
    offsets = np.cumsum([0, *(len(summary.tables_ev) for summary in ions)])
    taken: list[tuple[Source, Summary]] = [*slots, *fields]
    bursts = [
        (summary.epoch[0], _last_time(summary) + SAMPLE_NS)
        for source, summary in taken
        if files_of(source)[0].burst
    ]
    used = [file for source, _ in taken for file in files_of(source)]
    table = pieces.joined([renumbered[s.table + at] for s, at in zip(ions, offsets, strict=False)])
    flux = pieces.on_demand("flux", np.full(CHANNELS, np.nan, np.float32))
    return Timeline(
        probe,
        samples,
        tables,
        table,
        flux,
        pieces.on_demand("moments", np.full(len(MOMENTS), np.nan, np.float32)),
        pieces.joined([summary.computed for summary in ions]),
        pieces.on_demand("flags", np.zeros((), np.uint32)),
        *_locate_distributions(samples, slots),
        union(*np.array(bursts, np.int64).reshape(-1, 2).T),
        Field(fields),
        Archive(tuple(sorted(used, key=lambda file: file.start)), tuple(problems), unused),
        simulated,
        pieces.peaks(ions, epoch, table, flux),
        pieces,
    )


def _last_time(summary: Summary) -> int:
    return summary.last_bin if isinstance(summary, FieldSummary) else int(summary.epoch[-1])


class _Pieces:
    """The runs of samples that come from one slot each."""

    def __init__(self, slots: list[tuple[IonSlot, IonSummary]], chosen: Indices) -> None:
        """`chosen` is the place of each sample among those of all the slots."""
        offsets = np.cumsum([0, *(len(summary.epoch) for _, summary in slots)])
        begins_slot = np.zeros(offsets[-1], bool)
        begins_slot[offsets[:-1]] = True
        begins = begins_slot[chosen]
        for part in blocks(slice(1, len(chosen))):
            begins[part] |= np.diff(chosen[part.start - 1 : part.stop]) != 1
        begins[:1] = True
        self._bounds = np.append(np.flatnonzero(begins), len(chosen))
        places = chosen[self._bounds[:-1]]
        numbers = np.searchsorted(offsets, places, "right") - 1
        firsts = places - offsets[numbers]
        self._rows = list(
            map(slice, firsts.tolist(), (firsts + np.diff(self._bounds)).tolist(), strict=True)
        )
        self._numbers = numbers.tolist()
        self._slots = [slot for slot, _ in slots]
        self._large = [LargeArrays(*slot) for slot in slots]
        self.read_failed = any(summary.io_failed for _, summary in slots)
        """Whether a file was out of reach."""

    def identities(self, part: slice) -> list[str]:
        """Those of the files that some samples come from."""
        first, stop = np.searchsorted(self._bounds, [part.start + 1, part.stop]).tolist()
        return [
            file.identity for n in self._numbers[first - 1 : stop] for file in self._slots[n].files
        ]

    def joined(self, arrays: list[Array]) -> Array:
        """From an empty array, and then one for each slot."""
        parts = (arrays[n + 1][rows] for n, rows in zip(self._numbers, self._rows, strict=True))
        return np.concatenate([arrays[0], *parts])

    def on_demand(self, name: str, blank: Array) -> LazyRows:
        """One of the summaries' large arrays; `blank` where neither cache nor file still has it."""

        def read(piece: int) -> Array:
            rows = self._rows[piece]
            if found := self._large[self._numbers[piece]].read(name):
                return np.asarray(found[name][rows])
            self.read_failed = True
            return np.broadcast_to(blank, (rows.stop - rows.start, *blank.shape))

        return LazyRows.in_pieces(list(starmap(slice, pairwise(self._bounds))), read, blank[None])

    def peaks(
        self, summaries: list[IonSummary], epoch: Epochs, table: Array, flux: Table
    ) -> tuple[Indices, Array]:
        """From an empty summary, and then one for each slot."""
        parts = [(summaries[0].peak_first, summaries[0].peak_levels)]
        for number, (first, stop) in zip(self._numbers, pairwise(self._bounds), strict=True):
            summary, own = summaries[number + 1], slice(first, stop)
            if stop - first == len(summary.epoch):
                begins, highest = summary.peak_first, summary.peak_levels
            else:
                begins, highest = flux_peaks(epoch[own], table[own], flux[own])
            parts.append((first + begins, highest))
        begins, highest = map(np.concatenate, zip(*parts, strict=True))
        return begins, highest


def mixing(simulated: bool) -> str:
    """Why a file of this kind is left out."""
    kinds = ("simulated", "real") if simulated else ("real", "simulated")
    return "it holds {} data, which is never mixed with {} data".format(*kinds)


def _locate_distributions(
    samples: Samples, slots: list[tuple[IonSlot, IonSummary]]
) -> tuple[list[DataFile], Array, Array]:
    # Fast files come last, so that they win wherever both kinds exist.
    parts = sorted(
        ((slot.dist, summary.dist_epoch) for slot, summary in slots if slot.dist),
        key=lambda part: not part[0].burst,
    )
    nowhere = np.broadcast_to(np.int32(-1), (2, len(samples)))
    dist_file, dist_sample = nowhere.copy() if parts else nowhere
    for number, (_, epoch) in enumerate(parts):
        here, there = samples.matching(epoch)
        dist_file[here], dist_sample[here] = number, there
    return [file for file, _ in parts], dist_file, dist_sample
