"""The omnidirectional spectrogram as an image of 256 levels, which a palette then colours."""

from typing import Final

import numpy as np

from labeler.archive.levels import LEVELS_PER_DECADE, LOG_FLUX, LOWEST, flux_levels
from labeler.archive.samples import Samples
from labeler.arrays import Array, Floats, Indices, runs
from labeler.ions import CHANNELS
from labeler.lazy_rows import Table
from labeler.panels.catalogue import PANELS, Limits
from labeler.panels.columns import Columns
from labeler.panels.pyramid import Pyramid

NO_COUNTS_COLOUR: Final = "#3a3a42"
"""A grey that is neither a background nor in the colour map."""
ENERGY_LIMITS: Final[Limits] = PANELS["ions"].limits or (1, 1)

_MOST_ROWS_A_COLUMN: Final = 16
"""Beyond this, a column is wider than a coarse bin."""


class Spectrogram:
    """A column shows the highest flux of its rows or, with `mean`, their mean."""

    def __init__(
        self,
        rows: Samples,
        tables_ev: Floats,
        table: Array,
        flux: Table,
        *,
        mean: bool = False,
        peaks: tuple[Indices, Array] | None = None,
    ) -> None:
        """With `peaks`, as `flux_peaks` gives them, a wide view needs no single rows."""
        self._rows, self._tables_ev, self._table = rows, tables_ev, table
        self._table_changes = np.append(runs(table)[0], len(table))
        self._flux, self._mean = flux, mean
        self._coarse = peaks and (peaks[0], Pyramid(peaks[1], np.maximum))
        self._near = range(0), Pyramid(flux_levels(flux[:0]), np.maximum)

    def _over(self, first: Indices, stop: Indices, columns: int) -> Array:
        """The levels of some rising ranges of rows, none of them empty."""
        if not len(first):
            return np.empty((0, CHANNELS), np.uint8)
        if self._mean:
            return _mean(self._flux, first, stop)
        low, high = int(first[0]), int(stop[-1])
        if self._coarse and high - low > _MOST_ROWS_A_COLUMN * columns:
            begins, pyramid = self._coarse
            first, stop = np.searchsorted(begins, [first, stop])
            return pyramid.over(np.minimum(first, stop - 1), stop)
        held, pyramid = self._near
        if low < held.start or high > held.stop:
            margin = (high - low) // 4  # So that most steps of a pan read nothing.
            held = range(max(low - margin, 0), high + margin)
            pyramid = Pyramid(flux_levels(self._flux[held.start : held.stop]), np.maximum)
            self._near = held, pyramid
        return pyramid.over(first - held.start, stop - held.start)

    def image(self, columns: Columns, height: int, limits_ev: Limits = ENERGY_LIMITS) -> Array:
        """(height, columns) levels, with the highest energy in the first row."""
        columns = columns.of(self._rows)
        image = np.zeros((height, len(columns.first)), np.uint8)
        shown = np.flatnonzero(columns.filled)
        first, last = columns.first[shown], columns.last[shown]
        changes = self._table_changes
        # Channels are only comparable on one energy table, so a column is cut where that changes.
        after = np.searchsorted(changes, first, side="right")
        pieces = np.searchsorted(changes, last) - after + 1
        column = np.repeat(np.arange(len(shown)), pieces)
        run = np.arange(len(column)) - np.repeat(np.cumsum(pieces) - pieces - after, pieces)
        first = np.maximum(first[column], changes[run - 1])
        levels = self._over(first, np.minimum(last[column], changes[run]), image.shape[1])
        tables = self._table[first]
        for table in np.unique(tables):
            own = np.flatnonzero(tables == table)
            where, begin = np.unique(shown[column[own]], return_index=True)
            if len(where) == len(own):
                merged = levels[own]
            else:
                merged = np.maximum.reduceat(levels[own], begin)
            left, right = where[0], where[-1] + 1
            channels = np.zeros((CHANNELS + 1, right - left), np.uint8)
            channels[:CHANNELS, where - left] = merged.T
            rows = _channel_of_rows(self._tables_ev[table], height, limits_ev)
            np.maximum(image[:, left:right], channels[rows], out=image[:, left:right])
        return image


def colour_positions(limits: Limits) -> Array:
    """Where each level from `LOWEST` on lies in a colour map with these limits, from 0 to 1."""
    log_flux = LOG_FLUX[0] + np.arange(256 - LOWEST) / LEVELS_PER_DECADE
    return np.asarray(np.interp(log_flux, np.log10(limits), (0, 1)))


def _mean(flux: Table, first: Indices, stop: Indices) -> Array:
    part = np.pad(flux[first[0] : stop[-1]], ((0, 1), (0, 0)))
    known, bounds = np.isfinite(part), np.column_stack([first, stop]).ravel() - first[0]
    part[~known] = 0
    sums, counts = (np.add.reduceat(each, bounds, dtype=np.float32)[::2] for each in (part, known))
    return flux_levels(sums / np.where(counts > 0, counts, np.float32("nan")))


def _channel_of_rows(energy_ev: Floats, height: int, limits_ev: Limits) -> Array:
    """The channel drawn on each row from the top, or `CHANNELS` beyond the table's ends."""
    if not (np.diff(energy_ev, prepend=0) > 0).all():
        return np.full(height, CHANNELS)
    centres = np.log10(energy_ev)
    half_steps = np.diff(centres) / 2
    edges = np.r_[
        centres[0] - half_steps[0], centres[:-1] + half_steps, centres[-1] + half_steps[-1]
    ]
    rows = np.interp(np.arange(height) + 0.5, (0, height), np.log10(limits_ev)[::-1])
    return np.asarray((np.searchsorted(edges, rows) - 1) % (CHANNELS + 1))
