"""The lowest and highest value of a curve in each column, so that no spike is lost."""

from collections.abc import Sequence
from functools import partial
from typing import Final

import numpy as np

from labeler import utc
from labeler.archive.field import Bins, Field
from labeler.archive.samples import Samples
from labeler.archive.timeline import Timeline
from labeler.arrays import Array, Epochs, Floats, Indices, containing
from labeler.lazy_rows import LazyRows, Table, part_of
from labeler.panels.binned import Binned, reduced
from labeler.panels.catalogue import Kind, Panel, Plasma
from labeler.panels.columns import Columns
from labeler.panels.pyramid import Pyramid
from labeler.physics.quantities import FLUCTUATION_MARGIN

Envelope = tuple[Floats, Floats]
"""The lowest and highest values, as (columns, curves); NaN in a gap.

A panel of one curve gets two: its range, to be drawn pale, and then its median.
"""

_NARROWEST_BINNED_COLUMN: Final = 5 * utc.SECOND
"""The field's bins begin up to 4.5 s apart, so a narrower column could miss them all."""
_NARROWEST_COARSE_COLUMN: Final = 80 * utc.SECOND
_ROWS_IN_MEDIAN: Final = 15


class RowCurves:
    """Curves that have a value for each sample, or for each burst record."""

    def __init__(self, rows: Samples, values: Table) -> None:
        """`values` has a column for each curve."""
        self.rows, self.values = rows, values
        self._ranges = Binned(rows, values, _ranges)

    def envelope(self, columns: Columns) -> Envelope:
        ranges = self._ranges.over(columns, np.nan)
        if ranges.shape[1] == 2:
            return ranges[:, 0], ranges[:, 1]
        return ranges[:, [0, 1], 0], ranges[:, [2, 1], 0]

    def at(self, time: int) -> float:
        """The first curve's value at a time; NaN in a gap."""
        return np.nan if (row := self.rows.at(time)) is None else float(self.values[row, 0])


def _ranges(rows: Floats, first: Indices, stop: Indices) -> Floats:
    """(ranges, 2, curves) lowest and highest values. A single curve has its median between them."""
    rows = rows[:, None] if rows.ndim == 2 else rows
    low, high = (
        reduced(np.fmin, rows[:, 0], first, stop),
        reduced(np.fmax, rows[:, -1], first, stop),
    )
    if rows.shape[2] > 1:
        return np.stack([low, high], axis=1)
    middle = rows[:, rows.shape[1] // 2, 0]
    return np.stack([low, _median(middle, first, stop)[:, None], high], axis=1)


def _median(values: Floats, first: Indices, stop: Indices) -> Floats:
    """Of a few values spread over each range, which costs the same at any zoom."""
    if (stop - first == 1).all():
        return values[first]
    spread = np.arange(1, 2 * _ROWS_IN_MEDIAN, 2) * (stop - first)[:, None] // (2 * _ROWS_IN_MEDIAN)
    some = np.sort(values[first[:, None] + spread])  # NaN comes last.
    return np.asarray(some[np.arange(len(first)), np.isfinite(some).sum(axis=1) // 2])


class FieldCurves:
    """x, y, z and magnitude: from the bins when zoomed out, else from single vectors."""

    def __init__(self, field: Field) -> None:
        self._field, self._coarse = field, _pyramid(field.coarse_bins)
        self._near = range(0), self._coarse

    def _fine(self, start: int, stop: int) -> tuple[Epochs, Pyramid]:
        held, bins = self._near
        if start < held.start or stop > held.stop:
            margin = (stop - start) // 4  # So that most steps of a pan read nothing.
            held = range(start - margin, stop + margin)
            bins = _pyramid(self._field.fine_bins(held.start, held.stop))
            self._near = held, bins
        return bins

    def envelope(self, columns: Columns) -> Envelope:
        field, edges = self._field, columns.edges
        if edges[1] - edges[0] >= _NARROWEST_BINNED_COLUMN:
            coarse = edges[1] - edges[0] >= _NARROWEST_COARSE_COLUMN
            epoch, bins = self._coarse if coarse else self._fine(int(edges[0]), int(edges[-1]))
            bounds = np.searchsorted(epoch, edges)
            both = bins.over(bounds[:-1], bounds[1:])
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


def _pyramid(bins: Bins) -> tuple[Epochs, Pyramid]:
    return bins[0], Pyramid(bins[1], np.fmax, np.nan)


Curves = RowCurves | FieldCurves


def _by_day(panel: Panel, timeline: Timeline) -> LazyRows:
    """A panel's values, which are computed once for each day and then read from the cache."""
    epoch, days = timeline.samples.epoch, timeline.samples.days

    def compute(day: slice, near: slice) -> dict[str, Array]:
        assert panel.values
        measured = part_of(timeline.moments, near), part_of(timeline.field_means, near)
        values = panel.values(Plasma(epoch[near], *measured))
        own = values[day.start - near.start : day.stop - near.start]
        return {"values": own.reshape(len(own), -1).astype(np.float32)}

    def read(number: int) -> Array:
        day = days[number]
        reach = epoch[day.start] - FLUCTUATION_MARGIN, epoch[day.stop - 1] + FLUCTUATION_MARGIN + 1
        near = slice(*np.searchsorted(epoch, reach).tolist())
        identity = panel.name, str(epoch[day.start]), str(epoch[day.stop - 1])
        return timeline.cached("curves", identity, near, partial(compute, day, near))()["values"]

    return LazyRows.in_pieces(days, read, np.empty((0, len(panel.curves)), np.float32))


def curves_of(panels: Sequence[Panel], timeline: Timeline) -> dict[str, Curves]:
    """The curves of these panels for a whole timeline, by the panels' names."""
    return {
        panel.name: (
            RowCurves(timeline.samples, _by_day(panel, timeline))
            if panel.values
            else FieldCurves(timeline.field)
        )
        for panel in panels
        if panel.kind is Kind.CURVES
    }
