"""One spacecraft's magnetic field and position, over any number of files."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Final

import numpy as np

from labeler import cache, utc
from labeler.archive.cdf import Unreadable
from labeler.archive.field_means import FieldMeans
from labeler.archive.files import DataFile
from labeler.archive.samples import Samples
from labeler.archive.summaries import VECTOR, FieldSummary, LargeArrays, field_vectors, second_sums
from labeler.arrays import Array, Epochs, Floats, containing, union
from labeler.ions import SAMPLE_NS
from labeler.lazy_rows import LazyRows
from labeler.output import WriteError

EARTH_RADIUS_KM: Final = 6371.0
_LONGEST_POSITION_STEP = 5 * utc.MINUTE
_FINE_BINS: Final = ("bin_epoch", "bin_envelope")

Reader = Callable[..., dict[str, Array]]
"""Gives at least the arrays that are named, or all."""
Bins = tuple[Epochs, Floats]
"""The first vector's time in each bin, and its envelope as in `FieldSummary`."""


def _in_order(parts: Sequence[Bins]) -> Bins:
    epoch, envelope = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(epoch, kind="stable")
    return epoch[order], envelope.take(order, axis=0)


def means_in(rows: Floats) -> FieldMeans:
    """From rows of `Field.means_by_day`."""
    return FieldMeans(rows[..., :3], rows[..., 3], rows[..., 4] > 0)


