"""The lowest and highest value of a curve in each column, so that no spike is lost."""

import hashlib
from collections.abc import Sequence
from typing import Final

import numpy as np

from labeler import utc
from labeler.archive.field import Bins, Field
from labeler.archive.timeline import Timeline
from labeler.arrays import Array, Epochs, Floats, containing
from labeler.panels.catalogue import Kind, Panel, Plasma
from labeler.panels.columns import Columns, Rows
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

    def __init__(self, rows: Rows, values: Floats) -> None:
        self.rows, self.values = rows, values if values.ndim == 2 else values[:, None]
        self._lowest = Pyramid(self.values, np.fmin, np.nan)
        self._highest = Pyramid(self.values, np.fmax, np.nan)

    def envelope(self, columns: Columns) -> Envelope:
        own = columns.of(self.rows)
        low, high = (each.over(own.first, own.last) for each in (self._lowest, self._highest))
        if self.values.shape[1] > 1:
            return low, high
        median = self._median(own)
        return np.column_stack([low, median]), np.column_stack([high, median])

    def _median(self, columns: Columns) -> Floats:
        """Of a few rows spread over each column, which costs the same at any zoom."""
        median = np.full(len(columns.first), np.nan, np.float32)
        first, count = columns.first[columns.filled], (columns.last - columns.first)[columns.filled]
        spread = np.arange(1, 2 * _ROWS_IN_MEDIAN, 2) * count[:, None] // (2 * _ROWS_IN_MEDIAN)
        values = np.sort(self.values[first[:, None] + spread, 0])  # NaN comes last.
        median[columns.filled] = values[np.arange(len(first)), np.isfinite(values).sum(axis=1) // 2]
        return median

    def at(self, time: int) -> float:
        """The first curve's value at a time; NaN in a gap."""
        row = containing(self.rows.epoch, self.rows.stop, np.array([time]))[0]
        return float(self.values[row, 0]) if row >= 0 else np.nan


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


def _values(panel: Panel, plasma: Plasma, field: Field) -> Array:
    """Averaging the field is slow, so what needs it is cached."""
    compute = panel.values
    assert compute
    if not (panel.needs_field and field.files):
        return compute(plasma)
    moments = hashlib.sha256(plasma.moments.tobytes()).hexdigest() if panel.needs_moments else ""
    identity = panel.name, moments
    return field.cached("curves", identity, plasma.epoch, 0, lambda: {"": compute(plasma)})[""]


def curves_of(panels: Sequence[Panel], timeline: Timeline) -> dict[str, Curves]:
    """Compute the curves of these panels for a whole timeline, by the panels' names."""
    epoch, computed = timeline.samples.epoch, [panel for panel in panels if panel.values]
    values = {p.name: np.empty((len(epoch), len(p.curves)), np.float32) for p in computed}
    for day in timeline.samples.days:
        reach = epoch[day.start] - FLUCTUATION_MARGIN, epoch[day.stop - 1] + FLUCTUATION_MARGIN + 1
        before, after = np.searchsorted(epoch, reach)
        plasma = Plasma(epoch[before:after], timeline.moments[before:after], timeline.field)
        for panel in computed:
            own = _values(panel, plasma, timeline.field)[day.start - before : day.stop - before]
            values[panel.name][day] = own.reshape(len(own), -1)
    return {
        panel.name: (
            RowCurves(timeline.samples, values[panel.name])
            if panel.values
            else FieldCurves(timeline.field)
        )
        for panel in panels
        if panel.kind is Kind.CURVES
    }
