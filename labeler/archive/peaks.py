"""The coarse level of the spectra, which is enough to draw more than a day."""

from typing import Final

import numpy as np

from labeler.archive.samples import Samples
from labeler.arrays import Array, Epochs, Floats, Indices, runs

COARSE_BIN_BITS: Final = 36
"""Coarse bins last 2^36 ns, which is 69 s or 15 samples."""


def flux_peaks(epoch: Epochs, table: Array, flux: Floats) -> tuple[Indices, Floats]:
    """The first sample of each coarse bin, and the highest flux of each channel in that bin.

    A bin ends early at a gap, and where the energy table changes.
    """
    breaks = Samples(epoch).after_gap | (table != np.roll(table, 1))
    first, _ = runs(epoch >> COARSE_BIN_BITS, breaks)
    return first, np.fmax.reduceat(flux, first)
