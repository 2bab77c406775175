"""The measurements that a search draws on, laid on the samples that it searches."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from labeler.archive.field import Field
from labeler.archive.samples import Samples
from labeler.archive.timeline import Timeline
from labeler.arrays import Array, Epochs, Floats, Mask
from labeler.lazy_rows import Table


@dataclass(frozen=True)
class Observed:
    """The arrays are as in `Timeline`, and NaN where no file gives a value."""

    probe: int
    samples: Samples
    tables_ev: Floats
    table: Array
    flux: Table
    moments: Table
    computed: Mask
    field: Field
    burst: tuple[Epochs, Epochs]
    simulated: bool

    @classmethod
    def of(cls, timeline: Timeline, samples: Samples | None = None) -> "Observed":
        """On the timeline's own samples, or on others, such as those of a file of predictions."""
        tables = timeline.tables_ev
        columns: list[Any] = [timeline.table, timeline.flux, timeline.moments, timeline.computed]
        if samples is None:
            samples = timeline.samples
        else:
            here, there = samples.matching(timeline.samples.epoch)
            for number, blank in enumerate((0, np.nan, np.nan, False)):
                old = columns[number]
                columns[number] = np.full((len(samples), *old.shape[1:]), blank, old.dtype)
                columns[number][here] = old[there]
        table, flux, moments, computed = columns
        rest = timeline.field, timeline.burst, timeline.simulated
        return cls(timeline.probe, samples, tables, table, flux, moments, computed, *rest)
