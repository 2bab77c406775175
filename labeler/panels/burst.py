"""Burst records, drawn over the samples in the columns that they cover."""

from typing import Final

import numpy as np

from labeler import utc
from labeler.archive.burst import BURST_RECORD_NS, burst_records
from labeler.archive.samples import Samples
from labeler.archive.summaries import distinct_rows
from labeler.archive.timeline import Timeline
from labeler.arrays import Array
from labeler.panels.catalogue import Kind, Limits, Panel, Plasma
from labeler.panels.columns import Columns
from labeler.panels.curves import Envelope, RowCurves
from labeler.panels.spectrogram import Spectrogram

LONGEST_AT_BURST_CADENCE: Final = 10 * utc.MINUTE


class Burst(Samples):
    """The records of a range. Reading them can take a second."""

    def __init__(self, timeline: Timeline, start: int, stop: int, *, mean: bool = False) -> None:
        records = burst_records(timeline, start, stop)
        super().__init__(records.epoch, BURST_RECORD_NS)
        tables = distinct_rows(np.nan_to_num(records.energy_ev))
        self._spectrogram = Spectrogram(self, *tables, records.flux, mean=mean)
        self._plasma = Plasma(records.epoch, records.moments, np.empty((0, 5)))
        self._curves: dict[str, RowCurves] = {}

    @staticmethod
    def serves(panel: Panel) -> bool:
        """What needs the field's mean over a sample stays at the cadence of samples."""
        return panel.kind is Kind.SPECTROGRAM or (panel.needs_moments and not panel.needs_field)

    def over_image(self, image: Array, columns: Columns, limits_ev: Limits) -> Array:
        own = columns.of(self)
        return np.where(own.filled, self._spectrogram.image(own, len(image), limits_ev), image)

    def curves(self, panel: Panel) -> RowCurves:
        if panel.name not in self._curves:
            assert panel.values
            values = panel.values(self._plasma).reshape(len(self), len(panel.curves))
            self._curves[panel.name] = RowCurves(self, values)
        return self._curves[panel.name]

    def over_envelope(self, envelope: Envelope, columns: Columns, panel: Panel) -> Envelope:
        low, high = self.curves(panel).envelope(columns)
        known = np.isfinite(low)
        return np.where(known, low, envelope[0]), np.where(known, high, envelope[1])
