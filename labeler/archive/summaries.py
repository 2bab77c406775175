"""What the timeline needs from each file, read once and then kept in the cache."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Final

import numpy as np
from deflate import crc32

from labeler import cache, utc
from labeler.archive.cdf import Damaged, Unreadable
from labeler.archive.fgm import read_field
from labeler.archive.field_means import SecondSums
from labeler.archive.files import DIST, DataFile, IonSlot
from labeler.archive.fpi import IonFile
from labeler.archive.levels import COARSE_BIN_BITS, flux_peaks
from labeler.archive.samples import Samples, merge_epochs
from labeler.arrays import Array, Epochs, Floats, Indices, Mask, runs
from labeler.errors import Problem
from labeler.ions import CHANNELS
from labeler.output import WriteError

FIELD_BIN_BITS: Final = 32
"""The field's envelope is kept in coarse bins, and in fine ones of 2^32 ns, about a sample."""
VECTOR: Final = np.dtype([("epoch", np.int64), ("field_nt", np.float32, 4)])

Source = IonSlot | DataFile
"""What one summary is made from: an ion slot, or an FGM file."""


def _empty(dtype: type, *shape: int) -> Any:
    return field(default_factory=lambda: np.empty((0, *shape), dtype))


@dataclass(frozen=True)
class Summary:
    """What a timeline is joined from. The rest of its entry is read by `LargeArrays`."""

    epoch: Epochs = _empty(np.int64)
    simulated: bool = False
    causes: Array = _empty(str, 2)
    """Rows of (file name, what is wrong with it)."""
    io_failed: bool = False
    """A file was out of reach, so this is not cached, and another try may give more."""
    uncached: Mapping[str, Array] = field(default_factory=dict)
    """The large arrays, if the cache did not take them."""

    def problems(self, source: Source) -> list[Problem]:
        paths = {file.path.name: file.path for file in files_of(source)}
        return [Problem(paths[name], str(cause)) for name, cause in self.causes]


@dataclass(frozen=True)
class IonSummary(Summary):
    """Its large arrays are `flux`, `moments` and `flags`."""

    tables_ev: Floats = _empty(np.float32, CHANNELS)
    """The distinct energy tables."""
    table: Array = _empty(np.int32)
    dist_epoch: Epochs = _empty(np.int64)
    """The samples of the distribution file."""
    computed: Mask = _empty(np.bool_)
    """True where the moments were computed from the distribution."""
    peak_first: Indices = _empty(np.intp)
    peak_levels: Array = _empty(np.uint8, CHANNELS)
    """As `flux_peaks` gives them."""


@dataclass(frozen=True)
class FieldSummary(Summary):
    """`epoch` is the first vector's time in each coarse bin.

    Its large arrays are `bin_epoch` and `bin_envelope`, which are the same for the fine bins. The
    vectors lie in a file of their own.
    """

    envelope: Floats = _empty(np.float32, 8)
    """Minus the minimum, then the maximum, of x, y, z and magnitude: one reduction serves both."""
    stretches: Epochs = _empty(np.int64, 2)
    """Starts and stops of the unbroken stretches, judged by the file's own cadence."""
    frame: str = ""
    position_epoch: Epochs = _empty(np.int64)
    position_km: Floats = _empty(np.float32, 3)
    last_bin: int = 0
    """The first vector's time in the last fine bin."""


Large = dict[str, Array]


def files_of(source: Source) -> list[DataFile]:
    return source.files if isinstance(source, IonSlot) else [source]


def _entry(source: Source) -> Path:
    return cache.entry("summaries", *(file.identity for file in files_of(source)))


def _vectors_entry(file: DataFile) -> Path:
    return cache.entry("summaries", file.identity, suffix=".npy")


def is_cached(source: Source) -> bool:
    return _entry(source).exists()


def _from_cache[S: Summary](kind: type[S], source: Source) -> S | None:
    stored = cache.load(_entry(source), [f.name for f in fields(kind) if f.name != "uncached"])
    values: dict[str, Any] = {k: v.item() if v.ndim == 0 else v for k, v in (stored or {}).items()}
    return kind(**values) if stored else None


