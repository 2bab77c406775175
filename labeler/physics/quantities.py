"""Plasma quantities of samples. Each is NaN where something that it needs is missing."""

from typing import Final

import numpy as np

from labeler import utc
from labeler.archive.field_means import FieldMeans
from labeler.archive.fpi import MOMENTS
from labeler.arrays import Epochs, Floats

FLUCTUATION_MARGIN: Final = 51 * utc.SECOND
"""A sample's fluctuation depends on the samples this near to it: eleven on either side."""

_FEWEST_FOR_FLUCTUATION = 6
_BETA_PER_CC_EV_NT2 = 0.40267
"""2 mu0 n k T / B^2 for one ion per cm^3, 1 eV and 1 nT."""


def fluctuation(epoch: Epochs, field: FieldMeans) -> Floats:
    """The field vector's RMS deviation over the 100 s around each sample, over its mean strength.

    The means of samples hold no period under 10 s, so this measures periods of 10 to 100 s.
    """
    result = np.full(len(epoch), np.nan, np.float32)
    for frame in (field.gsm, ~field.gsm):
        known = np.flatnonzero(frame & np.isfinite(field.strength_nt))
        times = epoch[known]
        first = np.searchsorted(times, times - FLUCTUATION_MARGIN)
        stop = np.searchsorted(times, times + FLUCTUATION_MARGIN, side="right")
        vector = field.vector_nt[known].T.astype(float)
        # Each window is added up alone: a running sum would round by where the range starts.
        windows = np.column_stack([first, stop]).ravel()
        x, y, z, square, strength = (
            np.add.reduceat(np.append(values, 0.0), windows)[::2] / (stop - first)
            for values in (*vector, np.square(vector).sum(axis=0), field.strength_nt[known])
        )
        deviation = np.sqrt(np.maximum(square - x * x - y * y - z * z, 0))
        enough = (stop - first >= _FEWEST_FOR_FLUCTUATION) & (strength > 0)
        result[known[enough]] = deviation[enough] / strength[enough]
    return result


def cone_angle(field: FieldMeans) -> Floats:
    """Degrees between the field and the Sun-Earth line, 0 to 90. GSE and GSM give the same."""
    x, y, z = field.vector_nt.T
    return np.asarray(np.degrees(np.arctan2(np.hypot(y, z), np.abs(x))))


def clock_angle(field: FieldMeans) -> Floats:
    """Degrees from +Z towards +Y, -180 to 180, in the field's own frame."""
    _, y, z = field.vector_nt.T
    return np.asarray(np.degrees(np.arctan2(y, z)))


def density(moments: Floats) -> Floats:
    """Ions per cm^3. `moments` has the columns of `MOMENTS`, here and below."""
    return moments[:, MOMENTS.index("density")]


def velocity(moments: Floats) -> Floats:
    """(N, 3) bulk velocity in km/s."""
    return moments[:, MOMENTS.index("vx") : MOMENTS.index("vz") + 1]


def speed(moments: Floats) -> Floats:
    """Bulk speed in km/s."""
    return np.asarray(np.linalg.norm(velocity(moments), axis=1))


def ion_temperature(moments: Floats) -> Floats:
    """A third of the temperature tensor's trace, in eV."""
    parallel = moments[:, MOMENTS.index("t_parallel")]
    return (parallel + 2 * moments[:, MOMENTS.index("t_perpendicular")]) / 3


def ion_beta(moments: Floats, field: FieldMeans) -> Floats:
    """The ions' thermal pressure over the magnetic pressure."""
    strength = np.where(field.strength_nt > 0, field.strength_nt, np.float32("nan"))
    pressure = density(moments) * ion_temperature(moments)
    return np.asarray(_BETA_PER_CC_EV_NT2 * pressure / np.square(strength), np.float32)
