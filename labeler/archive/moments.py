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
    theta, phi = np.radians(ions.theta_deg), np.radians(ions.phi_deg)
    sine = np.sin(theta)
    polar = np.stack([sine, sine * sine, sine * np.cos(theta)]) * (2 / sine.sum())
    width = np.radians(ions.azimuth_widths_deg())
    azimuthal = np.stack([width, width * np.cos(phi), width * np.sin(phi)], axis=-1)
    with np.errstate(all="ignore"):
        sky = (polar @ ions.psd) @ azimuthal[:, None]
        # The instrument looks against the ions' motion.
        total, towards = sky[..., 0, 0], -sky[..., [1, 1, 2], [1, 2, 0]]
        energy = ions.energy_ev.astype(float)
        speed = KM_S_PER_ROOT_EV * np.sqrt(energy)
        shell = (speed * _CM_PER_KM) ** 3 * np.gradient(np.log(speed), axis=1)
        shell[energy < _LOWEST_EV] = 0
        density = (shell * total).sum(axis=1)
        velocity = np.einsum("ne,nec->nc", shell * speed, towards) / density[:, None]
        mean_energy = (shell * total * energy).sum(axis=1) / density
        flow_energy = np.square(velocity / KM_S_PER_ROOT_EV).sum(axis=1)
        temperature = np.maximum(mean_energy - flow_energy, 0) * (2 / 3)
        moments = np.column_stack([density, velocity, temperature, temperature]).astype(np.float32)
    moments[~(np.isfinite(moments).all(axis=1) & (density > 0))] = np.nan
    return moments
