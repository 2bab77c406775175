"""Levels of detail, made once for each timeline so that any frame is quick. No Qt here."""

from typing import Final

import numpy as np

from app.window.state.pyramid import Pyramid
from labeler import utc
from labeler.archive.samples import Samples
from labeler.archive.timeline import Timeline
from labeler.arrays import Array, Epochs, Floats, containing, runs, union
from labeler.ions import CHANNELS
from labeler.predictions.predictions import Predictions

LOG_FLUX: Final = (3, 8)
"""The colour scale of the spectrogram, as powers of ten. It never changes."""
LOG_ENERGY: Final = (0.7, 4.55)
NO_DATA, NO_COUNTS, LOWEST = 0, 1, 2
"""The first of a spectrogram's 256 levels."""

_LONGEST_GAP_IN_GROUP = 3 * utc.DAY
_NARROWEST_BINNED_COLUMN = 5 * utc.SECOND
"""The field's bins begin up to 4.5 s apart, so a narrower column could miss them all."""
_CHUNK = 8192

Envelope = tuple[Floats, Floats]
"""The lowest and highest values in each column, as (columns, curves); NaN in a gap."""


class Columns:
    """A column shows the samples whose centres it holds, or else the one that it lies in."""

    def __init__(self, samples: Samples, edges: Epochs) -> None:
        self.edges = edges
        self.middles = edges[:-1] + np.diff(edges) // 2
        bounds = np.searchsorted(samples.centre, edges)
        inside = containing(samples.epoch, samples.stop, self.middles)
        narrow = (bounds[:-1] == bounds[1:]) & (inside >= 0)
        self.first = np.where(narrow, inside, bounds[:-1])
        self.last = np.where(narrow, inside + 1, bounds[1:])
        """Past the end, and equal to `first` in a gap."""
        self.filled = self.last > self.first


class DataDetail:
    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self._levels = Pyramid(_flux_levels(timeline.flux), np.maximum)
        self._table_changes = np.append(runs(timeline.table)[0], len(timeline.table))
        self._moments = [Pyramid(timeline.moments, each, np.nan) for each in (np.fmin, np.fmax)]
        self._field = Pyramid(timeline.field.envelope, np.fmax, np.nan)
        starts, stops = (
            timeline.samples.stretches if len(timeline.flux) else timeline.field.stretches
        )
        gap = min(max(int((stops - starts).sum()) // 2, utc.HOUR), _LONGEST_GAP_IN_GROUP)
        starts, stops = union(starts, stops + gap)
        self.groups = starts, stops - gap
        """Starts and stops of the data, with the gaps that are short beside them closed."""
        _ = timeline.samples.centre  # Worked out here, rather than in the window's thread.

    def spectrogram(self, columns: Columns, height: int) -> Array:
        """(height, columns) levels, each the highest of the samples in its column."""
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
        levels = self._levels.over(first, np.minimum(last[column], changes[run]))
        tables = self.timeline.table[first]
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
            rows = _channel_of_rows(self.timeline.tables_ev[table], height)
            np.maximum(image[:, left:right], channels[rows], out=image[:, left:right])
        return image

    def moments(self, columns: Columns) -> Envelope:
        low, high = (each.over(columns.first, columns.last) for each in self._moments)
        return low, high

    def field(self, columns: Columns) -> Envelope:
        """x, y, z and magnitude: from the bins when zoomed out, else from single vectors."""
        field, edges = self.timeline.field, columns.edges
        if edges[1] - edges[0] >= _NARROWEST_BINNED_COLUMN:
            bounds = np.searchsorted(field.bin_epoch, edges)
            both = self._field.over(bounds[:-1], bounds[1:])
            return -both[:, :4], both[:, 4:]
        margin = 10 * utc.SECOND
        epoch, vectors = field.vectors(int(edges[0]) - margin, int(edges[-1]) + margin)
        low, high = np.full((2, len(columns.middles), 4), np.nan, np.float32)
        bounds = np.searchsorted(epoch, edges)
        has = bounds[1:] > bounds[:-1]
        if has.any():
            components = np.ascontiguousarray(vectors[: bounds[-1]].T)
            low[has] = np.minimum.reduceat(components, bounds[:-1][has], axis=1).T
            high[has] = np.maximum.reduceat(components, bounds[:-1][has], axis=1).T
        after = bounds[:-1]
        between = ~has & (after > 0) & (after < len(epoch))
        between[between] = containing(*field.stretches, epoch[after[between]] - 1) >= 0
        between &= containing(*field.stretches, columns.middles) >= 0
        after = after[between]
        fraction = (columns.middles[between] - epoch[after - 1]) / (epoch[after] - epoch[after - 1])
        before = vectors[after - 1]
        low[between] = high[between] = before + fraction[:, None] * (vectors[after] - before)
        return low, high


def _flux_levels(flux: Floats) -> Array:
    levels = np.empty(flux.shape, np.uint8)
    per_decade = (255 - LOWEST) / (LOG_FLUX[1] - LOG_FLUX[0])
    for first in range(0, len(flux), _CHUNK):
        part = flux[first : first + _CHUNK]
        level = np.log10(np.fmax(part, np.float32(10 ** LOG_FLUX[0])))
        level = np.minimum((level - LOG_FLUX[0]) * per_decade + LOWEST, 255).astype(np.uint8)
        levels[first : first + _CHUNK] = level * (part > 0) + (part <= 0) * np.uint8(NO_COUNTS)
    return levels


def _channel_of_rows(energy_ev: Floats, height: int) -> Array:
    """The channel drawn on each row from the top, or `CHANNELS` beyond the table's ends."""
    if not (np.diff(energy_ev, prepend=0) > 0).all():
        return np.full(height, CHANNELS)
    centres = np.log10(energy_ev)
    half_steps = np.diff(centres) / 2
    edges = np.r_[
        centres[0] - half_steps[0], centres[:-1] + half_steps, centres[-1] + half_steps[-1]
    ]
    rows = np.interp(np.arange(height) + 0.5, (0, height), LOG_ENERGY[::-1])
    return np.asarray((np.searchsorted(edges, rows) - 1) % (CHANNELS + 1))


class PredictionDetail:
    def __init__(self, predictions: Predictions) -> None:
        self.predictions = predictions
        _ = predictions.codes  # Worked out here, rather than in the window's thread.
        self._sums = Pyramid(np.fmax(predictions.probability, 0), np.add)
        self.known = predictions.known_columns()
        first, _ = runs(predictions.model)
        first = first[predictions.model[first] >= 0]
        self.model_changes = first[runs(predictions.model[first])[0]]
        """The first predicted sample, and each one where another model takes over."""

    def probabilities(self, columns: Columns) -> Floats:
        """(columns, classes) means; zeros where there is no prediction."""
        sums = self._sums.over(columns.first, columns.last)
        return np.asarray(sums / np.maximum(sums.sum(axis=1, keepdims=True), 1e-6), np.float32)
