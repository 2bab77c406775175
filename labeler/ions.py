"""Ion measurements in memory: the one array convention that everything else relies on."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Final

import numpy as np

from labeler.arrays import Epochs, Floats, Mask

SHAPE: Final = (32, 16, 32)
"""Energy, polar angle (theta), azimuth (phi). Angles are look directions."""
DISTRIBUTION_FRAME: Final = "DBCS"
"""The despun spacecraft frame, which is up to 4 degrees from GSE."""
CHANNELS: Final = SHAPE[0]

SAMPLE_NS: Final = 4_500_000_000
"""A sample covers [epoch, epoch + SAMPLE_NS)."""

FLUX_PER_PSD_EV2: Final = 1.83508e24
"""2 / m^2 for protons: keV/(cm^2 s sr keV) from s^3/cm^6 times the square of the energy in eV."""

KM_S_PER_ROOT_EV: Final = 13.8411
"""A proton's speed at 1 eV."""

SIMULATED_ATTRIBUTE: Final = "Simulated"
"""The global CDF attribute that marks every file made from simulated data."""


def in_solar_wind_mode(energy_ev: Floats) -> Mask:
    """Which of (N, 32) energy tables are of FPI's solar-wind mode, which skips the low energies."""
    return energy_ev[:, 0] >= 190


class Sky:
    """The cells of N samples' skies. N is 1 where all samples have the same cells."""

    def __init__(self, theta_deg: Floats, phi_deg: Floats) -> None:
        self.phi_deg = phi_deg
        after = np.abs((np.roll(phi_deg, -1, axis=1) - phi_deg + 180) % 360 - 180)
        before = np.roll(after, 1, axis=1)
        self.widths_deg = (np.minimum(before, 4 * after) + np.minimum(after, 4 * before)) / 2
        """(N, 32) azimuth bins reach half way to each neighbour, but not across a hole."""
        self.uneven: Mask = np.abs(self.widths_deg - 360 / SHAPE[2]).max(axis=1) > 0.1
        theta, phi = np.radians(theta_deg)[:, None], np.radians(phi_deg)[:, None]
        sine, cells = np.sin(theta), SHAPE[1] * SHAPE[2]
        mean = sine * np.where(self.uneven[:, None], self.widths_deg, 1)[:, None]
        self.mean = (mean / mean.sum(axis=(1, 2), keepdims=True)).reshape(-1, cells, 1)
        """(N, 512, 1) weights for the mean over the sky."""
        solid_angle = sine * (2 / sine.sum()) * np.radians(self.widths_deg)[:, None]
        factors = 1, sine * np.cos(phi), sine * np.sin(phi), np.cos(theta)
        self.sums = np.stack([solid_angle * each for each in factors], -1).reshape(-1, cells, 4)
        """(N, 512, 4) solid angles, and those times the look direction's x, y and z."""


@lru_cache(maxsize=4)
def _sky(theta_deg: bytes, phi_deg: bytes) -> Sky:
    theta, phi = (np.frombuffer(angles, np.float32) for angles in (theta_deg, phi_deg))
    with np.errstate(all="ignore"):
        return Sky(theta, phi.reshape(-1, SHAPE[2]))


@dataclass(frozen=True)
class Spectra:
    """Omnidirectional spectra of N samples."""

    epoch: Epochs
    energy_ev: Floats
    """(N, 32), ascending."""
    flux: Floats
    """(N, 32) differential energy flux in keV/(cm^2 s sr keV); NaN where the file has fill."""


@dataclass(frozen=True)
class Distributions:
    """3D distributions of N samples."""

    epoch: Epochs
    energy_ev: Floats
    """(N, 32), ascending."""
    theta_deg: Floats
    """(16,) colatitude of the look direction."""
    phi_deg: Floats
    """(N, 32) azimuth of the look direction, as in the file. The Sun is at 0.

    The bins are of equal width, except in the solar-wind mode.
    """
    psd: Floats
    """(N, energy, theta, phi) phase-space density in s^3/cm^6; NaN where the file has fill."""

    def flux_per_psd(self) -> Floats:
        """(N, 32) factors that turn each channel's density into differential energy flux."""
        return (FLUX_PER_PSD_EV2 * np.square(self.energy_ev, dtype=float)).astype(np.float32)

    def flux(self) -> Floats:
        """Differential energy flux of every cell, in keV/(cm^2 s sr keV)."""
        return self.psd * self.flux_per_psd()[:, :, None, None]

    def sky(self) -> Sky:
        phi = self.phi_deg[:1] if (self.phi_deg == self.phi_deg[:1]).all() else self.phi_deg
        return _sky(*(angles.astype(np.float32).tobytes() for angles in (self.theta_deg, phi)))

    def over_sky(self, weights: Floats) -> Floats:
        """(N, 32, K) sums of each channel's density, with weights that `Sky` has."""
        with np.errstate(all="ignore"):
            # A product for each sample: one large one wakes threads of the BLAS, which then spin.
            return self.psd.reshape(-1, CHANNELS, weights.shape[1]) @ weights

    def on_even_azimuths(self) -> "Distributions":
        """The same ions in 32 equal azimuth bins from 0 to 360 degrees, where bins are uneven."""
        sky = self.sky()
        phi, widths, uneven = sky.phi_deg, sky.widths_deg, sky.uneven
        if not uneven.any():
            return self
        step = 360 / SHAPE[2]
        even = (np.arange(SHAPE[2], dtype=np.float32) + 0.5) * step
        apart, half = (phi[:, :, None] - even + 180) % 360 - 180, widths[:, :, None] / 2
        overlap = (np.minimum(apart + half, step / 2) - np.maximum(apart - half, -step / 2)).clip(0)
        psd = (self.psd.reshape(len(self.psd), -1, SHAPE[2]) @ (overlap / step)).reshape(-1, *SHAPE)
        np.copyto(psd, self.psd, where=~uneven[:, None, None, None])
        return replace(self, phi_deg=np.where(uneven[:, None], even, self.phi_deg), psd=psd)

    def spectra(self) -> Spectra:
        """The solid-angle-weighted mean over the sky, as the moments files define it."""
        with np.errstate(all="ignore"):
            flux = self.over_sky(self.sky().mean)[..., 0] * self.flux_per_psd()
        return Spectra(self.epoch, self.energy_ev, flux.astype(np.float32, copy=False))
