"""The measurements that a search draws on, laid on the samples that it searches."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from labeler.archive.field import Field, means_in
from labeler.archive.field_means import FieldMeans
from labeler.archive.samples import Samples
from labeler.archive.timeline import Timeline
from labeler.arrays import Array, Epochs, Floats, Mask
from labeler.lazy_rows import Chosen, Table, part_of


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
    field_means: Table
    """As `Field.means_by_day` gives them."""
    field: Field
    burst: tuple[Epochs, Epochs]
    simulated: bool

    @classmethod
    def of(cls, timeline: Timeline, samples: Samples | None = None) -> Observed:
        """On the timeline's own samples, or on others, such as those of a file of predictions."""
        tables = timeline.tables_ev
        columns: list[Any] = [timeline.table, timeline.flux, timeline.moments, timeline.computed]
        if samples is None:
            samples, means = timeline.samples, timeline.field_means
        else:
            means = timeline.field.means_by_day(samples)
            here, there = samples.matching(timeline.samples.epoch)
            for number, blank in enumerate((0, np.nan, np.nan, False)):
                old = columns[number]
                columns[number] = np.full((len(samples), *old.shape[1:]), blank, old.dtype)
                columns[number][here] = old[there]
        table, flux, moments, computed = columns
        rest = means, timeline.field, timeline.burst, timeline.simulated
        return cls(timeline.probe, samples, tables, table, flux, moments, computed, *rest)

    def part(self, part: slice) -> Observed:
        """On a range of the samples."""
        return replace(
            self,
            samples=Samples(self.samples.epoch[part]),
            table=self.table[part],
            flux=part_of(self.flux, part),
            moments=part_of(self.moments, part),
            computed=self.computed[part],
            field_means=part_of(self.field_means, part),
        )

    def field_at(self, chosen: Chosen) -> FieldMeans:
        return means_in(self.field_means[chosen])
