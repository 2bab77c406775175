"""How much of each class there is, and what its plasma is like."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from labeler import utc
from labeler.archive.summaries import FIELD_BIN_BITS
from labeler.archive.timeline import Timeline
from labeler.arrays import Array, Codes, Epochs, Floats, containing
from labeler.classes import UNLABELLED, RegionClass
from labeler.ions import SAMPLE_NS
from labeler.labels.intervals import Origin

BINS: Final = 60


@dataclass(frozen=True)
class Quantity:
    name: str
    decades: tuple[int, int]
    """The range of its histogram, whose end bins take what lies beyond."""
    source: str


QUANTITIES: Final = (
    Quantity("|B| (nT)", (0, 3), "FGM files"),
    Quantity("Density (cm⁻³)", (-2, 3), "dis-moms files"),
    Quantity("Speed (km/s)", (0, 3), "dis-moms files"),
)


@dataclass(frozen=True)
class Count:
    """One class in one period."""

    period: str
    """A month such as 2017-11, or "All"."""
    part: slice
    """The period's samples."""
    code: int
    samples: int
    fraction: float
    """Of the period's samples, unlabelled ones included."""
    by_origin: tuple[int, ...]
    """Painted, accepted and imported."""

    @property
    def hours(self) -> float:
        return self.samples * SAMPLE_NS / utc.HOUR


def count_classes(
    epoch: Epochs, codes: Codes, origins: Array, classes: Sequence[RegionClass]
) -> list[Count]:
    """The paper's table 1: every class and the unlabelled rest, in all and in each month."""
    if not len(epoch):
        return []
    first, last = utc.to_datetime64(epoch[[0, -1]]).astype("M8[M]")
    months = np.arange(first, last + 2 * utc.CALENDAR_MONTH)
    bounds = np.searchsorted(epoch, utc.from_datetime64(months)).tolist()
    periods = [
        (str(month), slice(start, stop))
        for month, start, stop in zip(months, bounds, bounds[1:], strict=False)
        if stop > start
    ]
    kinds = len(Origin) + 1
    keys = codes.view(np.uint8).astype(np.int16) * kinds + origins % kinds
    counts = []
    for period, part in [("All", slice(0, len(epoch)))] * (len(periods) > 1) + periods:
        table = np.bincount(keys[part], minlength=256 * kinds).reshape(256, kinds)
        for code in (*(each.code for each in classes), UNLABELLED):
            samples = int(table[code].sum())
            by_origin = tuple(table[code, : Origin.PREDICTED].tolist())
            counts.append(Count(period, part, code, samples, samples / len(keys[part]), by_origin))
    return counts


def measure(timeline: Timeline) -> Floats:
    """(3, N) values of `QUANTITIES`; NaN where unknown. |B| is the middle of its range over 4 s."""
    centre = timeline.samples.centre
    values = np.empty((len(QUANTITIES), len(centre)), np.float32)
    for day in timeline.samples.days:
        near = int(centre[day.start]) - utc.MINUTE, int(centre[day.stop - 1]) + 1
        epoch, envelope = timeline.field.fine_bins(*near)
        strength = np.append((envelope[:, 7] - envelope[:, 3]) / 2, np.float32("nan"))
        at_sample = strength[containing(epoch, epoch + (1 << FIELD_BIN_BITS), centre[day])]
        moments = timeline.moments[day]
        values[:, day] = at_sample, moments[:, 0], np.linalg.norm(moments[:, 1:4], axis=1)
    return values


def bins_of(values: Floats, quantity: Quantity) -> Array:
    """Each value's bin, or `BINS` for an unknown one."""
    low, high = quantity.decades
    place = (np.log10(np.maximum(values, np.float32(1e-30))) - low) * (BINS / (high - low))
    return np.asarray(np.nan_to_num(np.clip(place, 0, BINS - 1), nan=BINS), np.uint8)


def histograms(bins: Array, codes: Codes, classes: Sequence[RegionClass]) -> Array:
    """(classes, BINS) counts."""
    keys = codes.view(np.uint8).astype(np.int16) * (BINS + 1) + bins
    table = np.bincount(keys, minlength=256 * (BINS + 1)).reshape(256, -1)
    return table[[each.code for each in classes], :BINS]
