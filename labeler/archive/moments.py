"""Density, velocity and temperature from distributions, for slots with no moments file."""

import numpy as np

from labeler.arrays import Floats
from labeler.ions import KM_S_PER_ROOT_EV, Distributions

_LOWEST_EV = 10
"""Lower channels hold mostly background, which would weigh heavily at such low speeds."""
_CM_PER_KM = 1e5


def compute_moments(ions: Distributions) -> Floats:
    """(N, 6) columns as in `fpi.MOMENTS`; NaN for a sample that has fill or no counts.

    Every ion counts as a proton, and the velocity is in the distributions' frame. The field's
    direction is not known here, so both temperatures are a third of the tensor's trace.
    """
    return moments_from_sums(ions.energy_ev, ions.sums.integrals)


def moments_from_sums(energy_ev: Floats, sums: Floats) -> Floats:
    """The second half of `compute_moments`, which is quicker for a whole file at once."""
    with np.errstate(all="ignore"):
        # The instrument looks against the ions' motion.
        total, towards = sums[:, 0], -sums[:, 1:]
        energy = energy_ev.astype(float)
        speed = KM_S_PER_ROOT_EV * np.sqrt(energy)
        shell = (speed * _CM_PER_KM) ** 3 * np.gradient(np.log(speed), axis=1)
        shell[energy < _LOWEST_EV] = 0
        density = (shell * total).sum(axis=1)
        velocity = (towards @ (shell * speed)[..., None])[..., 0] / density[:, None]
        mean_energy = (shell * total * energy).sum(axis=1) / density
        flow_energy = np.square(velocity / KM_S_PER_ROOT_EV).sum(axis=1)
        temperature = np.maximum(mean_energy - flow_energy, 0) * (2 / 3)
        moments = np.column_stack([density, velocity, temperature, temperature]).astype(np.float32)
    moments[~(np.isfinite(moments).all(axis=1) & (density > 0))] = np.nan
    return moments
