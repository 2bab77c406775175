"""Ion populations, each an omni spectrum times a pattern on the sky.

A drifting Maxwellian has exactly this form: at each energy its pattern is exp(focus * cos(angle to
the flow)). So spectra and moments never need the 3D array, and a real spectrum can be spread over
the sky by the same code.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Final, Self

import numpy as np

from labeler.arrays import Array, Floats, Indices
from labeler.ions import SHAPE

KM_S_PER_ROOT_EV: Final = 13.8411
"""A proton's speed at 1 eV."""
THETA_DEG: Final = (5.625 + 11.25 * np.arange(SHAPE[1])).astype(np.float32)
PHI_DEG: Final = (2.75 + 11.25 * np.arange(SHAPE[2])).astype(np.float32)

_CM_PER_KM: Final = 1e5
_PASSBAND: Final = 0.055
"""The analyser's own width, as a thermal speed over the flow speed."""
_BLUR: Final = np.radians(4.5) ** 2
"""The variance of a pixel's angular response."""
_NEGLIGIBLE_FLUX: Final = 30.0


@dataclass(frozen=True)
class Population:
    """One population in N samples."""

    flux: Array
    """(N, 32) omni differential energy flux."""
    direction: Array
    """(N, 3) unit vectors along which the ions move."""
    focus: Array
    """(N, 32) concentration about that direction; 0 is isotropic."""
    cone: Array | float = 0.0
    """Radians between the direction and the peak: gyrating ions make a ring."""

    def scaled(self, factor: Array) -> Self:
        return replace(self, flux=self.flux * factor[:, None])


Plasma = Sequence[tuple[Indices, Population]]
"""Populations, each with the samples that it is present in."""


def proton_energy(speed: Array) -> Array:
    return np.asarray(np.square(speed / KM_S_PER_ROOT_EV))


def drifting(
    energy: Array,
    density: Array,
    speed: Array,
    temperature: Array,
    kappa: Array,
    direction: Array,
    mass_per_charge: float = 1.0,
) -> Population:
    """A drifting kappa distribution, from cm^-3, km/s and eV per nucleon."""
    n, u, t, k = (x[:, None].astype(np.float32) for x in (density, speed, temperature, kappa))
    v = KM_S_PER_ROOT_EV * np.sqrt(energy / mass_per_charge)
    width = k * (KM_S_PER_ROOT_EV**2 * t + (_PASSBAND * u) ** 2)
    along, against = 1 + (v - u) ** 2 / width, 1 + (v + u) ** 2 / width
    # The last factor is within 2% of the ratio of gamma functions in the exact norm.
    norm = _CM_PER_KM * n / (8 * np.pi**1.5 * u * np.sqrt(width / k)) * (1 - 3 / (8 * k))
    flux = norm * v**3 * (_decay(along, k) - _decay(against, k))
    return Population(flux, direction, 2 * (k + 1) * v * u / (width * along))


def bump(
    energy: Array,
    peak_flux: Array,
    peak_ev: Array,
    rise: Array,
    fall: Array,
    direction: Array,
    focus: Array,
    cone: Array | float = 0.0,
) -> Population:
    """A spectrum that climbs as E^rise to its peak and ends as E^-fall."""
    top, at, r, k = (x[:, None].astype(np.float32) for x in (peak_flux, peak_ev, rise, fall))
    x = energy / at
    exponent = r * np.log(x) - (k + r) * np.log((k + r * x) / (k + r))
    flux = top * np.exp(np.maximum(exponent, -40))
    return Population(flux, direction, np.broadcast_to(focus[:, None], flux.shape), cone)


def omni(plasma: Plasma, count: int) -> Floats:
    flux = np.zeros((count, SHAPE[0]), np.float32)
    for rows, population in plasma:
        flux[rows] += population.flux
    return flux


def sky(plasma: Plasma, count: int) -> Floats:
    """(N, energy, theta, phi) flux whose mean over the sky is exactly `omni`."""
    theta, phi = np.meshgrid(np.radians(THETA_DEG), np.radians(PHI_DEG), indexing="ij")
    look = np.stack([np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)])
    solid_angle = (np.sin(theta) / np.sin(theta).sum()).ravel()
    flux = np.zeros((count, SHAPE[0], solid_angle.size), np.float32)
    for rows, population in plasma:
        cosine = -population.direction.astype(np.float32) @ look.reshape(3, -1)
        cone = np.reshape(population.cone, (-1, 1)).astype(np.float32)
        closeness = np.cos(np.arccos(np.clip(cosine, -1, 1)) - cone)
        closeness -= closeness.max(1, keepdims=True)
        focus, level = _blurred(population.focus), population.flux.astype(np.float32)
        # A sample at a time stays in the processor's cache, and skips the empty channels.
        for index, row in enumerate(rows):
            channels = np.flatnonzero(level[index] > _NEGLIGIBLE_FLUX)
            if not len(channels):
                continue
            band = slice(channels[0], channels[-1] + 1)
            pattern = np.exp(np.maximum(focus[index, band, None] * closeness[index], -40))
            pattern *= (level[index, band] / (pattern @ solid_angle))[:, None]
            flux[row, band] += pattern
    return flux.reshape(count, *SHAPE)


def density_per_flux(energy: Array) -> Array:
    """(N, 32) protons per cm^3 that a unit of omni flux in each channel stands for."""
    speed = KM_S_PER_ROOT_EV * _CM_PER_KM * np.sqrt(energy)
    return np.asarray(4 * np.pi * np.gradient(np.log(energy), axis=1) / speed)


def moments(plasma: Plasma, energy: Array) -> tuple[Array, Array, Array]:
    """Density, velocity and temperature as the instrument reports them, all ions as protons."""
    count = len(energy)
    speed = KM_S_PER_ROOT_EV * np.sqrt(energy)
    per_flux = density_per_flux(energy)
    flow = np.zeros((count, 3))
    for rows, population in plasma:
        focus = np.maximum(_blurred(population.focus), 0.02)
        mean_cosine = 1 / np.tanh(focus) - 1 / focus
        along = (population.flux * per_flux[rows] * speed[rows] * mean_cosine).sum(1)
        flow[rows] += (along * np.cos(population.cone))[:, None] * population.direction
    per_channel = omni(plasma, count) * per_flux
    density = per_channel.sum(1) + 1e-6
    velocity = flow / density[:, None]
    mean_energy = (per_channel * energy).sum(1) / density
    thermal = mean_energy - proton_energy(np.linalg.norm(velocity, axis=1))
    return density, velocity, 2 / 3 * thermal


def _decay(base: Array, power: Array) -> Array:
    """base^-power, stopping short of the slow subnormal numbers."""
    return np.asarray(np.exp(np.maximum(-power * np.log(base), -60)))


def _blurred(focus: Array) -> Floats:
    return np.asarray(focus / (1 + focus * _BLUR), np.float32)