def _into_cache[S: Summary](source: Source, summary: S, large: Large) -> S:
    if not summary.io_failed:
        with suppress(WriteError):  # With no room for a cache, data still open.
            small = {name: value for name, value in vars(summary).items() if name != "uncached"}
            cache.save(_entry(source), small | large)
            return summary
    return replace(summary, uncached=large)


class LargeArrays:
    """Reads a summary's large arrays, without keeping the summary in memory."""

    def __init__(self, source: Source, summary: Summary) -> None:
        self._source, self._uncached = source, summary.uncached
        self._times = crc32(np.ascontiguousarray(summary.epoch).data)

    def read(self, *names: str) -> Mapping[str, Array] | None:
        """A lost or damaged cache entry is made again.

        None if that fails, because the file has gone or changed since it was summarised.
        """
        source = self._source
        if found := self._uncached or cache.load(_entry(source), names):
            return found
        again: Summary
        if isinstance(source, IonSlot):
            again, large = _summarise_ions(source)
        else:
            again, large = _summarise_field(source, False)
        if LargeArrays(source, again)._times != self._times:
            return None
        _into_cache(source, again, large)
        return large


def summarise(source: Source) -> Summary:
    return ion_summary(source) if isinstance(source, IonSlot) else field_summary(source)


def ion_summary(slot: IonSlot) -> IonSummary:
    return _from_cache(IonSummary, slot) or _into_cache(slot, *_summarise_ions(slot))


def field_summary(file: DataFile, *, keep_vectors: bool = True) -> FieldSummary:
    """`keep_vectors` also caches the single vectors, so that they can be drawn at once."""
    stored = _from_cache(FieldSummary, file)
    return stored or _into_cache(file, *_summarise_field(file, keep_vectors))


def second_sums(file: DataFile) -> SecondSums:
    """Those of a summarised file. Raises `Unreadable` as `field_vectors` does."""
    if stored := cache.load(_sums_entry(file), SecondSums):
        return SecondSums(**stored)
    record = read_field(file)
    return _keep_sums(file, record.epoch, record.field_nt)


def _sums_entry(file: DataFile) -> Path:
    return cache.entry("summaries", file.identity, "second sums")


def _keep_sums(file: DataFile, epoch: Epochs, field_nt: Floats) -> SecondSums:
    sums = SecondSums.of(epoch, field_nt)
    with suppress(WriteError):
        cache.save(_sums_entry(file), vars(sums))
    return sums


def field_vectors(file: DataFile) -> Array:
    """Every good vector of a summarised file, as `VECTOR` rows mapped from the cache.

    Raises `Unreadable` if the cache has dropped them and the file is out of reach.
    """
    try:
        return _mapped_vectors(file)
    except Exception:  # It was dropped, or its header is damaged and may raise anything.
        record = read_field(file)
        vectors = _keep_vectors(file, record.epoch, record.field_nt)
    with suppress(OSError, ValueError, EOFError):  # A day of them in memory would be 33 MB.
        return _mapped_vectors(file)
    return vectors


def _mapped_vectors(file: DataFile) -> Array:
    return np.asarray(np.load(_vectors_entry(file), mmap_mode="r"))


def _keep_vectors(file: DataFile, epoch: Epochs, field_nt: Floats) -> Array:
    vectors = np.empty(len(epoch), VECTOR)
    vectors["epoch"], vectors["field_nt"] = epoch, field_nt
    with suppress(WriteError), cache.writing(_vectors_entry(file)) as scratch:
        np.save(scratch, vectors)
    return vectors


def _causes(rows: list[tuple[DataFile, str]]) -> Array:
    return np.array([(file.path.name, cause) for file, cause in rows], str).reshape(-1, 2)


