"""Reading FPI ion files as 4.5 s samples."""

from collections.abc import Callable
from contextlib import suppress
from typing import Final

import numpy as np

from labeler import utc
from labeler.archive.cdf import CdfFile, Damaged, Unreadable
from labeler.archive.files import DIST, DataFile
from labeler.archive.flags import DIST_SHIFT, REPORTED
from labeler.archive.moments import moments_from_sums
from labeler.archive.records import usable_records
from labeler.arrays import Array, Epochs, Floats, Indices, runs
from labeler.ions import CHANNELS, SHAPE, Distributions, Spectra

BURST_RECORDS_PER_SAMPLE: Final = 30
MOMENTS: Final = ("density", "vx", "vy", "vz", "t_parallel", "t_perpendicular")
"""The columns of every array of moments, in cm^-3, km/s and eV."""

_MOMENT_VARIABLES = (("numberdensity", 1), ("bulkv_gse", 3), ("temppara", 1), ("tempperp", 1))
_BLANK = "it holds no counts, only zeros, fill or NaN"
_AXES = ("energy", "theta", "phi")
# Small enough that a chunk is still in the processor's cache when the caller gets it.
_RECORDS_PER_CHUNK = 64


def burst_groups(epoch: Epochs) -> Indices:
    """The first record of each sample: 30 records each, and a short last group joins in."""
    after_gap = np.diff(epoch, prepend=epoch[:1]) > utc.SECOND // 2
    size = BURST_RECORDS_PER_SAMPLE
    return np.concatenate(
        [
            np.arange(first, max(stop - size // 2 + 1, first + 1), size)
            for first, stop in zip(*runs(np.zeros(len(epoch)), after_gap), strict=True)
        ]
    )


class IonFile:
    """An open dis-dist or dis-moms file, for one thread. Raises `Unreadable` if it is useless.

    Burst records are averaged into samples, unless `raw` asks for each record.
    """

    def __init__(self, file: DataFile, *, raw: bool = False) -> None:
        self.file = file
        self._cdf = CdfFile(file.path)
        try:
            self._open(raw)
        except Unreadable:
            self.close()
            raise

    def _open(self, raw: bool) -> None:
        cdf = self._cdf
        self.simulated = cdf.simulated
        self._main = self._name("dist" if self.file.product == DIST else "energyspectr_omni")
        needed = [self._main, self._name("energy")]
        if self.file.product == DIST:
            needed.append(self._name("phi"))
            self._axes = self._axis_order()
            self._theta_deg = self._per_record("theta", 1, SHAPE[1])[0]
        else:
            cdf.check_shape(self._main, (CHANNELS,))
        count = min([cdf.records(self._main), *(cdf.records(n) for n in needed if cdf.varies(n))])
        epoch, self._records, self.problems = usable_records(cdf, self.file, count)
        first = burst_groups(epoch) if self.file.burst and not raw else np.arange(len(epoch))
        self._bounds = np.append(first, len(epoch))
        self.epoch: Epochs = epoch[first]
        self.energy_ev = self._per_sample("energy", CHANNELS)
        if not (self.energy_ev[:, 1:] > self.energy_ev[:, :-1]).any():
            self._report("its energies are fill, or do not rise from channel to channel")
        if self.file.product == DIST:
            self._phi_deg = self._per_sample("phi", SHAPE[2])

    def __len__(self) -> int:
        return len(self.epoch)

    def _name(self, quantity: str) -> str:
        return f"mms{self.file.probe}_dis_{quantity}_{self.file.rate}"

    def _axis_order(self) -> tuple[int, ...]:
        """Energy and azimuth both have 32 bins, so only DEPEND_1..3 can tell them apart."""
        attributes = self._cdf.attributes(self._main)
        archive_order = reversed(_AXES)
        depends = [str(attributes.get(f"DEPEND_{n}", a)) for n, a in enumerate(archive_order, 1)]
        order = [next((a for a in _AXES if a in depend.lower()), "") for depend in depends]
        if sorted(order) != sorted(_AXES):
            raise Damaged(self.file.path, f"{self._main} has unknown axes, {depends}")
        self._cdf.check_shape(self._main, tuple(SHAPE[_AXES.index(axis)] for axis in order))
        return (0, *(1 + order.index(axis) for axis in _AXES))

    def _per_record(self, quantity: str, count: int, width: int) -> Floats:
        """(count, width) values, with NaN for records that a cut-off file has lost."""
        name = self._name(quantity)
        self._cdf.check_shape(name, (width,) if width > 1 else ())
        # An azimuth a little past its stated limit is still a direction.
        read = self._cdf.floats if quantity == "phi" else self._cdf.measurements
        stored = read(name).reshape(-1, width)[:count]
        if not len(stored):
            raise Damaged(self.file.path, self._cdf.cut_off or f"{name} is empty")
        values = np.full((count, width), np.nan, np.float32)
        values[: len(stored) if self._cdf.varies(name) else count] = stored
        return values

    def _per_sample(self, quantity: str, width: int) -> Floats:
        values = self._per_record(quantity, int(self._records.max()) + 1, width)
        return _group_means(values[self._records], self._bounds)

    def distributions(self, first: int, stop: int) -> Distributions:
        """Samples [first, stop). One whose data are damaged comes as NaN, and is a problem."""
        stop = min(stop, len(self))
        bounds = self._bounds[first : stop + 1]
        records = self._records[bounds[0] : bounds[-1]]
        psd = _group_means(self._read_psd(records), bounds - bounds[0])
        part = slice(first, stop)
        return Distributions(
            self.epoch[part], self.energy_ev[part], self._theta_deg, self._phi_deg[part], psd
        )

    def _read_psd(self, records: Indices) -> Floats:
        if (np.diff(records) == 1).all():
            with suppress(Damaged):
                stored = self._cdf.measurements(self._main, int(records[0]), int(records[-1]) + 1)
                return np.ascontiguousarray(stored.transpose(self._axes))
        if len(records) > 1:
            return np.concatenate([self._read_psd(record) for record in records[:, None]])
        self._report("some of its distributions are damaged, and count as fill")
        return np.full((1, *SHAPE), np.nan, np.float32)

    def _report(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)

    def spectra(self) -> Spectra:
        """The omni spectra: as stored in a moments file, computed in a distribution file."""
        if self.file.product == DIST:
            return self.spectra_and_moments()[0]
        flux = self._per_sample("energyspectr_omni", CHANNELS)
        if not _has_counts(flux):
            self._report(_BLANK)
        return Spectra(self.epoch, self.energy_ev, flux)

    def spectra_and_moments(
        self, on_chunk: Callable[[Distributions], None] = lambda chunk: None
    ) -> tuple[Spectra, Floats]:
        """The spectra, and (N, 6) `MOMENTS`: stored or computed, as the spectra are.

        `on_chunk` gets the distributions as they are read, so that one reading serves it too.
        """
        if self.file.product != DIST:
            return self.spectra(), self._stored_moments()

        def reduced(first: int) -> tuple[Floats, Floats, bool]:
            on_chunk(chunk := self.distributions(first, first + size))
            counts = _has_counts(chunk.sums.plain_mean) or _has_counts(chunk.psd)
            return chunk.spectra().flux, chunk.sums.integrals, counts

        # Each chunk is freed before the next is read, which then gets the same warm memory.
        size = max(1, _RECORDS_PER_CHUNK * len(self) // len(self._records))
        fluxes, integrals, counts = zip(*map(reduced, range(0, len(self), size)), strict=True)
        if not any(counts):
            self._report(_BLANK)
        flux, sums = np.concatenate(fluxes), np.concatenate(integrals)
        return Spectra(self.epoch, self.energy_ev, flux), moments_from_sums(self.energy_ev, sums)

    def _stored_moments(self) -> Floats:
        """NaN for what the file does not have."""
        columns = []
        for quantity, width in _MOMENT_VARIABLES:
            try:
                columns.append(self._per_sample(quantity, width))
            except Damaged:
                columns.append(np.full((len(self), width), np.nan, np.float32))
        return np.hstack(columns)

    def flags(self) -> Array:
        """(N,) uint32 as `labeler.archive.flags` has them; zeros if the file has no flags."""
        try:
            stored = self._per_record("errorflags", int(self._records.max()) + 1, 1)
        except Damaged:
            return np.zeros(len(self), np.uint32)
        values = stored[self._records, 0]
        known = (values >= 0) & (values < 1 << DIST_SHIFT)  # Not fill, and not lost.
        bits = np.where(known, values, 0).astype(np.uint32)
        placed = bits << (DIST_SHIFT if self.file.product == DIST else 0) | np.uint32(REPORTED)
        return np.asarray(np.bitwise_or.reduceat(placed * known, self._bounds[:-1]))

    def close(self) -> None:
        self._cdf.close()

    def __enter__(self) -> IonFile:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _has_counts(values: Floats) -> bool:
    return bool(((values > 0) & (values < np.inf)).any())


def _group_means(values: Array, bounds: Indices) -> Floats:
    """Means over [bounds[i], bounds[i + 1]) of the records that are not fill."""
    if len(bounds) - 1 == len(values):
        return values
    means = np.empty((len(bounds) - 1, *values.shape[1:]), np.float32)
    for index, group in enumerate(np.split(values, bounds[1:-1])):
        good = ~np.isnan(group).reshape(len(group), -1).any(axis=1)
        means[index] = (group if good.all() or not good.any() else group[good]).mean(0, float)
    return means
