"""The flux as 256 levels, and its peaks in coarse bins, which are enough to draw many days."""

from typing import Final

import numpy as np

from labeler.archive.samples import Samples
from labeler.arrays import Array, Epochs, Floats, Indices, runs

NO_DATA, NO_COUNTS, LOWEST = 0, 1, 2
"""The first of the levels."""
LOG_FLUX: Final = (2, 10)
"""The powers of ten that the levels span."""
LEVELS_PER_DECADE: Final = (255 - LOWEST) / (LOG_FLUX[1] - LOG_FLUX[0])
COARSE_BIN_BITS: Final = 36
"""Coarse bins last 2^36 ns, which is 69 s or 15 samples."""
_CHUNK: Final = 8192


def flux_levels(flux: Array) -> Array:
    levels = np.empty(flux.shape, np.uint8)
    for first in range(0, len(flux), _CHUNK):
        part = flux[first : first + _CHUNK]
        level = np.log10(np.fmax(part, np.float32(10 ** LOG_FLUX[0])))
        level = np.minimum((level - LOG_FLUX[0]) * LEVELS_PER_DECADE + LOWEST + 0.5, 255).astype(
            np.uint8
        )
        levels[first : first + _CHUNK] = level * (part > 0) + (part <= 0) * np.uint8(NO_COUNTS)
    return levels


def flux_peaks(epoch: Epochs, table: Array, flux: Floats) -> tuple[Indices, Array]:
    """The first sample of each coarse bin, and the highest level of each channel in that bin.

    A bin ends early at a gap, and where the energy table changes.
    """
    breaks = Samples(epoch).after_gap | (table != np.roll(table, 1))
    first, _ = runs(epoch >> COARSE_BIN_BITS, breaks)
    return first, flux_levels(np.fmax.reduceat(flux, first))