def _summarise_ions(slot: IonSlot) -> tuple[IonSummary, Large]:
    causes: list[tuple[DataFile, str]] = []
    parts: list[tuple[Epochs, Floats, Floats, Floats, Mask]] = []
    flagged: list[tuple[Epochs, Array]] = []
    dist_epoch, simulated, io_failed = np.empty(0, np.int64), False, False
    for file in reversed(slot.files):
        try:
            with IonFile(file) as ions:
                raised = ions.flags()
                # Inflating distributions is slow, and needless where the moments file has it all.
                covered = parts and len(Samples(ions.epoch).matching(parts[0][0])[0]) == len(ions)
                if not covered:
                    spectra, moments = ions.spectra_and_moments()
                    computed = np.full(len(ions), file.product == DIST)
                    parts.append((ions.epoch, ions.energy_ev, spectra.flux, moments, computed))
        except Unreadable as error:
            causes.append((file, error.cause))
            io_failed |= not isinstance(error, Damaged)
            continue
        causes += [(file, cause) for cause in ions.problems]
        simulated |= ions.simulated
        flagged.append((ions.epoch, raised))
        if file.product == DIST:
            dist_epoch = ions.epoch
    if not parts:
        return IonSummary(causes=_causes(causes), io_failed=io_failed), {}
    epochs, *columns = zip(*parts, strict=True)
    epoch, chosen = merge_epochs(epochs, [False] * len(parts))
    energy, flux, moments, computed = (np.concatenate(column)[chosen] for column in columns)
    tables, table = distinct_rows(np.nan_to_num(energy))
    flags = np.zeros(len(epoch), np.uint32)
    for times, raised in flagged:
        here, there = Samples(epoch).matching(times)
        flags[here] |= raised[there]
    about = epoch, simulated, _causes(causes), io_failed
    peaks, table = flux_peaks(epoch, table, flux), table.astype(np.min_scalar_type(len(tables)))
    summary = IonSummary(*about, {}, tables, table, dist_epoch, computed, *peaks)
    return summary, {"flux": flux, "moments": moments, "flags": flags}


def distinct_rows(rows: Floats) -> tuple[Floats, Array]:
    """The distinct rows, and each row's index among them. Quick where neighbours are equal."""
    changes = np.append(True, (rows[1:] != rows[:-1]).any(axis=1))[: len(rows)]
    distinct, index = np.unique(rows[changes], axis=0, return_inverse=True)
    return distinct, index.ravel()[np.cumsum(changes) - 1].astype(np.int32)


def _summarise_field(file: DataFile, keep_vectors: bool) -> tuple[FieldSummary, Large]:
    try:
        record = read_field(file)
    except Unreadable as error:
        causes = _causes([(file, error.cause)])
        return FieldSummary(causes=causes, io_failed=not isinstance(error, Damaged)), {}
    epoch, field_nt = record.epoch, record.field_nt
    if not len(epoch):
        return FieldSummary(causes=_causes([(file, "every vector in it is fill or flagged")])), {}
    _keep_sums(file, epoch, field_nt)
    if keep_vectors:
        _keep_vectors(file, epoch, field_nt)
    bins, _ = runs(epoch >> FIELD_BIN_BITS)
    low, high = np.minimum.reduceat(field_nt, bins), np.maximum.reduceat(field_nt, bins)
    steps = np.diff(epoch)
    cadence = int(np.median(steps[:: len(steps) // 1000 + 1])) if len(steps) else utc.SECOND
    # Survey files mix 8 and 16 vectors a second, so twice the usual step is no gap yet.
    first, stop = runs(np.zeros(len(epoch), bool), np.append(True, steps > 2.5 * cadence))
    bin_epoch, envelope = epoch[bins], np.hstack([-low, high])
    coarse, _ = runs(bin_epoch >> COARSE_BIN_BITS)
    summary = FieldSummary(
        epoch=bin_epoch[coarse],
        simulated=record.simulated,
        causes=_causes([(file, cause) for cause in record.problems]),
        envelope=np.fmax.reduceat(envelope, coarse),
        stretches=np.column_stack([epoch[first], epoch[stop - 1] + 5 * cadence // 2]),
        frame=record.frame,
        position_epoch=record.position_epoch,
        position_km=record.position_km,
        last_bin=int(bin_epoch[-1]),
    )
    return summary, {"bin_epoch": bin_epoch, "bin_envelope": envelope}