class Field:
    """The coarse bins stay in memory. Fine bins and single vectors come from the cache."""

    def __init__(self, parts: Sequence[tuple[DataFile, FieldSummary]] = ()) -> None:
        summaries = [FieldSummary(), *(summary for _, summary in parts)]
        self.coarse_bins = _in_order([(s.epoch, s.envelope) for s in summaries])
        self._large = [LargeArrays(*part) for part in parts]
        self.stretches = union(*np.concatenate([s.stretches for s in summaries]).T)
        self.position_epoch, first = np.unique(
            np.concatenate([summary.position_epoch for summary in summaries]), return_index=True
        )
        self.position_km: Floats = np.concatenate([s.position_km for s in summaries])[first]
        self.files = [file for file, _ in parts]
        self._frames = [summary.frame for _, summary in parts]
        self._stretches = [summary.stretches for _, summary in parts]
        self._extent = np.array([(s[0, 0], s[-1, 1]) for s in self._stretches]).reshape(-1, 2)
        self._read_failed = False
        self._vectors = lru_cache(8)(field_vectors)
        self._second_sums = lru_cache(4)(second_sums)

    def _overlapping(self, start: int, stop: int) -> list[int]:
        overlaps = (self._extent[:, 0] < stop) & (self._extent[:, 1] > start)
        return np.flatnonzero(overlaps).tolist()

    def frames(self, start: int = utc.EARLIEST, stop: int = utc.LATEST) -> list[str]:
        """The coordinate frames of the files in a range: GSE, GSM, both or none."""
        return sorted({self._frames[index] for index in self._overlapping(start, stop)})

    def fine_bins(self, start: int, stop: int) -> Bins:
        """Those of all the files that reach into a range."""
        parts, names = [(self.coarse_bins[0][:0], self.coarse_bins[1][:0])], _FINE_BINS
        for index in self._overlapping(start, stop):
            if found := self._large[index].read(*names):
                parts.append((found[names[0]], found[names[1]]))
        return _in_order(parts)

    def vectors(self, start: int, stop: int) -> tuple[Epochs, Floats]:
        """Times and (N, 4) vectors in nT: burst data where there are any, else survey data."""
        merged: Array = np.empty(0, VECTOR)
        for index in sorted(self._overlapping(start, stop), key=lambda i: self.files[i].burst):
            try:
                stored = self._vectors(self.files[index])
            except Unreadable:  # The file has gone since it was summarised.
                continue
            # NumPy's search would first copy the whole strided column out of the mapped file.
            part = stored[bisect_left(stored["epoch"], start) : bisect_left(stored["epoch"], stop)]
            if len(merged):
                starts, stops = self._stretches[index].T
                merged = merged[containing(starts, stops, merged["epoch"]) < 0]
                part = np.concatenate([merged, part])
                part = part[np.argsort(part["epoch"], kind="stable")]
            merged = part
        return np.ascontiguousarray(merged["epoch"]), np.ascontiguousarray(merged["field_nt"])

    def means(self, epoch: Epochs) -> FieldMeans:
        """Average the field over the samples that start at these rising times.

        A sample takes survey data before burst data, and GSE before GSM, and never mixes them.
        """
        by_kind: dict[tuple[bool, bool], list[int]] = {}
        for index in self._overlapping(epoch[0], epoch[-1] + SAMPLE_NS) if len(epoch) else ():
            kind = self.files[index].burst, self._frames[index] == "GSM"
            by_kind.setdefault(kind, []).append(index)
        means, gsm = np.full((len(epoch), 4), np.nan, np.float32), np.zeros(len(epoch), bool)
        for (_, in_gsm), indices in sorted(by_kind.items(), reverse=True):
            sums = np.zeros((len(epoch), 5), np.float32)
            for index in indices:
                part = slice(*np.searchsorted(epoch, self._extent[index] - [SAMPLE_NS, 0]))
                if part.start < part.stop:
                    try:
                        seconds = self._second_sums(self.files[index])
                        sums[part] += seconds.over_samples(epoch[part])
                    except Unreadable:
                        self._read_failed = True
            covered = sums[:, 4] > 0.5
            np.divide(sums[:, :4], sums[:, 4:], out=means, where=covered[:, None])
            gsm[covered] = in_gsm
        return FieldMeans(means[:, :3], means[:, 3], gsm)

    def means_by_day(self, samples: Samples) -> LazyRows:
        """(N, 5) `means` as vector, strength and 1 for GSM. They are cached by the day."""

        def compute(epoch: Epochs) -> dict[str, Array]:
            means = self.means(epoch)
            return {"rows": np.column_stack([means.vector_nt, means.strength_nt, means.gsm])}

        def read(day: int) -> Array:
            epoch = samples.epoch[samples.days[day]]
            if not self.files:
                return compute(epoch)["rows"]
            return self.cached("field means", (), epoch, 0, partial(compute, epoch))()["rows"]

        return LazyRows.in_pieces(samples.days, read, np.empty((0, 5), np.float32))

    def cached(
        self,
        kind: str,
        identity: Sequence[str],
        epoch: Epochs,
        reach: int,
        compute: Callable[[], dict[str, Array]],
        reliable: Callable[[], bool] = lambda: True,
    ) -> Reader:
        """Arrays that depend on `identity`, on some times, and on the field within their `reach`.

        They are computed whenever the cache lacks them, and stored if they are `reliable`.
        """
        near = self._overlapping(epoch[0] - reach, epoch[-1] + SAMPLE_NS + reach)
        files = (self.files[index].identity for index in near)
        entry = cache.entry(kind, cache.digest(epoch), *identity, *files)

        def read(*names: str) -> dict[str, Array]:
            if stored := cache.load(entry, names):
                return stored
            arrays = compute()
            if reliable() and not self._read_failed:  # A file that was out of reach may come back.
                with suppress(WriteError):
                    cache.save(entry, arrays)
            return arrays

        return read

    def position_re(self, times: Epochs) -> Floats:
        """(N, 3) GSE position in Earth radii; NaN where no file gives one."""
        position = np.full((len(times), 3), np.nan, np.float32)
        if len(known := self.position_epoch) < 2:
            return position
        found = np.flatnonzero((times >= known[0]) & (times <= known[-1]))
        before = np.searchsorted(known[:-1], times[found], "right") - 1
        step = known[before + 1] - known[before]
        fraction = np.where(
            step <= _LONGEST_POSITION_STEP, (times[found] - known[before]) / step, np.nan
        )
        ends = self.position_km[before], self.position_km[before + 1]
        position[found] = (ends[0] + fraction[:, None] * (ends[1] - ends[0])) / EARTH_RADIUS_KM
        return position
