"""Burst ion data at their own cadence of 150 ms."""

from contextlib import suppress
from dataclasses import dataclass, fields
from typing import Final

import numpy as np

from labeler import cache
from labeler.archive.cdf import Unreadable
from labeler.archive.files import DIST, DataFile, IonSlot
from labeler.archive.fpi import BURST_RECORDS_PER_SAMPLE, MOMENTS, IonFile
from labeler.archive.timeline import Timeline
from labeler.arrays import Epochs, Floats, Mask
from labeler.ions import CHANNELS, SAMPLE_NS
from labeler.output import WriteError

BURST_RECORD_NS: Final = SAMPLE_NS // BURST_RECORDS_PER_SAMPLE


@dataclass(frozen=True)
class BurstRecords:
    """N records in time order. Each covers [epoch, epoch + BURST_RECORD_NS)."""

    epoch: Epochs
    energy_ev: Floats
    """(N, 32). In 2015, two tables alternate from record to record."""
    flux: Floats
    moments: Floats
    computed: Mask
    """True where the moments were computed from the distribution."""


def burst_records(timeline: Timeline, start: int, stop: int) -> BurstRecords:
    """The records that touch [start, stop): of the moments file, else of the distributions."""
    none = np.empty((0, CHANNELS), np.float32)
    parts = [
        BurstRecords(np.empty(0, np.int64), none, none, none[:, : len(MOMENTS)], np.empty(0, bool))
    ]
    starts, stops = timeline.burst
    if ((starts < stop) & (stops > start)).any():
        slots = timeline.archive.select(timeline.probe, start, stop).ion_slots
        parts += [part for slot in slots if (part := _of_slot(slot, stop))]
    epoch, order = np.unique(np.concatenate([part.epoch for part in parts]), return_index=True)
    chosen = order[(epoch + BURST_RECORD_NS > start) & (epoch < stop)]
    columns = ([getattr(part, each.name) for part in parts] for each in fields(BurstRecords))
    return BurstRecords(*(np.concatenate(column)[chosen] for column in columns))


def _of_slot(slot: IonSlot, stop: int) -> BurstRecords | None:
    for file in reversed(slot.files):
        if file.burst and file.start < stop:
            with suppress(Unreadable):  # The timeline has named the file already.
                return _of_file(file)
    return None


def _of_file(file: DataFile) -> BurstRecords:
    entry = cache.entry("summaries", file.identity, "burst records")
    if stored := cache.load(entry, BurstRecords):
        return BurstRecords(**stored)
    with IonFile(file, raw=True) as ions:
        spectra, moments = ions.spectra_and_moments()
    computed = np.full(len(moments), file.product == DIST)
    records = BurstRecords(spectra.epoch, spectra.energy_ev, spectra.flux, moments, computed)
    with suppress(WriteError):
        cache.save(entry, vars(records))
    return records
