"""A range of any length, reduced to what a printed panel can show. x is seconds from its start."""

from typing import Final

import numpy as np

from labeler import utc
from labeler.analysis.velocity import log_edges
from labeler.archive.summaries import FIELD_BIN_BITS
from labeler.archive.timeline import Timeline
from labeler.arrays import Array, Mask, containing, runs

WIDTH: Final = 1800
"""Columns: over 300 to the inch."""


class PrintColumns:
    """Each column shows the samples whose centres it holds, or else the one that it lies in."""

    def __init__(self, timeline: Timeline, start: int, stop: int) -> None:
        self.timeline, self.start, self.stop = timeline, start, stop
        samples = timeline.samples
        self.part = part = samples.touching(start, stop - 1)
        self.x = (np.arange(WIDTH) + 0.5) * ((stop - start) / utc.SECOND / WIDTH)
        column = self._column_of(samples.centre[part])
        # A channel is another energy on another table, so a change of table begins a new group.
        self._first, _ = runs(column, np.diff(timeline.table[part], prepend=-1) != 0)
        middles = start + (self.x * utc.SECOND).astype(np.int64)
        inside = containing(samples.epoch[part], samples.stop[part], middles)
        self._group = np.searchsorted(self._first, inside, side="right") - 1
        own = column[self._first]
        seen = (own >= 0) & (own < WIDTH)
        self._group[own[seen]] = np.flatnonzero(seen)

    def _column_of(self, times: Array) -> Array:
        return np.asarray(np.floor((times - self.start) * (WIDTH / (self.stop - self.start))), int)

    def first(self, values: Array, blank: int) -> Array:
        """For each column, the value of its first sample."""
        return np.asarray(np.append(values[self.part][self._first], blank)[self._group])

    def mean(self, values: Array, valid: Mask | None = None) -> Array:
        """(columns, K) means of (samples, K) values; NaN where there are none."""
        values, means = values[self.part], np.full((len(self._first) + 1, values.shape[1]), np.nan)
        if len(values):
            known = np.isfinite(values) & (True if valid is None else valid[self.part, None])
            sums = np.add.reduceat(np.where(known, values, 0), self._first, dtype=np.float32)
            counts = np.add.reduceat(known, self._first, dtype=np.float32)
            np.divide(sums, counts, out=means[:-1], where=counts > 0)
        return means[self._group]

    def spectrogram(self, log_energy: Array) -> Array:
        """(energies, columns) mean flux."""
        flux = np.pad(self.mean(self.timeline.flux), ((0, 0), (0, 1)), constant_values=np.nan)
        tables, image = (
            self.first(self.timeline.table, -1),
            np.full((len(log_energy), WIDTH), np.nan),
        )
        for table in np.unique(tables[tables >= 0]):
            channel = np.searchsorted(log_edges(self.timeline.tables_ev[table]), log_energy) - 1
            image[:, tables == table] = flux[tables == table][:, channel].T
        return image

    def field(self) -> tuple[Array, Array]:
        """x and (N, 4) nT of a line through each column's extremes, broken by NaN at gaps."""
        field = self.timeline.field
        if (self.stop - self.start) // WIDTH >= 1 << FIELD_BIN_BITS:
            part = slice(*np.searchsorted(field.bin_epoch, [self.start, self.stop]))
            epoch, low, high = (
                field.bin_epoch[part],
                -field.envelope[part, :4],
                field.envelope[part, 4:],
            )
        else:
            epoch, low = field.vectors(self.start, self.stop)
            high = low
        if not len(epoch):
            return np.empty(0), np.empty((0, 4))
        after_gap = np.diff(np.searchsorted(field.stretches[0], epoch, side="right"), prepend=0) > 0
        first, _ = runs(self._column_of(epoch), after_gap)
        extremes = np.stack([np.minimum.reduceat(low, first), np.maximum.reduceat(high, first)], 1)
        x = np.repeat((epoch[first] - self.start) / utc.SECOND, 2)
        breaks = 2 * np.flatnonzero(after_gap[first])
        return np.insert(x, breaks, np.nan), np.insert(extremes.reshape(-1, 4), breaks, np.nan, 0)
