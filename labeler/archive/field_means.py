"""The magnetic field averaged over samples, from cached sums over each second."""

from dataclasses import dataclass

import numpy as np

from labeler import utc
from labeler.arrays import Array, Epochs, Floats, Mask, runs
from labeler.ions import SAMPLE_NS

_START_OF_A_SECOND = utc.parse("2020-01-01") % utc.SECOND


@dataclass(frozen=True)
class FieldMeans:
    """The field over each of N samples; NaN where a sample holds no vector."""

    vector_nt: Floats
    """(N, 3) mean vector."""
    strength_nt: Floats
    """(N,) mean of the strength, which exceeds the mean vector's length in a turning field."""
    gsm: Mask
    """(N,) True where the vector is in GSM, because its file has no GSE."""


@dataclass(frozen=True)
class SecondSums:
    """One file's vectors, added up over each second of UTC that has any."""

    first: Epochs
    last: Epochs
    sums: Floats
    """(M, 5): x, y, z, strength, and the number of vectors."""

    @classmethod
    def of(cls, epoch: Epochs, field_nt: Floats) -> SecondSums:
        first, stop = runs((epoch - _START_OF_A_SECOND) // utc.SECOND)
        columns = [np.add.reduceat(values, first) for values in field_nt.T]
        sums = np.column_stack([*columns, stop - first]).astype(np.float32)
        return cls(epoch[first], epoch[stop - 1], sums)

    def over_samples(self, epoch: Epochs) -> Array:
        """(N, 5) sums over samples. A second that a sample's edge cuts is shared out."""
        second = np.searchsorted(self.last, epoch)
        total = np.zeros((len(epoch), 5))
        for step in range(SAMPLE_NS // utc.SECOND + 2):
            at = np.minimum(second + step, len(self.first) - 1)
            first, stop = self.first[at], self.last[at] + 1
            overlap = np.minimum(stop, epoch + SAMPLE_NS) - np.maximum(first, epoch)
            fraction = np.maximum(overlap, 0) * (at == second + step) / (stop - first)
            total += fraction[:, None] * self.sums.take(at, axis=0)
        return total
